#include "core/ecology/object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json_copy.h"

#define DEFAULT_SOFT_EDGE_M 1

static void destroy(void *self) {
    spx_object *object = self;
    spx_free(object->id);
    spx_free(object->json);
    spx_free(object->key);
    spx_shape_free(&object->shape);
}

static float read_length(spx_json json, float fallback) {
    return (float)spx_json_number(spx_json_within(json, SPX_LIMIT_RADIUS_M), 0, SPX_MAX_RADIUS_M,
                                  fallback);
}

static void read_clearing(spx_json json, spx_json shape, spx_object *out) {
    spx_json_object(json, SPX_SHAPE_FIELDS " margin soft_edge roots origin");
    spx_shape_read(shape, &out->shape);
    out->soft_edge_m = read_length(spx_json_at(&json, "soft_edge"), DEFAULT_SOFT_EDGE_M);
    out->roots_m = read_length(spx_json_at(&json, "roots"), 0);

    spx_json margin = spx_json_at(&json, "margin");
    bool by_stratum = spx_json_is_object(margin) && spx_json_object(margin, SPX_STRATA);
    double widest_m = out->roots_m + 1.5 * SPX_ROOT_CELL_M * (out->roots_m > 0);
    for (int stratum = 0; stratum < SPX_STRATUM_COUNT; stratum++) {
        spx_name name = spx_words_at(SPX_STRATA, stratum);
        out->margin_m[stratum] =
            read_length(by_stratum ? spx_json_at(&margin, name.text) : margin, 0);
        widest_m = SPX_MAX(widest_m, out->margin_m[stratum] + out->soft_edge_m);
    }
    out->bounds = spx_rect_grow(out->shape.bounds, widest_m + 1.0 / SPX_LATTICE);
}

static void place(spx_object *out, const char *key, int32_t x, int32_t z, spx_problem *problem) {
    out->x = x;
    out->z = z;
    out->bounds = spx_rect_around(spx_lattice_point(x, z), 0);
    out->key = spx_duplicate(key);
    if (!out->key) {
        spx_no_memory(problem);
    }
}

static void read_plant(spx_json json, spx_json species, spx_object *out) {
    spx_json_object(json, "species position yaw scale variant vigour origin");
    out->role = SPX_OBJECT_PLANT;
    spx_point at = spx_json_point(spx_json_need(&json, "position"), (spx_point){0});
    place(out, spx_json_string(species, SPX_KEY_SIZE - 1, ""), spx_round(at.x * SPX_LATTICE),
          spx_round(at.z * SPX_LATTICE), json.problem);
    double turns = spx_json_number(spx_json_at(&json, "yaw"), -360, 360, 0) / 360;
    out->yaw = (uint16_t)spx_round(turns * 65536);
    double scale =
        spx_json_number(spx_json_at(&json, "scale"), SPX_LEAST_SCALE, SPX_GREATEST_SCALE, 1);
    out->scale = (uint16_t)spx_round(scale * SPX_SCALE_ONE);
    out->variant =
        (int)spx_json_integer(spx_json_at(&json, "variant"), 0, SPX_MAX_VARIANTS - 1, -1);
    double vigour = spx_json_number(spx_json_at(&json, "vigour"), 0, 1, -1);
    out->vigour = vigour < 0 ? -1 : spx_round(vigour * UINT8_MAX);
}

/* Names the object and shares it, or releases it if reading failed. */
static spx_err finish(spx_object *object, const char *id, spx_json json, const spx_object **out) {
    spx_buffer text = {0};
    if (spx_json_present(json)) {
        spx_put_canonical(&text, NULL, json);
        object->id = spx_duplicate(id);
        object->json = text.failed ? NULL : spx_duplicate(spx_buffer_text(&text));
    }
    spx_buffer_free(&text);
    if (!object->id || !object->json) {
        spx_release(object);
        spx_no_memory(json.problem); /* unless it failed for another reason first */
        return spx_json_status(json);
    }
    spx_digest_add_text(&object->digest, object->id);
    spx_digest_add_text(&object->digest, object->json);
    *out = object;
    return SPX_OK;
}

