// What a runner process does. All that can crash or grow without bound on users' input is here.
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "job/archive.h"
#include "job/pareto.h"
#include "job/to_json.h"
#include "web/encode.h"
#include "web/problem.h"
#include "web/store/store.h"
#include "web/web.h"
#include "web/work/channel.h"
#include "web/work/task.h"

enum { CHANNEL = STDIN_FILENO, MAX_WARNINGS = 100 };
static const double SECONDS_BETWEEN_REPORTS = 0.2;

void task_add_part(Task *task, File part) {
    PUSH(task->arena, &task->reply, part);
}

static bool report_progress(void *context, Progress progress) {
    Task *task = context;
    double now = clock_seconds();
    if (string_equal(progress.phase, task->phase) &&
        now < task->reported_at + SECONDS_BETWEEN_REPORTS)
        return true;
    task->phase = progress.phase;
    task->reported_at = now;
    Arena *scratch = arena_create(); // the job's arena may be in use on another thread
    File message = encode_json(scratch, MESSAGE_PROGRESS,
                               json_pack("{ss so so}", "phase", progress.phase, "cost",
                                         number_to_json(progress.cost), "lower_bound",
                                         number_to_json(progress.lower_bound)));
    bool is_wanted = channel_send(CHANNEL, &message, 1);
    arena_destroy(scratch);
    return is_wanted;
}

// Each switch has the capacity that was left for segments.
static void add_network(Task *task, const Job *job) {
    Arena *scratch = json_scratch_create(task->arena);
    json_t *network = topology_to_json(scratch, job->topology), *node;
    size_t index;
    json_array_foreach (json_object_get(network, "nodes"), index, node) {
        const char *id = json_string_value(json_object_get(node, "id"));
        int found = id ? map_get_name(&job->topology->node_by_id, id) : -1;
        if (found < 0)
            continue;
        json_t *capacity = json_object();
        EACH (resource, job->capacity[found])
            json_object_set_new(capacity, resource->name, number_to_json(resource->amount));
        json_object_set_new(node, "capacity", capacity);
    }
    if (job_reserved(job, "stage"))
        json_object_set_new(json_object_get(network, "graph"), "reserved",
                            json_pack("{sf sf}", "stage", job_reserved(job, "stage"), "memory",
                                      job_reserved(job, "memory")));
    task_add_part(task, encode_json(task->arena, PART_TOPOLOGY, json_incref(network)));
    arena_destroy(scratch);
}

static json_t *summarise_plan(const Plan *plan) {
    json_t *report = json_pack("{ss}", "status", plan_status_name(plan->status));
    if (plan->reason)
        json_object_set_new(report, "reason", text_to_json(plan->reason));
    if (plan_has_placement(plan)) {
        json_object_set_new(report, "cost", number_to_json(plan->cost));
        json_object_set_new(report, "lower_bound", number_to_json(plan->lower_bound));
    }
    return report;
}

// With no folder, the job can read only the files that came with it.
JobRequest task_job_request(Task *task) {
    Arena *arena = task->arena;
    JobRequest request = {
        .source = source_create(arena, "job.json", task->inputs[0].bytes, task->inputs[0].length),
        .started = clock_seconds(),
        .max_seconds = json_number_value(json_object_get(task->settings, "seconds")),
        .on_progress = report_progress,
        .context = task,
    };
    const json_t *controller;
    size_t index;
    json_array_foreach (json_object_get(task->settings, "controllers"), index, controller)
        PUSH(arena, &request.controllers, json_string_value(controller));
    return request;
}

static json_t *plan_job(Task *task) {
    Arena *arena = task->arena;
    JobRequest request = task_job_request(task);
    const Outcome *outcome = job_run(arena, &request, task->diagnostics);
    Text archive = {.arena = arena};
    if (!outcome || !archive_pack(&outcome->bundle, &archive, task->diagnostics))
        return NULL;
    const File *plan = &outcome->bundle.at[0];
    task_add_part(task, (File){PART_PLAN, plan->bytes, plan->length});
    task_add_part(task, (File){PART_BUNDLE, archive.bytes, archive.length});
    add_network(task, outcome->job);
    const StoredPlan *previous = plan_has_placement(outcome->plan) ? outcome->job->previous : NULL;
    if (previous && !task_add_diff(task, previous, *plan))
        return NULL;
    json_t *report = summarise_plan(outcome->plan);
    if (previous)
        json_object_set_new(report, PART_DIFF, json_true());
    return report;
}

