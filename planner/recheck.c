#include "planner/recheck.h"

#include <math.h>

#include "planner/demand.h"

enum { NO_COPY = -1, SEVERAL_COPIES = -2 };

// Unfinished paths that have come equally far.
typedef struct {
    Bits finished;
    int switches;
    double count;
} Cohort;

typedef struct {
    Arena *arena, *scratch;
    const Problem *problem;
    Plan *plan;
    Bits everything, tied, per_pair;
    Ints exits; // the switches at which packets may leave, ascending
    // The current source's search, by index in its order.
    const PathGraph *graph;
    bool *ends;
    double *endings; // the ways for an in-out path to end, from this switch on
    Bits *finished;  // on leaving, by every path
    int *first_cohort, *copy_met;
    VEC(Cohort) cohorts;
} Checker;

static const char *name_of(const Checker *checker, int node) {
    return checker->problem->topology->nodes.at[node].id;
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
    return NULL;
}

static const char *check_switches(Checker *checker) {
    Bits global = 0, placed = 0;
    EACH_BIT (index, checker->everything) {
        const Segment *segment = &checker->problem->segments.at[index];
        global |= segment->scope == SCOPE_GLOBAL ? bit(index) : 0;
        checker->per_pair |= segment->scope == SCOPE_PER_PAIR ? bit(index) : 0;
        checker->tied |= segment->first_switch_only ? bit(index) : 0;
    }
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

static void count_endings(Checker *checker) {
    const PathGraph *graph = checker->graph;
    memset(checker->endings, 0, graph->count * sizeof(double));
    for (int index = graph->count - 1; index >= 0; index--) {
        double endings = checker->endings[index] += checker->ends[index];
        if (endings > 0)
            for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++)
                checker->endings[graph->before[i]] += endings;
    }
}

static Bits run_at(const Checker *checker, int index, Bits finished) {
    Bits held = checker->plan->held[checker->graph->order[index]];
    return held & ~finished ? segments_run(&checker->problem->segments, held, finished) : finished;
}

static void advance_cohort(Checker *checker, int index, Cohort cohort) {
    cohort.finished = run_at(checker, index, cohort.finished);
    cohort.switches++;
    if (cohort.finished == checker->everything) {
        Plan *plan = checker->plan;
        while (plan->paths_finishing.count < (size_t)cohort.switches)
            PUSH(checker->arena, &plan->paths_finishing, 0);
        plan->paths_finishing.at[cohort.switches - 1] += cohort.count * checker->endings[index];
        return;
    }
    for (size_t i = checker->first_cohort[index]; i < checker->cohorts.count; i++) {
        Cohort *other = &checker->cohorts.at[i];
        if (other->finished == cohort.finished && other->switches == cohort.switches) {
            other->count += cohort.count;
            return;
        }
    }
    PUSH(checker->scratch, &checker->cohorts, cohort);
}

static void advance_cohorts(Checker *checker, int index) {
    const PathGraph *graph = checker->graph;
    if (index == 0)
        advance_cohort(checker, 0, (Cohort){.count = 1});
    for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++) {
        const int *range = &checker->first_cohort[graph->before[i]];
        for (int cohort = range[0]; cohort < range[1]; cohort++)
            advance_cohort(checker, index, checker->cohorts.at[cohort]);
    }
}

// Returns the index of a destination that some path reaches unfinished, or -1.
static int follow_paths(Checker *checker) {
    const PathGraph *graph = checker->graph;
    checker->cohorts.count = 0;
    for (int index = 0; index < graph->count; index++) {
        Bits arriving = index ? checker->everything : 0;
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++)
            arriving &= checker->finished[graph->before[i]];
        checker->finished[index] = arriving;
        if (!index || arriving != checker->everything) {
            checker->finished[index] = run_at(checker, index, arriving);
            if (checker->endings[index] > 0)
                advance_cohorts(checker, index);
        }
        checker->first_cohort[index + 1] = (int)checker->cohorts.count;
        if (checker->ends[index] && checker->first_cohort[index + 1] > checker->first_cohort[index])
            return index;
    }
    return -1;
}

// Returns the index of a destination whose paths meet several copies of the segment, or -1.
static int find_split_state(Checker *checker, int segment) {
    const PathGraph *graph = checker->graph;
    for (int index = 0; index < graph->count; index++) {
        int met = bits_has(checker->plan->held[graph->order[index]], segment) ? index : NO_COPY;
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++) {
            int other = checker->copy_met[graph->before[i]];
            if (other != NO_COPY && other != met)
                met = met == NO_COPY ? other : SEVERAL_COPIES;
        }
        checker->copy_met[index] = met;
        if (checker->ends[index] && met == SEVERAL_COPIES)
            return index;
    }
    return -1;
}

