// HTTP on libmicrohttpd: how much a client may send, and how slowly. Each connection has a thread,
// so a route can wait for a job.
#include "web/http/server.h"

#include <math.h>
#include <stdlib.h>

#include "web/http/access.h"
#include "web/http/address.h"
#include "web/http/clients.h"
#include "web/http/metrics.h"
#include "web/http/routes.h"
#include "web/log.h"

enum {
    MAX_CONNECTIONS = 1000,
    MAX_PARSES = 2,
    SPARE_ERRANDS = 2,         // beyond one for each worker
    MAX_BODIES_IN_MEMORY = 16, // of the largest size
    LEAST_BYTES_PER_SECOND = 16 << 10,
    SECONDS_FOR_LAST_REPLIES = 2,
};

static const char *const COMMON_HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

Microhttpd mhd;

struct Server {
    Api api;
    int listener;
    const char *url;
    struct MHD_Daemon *daemon;
    Clients clients;
    atomic_size_t body_bytes; // of all open exchanges
    atomic_int exchange_count;
};

typedef struct {
    Request request;
    const Route *route; // NULL if none matches
    double started;
    size_t received; // bytes of the body, also those that were not kept
    size_t admitted; // its part of the server's `body_bytes`
    Reply reply;
} Exchange;

static size_t max_body_bytes(const Server *server) {
    return (size_t)server->api.options->max_body_mib << 20;
}

static void allow_transfer(const Request *request, double since, size_t bytes) {
    client_set_deadline(request->connection, since + request->api->options->idle_seconds +
                                                 (double)bytes / LEAST_BYTES_PER_SECOND);
}

static enum MHD_Result send_reply(Exchange *exchange) {
    const Reply *reply = &exchange->reply;
    // The request's arena lasts until the reply has been sent.
    struct MHD_Response *response = mhd.MHD_create_response_from_buffer(
        reply->body.length, (void *)reply->body.bytes, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    if (reply->type)
        mhd.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    if (reply->header)
        mhd.MHD_add_response_header(response, reply->header, reply->header_value);
    for (size_t i = 0; i < COUNT_OF(COMMON_HEADERS); i++)
        mhd.MHD_add_response_header(response, COMMON_HEADERS[i][0], COMMON_HEADERS[i][1]);
    allow_transfer(&exchange->request, clock_seconds(), reply->body.length);
    enum MHD_Result result =
        mhd.MHD_queue_response(exchange->request.connection, reply->status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

// 0 if the request does not say.
static size_t declared_length(const Request *request) {
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, NULL, 10) : 0;
}

// Makes room for a body of `size` bytes in all, or refuses it.
static Reply admit_body(Server *server, Exchange *exchange, size_t size) {
    Request *request = &exchange->request;
    if (size <= exchange->admitted)
        return (Reply){0};
    if (size > max_body_bytes(server))
        return reply_error(request, MHD_HTTP_CONTENT_TOO_LARGE,
                           "a request can hold at most %d MiB; the server's --max-body sets that",
                           request->api->options->max_body_mib);
    size_t more = size - exchange->admitted;
    size_t held = atomic_fetch_add(&server->body_bytes, more) + more;
    if (held > MAX_BODIES_IN_MEMORY * max_body_bytes(server)) {
        server->body_bytes -= more;
        return reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS,
                           "the open requests hold %d times --max-body; try again later",
                           MAX_BODIES_IN_MEMORY);
    }
    exchange->admitted = size;
    text_reserve(&request->body, size - request->body.length);
    return (Reply){0};
}

// What can be refused before the body is read.
static Reply screen(Server *server, Exchange *exchange) {
    Request *request = &exchange->request;
    Reply unrouted = route_find(request, &exchange->route), refusal = check_site(request);
    if (refusal.status)
        return refusal;
    if (unrouted.status)
        return unrouted;
    if (!exchange->route->is_public && (refusal = check_client(request)).status)
        return refusal;
    if ((refusal = route_check_query(request, exchange->route)).status)
        return refusal;
    return admit_body(server, exchange, declared_length(request));
}

// No reply can be sent in mid-upload, so a body that is refused is discarded up to its end. One
// that goes on for twice the limit loses its connection.
static enum MHD_Result take_upload(Server *server, Exchange *exchange, const char *bytes,
                                   size_t length) {
    Request *request = &exchange->request;
    exchange->received += length;
    allow_transfer(request, exchange->started, exchange->received);
    if (exchange->reply.status)
        return exchange->received <= 2 * max_body_bytes(server) ? MHD_YES : MHD_NO;
    exchange->reply = admit_body(server, exchange, exchange->received);
    if (!exchange->reply.status)
        text_append_bytes(&request->body, bytes, length);
    return MHD_YES;
}

static Exchange *begin_exchange(Server *server, struct MHD_Connection *connection,
                                const char *method, const char *path) {
    Arena *arena = arena_create();
    Exchange *exchange = NEW(arena, Exchange);
    exchange->request = (Request){arena,
                                  &server->api,
                                  connection,
                                  string_copy(arena, method, strlen(method)),
                                  string_copy(arena, path, strlen(path)),
                                  .body.arena = arena,
                                  .session = {.arena = arena, .database = server->api.database}};
    exchange->started = clock_seconds();
    server->exchange_count++;
    allow_transfer(&exchange->request, exchange->started, 0);
    exchange->reply = screen(server, exchange);
    return exchange;
}

// A client that sends its body without asking first would see a reset, not an early reply.
static bool can_refuse_at_once(const Server *server, const Request *request) {
    return request_header(request, MHD_HTTP_HEADER_EXPECT) ||
           declared_length(request) > 2 * max_body_bytes(server);
}

// Called once with the headers, once for each piece of the body, and once more at its end.
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version __attribute__((unused)),
                              const char *upload, size_t *upload_length, void **state) {
    Server *server = context;
    Exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = begin_exchange(server, connection, method, path);
        return exchange->reply.status && can_refuse_at_once(server, &exchange->request)
                   ? send_reply(exchange)
                   : MHD_YES;
    }
    size_t length = *upload_length;
    *upload_length = 0;
    if (length)
        return take_upload(server, exchange, upload, length);
    client_set_deadline(connection, INFINITY);
    if (!exchange->reply.status)
        exchange->reply = exchange->route->handle(&exchange->request);
    return send_reply(exchange);
}

