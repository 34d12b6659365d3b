#include "client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/exact.h"

/* Fixed, so that the kernel does not swallow the large replies that must back up. */
enum { SOCKET_BUFFER_BYTES = 256 << 10 };

client *client_open(void) {
    client *self = spx_alloc(1, sizeof *self);
    expect(self, "no memory");
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", app_port(), &address);
    self->socket = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    int size = SOCKET_BUFFER_BYTES;
    setsockopt(self->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(self->socket, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
    setsockopt(self->socket, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    expect(connect(self->socket, (struct sockaddr *)&address, sizeof address) == 0, "connect: %s",
           strerror(errno));
    return self;
}

void client_close(client *self) {
    close(self->socket);
    spx_buffer_free(&self->head);
    spx_buffer_free(&self->body);
    spx_free(self);
}

void client_half_close(client *self) {
    ck_assert_int_eq(shutdown(self->socket, SHUT_WR), 0);
}

/* ---- Sending ---- */

void client_send_bytes(client *self, const void *data, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t result = write(self->socket, (const char *)data + sent, size - sent);
        expect(result > 0, "write: %s", strerror(errno));
        sent += (size_t)result;
    }
}

void client_send(client *self, const char *text) {
    client_send_bytes(self, text, strlen(text));
}

void client_send_split(client *self, const char *text, int most, test_random *random) {
    for (size_t left = strlen(text); left > 0;) {
        size_t size = 1 + (size_t)random_below(random, most);
        ssize_t sent = write(self->socket, text, SPX_MIN(size, left));
        if (sent < 0) {
            return;
        }
        text += sent;
        left -= (size_t)sent;
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
}

size_t client_flood(client *self, const char *text, size_t most) {
    spx_buffer block = {0};
    while (block.size < 65536) {
        spx_buffer_add_text(&block, text);
    }
    size_t sent = 0;
    struct pollfd writable = {.fd = self->socket, .events = POLLOUT};
    while (sent < most && poll(&writable, 1, 200) == 1) {
        size_t start = sent % block.size;
        ssize_t result = send(self->socket, block.data + start, block.size - start, MSG_DONTWAIT);
        expect(result > 0 || errno == EAGAIN, "send: %s", strerror(errno));
        sent += result > 0 ? (size_t)result : 0;
    }
    spx_buffer_free(&block);
    return sent;
}

/* ---- Reading ---- */

/* False at the connection's orderly end. */
static bool fill(client *self) {
    if (self->input_start == self->input_end) {
        self->input_start = self->input_end = 0;
    }
    ssize_t size =
        read(self->socket, self->input + self->input_end, sizeof self->input - self->input_end);
    expect(size >= 0, "read: %s", strerror(errno));
    self->input_end += (size_t)size;
    return size > 0;
}

void client_await_bytes(client *self, size_t size) {
    while (self->input_end - self->input_start < size) {
        expect(fill(self), "the connection ended early");
    }
}

static void read_bytes(client *self, size_t size, spx_buffer *out) {
    while (size > 0) {
        client_await_bytes(self, 1);
        size_t part = SPX_MIN(size, self->input_end - self->input_start);
        spx_buffer_add(out, self->input + self->input_start, part);
        self->input_start += part;
        size -= part;
    }
}

static void read_through(client *self, const char *end, spx_buffer *out) {
    size_t size = strlen(end);
    while (out->size < size || memcmp(out->data + out->size - size, end, size) != 0) {
        read_bytes(self, 1, out);
    }
}

void client_read_head(client *self) {
    spx_buffer_free(&self->head);
    spx_buffer_free(&self->body);
    read_through(self, "\r\n\r\n", &self->head);
    const char *head = spx_buffer_text(&self->head);
    expect(strncmp(head, "HTTP/1.1 ", 9) == 0, "not a reply: %.200s", head);
    self->status = (int)strtol(head + 9, NULL, 10);
}

bool client_read_chunk(client *self) {
    spx_buffer line = {0};
    read_through(self, "\r\n", &line);
    char *end;
    size_t size = strtoul(spx_buffer_text(&line), &end, 16);
    expect(line.size > 2 && line.size <= 18 && strcmp(end, "\r\n") == 0, "bad chunk size");
    spx_buffer_free(&line);
    read_bytes(self, size, &self->body);
    read_bytes(self, 2, &line);
    expect(strcmp(spx_buffer_text(&line), "\r\n") == 0, "bad chunk end");
    spx_buffer_free(&line);
    return size > 0;
}

bool client_head_has(const client *self, const char *text) {
    return strstr(spx_buffer_text(&self->head), text);
}

void client_read_reply(client *self) {
    static const char length_name[] = "\r\nContent-Length: ";
    client_read_head(self);
    const char *length = strstr(spx_buffer_text(&self->head), length_name);
    if (length) {
        read_bytes(self, strtoul(length + strlen(length_name), NULL, 10), &self->body);
    } else if (client_head_has(self, "\r\nTransfer-Encoding: chunked\r\n")) {
        while (client_read_chunk(self)) {
        }
    } else {
        do {
            read_bytes(self, self->input_end - self->input_start, &self->body);
        } while (fill(self));
    }
}

size_t client_drain(client *self) {
    size_t total = 0;
    for (ssize_t size; (size = read(self->socket, self->input, sizeof self->input)) > 0;) {
        total += (size_t)size;
    }
    return total;
}

void expect_reply(client *self, const char *body) {
    client_read_reply(self);
    const char *got = spx_buffer_text(&self->body);
    expect(self->status == 200 && strcmp(got, body) == 0, "expected '%.300s', got %d '%.300s'",
           body, self->status, got);
}

void expect_fault(client *self, int status, const char *words) {
    client_read_reply(self);
    const char *got = spx_buffer_text(&self->body);
    expect(self->status == status && strstr(got, words), "expected %d '%s', got %d '%.300s'",
           status, words, self->status, got);
}

void expect_end(client *self) {
    expect(self->input_start == self->input_end && !fill(self), "the server sent more");
}

void expect_alive(client *self) {
    client_send(self, GET("/alive"));
    expect_reply(self, "GET /alive  h - ");
}
