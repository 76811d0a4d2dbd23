#include "planner/conflict.h"

#include "planner/formulation.h"
#include "planner/trial.h"

enum {
    NONE = -1,
    FIRST_SAMPLE = 16,
    MAX_SAMPLE = 1 << 16,
    MAX_PATHS_TO_MEND = 64,
    MENDING_WORK = 2000000, // in trials, after which no further conflict is looked for
};

static bool is_infeasible(Arena *arena, const Problem *problem, Paths paths, Watch *watch) {
    Arena *scratch = arena_child(arena);
    Problem part = problem_on_paths(scratch, problem, paths);
    bool infeasible = trial_run(scratch, &part, watch) == TRIAL_INFEASIBLE;
    arena_destroy(scratch);
    return infeasible;
}

// The path with the least in all of an amount by node, up to where the program is due.
static Ints leanest_path(Arena *arena, const Automaton *automaton, const double *amounts) {
    Arena *scratch = arena_child(arena);
    double *least = NEW_ARRAY(scratch, double, automaton->state_count);
    int *next = NEW_ARRAY(scratch, int, automaton->state_count);
    int first = NONE;
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        const State *state = &automaton->states[index];
        next[index] = NONE;
        EACH (other, state->after)
            if (!state->ends && (next[index] == NONE || least[*other] < least[next[index]]))
                next[index] = *other;
        least[index] = amounts[state->node] + (state->is_due ? 0 : least[next[index]]);
        if (state->starts && (first == NONE || least[index] < least[first]))
            first = index;
    }
    Ints path = {0};
    for (int index = first; index != NONE; index = next[index])
        PUSH(arena, &path, automaton->states[index].node);
    arena_destroy(scratch);
    return path;
}

// Tries the path that has least of each resource, and the one with fewest places for each piece.
static Paths find_lone_path(Arena *arena, const Model *model, Watch *watch) {
    int resource_count = (int)model->resources.count;
    double *amounts = NEW_ARRAY(arena, double, model->node_count);
    for (int i = 0; i < resource_count + (int)model->pieces.count && !watch->expired; i++) {
        for (int node = 0; node < model->node_count; node++)
            amounts[node] = i < resource_count ? model_capacity(model, node, i)
                                               : bits_has(model->allowed[node], i - resource_count);
        Paths lone = {0};
        PUSH(arena, &lone, leanest_path(arena, model->automaton, amounts));
        if (is_infeasible(arena, model->problem, lone, watch))
            return lone;
    }
    return (Paths){0};
}

// Lists paths, shortest first: they have the least room.
typedef struct {
    Arena *arena;
    const Automaton *automaton;
    int *fewest_left; // by state: the switches from it to an end
    size_t length, most;
    Ints walk;
    Paths paths;
} Sampler;

static void sample_from(Sampler *sampler, int index) {
    const State *state = &sampler->automaton->states[index];
    Ints *walk = &sampler->walk;
    if (walk->count + sampler->fewest_left[index] > sampler->length ||
        sampler->paths.count == sampler->most)
        return;
    PUSH(sampler->arena, walk, state->node);
    if (walk->count == sampler->length)
        PUSH(sampler->arena, &sampler->paths,
             (Ints){arena_copy(sampler->arena, walk->at, walk->count * sizeof(int)), walk->count,
                    walk->count});
    EACH (next, state->after)
        sample_from(sampler, *next);
    walk->count--;
}

static Paths shortest_paths(Arena *arena, const Automaton *automaton, size_t most) {
    double walks = 0;
    for (int index = 0; index < automaton->state_count; index++)
        walks += automaton->states[index].ends * automaton->states[index].prefixes;
    Sampler sampler = {.arena = arena,
                       .automaton = automaton,
                       .fewest_left = NEW_ARRAY(arena, int, automaton->state_count),
                       .most = (size_t)MIN((double)most, walks)};
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        int fewest = automaton->states[index].ends ? 0 : automaton->node_count;
        EACH (next, automaton->states[index].after)
            fewest = MIN(fewest, sampler.fewest_left[*next]);
        sampler.fewest_left[index] = fewest + 1;
    }
    for (sampler.length = 1; sampler.paths.count < sampler.most; sampler.length++)
        for (int index = 0; index < automaton->state_count; index++)
            if (automaton->states[index].starts)
                sample_from(&sampler, index);
    return sampler.paths;
}

