/* What biome_library.c and biome_files.c share. All of it needs the library's lock. */
#ifndef SPX_SERVICE_LIBRARY_ENTRY_H
#define SPX_SERVICE_LIBRARY_ENTRY_H

#include "core/world/cache.h"
#include "platform/libuv.h"
#include "server/service/biome_library.h"

/* The biome of one name from one source. */
typedef struct spx_library_entry {
    spx_name name;
    spx_biome_source source;
    const spx_biome *biome; /* NULL if it has never been read whole */
    spx_problem problem;
    bool lacks_version; /* library.db may not have it among its versions yet */

    /* Of a file. */
    spx_digest stamp, content;
    double modified_s;
    bool is_present;
} spx_library_entry;

struct spx_biome_library {
    uv_mutex_t lock;
    /* By name, then with the one that shadows the others first. */
    SPX_ARRAY(spx_library_entry) entries;
    const char *folder;
    spx_library_db *library_db; /* locked after the library */
    spx_cache *calibrations;
    spx_biome_provider provider;
};

/* Adds it if need be. NULL when memory is short. */
spx_library_entry *spx_library_entry_for(spx_biome_library *library, const char *name,
                                         spx_biome_source source);
void spx_library_remove_entry(spx_biome_library *library, spx_library_entry *e);

/* `problem` is set already if the text could not be had. False for want of memory, which is no
 * fault of the biome's, and leaves the entry as it was. */
bool spx_library_take_text(const spx_biome_library *library, spx_library_entry *e, const void *text,
                           size_t size, spx_problem problem);

/* False for want of memory. A folder that cannot be listed stays as it was last seen. */
bool spx_library_read_files(spx_biome_library *library);

#endif
