#include "planner/recheck.h"

#include "planner/header.h"
#include "planner/survey.h"
#include "topologies/symmetry.h"

enum { NONE = -1, NO_COPY = -1, SEVERAL_COPIES = -2 };

// Unfinished paths that have come equally far.
typedef struct {
    Bits finished;
    int switches;
    int next; // at the same step, or NONE
    double count;
} Cohort;

// Paths, by their number and by their weights in all.
typedef struct {
    double count, weight;
} Amount;

// What is known of one step of the current search.
typedef struct {
    double walks;  // from the search's origin
    Amount beyond; // the ways to reach the far end of an in-out path
    int first_cohort, copy_met;
} Step;

typedef struct {
    Arena *arena, *scratch;
    const Problem *problem;
    Plan *plan;
    Survey survey;
    Bits tied, per_pair;
    const char *flaw;
    double *delay;                // by node: the latency of its copies
    double volume, hops, latency; // weighted sums over the paths
    Map copy_by_pair;             // where per-pair state is, for pairs seen in one direction
    bool is_symmetric;            // the routing
    // The current search.
    bool backwards;
    int failure;  // as in Batch: only the whole network's paths count in the figures
    Bits skipped; // the segments that its paths need not finish
    const InOutPaths *paths;
    Step *steps;
    VEC(Cohort) cohorts;
    int step_room;
    int too_late_at; // a step at which paths reach `max_hops` unfinished, or NONE
} Checker;

static const char *name_of(const Checker *checker, int node) {
    return checker->problem->topology->nodes.at[node].id;
}

static const char *check_shares(const Checker *checker, int node) {
    const Problem *problem = checker->problem;
    EACH (tenant, problem->tenants)
        EACH (share, tenant->share) {
            double used = 0;
            EACH_BIT (index, checker->plan->held[node] & tenant->segments)
                used += resources_amount(&problem->segments.at[index].needs, share->name);
            if (!amount_fits(used, share->amount *
                                       resources_amount(&problem->capacity[node], share->name)))
                return string_format(checker->arena, "%s takes more than its share of %s on %s",
                                     tenant->name, share->name, name_of(checker, node));
        }
    return NULL;
}

static const char *check_switch(Checker *checker, int node) {
    const Problem *problem = checker->problem;
    Plan *plan = checker->plan;
    Resources used = {0};
    EACH_BIT (index, plan->held[node]) {
        const Segment *segment = &problem->segments.at[index];
        if (!bits_include(plan->held[node], segment->together))
            return string_format(checker->arena, "%s holds segment %d without its group",
                                 name_of(checker, node), segment->id);
        if (problem->topology->nodes.at[node].is_passive ||
            (problem->barred && bits_has(problem->barred[node], index)))
            return string_format(checker->arena, "%s may not hold segment %d",
                                 name_of(checker, node), segment->id);
        if (problem->latency)
            checker->delay[node] += problem->latency[node * problem->segments.count + index];
        EACH (need, segment->needs)
            resources_add(checker->scratch, &used, need->name, need->amount);
    }
    EACH (use, used) {
        if (!amount_fits(use->amount, resources_amount(&problem->capacity[node], use->name)))
            return string_format(checker->arena, "%s has too little %s", name_of(checker, node),
                                 use->name);
        plan->resource_units += use->amount;
    }
    plan->copies += bits_count(plan->held[node]);
    plan->switches_used += plan->held[node] != 0;
    return check_shares(checker, node);
}

static const char *check_switches(Checker *checker) {
    Bits global = problem_scoped_segments(checker->problem, SCOPE_GLOBAL), placed = 0;
    for (int node = 0; node < (int)checker->problem->topology->nodes.count; node++) {
        const char *flaw = check_switch(checker, node);
        if (flaw)
            return flaw;
        if (checker->plan->held[node] & placed & global)
            return string_format(checker->arena, "%s holds a second copy of global state",
                                 name_of(checker, node));
        placed |= checker->plan->held[node];
    }
    return NULL;
}

static const char *check_header(const Checker *checker) {
    const Problem *problem = checker->problem;
    if (!header_is_tight(&problem->header))
        return NULL;
    const Bits *admitted = problem_wanted(checker->scratch, problem, ALL_TENANTS);
    HeaderTrail trail =
        header_find_overflow(checker->scratch, problem, admitted, checker->plan->held);
    return trail.count ? string_format(checker->arena, "%s can send too large a header",
                                       name_of(checker, trail.at[0].node))
                       : NULL;
}

