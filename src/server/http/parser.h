/* Reads one request with llhttp, and adds the limits and strictness that it lacks. It stops at
 * the end of the head and of the request, so the application never runs inside llhttp, and what
 * follows a request is never touched, be it another request or another protocol. Private to this
 * folder. */
#ifndef SPX_HTTP_PARSER_H
#define SPX_HTTP_PARSER_H

#include <llhttp.h>

#include "server/http/body.h"
#include "server/http/head.h"

typedef enum spx_parser_stop {
    SPX_PARSER_NEEDS_MORE,
    SPX_PARSER_HEAD_DONE,
    SPX_PARSER_BODY_DONE, /* comes only if has_body */
    SPX_PARSER_FAILED,
} spx_parser_stop;

/* Must not move once initialised. */
typedef struct spx_parser {
    spx_head head;
    const char *method;

    /* Known once the head is done. */
    bool is_http_1_0, keep_alive, has_body;
    uint64_t content_length; /* 0 for a chunked body */

    llhttp_t llhttp;
    spx_body *body;
    bool past_head;
    size_t framing_bytes; /* of the head, or of what has come since the last byte of content */
    char previous;        /* the last byte of framing */

    /* Only during spx_parser_feed. */
    const char *unchecked;
    spx_problem *problem;
} spx_parser;

void spx_parser_init(spx_parser *parser, spx_body *body);

/* Reads up to the next stop, and says how many bytes that took. The problem must be empty. */
spx_parser_stop spx_parser_feed(spx_parser *parser, const char *data, size_t size, size_t *out_used,
                                spx_problem *problem);

/* Reading ends here. Makes what has come of the head fit to be shown. */
void spx_parser_abandon(spx_parser *parser);

void spx_parser_free(spx_parser *parser);

#endif
