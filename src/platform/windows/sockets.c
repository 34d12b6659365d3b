/* A SOCKET is a handle, of which Windows uses only 32 bits, so an int holds one. */
#include "platform/sockets.h"

static int last_error(void) {
    return uv_translate_sys_error(WSAGetLastError());
}

/* It sets no SO_REUSEADDR, which here would let two servers have one port. A port is free again at
 * once without it. */
int spx_socket_listen(spx_socket_address address, int *out_port) {
    bool is_v6 = address.any.sa_family == AF_INET6;
    int size = is_v6 ? sizeof address.v6 : sizeof address.v4;
    SOCKET listening = WSASocketW(address.any.sa_family, SOCK_STREAM, 0, NULL, 0,
                                  WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (listening == INVALID_SOCKET) {
        return last_error();
    }
    if (is_v6) {
        setsockopt(listening, IPPROTO_IPV6, IPV6_V6ONLY, (const char *)&(DWORD){0}, sizeof(DWORD));
    }
    if (bind(listening, &address.any, size) || listen(listening, SOMAXCONN) ||
        getsockname(listening, &address.any, &size)) {
        int error = last_error();
        closesocket(listening);
        return error;
    }
    *out_port = ntohs(is_v6 ? address.v6.sin6_port : address.v4.sin_port);
    return (int)listening;
}

/* uv_tcp_open keeps it from other programs. */
int spx_socket_accept(int listening) {
    SOCKET client = accept((SOCKET)listening, NULL, NULL);
    if (client != INVALID_SOCKET) {
        return (int)client;
    }
    return WSAGetLastError() == WSAECONNRESET ? UV_ECONNABORTED : last_error();
}

int spx_socket_spare(int socket) {
    (void)socket;
    return UV_ENOTSUP;
}

void spx_socket_close(int socket) {
    if (socket >= 0) {
        closesocket((SOCKET)socket);
    }
}

ssize_t spx_socket_send(uv_stream_t *socket, uv_buf_t *parts, size_t count) {
    int taken = uv_try_write(socket, parts, (unsigned)count);
    return taken >= 0 ? taken : taken == UV_EAGAIN || taken == UV_ENOBUFS ? 0 : -1;
}

bool spx_socket_has_failed(const uv_tcp_t *socket) {
    uv_os_fd_t handle = INVALID_HANDLE_VALUE;
    int error = 0, size = sizeof error;
    uv_fileno((const uv_handle_t *)socket, &handle);
    return getsockopt((SOCKET)handle, SOL_SOCKET, SO_ERROR, (char *)&error, &size) || error != 0;
}
