/* wslay reads the frames, and writes its own answers to them. Messages are framed here, since it
 * would copy each one for every subscriber. */
#include "server/http/websocket.h"

#include <assert.h>
#include <nettle/base64.h>
#include <nettle/sha1.h>
#include <nettle/version.h>
#include <string.h>
#include <strings.h>
#include <wslay/wslay.h>

#include "core/base/exact.h"
#include "core/base/limits.h"
#include "server/http/exchange.h"
#include "server/http/reply.h"

#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum {
    KEY_DIGITS = 22, /* of 16 bytes */
    FINAL_FRAME = 0x80,
    MAX_SHORT_BYTES = 125,
    SLICE_BYTES = 1024, /* read between looks at the backlog */
};

struct spx_websocket {
    wslay_event_context_ptr wslay;
    spx_message_fn on_message;
    bool has_sent_close;

    /* Only during spx_websocket_receive. */
    const char *input;
    size_t input_size;
    spx_buffer answers;
};

const char spx_close_no_memory[] = "The server ran out of memory.";

/* ---- Sending ---- */

void spx_websocket_send(spx_exchange *exchange, const spx_bytes *text) {
    if (exchange->websocket->has_sent_close) {
        return;
    }
    uint8_t head[10] = {FINAL_FRAME | WSLAY_TEXT_FRAME, (uint8_t)text->size};
    size_t size_bytes = 0;
    if (text->size > MAX_SHORT_BYTES) {
        size_bytes = text->size > UINT16_MAX ? 8 : 2;
        head[1] = size_bytes == 8 ? 127 : 126;
    }
    for (size_t i = 0; i < size_bytes; i++) {
        head[1 + size_bytes - i] = (uint8_t)((uint64_t)text->size >> 8 * i);
    }
    spx_reply_write(exchange, (spx_frame){head, 2 + size_bytes, text, NULL});
}

/* The client's own close is among the input that is dropped while the connection lingers. */
static void stop(spx_exchange *exchange) {
    exchange->websocket->has_sent_close = true;
    exchange->connection->last_reply = true;
    exchange->gone = true;
}

static void send_close(spx_exchange *exchange, uint16_t code, const char *reason) {
    size_t size = 2 + strlen(reason);
    assert(size <= MAX_SHORT_BYTES);
    uint8_t frame[2 + MAX_SHORT_BYTES] = {FINAL_FRAME | WSLAY_CONNECTION_CLOSE, (uint8_t)size,
                                          (uint8_t)(code >> 8), (uint8_t)code};
    memcpy(frame + 4, reason, size - 2);
    if (!exchange->websocket->has_sent_close) {
        spx_reply_write(exchange, (spx_frame){.prefix = frame, .prefix_size = 2 + size});
    }
    stop(exchange);
}

void spx_websocket_close(spx_exchange *exchange, uint16_t code, const char *reason) {
    send_close(exchange, code, reason);
    spx_connection_end_exchange(exchange->connection);
}

/* ---- Receiving ---- */

