/* A scene under test: a library of biomes, edits written as JSON, and the instances that grow.
 * JSON may have ' in place of ". */
#ifndef SPX_TESTS_SCENE_FIXTURE_H
#define SPX_TESTS_SCENE_FIXTURE_H

#include "../maps/support.h"
#include "core/ecology/pack_bins.h"
#include "core/scene/import_density.h"
#include "core/scene/import_heightmap.h"

/* Puts a biome in the library. It starts with "reference" and the files of biomes/ beside this. */
const spx_biome *add_biome(const char *name, const char *format, ...) SPX_PRINTF(2);
const spx_biome *add_biome_file(const char *name, const char *folder, const char *file);

/* Adds the shipped biome of this index, and gives its name; empty past the last. */
spx_name shelve_shipped(int index);

/* Calibrates each biome once for all tests, though each has a process of its own. */
extern const spx_biome_provider fixture_biome_provider;

typedef struct scene_fixture {
    const spx_scene *scene;
    spx_rect dirty;      /* of the last edit that was made */
    spx_problem problem; /* of the last that was tried */
} scene_fixture;

typedef enum fixture_edit {
    CREATE,
    RESHAPE,
    RENEW,
    PAINT,
    PUT_LAYER,
    DELETE_LAYER,
    PUT_OBJECT,
    DELETE_OBJECT,
    PATCH_OBJECTS,
    REMOVE,
    RESTORE,
    PIN,
    DELETE_TERRAIN,
} fixture_edit;

/* `name` is of the layer, object or instance, if the edit takes one. */
spx_err try_edit(scene_fixture *g, fixture_edit kind, const char *name, const char *format, ...)
    SPX_PRINTF(4);
#define edit(g, ...) expect(try_edit(g, __VA_ARGS__) == SPX_OK, "%s", (g)->problem.detail)

/* Of density, or of terrain for a NULL layer. */
spx_err try_import(scene_fixture *g, const char *layer, const spx_raster *raster);

/* A scene of one biome, painted evenly all over. */
scene_fixture fixture_of(const char *biome, spx_rect rect, double density, int seed);

scene_fixture fixture_copy(const scene_fixture *g);
void fixture_free(scene_fixture *g);

static inline const spx_kind *kind_of(const scene_fixture *g, const spx_instance *instance) {
    return &g->scene->land.plan->kinds[instance->kind];
}

uint16_t kind_named(const scene_fixture *g, const char *key);
spx_instance_id id_of(const scene_fixture *g, const spx_instance *instance);

/* The caller releases it. */
const spx_packed_bin *grow_bin(const scene_fixture *g, spx_bin_id bin);

/* All the scene's instances, sorted by compare_places. The caller frees `items`. */
spx_instances grow(const scene_fixture *g, spx_sets sets);

/* The same, grown in blocks of so many bins. */
spx_instances grow_in_blocks(const scene_fixture *g, spx_sets sets, int32_t across, int32_t down);

/* By x, then z, then kind. */
int compare_places(const void *one, const void *other);

/* The one of the same kind at the same place, or NULL. */
const spx_instance *find_instance(spx_instances among, const spx_instance *wanted);

/* Those of `these` that `others` lacks, or has with other looks. */
spx_instances missing_from(spx_instances others, spx_instances these);

/* Frees `actual`. */
void expect_same(const scene_fixture *g, spx_instances expected, spx_instances actual);

#endif
