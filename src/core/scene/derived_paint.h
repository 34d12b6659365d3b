/* The paint operations whose result depends on the paint beneath them: smoothing, and unlinking a
 * grass layer. Their tiles are worked out here when the operation is made, and again whenever that
 * paint is undone or redone. */
#ifndef SPX_SCENE_DERIVED_PAINT_H
#define SPX_SCENE_DERIVED_PAINT_H

#include "core/scene/edit.h"

/* Whether the operation's effects on this map depend on the paint beneath. Each reads no further
 * than the tiles that touch its own. */
bool spx_operation_derives(const spx_operation *operation, const char *map);

/* The tile that the operation moves this one towards. */
spx_err spx_derive_target(const spx_operation *operation, const spx_past *past, spx_tile_id id,
                          const spx_tile_store *tiles, spx_tile_key *out, spx_problem *problem);

/* The past of an operation that an edit has begun: its journal's, or else `unchanged`, which is the
 * draft as it stood then. */
spx_past spx_edit_past(const spx_edit *edit, const spx_scene *unchanged);

#endif
