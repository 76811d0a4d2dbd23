#include "web/routes.h"

#include <errno.h>
#include <stdlib.h>

#include "job/job.h"
#include "job/to_json.h"
#include "web/problem.h"

enum { MAX_WAIT_SECONDS = 3600, DEFAULT_PAGE = 50, MAX_PAGE = 1000 };

static Reply reply_json(Arena *arena, int status, json_t *value) {
    Text body = {.arena = arena};
    text_append_json(&body, value, 0);
    text_append(&body, "\n");
    return (Reply){
        .status = status,
        .type = status < MHD_HTTP_BAD_REQUEST ? "application/json" : "application/problem+json",
        .body = {NULL, body.bytes, body.length},
    };
}

Reply reply_problem(Arena *arena, int status, const char *format, ...) {
    Text detail = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&detail, format, arguments);
    va_end(arguments);
    return reply_json(arena, status, problem_create(status, text_string(&detail)));
}

static Reply with_header(Reply reply, const char *header, const char *value) {
    reply.header = header;
    reply.header_value = value;
    return reply;
}

static Reply reply_refusal(Arena *arena, QueueAnswer answer) {
    int cause = errno;
    if (answer == QUEUE_NO_SUCH_JOB)
        return reply_problem(arena, MHD_HTTP_NOT_FOUND, "there is no such job");
    if (answer == QUEUE_FULL)
        return with_header(
            reply_problem(arena, MHD_HTTP_TOO_MANY_REQUESTS, "the queue is full; try again later"),
            MHD_HTTP_HEADER_RETRY_AFTER, "1");
    return reply_problem(
        arena, cause == ENOSPC ? MHD_HTTP_INSUFFICIENT_STORAGE : MHD_HTTP_INTERNAL_SERVER_ERROR,
        "the job store failed: %s", strerror(cause));
}