// Drops runs of paths that the conflict does not need, ever shorter ones, the longest paths first.
static Paths shrink(Arena *arena, const Problem *problem, Paths paths, Watch *watch) {
    Paths rest = {.at = NEW_ARRAY(arena, Ints, paths.count)};
    for (size_t run = paths.count; run > 1 && !watch->expired;) {
        run = (run + 1) / 2;
        for (size_t end = paths.count, start; end > 0; end = start) {
            start = end - MIN(run, end);
            rest.count = paths.count - (end - start);
            memcpy(rest.at, paths.at, start * sizeof(Ints));
            memcpy(rest.at + start, paths.at + end, (paths.count - end) * sizeof(Ints));
            if (rest.count && is_infeasible(arena, problem, rest, watch)) {
                memcpy(paths.at, rest.at, rest.count * sizeof(Ints));
                paths.count = rest.count;
            }
        }
    }
    return paths;
}

static Paths find_paths(Arena *arena, const Model *model, Watch *watch) {
    Paths paths = find_lone_path(arena, model, watch);
    if (paths.count)
        return paths;
    for (size_t most = FIRST_SAMPLE; most <= MAX_SAMPLE && !watch->expired; most *= 4) {
        paths = shortest_paths(arena, model->automaton, most);
        if (is_infeasible(arena, model->problem, paths, watch))
            return shrink(arena, model->problem, paths, watch);
        if (paths.count < most)
            break;
    }
    return (Paths){0};
}

// NULL unless it is seen to give the paths a plan.
static Resources *least_extra(Arena *arena, const Model *model, Paths paths, Watch *watch) {
    if (!paths.count || paths.count > MAX_PATHS_TO_MEND)
        return NULL;
    double *merit = NEW_ARRAY(arena, double, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        merit[node] = model->automaton->crossing[node] / model->automaton->paths;
    Problem part = problem_on_paths(arena, model->problem, paths);
    Resources *extra = formulation_mend(arena, &part, merit, watch);
    if (!extra)
        return NULL;
    part = problem_with_extra(arena, &part, extra);
    return trial_run(arena, &part, watch) == TRIAL_HAS_PLAN ? extra : NULL;
}

// Mending one conflict can bare the next. The least that mends all those met so far is the least
// for the whole problem, once that has a plan with it.
static void mend_whole(Arena *arena, const Model *model, Conflict *conflict, Watch *watch) {
    double most_work = watch->trial_work + MENDING_WORK;
    Paths met = {0};
    EACH (path, conflict->paths)
        PUSH(arena, &met, *path);
    for (Resources *extra = conflict->extra_capacity; extra;) {
        Problem roomier = problem_with_extra(arena, model->problem, extra);
        TrialResult result = trial_run(arena, &roomier, watch);
        if (result == TRIAL_HAS_PLAN) {
            conflict->extra_capacity = extra;
            conflict->extra_suffices = true;
        }
        if (result != TRIAL_INFEASIBLE || watch->trial_work > most_work)
            return;
        Paths next = find_paths(arena, model_create(arena, &roomier, model->automaton), watch);
        EACH (path, next)
            PUSH(arena, &met, *path);
        extra = next.count ? least_extra(arena, model, met, watch) : NULL;
    }
}

void conflict_find(Arena *arena, const Model *model, Conflict *conflict, Watch *watch) {
    conflict->paths = find_paths(arena, model, watch);
    conflict->extra_capacity = least_extra(arena, model, conflict->paths, watch);
    mend_whole(arena, model, conflict, watch);
}
