/* What the edit log keeps of an operation on maps, beside its effect on each tile: enough to tell
 * how it would have gone had an earlier edit not been made. */
#ifndef SPX_MAPS_OPERATION_H
#define SPX_MAPS_OPERATION_H

#include <string.h>

#include "core/base/geometry.h"
#include "core/base/limits.h"
#include "core/base/text.h"

/* These numbers are stored. */
typedef enum spx_operation_kind {
    SPX_OPERATION_PAINT = 0,
    SPX_OPERATION_SMOOTH = 1,  /* its targets follow from the paint beneath it */
    SPX_OPERATION_UNLINK = 2,  /* likewise: it turns what grass has from its link into paint */
    SPX_OPERATION_TERRAIN = 3, /* it deletes heightmaps: see spx_operation_deletes */
} spx_operation_kind;

typedef struct spx_operation {
    spx_operation_kind kind;
    spx_name layer;
    int blur_cells;
    spx_rect area;       /* all that it would paint or read, if the scene had no edge */
    spx_box scene_cells; /* that it was cut to */
    const char *action;  /* of a brush, for people: a literal, which is not kept with the rest */
} spx_operation;

/* An operation on terrain deletes the heightmap that `layer` names, or else those within its area.
 */
static inline bool spx_operation_deletes(const spx_operation *operation, const char *heightmap,
                                         spx_rect rect) {
    return operation->kind == SPX_OPERATION_TERRAIN &&
           (*operation->layer.text ? strcmp(operation->layer.text, heightmap) == 0
                                   : spx_rect_covers(operation->area, rect));
}

#define SPX_EVERYWHERE spx_rect_around((spx_point){0}, 2.0 * SPX_MAX_COORDINATE_M)

#endif
