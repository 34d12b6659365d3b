/* What the HTTP server does to sockets that libuv has no call for. Where it gives an int, a
 * negative one is libuv's code for the error. No other program inherits a socket. */
#ifndef SPX_PLATFORM_SOCKETS_H
#define SPX_PLATFORM_SOCKETS_H

#include <stdbool.h>

#include "platform/libuv.h"

typedef union spx_socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} spx_socket_address;

/* Gives the listening socket, and the port that it got. An IPv6 one takes IPv4 clients too. */
int spx_socket_listen(spx_socket_address address, int *out_port);

/* Gives a client's socket. */
int spx_socket_accept(int listening);

/* Gives a descriptor that only holds a place, to be closed when a client needs one. Windows, which
 * does not run out of them, gives none. */
int spx_socket_spare(int socket);

/* Takes a negative one. */
void spx_socket_close(int socket);

/* Gives how many bytes the socket took without waiting, or -1 if it has failed. On Linux it is
 * uv_try_write, less the cost of passing through the kernel's file layer. */
ssize_t spx_socket_send(uv_stream_t *socket, uv_buf_t *parts, size_t count);

/* Whether the peer has reset it, or it has failed in another way. */
bool spx_socket_has_failed(const uv_tcp_t *socket);

#endif
