/* What an spx_world_t holds. */
#ifndef SPX_CLIENT_WORLD_HANDLE_H
#define SPX_CLIENT_WORLD_HANDLE_H

#include "assets/packs/pack.h"
#include "core/match/match_state.h"
#include "core/queries/shape_table.h"
#include "world/feed.h"

struct spx_world_t {
    spx_buffer pack;
    spx_archive archive; /* reads `pack` */
    spx_buffer scene, wind;
    int documents_told; /* of those two */

    spx_tasks *tasks;
    spx_grower grower;
    spx_calibrations calibrations;
    spx_model_table models;
    const spx_memory_world *now;
    const spx_shape_table *shapes; /* of its plan */
    spx_feed feed;

    spx_buffer answer; /* what the last call gave that gives bytes or text */
};

/* Borrowed from the view of its feed. */
const spx_match_state *spx_world_state(const spx_world_t *world);

#endif
