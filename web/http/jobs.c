// The routes that show, list and delete jobs, and send their results.
#include "web/http/jobs.h"

#include "job/archive.h"
#include "web/http/routes.h"
#include "web/log.h"
#include "web/problem.h"

enum { MAX_WAIT_SECONDS = 3600 };
// A job's end in another process on SQLite is not announced, so a waiter looks, less and less
// often.
static const double FIRST_LOOK_SECONDS = 0.02, LONGEST_LOOK_SECONDS = 0.5;

Reply request_wait(const Request *request, double *seconds) {
    *seconds = 0;
    return request_number(request, "wait", 0, MAX_WAIT_SECONDS, seconds);
}

const JobRecord *await_job(Request *request, const char *id, double seconds) {
    double deadline = clock_seconds() + seconds, pause = FIRST_LOOK_SECONDS;
    struct pollfd hang_up = request_hang_up(request);
    Watch watch;
    watch_start(&watch, database_events(request->api->database), id);
    const JobRecord *job = jobs_find(&request->session, id);
    for (bool is_over = !job || job_has_ended(job->state) || seconds == 0; !is_over;) {
        is_over = request->api->is_closing ||
                  watch_wait(&watch, &hang_up, MIN(pause, deadline - clock_seconds())) ==
                      WOKEN_BY_OTHER ||
                  clock_seconds() >= deadline;
        pause = MIN(2 * pause, LONGEST_LOOK_SECONDS);
        // The wait outlasts a database that restarts. Only the last look is kept.
        Session look = {.arena = arena_child(request->arena), .database = request->api->database};
        const JobRecord *latest = jobs_find(&look, id);
        if (!look.trouble && (is_over || !latest || job_has_ended(latest->state))) {
            job = latest;
            break;
        }
        arena_destroy(look.arena);
    }
    watch_stop(&watch);
    return job;
}

const char *job_path(Arena *arena, const JobRecord *job) {
    return string_format(arena, "/v1/jobs/%s", job->id);
}

static void add_time(Arena *arena, json_t *object, const char *key, int64_t milliseconds) {
    if (milliseconds)
        json_object_set_new(object, key, json_string(time_text(arena, milliseconds)));
}

json_t *job_to_json(Arena *arena, const JobRecord *job) {
    json_t *object = json_pack("{ss ss ss sI}", "id", job->id, "kind", job->kind, "state",
                               job_state_name(job->state), "attempts", (json_int_t)job->attempts);
    add_time(arena, object, "created", job->created_at);
    add_time(arena, object, "started", job->started_at);
    add_time(arena, object, "ended", job->ended_at);
    if (job->state == JOB_RUNNING)
        json_object_set_new(object, "progress",
                            job->progress ? json_loads(job->progress, 0, NULL)
                                          : json_pack("{ss}", "phase", "reading"));
    if (job->state == JOB_FAILED)
        json_object_set_new(object, "error", problem_with_title(json_loads(job->report, 0, NULL)));
    if (job->state == JOB_DONE) {
        const char *path = job_path(arena, job);
        json_object_update_new(object, json_loads(job->report, 0, NULL));
        if (json_object_get(object, PART_DIFF))
            json_object_set_new(object, "diff", json_sprintf("%s/diff", path));
        if (string_equal(job->kind, KIND_PARETO)) {
            json_object_set_new(object, "frontier", json_sprintf("%s/frontier", path));
        } else {
            json_object_set_new(object, "plan", json_sprintf("%s/plan", path));
            json_object_set_new(object, "bundle", json_sprintf("%s/bundle.tar.gz", path));
        }
    }
    return object;
}

Reply list_jobs(Request *request) {
    Page page;
    Reply refusal = request_page(request, &page);
    if (refusal.status)
        return refusal;
    JobRecords jobs = jobs_list(&request->session, page);
    json_t *items = json_array();
    EACH (job, jobs)
        json_array_append_new(items, job_to_json(request->arena, *job));
    return reply_page(request, page, "jobs", items);
}

// Returns NULL with the refusal.
static const JobRecord *requested_job(Request *request, Reply *refusal) {
    double wait;
    *refusal = request_wait(request, &wait);
    if (refusal->status)
        return NULL;
    const JobRecord *job = await_job(request, request->id, wait);
    if (!job)
        *refusal = reply_missing(request, "job");
    return job;
}

Reply show_job(Request *request) {
    Reply refusal;
    const JobRecord *job = requested_job(request, &refusal);
    return job ? reply_json(request, MHD_HTTP_OK, job_to_json(request->arena, job)) : refusal;
}

Reply delete_job(Request *request) {
    const JobRecord *cancelled = jobs_cancel(&request->session, request->id);
    if (cancelled)
        return reply_json(request, MHD_HTTP_OK, job_to_json(request->arena, cancelled));
    return jobs_remove(&request->session, request->id) ? (Reply){.status = MHD_HTTP_NO_CONTENT}
                                                       : reply_missing(request, "job");
}

Reply send_job_text(Request *request) {
    const File *text = jobs_read_part(&request->session, request->id, PART_JOB);
    return text ? reply_file("application/json", *text) : reply_missing(request, "job");
}

Reply read_result(Request *request, const char *part, File *file) {
    Reply refusal;
    const JobRecord *job = requested_job(request, &refusal);
    if (!job)
        return refusal;
    if (job->state == JOB_FAILED)
        return reply_problem(request, json_loads(job->report, 0, NULL));
    if (job->state != JOB_DONE)
        return reply_error(request, MHD_HTTP_CONFLICT, "the job is %s, so it has no result",
                           job_state_name(job->state));
    const File *stored = jobs_read_part(&request->session, job->id, part);
    if (!stored)
        return reply_missing(request, part);
    *file = *stored;
    return (Reply){0};
}

static Reply send_result(Request *request, const char *part, const char *type) {
    File file = {0};
    Reply refusal = read_result(request, part, &file);
    return refusal.status ? refusal : reply_file(type, file);
}

Reply send_plan(Request *request) {
    return send_result(request, PART_PLAN, "application/json");
}

Reply send_bundle(Request *request) {
    return send_result(request, PART_BUNDLE, "application/gzip");
}

Reply send_frontier(Request *request) {
    return send_result(request, PART_FRONTIER, "application/json");
}

Reply send_job_topology(Request *request) {
    return send_result(request, PART_TOPOLOGY, "application/json");
}

// Users name some of a bundle's files, so each is plain text whatever its name says.
Reply send_bundle_file(Request *request) {
    File bundle = {0};
    Reply refusal = read_result(request, PART_BUNDLE, &bundle);
    if (refusal.status)
        return refusal;
    Diagnostics *diagnostics = diagnostics_create(request->arena);
    File found = {.name = request->rest};
    if (!archive_extract(request->arena, bundle, &found, diagnostics))
        return reply_problem(request, problem_from_diagnostics(diagnostics));
    return found.bytes ? reply_file("text/plain; charset=utf-8", found)
                       : reply_missing(request, "file in the bundle");
}
