/* A blocking client of the test application. It reads replies strictly, and without llhttp. */
#ifndef SPX_TESTS_NET_CLIENT_H
#define SPX_TESTS_NET_CLIENT_H

#include "app.h"
#include "harness.h"

/* The start of a request, and a whole one. */
#define START(method, target) method " " target " HTTP/1.1\r\nHost: h\r\n"
#define GET(target) START("GET", target) "\r\n"

typedef struct client {
    int socket;
    char input[16384];
    size_t input_start, input_end;

    /* The last reply. */
    int status;
    spx_buffer head, body;
} client;

client *client_open(void);
void client_close(client *self);
void client_half_close(client *self);

void client_send(client *self, const char *text);
void client_send_bytes(client *self, const void *data, size_t size);

/* In pieces of 1 to `most` bytes, with pauses that let the server read them apart. Gives up if
 * the server has closed. */
void client_send_split(client *self, const char *text, int most, test_random *random);

/* Repeats the text until the socket has taken nothing for a while, or `most` bytes are sent.
 * Returns the bytes sent, which may end within the text. */
size_t client_flood(client *self, const char *text, size_t most);

/* Waits until at least this many bytes have come, and leaves them to be read. */
void client_await_bytes(client *self, size_t size);

void client_read_head(client *self);
bool client_read_chunk(client *self); /* adds to the body; false for the last */
void client_read_reply(client *self);

/* Reads until the connection ends in any way, and returns how many bytes came. */
size_t client_drain(client *self);

bool client_head_has(const client *self, const char *text);

/* Each reads a reply. A fault's body need only contain the words. */
void expect_reply(client *self, const char *body);
void expect_fault(client *self, int status, const char *words);

/* The server ends the connection with nothing more, and no reset. */
void expect_end(client *self);

/* The connection serves another request. */
void expect_alive(client *self);

#endif
