#include "web/http/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

static const char *without_brackets(Arena *arena, const char *host) {
    return *host == '[' ? string_copy(arena, host + 1, strcspn(host + 1, "]")) : host;
}

bool host_is_numeric(Arena *arena, const char *host) {
    struct in6_addr parsed;
    return inet_pton(*host == '[' ? AF_INET6 : AF_INET, without_brackets(arena, host), &parsed) > 0;
}

static int open_socket(const struct addrinfo *address) {
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 &&
        (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
         bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
         listen(listener, SOMAXCONN) != 0)) {
        close(listener);
        return -1;
    }
    return listener;
}

static const char *bound_port(Arena *arena, int listener) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char *port = NEW_ARRAY(arena, char, NI_MAXSERV);
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, NI_MAXSERV, NI_NUMERICSERV);
    return port;
}

// Returns NULL, or why it cannot.
static const char *try_listening(Arena *arena, const char *address, int *listener) {
    const char *host = address_host(arena, address), *port = address + strlen(host);
    if (!*host || *port++ != ':' || !*port || port[strspn(port, "0123456789")] ||
        strtol(port, NULL, 10) > UINT16_MAX)
        return "write HOST:PORT, as in 127.0.0.1:8080";
    // No resolver may lead "localhost" anywhere else, since it needs no token.
    host = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : without_brackets(arena, host);
    struct addrinfo *found;
    int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return gai_strerror(failure);
    *listener = open_socket(found);
    const char *objection = *listener < 0 ? strerror(errno) : NULL;
    freeaddrinfo(found);
    return objection;
}

int address_listen(Arena *arena, const char *address, const char **port, Diagnostics *diagnostics) {
    int listener = -1;
    const char *objection = try_listening(arena, address, &listener);
    if (objection)
        report_error(diagnostics, (Place){0}, "cannot listen on '%s': %s", address, objection);
    else
        *port = bound_port(arena, listener);
    return listener;
}

const char *address_of_peer(Arena *arena, const struct sockaddr *peer) {
    char *text = NEW_ARRAY(arena, char, NI_MAXHOST);
    socklen_t size =
        peer->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    getnameinfo(peer, size, text, NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
    return text;
}