// The status is 0 if the client left, or was dropped, before a reply was made.
static void record(const Exchange *exchange) {
    const Request *request = &exchange->request;
    Arena *arena = request->arena;
    double seconds = clock_seconds() - exchange->started;
    const struct sockaddr *peer =
        mhd.MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    const char *cause = request->session.cause;
    log_event("request", "client=%s method=%s path=%s status=%d bytes=%zu ms=%.1f%s%s",
              address_of_peer(arena, peer), log_quote(arena, request->method),
              log_quote(arena, request->path), exchange->reply.status, exchange->reply.body.length,
              seconds * 1000, cause ? " error=" : "", cause ? log_quote(arena, cause) : "");
    metrics_count(request->api->metrics, exchange->route, exchange->reply.status, seconds);
}

static void end_exchange(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode ending __attribute__((unused))) {
    Server *server = context;
    Exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    record(exchange);
    client_set_deadline(connection, clock_seconds() + server->clients.seconds_for_headers);
    server->body_bytes -= exchange->admitted;
    arena_destroy(exchange->request.arena);
    server->exchange_count--;
}

// An address that is malformed is left for address_listen to refuse.
static bool check_exposure(const HttpOptions *options, const char *host, Diagnostics *diagnostics) {
    bool is_open = !host_is_loopback(host) && *host && options->listen[strlen(host)];
    if (!options->token && (is_open || options->hosts.count))
        return FAIL(diagnostics, (Place){0},
                    "other machines can reach '%s', so it needs a token; give one with "
                    "--token-file or P4SPAN_TOKEN",
                    is_open ? options->listen : options->hosts.at[0]);
    return !is_open || options->tls_key || options->allows_plain_http ||
           FAIL(diagnostics, (Place){0},
                "on '%s' the token and the jobs would cross the network in clear; give --tls-cert "
                "and --tls-key, or --plain-http if a proxy or a private network protects them",
                options->listen);
}

Server *server_bind(Arena *arena, const HttpOptions *options, Diagnostics *diagnostics) {
    const char *host = address_host(arena, options->listen), *port;
    if (!check_exposure(options, host, diagnostics))
        return NULL;
    const char *failure = mhd_load(arena, &mhd);
    if (failure) {
        report_fault(diagnostics, "%s", failure);
        return NULL;
    }
    int listener = address_listen(arena, options->listen, &port, diagnostics);
    if (listener < 0)
        return NULL;
    Server *server = NEW(arena, Server);
    server->api = (Api){options, .metrics = metrics_create(arena)};
    server->listener = listener;
    server->url = string_format(arena, "http%s://%s:%s", options->tls_key ? "s" : "", host, port);
    // The time for headers starts when the last reply ends, so it includes the idle time.
    server->clients = (Clients){PTHREAD_MUTEX_INITIALIZER, NULL, 2 * options->idle_seconds};
    return server;
}

bool server_start(Server *server, Database *database, Crew *crew, Diagnostics *diagnostics) {
    const HttpOptions *options = server->api.options;
    server->api.database = database;
    server->api.crew = crew;
    sem_init(&server->api.parses, 0, MAX_PARSES);
    sem_init(&server->api.errands, 0, crew_status(crew).options->workers + SPARE_ERRANDS);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_seconds, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)clients_track, &server->clients},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)end_exchange, server},
        {options->tls_key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->tls_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
                     (options->tls_key ? MHD_USE_TLS : 0);
    server->daemon = mhd.MHD_start_daemon(flags, 0, NULL, NULL, handle, server, MHD_OPTION_ARRAY,
                                          settings, MHD_OPTION_END);
    if (!server->daemon && options->tls_key)
        return FAIL(diagnostics, (Place){0},
                    "cannot start TLS: --tls-cert needs a PEM certificate, and --tls-key its "
                    "private key without a passphrase");
    if (!server->daemon)
        report_fault(diagnostics, "cannot start the HTTP server");
    return server->daemon;
}

const char *server_url(const Server *server) {
    return server->url;
}

void server_drop_slow_clients(Server *server) {
    clients_drop_late(&server->clients);
}

void server_stop(Server *server) {
    server->api.is_closing = true;
    events_announce(database_events(server->api.database), NULL);
    double deadline = clock_seconds() + SECONDS_FOR_LAST_REPLIES;
    while (server->exchange_count && clock_seconds() < deadline)
        watch_wait(NULL, NULL, 0.005);
    mhd.MHD_stop_daemon(server->daemon);
}
