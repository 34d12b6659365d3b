#include "platform/host.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

bool spx_host_needs_no_proxy(const char *host) {
    struct in_addr address;
    const char *dot = strrchr(host, '.');
    return strcasecmp(dot ? dot + 1 : host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}
