/* The biome library: those shipped, the files of a folder, and those PUT over HTTP. Later sources
 * shadow earlier ones. Safe from any thread but the event loop's, since it looks at the disk: every
 * question is answered from the files as they are then. */
#ifndef SPX_SERVICE_BIOME_LIBRARY_H
#define SPX_SERVICE_BIOME_LIBRARY_H

#include "core/base/work_budget.h"
#include "core/world/scene_document.h"
#include "server/service/library_save.h"

typedef struct spx_biome_library spx_biome_library;

/* A file that the build put in the program. Lists of them end with a NULL name. */
typedef struct spx_embedded {
    const char *name;
    const unsigned char *data; /* with a NUL after it */
    size_t size;
} spx_embedded;

#define SPX_BIOME_SOURCES "shipped file stored"
typedef enum spx_biome_source {
    SPX_BIOME_SHIPPED,
    SPX_BIOME_FILE,
    SPX_BIOME_STORED
} spx_biome_source;

/* The library database must outlive it. `folder` may be NULL. */
spx_err spx_biome_library_open(spx_library_db *library_db, const spx_embedded *shipped,
                               const char *folder, spx_biome_library **out, spx_problem *problem);
void spx_biome_library_close(spx_biome_library *library);

/* Reads the files that have changed. One that is broken is logged, and keeps its last good version.
 */
spx_err spx_biome_library_refresh(spx_biome_library *library, spx_problem *problem);

/* Rises whenever a biome is seen to have come, changed or gone. It never waits, so the event loop
 * may ask. */
size_t spx_biome_library_changes(spx_biome_library *library);

/* A later one is retained in *out_later, unless that is NULL. */
spx_err spx_biome_library_compare(spx_biome_library *library, const char *name,
                                  const spx_biome *copy, spx_biome_match *out,
                                  const spx_biome **out_later, spx_problem *problem);

/* A version by its number, retained for the caller. */
enum { SPX_SHIPPED_VERSION = 0 };
spx_err spx_biome_library_version(spx_biome_library *library, const char *name, int64_t number,
                                  const spx_biome **out, spx_problem *problem);

/* A biome named in a URL, retained for the caller: SPX_ERR_NOT_FOUND if there is none. */
spx_err spx_biome_library_need(spx_biome_library *library, const char *name, const spx_biome **out,
                               spx_problem *problem);

/* Calibrations are remembered, and two threads that want one compute it once. */
const spx_biome_provider *spx_biome_library_provider(spx_biome_library *library);

/* Waits. Calibrates as the library's provider does, but stops if the work is cancelled. */
spx_err spx_biome_library_calibrate(spx_biome_library *library, const spx_work_budget *budget,
                                    const spx_generator *generator, const spx_biome *biome,
                                    const spx_calibration **out, spx_problem *problem);

typedef struct spx_listing {
    const char *name;
    spx_biome_source source;
    const spx_biome *biome;     /* NULL if it was never read whole, or is shadowed */
    const spx_problem *problem; /* why its present text cannot be read, or NULL */
} spx_listing;

/* In order of name, with the library locked. */
spx_err spx_biome_library_visit(spx_biome_library *library,
                                void (*visit)(void *user, const spx_listing *), void *user,
                                spx_problem *problem);

/* Both are durable on return. Only a stored biome can be deleted, and its versions stay. */
spx_err spx_biome_library_put(spx_biome_library *library, const spx_save *save,
                              const spx_biome *biome, bool *out_is_new, spx_problem *problem);
spx_err spx_biome_library_delete(spx_biome_library *library, const spx_save *save,
                                 spx_problem *problem);

#endif
