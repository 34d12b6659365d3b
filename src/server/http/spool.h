/* A body too large for memory, on its way into an unlinked temporary file. The loop never waits
 * for the disk. Private to this folder. */
#ifndef SPX_HTTP_SPOOL_H
#define SPX_HTTP_SPOOL_H

#include <stdbool.h>

#include "core/base/buffer.h"
#include "platform/libuv.h"

/* The memory a spool needs, if its owner adds nothing while it is full. */
enum { SPX_SPOOL_MEMORY_BYTES = 1 << 20 };

typedef struct spx_spool spx_spool;

/* Takes over `start`, the first bytes. on_progress is called from the loop after each step, a
 * failed one too. NULL when memory is short. */
spx_spool *spx_spool_new(uv_loop_t *loop, const char *folder, spx_buffer *start,
                         void (*on_progress)(void *user), void *user);

void spx_spool_add(spx_spool *spool, const void *data, size_t size);
bool spx_spool_is_full(const spx_spool *spool);
spx_err spx_spool_status(const spx_spool *spool, spx_problem *problem);

/* No more will be added. Once all is written, spx_spool_content gives the mapped file. */
void spx_spool_finish(spx_spool *spool);
const uint8_t *spx_spool_content(const spx_spool *spool);

/* At any time; takes NULL. on_progress is not called again. */
void spx_spool_free(spx_spool *spool);

#endif
