#include "server/calls/content_coding.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* Higher levels take far longer, and gain next to nothing on buffers. */
enum { LEVEL = 1, LEAST_BYTES = 1024, LEAST_JSON_BYTES = 4096 };

static const char *const names[] = {"identity", "gzip", "zstd"};

/* ---- Choosing ---- */

/* Of an element that starts after its name. A weight that cannot be read counts as 0. */
static double read_weight(const char *text) {
    text += strspn(text, " \t;");
    if (strncasecmp(text, "q=", 2) != 0) {
        return 1;
    }
    double weight;
    return spx_parse_number(text + 2, strcspn(text + 2, " \t;,"), &weight) && weight > 0 ? weight
                                                                                         : 0;
}

/* Negative if the list does not name it. */
static double weight_of(const char *list, const char *name) {
    for (; *(list += strspn(list, " \t,")); list += strcspn(list, ",")) {
        size_t length = strcspn(list, " \t;,");
        if (length == strlen(name) && strncasecmp(list, name, length) == 0) {
            return read_weight(list + length);
        }
    }
    return -1;
}

spx_coding_choice spx_coding_choose(const char *accepted) {
    spx_coding_choice choice = {0};
    double others = weight_of(accepted, "*"), best = 0;
    for (int coding = SPX_IDENTITY; coding <= SPX_ZSTD; coding++) {
        double weight = weight_of(accepted, names[coding]);
        weight = weight < 0 ? others : weight;
        choice.refuses_identity |= coding == SPX_IDENTITY && weight == 0;
        if (weight > 0 && weight >= best) {
            choice.coding = (spx_coding)coding;
            best = weight;
        }
    }
    return choice;
}

/* A page cannot stop its browser asking, and loopback is far faster than any compressor. */
static bool is_local_browser(const spx_exchange *exchange) {
    const char *host = spx_exchange_header(exchange, "Host");
    return host && spx_exchange_header(exchange, "Sec-Fetch-Site") &&
           !spx_exchange_header(exchange, "Forwarded") &&
           !spx_exchange_header(exchange, "X-Forwarded-For") && spx_host_header_is_loopback(host);
}

static spx_coding_choice choose(const spx_call *call) {
    const char *accepted = spx_exchange_header(call->exchange, "Accept-Encoding");
    return accepted && !is_local_browser(call->exchange) ? spx_coding_choose(accepted)
                                                         : (spx_coding_choice){0};
}

/* ---- Compressing. Each gives the size, or 0 if it does not fit or memory is short. ---- */

static size_t write_gzip(const uint8_t *data, size_t size, spx_bytes *out) {
    enum { WINDOW_BITS = 15, WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = data,
                       .avail_in = (uInt)size,
                       .next_out = out->data,
                       .avail_out = (uInt)out->size};
    if (out->size > UINT_MAX / 2 ||
        deflateInit2(&stream, LEVEL, Z_DEFLATED, WINDOW_BITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        return 0;
    }
    size_t written = deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
    deflateEnd(&stream);
    return written;
}

static size_t write_zstd(const uint8_t *data, size_t size, spx_bytes *out) {
    size_t written = ZSTD_compress(out->data, out->size, data, size, LEVEL);
    return ZSTD_isError(written) ? 0 : written;
}

/* Empty if it does not pay. NULL when memory is short. */
static spx_bytes *compress_body(spx_coding_choice choice, const uint8_t *data, size_t size) {
    spx_bytes *room = spx_bytes_new(size + size / 4 + 1024); /* more than either can need */
    size_t written =
        room ? (choice.coding == SPX_ZSTD ? write_zstd : write_gzip)(data, size, room) : 0;
    bool pays = written <= size - size / 10 || choice.refuses_identity;
    spx_bytes *fitted = written ? spx_bytes_new(pays ? written : 0) : NULL;
    if (fitted) {
        memcpy(fitted->data, room->data, fitted->size);
    }
    spx_release(room);
    return fitted;
}

/* ---- Replying ---- */

static void send_coded(spx_call *call, spx_coding coding, const spx_bytes *bytes) {
    SPX_CALL_HEADER(call, "Content-Encoding: %s", names[coding]);
    call->bytes = spx_retain(bytes);
}

static void vary(spx_call *call) {
    spx_buffer_add_text(&call->headers, "Vary: Accept-Encoding\r\n");
}

/* Retained for the caller. NULL on the loop if it is not yet made, or if memory is short. */
static const spx_bytes *find_coded(spx_call *call, spx_coding_choice choice, uint64_t hash,
                                   const spx_bytes *buffer) {
    spx_cache *cache = spx_call_context(call)->grower.cache;
    spx_digest key = {hash, buffer->size};
    spx_digest_add(&key, (spx_digest){choice.coding, choice.refuses_identity});
    key.high &= ~UINT64_C(1); /* tiles share the cache, and their keys have this bit set */
    if (call->is_on_loop) {
        return spx_cache_get(cache, key);
    }
    const spx_bytes *coded = spx_cache_wait(cache, key);
    if (!coded) {
        coded = compress_body(choice, buffer->data, buffer->size);
        spx_cache_put(cache, key, coded, coded ? sizeof *coded + coded->size : 0);
    }
    return coded;
}

spx_err spx_coding_reply(spx_call *call, uint64_t hash, const spx_bytes *buffer) {
    spx_coding_choice choice = choose(call);
    /* A client that holds the plain bytes needs no others. */
    bool is_coded =
        choice.coding != SPX_IDENTITY &&
        (choice.refuses_identity || (buffer->size >= LEAST_BYTES && !spx_call_holds(call, hash)));
    const spx_bytes *coded = is_coded ? find_coded(call, choice, hash, buffer) : NULL;
    if (is_coded && !coded) {
        call->needs_pool = call->is_on_loop;
        return call->needs_pool ? SPX_OK : spx_no_memory(&call->problem);
    }
    vary(call);
    if (!spx_call_tag_coded(call, hash, coded && coded->size ? names[choice.coding] : NULL)) {
        call->content_type = "application/octet-stream";
        if (coded && coded->size) {
            send_coded(call, choice.coding, coded);
        } else {
            call->bytes = spx_retain(buffer);
        }
    }
    spx_release(coded);
    return SPX_OK;
}

void spx_coding_compress_json(spx_call *call) {
    if (call->problem.code || call->then || call->download || call->out.failed ||
        call->out.size < LEAST_JSON_BYTES || strcmp(call->content_type, "application/json") != 0 ||
        strstr(spx_buffer_text(&call->headers), "ETag:")) {
        return;
    }
    vary(call);
    spx_coding_choice choice = choose(call);
    if (choice.coding == SPX_IDENTITY) {
        return;
    }
    spx_call_end_text(call);
    const spx_bytes *coded =
        call->out.failed ? NULL : compress_body(choice, call->out.data, call->out.size);
    if (coded && coded->size) {
        send_coded(call, choice.coding, coded);
    }
    spx_release(coded);
}
