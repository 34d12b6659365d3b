#include "transport/http.h"

#include <curl/curl.h>
#include <stdio.h>

#include "core/base/limits.h"
#include "platform/host.h"
#include "platform/threads.h"

/* A full bundle, with room for its table. */
enum { MAX_BODY_BYTES = SPX_MAX_BUFFERS_BYTES + (1 << 20), LONGEST_WAIT_MS = 10000 };

struct spx_http {
    CURLM *multi;
    struct curl_slist *headers;
    spx_transfer *running;
    CURL *abandoned;      /* a list, linked through CURLOPT_PRIVATE: see abandon() */
    bool has_ended_early; /* a transfer ended outside spx_http_run */
};

static CURLcode curl_state;

static void start_curl(void) {
    curl_state = curl_global_init(CURL_GLOBAL_DEFAULT);
}

static bool add_header(spx_http *http, const char *start, const char *value) {
    spx_buffer line = {0};
    spx_buffer_printf(&line, "%s%s", start, value);
    struct curl_slist *list =
        line.failed ? NULL : curl_slist_append(http->headers, spx_buffer_text(&line));
    spx_buffer_free(&line);
    http->headers = list ? list : http->headers;
    return list != NULL;
}

spx_result_t spx_http_open(const char *token, spx_http **out) {
    static bool has_started;
    spx_run_once(start_curl, &has_started);
    spx_http *http = spx_alloc(1, sizeof *http);
    if (!http) {
        return spx_refuse_memory();
    }
    http->multi = curl_state == CURLE_OK ? curl_multi_init() : NULL;
    if (!http->multi || !add_header(http, "Content-Type: ", "application/json") ||
        !add_header(http, "Expect:", "") ||
        (token && !add_header(http, "Authorization: Bearer ", token))) {
        spx_http_close(http);
        return spx_refuse(SPX_ERROR_SYSTEM, "libcurl could not start. Free some memory or files.");
    }
    *out = http;
    return SPX_SUCCESS;
}

/* ---- Transfers that were ended during their name lookup ---- */

/* libcurl cannot interrupt a lookup, and removing its handle waits for it. So the handle stays, cut
 * off from its transfer, until the lookup ends. It is then refused a connection, and is freed. */

static int on_lookup(void *resolver, void *reserved, void *user) {
    (void)resolver, (void)reserved;
    spx_transfer *transfer = user;
    transfer->is_looking_up = !transfer->has_socket; /* SOCKS looks up on a socket that it has */
    return 0;
}

/* `user` is NULL once the handle is abandoned. */
static int on_socket(void *user, curl_socket_t socket, curlsocktype purpose) {
    (void)socket, (void)purpose;
    spx_transfer *transfer = user;
    if (!transfer) {
        return CURL_SOCKOPT_ERROR;
    }
    transfer->has_socket = true;
    transfer->is_looking_up = false;
    return CURL_SOCKOPT_OK;
}

static void abandon(spx_http *http, CURL *curl) {
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, NULL);
    curl_easy_setopt(curl, CURLOPT_RESOLVER_START_FUNCTION, NULL);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, http->abandoned);
    http->abandoned = curl;
}

static CURL *next_abandoned(CURL *curl) {
    char *next = NULL;
    curl_easy_getinfo(curl, CURLINFO_PRIVATE, &next);
    return next;
}

static void free_abandoned(spx_http *http, CURL *curl) {
    if (http->abandoned == curl) {
        http->abandoned = next_abandoned(curl);
    }
    for (CURL *other = http->abandoned; other; other = next_abandoned(other)) {
        if (next_abandoned(other) == curl) {
            curl_easy_setopt(other, CURLOPT_PRIVATE, next_abandoned(curl));
        }
    }
    curl_multi_remove_handle(http->multi, curl);
    curl_easy_cleanup(curl);
}

void spx_http_close(spx_http *http) {
    if (http) {
        while (http->abandoned) {
#if LIBCURL_VERSION_NUM >= 0x075700
            /* Leaves the lookup's thread to end by itself, so that closing does not wait. */
            curl_easy_setopt(http->abandoned, CURLOPT_QUICK_EXIT, 1L);
#endif
            free_abandoned(http, http->abandoned);
        }
        curl_multi_cleanup(http->multi);
        curl_slist_free_all(http->headers);
        spx_free(http);
    }
}

/* ---- Transfers ---- */

static size_t take_header(char *data, size_t one, size_t size, void *user) {
    (void)data;
    spx_transfer *transfer = user;
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    transfer->status = status >= 200 ? (uint32_t)status : 0;
    transfer->last_byte_s = spx_uptime_s();
    return one * size;
}

static size_t take_body(char *data, size_t one, size_t size, void *user) {
    spx_transfer *transfer = user;
    transfer->last_byte_s = spx_uptime_s();
    spx_buffer_add(&transfer->body, data, one * size);
    return transfer->body.failed || transfer->body.size > MAX_BODY_BYTES ? 0 : one * size;
}

