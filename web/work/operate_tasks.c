// A runner's tasks on plans that are deployed.
#include "job/check/check.h"
#include "job/read/reader.h"
#include "job/rollout/diff.h"
#include "web/encode.h"
#include "web/job_text.h"
#include "web/store/store.h"
#include "web/work/task.h"

static const StoredPlan *read_plan(const Task *task, const char *name, File file) {
    return stored_plan_read(task->arena, source_create(task->arena, name, file.bytes, file.length),
                            task->diagnostics);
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
    const JsonDocument *document = json_document_parse(
        task->arena, source_create(task->arena, text.name, text.bytes, text.length),
        task->diagnostics);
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

static const Job *read_changed_job(Task *task, json_t *changes, const StoredPlan *plan) {
    JobRequest request = task_job_request(task);
    if (json_object_size(changes)) {
        const JsonDocument *planned =
            json_document_parse(task->arena, request.source, task->diagnostics);
        if (!planned)
            return NULL;
        File text = job_text_merge(task->arena, planned, changes);
        request.source = source_create(task->arena, request.source->name, text.bytes, text.length);
    }
    return job_read_deployed(task->arena, request.source, NULL, request.controllers, plan,
                             task->diagnostics);
}

json_t *check_plan(Task *task) {
    CheckOptions options = {0};
    json_t *changes = NULL;
    const StoredPlan *plan = read_question(task, task->inputs[2], &options, &changes)
                                 ? read_plan(task, "plan.json", task->inputs[1])
                                 : NULL;
    const Job *job = plan ? read_changed_job(task, changes, plan) : NULL;
    const Check *check =
        job ? check_run(task->arena, job, plan, &options, task->diagnostics) : NULL;
    if (!check)
        return NULL;
    task_add_part(task, encode_json(task->arena, "check", check_to_json(check)));
    return json_object();
}

bool task_add_diff(Task *task, const StoredPlan *old, File new) {
    const StoredPlan *plan = read_plan(task, "plan.json", new);
    if (plan)
        task_add_part(task, encode_json(task->arena, PART_DIFF,
                                        json_incref(plan_diff(task->arena, old, plan))));
    return plan;
}

json_t *compare_plans(Task *task) {
    const StoredPlan *old = read_plan(task, "from/plan.json", task->inputs[0]);
    return old && task_add_diff(task, old, task->inputs[1]) ? json_object() : NULL;
}
