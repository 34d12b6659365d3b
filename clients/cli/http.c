#include "http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/exact.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/process.h"
#include "platform/steady_clock.h"

#define FIRST_PAUSE_S 0.25
enum { LONGEST_PAUSE_S = 8, LONGEST_RETRY_AFTER_S = 600, CONNECT_S = 10 };
enum { MAX_REPLY_BYTES = 512 << 20 };

static struct {
    cli_server settings;
    CURL *curl; /* one for the run, so that its connection is kept */
    const char *base, *address, *authorization;
    bool is_loopback, has_answered;
} server;

/* One try. */
typedef struct transfer {
    const cli_request *request;
    cli_reply *reply;
    cli_status failure; /* of our own, which no retry would mend */
    bool has_hung_up, is_framed, is_page;
    char error[CURL_ERROR_SIZE];
} transfer;

static const char *url_part(CURLU *url, CURLUPart part) {
    char *text = NULL;
    const char *kept = curl_url_get(url, part, &text, 0) ? "" : cli_format("%s", text);
    curl_free(text);
    return kept;
}

/* Without the slashes or the /v1 that may end it. */
static const char *root_of(CURLU *url) {
    char *text = cli_format("%s", url_part(url, CURLUPART_URL));
    size_t length = strlen(text);
    while (length && text[length - 1] == '/') {
        length--;
    }
    bool has_path = strlen(url_part(url, CURLUPART_PATH)) >= 3;
    length -= has_path && strncmp(text + length - 3, "/v1", 3) == 0 ? 3 : 0;
    text[length] = '\0';
    return text;
}

static cli_status take_url(const char *text) {
    CURLU *url = curl_url();
    cli_need(url);
    bool is_valid = !curl_url_set(url, CURLUPART_URL,
                                  strstr(text, "://") ? text : cli_format("http://%s", text), 0);
    const char *scheme = url_part(url, CURLUPART_SCHEME);
    is_valid &=
        (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) && !strpbrk(text, "?#");
    if (is_valid) {
        server.is_loopback = spx_host_needs_no_proxy(url_part(url, CURLUPART_HOST));
        server.base = cli_format("%s/v1/", root_of(url));
        curl_url_set(url, CURLUPART_USER, NULL, 0);
        curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
        server.address = root_of(url);
    }
    curl_url_cleanup(url);
    return is_valid ? CLI_OK
                    : CLI_FAIL(USAGE, "--url or SPINIFEX_URL is not a server's address. Give one "
                                      "like http://HOST:7470 or https://HOST/PREFIX.");
}

/* White space around it is dropped, as when it was read from a file. */
static cli_status take_token(const char *token) {
    token += strspn(token, " \t\r\n");
    size_t length = 0;
    while (isgraph((unsigned char)token[length])) {
        length++;
    }
    if (token[length + strspn(token + length, " \t\r\n")]) {
        return CLI_FAIL(USAGE, "SPINIFEX_TOKEN holds a space or a character that no token has. Set "
                               "it to the token alone, without its role.");
    }
    server.authorization =
        length ? cli_format("Authorization: Bearer %.*s", (int)length, token) : NULL;
    return CLI_OK;
}

cli_status cli_http_open(const cli_server *settings) {
    server.settings = *settings;
    CLI_TRY(take_url(settings->url));
    CLI_TRY(take_token(settings->token ? settings->token : ""));
    cli_need(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
    server.curl = curl_easy_init();
    cli_need(server.curl);
    return CLI_OK;
}

void cli_http_close(void) {
    if (server.curl) {
        curl_easy_cleanup(server.curl);
        curl_global_cleanup();
    }
    server.curl = NULL;
}

const char *cli_http_address(void) {
    return server.address;
}

void cli_http_escape(spx_buffer *out, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        spx_buffer_printf(out, isalnum(*c) || strchr("-._~,", *c) ? "%c" : "%%%02X", *c);
    }
}

cli_status cli_http_resolve(const char *path, const char *reference, spx_buffer *out) {
    spx_buffer from = {0};
    spx_buffer_printf(&from, "%s%s", server.base, path);
    char *to = NULL;
    CURLU *url = curl_url();
    cli_need(url);
    bool is_ours = !curl_url_set(url, CURLUPART_URL, cli_text_of(&from), 0) &&
                   !curl_url_set(url, CURLUPART_URL, reference, 0) &&
                   !curl_url_get(url, CURLUPART_URL, &to, 0) &&
                   strncmp(to, server.base, strlen(server.base)) == 0;
    if (is_ours) {
        spx_buffer_add_text(out, to + strlen(server.base));
    }
    curl_free(to);
    curl_url_cleanup(url);
    spx_buffer_free(&from);
    return is_ours ? CLI_OK
                   : CLI_FAIL(FAILED,
                              "The server gave a link that leads away from %s. It was not "
                              "followed.",
                              server.address);
}

