/* Fetching a scene into a bake's folder, a region at a time, so that memory does not grow with it.
 * Every read names one revision. A scene that is made again under the same name counts its
 * revisions again, so its uid is checked too. */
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
} cli_oven;

/* Bakes the regions that the rect overlaps into oven->index, with those that the folder holds
 * beyond them. It publishes nothing. The caller frees the index either way. */
cli_status cli_oven_bake(cli_oven *oven, spx_rect rect_m);

/* For the files of the oven itself. */

/* Fails unless this reply is of the scene that is being baked. */
cli_status cli_oven_check_uid(const cli_oven *oven, const cJSON *reply);

typedef struct cli_oven_path {
    char text[512];
} cli_oven_path;

/* "scenes/NAME/ROUTE" with the revision, where `route` ends in '?' or '&'; and with a rect too. */
cli_oven_path cli_oven_path_to(const cli_oven *oven, const char *route);
cli_oven_path cli_oven_path_of(const cli_oven *oven, const char *route, spx_rect rect_m);

/* Stores each species' models and stand-ins, and gives each look the hash of its file. */
cli_status cli_oven_store_looks(cli_oven *oven);

/* Appends the bins of a rect to an open array, stores their buffers, and widens `bounds` to them.
 * Adds their number to *count. */
cli_status cli_oven_put_bins(cli_oven *oven, spx_rect rect_m, spx_buffer *out,
                             double bounds[static 6], size_t *count);

#endif
