#include "platform/host.h"

#include <string.h>
#include <strings.h>
#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

static bool is_loopback_v4(const char *host) {
    struct in_addr address;
    return inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
}

bool spx_host_is_loopback(const char *host) {
    struct in6_addr address;
    return strcasecmp(host, "localhost") == 0 || is_loopback_v4(host) ||
           (inet_pton(AF_INET6, host, &address) == 1 && IN6_IS_ADDR_LOOPBACK(&address));
}

bool spx_host_needs_no_proxy(const char *host) {
    const char *dot = strrchr(host, '.');
    return strcasecmp(dot ? dot + 1 : host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           is_loopback_v4(host);
}
