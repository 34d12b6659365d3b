#include "platform/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { QUEUE_LENGTH = 4096, MOST_UNSENT_BYTES = 256 << 10 };

static int or_error(int result) {
    return result < 0 ? uv_translate_sys_error(errno) : result;
}

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

int spx_socket_listen(spx_socket_address address, int *out_port) {
    bool is_v6 = address.any.sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof address.v6 : sizeof address.v4;
    int fd = or_error(socket(address.any.sa_family, SOCK_STREAM, 0));
    if (fd < 0) {
        return fd;
    }
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (is_v6) {
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    /* Clients' sockets inherit this. Without it the system takes megabytes for each, so that a slow
     * reader is sent stale news, and seems to stall while it works through them. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MOST_UNSENT_BYTES);
    if (bind(fd, &address.any, size) < 0 || listen(fd, QUEUE_LENGTH) < 0 ||
        getsockname(fd, &address.any, &size) < 0) {
        int error = uv_translate_sys_error(errno);
        close(fd);
        return error;
    }
    *out_port = ntohs(is_v6 ? address.v6.sin6_port : address.v4.sin_port);
    return fd;
}

int spx_socket_accept(int listening) {
    int client = or_error(accept(listening, NULL, NULL));
    if (client >= 0) {
        fcntl(client, F_SETFD, FD_CLOEXEC);
    }
    return client;
}

int spx_socket_spare(int socket) {
    return or_error(fcntl(socket, F_DUPFD_CLOEXEC, 0));
}

void spx_socket_close(int socket) {
    if (socket >= 0) {
        close(socket);
    }
}

ssize_t spx_socket_send(uv_stream_t *socket, uv_buf_t *parts, size_t count) {
    uv_os_fd_t fd;
    if (uv_fileno((const uv_handle_t *)socket, &fd) < 0) {
        return -1;
    }
    /* libuv promises that its buffers may be cast so. */
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    ssize_t taken = sendmsg(fd, &message, 0);
    return taken < 0 && (errno == EAGAIN || errno == EINTR || errno == ENOBUFS) ? 0 : taken;
}

bool spx_socket_has_failed(const uv_tcp_t *socket) {
    uv_os_fd_t fd = -1;
    int error = 0;
    socklen_t size = sizeof error;
    uv_fileno((const uv_handle_t *)socket, &fd);
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) < 0 || error != 0;
}
