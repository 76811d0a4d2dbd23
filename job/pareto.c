#include "job/pareto.h"

#include <stdio.h>

#include "job/search.h"
#include "job/to_json.h"

const Pareto *pareto_run(Arena *arena, const JobRequest *request, int most_points,
                         Diagnostics *diagnostics) {
    const Job *job =
        job_read(arena, request->source, request->folder, request->controllers, diagnostics);
    Problem problem;
    if (!job)
        return NULL;
    if (job->is_best_effort) {
        report_error(diagnostics, job_key_place(job, "coverage"),
                     "a frontier is of plans that cover every pair; leave \"coverage\" out");
        return NULL;
    }
    Job afresh = *job;
    afresh.previous = NULL;
    if (!job_problem(arena, &afresh, &problem, diagnostics))
        return NULL;
    double seconds =
        request->max_seconds > 0 ? MIN(job->time_limit, request->max_seconds) : job->time_limit;
    problem.deadline = request->started + seconds;
    problem.on_progress = request->on_progress;
    problem.context = request->context;
    Pareto pareto = {job, frontier_find(arena, &problem, most_points, diagnostics)};
    return pareto.frontier ? arena_copy(arena, &pareto, sizeof pareto) : NULL;
}

static json_t *pins_of(const Job *job, const Plan *plan) {
    json_t *pins = json_object();
    for (int index = 0; index < (int)job->segments.count; index++) {
        json_t *holders = json_array();
        for (size_t node = 0; node < job->topology->nodes.count; node++)
            if (bits_has(plan->held[node], index))
                json_array_append_new(holders, text_to_json(job->topology->nodes.at[node].id));
        char key[sizeof "-2147483648"];
        snprintf(key, sizeof key, "%d", job->segments.at[index].id);
        if (json_array_size(holders))
            json_object_set(pins, key, holders);
        json_decref(holders);
    }
    return pins;
}

// Keys to replace in the job, or with null to remove. Any plan with only some of these copies has
// more hops, or this one would not be on the frontier.
static json_t *settings_for(const Job *job, const Plan *plan) {
    json_t *settings = json_pack("{so s{si si si si} si}", "pin", pins_of(job, plan), "weights",
                                 "copies", 0, "resources", 0, "hops", 1, "latency", 0, "gap", 0);
    if (job->previous)
        json_object_set_new(settings, "previous", json_null());
    return settings;
}

const Source *pareto_job_for(Arena *arena, const Pareto *pareto, const Plan *plan) {
    const JsonDocument *document = pareto->job->document;
    json_t *changed = json_copy(document->root);
    json_object_update_new(changed, settings_for(pareto->job, plan));
    json_object_del(changed, "previous");
    Text text = {.arena = arena};
    text_append_json(&text, changed, JSON_INDENT(2));
    return source_create(arena, document->source->name, text.bytes, text.length);
}

json_t *pareto_to_json(const Pareto *pareto) {
    const Frontier *frontier = pareto->frontier;
    json_t *points = json_array();
    EACH (plan, frontier->plans)
        json_array_append_new(
            points,
            json_pack("{so sf si si so}", "resource_units", number_to_json((*plan)->resource_units),
                      "mean_hops", (*plan)->mean_hops, "copies", (*plan)->copies, "switches_used",
                      (*plan)->switches_used, "settings", settings_for(pareto->job, *plan)));
    const char *reason = frontier->first->reason;
    PlanStatus status = frontier->is_complete ? PLAN_OPTIMAL : PLAN_FEASIBLE;
    return json_pack("{ss so* so}", "status",
                     plan_status_name(frontier->plans.count ? status : frontier->first->status),
                     "reason", reason ? text_to_json(reason) : NULL, "points", points);
}
