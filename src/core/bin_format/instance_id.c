#include "core/bin_format/instance_id.h"

#include <stdio.h>
#include <string.h>

spx_instance_id spx_instance_id_of(const char *key, int32_t x, int32_t z) {
    spx_instance_id id;
    snprintf(id.text, sizeof id.text, "%s~%d~%d", key, x, z);
    char *slash = strchr(id.text, '/');
    if (slash) {
        *slash = '~';
    }
    return id;
}
