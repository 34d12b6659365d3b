#include "server/calls/access.h"

#include <errno.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/base/exact.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/whole_file.h"
#include "server/http/websocket.h"

#define BLANKS " \t\r\n"

static spx_token token_of(const char *text, size_t length, spx_role role) {
    spx_token token = {.role = role};
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, length, (const uint8_t *)text);
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(&hash, token.sha256);
#else
    sha256_digest(&hash, sizeof token.sha256, token.sha256);
#endif
    return token;
}

/* Its problems never quote the line, which may be a token. */
static spx_err read_line(spx_access *access, const char *line, int number, spx_problem *problem) {
    line += number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    line += strspn(line, BLANKS);
    if (!*line || *line == '#') {
        return SPX_OK;
    }
    spx_name word;
    size_t word_length = strcspn(line, BLANKS);
    snprintf(word.text, sizeof word.text, "%.*s", (int)word_length, line);
    int role = spx_words_find(SPX_ROLES, word.text);
    const char *token = line + word_length + strspn(line + word_length, BLANKS);
    size_t length = strcspn(token, BLANKS);
    if (role <= SPX_ROLE_ANYONE || !length || token[length + strspn(token + length, BLANKS)]) {
        return SPX_FAIL(
            problem, INVALID_VALUE,
            "Line %d of the token file is not a role (read, wind or edit), a space and a "
            "token without spaces. Mend it, and save the file as UTF-8.",
            number);
    }
    return SPX_PUSH(&access->tokens, token_of(token, length, (spx_role)role))
               ? SPX_OK
               : spx_no_memory(problem);
}

spx_err spx_access_read_tokens(spx_access *access, const char *path, spx_problem *problem) {
    FILE *file = spx_fs_open_stream(path, SPX_FS_READ);
    if (!file) {
        return SPX_FAIL(problem, SYSTEM, "Cannot read the token file '%.200s': %s.", path,
                        spx_errno_describe(errno).text);
    }
    char line[4096];
    for (int number = 1; !problem->code && fgets(line, sizeof line, file); number++) {
        if (strlen(line) == sizeof line - 1) {
            spx_problem_set(problem, SPX_ERR_INVALID_VALUE,
                            "Line %d of the token file is too long.", number);
        }
        read_line(access, line, number, problem);
    }
    fclose(file);
    if (access->tokens.count == 0) {
        spx_problem_set(problem, SPX_ERR_INVALID_VALUE,
                        "The token file '%.200s' has no tokens. Add lines like \"edit SECRET\".",
                        path);
    }
    return problem->code;
}

void spx_access_free(spx_access *access) {
    spx_free(access->tokens.items);
    spx_free(access->hosts.items);
    spx_free(access->origins.items);
    *access = (spx_access){0};
}

static bool is_listed(const spx_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

typedef struct host_name {
    char text[256];
} host_name;

/* Without the port and brackets of a Host header. False if that is malformed. */
static bool read_host(const char *header, host_name *out) {
    bool is_v6 = *header == '[';
    const char *start = header + is_v6, *end = start + strcspn(start, is_v6 ? "]" : ":");
    const char *port = end + (is_v6 && *end);
    size_t length = SPX_MIN((size_t)(end - start), sizeof out->text - 1);
    memcpy(out->text, start, length);
    out->text[length] = '\0';
    bool is_whole = !is_v6 || (*end && strchr(out->text, ':'));
    return is_whole && (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]));
}

bool spx_host_header_is_loopback(const char *header) {
    host_name name;
    return read_host(header, &name) && spx_host_is_loopback(name.text);
}

static bool is_our_host(const spx_access *access, const char *header) {
    host_name name;
    return read_host(header, &name) &&
           (spx_host_is_loopback(name.text) || is_listed(&access->hosts, name.text) ||
            is_listed(&access->hosts, header));
}

static bool is_origin(const char *origin, const char *scheme, const char *host) {
    size_t length = strlen(scheme);
    return host && strncmp(origin, scheme, length) == 0 && strcasecmp(origin + length, host) == 0;
}