static void count_paths(Checker *checker) {
    const InOutPaths *paths = checker->paths;
    const PathGraph *graph = &paths->graph;
    bool needs_walks = checker->backwards || checker->problem->latency;
    if (graph->count > checker->step_room) {
        checker->step_room = 2 * graph->count;
        checker->steps = NEW_ARRAY(checker->scratch, Step, checker->step_room);
    }
    checker->cohorts.count = 0;
    for (int index = 0; index < graph->count; index++) {
        Step step = {!index, {paths->ends[index], paths->weights[index]}, NONE, NO_COPY};
        for (int i = graph->first_before[index]; needs_walks && i < graph->first_before[index + 1];
             i++)
            step.walks += checker->steps[graph->before[i]].walks;
        checker->steps[index] = step;
    }
    Step *steps = checker->steps;
    for (int index = graph->count - 1; index >= 0; index--) {
        Amount beyond = steps[index].beyond;
        for (int i = graph->first_before[index], end = graph->first_before[index + 1]; i < end;
             i++) {
            steps[graph->before[i]].beyond.count += beyond.count;
            steps[graph->before[i]].beyond.weight += beyond.weight;
        }
        if (!checker->failure)
            checker->latency +=
                steps[index].walks * beyond.weight * checker->delay[graph->order[index]];
    }
    if (checker->failure)
        return;
    checker->plan->paths += steps[0].beyond.count;
    checker->volume += steps[0].beyond.weight;
}

static void finish_cohort(Checker *checker, const Step *step, Cohort cohort) {
    Amount onward = checker->backwards ? (Amount){step->walks, step->walks} : step->beyond;
    Plan *plan = checker->plan;
    while (plan->paths_finishing.count < (size_t)cohort.switches)
        PUSH(checker->arena, &plan->paths_finishing, 0);
    plan->paths_finishing.at[cohort.switches - 1] += cohort.count * onward.count;
    checker->hops += cohort.switches * cohort.count * onward.weight;
}

static void advance_cohort(Checker *checker, int index, Cohort cohort) {
    Step *step = &checker->steps[index];
    if (step->beyond.count == 0)
        return;
    Bits held = checker->plan->held[checker->paths->graph.order[index]];
    if (held & ~cohort.finished)
        cohort.finished = segments_run(&checker->problem->segments, held, cohort.finished);
    cohort.switches++;
    if (cohort.finished == ~(Bits)0) {
        if (!checker->failure)
            finish_cohort(checker, step, cohort);
        return;
    }
    if (cohort.switches == checker->problem->max_hops ||
        (cohort.switches == 1 && !bits_include(cohort.finished, checker->tied)))
        checker->too_late_at = index;
    for (int i = step->first_cohort; i != NONE; i = checker->cohorts.at[i].next) {
        Cohort *other = &checker->cohorts.at[i];
        if (other->finished == cohort.finished && other->switches == cohort.switches) {
            other->count += cohort.count;
            return;
        }
    }
    cohort.next = step->first_cohort;
    step->first_cohort = (int)checker->cohorts.count;
    PUSH(checker->scratch, &checker->cohorts, cohort);
}

static void advance_cohorts(Checker *checker, int from, int to) {
    for (int i = checker->steps[from].first_cohort; i != NONE; i = checker->cohorts.at[i].next)
        advance_cohort(checker, to, checker->cohorts.at[i]);
}

// These return a step at which a path ends unfinished, or NONE.
static int follow_from_origin(Checker *checker) {
    const PathGraph *graph = &checker->paths->graph;
    advance_cohort(checker, 0, (Cohort){.finished = checker->skipped, .count = 1});
    for (int index = 0, last_unfinished = 0; index < graph->count; index++) {
        for (int i = graph->first_before[index], end = graph->first_before[index + 1]; i < end; i++)
            if (graph->before[i] <= last_unfinished)
                advance_cohorts(checker, graph->before[i], index);
        if (checker->steps[index].first_cohort == NONE)
            continue;
        if (checker->paths->ends[index])
            return index;
        last_unfinished = index;
    }
    return NONE;
}

static int follow_to_origin(Checker *checker) {
    const PathGraph *graph = &checker->paths->graph;
    for (int index = graph->count - 1; index >= 0; index--) {
        if (checker->paths->ends[index])
            advance_cohort(checker, index, (Cohort){.finished = checker->skipped, .count = 1});
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++)
            advance_cohorts(checker, index, graph->before[i]);
    }
    return checker->steps[0].first_cohort == NONE ? NONE : 0;
}

