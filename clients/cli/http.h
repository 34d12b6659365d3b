/* Requests to the server, tried again when that is safe and may help.
 * Every try of a change carries the same Idempotency-Key, so it is applied at most once. The token
 * goes only to URLs under the server's, and is never printed. */
#ifndef SPX_CLI_HTTP_H
#define SPX_CLI_HTTP_H

#include "core/base/hash.h"
#include "files.h"
#include "json.h"

#define CLI_IN_DOUBT "A change may have been made: see 'spinifex history'."

typedef struct cli_server {
    const char *url, *token; /* the token may be NULL */
    double retries;
    double timeout_s; /* of silence */
    double wait_s;    /* for a server that is not there yet */
} cli_server;

/* Checks and keeps the settings. It makes no connection. */
cli_status cli_http_open(const cli_server *settings);
void cli_http_close(void);

/* The server's URL without any password, for messages. */
const char *cli_http_address(void);

typedef struct cli_request {
    const char *method;
    const char *path; /* under /v1/, with its query */
    const char *body; /* JSON, or NULL */
    FILE *upload;     /* instead */
    const char *accept;
    const char *condition; /* a whole header, such as If-Match; or NULL */
    bool is_change;
    bool is_file;      /* so a reply whose end cannot be told from a cut is refused */
    const char *label; /* for a progress bar of the bytes, or NULL */

    /* A successful reply goes to the one of these that is set, or else into reply.body. */
    cli_output *output;
    bool (*on_line)(void *user, const char *line); /* false hangs up */
    void *user;
    bool is_patient; /* it is retried without limit */
    bool is_endless; /* its end is for the caller to deal with, however it comes */
} cli_request;

typedef struct cli_reply {
    long status;
    spx_buffer body;
    cJSON *json;         /* if the body is an object in JSON */
    double revision;     /* the header Spinifex-Revision, or 0 */
    char image[512];     /* the header Spinifex-Image */
    spx_hex etag;        /* the hash in the header ETag, or empty */
    bool follows_a_loss; /* a try of this change may have arrived, and lost its reply */
} cli_reply;

/* Succeeds if a whole reply came, whatever its status. Free `out` either way. */
cli_status cli_http_send(const cli_request *request, cli_reply *out);
void cli_reply_free(cli_reply *reply);

/* The path that a reply's relative URL leads to from `path`. The caller frees `out`. */
cli_status cli_http_resolve(const char *path, const char *reference, spx_buffer *out);

/* Percent-encodes. */
void cli_http_escape(spx_buffer *out, const char *text);

#endif
