/* An object: a plant or a clearing that a person placed, or the removal of a generated instance.
 * Immutable and shared. */
#ifndef SPX_ECOLOGY_OBJECT_H
#define SPX_ECOLOGY_OBJECT_H

#include "core/bin_format/instance_id.h"
#include "core/ecology/plan.h"
#include "core/maps/shape.h"

#define SPX_OBJECT_FIELDS \
    "species position yaw scale variant vigour " SPX_SHAPE_FIELDS " margin soft_edge roots origin"

typedef enum spx_object_role {
    SPX_OBJECT_CLEARING, /* a shape that is kept clear */
    SPX_OBJECT_PLANT,    /* an instance that never loses */
    SPX_OBJECT_REMOVAL,  /* a generated instance that is not shown, and holds its place */
    SPX_OBJECT_ROLE_COUNT,
} spx_object_role;

typedef struct spx_object {
    spx_shared shared;
    spx_object_role role;
    char *id;   /* a name; for a removal, the instance's id, which no name can equal */
    char *json; /* canonical */
    spx_digest digest;
    uint64_t origin; /* as spx_object_origin gives it; 0 for none */
    spx_rect bounds; /* a clearing's, with its margins and roots; else a point */

    /* A clearing. */
    spx_shape shape;
    float margin_m[SPX_STRATUM_COUNT];
    float soft_edge_m, roots_m;

    /* A plant or a removal. */
    char *key;    /* of its species */
    int32_t x, z; /* on the lattice */
    uint16_t yaw, scale;
    int variant, vigour; /* -1 leaves each to chance */
    bool is_pinned;      /* a removal whose instance lives on as an object */
} spx_object;

/* An object may say what placed it, such as a file. That is only ever compared. */
enum { SPX_ORIGIN_BYTES = 128 };
static inline uint64_t spx_object_origin(const char *text) {
    return spx_hash_text(0, text) | 1;
}

spx_err spx_object_read(const char *id, spx_json json, const spx_object **out);
spx_err spx_removal_read(const char *instance_id, spx_json json, const spx_object **out);

/* By id. */
void spx_objects_sort(const spx_object **objects, size_t count);

/* False unless it is exactly as spx_instance_id_of would write it. */
bool spx_instance_id_parse(const char *id, char out_key[static SPX_KEY_SIZE], int32_t *out_x,
                           int32_t *out_z);

/* The ground on which the object acts directly, given the plan's species. */
spx_rect spx_object_influence(const spx_object *object, const spx_plan *plan);

/* The furthest that a placed plant of this species and scale acts directly, given the plan. */
double spx_placed_radius_m(const spx_plan *plan, const spx_species *species, double scale);

#endif
