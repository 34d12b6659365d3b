/* Small scenes in memory, for the targets that edit or grow one. */
#ifndef SPX_TESTS_FUZZ_FUZZ_SCENE_H
#define SPX_TESTS_FUZZ_FUZZ_SCENE_H

#include "core/bin_format/instance_id.h"
#include "core/scene/edit.h"
#include "fuzz.h"

/* Its library has "scrub", and the guest under any other name. It gives each species one seed for
 * each plant, since calibrating takes as long as thousands of inputs. */
typedef struct fuzz_scene {
    const spx_scene *scene; /* NULL until it is created */
    const spx_biome *guest; /* or NULL; borrowed */
    bool calibrates;        /* after all */

    spx_biome_provider provider;
    spx_tile_store tiles;
    SPX_ARRAY(struct stored_tile) stored;
} fuzz_scene;

/* With no scene. It must not move. */
void fuzz_scene_open(fuzz_scene *s);

/* Gives it 32 m by 32 m of a biome, painted all over, on a hill. False if the biome is refused. */
bool fuzz_scene_plant(fuzz_scene *s, const char *biome);

void fuzz_scene_close(fuzz_scene *s);

spx_edit fuzz_scene_begin(fuzz_scene *s, spx_problem *problem);

/* Ends an edit whose own work gave `err`, and says whether the scene took it. */
bool fuzz_scene_finish(fuzz_scene *s, spx_edit *edit, spx_err err);

/* Whether work on the whole of the scene is quick. */
bool fuzz_scene_is_small(const spx_scene *scene);

/* Grows a few metres in the middle, and checks the buffers. Names an instance there, if any. */
spx_instance_id fuzz_scene_check_growth(const fuzz_scene *s);

#endif
