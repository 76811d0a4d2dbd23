// POST /v1/jobs: from a body to a job in the queue.
#include <ctype.h>

#include "base/json_size.h"
#include "job/job.h"
#include "web/encode.h"
#include "web/http/form_job.h"
#include "web/http/jobs.h"
#include "web/http/routes.h"
#include "web/job_text.h"
#include "web/problem.h"

#define STORED_PREFIX "stored:"
#define JOB_PREFIX "job:"

enum { MAX_KEY_LENGTH = 255, LARGE_BODY_BYTES = 256 << 10 };
// A value of three bytes can take hundreds once it is parsed, and here no runner's limit holds.
enum { MAX_VALUES = 4000000 };

typedef struct {
    Request *request;
    Arena *arena; // goes before the request waits, since a parsed job is large
    Diagnostics *diagnostics;
    const JsonDocument *document;
    const char *kind;
    const char *sent; // the job's text
    FileList parts;
    const JobRecord *job; // once it is in the store
} Submission;

static Reply refuse(const Submission *submission, int status) {
    json_t *problem = problem_from_diagnostics(submission->diagnostics);
    json_object_set_new(problem, "status", json_integer(status));
    return reply_problem(submission->request, problem);
}

static bool parse(Submission *submission, File text) {
    const Source *source = source_create(submission->arena, "job.json", text.bytes, text.length);
    submission->document = json_document_parse(submission->arena, source, submission->diagnostics);
    return submission->document;
}

static Reply check_size(const Request *request, size_t values) {
    if (values <= MAX_VALUES)
        return (Reply){0};
    return reply_error(request, MHD_HTTP_CONTENT_TOO_LARGE,
                       "a job's JSON can have at most %d values; send a large topology as a file",
                       MAX_VALUES);
}

static size_t count_values(const Form *form) {
    size_t count = 0;
    EACH (part, *form)
        if (!part->file.name || string_equal(part->field, "job"))
            count += json_count_values(part->file.bytes, part->file.length);
    return count;
}

static Reply read_form(Submission *submission, File *text) {
    Form form = {0};
    Reply refusal = form_parse(submission->request, &form);
    if (refusal.status || (refusal = check_size(submission->request, count_values(&form))).status)
        return refusal;
    json_t *members = json_owned_by(submission->arena, json_object());
    if (!job_from_form(submission->arena, &form, text, members, submission->diagnostics) ||
        !parse(submission, *text))
        return refuse(submission, MHD_HTTP_BAD_REQUEST);
    if (json_object_size(members) && json_is_object(submission->document->root))
        *text = job_text_merge(submission->arena, submission->document, members);
    return (Reply){0};
}

// Finds the faults that need no worker, so that they are refused before they take a place in line.
static Reply read_job(Submission *submission) {
    File text = request_body(submission->request);
    Reply refusal =
        request_is_form(submission->request)
            ? read_form(submission, &text)
            : check_size(submission->request, json_count_values(text.bytes, text.length));
    if (refusal.status)
        return refusal;
    if (text.length > MAX_FILE_BYTES)
        return reply_error(submission->request, MHD_HTTP_CONTENT_TOO_LARGE,
                           "with its files written as JSON, a job can hold at most %d MiB",
                           MAX_FILE_BYTES >> 20);
    if (!parse(submission, text))
        return refuse(submission, MHD_HTTP_BAD_REQUEST);
    if (!job_read_outline(submission->arena, submission->document, submission->diagnostics))
        return refuse(submission, MHD_HTTP_UNPROCESSABLE_CONTENT);
    submission->sent = text.bytes;
    PUSH(submission->arena, &submission->parts, (File){PART_JOB, text.bytes, text.length});
    return (Reply){0};
}

static Reply attach_stored_topology(Submission *submission, json_t *members) {
    const JsonDocument *document = submission->document;
    const json_t *topology = json_object_get(document->root, "topology");
    const char *name = json_string_value(topology);
    if (!name || !string_starts_with(name, STORED_PREFIX))
        return (Reply){0};
    Session *session = &submission->request->session;
    const char *id = name + strlen(STORED_PREFIX);
    const File *fragment = topologies_read(session, id, TOPOLOGY_FRAGMENT);
    if (session->trouble)
        return reply_missing(submission->request, "topology");
    if (!fragment) {
        report_error(submission->diagnostics, json_place(document, topology),
                     "no stored topology has the id \"%s\"; GET /v1/topologies lists them", id);
        return refuse(submission, MHD_HTTP_UNPROCESSABLE_CONTENT);
    }
    json_object_update_new(members, json_loads(fragment->bytes, 0, NULL));
    return (Reply){0};
}

