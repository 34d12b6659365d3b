/* The listening socket. It knows nothing of HTTP. Private to this folder.
 *
 * It does not use uv_listen, which without a free descriptor hangs up on clients unanswered, or
 * spins if another thread has taken the one that libuv keeps for that. Here a client is accepted on
 * a spare descriptor, to be told why, and the others wait in the system's queue meanwhile. */
#ifndef SPX_HTTP_LISTENER_H
#define SPX_HTTP_LISTENER_H

#include <stdbool.h>

#include "core/base/error.h"
#include "platform/libuv.h"

typedef struct spx_listener spx_listener;

/* Takes over a client's socket. `is_on_spare` if there was no other descriptor for it, so that it
 * must be closed soon. False when memory is short: the same client is then offered again later. */
typedef bool (*spx_client_fn)(void *user, int socket, bool is_on_spare);

/* `host` is an IPv4 or IPv6 address, or "localhost". The port 0 picks a free one. */
spx_err spx_listener_open(uv_loop_t *loop, const char *host, int port, spx_client_fn on_client,
                          void *user, spx_listener **out, spx_problem *problem);
int spx_listener_port(const spx_listener *listener);

/* Refuses new clients at once, and frees itself when the loop next runs. Takes NULL. */
void spx_listener_close(spx_listener *listener);

#endif