static bool is_local(const char *text) {
    CURLU *url = curl_url();
    char *host = NULL;
    bool is_here = url && !curl_url_set(url, CURLUPART_URL, text, 0) &&
                   !curl_url_get(url, CURLUPART_HOST, &host, 0) && spx_host_needs_no_proxy(host);
    curl_free(host);
    curl_url_cleanup(url);
    return is_here;
}

static bool configure(const spx_http *http, spx_transfer *transfer, const spx_transfer_def *def) {
    CURL *curl = transfer->handle;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, is_local(def->url) ? "*" : NULL);
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)def->is_once);
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, (long)def->is_once);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "libspinifex/" SPX_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, http->headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->failure);
    curl_easy_setopt(curl, CURLOPT_RESOLVER_START_FUNCTION, on_lookup);
    curl_easy_setopt(curl, CURLOPT_RESOLVER_START_DATA, transfer);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
#ifdef CURLSSLOPT_REVOKE_BEST_EFFORT
    /* Windows would refuse a studio's own certificate for having no list of revoked ones. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
#endif
    return !curl_easy_setopt(curl, CURLOPT_URL, def->url) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, def->method) &&
           !(def->json && curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, def->json));
}

_Static_assert(sizeof((spx_transfer *)0)->failure >= CURL_ERROR_SIZE, "libcurl writes there");

static void detach(spx_http *http, spx_transfer *transfer) {
    for (spx_transfer **link = &http->running; *link; link = &(*link)->next) {
        if (*link == transfer) {
            *link = transfer->next;
            break;
        }
    }
    if (transfer->is_looking_up) {
        abandon(http, transfer->handle);
    } else if (transfer->handle) {
        curl_multi_remove_handle(http->multi, transfer->handle);
        curl_easy_cleanup(transfer->handle);
    }
    transfer->is_looking_up = false;
    transfer->handle = NULL;
}

/* `failure` is NULL for a whole reply. libcurl's own message is preferred, if it left one. */
static void finish(spx_http *http, spx_transfer *transfer, const char *failure) {
    bool has_message = *transfer->failure;
    detach(http, transfer);
    transfer->state = SPX_DONE;
    if (failure) {
        transfer->status = 0;
    }
    if (failure && !has_message) {
        snprintf(transfer->failure, sizeof transfer->failure, "%s", failure);
    }
}

void spx_http_start(spx_http *http, spx_transfer *transfer, const spx_transfer_def *def) {
    double now_s = spx_uptime_s();
    *transfer = (spx_transfer){SPX_RUNNING, .started_s = now_s, .last_byte_s = now_s,
                               .timeout_s = def->timeout_s, .handle = curl_easy_init()};
    if (transfer->handle && configure(http, transfer, def) &&
        curl_multi_add_handle(http->multi, transfer->handle) == CURLM_OK) {
        transfer->next = http->running;
        http->running = transfer;
    } else {
        finish(http, transfer, "Memory ran out");
        http->has_ended_early = true;
    }
}

void spx_http_reset(spx_http *http, spx_transfer *transfer) {
    detach(http, transfer);
    spx_buffer_free(&transfer->body);
    *transfer = (spx_transfer){0};
}

static void collect_ended(spx_http *http) {
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &left));) {
        if (message->msg != CURLMSG_DONE) {
            continue;
        }
        CURLcode code = message->data.result;
        spx_transfer *transfer = http->running;
        while (transfer && transfer->handle != message->easy_handle) {
            transfer = transfer->next;
        }
        if (transfer) {
            transfer->is_looking_up = false;
            finish(http, transfer, code == CURLE_OK ? NULL : curl_easy_strerror(code));
        } else {
            free_abandoned(http, message->easy_handle);
        }
    }
}

void spx_http_run(spx_http *http, double until_s) {
    for (spx_transfer *t = http->running; t; t = t->next) {
        until_s = fmin(until_s, t->last_byte_s + t->timeout_s);
    }
    double wait_ms = http->has_ended_early ? 0 : ceil((until_s - spx_uptime_s()) * 1000);
    http->has_ended_early = false;
    int count;
    curl_multi_poll(http->multi, NULL, 0, (int)spx_clamp(wait_ms, 0, LONGEST_WAIT_MS), NULL);
    double now_s = spx_uptime_s(); /* all that has arrived by now is read below */
    curl_multi_perform(http->multi, &count);
    collect_ended(http);
    for (spx_transfer *t = http->running, *next; t; t = next) {
        next = t->next;
        if (now_s >= t->last_byte_s + t->timeout_s) {
            char words[64];
            snprintf(words, sizeof words, "It was silent for %.0f ms", t->timeout_s * 1000);
            finish(http, t, words);
        }
    }
}

void spx_http_wake(spx_http *http) {
    curl_multi_wakeup(http->multi);
}