static ssize_t lend_input(wslay_event_context_ptr wslay, uint8_t *out, size_t room, int flags,
                          void *user) {
    (void)flags;
    spx_websocket *websocket = ((spx_exchange *)user)->websocket;
    size_t size = SPX_MIN(room, websocket->input_size);
    if (size == 0) {
        wslay_event_set_error(wslay, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(out, websocket->input, size);
    websocket->input += size;
    websocket->input_size -= size;
    return (ssize_t)size;
}

static ssize_t gather_answer(wslay_event_context_ptr wslay, const uint8_t *data, size_t size,
                             int flags, void *user) {
    (void)wslay;
    (void)flags;
    spx_buffer_add(&((spx_exchange *)user)->websocket->answers, data, size);
    return (ssize_t)size;
}

static void send_answers(spx_exchange *exchange) {
    spx_websocket *websocket = exchange->websocket;
    spx_buffer *answers = &websocket->answers;
    if (wslay_event_send(websocket->wslay) != 0 || answers->failed) {
        send_close(exchange, SPX_CLOSE_SERVER_FAULT, spx_close_no_memory);
    } else if (answers->size > 0 && !websocket->has_sent_close) {
        spx_reply_write(exchange,
                        (spx_frame){.prefix = answers->data, .prefix_size = answers->size});
    }
    spx_buffer_free(answers);
}

static void take_message(wslay_event_context_ptr wslay,
                         const struct wslay_event_on_msg_recv_arg *message, void *user) {
    spx_exchange *exchange = user;
    if (message->opcode == WSLAY_PING) {
        send_answers(exchange); /* now, since wslay would drop its pong if a close followed */
    } else if (message->opcode == WSLAY_CONNECTION_CLOSE && message->msg_length == 1) {
        send_close(exchange, WSLAY_CODE_PROTOCOL_ERROR, "A close code has two bytes.");
    } else if (message->opcode == WSLAY_BINARY_FRAME) {
        send_close(exchange, WSLAY_CODE_UNSUPPORTED_DATA, "Send text messages, not binary ones.");
    } else if (message->opcode == WSLAY_TEXT_FRAME) {
        const char *refusal = exchange->websocket->on_message(
            exchange->watcher.user, message->msg ? message->msg : (const uint8_t *)"",
            message->msg_length);
        if (refusal == spx_close_no_memory) {
            send_close(exchange, SPX_CLOSE_SERVER_FAULT, refusal);
        } else if (refusal) {
            send_close(exchange, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA, refusal);
        }
    }
    if (exchange->websocket->has_sent_close) {
        wslay_event_shutdown_read(wslay);
    }
}

bool spx_websocket_wants_input(const spx_exchange *exchange) {
    return exchange->websocket && !exchange->gone &&
           exchange->connection->output.queued_writes == 0;
}

size_t spx_websocket_receive(spx_exchange *exchange, const char *data, size_t size) {
    spx_websocket *websocket = exchange->websocket;
    size_t used = SPX_MIN(size, SLICE_BYTES);
    websocket->input = data;
    websocket->input_size = used;
    int result = wslay_event_recv(websocket->wslay);
    if (result == WSLAY_ERR_NOMEM) {
        send_close(exchange, SPX_CLOSE_SERVER_FAULT, spx_close_no_memory);
    } else if (result != 0) { /* for which wslay's close would have no code */
        send_close(exchange, WSLAY_CODE_PROTOCOL_ERROR, "A frame is malformed.");
    } else {
        send_answers(exchange);
    }
    if (!wslay_event_want_read(websocket->wslay)) {
        stop(exchange);
    }
    return used;
}

/* ---- The handshake ---- */

static bool lists(const char *header, const char *token) {
    for (size_t size; header && *(header += strspn(header, ", \t")); header += size) {
        size = strcspn(header, ", \t");
        if (size == strlen(token) && strncasecmp(header, token, size) == 0) {
            return true;
        }
    }
    return false;
}

bool spx_websocket_is_wanted(const spx_exchange *exchange) {
    return lists(spx_exchange_header(exchange, "Upgrade"), "websocket");
}

static spx_err check_request(const spx_exchange *exchange, const char *key, spx_problem *problem) {
    const char *version = spx_exchange_header(exchange, "Sec-WebSocket-Version");
    if (strcmp(exchange->request.method, "GET") != 0 || exchange->parser.is_http_1_0 ||
        !lists(spx_exchange_header(exchange, "Connection"), "upgrade")) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "A WebSocket needs a GET over HTTP/1.1 with 'Connection: Upgrade'. Have "
                        "any proxy pass that header on.");
    }
    if (!version || strcmp(version, "13") != 0) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The server speaks one version of WebSocket. Send "
                        "'Sec-WebSocket-Version: 13'.");
    }
    if (!key || strspn(key, BASE64_DIGITS) != KEY_DIGITS || strcmp(key + KEY_DIGITS, "==") != 0) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "Sec-WebSocket-Key is missing or malformed. Send 16 bytes in base64.");
    }
    return SPX_OK;
}

static void put_proof(spx_buffer *out, const char *key) {
    uint8_t digest[SHA1_DIGEST_SIZE];
    struct sha1_ctx hash;
    sha1_init(&hash);
    sha1_update(&hash, strlen(key), (const uint8_t *)key);
    sha1_update(&hash, strlen(KEY_SUFFIX), (const uint8_t *)KEY_SUFFIX);
#if NETTLE_VERSION_MAJOR >= 4
    sha1_digest(&hash, digest);
#else
    sha1_digest(&hash, sizeof digest, digest);
#endif
    char proof[BASE64_ENCODE_RAW_LENGTH(SHA1_DIGEST_SIZE) + 1] = {0};
    base64_encode_raw(proof, sizeof digest, digest);
    spx_buffer_printf(out, "Sec-WebSocket-Accept: %s\r\n", proof);
}

spx_err spx_websocket_accept(spx_exchange *exchange, spx_message_fn on_message,
                             spx_problem *problem) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = lend_input,
                                                           .send_callback = gather_answer,
                                                           .on_msg_recv_callback = take_message};
    const char *key = spx_exchange_header(exchange, "Sec-WebSocket-Key");
    SPX_TRY(check_request(exchange, key, problem));
    spx_buffer lines = {0};
    spx_buffer_add_text(&lines, "Upgrade: websocket\r\n");
    put_proof(&lines, key);
    spx_websocket *websocket = lines.failed ? NULL : spx_alloc(1, sizeof *websocket);
    if (websocket &&
        wslay_event_context_server_init(&websocket->wslay, &callbacks, exchange) == 0) {
        wslay_event_config_set_max_recv_msg_length(websocket->wslay,
                                                   SPX_LIMIT(CLIENT_MESSAGE_BYTES));
        websocket->on_message = on_message;
        exchange->websocket = websocket;
        spx_reply_switch(exchange, spx_buffer_text(&lines));
    } else {
        spx_free(websocket);
        spx_no_memory(problem);
    }
    spx_buffer_free(&lines);
    return problem->code;
}

void spx_websocket_free(spx_websocket *websocket) {
    if (websocket) {
        wslay_event_context_free(websocket->wslay);
        spx_free(websocket);
    }
}
