/* WebSocket (RFC 6455) on an exchange, for text messages. The rules of server/http/http.h hold.
 *
 * After an upgrade the exchange is a stream whose pieces are messages: spx_exchange_send,
 * spx_exchange_backlog and the watcher work as before. Pings, closes and faults of the protocol are
 * answered here, and the last two reach the application as on_gone. Nothing is read while there is
 * a backlog, so a client cannot pile up answers that it does not take. */
#ifndef SPX_HTTP_WEBSOCKET_H
#define SPX_HTTP_WEBSOCKET_H

#include "server/http/http.h"

enum { SPX_CLOSE_NORMAL = 1000, SPX_CLOSE_GOING_AWAY = 1001, SPX_CLOSE_SERVER_FAULT = 1011 };

/* The one reason to close that blames the server, and so tells the client to come back. */
extern const char spx_close_no_memory[];

/* Takes a whole message, which is UTF-8, with the watcher's `user`. It may send, but not end the
 * exchange. Returns NULL, or the reason to close the connection: spx_close_no_memory, or why the
 * message makes no sense. */
typedef const char *(*spx_message_fn)(void *user, const uint8_t *text, size_t size);

/* Whether the request asks for a WebSocket, well or badly. */
bool spx_websocket_is_wanted(const spx_exchange *exchange);

/* Sends the handshake. If it fails it has sent nothing. */
spx_err spx_websocket_accept(spx_exchange *exchange, spx_message_fn on_message,
                             spx_problem *problem);

/* Ends the exchange, as spx_exchange_end does with the code 1000. `reason` has at most 123 bytes.
 */
void spx_websocket_close(spx_exchange *exchange, uint16_t code, const char *reason);

/* The rest is private to this folder. */

typedef struct spx_websocket spx_websocket;

bool spx_websocket_wants_input(const spx_exchange *exchange);

/* Returns how many bytes it used. */
size_t spx_websocket_receive(spx_exchange *exchange, const char *data, size_t size);
void spx_websocket_send(spx_exchange *exchange, const spx_bytes *text);

/* Takes NULL. */
void spx_websocket_free(spx_websocket *websocket);

#endif
