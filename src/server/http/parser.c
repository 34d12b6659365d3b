#include "server/http/parser.h"

#include <string.h>
#include <strings.h>

#include "core/base/exact.h"
#include "core/base/limits.h"

/* ---- Framing: every byte that is not content ---- */

static spx_err refuse_framing_size(const spx_parser *parser) {
    return SPX_FAIL(parser->problem, HEAD_TOO_LARGE,
                    "%s more than %d bytes (the limit 'head_bytes'). Shorten them.",
                    parser->past_head ? "The body's trailers or chunk extensions take"
                                      : "The request's target and headers take",
                    SPX_LIMIT(HEAD_BYTES));
}

/* llhttp 8 lets lone CRs and LFs and folded headers through. A proxy in front may read those
 * otherwise, and so disagree with us on where a request ends. */
static spx_err check_framing(spx_parser *parser, const char *end) {
    char previous = parser->previous;
    for (const char *at = parser->unchecked; at < end; previous = *at++) {
        if ((previous == '\r') != (*at == '\n')) {
            return SPX_FAIL(parser->problem, BAD_REQUEST,
                            "The request has a lone CR or LF. End each line with CRLF.");
        }
        if (previous == '\n' && (*at == ' ' || *at == '\t')) {
            return SPX_FAIL(parser->problem, BAD_REQUEST,
                            "A line of the request is folded: it starts with white space. Write "
                            "each header on one line.");
        }
    }
    parser->previous = previous;
    parser->framing_bytes += (size_t)(end - parser->unchecked);
    parser->unchecked = end;
    return parser->framing_bytes > (size_t)SPX_LIMIT(HEAD_BYTES) ? refuse_framing_size(parser)
                                                                 : SPX_OK;
}

/* ---- llhttp's callbacks. Trailers come through those for headers, and are dropped. ---- */

static int verdict(spx_err err) {
    return err ? -1 : 0;
}

static int on_text(llhttp_t *llhttp, const char *at, size_t size) {
    spx_parser *parser = llhttp->data;
    return parser->past_head ? 0 : verdict(spx_head_add(&parser->head, at, size, parser->problem));
}

static int on_method_complete(llhttp_t *llhttp) {
    spx_parser *parser = llhttp->data;
    parser->method = llhttp_method_name((llhttp_method_t)llhttp->method);
    return 0;
}

static int on_url_complete(llhttp_t *llhttp) {
    spx_parser *parser = llhttp->data;
    return verdict(spx_head_end_target(&parser->head, parser->problem));
}

static int on_name_complete(llhttp_t *llhttp) {
    spx_parser *parser = llhttp->data;
    return parser->past_head ? 0 : verdict(spx_head_end_name(&parser->head, parser->problem));
}

static int on_value_complete(llhttp_t *llhttp) {
    spx_parser *parser = llhttp->data;
    return parser->past_head ? 0 : verdict(spx_head_end_value(&parser->head, parser->problem));
}

static int on_body(llhttp_t *llhttp, const char *at, size_t size) {
    spx_parser *parser = llhttp->data;
    if (size == 0) {
        return 0;
    }
    if (check_framing(parser, at)) {
        return -1;
    }
    parser->unchecked = at + size;
    parser->framing_bytes = 0;
    return verdict(spx_body_add(parser->body, at, size, parser->problem));
}

static int stop_here(llhttp_t *llhttp) {
    (void)llhttp;
    return HPE_PAUSED;
}

static const llhttp_settings_t settings = {
    .on_method_complete = on_method_complete,
    .on_url = on_text,
    .on_url_complete = on_url_complete,
    .on_header_field = on_text,
    .on_header_field_complete = on_name_complete,
    .on_header_value = on_text,
    .on_header_value_complete = on_value_complete,
    .on_headers_complete = stop_here,
    .on_body = on_body,
    .on_message_complete = stop_here,
};

/* ---- The whole head ---- */

