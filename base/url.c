#include "base/url.h"

#include <arpa/inet.h>
#include <strings.h>

#include "base/text.h"

// A password may hold any character unescaped, so a login reaches to the word's last '@'.
const char *urls_without_secrets(Arena *arena, const char *text) {
    if (!strstr(text, "://"))
        return text;
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    for (char *at = copy, *end; (at = strstr(at, "://")); at = end) {
        at += strlen("://");
        end = at + strcspn(at, " \t\n\"");
        char *login_end = memrchr(at, '@', end - at), *query = memchr(at, '?', end - at);
        if (login_end)
            memset(at, '*', login_end - at);
        if (query)
            memset(query + 1, '*', end - query - 1);
    }
    return copy;
}

const char *address_host(Arena *arena, const char *address) {
    size_t length = address[0] == '[' ? strcspn(address, "]") : 0;
    return string_copy(arena, address, length + strcspn(address + length, ":"));
}

bool host_is_loopback(const char *host) {
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || string_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, &address) > 0 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}
