#include "server/http/reply.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "platform/date.h"
#include "server/http/exchange.h"

enum { CROWDED_STALL_MS = 1000 };

static const char status_start[] = "HTTP/1.1 ";

/* Clients take chunk sizes of up to 16 digits. */
static const char size_padding[] = "00000000";

/* A reason may be empty (RFC 9112, 4). */
static const char *reason_of(int status) {
    static const struct {
        int status;
        const char *reason;
    } reasons[] = {
        {200, "OK"},
        {304, "Not Modified"},
        {201, "Created"},
        {202, "Accepted"},
        {204, "No Content"},
        {206, "Partial Content"},
        {301, "Moved Permanently"},
        {302, "Found"},
        {303, "See Other"},
        {307, "Temporary Redirect"},
        {308, "Permanent Redirect"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {406, "Not Acceptable"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {410, "Gone"},
        {412, "Precondition Failed"},
        {413, "Content Too Large"},
        {415, "Unsupported Media Type"},
        {417, "Expectation Failed"},
        {422, "Unprocessable Content"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {500, "Internal Server Error"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
        {507, "Insufficient Storage"},
    };
    for (size_t i = 0; i < SPX_COUNT(reasons); i++) {
        if (reasons[i].status == status) {
            return reasons[i].reason;
        }
    }
    return "";
}

/* Not strftime, whose names follow the locale. */
static const char *date_line(spx_http_server *server) {
    static const char days[][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    time_t now_s = (time_t)spx_date_s();
    struct tm utc;
    if (now_s != server->date_s && spx_date_in_utc(now_s, &utc)) {
        server->date_s = now_s;
        snprintf(server->date_line, sizeof server->date_line,
                 "Date: %s, %02d %s %d %02d:%02d:%02d GMT\r\n", days[utc.tm_wday], utc.tm_mday,
                 months[utc.tm_mon], utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec);
    }
    return server->date_line;
}

void spx_reply_write(spx_exchange *exchange, spx_frame frame) {
    spx_output *output = &exchange->connection->output;
    spx_output_write(output, frame);
    exchange->had_backlog |= output->queued_writes > 0;
    if (output->failed || output->queued_writes > 0) {
        spx_connection_wake(exchange->connection);
    }
}

/* Every line but the one that frames the body, in the server's shared buffer. */
static spx_buffer *start_head(spx_exchange *exchange, const spx_http_reply *reply) {
    assert(exchange->stage == SPX_STAGE_HELD && exchange->framing == SPX_FRAMING_NOT_BEGUN);
    assert(reply->status >= 200 && reply->status <= 599);
    spx_connection *connection = exchange->connection;
    spx_buffer *head = &connection->server->reply_head;
    head->size = 0;
    spx_buffer_add_text(head, &status_start[exchange->sent_ahead]);
    spx_buffer_add_decimal(head, (uint64_t)reply->status);
    spx_buffer_add_text(head, " ");
    spx_buffer_add_text(head, reason_of(reply->status));
    spx_buffer_add_text(head, "\r\n");
    spx_buffer_add_text(head, date_line(connection->server));
    if (reply->content_type) {
        spx_buffer_add_text(head, "Content-Type: ");
        spx_buffer_add_text(head, reply->content_type);
        spx_buffer_add_text(head, "\r\n");
    }
    if (reply->headers) {
        spx_buffer_add_text(head, reply->headers);
    }
    connection->last_reply |= connection->server->closing;
    spx_buffer_add_text(head, connection->last_reply ? "Connection: close\r\n"
                                                     : "Connection: keep-alive\r\n");
    return head;
}

static void write_head(spx_exchange *exchange, spx_buffer *head, const spx_bytes *body) {
    spx_buffer_add_text(head, "\r\n");
    if (head->failed) {
        spx_buffer_free(head);
        exchange->connection->output.failed = true;
    }
    exchange->sent_ahead = 0;
    spx_reply_write(exchange,
                    (spx_frame){.prefix = head->data, .prefix_size = head->size, .payload = body});
}

static bool status_has_body(int status) {
    return status != 204 && status != 304;
}

static bool sends_body(const spx_exchange *exchange, int status) {
    return status_has_body(status) && strcmp(exchange->request.method, "HEAD") != 0;
}

static bool has_room(const spx_http_server *server, size_t reply_bytes) {
    return reply_bytes <= SPX_SMALL_REPLY_BYTES || server->waiting_reply_bytes == 0 ||
           server->waiting_reply_bytes + reply_bytes <= server->def.reply_budget_bytes;
}

spx_err spx_exchange_make_room(spx_exchange *exchange, size_t reply_bytes, spx_problem *problem) {
    spx_http_server *server = exchange->connection->server;
    for (spx_server_slot *slot = server->slots; slot && !has_room(server, reply_bytes);
         slot = slot->next) {
        spx_connection *reader = slot->connection;
        if (reader->waiting_reply_bytes &&
            spx_output_stalled_ms(&reader->output) >= CROWDED_STALL_MS) {
            reader->output.failed = true;
            spx_connection_charge(reader, 0);
            spx_connection_wake(reader);
        }
    }
    if (!has_room(server, reply_bytes)) {
        return SPX_FAIL(problem, OVERLOADED,
                        "The server holds as many replies for other readers as its memory budget "
                        "allows (the limit reply_budget_bytes). Retry shortly, or ask for less.");
    }
    return SPX_OK;
}

void spx_exchange_reply(spx_exchange *exchange, const spx_http_reply *reply) {
    spx_buffer *head = start_head(exchange, reply);
    if (status_has_body(reply->status)) {
        spx_buffer_add_text(head, "Content-Length: ");
        spx_buffer_add_decimal(head, reply->body ? reply->body->size : 0);
        spx_buffer_add_text(head, "\r\n");
    }
    const spx_bytes *body = sends_body(exchange, reply->status) ? reply->body : NULL;
    write_head(exchange, head, body);
    if (body && spx_exchange_backlog(exchange) > 0) {
        spx_connection_charge(exchange->connection, body->size);
    }
    spx_connection_end_exchange(exchange->connection);
}

void spx_exchange_begin(spx_exchange *exchange, const spx_http_reply *reply) {
    spx_framing framing = SPX_FRAMING_CHUNKED;
    if (!sends_body(exchange, reply->status)) {
        framing = SPX_FRAMING_NO_BODY;
        exchange->gone = true; /* or an endless stream would hold up the next request */
    } else if (exchange->parser.is_http_1_0) {
        framing = SPX_FRAMING_UNTIL_CLOSE;
        exchange->connection->last_reply = true;
    }
    spx_buffer *head = start_head(exchange, reply);
    if (status_has_body(reply->status) && !exchange->parser.is_http_1_0) {
        spx_buffer_add_text(head, "Transfer-Encoding: chunked\r\n");
    }
    write_head(exchange, head, NULL);
    exchange->framing = framing;
    spx_connection_wake(exchange->connection);
}

void spx_reply_switch(spx_exchange *exchange, const char *headers) {
    assert(exchange->stage == SPX_STAGE_HELD && exchange->framing == SPX_FRAMING_NOT_BEGUN);
    spx_buffer *head = &exchange->connection->server->reply_head;
    head->size = 0;
    spx_buffer_printf(head, "%s101 Switching Protocols\r\nConnection: Upgrade\r\n%s",
                      &status_start[exchange->sent_ahead], headers);
    write_head(exchange, head, NULL);
    exchange->framing = SPX_FRAMING_WEBSOCKET;
    spx_connection_wake(exchange->connection);
}

/* Without printf, since one message may go to thousands. */
static void send_chunk(spx_exchange *exchange, const spx_bytes *piece) {
    char line[] = "0123456789abcdef\r\n";
    size_t start = sizeof line - sizeof "\r\n";
    for (size_t size = piece->size; size; size >>= 4) {
        line[--start] = "0123456789abcdef"[size & 15];
    }
    exchange->sent_ahead = 0;
    spx_reply_write(exchange, (spx_frame){line + start, sizeof line - 1 - start, piece, "\r\n"});
}

void spx_exchange_send(spx_exchange *exchange, const spx_bytes *piece) {
    assert(exchange->framing != SPX_FRAMING_NOT_BEGUN);
    if (piece->size == 0) {
        return; /* an empty chunk would end the stream */
    }
    if (exchange->framing == SPX_FRAMING_CHUNKED) {
        send_chunk(exchange, piece);
    } else if (exchange->framing == SPX_FRAMING_UNTIL_CLOSE) {
        spx_reply_write(exchange, (spx_frame){.payload = piece});
    } else if (exchange->framing == SPX_FRAMING_WEBSOCKET) {
        spx_websocket_send(exchange, piece);
    }
}

void spx_exchange_end(spx_exchange *exchange) {
    assert(exchange->framing != SPX_FRAMING_NOT_BEGUN);
    if (exchange->framing == SPX_FRAMING_WEBSOCKET) {
        spx_websocket_close(exchange, SPX_CLOSE_NORMAL, "");
        return;
    }
    if (exchange->framing == SPX_FRAMING_CHUNKED) {
        spx_reply_write(exchange, (spx_frame){.suffix = "0\r\n\r\n"});
    }
    spx_connection_end_exchange(exchange->connection);
}

void spx_exchange_abort(spx_exchange *exchange) {
    exchange->connection->output.failed |= exchange->framing != SPX_FRAMING_NO_BODY;
    spx_connection_end_exchange(exchange->connection);
}

size_t spx_exchange_backlog(const spx_exchange *exchange) {
    return spx_output_backlog(&exchange->connection->output);
}

void spx_reply_continue(spx_exchange *exchange) {
    spx_output_write(&exchange->connection->output,
                     (spx_frame){.suffix = "HTTP/1.1 100 Continue\r\n\r\n"});
}

bool spx_reply_probe(spx_exchange *exchange) {
    spx_output *output = &exchange->connection->output;
    if (output->queued_writes > 0 || exchange->framing == SPX_FRAMING_NO_BODY) {
        return true; /* a write that waits is a probe, and a finished reply needs none */
    }
    if (exchange->framing == SPX_FRAMING_WEBSOCKET) {
        return true; /* with no backlog, reading is about to go on */
    }
    if (exchange->framing == SPX_FRAMING_UNTIL_CLOSE) {
        return false;
    }
    const char *spare = exchange->framing == SPX_FRAMING_CHUNKED ? size_padding : status_start;
    if (spare[exchange->sent_ahead]) {
        spx_output_write(output,
                         (spx_frame){.prefix = &spare[exchange->sent_ahead++], .prefix_size = 1});
    }
    return true;
}
