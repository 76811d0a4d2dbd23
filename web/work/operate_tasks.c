// A runner's tasks on plans that are deployed.
#include "job/check.h"
#include "job/reader.h"
#include "web/encode.h"
#include "web/job_text.h"
#include "web/work/task.h"

static const Source *source_of(const Task *task, File file) {
    return source_create(task->arena, file.name, file.bytes, file.length);
}

static bool read_failures(const Reader *reader, CheckOptions *options) {
    Field field = field_top(reader, "failures");
    const char *word = json_is_true(field.value) ? "all" : json_string_value(field.value);
    return !field.value || json_is_false(field.value) ||
           (word && check_choose_failures(options, word)) ||
           FIELD_FAIL(reader, field, "\"failures\" is true, false, \"link\" or \"switch\"");
}

// `changes` stays NULL if the job is to be taken as it was planned.
static bool read_question(const Task *task, File text, CheckOptions *options, json_t **changes) {
    static const char *const keys[] = {"down", "failures", "changes", NULL};
    if (!text.length)
        return true;
    const JsonDocument *document =
        json_document_parse(task->arena, source_of(task, text), task->diagnostics);
    if (!document)
        return false;
    if (!json_is_object(document->root))
        return FAIL(task->diagnostics, json_place(document, document->root),
                    "a check is a JSON object, such as {\"down\": [\"a:b\"]}");
    Reader reader = {.arena = task->arena,
                     .diagnostics = task->diagnostics,
                     .job = &(Job){.document = document}};
    Field changed = field_top(&reader, "changes");
    *changes = changed.value;
    return field_object(&reader, (Field){.value = document->root}, keys) &&
           field_strings(&reader, field_top(&reader, "down"), &options->down) &&
           read_failures(&reader, options) &&
           (!changed.value || json_is_object(changed.value) ||
            field_mismatch(&reader, changed, "an object with keys of a job"));
}

static const Job *read_changed_job(Task *task, json_t *changes) {
    JobRequest request = task_job_request(task);
    if (json_object_size(changes)) {
        const JsonDocument *planned =
            json_document_parse(task->arena, request.source, task->diagnostics);
        if (!planned)
            return NULL;
        File text = job_text_merge(task->arena, planned, changes);
        request.source = source_create(task->arena, request.source->name, text.bytes, text.length);
    }
    return job_read(task->arena, request.source, NULL, request.controllers, task->diagnostics);
}

json_t *check_plan(Task *task) {
    CheckOptions options = {0};
    json_t *changes = NULL;
    const Job *job = read_question(task, task->inputs[2], &options, &changes)
                         ? read_changed_job(task, changes)
                         : NULL;
    const StoredPlan *plan =
        job ? stored_plan_read(task->arena, source_of(task, task->inputs[1]), task->diagnostics)
            : NULL;
    const Check *check =
        plan ? check_run(task->arena, job, plan, &options, task->diagnostics) : NULL;
    if (!check)
        return NULL;
    task_add_part(task, encode_json(task->arena, "check", check_to_json(check)));
    return json_object();
}