/* Behind a proxy, our own pages may be https. Some native WebSocket clients give the URL that they
 * connect to as their origin, and no page can have such a one. */
static bool is_same_origin(const spx_exchange *exchange, const char *origin, const char *host) {
    return is_origin(origin, "http://", host) || is_origin(origin, "https://", host) ||
           (spx_websocket_is_wanted(exchange) &&
            (is_origin(origin, "ws://", host) || is_origin(origin, "wss://", host)));
}

/* A browser sends no Origin for a picture, a script or a frame, but does say whether the page is
 * ours. A link that the user follows is no page's doing. */
static bool is_embedded_elsewhere(const spx_exchange *exchange) {
    const char *site = spx_exchange_header(exchange, "Sec-Fetch-Site");
    if (!site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0) {
        return false;
    }
    const char *use = spx_exchange_header(exchange, "Sec-Fetch-Dest");
    return !use || strcmp(use, "document") != 0;
}

spx_err spx_access_check_site(const spx_access *access, const spx_exchange *exchange,
                              const char **out_origin, spx_problem *problem) {
    const char *host = spx_exchange_header(exchange, "Host"),
               *origin = spx_exchange_header(exchange, "Origin");
    *out_origin = NULL;
    /* A page can point a name of its own at loopback, but it cannot guess a token. */
    if (host && access->tokens.count == 0 && !is_our_host(access, host)) {
        return SPX_FAIL(
            problem, FORBIDDEN_HOST,
            "This server does not answer to the name '%.200s'. Use localhost, or start it "
            "with --allow-host.",
            host);
    }
    if (!origin && is_embedded_elsewhere(exchange)) {
        return SPX_FAIL(problem, FORBIDDEN_ORIGIN,
                        "A page of another origin must say which that is. Use fetch or the "
                        "crossorigin attribute, and start the server with --allow-origin.");
    }
    if (!origin || is_same_origin(exchange, origin, host)) {
        return SPX_OK;
    }
    if (!is_listed(&access->origins, origin)) {
        return SPX_FAIL(problem, FORBIDDEN_ORIGIN,
                        "Pages from '%.200s' may not use this server. Start it with --allow-origin "
                        "to let them.",
                        origin);
    }
    *out_origin = origin;
    return SPX_OK;
}

spx_err spx_access_check_role(const spx_access *access, const spx_exchange *exchange,
                              const char *query_token, spx_role needed, spx_problem *problem) {
    if (access->tokens.count == 0 || needed == SPX_ROLE_ANYONE) {
        return SPX_OK;
    }
    const char *header = spx_exchange_header(exchange, "Authorization"), *text = query_token;
    const size_t scheme = strlen("Bearer ");
    if (header && strncasecmp(header, "Bearer ", scheme) == 0) {
        text = header + scheme + strspn(header + scheme, " ");
    }
    if (!text) {
        return SPX_FAIL(problem, UNAUTHORIZED,
                        "This server needs a token. Send \"Authorization: Bearer TOKEN\".");
    }
    spx_token given = token_of(text, strlen(text), SPX_ROLE_ANYONE);
    for (size_t i = 0; i < access->tokens.count; i++) {
        const spx_token *known = &access->tokens.items[i];
        if (memeql_sec(known->sha256, given.sha256, sizeof given.sha256) &&
            known->role > given.role) {
            given.role = known->role;
        }
    }
    if (given.role == SPX_ROLE_ANYONE) {
        return SPX_FAIL(problem, UNAUTHORIZED,
                        "The token is not one of this server's. Ask whoever runs it for one.");
    }
    if (given.role < needed) {
        return SPX_FAIL(problem, FORBIDDEN_ROLE,
                        "The token has the role '%s', and this needs '%s'. Use one that has it.",
                        spx_words_at(SPX_ROLES, (int)given.role).text,
                        spx_words_at(SPX_ROLES, (int)needed).text);
    }
    return SPX_OK;
}
