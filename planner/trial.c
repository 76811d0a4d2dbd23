#include "planner/trial.h"

#include "planner/search.h"

enum { WORK_PER_ITEM = 30, ITEMS_TO_SET_UP = 100 };

static double size_of(const Problem *problem, const Automaton *automaton) {
    size_t size = ITEMS_TO_SET_UP + problem->topology->nodes.count + problem->traffic.flows.count;
    return (double)(automaton ? size + automaton->state_count + automaton->arc_count : size);
}

TrialResult trial_run(Arena *arena, const Problem *problem, Watch *watch) {
    if (watch_expired(watch))
        return TRIAL_UNDECIDED;
    Arena *scratch = arena_child(arena);
    Problem any = *problem;
    any.latency = NULL;
    any.previous = NULL;
    Outcome outcome = {.cost = INFINITY};
    const Automaton *automaton = automaton_build(scratch, &any, watch);
    bool is_empty = automaton && automaton->volume == 0;
    if (automaton && !is_empty)
        outcome = search_run(scratch, model_create(scratch, &any, automaton), GOAL_ANY_QUICKLY,
                             NULL, watch);
    watch->trial_work += outcome.work + WORK_PER_ITEM * size_of(problem, automaton);
    arena_destroy(scratch);
    if (is_empty)
        return TRIAL_NO_PATHS;
    if (isfinite(outcome.cost))
        return TRIAL_HAS_PLAN;
    return outcome.is_proved ? TRIAL_INFEASIBLE : TRIAL_UNDECIDED;
}

bool planner_rules_out(Arena *arena, const Problem *problem) {
    Watch watch = {.problem = problem, .deadline = problem->deadline, .is_trial = true};
    return trial_run(arena, problem, &watch) == TRIAL_INFEASIBLE;
}

Problem problem_on_paths(Arena *arena, const Problem *problem, Paths paths) {
    Problem part = *problem;
    Topology *unlinked = NEW(arena, Topology); // listed paths need no links
    unlinked->nodes = problem->topology->nodes;
    part.topology = unlinked;
    part.survives = NULL;
    part.traffic = (Traffic){.min_switches = 1, .routing.listed = paths};
    EACH (path, paths)
        PUSH(arena, &part.traffic.flows,
             (Flow){.from = {path->at, 1, 1}, .to = {&LAST(*path), 1, 1}});
    return part;
}

Problem problem_with_extra(Arena *arena, const Problem *problem, const Resources *extra) {
    Problem roomier = *problem;
    size_t count = problem->topology->nodes.count;
    Resources *capacity = arena_copy(arena, problem->capacity, count * sizeof(Resources));
    for (size_t node = 0; node < count; node++) {
        if (!extra[node].count)
            continue;
        capacity[node] = (Resources){0};
        const Resources *parts[] = {&problem->capacity[node], &extra[node]};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            EACH (resource, *parts[i])
                resources_add(arena, &capacity[node], resource->name, resource->amount);
    }
    roomier.capacity = capacity;
    return roomier;
}

// The members of the set that are in `kept`, numbered by their rank in it.
static Bits compacted(Bits set, Bits kept) {
    Bits result = 0, next = 1;
    EACH_BIT (index, kept) {
        result |= bits_has(set, index) ? next : 0;
        next <<= 1;
    }
    return result;
}

Problem problem_of_tenant(Arena *arena, const Problem *problem, int tenant) {
    Bits own = problem->tenants.at[tenant].segments;
    Problem alone = *problem;
    alone.tenants = (Tenants){0};
    alone.segments = (Segments){0};
    alone.latency = NULL;
    alone.traffic = problem->tenants.at[tenant].traffic;
    EACH_BIT (index, own) {
        Segment segment = problem->segments.at[index];
        segment.after = compacted(segment.after, own);
        segment.together = compacted(segment.together, own);
        PUSH(arena, &alone.segments, segment);
    }
    if (!problem->barred)
        return alone;
    Bits *barred = NEW_ARRAY(arena, Bits, problem->topology->nodes.count);
    for (size_t node = 0; node < problem->topology->nodes.count; node++)
        barred[node] = compacted(problem->barred[node], own);
    alone.barred = barred;
    return alone;
}
