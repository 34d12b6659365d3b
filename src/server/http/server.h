/* What the connections of one server share. Private to this folder. */
#ifndef SPX_HTTP_SERVER_H
#define SPX_HTTP_SERVER_H

#include <time.h>

#include "server/http/body.h"
#include "server/http/http.h"
#include "server/http/listener.h"

enum { SPX_READ_BYTES = 64 << 10 };

typedef struct spx_connection spx_connection;

/* A connection's place in the server. */
typedef struct spx_server_slot {
    spx_connection *connection;
    struct spx_server_slot *previous, *next;
    struct spx_server_slot *next_woken;
    bool woken;
    bool surplus; /* past max_connections, or on the spare descriptor: it is only told so */
} spx_server_slot;

struct spx_http_server {
    spx_http_def def;
    uv_loop_t *loop;
    spx_listener *listener;
    uv_idle_t waker;
    bool closing;

    spx_server_slot *slots;
    size_t admitted_count, surplus_count;
    spx_server_slot *first_woken, *last_woken;

    spx_body_store bodies;
    char *spool_folder;
    size_t waiting_reply_bytes; /* of all connections */

    time_t date_s;
    char date_line[48];

    /* Nothing stays in these between callbacks, so all connections share them. */
    spx_buffer reply_head;
    char read_buffer[SPX_READ_BYTES];
};

/* The slot may be marked surplus already. */
void spx_server_join(spx_http_server *server, spx_server_slot *slot);

/* The slot must not be woken. The last to leave a closing server frees it. */
void spx_server_leave(spx_http_server *server, spx_server_slot *slot);

/* Has spx_connection_run called before the loop next sleeps, once however often it is asked. */
void spx_server_wake(spx_http_server *server, spx_server_slot *slot);

#endif
