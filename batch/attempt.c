#include "batch/attempt.h"

#include <math.h>
#include <unistd.h>

#include "batch/summary.h"
#include "job/bundle.h"
#include "job/to_json.h"

enum { MAX_WARNINGS = 100 };

static const char *const PLAN_KEYS[] = {"status",  "cost",           "lower_bound",
                                        "metrics", "unrouted_count", "exposed_count",
                                        "reason",  "notes",          "verification"};

static const char *bundle_name(Arena *arena, const Attempt *attempt) {
    return path_join(arena, BUNDLES_FOLDER, attempt->job->name);
}

static const char *bundle_path(Arena *arena, const Attempt *attempt) {
    return path_join(arena, attempt->options->output, bundle_name(arena, attempt));
}

static json_t *start_record(Arena *arena, const Attempt *attempt) {
    const BatchJob *job = attempt->job;
    json_t *record = json_pack("{si ss}", "format", SUMMARY_FORMAT, "name", job->name);
    if (job->file)
        json_object_set_new(record, "job", text_to_json(job->file));
    if (attempt->batch->axes.count)
        json_object_set(record, "matrix", batch_choices(arena, attempt->batch, job));
    return record;
}

static json_t *problem_to_json(Arena *arena, const Diagnostic *diagnostic) {
    Diagnostic *first = arena_copy(arena, diagnostic, sizeof *diagnostic);
    for (Diagnostic *copy = first; copy; copy = copy->note) {
        if (copy->place.source && string_equal(copy->place.source->name, COMPOSED_JOB))
            copy->place = (Place){0};
        if (copy->note)
            copy->note = arena_copy(arena, copy->note, sizeof *copy);
    }
    return diagnostic_to_json(first);
}

json_t *attempt_failure(Arena *arena, const Attempt *attempt, const Diagnostic *error) {
    json_t *record = start_record(arena, attempt);
    json_object_set_new(record, "status", json_string("failed"));
    json_object_set_new(record, "error", problem_to_json(arena, error));
    return record;
}

static json_t *record_plan(Arena *arena, const Attempt *attempt, File plan_file,
                           const Diagnostics *diagnostics) {
    json_t *record = start_record(arena, attempt), *warnings = json_array();
    const JsonDocument *plan =
        stored_plan_parse(arena, source_create(arena, PLAN_FILE, plan_file.bytes, plan_file.length),
                          diagnostics_create(arena));
    for (size_t i = 0; plan && i < COUNT_OF(PLAN_KEYS); i++)
        json_object_set(record, PLAN_KEYS[i], json_object_get(plan->root, PLAN_KEYS[i]));
    for (size_t i = 0; i < MIN(diagnostics->warnings.count, MAX_WARNINGS); i++)
        json_array_append_new(warnings, problem_to_json(arena, diagnostics->warnings.at[i]));
    json_object_set_new(record, "warnings", warnings);
    json_object_set_new(record, "bundle", json_string(bundle_name(arena, attempt)));
    return record;
}

static bool plan_here(Arena *arena, const Parcel *parcel, FileList *bundle,
                      Diagnostics *diagnostics) {
    JobRequest request = {
        .source = parcel->source, .folder = parcel->folder, .started = clock_seconds()};
    const Outcome *outcome = job_run(arena, &request, diagnostics);
    if (outcome)
        *bundle = outcome->bundle;
    return outcome;
}

static bool plan_on_server(Arena *arena, Attempt *attempt, const Parcel *parcel, FileList *bundle,
                           Diagnostics *diagnostics) {
    Submission submission = {arena, diagnostics, attempt->options->server, parcel,
                             .is_interrupted = attempt->is_interrupted};
    bool is_done = client_submit(&submission) && client_wait(&submission) &&
                   client_download(&submission, bundle);
    attempt->is_server_lost = submission.is_server_lost;
    return is_done;
}

bool write_parcel_bundle(Arena *arena, const Destination *destination, const Parcel *parcel,
                         const FileList *bundle, Diagnostics *diagnostics) {
    Strings inputs = {0};
    PUSH(arena, &inputs, parcel->source->name);
    EACH (file, parcel->files)
        PUSH(arena, &inputs, path_join(arena, parcel->folder, file->name));
    return destination_write(arena, destination, bundle, &inputs, diagnostics);
}

json_t *attempt_run(Arena *arena, Attempt *attempt) {
    double started = clock_seconds();
    Diagnostics *diagnostics = diagnostics_create(arena);
    const Parcel *parcel = batch_parcel(arena, attempt->batch, attempt->job, diagnostics);
    const Destination *destination =
        parcel ? destination_open(arena, bundle_path(arena, attempt), diagnostics) : NULL;
    FileList bundle = {0};
    bool is_done =
        destination &&
        (attempt->options->server ? plan_on_server(arena, attempt, parcel, &bundle, diagnostics)
                                  : plan_here(arena, parcel, &bundle, diagnostics)) &&
        write_parcel_bundle(arena, destination, parcel, &bundle, diagnostics);
    json_t *record = is_done ? record_plan(arena, attempt, bundle.at[0], diagnostics)
                             : attempt_failure(arena, attempt, diagnostics->error);
    json_object_set_new(record, "seconds",
                        json_real(round((clock_seconds() - started) * 1e3) / 1e3));
    if (is_done)
        json_object_set_new(record, "fingerprint", json_string(parcel_fingerprint(arena, parcel)));
    return record;
}

static bool is_settled(Arena *arena, const Attempt *attempt, const json_t *record) {
    const char *fingerprint = json_string_value(json_object_get(record, "fingerprint"));
    if (!fingerprint || access(path_join(arena, bundle_path(arena, attempt), PLAN_FILE), R_OK) != 0)
        return false;
    const Parcel *parcel =
        batch_parcel(arena, attempt->batch, attempt->job, diagnostics_create(arena));
    return parcel && !parcel->asks_controller &&
           string_equal(fingerprint, parcel_fingerprint(arena, parcel));
}

bool attempt_adopt(Arena *arena, const Attempt *attempt, json_t *record) {
    if (!is_settled(arena, attempt, record))
        return false;
    json_object_del(record, "job");
    json_object_del(record, "matrix");
    return json_object_update_new(record, start_record(arena, attempt)) == 0;
}
