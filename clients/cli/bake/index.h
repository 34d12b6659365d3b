/* A bake's index while it is put together, from regions just baked and from other bakes.
 * Its text depends only on what it holds, not on the order or the pieces in which that came. */
#ifndef SPX_CLI_BAKE_INDEX_H
#define SPX_CLI_BAKE_INDEX_H

#include "bake/folder.h"
#include "core/base/geometry.h"

typedef struct cli_plot {
    bool is_covered;
    char *entry; /* of `regions`, as JSON; NULL for a bare one */
} cli_plot;

typedef struct cli_index {
    cJSON *scene;
    cJSON *head; /* the members that are of the whole scene, and `source` */
    spx_rect rect_m;
    double region_m;
    spx_box regions;
    cli_plot *plots; /* one for each of `regions` */
} cli_index;

/* Takes over `scene`, and covers nothing yet. Free `out` either way. */
cli_status cli_index_start(cJSON *scene, cli_index *out);

/* Starts from the scene and head of a folder's bake, and covers nothing yet. */
cli_status cli_index_start_from(const cli_folder *folder, cli_index *out);

void cli_index_free(cli_index *index);

/* Covers a region. `entry` is copied, and may be NULL. */
void cli_index_set(cli_index *index, int32_t x, int32_t z, const char *entry);

/* Whether the folder's bake covers any of the scene's regions outside this box. */
bool cli_index_would_gain(const cli_index *index, const cli_folder *folder, spx_box box);

/* Takes on the regions of the folder's bake. Refuses a bake of another scene or revision, naming
 * `ours` as what it differs from. */
cli_status cli_index_add(cli_index *index, const cli_folder *folder, const char *ours,
                         const char *mend);

size_t cli_index_covered(const cli_index *index);
const char *cli_index_text(const cli_index *index);

#endif
