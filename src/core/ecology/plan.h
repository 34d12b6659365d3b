/* A scene's layers, biomes and seed, worked into the tables that the generator reads.
 * Immutable and shared. */
#ifndef SPX_ECOLOGY_PLAN_H
#define SPX_ECOLOGY_PLAN_H

#include "core/base/limits.h"
#include "core/bin_format/bin.h"
#include "core/ecology/generator.h"
#include "core/ecology/halo.h"
#include "core/ecology/patches.h"
#include "core/ecology/seed_curve.h"

#define SPX_LAYER_KINDS "vegetation grass"

typedef struct spx_layer {
    spx_name name;
    spx_set set;            /* a vegetation layer grows plants, and a grass layer grass */
    int link;               /* the vegetation layer that it follows, or -1 */
    spx_name patches_of;    /* the layer that it once followed, or empty */
    uint32_t thinned_by;    /* a bit for each layer that replaces it */
    const spx_biome *biome; /* its link's, if it has one */
    const spx_calibration *calibration; /* of that biome */

    /* Filled by spx_plan_new. */
    spx_patch_field patches;
    double per_m2; /* instances at density 1, with what they gather, at most */
} spx_layer;

enum { SPX_KEY_SIZE = 2 * SPX_NAME_LENGTH + 2 };

/* One species in one layer. */
typedef struct spx_kind {
    char key[SPX_KEY_SIZE]; /* "layer/species" */
    const spx_species *species;
    int layer;
    uint64_t seed; /* of the scene's seed and the two names, and so of no order or look */
    spx_curve curve;
    uint16_t gathers[SPX_MAX_GATHERS]; /* the kind of each that its species gathers */
    uint16_t scale_min, scale_max;     /* as in a record */
    bool has_density_band, has_terrain_bands;
    double size_m; /* at scale 1, nothing of it is further than this from its root */
} spx_kind;

typedef struct spx_plan {
    spx_shared shared;
    const spx_generator *generator;
    spx_layer layers[SPX_MAX_LAYERS];
    size_t layer_count;
    spx_kind *kinds; /* sorted by key */
    size_t kind_count;
    spx_extents extents;
    spx_halos halos[SPX_SET_COUNT];
    double contour_m;  /* how far away the terrain may turn a patch; 0 if none follows it */
    spx_digest digest; /* of all the above, and so part of every bin's key */
} spx_plan;

/* Retains each layer's biome and calibration. */
spx_err spx_plan_new(const spx_generator *generator, const spx_layer *layers, size_t count,
                     uint32_t seed, spx_plan **out, spx_problem *problem);

/* Each is -1 if there is none. */
int spx_plan_layer(const spx_plan *plan, const char *name);
int spx_plan_kind(const spx_plan *plan, const char *key);

/* Fails at `json`, naming the nearest that there is, if there is none. */
int spx_plan_need_layer(const spx_plan *plan, spx_json json, const char *name);
int spx_plan_need_kind(const spx_plan *plan, spx_json json, const char *key);

static inline spx_set spx_stratum_set(spx_stratum stratum) {
    return stratum == SPX_STRATUM_GRASS ? SPX_SET_GRASS : SPX_SET_PLANTS;
}

static inline spx_stratum spx_set_last_stratum(spx_set set) {
    return set == SPX_SET_GRASS ? SPX_STRATUM_GRASS : SPX_STRATUM_DEBRIS;
}

#endif
