#include "batch/client.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/http.h"
#include "base/url.h"
#include "job/archive.h"

// An interruption is noticed between requests, so none waits for long.
#define WAIT "?wait=1"
// What the server calls the job's own text.
#define JOB_FILE "job.json"

enum { PATIENCE_SECONDS = 60, TRANSFER_SECONDS = 600, TOO_MANY_REQUESTS = 429 };

static HttpRequest request_for(Arena *arena, const Server *server, const char *path) {
    HttpRequest request = {.url = string_format(arena, "%s%s", server->url, path),
                           .timeout = TRANSFER_SECONDS};
    if (server->token)
        PUSH(arena, &request.headers,
             string_format(arena, "Authorization: Bearer %s", server->token));
    return request;
}

static json_t *body_of(Arena *arena, const HttpResponse *response) {
    json_t *body = json_loadb(response->body, response->length, 0, NULL);
    return body ? json_owned_by(arena, body) : NULL;
}

static const char *string_at(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static void report_trouble(Arena *arena, const Server *server, const HttpResponse *response,
                           Diagnostics *diagnostics) {
    const char *detail = string_at(body_of(arena, response), "detail");
    if (response->failure)
        report_fault(diagnostics, "cannot reach %s: %s", server->url, response->failure);
    else if (response->status == 401)
        report_error(diagnostics, (Place){0}, "%s %s", server->url,
                     server->token ? "refuses the token in P4SPAN_TOKEN"
                                   : "needs a token; put it in P4SPAN_TOKEN");
    else
        report_fault(diagnostics, "%s answered with status %d: %s", server->url, response->status,
                     *detail ? detail : "is it a p4span service?");
}

const Server *client_connect(Arena *arena, const char *url, Diagnostics *diagnostics) {
    bool has_scheme = strstr(url, "://");
    // Plain HTTP shows the job and the token to the network, so it is never assumed there.
    if (!has_scheme && !host_is_loopback(address_host(arena, url))) {
        report_error(diagnostics, (Place){0},
                     "start the service's address with https:// or http://");
        return NULL;
    }
    size_t length = strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    Server *server = NEW(arena, Server);
    server->url = string_format(arena, "%s%.*s", has_scheme ? "" : "http://", (int)length, url);
    const char *token = getenv("P4SPAN_TOKEN");
    server->token = token && *token ? token : NULL;
    HttpRequest request = request_for(arena, server, "/v1/jobs?limit=1");
    request.timeout = PATIENCE_SECONDS;
    HttpResponse response = http_send(arena, &request);
    if (json_is_array(json_object_get(body_of(arena, &response), "jobs")))
        return server;
    report_trouble(arena, server, &response, diagnostics);
    return NULL;
}

static const Source *source_named(const Submission *submission, const char *name) {
    const Parcel *parcel = submission->parcel;
    if (string_equal(name, JOB_FILE))
        return parcel->source;
    EACH (file, parcel->files)
        if (string_equal(file->name, path_simplify(submission->arena, name)))
            return source_create(submission->arena, name, file->bytes, file->length);
    return NULL;
}

static size_t offset_of(const Source *source, json_int_t line, json_int_t column) {
    const char *at = source->text;
    for (; *at && line > 1; at++)
        line -= *at == '\n';
    while (*at && column > 1)
        column -= starts_character(*++at);
    return at - source->text;
}

typedef void Report(Diagnostics *diagnostics, Place place, const char *format, ...);

static void report_problem(const Submission *submission, Report *report, const json_t *problem) {
    const char *file = string_at(problem, "file"), *detail = string_at(problem, "detail");
    json_int_t line = json_integer_value(json_object_get(problem, "line"));
    json_int_t column = json_integer_value(json_object_get(problem, "column"));
    Place place = {source_named(submission, file), WHOLE_FILE};
    if (place.source && line)
        place.offset = offset_of(place.source, line, column);
    else if (line)
        detail = string_format(submission->arena, "%s:%lld: %s", file, line, detail);
    report(submission->diagnostics, place.source ? place : (Place){0}, "%s", detail);
    size_t index;
    json_t *note;
    json_array_foreach (json_object_get(problem, "notes"), index, note)
        report_problem(submission, report_note, note);
}

static bool fail_with(const Submission *submission, const json_t *problem) {
    report_problem(submission, report_error, problem);
    submission->diagnostics->is_fault =
        json_integer_value(json_object_get(problem, "status")) >= 500;
    return false;
}

// A full queue is waited out however long that takes, since the server is making progress.
static HttpResponse send_patiently(const Submission *submission, const HttpRequest *request) {
    double give_up_at = clock_seconds() + PATIENCE_SECONDS;
    for (;;) {
        HttpResponse response = http_send(submission->arena, request);
        if (response.status == TOO_MANY_REQUESTS)
            give_up_at = clock_seconds() + PATIENCE_SECONDS;
        if (!response.is_transient || *submission->is_interrupted || clock_seconds() > give_up_at)
            return response;
        const char *advice = http_header(&response, "Retry-After");
        long seconds = advice ? strtol(advice, NULL, 10) : 0;
        sleep(MIN(MAX(seconds, 1), PATIENCE_SECONDS));
    }
}

static bool exchange(Submission *submission, const HttpRequest *request, HttpResponse *response) {
    *response = send_patiently(submission, request);
    if (!response->failure && response->status < 300)
        return true;
    json_t *problem = body_of(submission->arena, response);
    submission->is_server_lost = response->is_transient || response->status == 401;
    if (!submission->is_server_lost && *string_at(problem, "detail"))
        return fail_with(submission, problem);
    report_trouble(submission->arena, submission->server, response, submission->diagnostics);
    return false;
}

const char *client_job_id(const Submission *submission) {
    return string_at(submission->job, "id");
}

static bool exchange_job(Submission *submission, const HttpRequest *request) {
    HttpResponse response;
    if (!exchange(submission, request, &response))
        return false;
    submission->job = body_of(submission->arena, &response);
    if (!*client_job_id(submission))
        report_trouble(submission->arena, submission->server, &response, submission->diagnostics);
    return *client_job_id(submission);
}

static void append_part(Text *body, const char *boundary, const char *field, File file) {
    text_printf(body, "--%s\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"", boundary,
                field);
    for (const char *at = file.name; *at; at++)
        text_printf(body, strchr("\"\r\n", *at) ? "%%%02X" : "%c", *at); // as browsers do
    text_append(body, "\"\r\n\r\n");
    text_append_bytes(body, file.bytes, file.length);
    text_append(body, "\r\n");
}

bool client_submit(Submission *submission) {
    Arena *arena = submission->arena;
    uint64_t chance[2];
    if (getentropy(chance, sizeof chance) != 0) {
        report_fault(submission->diagnostics, "the system gives no random numbers");
        return false;
    }
    const char *unique = string_format(arena, "%016" PRIx64 "%016" PRIx64, chance[0], chance[1]);
    const Source *job = submission->parcel->source;
    Text body = {.arena = arena};
    append_part(&body, unique, "job", (File){JOB_FILE, job->text, job->length});
    EACH (file, submission->parcel->files)
        append_part(&body, unique, "file", *file);
    text_printf(&body, "--%s--\r\n", unique);

    HttpRequest request = request_for(arena, submission->server, "/v1/jobs");
    request.body = body.bytes;
    request.body_length = body.length;
    PUSH(arena, &request.headers,
         string_format(arena, "Content-Type: multipart/form-data; boundary=%s", unique));
    PUSH(arena, &request.headers, string_format(arena, "Idempotency-Key: %s", unique));
    return exchange_job(submission, &request);
}

static HttpRequest job_request(const Submission *submission, const char *rest) {
    Arena *arena = submission->arena;
    return request_for(arena, submission->server,
                       string_format(arena, "/v1/jobs/%s%s", client_job_id(submission), rest));
}

static bool is_in_state(const Submission *submission, const char *state) {
    return string_equal(string_at(submission->job, "state"), state);
}

bool client_wait(Submission *submission) {
    while (is_in_state(submission, "queued") || is_in_state(submission, "running")) {
        bool cancels = *submission->is_interrupted;
        HttpRequest request = job_request(submission, cancels ? "" : WAIT);
        request.method = cancels ? "DELETE" : "GET";
        request.timeout = PATIENCE_SECONDS;
        if (!exchange_job(submission, &request))
            return false;
        if (cancels)
            break;
    }
    if (is_in_state(submission, "failed"))
        return fail_with(submission, json_object_get(submission->job, "error"));
    if (!is_in_state(submission, "done") || !*string_at(submission->job, "status")) {
        report_fault(submission->diagnostics, "job %s was cancelled", client_job_id(submission));
        return false;
    }
    size_t index;
    json_t *warning;
    json_array_foreach (json_object_get(submission->job, "warnings"), index, warning)
        report_problem(submission, report_warning, warning);
    return true;
}

bool client_download(Submission *submission, FileList *bundle) {
    HttpRequest request = job_request(submission, "/bundle.tar.gz");
    request.max_bytes = MAX_BUNDLE_BYTES;
    HttpResponse response;
    return exchange(submission, &request, &response) &&
           archive_unpack(submission->arena, (File){NULL, response.body, response.length}, bundle,
                          submission->diagnostics);
}
