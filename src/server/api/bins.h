/* What manifests and the buffer routes share. */
#ifndef SPX_API_BINS_H
#define SPX_API_BINS_H

#include "server/service/growth.h"

typedef struct spx_bin_url {
    char text[128];
} spx_bin_url;

/* The immutable URL of a buffer, relative to the scene's own routes. `up` goes before it. */
spx_bin_url spx_bin_url_of(const char *up, spx_bin_request request, uint64_t hash);

#endif
