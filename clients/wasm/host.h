/* What JavaScript needs besides libspinifex's own functions: the heap, and a way to be called. */
#ifndef SPX_WEB_HOST_H
#define SPX_WEB_HOST_H

#include <spinifex/spinifex.h>

/* The module imports these two from `env`. One is a bake's `read`, and the other any visitor. */
const void *spx_host_read(void *user, const char *path, size_t *out_size);
int32_t spx_host_visit(void *user, const void *item);

/* Their addresses, which JavaScript cannot take for itself. */
typedef void (*spx_web_callback)(void);
SPX_API spx_web_callback spx_web_get_reader(void);
SPX_API spx_web_callback spx_web_get_visitor(void);

/* Zeroed, or NULL when memory is short. */
SPX_API void *spx_web_allocate(size_t size);
SPX_API void spx_web_free(void *block);

#endif