static size_t on_header(char *data, size_t size, size_t count, void *user) {
    transfer *t = user;
    char line[sizeof t->reply->image];
    snprintf(line, sizeof line, "%.*s", (int)SPX_MIN(size * count, sizeof line), data);
    line[strcspn(line, "\r\n")] = '\0';
    char *value = line + strcspn(line, ":");
    if (*value) {
        *value = '\0';
        value += 1 + strspn(value + 1, " ");
    }
    if (strncmp(line, "HTTP/", 5) == 0) {
        curl_easy_getinfo(server.curl, CURLINFO_RESPONSE_CODE, &t->reply->status);
        t->is_framed = line[5] != '1';
    } else if (!strcasecmp(line, "Content-Length") || !strcasecmp(line, "Transfer-Encoding")) {
        t->is_framed = true;
    } else if (!strcasecmp(line, "Content-Type")) {
        t->is_page = strncasecmp(value, "text/html", 9) == 0;
    } else if (!strcasecmp(line, "Spinifex-Revision")) {
        t->reply->revision = strtod(value, NULL);
    } else if (!strcasecmp(line, "ETag") && strchr(value, '"')) {
        const char *hash = strchr(value, '"') + 1; /* a proxy may have put W/ before it */
        snprintf(t->reply->etag.text, sizeof t->reply->etag.text, "%.*s",
                 (int)strspn(hash, "0123456789abcdef"), hash);
    } else if (!strcasecmp(line, "Spinifex-Image")) {
        snprintf(t->reply->image, sizeof t->reply->image, "%s", value);
    }
    return size * count;
}

static bool has_succeeded(const transfer *t) {
    return t->reply->status / 100 == 2;
}

/* Hands over each whole line of the body, and keeps the rest. */
static void pass_lines(transfer *t) {
    spx_buffer *body = &t->reply->body;
    char *line = (char *)body->data;
    for (char *end; !t->has_hung_up && (end = strchr(line, '\n')); line = end + 1) {
        end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
        t->has_hung_up = !t->request->on_line(t->request->user, line);
    }
    body->size -= (size_t)(line - (char *)body->data);
    memmove(body->data, line, body->size + 1);
}

static cli_status take_body(transfer *t, const char *data, size_t size) {
    if (has_succeeded(t) && t->is_page) {
        return CLI_FAIL(UNREACHABLE,
                        "What answers at %s is a web page, not spinifexd. Check --url "
                        "or SPINIFEX_URL.",
                        server.address);
    }
    if (has_succeeded(t) && t->request->output) {
        return cli_output_write(t->request->output, data, size);
    }
    if (t->reply->body.size + size > MAX_REPLY_BYTES) {
        return CLI_FAIL(FAILED, "The server's reply is over %d MiB.", MAX_REPLY_BYTES >> 20);
    }
    spx_buffer_add(&t->reply->body, data, size);
    cli_need(!t->reply->body.failed);
    if (has_succeeded(t) && t->request->on_line && size) {
        pass_lines(t);
    }
    return CLI_OK;
}

static size_t on_body(char *data, size_t size, size_t count, void *user) {
    transfer *t = user;
    t->failure = take_body(t, data, size * count);
    return t->failure || t->has_hung_up ? 0 : size * count;
}

static int on_progress(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
    const cli_request *request = ((transfer *)user)->request;
    cli_progress(request->label, (double)(request->upload ? sent : got),
                 (double)(request->upload ? to_send : to_get), true);
    return 0;
}

static void set_body(CURL *curl, const cli_request *request) {
    spx_fs_info info;
    if (request->upload && spx_fs_stat_open(spx_fs_descriptor_of(request->upload), &info)) {
        rewind(request->upload);
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READDATA, request->upload);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)info.size_bytes);
    } else if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
}

static CURLcode try_once(transfer *t, const char *url, struct curl_slist *headers) {
    CURL *curl = server.curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, t->request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(t->request->method, "HEAD") == 0));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "spinifex/" SPX_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, server.is_loopback ? "*" : NULL);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, server.is_loopback ? NULL : "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT,
                     (long)SPX_MIN(server.settings.timeout_s, CONNECT_S));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)server.settings.timeout_s);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, t->error);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)!t->request->label);
    const char *certificates = spx_process_variable("SSL_CERT_FILE");
    if (certificates && *certificates) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
    }
