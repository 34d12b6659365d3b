/* SpinifexNativeLister: takes the loads and drops of bins, and gives MultiMeshes' buffers. It is
 * for one worker thread at a time, but for get_eye and get_range, which use none of it. */
#include <string.h>

#include "cells.h"
#include "classes.h"

typedef struct lister {
    bin_table bins;
    cell_table cells;
} lister;

static const gd_field LIST[] = {
    GD_FIELD(draw_list, id, GD_I32, 1),
    GD_FIELD(draw_list, level, GD_U32, 1),
    GD_FIELD(draw_list, is_for_shadows, GD_U32, 1),
    GD_FIELD(draw_list, cell_m, GD_F32, 1),
    GD_FIELD(draw_list, radius_m, GD_F32, 1),
    GD_BOUNDS(draw_list, look.bounds_m),
    {0},
};

static void clear(void *self) {
    lister *l = self;
    bins_clear(&l->bins);
    cells_clear(&l->cells);
}

/* The Dictionary has the keys of LIST, and "screen_sizes". */
static spx_result_t read_list(const gd_value *dictionary, draw_list *out) {
    *out = (draw_list){.look.size = sizeof out->look, .range.size = sizeof out->range};
    gd_record_read(LIST, dictionary, out);
    gd_value sizes = gd_get(dictionary, "screen_sizes");
    size_t count;
    const float *items = gd_read_items(&sizes, &count);
    out->look.level_count = (uint32_t)count;
    for (size_t i = 0; i < count && i < SPX_LOOK_LEVELS; i++) {
        out->look.screen_sizes[i] = items[i];
    }
    gd_free(&sizes);
    return spx_look_get_range(&out->look, out->level, out->is_for_shadows, &out->range);
}

GD_FUNCTION(get_range) {
    static const gd_field fields[] = {GD_FIELD(spx_level_range_t, finer, GD_F32, 2),
                                      GD_FIELD(spx_level_range_t, own, GD_F32, 2),
                                      GD_FIELD(spx_level_range_t, shown, GD_F32, 2),
                                      {0}};
    draw_list list;
    GD_TRY(read_list(&in[0].value, &list));
    *out = gd_record_of(fields, &list.range);
    return SPX_SUCCESS;
}

GD_FUNCTION(get_eye) {
    spx_camera_t camera = gd_read_camera(&in[0].value);
    spx_eye_t eye;
    float floats[sizeof eye / sizeof(float)];
    GD_TRY(spx_camera_get_eye(&camera, &eye));
    *out = gd_floats(memcpy(floats, &eye, sizeof eye), GD_COUNT(floats));
    return SPX_SUCCESS;
}

/* (species, variant, list) */
GD_FUNCTION(add_list) {
    lister *l = self;
    draw_list list;
    GD_TRY(read_list(&in[2].value, &list));
    list.model = bins_find_model(&l->bins, in[0].text, (uint32_t)in[1].number);
    ARRAY_ADD(l->cells.lists, list);
    return SPX_SUCCESS;
}

GD_FUNCTION(remove_list) {
    cell_table *cells = &((lister *)self)->cells;
    for (size_t i = 0; i < cells->lists.count; i++) {
        if (cells->lists.items[i].id == (int32_t)in[0].number) {
            cells->lists.items[i].is_removed = true;
        }
    }
    return SPX_SUCCESS;
}

/* (source, load or drop) */
GD_FUNCTION(take_event) {
    gd_value data;
    spx_event_t event = gd_read_event(&in[1].value, &data);
    spx_result_t result = bins_take_event(&((lister *)self)->bins, (uint32_t)in[0].number, &event);
    gd_free(&data);
    return result;
}

static void add_change(void *array, const cell_change *change) {
    static const gd_field fields[] = {{"list", offsetof(cell_change, place.list), GD_I32, 1},
                                      {"side_m", offsetof(cell_change, place.side_m), GD_I32, 1},
                                      {"x", offsetof(cell_change, place.x), GD_I32, 1},
                                      {"z", offsetof(cell_change, place.z), GD_I32, 1},
                                      GD_BOUNDS(cell_change, bounds_m),
                                      {0}};
    gd_value item = gd_record_of(fields, change);
    gd_put(&item, "count", gd_int((int64_t)change->instance_count));
    gd_put(&item, "buffer", gd_floats(change->floats, change->instance_count * INSTANCE_FLOATS));
    gd_append(array, item);
}

/* (eyes, the x and z of each plant to leave out). Gives the cells that have changed. */
GD_FUNCTION(update) {
    lister *l = self;
    size_t eye_count = in[0].count * sizeof(float) / sizeof(spx_eye_t);
    eye_set eyes = {.count = eye_count < SPX_EYES ? (uint32_t)eye_count : SPX_EYES};
    memcpy(eyes.eyes, in[0].items, eyes.count * sizeof(spx_eye_t));
    l->bins.hidden_m.count = 0;
    memcpy(ARRAY_RESERVE(l->bins.hidden_m, in[1].count), in[1].items, in[1].count * sizeof(float));
    l->bins.hidden_m.count = in[1].count;
    bins_choose(&l->bins);
    *out = gd_empty(GD_TYPE(ARRAY));
    return cells_update(&l->cells, &l->bins, &eyes, add_change, out);
}

static const gd_method METHODS[] = {
    {"get_range", "d", 'd', get_range},
    {"get_eye", "d", 'F', get_eye},
    {"add_list", "sid", 0, add_list},
    {"remove_list", "i", 0, remove_list},
    {"take_event", "id", 0, take_event},
    {"update", "FF", 'a', update},
    {0},
};

const gd_class gd_lister_class = {"SpinifexNativeLister", sizeof(lister), clear, METHODS};