static json_t *find_frontier(Task *task) {
    Arena *arena = task->arena;
    JobRequest request = task_job_request(task);
    const Pareto *pareto = pareto_run(arena, &request, DEFAULT_POINTS, task->diagnostics);
    if (!pareto)
        return NULL;
    json_t *frontier = pareto_to_json(pareto), *report = json_copy(frontier);
    json_object_del(report, "points");
    task_add_part(task, encode_json(arena, PART_FRONTIER, frontier));
    add_network(task, pareto->job);
    return report;
}

// The source is a generator, or the name of the input.
static json_t *read_topology(Task *task) {
    Arena *arena = task->arena;
    const char *source = task->inputs[1].bytes;
    Files files = {0};
    files_supply(arena, &files, (File){source, task->inputs[0].bytes, task->inputs[0].length});
    const Topology *topology = topology_load(arena, &files, source, (Place){0}, task->diagnostics);
    if (!topology)
        return NULL;
    task_add_part(
        task, encode_json(arena, PART_TOPOLOGY, json_incref(topology_to_json(arena, topology))));
    return json_pack("{ss sI sI}", "name", source, "switch_count",
                     (json_int_t)topology->nodes.count, "link_count",
                     (json_int_t)topology->links.count);
}

static const struct {
    const char *name;
    json_t *(*run)(Task *task);
    bool is_mostly_json; // so it is quicker if no value is freed
} TASKS[] = {
    {KIND_PLAN, plan_job, false},
    {KIND_PARETO, find_frontier, false},
    {MESSAGE_CHECK, check_plan, true},
    {MESSAGE_DIFF, compare_plans, true},
    {MESSAGE_READ_TOPOLOGY, read_topology, true},
};

static json_t *list_warnings(const Diagnostics *diagnostics) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < MIN(diagnostics->warnings.count, MAX_WARNINGS); i++)
        json_array_append_new(warnings, diagnostic_to_json(diagnostics->warnings.at[i]));
    return warnings;
}

static void limit_memory(rlim_t bytes) {
    struct rlimit memory;
    getrlimit(RLIMIT_DATA, &memory);
    memory.rlim_cur = MIN(memory.rlim_max, bytes);
#ifndef __SANITIZE_ADDRESS__ // the sanitizer maps terabytes
    setrlimit(RLIMIT_DATA, &memory);
#endif
}

static void run_task(void *context) {
    Task *task = context;
    size_t row = 0;
    while (row < COUNT_OF(TASKS) && !string_equal(task->inputs[0].name, TASKS[row].name))
        row++;
    if (row == COUNT_OF(TASKS)) {
        report_fault(task->diagnostics, "this worker's release has no jobs of the kind '%s'",
                     task->inputs[0].name);
        return;
    }
    if (TASKS[row].is_mostly_json)
        task->arena = json_scratch_create(task->arena);
    task_add_part(task, (File){0});
    json_t *report = TASKS[row].run(task);
    if (!report)
        return;
    json_object_set_new(report, "warnings", list_warnings(task->diagnostics));
    task->reply.at[0] = encode_json(task->arena, MESSAGE_DONE, report);
}

static bool answer(Arena *arena, const FileList *message) {
    Task task = {
        .arena = arena,
        .diagnostics = diagnostics_create(arena),
        .inputs = message->at,
        .settings = json_owned_by(arena, json_loads(LAST(*message).bytes, 0, NULL)),
        .phase = "",
    };
    int memory_mib = (int)json_integer_value(json_object_get(task.settings, "memory_mib"));
    limit_memory((rlim_t)memory_mib << 20);
    bool had_room = arena_guard(run_task, &task);
    limit_memory(RLIM_INFINITY);
    if (!had_room)
        report_fault(task.diagnostics,
                     "the job needs more memory than there is; the server's --max-memory is %d MiB",
                     memory_mib);
    if (had_room && task.reply.at[0].name)
        return channel_send(CHANNEL, task.reply.at, task.reply.count);
    File failure = encode_json(arena, MESSAGE_FAILED, problem_from_diagnostics(task.diagnostics));
    return channel_send(CHANNEL, &failure, 1);
}

static json_malloc_t allocate_json;

// At the memory limit jansson would leave members out of a result and carry on.
static void *allocate_or_escape(size_t size) {
    void *memory = allocate_json(size);
    return memory ? memory : arena_allocate(arena_create(), SIZE_MAX, 1);
}

void runner_main(void) {
    json_free_t free_json;
    json_get_alloc_funcs(&allocate_json, &free_json);
    json_set_alloc_funcs(allocate_or_escape, free_json);
    prctl(PR_SET_NAME, "p4span-runner");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (bool is_wanted = true; is_wanted;) {
        Arena *arena = arena_create();
        FileList message = channel_receive(arena, CHANNEL);
        is_wanted = message.count && answer(arena, &message);
        arena_destroy(arena);
    }
}
