/* A picture of a land from above, with +X to the right and +Z downward.
 *
 * The map is cut into panels, each of which grows the ground that it shows, a block at a time. So
 * memory is that of the picture and of one panel for each thread, whatever the rect holds.
 * Invariant: a panel writes only its own pixels, so any order on any threads gives one picture. */
#ifndef SPX_PREVIEWS_PREVIEW_H
#define SPX_PREVIEWS_PREVIEW_H

#include "core/base/buffer.h"
#include "core/ecology/land.h"

#define SPX_PREVIEW_VIEWS "plants density roots soil ground"
typedef enum spx_preview_view {
    SPX_PREVIEW_PLANTS,
    SPX_PREVIEW_DENSITY,
    SPX_PREVIEW_ROOTS,
    SPX_PREVIEW_SOIL,
    SPX_PREVIEW_GROUND /* unlit, and without plants: a texture for a renderer's terrain */
} spx_preview_view;

/* Problems name these by their query parameters. */
typedef struct spx_preview_def {
    spx_rect rect;
    spx_preview_view view;
    int layer;       /* whose density is shown */
    int32_t width;   /* of the map; 0 makes its longer side 1024 pixels */
    spx_sets sets;   /* 0 for both, or where those are too many, for plants or for average cover */
    bool has_legend; /* with the scale bar, and the outlines of objects */
} spx_preview_def;

typedef struct spx_preview spx_preview;

/* Refuses a picture that would pass a limit, without growing anything. It borrows the land and the
 * store until it is freed. */
spx_err spx_preview_new(const spx_land *land, const spx_tile_store *store,
                        const spx_preview_def *def, spx_preview **out, spx_problem *problem);

/* Takes NULL. */
void spx_preview_free(spx_preview *preview);

size_t spx_preview_panel_count(const spx_preview *preview);

/* Draws one panel. Once the optional flag is set, it gives up with SPX_ERR_CANCELLED. */
spx_err spx_preview_draw(spx_preview *preview, size_t index, const atomic_bool *is_cancelled,
                         spx_problem *problem);

/* Appends the PNG to `out`. Call it once, after every panel has been drawn. */
spx_err spx_preview_finish(spx_preview *preview, spx_buffer *out, spx_problem *problem);

#endif