static const char *describe_pair(const Checker *checker, int index, const char *flaw) {
    return string_format(checker->arena, "traffic from %s to %s %s",
                         name_of(checker, checker->graph->order[0]),
                         name_of(checker, checker->graph->order[index]), flaw);
}

static const char *check_source(Checker *checker) {
    const PathGraph *graph = checker->graph;
    count_endings(checker);
    checker->plan->paths += checker->endings[0];
    int index = follow_paths(checker);
    if (index >= 0)
        return describe_pair(checker, index, "leaves segments unfinished");
    if (checker->endings[0] > 0 && !bits_include(checker->finished[0], checker->tied))
        return string_format(checker->arena, "%s does not finish what a first switch must",
                             name_of(checker, graph->order[0]));
    EACH_BIT (segment, checker->per_pair) {
        index = find_split_state(checker, segment);
        if (index >= 0)
            return describe_pair(checker, index, "meets two copies of per-pair state");
    }
    EACH (node, checker->exits) {
        index = graph->position[*node];
        if (index >= 0 && checker->finished[index] != checker->everything)
            pair_list_add(checker->arena, &checker->plan->exposed, (Pair){graph->order[0], *node});
    }
    return NULL;
}

static Ints list_exits(Arena *arena, const Problem *problem) {
    Ints exits = {0};
    for (int node = 0; node < (int)problem->topology->nodes.count; node++)
        if (problem->topology->nodes.at[node].has_hosts)
            PUSH(arena, &exits, node);
    if (exits.count)
        return exits;
    EACH (flow, problem->traffic.flows) {
        EACH (node, flow->from)
            PUSH(arena, &exits, *node);
        EACH (node, flow->to)
            PUSH(arena, &exits, *node);
    }
    ints_sort_unique(&exits);
    return exits;
}

static const char *check_routes(Checker *checker) {
    Demand demand = demand_index(checker->scratch, checker->problem, false);
    Router *router = router_create(checker->scratch, checker->problem->topology);
    EACH (source, demand.origins) {
        checker->graph = router_search(router, *source);
        demand_mark_ends(&demand, checker->graph, checker->ends);
        const char *flaw = check_source(checker);
        if (flaw)
            return flaw;
    }
    return NULL;
}

static void add_up_cost(Plan *plan, Weights weights) {
    double hops = 0;
    for (size_t i = 0; i < plan->paths_finishing.count; i++)
        hops += (double)(i + 1) * plan->paths_finishing.at[i];
    plan->mean_hops = hops / plan->paths;
    plan->cost = weights.copies * plan->copies + weights.resources * plan->resource_units +
                 weights.hops * plan->mean_hops;
}

const char *recheck_plan(Arena *arena, const Problem *problem, Plan *plan) {
    Arena *scratch = arena_child(arena);
    size_t node_count = problem->topology->nodes.count;
    Checker checker = {.arena = arena,
                       .scratch = scratch,
                       .problem = problem,
                       .plan = plan,
                       .everything = bits_below((int)problem->segments.count),
                       .exits = list_exits(scratch, problem),
                       .ends = NEW_ARRAY(scratch, bool, node_count),
                       .endings = NEW_ARRAY(scratch, double, node_count),
                       .finished = NEW_ARRAY(scratch, Bits, node_count),
                       .first_cohort = NEW_ARRAY(scratch, int, node_count + 1),
                       .copy_met = NEW_ARRAY(scratch, int, node_count)};
    plan->paths = 0;
    const char *flaw = check_switches(&checker);
    flaw = flaw ? flaw : check_routes(&checker);
    if (!flaw)
        add_up_cost(plan, problem->weights);
    arena_destroy(scratch);
    return flaw;
}

double recheck_estimate_seconds(Arena *arena, const Problem *problem) {
    static const double CHECK_TO_SEARCH = 2.5;
    Demand demand = demand_index(arena, problem, false);
    Router *router = router_create(arena, problem->topology);
    double quickest = INFINITY;
    for (size_t i = 0; i < MIN(demand.origins.count, 3); i++) {
        double start = clock_seconds();
        router_search(router, demand.origins.at[i]);
        double seconds = clock_seconds() - start;
        quickest = MIN(quickest, seconds);
    }
    return CHECK_TO_SEARCH * quickest * (double)demand.origins.count;
}