static Reply attach_previous_plan(Submission *submission, json_t *members) {
    const JsonDocument *document = submission->document;
    const json_t *previous = json_object_get(document->root, "previous");
    const char *id = json_string_value(previous);
    if (!id || json_object_get(json_object_get(document->root, "files"), id))
        return (Reply){0};
    if (string_starts_with(id, JOB_PREFIX))
        id += strlen(JOB_PREFIX);
    else if (!id_is_well_formed(id))
        return (Reply){0};
    Session *session = &submission->request->session;
    const File *plan = jobs_read_part(session, id, PART_PLAN);
    if (session->trouble)
        return reply_missing(submission->request, "job");
    if (!plan) {
        report_error(submission->diagnostics, json_place(document, previous),
                     "no job with the id \"%s\" has a plan; it must be done, and not deleted", id);
        return refuse(submission, MHD_HTTP_UNPROCESSABLE_CONTENT);
    }
    const char *name = string_format(submission->arena, "jobs/%s/plan.json", id);
    json_object_update_recursive(
        members,
        json_owned_by(submission->arena, json_pack("{ss s{so}}", "previous", name, "files", name,
                                                   encode_file(submission->arena, *plan))));
    return (Reply){0};
}

// The job gets copies, so it still runs if what it names is deleted while it waits.
static Reply attach_stored(Submission *submission) {
    json_t *members = json_owned_by(submission->arena, json_object());
    Reply refusal = attach_stored_topology(submission, members);
    if (refusal.status || (refusal = attach_previous_plan(submission, members)).status ||
        !json_object_size(members))
        return refusal;
    File input = job_text_merge(submission->arena, submission->document, members);
    PUSH(submission->arena, &submission->parts, (File){PART_INPUT, input.bytes, input.length});
    return (Reply){0};
}

// A request that is sent again gets the job that it made.
static Reply find_earlier(Submission *submission, const char *key) {
    Request *request = submission->request;
    const JobRecord *earlier = key ? jobs_find_by_key(&request->session, key) : NULL;
    const File *text = earlier ? jobs_read_part(&request->session, earlier->id, PART_JOB) : NULL;
    if (!text)
        return request->session.trouble ? reply_missing(request, "job") : (Reply){0};
    if (!string_equal(text->bytes, submission->sent) ||
        !string_equal(earlier->kind, submission->kind))
        return reply_error(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                           "this Idempotency-Key came with a different job, %s", earlier->id);
    submission->job = earlier;
    return (Reply){0};
}

static Reply add_job(Submission *submission, const char *key) {
    Request *request = submission->request;
    Reply refusal = read_job(submission);
    if (!submission->sent || (refusal = find_earlier(submission, key)).status || submission->job ||
        (refusal = attach_stored(submission)).status)
        return refusal;
    int max_queued = request->api->options->max_queued;
    submission->job =
        jobs_add(&request->session, submission->kind, &submission->parts, key, max_queued);
    // The same request may have come twice at once.
    if (submission->job || (refusal = find_earlier(submission, key)).status || submission->job)
        return refusal;
    return reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS,
                       "the queue is full, with %d jobs; try again later", max_queued);
}

static bool is_sound_key(const char *key) {
    size_t length = 0;
    while (isprint((unsigned char)key[length]))
        length++;
    return length && length <= MAX_KEY_LENGTH && !key[length];
}

static Reply accept_job(Request *request, const JobRecord **job) {
    const char *key = request_header(request, "Idempotency-Key");
    if (key && !is_sound_key(key))
        return reply_error(request, MHD_HTTP_BAD_REQUEST,
                           "an Idempotency-Key has 1 to %d ASCII characters", MAX_KEY_LENGTH);
    const char *kind = request_query(request, "kind");
    if (kind && !string_equal(kind, KIND_PLAN) && !string_equal(kind, KIND_PARETO))
        return reply_error(request, MHD_HTTP_BAD_REQUEST, "\"kind\" is %s or %s", KIND_PLAN,
                           KIND_PARETO);
    Arena *scratch = arena_child(request->arena);
    Submission submission = {request, scratch, .diagnostics = diagnostics_create(scratch),
                             .kind = kind ? kind : KIND_PLAN};
    if (request->body.length > LARGE_BODY_BYTES)
        take_turn(&request->api->parses, scratch);
    Reply refusal = add_job(&submission, key);
    arena_destroy(scratch);
    *job = submission.job;
    return refusal;
}

Reply submit_job(Request *request) {
    double wait;
    Reply refusal = request_wait(request, &wait);
    if (refusal.status)
        return refusal;
    if (crew_status(request->api->crew).is_draining)
        return reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is shutting down");
    const JobRecord *job = NULL;
    refusal = accept_job(request, &job);
    if (!job)
        return refusal;
    // Whatever goes wrong now, the client must learn that its job was accepted.
    const JobRecord *latest = wait > 0 ? await_job(request, job->id, wait) : NULL;
    job = latest ? latest : job;
    int status = wait > 0 && job_has_ended(job->state) ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED;
    return with_header(reply_json(request, status, job_to_json(request->arena, job)),
                       MHD_HTTP_HEADER_LOCATION, job_path(request->arena, job));
}