static spx_err check_transfer_encoding(const spx_parser *parser, spx_problem *problem) {
    const char *coding = spx_head_find(&parser->head, "Transfer-Encoding");
    if (!coding) {
        return SPX_OK;
    }
    if (parser->is_http_1_0 || spx_head_find(&parser->head, "Content-Length")) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "Transfer-Encoding goes with neither Content-Length nor HTTP/1.0. Send "
                        "Content-Length alone.");
    }
    if (!(parser->llhttp.flags & F_CHUNKED)) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The body's end cannot be told from 'Transfer-Encoding: %.64s'. Send "
                        "'chunked', or Content-Length instead.",
                        coding);
    }
    if (strcasecmp(coding, "chunked") != 0) {
        return SPX_FAIL(problem, NOT_IMPLEMENTED,
                        "The server does not decode 'Transfer-Encoding: %.64s'. Send 'chunked' "
                        "alone.",
                        coding);
    }
    return SPX_OK;
}

static spx_err finish_head(spx_parser *parser, spx_problem *problem) {
    const llhttp_t *llhttp = &parser->llhttp;
    if (llhttp->http_major != 1 || llhttp->http_minor > 1) {
        return SPX_FAIL(problem, BAD_REQUEST, "The server does not speak HTTP/%d.%d. Use HTTP/1.1.",
                        llhttp->http_major, llhttp->http_minor);
    }
    if (llhttp->method == HTTP_CONNECT) {
        return SPX_FAIL(problem, NOT_IMPLEMENTED,
                        "The server is no proxy, and takes no CONNECT. Send requests directly.");
    }
    parser->past_head = true;
    parser->framing_bytes = 0;
    parser->is_http_1_0 = llhttp->http_minor == 0;
    parser->keep_alive = llhttp_should_keep_alive(llhttp);
    parser->content_length = llhttp->content_length;
    parser->has_body = (llhttp->flags & F_CHUNKED) || llhttp->content_length > 0;
    SPX_TRY(spx_head_settle(&parser->head, !parser->is_http_1_0, problem));
    return check_transfer_encoding(parser, problem);
}

/* ---- Feeding ---- */

void spx_parser_init(spx_parser *parser, spx_body *body) {
    *parser = (spx_parser){.method = "", .body = body};
    llhttp_init(&parser->llhttp, HTTP_REQUEST, &settings);
    parser->llhttp.data = parser;
}

static spx_err refuse_syntax(const spx_parser *parser, llhttp_errno_t code, spx_problem *problem) {
    if (code == HPE_INVALID_METHOD) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The request does not start with a known HTTP method. Send plain "
                        "HTTP/1.1, without TLS.");
    }
    const char *reason = llhttp_get_error_reason(&parser->llhttp);
    return SPX_FAIL(problem, BAD_REQUEST,
                    "The request is not valid HTTP/1.1: %s. Check what the client sends.",
                    code == HPE_PAUSED_H2_UPGRADE ? "it is HTTP/2" : reason);
}

spx_parser_stop spx_parser_feed(spx_parser *parser, const char *data, size_t size, size_t *out_used,
                                spx_problem *problem) {
    if (!parser->past_head) {
        /* One byte past the limit shows that it is broken. */
        size = SPX_MIN(size, SPX_LIMIT(HEAD_BYTES) + 1 - parser->framing_bytes);
    }
    parser->unchecked = data;
    parser->problem = problem;
    llhttp_errno_t code = llhttp_execute(&parser->llhttp, data, size);
    const char *end = code == HPE_OK ? data + size : llhttp_get_error_pos(&parser->llhttp);
    *out_used = (size_t)(end - data);
    if (problem->code || check_framing(parser, end)) {
        return SPX_PARSER_FAILED;
    }
    if (code == HPE_OK) {
        return SPX_PARSER_NEEDS_MORE;
    }
    if (code != HPE_PAUSED) {
        refuse_syntax(parser, code, problem);
        return SPX_PARSER_FAILED;
    }
    if (parser->past_head) {
        return SPX_PARSER_BODY_DONE;
    }
    llhttp_resume(&parser->llhttp);
    return finish_head(parser, problem) ? SPX_PARSER_FAILED : SPX_PARSER_HEAD_DONE;
}

void spx_parser_abandon(spx_parser *parser) {
    if (!parser->past_head) {
        spx_problem lesser = {0};
        spx_head_settle(&parser->head, false, &lesser);
        parser->past_head = true;
    }
}

void spx_parser_free(spx_parser *parser) {
    spx_head_free(&parser->head);
}
