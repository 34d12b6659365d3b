/* Fetching a scene into a bake's folder, a region at a time, so that memory does not grow with it.
 * Revisions only rise. So if the scene is the same at the end as at the start, all that was fetched
 * between is of that one revision. */
#ifndef SPX_CLI_BAKE_OVEN_H
#define SPX_CLI_BAKE_OVEN_H

#include "bake/index.h"
#include "send.h"

typedef struct cli_oven {
    const cli_call *call;
    const char *scene_path; /* "scenes/NAME" */
    cli_folder *folder;
    cli_index index;
    double ground_px_per_m; /* 0 leaves regions' ground out */
    bool has_moved;         /* the scene changed meanwhile: the one failure that is not reported */
} cli_oven;

/* Bakes the regions that the rect overlaps into oven->index, with those that the folder holds
 * beyond them. It publishes nothing. The caller frees the index either way. */
cli_status cli_oven_bake(cli_oven *oven, spx_rect rect_m);

/* For the files of the oven itself. */

static inline cli_status cli_oven_moved(cli_oven *oven) {
    oven->has_moved = true;
    return CLI_CONFLICT;
}

typedef struct cli_oven_path {
    char text[512];
} cli_oven_path;

/* "scenes/NAME/ROUTE" and the rect, where `route` ends in '?' or '&'. */
cli_oven_path cli_oven_path_of(const cli_oven *oven, const char *route, spx_rect rect_m);

/* Appends the bins of a rect to an open array, stores their buffers, and widens `bounds` to them.
 * Adds their number to *count. */
cli_status cli_oven_put_bins(cli_oven *oven, spx_rect rect_m, spx_buffer *out,
                             double bounds[static 6], size_t *count);

#endif
