#include "web/http/request.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/to_json.h"
#include "web/http/clients.h"
#include "web/problem.h"

enum { DEFAULT_PAGE = 50, MAX_PAGE = 1000 };

const char *request_header(const Request *request, const char *name) {
    return mhd.MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_query(const Request *request, const char *name) {
    return mhd.MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

Reply request_number(const Request *request, const char *name, int least, int most,
                     double *number) {
    const char *text = request_query(request, name);
    if (!text)
        return (Reply){0};
    char *end;
    *number = strtod(text, &end);
    if (end > text && !*end && *number >= least && *number <= most)
        return (Reply){0};
    return reply_error(request, MHD_HTTP_BAD_REQUEST, "'%s' must be a number from %d to %d", name,
                       least, most);
}

File request_body(const Request *request) {
    return (File){NULL, text_string(&request->body), request->body.length};
}

struct pollfd request_hang_up(const Request *request) {
    return (struct pollfd){.fd = client_socket(request->connection), .events = POLLRDHUP};
}

static void end_turn(void *turns) {
    sem_post(turns);
}

void take_turn(sem_t *turns, Arena *scratch) {
    TEMP_FAILURE_RETRY(sem_wait(turns));
    arena_defer(scratch, end_turn, turns);
}

Reply reply_file(const char *type, File body) {
    return (Reply){.status = MHD_HTTP_OK, .type = type, .body = body};
}

Reply reply_json(const Request *request, int status, json_t *value) {
    Text body = {.arena = request->arena};
    text_append_json(&body, value, 0);
    text_append(&body, "\n");
    return (Reply){status, "application/json", .body = {NULL, body.bytes, body.length}};
}

static int problem_status(const json_t *problem) {
    return (int)json_integer_value(json_object_get(problem, "status"));
}

json_t *problem_with_title(json_t *problem) {
    json_t *titled = json_pack("{ss ss}", "type", "about:blank", "title",
                               mhd.MHD_get_reason_phrase_for(problem_status(problem)));
    json_object_update_new(titled, problem);
    return titled;
}

Reply reply_problem(const Request *request, json_t *problem) {
    int status = problem_status(problem);
    Reply reply = reply_json(request, status, problem_with_title(problem));
    reply.type = "application/problem+json";
    bool may_pass = status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE;
    return may_pass ? with_header(reply, MHD_HTTP_HEADER_RETRY_AFTER, "1") : reply;
}

Reply reply_error(const Request *request, int status, const char *format, ...) {
    Text detail = {.arena = request->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&detail, format, arguments);
    va_end(arguments);
    return reply_problem(request, problem_create(status, text_string(&detail)));
}

// The cause goes only to the log, since it may name the database's host and user.
Reply reply_missing(const Request *request, const char *thing) {
    switch (request->session.trouble) {
    case TROUBLE_NONE:
        return reply_error(request, MHD_HTTP_NOT_FOUND, "there is no such %s", thing);
    case TROUBLE_UNAVAILABLE:
        return reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                           "the job store does not answer; try again later");
    case TROUBLE_DISK_FULL:
        return reply_error(request, MHD_HTTP_INSUFFICIENT_STORAGE,
                           "the job store's disk is full, or has less room than --min-free; delete "
                           "jobs, or start the server with --retention");
    default:
        return reply_error(request, MHD_HTTP_INTERNAL_SERVER_ERROR,
                           "the job store failed; the server's log has the cause");
    }
}

Reply with_header(Reply reply, const char *header, const char *value) {
    reply.header = header;
    reply.header_value = value;
    return reply;
}

Reply request_page(const Request *request, Page *page) {
    double limit = DEFAULT_PAGE;
    Reply refusal = request_number(request, "limit", 1, MAX_PAGE, &limit);
    if (refusal.status)
        return refusal;
    *page = (Page){request_query(request, "after"), (size_t)limit + 1};
    if (page->after && !id_is_well_formed(page->after))
        return reply_error(request, MHD_HTTP_BAD_REQUEST, "'after' must be an id");
    return (Reply){0};
}

Reply reply_page(const Request *request, Page page, const char *key, json_t *items) {
    size_t limit = page.limit - 1;
    json_t *next = json_null();
    if (json_array_remove(items, limit) == 0) {
        const json_t *last = json_object_get(json_array_get(items, limit - 1), "id");
        next = json_sprintf("%s?limit=%zu&after=%s", request->path, limit, json_string_value(last));
    }
    Reply reply = reply_json(request, MHD_HTTP_OK, json_pack("{so so}", key, items, "next", next));
    return request->session.trouble ? reply_missing(request, key) : reply;
}