spx_err spx_object_read(const char *id, spx_json json, const spx_object **out) {
    *out = NULL;
    spx_object *object = spx_shared_new(sizeof *object, destroy);
    if (!object) {
        return spx_no_memory(json.problem);
    }
    spx_json_object(json, SPX_OBJECT_FIELDS);
    const char *origin = spx_json_string(spx_json_at(&json, "origin"), SPX_ORIGIN_BYTES, NULL);
    object->origin = origin ? spx_object_origin(origin) : 0;
    int index;
    spx_json member = spx_json_one_of(&json, "species " SPX_SHAPE_FIELDS, true, &index);
    if (index == 0) {
        read_plant(json, member, object);
    } else if (index > 0) {
        read_clearing(json, member, object);
    }
    return finish(object, id, json, out);
}

spx_err spx_removal_read(const char *instance_id, spx_json json, const spx_object **out) {
    *out = NULL;
    char key[SPX_KEY_SIZE];
    int32_t x, z;
    if (!spx_instance_id_parse(instance_id, key, &x, &z)) {
        return SPX_JSON_FAIL(json, INVALID_VALUE,
                             "'%.160s' is not an instance's id, which reads layer~species~x~z.",
                             instance_id);
    }
    spx_object *object = spx_shared_new(sizeof *object, destroy);
    if (!object) {
        return spx_no_memory(json.problem);
    }
    object->role = SPX_OBJECT_REMOVAL;
    spx_json_object(json, "pinned");
    object->is_pinned = spx_json_bool(spx_json_at(&json, "pinned"), false);
    place(object, key, x, z, json.problem);
    return finish(object, instance_id, json, out);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const spx_object *const *)a)->id, (*(const spx_object *const *)b)->id);
}

void spx_objects_sort(const spx_object **objects, size_t count) {
    spx_sort(objects, count, sizeof *objects, compare_ids);
}

bool spx_instance_id_parse(const char *id, char out_key[static SPX_KEY_SIZE], int32_t *out_x,
                           int32_t *out_z) {
    spx_name parts[4] = {{{0}}};
    const char *at = id;
    for (int i = 0; i < 4; i++) {
        size_t length = strcspn(at, "~");
        memcpy(parts[i].text, at, SPX_MIN(length, (size_t)SPX_NAME_LENGTH));
        at += length + (at[length] != '\0');
    }
    const double edge = (double)SPX_MAX_COORDINATE_M * SPX_LATTICE;
    *out_x = (int32_t)spx_clamp((double)strtol(parts[2].text, NULL, 10), -edge, edge);
    *out_z = (int32_t)spx_clamp((double)strtol(parts[3].text, NULL, 10), -edge, edge);
    snprintf(out_key, SPX_KEY_SIZE, "%s/%s", parts[0].text, parts[1].text);
    return spx_name_is_valid(parts[0].text) && spx_name_is_valid(parts[1].text) &&
           strcmp(id, spx_instance_id_of(out_key, *out_x, *out_z).text) == 0;
}

double spx_placed_radius_m(const spx_plan *plan, const spx_species *species, double scale) {
    double radius_m =
        (species->spacing_m * scale + plan->extents.of[species->stratum].spacing_m) / 2;
    radius_m = SPX_MAX(radius_m, species->footprint_m * scale);
    radius_m = SPX_MAX(radius_m, species->roots_m * scale + 1.5 * SPX_ROOT_CELL_M);
    for (size_t i = 0; i < species->gather_count; i++) {
        radius_m = SPX_MAX(radius_m, species->gathers[i].radius_m);
    }
    for (int earlier = 0; earlier < (int)species->stratum; earlier++) {
        radius_m = SPX_MAX(radius_m, plan->extents.of[earlier].footprint_m);
    }
    return radius_m + 2.0 / SPX_LATTICE;
}

spx_rect spx_object_influence(const spx_object *object, const spx_plan *plan) {
    int kind = object->role == SPX_OBJECT_PLANT ? spx_plan_kind(plan, object->key) : -1;
    double scale = (double)object->scale / SPX_SCALE_ONE;
    return spx_rect_grow(object->bounds,
                         kind < 0 ? 1.0 / SPX_LATTICE
                                  : spx_placed_radius_m(plan, plan->kinds[kind].species, scale));
}
