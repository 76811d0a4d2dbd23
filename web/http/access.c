#include "web/http/access.h"

#include "web/http/address.h"
#include "web/http/clients.h"
#include "web/http/peer.h"

static bool is_listed(Arena *arena, const Strings *addresses, const char *host) {
    EACH (address, *addresses)
        if (strcasecmp(address_host(arena, *address), host) == 0)
            return true;
    return false;
}

// Another site can point its own name at this server, but cannot make an IP address its name.
static bool is_own_host(const Request *request, const char *host) {
    const HttpOptions *options = request->api->options;
    const char *bound = address_host(request->arena, options->listen);
    return host_is_loopback(host) || strcasecmp(host, bound) == 0 ||
           is_listed(request->arena, &options->hosts, host) ||
           (!host_is_loopback(bound) && host_is_numeric(request->arena, host));
}

// A proxy in front may end TLS, and may put the server's own address in Host.
static bool is_own_origin(const Request *request, const char *origin, const char *host) {
    if (!string_starts_with(origin, "http://") && !string_starts_with(origin, "https://"))
        return false;
    const char *site = strstr(origin, "//") + 2;
    EACH (allowed, request->api->options->hosts)
        if (strcasecmp(site, *allowed) == 0)
            return true;
    return host && strcasecmp(site, host) == 0;
}

Reply check_site(const Request *request) {
    const char *host = request_header(request, MHD_HTTP_HEADER_HOST);
    const char *origin = request_header(request, MHD_HTTP_HEADER_ORIGIN);
    if (host && !is_own_host(request, address_host(request->arena, host)))
        return reply_error(request, MHD_HTTP_FORBIDDEN,
                           "the Host header does not name this server; its operator can add a "
                           "name with --allow-host");
    if (origin && !is_own_origin(request, origin, host))
        return reply_error(request, MHD_HTTP_FORBIDDEN,
                           "requests from the pages of another Origin are refused");
    return (Reply){0};
}

// The time that this takes says nothing about the secret.
static bool is_same_secret(const char *given, const char *secret) {
    size_t length = strlen(secret), difference = strlen(given) ^ length;
    for (size_t i = 0; given[i]; i++)
        difference |= given[i] ^ secret[i % length];
    return difference == 0;
}

static Reply check_token(const Request *request, const char *token) {
    const char *scheme = "Bearer ";
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    bool is_bearer = header && strncasecmp(header, scheme, strlen(scheme)) == 0;
    const char *given = is_bearer ? header + strlen(scheme) : "";
    if (is_same_secret(given + strspn(given, " "), token))
        return (Reply){0};
    Reply refusal =
        reply_error(request, MHD_HTTP_UNAUTHORIZED, "%s",
                    is_bearer ? "the token is wrong"
                              : "this server needs the header 'Authorization: Bearer TOKEN'");
    return with_header(refusal, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
}

Reply check_client(const Request *request) {
    const char *token = request->api->options->token;
    if (token)
        return check_token(request, token);
    if (peer_is_own_user(client_socket(request->connection)))
        return (Reply){0};
    return reply_error(request, MHD_HTTP_FORBIDDEN,
                       "without a token, this server answers only what it can tell is the user who "
                       "runs it; start it with --token-file or P4SPAN_TOKEN");
}
