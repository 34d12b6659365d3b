/* SpinifexNativeWorld: a pack that grows in this process, and the match's state that it shows. */
#include <math.h>
#include <string.h>

#include "classes.h"

typedef struct world {
    spx_world_t *handle;
    spx_state_t *state;
} world;

static spx_world_t *handle_of(void *self) {
    return ((world *)self)->handle;
}

static spx_state_t *state_of(void *self) {
    return ((world *)self)->state;
}

static void clear(void *self) {
    spx_world_destroy(handle_of(self));
    spx_state_destroy(state_of(self));
}

/* (pack, threads, bytes of cache). Gives why it failed, or nothing. */
GD_FUNCTION(open_world) {
    world *w = self;
    spx_world_def_t def = {sizeof def, .data = in[0].items, .data_size = in[0].count,
                           .threads = (uint32_t)in[1].number, .cache_bytes = (size_t)in[2].number};
    if (spx_world_create(&def, &w->handle) != SPX_SUCCESS ||
        spx_state_create(&w->state) != SPX_SUCCESS) {
        *out = gd_text(spx_get_error());
    }
    return SPX_SUCCESS;
}

GD_FUNCTION(set_camera) {
    spx_camera_t camera = gd_read_camera(&in[0].value);
    return spx_world_set_camera(handle_of(self), &camera);
}

GD_FUNCTION(poll_event) {
    spx_event_t event = {.size = sizeof event};
    if (spx_world_poll(handle_of(self), &event)) {
        *out = gd_event_of(&event);
    }
    return SPX_SUCCESS;
}

GD_FUNCTION(read_file) {
    const void *data;
    size_t size;
    GD_TRY(spx_world_read(handle_of(self), in[0].text, &data, &size));
    *out = gd_bytes(data, size);
    return SPX_SUCCESS;
}

GD_FUNCTION(explain) {
    const char *json;
    GD_TRY(spx_world_explain(handle_of(self), in[0].xyz[0], in[0].xyz[2], &json));
    *out = gd_text(json);
    return SPX_SUCCESS;
}

/* ---- Plants and colliders ---- */

/* Adds those that are rooted within a circle on the ground. */
static spx_result_t add_plants(const spx_buffer_t *buffer, const spx_batch_t *batch,
                               const double centre_m[static 3], double radius_m, gd_value *out) {
    for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
        float matrix[SPX_MATRIX_FLOATS];
        char id[SPX_ID_SIZE];
        GD_TRY(spx_buffer_get_matrices(buffer, i, 1, (const double[]){0, 0, 0}, matrix));
        if (hypot(matrix[3] - centre_m[0], matrix[11] - centre_m[2]) <= radius_m) {
            GD_TRY(spx_buffer_get_id(buffer, i, id, sizeof id));
            gd_value plant = gd_empty(GD_TYPE(DICTIONARY));
            gd_put(&plant, "id", gd_text(id));
            gd_put(&plant, "species", gd_text(batch->species));
            gd_put(&plant, "variant", gd_int(batch->variant));
            gd_put(&plant, "matrix", gd_floats(matrix, GD_COUNT(matrix)));
            gd_append(out, plant);
        }
    }
    return SPX_SUCCESS;
}

/* (bin x, bin z, set, species or "" for all, centre, radius) */
GD_FUNCTION(list_plants) {
    const void *data;
    size_t size;
    spx_buffer_t *buffer;
    GD_TRY(spx_world_get_bin(handle_of(self), (int32_t)in[0].number, (int32_t)in[1].number,
                             (uint32_t)in[2].number, 0, &data, &size));
    GD_TRY(spx_buffer_create(data, size, 0, &buffer));
    *out = gd_empty(GD_TYPE(ARRAY));
    spx_buffer_info_t info = {.size = sizeof info};
    spx_result_t result = spx_buffer_get_info(buffer, &info);
    for (uint32_t i = 0; i < info.batch_count && !result; i++) {
        spx_batch_t batch = {.size = sizeof batch};
        result = spx_buffer_get_batch(buffer, i, &batch);
        if (!result && (!*in[3].text || strcmp(in[3].text, batch.species) == 0)) {
            result = add_plants(buffer, &batch, in[4].xyz, in[5].number, out);
        }
    }
    spx_buffer_destroy(buffer);
    return result;
}

static const gd_field SHAPE[] = {
    GD_FIELD(spx_shape_t, type, GD_U32, 1),
    GD_FIELD(spx_shape_t, center_m, GD_F64, 3),
    GD_FIELD(spx_shape_t, rotation, GD_F64, 4),
    GD_FIELD(spx_shape_t, radius_m, GD_F64, 1),
    GD_FIELD(spx_shape_t, height_m, GD_F64, 1),
    GD_FIELD(spx_shape_t, size_m, GD_F64, 3),
    {0},
};

/* Empty for no species. */
static gd_value id_of(const char *species, const double *root_m) {
    char id[SPX_ID_SIZE] = "";
    if (species) {
        spx_format_id(species, root_m, id, sizeof id);
    }
    return gd_text(id);
}

