#include "core/world/world.h"

spx_world spx_world_of(const spx_scene *scene, const spx_tile_store *tiles,
                       const spx_grower *grower) {
    static atomic_uint_fast64_t worlds_made;
    return (spx_world){scene, tiles, grower, ++worlds_made};
}