#ifdef CURLSSLOPT_REVOKE_BEST_EFFORT
    /* Windows would refuse a studio's own certificate for having no list of revoked ones. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
#endif
    set_body(curl, t->request);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    if (!code && has_succeeded(t) && t->request->is_file && !t->is_framed) {
        snprintf(t->error, sizeof t->error, "a proxy gave no length, so the file may be cut short");
        return CURLE_PARTIAL_FILE;
    }
    if (code && !*t->error) {
        snprintf(t->error, sizeof t->error, "%s", curl_easy_strerror(code));
    }
    return t->has_hung_up || (t->request->is_endless && has_succeeded(t)) ? CURLE_OK : code;
}

static void add_header(struct curl_slist **headers, const char *name, const char *value) {
    spx_buffer line = {0};
    if (value) {
        spx_buffer_printf(&line, "%s%s", name, value);
        *headers = curl_slist_append(*headers, cli_text_of(&line));
        cli_need(*headers);
    }
    spx_buffer_free(&line);
}

static struct curl_slist *headers_for(const cli_request *request) {
    struct curl_slist *headers = NULL;
    char key[2 * sizeof(spx_hex)];
    snprintf(key, sizeof key, "%s%s", spx_hash_hex(cli_random()).text,
             spx_hash_hex(cli_random()).text);
    add_header(&headers, "", server.authorization);
    add_header(&headers, "", request->condition);
    add_header(&headers, "Accept: ", request->accept);
    add_header(&headers, "Content-Type: ", request->body ? "application/json" : NULL);
    add_header(&headers, "Idempotency-Key: ", request->is_change ? key : NULL);
    return headers;
}

static bool is_absence(CURLcode code) {
    return code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
           code == CURLE_COULDNT_RESOLVE_PROXY;
}

static bool is_loss(CURLcode code) {
    return code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
           code == CURLE_PARTIAL_FILE || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_SEND_FAIL_REWIND || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
}

/* A server that was never there is reported at once. One that has gone may be starting again. */
static bool may_pass(const transfer *t, CURLcode code) {
    long status = t->reply->status;
    if (code) {
        return is_loss(code) || (is_absence(code) && server.has_answered);
    }
    return status == 408 || status == 429 || (status >= 502 && status <= 504) ||
           cli_says(t->reply->json, "code", "idempotency_key_in_use");
}

/* Waits before try number `tries` + 1, or says that there is to be none. */
static bool pause_to_retry(const transfer *t, CURLcode code, int tries) {
    curl_off_t asked_s = 0;
    curl_easy_getinfo(server.curl, CURLINFO_RETRY_AFTER, &asked_s);
    cli_output *output = t->request->output;
    bool is_spent = tries > server.settings.retries && !t->request->is_patient;
    if (!may_pass(t, code) || is_spent || asked_s > LONGEST_RETRY_AFTER_S ||
        (output && !cli_output_rewind(output))) {
        return false;
    }
    double pause_s = SPX_MIN(ldexp(FIRST_PAUSE_S, SPX_MIN(tries, 16) - 1), LONGEST_PAUSE_S);
    pause_s = SPX_MAX(pause_s, (double)asked_s) * (1 + spx_hash_fraction(cli_random()) / 4);
    char answer[48];
    snprintf(answer, sizeof answer, "The server answered %ld", t->reply->status);
    cli_note("%s. Trying again in %.1f s.", code ? t->error : answer, pause_s);
    spx_sleep(pause_s);
    return true;
}

static cli_status give_up(const transfer *t, CURLcode code) {
    if (is_absence(code) && !server.has_answered) {
        return CLI_FAIL(UNREACHABLE,
                        "No server is running at %s (%s). Start one with 'spinifexd' (or "
                        "scripts/run in a checkout), or set SPINIFEX_URL to where yours is.",
                        server.address, curl_easy_strerror(code));
    }
    return CLI_FAIL(UNREACHABLE, "The request to %s failed: %s.%s", server.address, t->error,
                    t->reply->follows_a_loss ? " " CLI_IN_DOUBT : "");
}

static cli_status send_to(const char *url, struct curl_slist *headers, const cli_request *request,
                          cli_reply *out) {
    double wait_until_s = spx_steady_s() + server.settings.wait_s;
    for (int tries = 1;;) {
        transfer t = {request, out, .failure = CLI_OK};
        CURLcode code = try_once(&t, url, headers);
        CLI_TRY(t.failure);
        const char *body = cli_text_of(&out->body);
        out->json = !code && *body == '{' ? cJSON_Parse(body) : NULL;
        out->follows_a_loss |=
            request->is_change && (is_loss(code) || out->status == 502 || out->status == 504);
        server.has_answered |= out->status || is_loss(code);
        if (is_absence(code) && spx_steady_s() < wait_until_s) {
            spx_sleep(FIRST_PAUSE_S / 4);
        } else if (!pause_to_retry(&t, code, tries++)) {
            return code ? give_up(&t, code) : CLI_OK;
        }
        bool follows_a_loss = out->follows_a_loss;
        cli_reply_free(out);
        out->follows_a_loss = follows_a_loss;
    }
}

cli_status cli_http_send(const cli_request *request, cli_reply *out) {
    *out = (cli_reply){0};
    spx_buffer url = {0};
    spx_buffer_printf(&url, "%s%s", server.base, request->path);
    struct curl_slist *headers = headers_for(request);
    cli_status status = send_to(cli_text_of(&url), headers, request, out);
    curl_slist_free_all(headers);
    spx_buffer_free(&url);
    return status;
}

void cli_reply_free(cli_reply *reply) {
    spx_buffer_free(&reply->body);
    cJSON_Delete(reply->json);
    *reply = (cli_reply){0};
}
