/* Fetching a scene into a bake's folder, a region at a time, so that memory does not grow with it.
 * Every read names one revision. A scene that is made again under the same name counts its
 * revisions again, so its uid is checked too. */
#ifndef SPX_CLI_BAKE_BAKER_H
#define SPX_CLI_BAKE_BAKER_H

#include "bake/index.h"
#include "send.h"

typedef struct cli_baker {
    const cli_call *call;
    const char *scene_path; /* "scenes/NAME" */
    cli_folder *folder;
    cli_index index;
    double ground_px_per_m; /* 0 leaves regions' ground out */
} cli_baker;

/* Bakes the regions that the rect overlaps into baker->index, with those that the folder holds
 * beyond them. It publishes nothing. The caller frees the index either way. */
cli_status cli_baker_bake(cli_baker *baker, spx_rect rect_m);

/* For the files of the baker itself. */

/* Fails unless this reply is of the scene that is being baked. */
cli_status cli_baker_check_uid(const cli_baker *baker, const cJSON *reply);

typedef struct cli_baker_path {
    char text[512];
} cli_baker_path;

/* "scenes/NAME/ROUTE" with the revision, where `route` ends in '?' or '&'; and with a rect too. */
cli_baker_path cli_baker_path_to(const cli_baker *baker, const char *route);
cli_baker_path cli_baker_path_of(const cli_baker *baker, const char *route, spx_rect rect_m);

/* Stores each species' models and stand-ins, and gives each look the hash of its file. */
cli_status cli_baker_store_looks(cli_baker *baker);

/* Appends the bins of a rect to an open array, stores their buffers, and widens `bounds` to them.
 * Adds their number to *count. */
cli_status cli_baker_put_bins(cli_baker *baker, spx_rect rect_m, spx_buffer *out,
                              double bounds[static 6], size_t *count);

#endif
