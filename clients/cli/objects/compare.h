/* What importing a file would do to the objects that a scene has. */
#ifndef SPX_CLI_OBJECTS_COMPARE_H
#define SPX_CLI_OBJECTS_COMPARE_H

#include "command.h"
#include "objects/list.h"

typedef struct cli_comparison {
    SPX_ARRAY(const char *) unlisted; /* the ids that have the file's origin, and are not in it */
    size_t still_listed;              /* how many have its origin, and are in it */
    cli_names replaced;               /* those that differ from the file's of the same id */
    cli_names taken;                  /* those that have another origin than the file gives them */
} cli_comparison;

/* `origin` may be NULL. The ids last as long as `objects`. The caller frees out->unlisted.items
 * either way. */
cli_status cli_objects_compare(const cli_call *call, cli_objects *objects, const char *origin,
                               cli_comparison *out);

#endif
