/* Which hosts are this machine. */
#ifndef SPX_PLATFORM_HOST_H
#define SPX_PLATFORM_HOST_H

#include <stdbool.h>

/* `host` is a name, or an address without brackets. */
bool spx_host_is_loopback(const char *host);

/* `host` is as in a URL, without its port: an IPv6 address is in brackets. Clients reach such a
 * host directly, since a proxy would look for it on its own machine, and would see the token. */
bool spx_host_needs_no_proxy(const char *host);

#endif