// Whether the pair's other direction, if it has been seen, met the same copy.
static bool matches_way_back(Checker *checker, int segment, int index) {
    if (checker->is_symmetric)
        return true;
    const int *order = checker->paths->graph.order;
    int key[] = {segment, checker->failure, MIN(order[0], order[index]),
                 MAX(order[0], order[index])};
    int copy = checker->steps[index].copy_met;
    return map_intern(checker->scratch, &checker->copy_by_pair, key, sizeof key, copy) == copy;
}

// Returns a step at which paths end that meet several copies of the segment, or NONE.
static int find_split_state(Checker *checker, int segment) {
    const PathGraph *graph = &checker->paths->graph;
    for (int index = 0; index < graph->count; index++) {
        int node = graph->order[index];
        int met = bits_has(checker->plan->held[node], segment) ? node : NO_COPY;
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++) {
            int other = checker->steps[graph->before[i]].copy_met;
            if (other != NO_COPY && other != met)
                met = met == NO_COPY ? other : SEVERAL_COPIES;
        }
        checker->steps[index].copy_met = met;
        if (checker->paths->ends[index] &&
            (met == SEVERAL_COPIES || !matches_way_back(checker, segment, index)))
            return index;
    }
    return NONE;
}

static const char *describe(const Checker *checker, const char *flaw, int index) {
    const int *order = checker->paths->graph.order;
    return string_format(checker->arena, "traffic %s %s %s %s", checker->backwards ? "to" : "from",
                         name_of(checker, order[0]), flaw, name_of(checker, order[index]));
}

static const char *check_origin(Checker *checker) {
    count_paths(checker);
    int index = checker->backwards ? follow_to_origin(checker) : follow_from_origin(checker);
    if (index != NONE)
        return describe(checker, "leaves with segments unfinished at", index);
    if (checker->too_late_at != NONE)
        return describe(checker, "has not finished what it must by", checker->too_late_at);
    EACH_BIT (segment, checker->per_pair & ~checker->skipped) {
        index = find_split_state(checker, segment);
        if (index != NONE)
            return describe(checker, "meets two copies of the state that it shares with", index);
    }
    return NULL;
}

static bool check_batch(void *context, Batch batch) {
    Checker *checker = context;
    checker->paths = batch.paths;
    checker->skipped = ~checker->survey.duties.at[batch.duty].segments;
    checker->failure = batch.failure;
    checker->flaw = check_origin(checker);
    return !checker->flaw;
}

static const char *check_routes(Checker *checker) {
    checker->survey = survey_create(checker->scratch, checker->problem);
    checker->backwards = checker->survey.backwards;
    if (survey_walk(checker->scratch, &checker->survey, check_batch, checker))
        return NULL;
    return checker->flaw ? checker->flaw : "there are too many paths";
}

static void add_up_cost(const Checker *checker) {
    Plan *plan = checker->plan;
    Weights weights = checker->problem->weights;
    plan->mean_hops = checker->hops / checker->volume;
    plan->mean_latency = checker->latency / checker->volume;
    plan->cost = weights.copies * plan->copies + weights.resources * plan->resource_units +
                 weights.hops * plan->mean_hops + weights.latency * plan->mean_latency;
}

const char *recheck_plan(Arena *arena, const Problem *problem, Plan *plan) {
    Arena *scratch = arena_child(arena);
    Checker checker = {.arena = arena,
                       .scratch = scratch,
                       .problem = problem,
                       .is_symmetric =
                           routing_is_symmetric(&problem->traffic.routing, problem->topology),
                       .plan = plan,
                       .per_pair = problem_scoped_segments(problem, SCOPE_PER_PAIR),
                       .tied = problem_tied_segments(problem),
                       .delay = NEW_ARRAY(scratch, double, problem->topology->nodes.count),
                       .steps = NEW(scratch, Step),
                       .step_room = 1,
                       .cohorts = {NEW(scratch, Cohort), 0, 1},
                       .too_late_at = NONE};
    plan->paths = 0;
    const char *flaw = check_switches(&checker);
    flaw = flaw ? flaw : check_header(&checker);
    flaw = flaw ? flaw : check_routes(&checker);
    if (!flaw)
        add_up_cost(&checker);
    arena_destroy(scratch);
    return flaw;
}
