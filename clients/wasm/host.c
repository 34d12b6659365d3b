#include "host.h"

#include <stdlib.h>

void *spx_web_allocate(size_t size) {
    return calloc(size ? size : 1, 1);
}

void spx_web_free(void *block) {
    free(block);
}

spx_web_callback spx_web_get_reader(void) {
    return (spx_web_callback)spx_host_read;
}

spx_web_callback spx_web_get_visitor(void) {
    return (spx_web_callback)spx_host_visit;
}
