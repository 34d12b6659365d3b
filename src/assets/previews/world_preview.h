/* A preview of a world, as the parameters of GET S/preview.png ask for it. */
#ifndef SPX_PREVIEWS_WORLD_PREVIEW_H
#define SPX_PREVIEWS_WORLD_PREVIEW_H

#include "assets/previews/preview.h"
#include "core/base/parameters.h"
#include "core/world/world.h"

spx_err spx_preview_def_read(spx_parameters from, const spx_land *land, spx_preview_def *out);

/* Waits while the world's runner draws it, and appends the PNG. The flag may be NULL. */
spx_err spx_world_preview(const spx_world *world, const spx_preview_def *def,
                          const atomic_bool *is_cancelled, spx_buffer *out, spx_problem *problem);

#endif
