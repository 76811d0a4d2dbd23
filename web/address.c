#include "web/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOOPBACK_NETWORK = 127, NO_PORT = -1 };

typedef struct {
    const char *host;
    long port;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } socket;
} Address;

static bool split_address(Arena *arena, const char *text, Address *address) {
    size_t length = text[0] == '[' ? strcspn(text, "]") : 0;
    length += strcspn(text + length, ":");
    *address = (Address){.host = string_copy(arena, text, length), .port = NO_PORT};
    if (!text[length])
        return true;
    const char *digits = text + length + 1;
    address->port = strtol(digits, NULL, 10);
    return *digits && !digits[strspn(digits, "0123456789")] && address->port <= UINT16_MAX;
}

static bool resolve_loopback(Address *address) {
    in_port_t port = htons((uint16_t)address->port);
    if (string_equal(address->host, "[::1]")) {
        address->socket.v6 = (struct sockaddr_in6){
            .sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = in6addr_loopback};
        return true;
    }
    struct sockaddr_in *v4 = &address->socket.v4;
    *v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
    const char *host = strcasecmp(address->host, "localhost") == 0 ? "127.0.0.1" : address->host;
    return inet_pton(AF_INET, host, &v4->sin_addr) == 1 &&
           ntohl(v4->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

bool address_is_loopback(Arena *arena, const char *address) {
    Address parsed;
    return split_address(arena, address, &parsed) && resolve_loopback(&parsed);
}

// Sets the address's port to the one that the system chose.
static int open_socket(Address *address) {
    struct sockaddr *any = &address->socket.any;
    bool is_v6 = any->sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof address->socket.v6 : sizeof address->socket.v4;
    int listener = socket(any->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, any, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, any, &size) != 0) {
        close(listener);
        return -1;
    }
    address->port = ntohs(is_v6 ? address->socket.v6.sin6_port : address->socket.v4.sin_port);
    return listener;
}

int address_listen(Arena *arena, const char *address, const char **url, Diagnostics *diagnostics) {
    Address parsed;
    const char *objection = NULL;
    int listener = -1;
    if (!split_address(arena, address, &parsed) || parsed.port == NO_PORT)
        objection = "write HOST:PORT, as in 127.0.0.1:8080";
    else if (!resolve_loopback(&parsed))
        objection = "the server has no authentication, so it takes only loopback addresses: "
                    "localhost, 127.0.0.1 or [::1]";
    else
        listener = open_socket(&parsed);
    if (listener < 0)
        report_error(diagnostics, (Place){0}, "cannot listen on '%s': %s", address,
                     objection ? objection : strerror(errno));
    else
        *url = string_format(arena, "http://%s:%ld", parsed.host, parsed.port);
    return listener;
}
