/* The name of one instance, which a client can work out from a buffer. */
#ifndef SPX_BIN_FORMAT_INSTANCE_ID_H
#define SPX_BIN_FORMAT_INSTANCE_ID_H

#include <stdint.h>

#include "core/base/text.h"

/* "layer~species~x~z" */
typedef struct spx_instance_id {
    char text[2 * (SPX_NAME_LENGTH + 1) + 24];
} spx_instance_id;

/* `key` is "layer/species", and x and z are on the lattice. */
spx_instance_id spx_instance_id_of(const char *key, int32_t x, int32_t z);

#endif
