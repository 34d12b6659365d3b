/* Packs: one file with all that a game needs to grow and draw a level. See proto/pack.md. */
#ifndef SPX_PACKS_PACK_H
#define SPX_PACKS_PACK_H

#include "assets/packs/archive.h"
#include "assets/packs/model_table.h"
#include "core/world/calibrations.h"
#include "core/world/memory_world.h"

#define SPX_PACK_SOURCE "source.jsonl"
#define SPX_PACK_CALIBRATIONS "calibrations.bin"
#define SPX_PACK_SCENE "scene.json"
#define SPX_PACK_MODELS "models.json"
#define SPX_PACK_WIND "wind.json"

/* Makes the pack's world. `calibrations` starts empty, is for its edits, and is to be freed either
 * way. */
spx_err spx_pack_open_world(const spx_archive *archive, const spx_grower *grower,
                            spx_calibrations *calibrations, const spx_memory_world **out,
                            spx_problem *problem);

/* For the grower's `models`. `out` starts empty, and is to be freed either way. */
spx_err spx_pack_read_models(const spx_archive *archive, spx_model_table *out,
                             spx_problem *problem);

/* Into an empty buffer. It takes only the base of the wind. A model that the library lacks gets a
 * stand-in. It grows nothing. */
spx_err spx_pack_write(const spx_world *world, const spx_wind *wind, spx_model_finder models,
                       spx_buffer *out, spx_problem *problem);

#endif
