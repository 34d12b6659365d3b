/* Who may ask: tokens and their roles, and the Host and Origin checks that keep a web page in the
 * designer's browser away from a server on loopback. */
#ifndef SPX_CALLS_ACCESS_H
#define SPX_CALLS_ACCESS_H

#include "core/base/memory.h"
#include "server/http/http.h"

/* Each may do all that those before it may. */
#define SPX_ROLES "anyone read wind edit"
typedef enum spx_role { SPX_ROLE_ANYONE, SPX_ROLE_READ, SPX_ROLE_WIND, SPX_ROLE_EDIT } spx_role;

typedef struct spx_token {
    uint8_t sha256[32]; /* so that comparing takes the same time whatever the lengths */
    spx_role role;
} spx_token;

typedef SPX_ARRAY(const char *) spx_strings;

/* Zeroed takes no tokens, and allows only loopback names and its own origin. */
typedef struct spx_access {
    SPX_ARRAY(spx_token) tokens;
    spx_strings hosts, origins; /* the strings are borrowed */
} spx_access;

/* Each line is a role, a space and a token. Blank lines and those that start with # are skipped. */
spx_err spx_access_read_tokens(spx_access *access, const char *path, spx_problem *problem);
void spx_access_free(spx_access *access);

/* As spx_host_is_loopback, for the value of a Host header, which may have a port. */
bool spx_host_header_is_loopback(const char *header);

/* *out_origin is the request's Origin if it is another site's that is allowed, else NULL. */
spx_err spx_access_check_site(const spx_access *access, const spx_exchange *exchange,
                              const char **out_origin, spx_problem *problem);

/* `query_token` is the URL's, on a route that takes one there; else NULL. */
spx_err spx_access_check_role(const spx_access *access, const spx_exchange *exchange,
                              const char *query_token, spx_role needed, spx_problem *problem);

#endif