static const char *query_value(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

// Leaves `number` as it is if the query does not have it.
static bool query_number(const Request *request, const char *name, int least, int most,
                         double *number, Reply *refusal) {
    const char *text = query_value(request, name);
    if (!text)
        return true;
    char *end;
    *number = strtod(text, &end);
    if (end > text && !*end && *number >= least && *number <= most)
        return true;
    *refusal = reply_problem(request->arena, MHD_HTTP_BAD_REQUEST,
                             "'%s' must be a number from %d to %d", name, least, most);
    return false;
}

static const char *job_path(Arena *arena, const char *id) {
    return string_format(arena, "/v1/jobs/%s", id);
}

static json_t *job_error(const JobView *view) {
    json_t *error = json_object_get(view->report, "error");
    return error ? json_incref(error)
                 : problem_create(MHD_HTTP_INTERNAL_SERVER_ERROR, "the result could not be kept");
}

static json_t *job_to_json(Arena *arena, const JobView *view) {
    const JobRecord *record = &view->record;
    json_t *job = json_pack("{ss ss}", "id", record->id, "state", job_state_name(record->state));
    if (record->state == JOB_FAILED)
        json_object_set_new(job, "error", job_error(view));
    if (record->state == JOB_DONE) {
        const char *path = job_path(arena, record->id);
        json_object_update(job, view->report);
        json_object_set_new(job, "plan", json_sprintf("%s/plan", path));
        json_object_set_new(job, "bundle", json_sprintf("%s/bundle.tar.gz", path));
    }
    return job;
}

// Finds the faults that need no worker, so that they are refused before they take a place in line.
static bool check_job(const Request *request, Reply *refusal) {
    Arena *scratch = arena_child(request->arena);
    Diagnostics *diagnostics = diagnostics_create(scratch);
    const Source *source =
        source_create(scratch, "job.json", text_string(&request->body), request->body.length);
    const JsonDocument *document = json_document_parse(scratch, source, diagnostics);
    bool is_sound = document && job_check_outline(scratch, document, diagnostics);
    if (!is_sound) {
        int status = document ? MHD_HTTP_UNPROCESSABLE_CONTENT : MHD_HTTP_BAD_REQUEST;
        *refusal =
            reply_json(request->arena, status, problem_from_diagnostic(status, diagnostics->error));
    }
    arena_destroy(scratch);
    return is_sound;
}

static Reply submit_job(Request *request, const char *id __attribute__((unused))) {
    Arena *arena = request->arena;
    Reply refusal;
    double wait = 0;
    if (!query_number(request, "wait", 0, MAX_WAIT_SECONDS, &wait, &refusal) ||
        !check_job(request, &refusal))
        return refusal;
    JobView view = {0};
    JobRecord added;
    QueueAnswer answer = queue_submit(
        request->queue, (File){NULL, request->body.bytes, request->body.length}, &added);
    if (answer == QUEUE_OK && wait > 0)
        answer = queue_view(arena, request->queue, added.id, wait, &view);
    else
        view.record = added;
    if (answer != QUEUE_OK)
        return reply_refusal(arena, answer);
    int status = job_has_ended(view.record.state) ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED;
    return with_header(reply_json(arena, status, job_to_json(arena, &view)),
                       MHD_HTTP_HEADER_LOCATION, job_path(arena, added.id));
}

static Reply list_jobs(Request *request, const char *id __attribute__((unused))) {
    Arena *arena = request->arena;
    Reply refusal;
    double wanted = DEFAULT_PAGE;
    if (!query_number(request, "limit", 1, MAX_PAGE, &wanted, &refusal))
        return refusal;
    size_t limit = (size_t)wanted;
    JobViews views = queue_list(arena, request->queue, query_value(request, "after"), limit + 1);
    json_t *jobs = json_array(), *next = json_null();
    for (size_t i = 0; i < MIN(views.count, limit); i++)
        json_array_append_new(jobs, job_to_json(arena, &views.at[i]));
    if (views.count > limit)
        next = json_sprintf("/v1/jobs?limit=%zu&after=%s", limit, views.at[limit - 1].record.id);
    return reply_json(arena, MHD_HTTP_OK, json_pack("{so so}", "jobs", jobs, "next", next));
}

static bool await_job(const Request *request, const char *id, JobView *view, Reply *refusal) {
    double wait = 0;
    if (!query_number(request, "wait", 0, MAX_WAIT_SECONDS, &wait, refusal))
        return false;
    QueueAnswer answer = queue_view(request->arena, request->queue, id, wait, view);
    if (answer != QUEUE_OK)
        *refusal = reply_refusal(request->arena, answer);
    return answer == QUEUE_OK;
}

static Reply show_job(Request *request, const char *id) {
    JobView view;
    Reply refusal;
    if (!await_job(request, id, &view, &refusal))
        return refusal;
    return reply_json(request->arena, MHD_HTTP_OK, job_to_json(request->arena, &view));
}

static Reply send_part(const Request *request, const char *id, JobPart part, const char *type) {
    Arena *arena = request->arena;
    JobView view;
    Reply reply;
    if (!await_job(request, id, &view, &reply))
        return reply;
    if (view.record.state == JOB_FAILED) {
        json_t *error = job_error(&view);
        return reply_json(arena, (int)json_integer_value(json_object_get(error, "status")), error);
    }
    if (view.record.state != JOB_DONE)
        return reply_problem(arena, MHD_HTTP_CONFLICT, "the job is %s, so it has no result",
                             job_state_name(view.record.state));
    reply = (Reply){.status = MHD_HTTP_OK, .type = type};
    QueueAnswer answer = queue_read(arena, request->queue, id, part, &reply.body);
    return answer == QUEUE_OK ? reply : reply_refusal(arena, answer);
}

static Reply send_plan(Request *request, const char *id) {
    return send_part(request, id, PART_PLAN, "application/json");
}

static Reply send_bundle(Request *request, const char *id) {
    return send_part(request, id, PART_ARCHIVE, "application/gzip");
}

static Reply delete_job(Request *request, const char *id) {
    JobView view = {0};
    QueueAnswer answer = queue_delete(request->queue, id, &view.record);
    if (answer != QUEUE_OK)
        return reply_refusal(request->arena, answer);
    if (job_has_ended(view.record.state))
        return (Reply){.status = MHD_HTTP_NO_CONTENT};
    view.record.state = JOB_CANCELLED;
    return reply_json(request->arena, MHD_HTTP_OK, job_to_json(request->arena, &view));
}

static Reply report_health(Request *request, const char *id __attribute__((unused))) {
    return reply_json(request->arena, MHD_HTTP_OK,
                      json_pack("{ss ss}", "status", "ok", "version", P4SPAN_VERSION));
}

typedef struct {
    const char *method;
    const char *pattern; // a * stands for one step of the path, which the handler gets as `id`
    Reply (*handle)(Request *request, const char *id);
} Route;

static const Route ROUTES[] = {
    {"POST", "/v1/jobs", submit_job},      {"GET", "/v1/jobs", list_jobs},
    {"GET", "/v1/jobs/*", show_job},       {"DELETE", "/v1/jobs/*", delete_job},
    {"GET", "/v1/jobs/*/plan", send_plan}, {"GET", "/v1/jobs/*/bundle.tar.gz", send_bundle},
    {"GET", "/healthz", report_health},
};

static bool path_matches(const Request *request, const char *pattern, const char **id) {
    size_t fixed = strcspn(pattern, "*");
    if (strncmp(request->path, pattern, fixed) != 0)
        return false;
    const char *rest = request->path + fixed;
    if (!pattern[fixed])
        return !*rest;
    size_t length = strcspn(rest, "/");
    *id = string_copy(request->arena, rest, length);
    return length && string_equal(rest + length, pattern + fixed + 1);
}

Reply route_request(Request *request) {
    // The library leaves the body out of a reply to HEAD.
    const char *method = string_equal(request->method, "HEAD") ? "GET" : request->method;
    Text allowed = {.arena = request->arena};
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        const char *id = NULL;
        if (!path_matches(request, ROUTES[i].pattern, &id))
            continue;
        if (string_equal(method, ROUTES[i].method))
            return ROUTES[i].handle(request, id);
        text_printf(&allowed, "%s%s", allowed.length ? ", " : "", ROUTES[i].method);
    }
    if (!allowed.length)
        return reply_problem(request->arena, MHD_HTTP_NOT_FOUND,
                             "there is no such route; jobs are under /v1/jobs");
    return with_header(reply_problem(request->arena, MHD_HTTP_METHOD_NOT_ALLOWED,
                                     "this route takes %s", allowed.bytes),
                       MHD_HTTP_HEADER_ALLOW, allowed.bytes);
}
