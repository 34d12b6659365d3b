/* A small picture of a model, for lists. */
#ifndef SPX_MODELS_MODEL_THUMBNAIL_H
#define SPX_MODELS_MODEL_THUMBNAIL_H

#include "assets/models/model.h"

/* Appends a square PNG of an artist's GLB, seen from a little above, on a clear ground. */
spx_err spx_model_draw_thumbnail(const spx_bytes *glb, spx_color_choice colors, spx_buffer *out,
                                 spx_problem *problem);

#endif