static int32_t add_collider(void *array, const spx_collider_t *collider) {
    gd_value item = gd_record_of(SHAPE, collider->shape);
    gd_put(&item, "id", id_of(collider->species, collider->root_m));
    gd_put(&item, "scale", gd_numbers(&collider->scale, 1));
    gd_put(&item, "points", gd_floats(collider->points, 3 * (size_t)collider->point_count));
    gd_append(array, item);
    return 1;
}

static int32_t add_id(void *array, const spx_collider_t *collider) {
    gd_append(array, id_of(collider->species, collider->root_m));
    return 1;
}

/* (bin x, bin z). This and the next three are `const`. */
GD_FUNCTION(list_colliders) {
    *out = gd_empty(GD_TYPE(ARRAY));
    return spx_world_visit_colliders(handle_of(self), (int32_t)in[0].number, (int32_t)in[1].number,
                                     add_collider, out);
}

GD_FUNCTION(list_overlaps) {
    spx_shape_t shape = {.size = sizeof shape};
    gd_record_read(SHAPE, &in[0].value, &shape);
    *out = gd_empty(GD_TYPE(ARRAY));
    return spx_world_visit_overlaps(handle_of(self), &shape, add_id, out);
}

/* (from, to, what it meets) */
GD_FUNCTION(cast_ray) {
    static const gd_field fields[] = {
        GD_FIELD(spx_hit_t, met, GD_U32, 1),      GD_FIELD(spx_hit_t, position_m, GD_F64, 3),
        GD_FIELD(spx_hit_t, normal, GD_F64, 3),   GD_FIELD(spx_hit_t, visibility, GD_F64, 1),
        GD_FIELD(spx_hit_t, species, GD_TEXT, 1), {0}};
    const double *from = in[0].xyz, *to = in[1].xyz;
    const double ray_m[] = {from[0], from[1], from[2], to[0], to[1], to[2]};
    spx_hit_t hit = {.size = sizeof hit};
    GD_TRY(spx_world_cast_rays(handle_of(self), ray_m, 1, (uint32_t)in[2].number, &hit));
    *out = gd_record_of(fields, &hit);
    gd_put(out, "id", id_of(hit.species, hit.root_m));
    return SPX_SUCCESS;
}

/* (feet, height) */
GD_FUNCTION(get_cover) {
    static const gd_field fields[] = {GD_FIELD(spx_cover_t, hidden, GD_F64, 1),
                                      GD_FIELD(spx_cover_t, canopy, GD_F64, 1),
                                      GD_FIELD(spx_cover_t, grass_height_m, GD_F64, 1),
                                      {0}};
    const double person_m[] = {in[0].xyz[0], in[0].xyz[1], in[0].xyz[2], in[1].number};
    spx_cover_t cover = {.size = sizeof cover};
    GD_TRY(spx_world_get_cover(handle_of(self), person_m, 1, &cover));
    *out = gd_record_of(fields, &cover);
    return SPX_SUCCESS;
}

/* ---- The state ---- */

static spx_result_t show_state(void *self) {
    return spx_world_set_state(handle_of(self), state_of(self));
}

/* These two give the message for the players. */
GD_FUNCTION(patch_state) {
    const char *message;
    GD_TRY(spx_state_patch(state_of(self), in[0].text, &message));
    *out = gd_text(message);
    return show_state(self);
}

GD_FUNCTION(load_state) {
    const char *message;
    GD_TRY(spx_state_load(state_of(self), in[0].text, strlen(in[0].text), &message));
    *out = gd_text(message);
    return show_state(self);
}

/* Gives false if a message before it was missed. */
GD_FUNCTION(receive_state) {
    spx_result_t result = spx_state_receive(state_of(self), in[0].text, strlen(in[0].text));
    if (result == SPX_ERROR_GAP) {
        return SPX_SUCCESS;
    }
    *out = gd_bool(true);
    return result ? result : show_state(self);
}

GD_FUNCTION(save_state) {
    const char *json;
    GD_TRY(spx_state_save(state_of(self), &json));
    *out = gd_text(json);
    return SPX_SUCCESS;
}

static const gd_method METHODS[] = {
    {"open", "Bii", 's', open_world},
    {"set_camera", "d", 0, set_camera},
    {"poll", "", 'd', poll_event},
    {"read", "s", 'B', read_file},
    {"explain", "v", 's', explain},
    {"list_plants", "iiisvf", 'a', list_plants},
    {"list_colliders", "ii", 'a', list_colliders},
    {"list_overlaps", "d", 'a', list_overlaps},
    {"cast_ray", "vvi", 'd', cast_ray},
    {"get_cover", "vf", 'd', get_cover},
    {"patch_state", "s", 's', patch_state},
    {"load_state", "s", 's', load_state},
    {"receive_state", "s", 'b', receive_state},
    {"save_state", "", 's', save_state},
    {0},
};

const gd_class gd_world_class = {"SpinifexNativeWorld", sizeof(world), clear, METHODS};
