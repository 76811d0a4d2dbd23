// HTTP on libmicrohttpd: who may ask, and how much they may send. Each connection has a thread,
// so a handler can wait for a job.
#include <stdlib.h>
#include <unistd.h>

#include "web/address.h"
#include "web/routes.h"
#include "web/web.h"

enum { MAX_CONNECTIONS = 256 };

struct Server {
    struct MHD_Daemon *daemon;
    Queue *queue;
    const char *url;
    size_t max_body_bytes;
};

typedef struct {
    Request request;
    size_t received; // bytes of the body, also those past the limit
} Exchange;

static const char *header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_reply(const Request *request, Reply reply) {
    // The request's arena lasts until the reply has been sent.
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply.body.length, (void *)reply.body.bytes, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    if (reply.type)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply.type);
    if (reply.header)
        MHD_add_response_header(response, reply.header, reply.header_value);
    MHD_add_response_header(response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    enum MHD_Result result = MHD_queue_response(request->connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static Reply reply_too_large(const Server *server, const Request *request) {
    return reply_problem(request->arena, MHD_HTTP_CONTENT_TOO_LARGE,
                         "a request can hold at most %zu MiB", server->max_body_bytes >> 20);
}

// Any web page can make a browser send requests to loopback. Its own name then shows in Origin or,
// if it has pointed that name at loopback, in Host. A reply without a status admits the request.
static Reply screen_headers(const Server *server, const Request *request) {
    Arena *arena = request->arena;
    const char *host = header(request, MHD_HTTP_HEADER_HOST);
    const char *origin = header(request, MHD_HTTP_HEADER_ORIGIN);
    const char *length = header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const char *type = header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (host && !address_is_loopback(arena, host))
        return reply_problem(arena, MHD_HTTP_FORBIDDEN,
                             "the Host header must name a loopback address, such as localhost");
    if (origin && (!host || strcasecmp(origin, string_format(arena, "http://%s", host)) != 0))
        return reply_problem(arena, MHD_HTTP_FORBIDDEN,
                             "requests from the pages of another Origin are refused");
    if (length && strtoull(length, NULL, 10) > server->max_body_bytes)
        return reply_too_large(server, request);
    if (type && string_starts_with(type, "multipart/"))
        return reply_problem(arena, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                             "send the job as JSON, with its files' text under \"files\"");
    return (Reply){0};
}

// No reply can be sent in mid-upload, so a body of unstated length that passes the limit is
// discarded up to its end. One that goes on for as long again loses its connection.
static enum MHD_Result take_upload(const Server *server, Exchange *exchange, const char *bytes,
                                   size_t *length) {
    exchange->received += *length;
    if (exchange->received <= server->max_body_bytes)
        text_append_bytes(&exchange->request.body, bytes, *length);
    *length = 0;
    return exchange->received <= 2 * server->max_body_bytes ? MHD_YES : MHD_NO;
}

// Called once with the headers, once for each piece of the body, and once more at its end.
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version __attribute__((unused)),
                              const char *upload, size_t *upload_length, void **state) {
    const Server *server = context;
    Exchange *exchange = *state;
    if (!exchange) {
        Arena *arena = arena_create();
        *state = exchange = NEW(arena, Exchange);
        exchange->request =
            (Request){arena, connection, server->queue, method, path, {.arena = arena}};
        Reply refusal = screen_headers(server, &exchange->request);
        return refusal.status ? send_reply(&exchange->request, refusal) : MHD_YES;
    }
    if (*upload_length)
        return take_upload(server, exchange, upload, upload_length);
    Request *request = &exchange->request;
    return send_reply(request, exchange->received > server->max_body_bytes
                                   ? reply_too_large(server, request)
                                   : route_request(request));
}

static void forget_exchange(void *context __attribute__((unused)),
                            struct MHD_Connection *connection __attribute__((unused)), void **state,
                            enum MHD_RequestTerminationCode ending __attribute__((unused))) {
    Exchange *exchange = *state;
    *state = NULL;
    if (exchange)
        arena_destroy(exchange->request.arena);
}

static struct MHD_Daemon *start_daemon(Server *server, int listener, int idle_seconds) {
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)forget_exchange, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
}

Server *server_start(Arena *arena, const ServerOptions *options, Diagnostics *diagnostics) {
    Server *server = NEW(arena, Server);
    server->max_body_bytes = (size_t)options->max_body_mib << 20;
    int listener = address_listen(arena, options->listen, &server->url, diagnostics);
    if (listener < 0)
        return NULL;
    Store *store = store_open(arena, options->data_folder, diagnostics);
    if (store)
        server->queue =
            queue_start(arena, store, options->workers, options->max_queued, diagnostics);
    if (!server->queue) {
        close(listener);
        return NULL;
    }
    server->daemon = start_daemon(server, listener, options->idle_seconds);
    if (server->daemon)
        return server;
    report_fault(diagnostics, "cannot start the HTTP server");
    queue_stop(server->queue);
    return NULL;
}

const char *server_url(const Server *server) {
    return server->url;
}

void server_stop(Server *server) {
    queue_stop(server->queue);
    MHD_stop_daemon(server->daemon);
}
