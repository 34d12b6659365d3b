/* The strip under a preview's map: a caption, a scale bar, and swatches or a colour ramp. */
#ifndef SPX_PREVIEWS_LEGEND_H
#define SPX_PREVIEWS_LEGEND_H

#include "assets/previews/color.h"
#include "assets/previews/preview.h"

typedef struct spx_legend {
    const spx_plan *plan;
    const spx_preview_def *def;
    const atomic_bool *is_shown; /* for each of the plan's kinds */
} spx_legend;

/* Grows the picture, which holds the map, downward; and to the right if the map is narrow. The map
 * stays at the top left. False when memory is short. */
bool spx_legend_add(const spx_legend *legend, spx_picture *picture);

/* The colour of a value from 0 to 1, in any view but that of plants. */
spx_color spx_legend_ramp(spx_preview_view view, float value);

#endif
