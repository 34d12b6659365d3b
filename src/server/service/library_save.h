/* The details of a request to save or delete a biome or a model in the library: its name, its
 * author, and its conditions. */
#ifndef SPX_SERVICE_LIBRARY_SAVE_H
#define SPX_SERVICE_LIBRARY_SAVE_H

#include "server/service/library_receipt.h"
#include "server/service/precondition.h"

typedef struct spx_save {
    const char *name;
    const char *author; /* or NULL */
    double time_s;
    spx_precondition precondition;
    bool is_dry_run;
    const spx_receipt *receipt; /* or NULL; committed with the change */
} spx_save;

#endif
