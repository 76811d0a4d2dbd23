#include "web/http/routes.h"

#include "web/http/library.h"
#include "web/page.h"

extern const char OPENAPI_DOCUMENT[];

// This asks nothing of the database itself, so it answers at once under any load.
static Reply report_health(Request *request) {
    CrewStatus status = crew_status(request->api->crew);
    if (status.is_draining || !status.has_database)
        return reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                           status.is_draining ? "the server is shutting down"
                                              : "the job store does not answer");
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{ss ss}", "status", "ok", "version", P4SPAN_VERSION));
}

static Reply send_openapi(Request *request __attribute__((unused))) {
    return reply_file("application/json", (File){NULL, OPENAPI_DOCUMENT, strlen(OPENAPI_DOCUMENT)});
}

static Reply send_page_file(Request *request) {
    const File *file = page_find(request->path);
    return reply_file(page_media_type(file), *file);
}

static const Route ROUTES[] = {
    {"POST", "/v1/jobs", submit_job, false, {"wait", "kind"}},
    {"GET", "/v1/jobs", list_jobs, false, {"limit", "after"}},
    {"GET", "/v1/jobs/{id}", show_job, false, {"wait"}},
    {"DELETE", "/v1/jobs/{id}", delete_job, false, {NULL}},
    {"GET", "/v1/jobs/{id}/job", send_job_text, false, {NULL}},
    {"GET", "/v1/jobs/{id}/plan", send_plan, false, {"wait"}},
    {"GET", "/v1/jobs/{id}/bundle.tar.gz", send_bundle, false, {"wait"}},
    {"GET", "/v1/jobs/{id}/files/{path}", send_bundle_file, false, {"wait"}},
    {"GET", "/v1/jobs/{id}/topology", send_job_topology, false, {"wait"}},
    {"GET", "/v1/jobs/{id}/frontier", send_frontier, false, {"wait"}},
    {"POST", "/v1/jobs/{id}/check", check_job, false, {"wait"}},
    {"GET", "/v1/jobs/{id}/diff", send_diff, false, {"wait", "from"}},
    {"POST", "/v1/topologies", store_topology, false, {"name", "preview"}},
    {"GET", "/v1/topologies", list_topologies, false, {"limit", "after"}},
    {"GET", "/v1/topologies/{id}", send_topology, false, {NULL}},
    {"DELETE", "/v1/topologies/{id}", delete_topology, false, {NULL}},
    {"GET", "/metrics", send_metrics, false, {NULL}},
    {"GET", "/healthz", report_health, true, {NULL}},
    {"GET", "/openapi.json", send_openapi, true, {NULL}},
};

static const Route PAGE_ROUTE = {"GET", "/", send_page_file, true, {NULL}};

static bool path_matches(Request *request, const char *pattern) {
    const char *path = request->path;
    while (*pattern && *path) {
        if (string_equal(pattern, "{path}")) {
            request->rest = path;
            return true;
        }
        if (string_starts_with(pattern, "{id}")) {
            request->id = string_copy(request->arena, path, strcspn(path, "/"));
            path += strlen(request->id);
            pattern += strlen("{id}");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*pattern && !*path;
}

Reply route_find(Request *request, const Route **route) {
    // The library leaves the body out of a reply to HEAD.
    const char *method = string_equal(request->method, "HEAD") ? "GET" : request->method;
    Text allowed = {.arena = request->arena};
    for (size_t i = 0; i <= COUNT_OF(ROUTES); i++) {
        bool is_page = i == COUNT_OF(ROUTES);
        const Route *row = is_page ? &PAGE_ROUTE : &ROUTES[i];
        if (is_page ? !page_find(request->path) : !path_matches(request, row->pattern))
            continue;
        if (string_equal(method, row->method)) {
            *route = row;
            // PostgreSQL would refuse an id that is not UTF-8.
            if (request->id && !id_is_well_formed(request->id))
                request->id = "";
            return (Reply){0};
        }
        text_printf(&allowed, "%s%s", allowed.length ? ", " : "", row->method);
    }
    if (!allowed.length)
        return reply_error(request, MHD_HTTP_NOT_FOUND,
                           "there is no such route; /openapi.json lists them");
    Reply refusal =
        reply_error(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this route takes %s", allowed.bytes);
    return with_header(refusal, MHD_HTTP_HEADER_ALLOW, allowed.bytes);
}

typedef struct {
    const Route *route;
    const char *unknown;
} QueryCheck;

static enum MHD_Result check_parameter(void *context,
                                       enum MHD_ValueKind kind __attribute__((unused)),
                                       const char *name,
                                       const char *value __attribute__((unused))) {
    QueryCheck *check = context;
    for (const char *const *known = check->route->parameters; *known; known++)
        if (string_equal(*known, name))
            return MHD_YES;
    check->unknown = *name ? name : NULL;
    return check->unknown ? MHD_NO : MHD_YES;
}

Reply route_check_query(Request *request, const Route *route) {
    QueryCheck check = {route, NULL};
    if (string_starts_with(route->pattern, "/v1/"))
        mhd.MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_parameter,
                                      &check);
    return check.unknown ? reply_error(request, MHD_HTTP_BAD_REQUEST,
                                       "this route has no parameter '%s'; /openapi.json lists them",
                                       check.unknown)
                         : (Reply){0};
}
