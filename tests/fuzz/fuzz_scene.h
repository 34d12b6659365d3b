/* Small scenes in memory, for the targets that edit or grow one. */
#ifndef SPX_TESTS_FUZZ_STAND_H
#define SPX_TESTS_FUZZ_STAND_H

#include "core/bin_format/instance_id.h"
#include "core/scene/edit.h"
#include "fuzz.h"

/* Its library has "scrub", and the guest under any other name. It gives each species one seed for
 * each plant, since calibrating takes as long as thousands of inputs. */
typedef struct stand {
    const spx_scene *scene; /* NULL until it is created */
    const spx_biome *guest; /* or NULL; borrowed */
    bool calibrates;        /* after all */

    spx_nursery nursery;
    spx_tile_store tiles;
    SPX_ARRAY(struct stored_tile) stored;
} stand;

/* With no scene. It must not move. */
void stand_open(stand *s);

/* Gives it 32 m by 32 m of a biome, painted all over, on a hill. False if the biome is refused. */
bool stand_plant(stand *s, const char *biome);

void stand_close(stand *s);

spx_edit stand_begin(stand *s, spx_problem *problem);

/* Ends an edit whose own work gave `err`, and says whether the scene took it. */
bool stand_finish(stand *s, spx_edit *edit, spx_err err);

/* Whether work on the whole of the scene is quick. */
bool stand_is_small(const spx_scene *scene);

/* Grows a few metres in the middle, and checks the buffers. Names an instance there, if any. */
spx_instance_id stand_check_growth(const stand *s);

#endif
