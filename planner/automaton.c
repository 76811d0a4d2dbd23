#include "planner/automaton.h"

#include "planner/bypass.h"
#include "planner/survey.h"
#include "planner/unfold.h"

enum { NONE = -1, NODES_BETWEEN_POLLS = 4000, MOST_REMEMBERED = 1 << 21 };

// A state as the searches find it, leading away from their origins.
typedef struct {
    int node, duty, waiver;
    bool is_origin, is_end;
    bool is_around_failure; // of an origin. Such paths weigh nothing, so they share no draft with
                            // others.
    double weight;
    uint64_t hash;
    int first_child, child_count;
    int same_hash;    // an earlier draft with the same hash, or NONE
    uint64_t seen_in; // the last comparison that marked it
} Draft;

typedef struct {
    int draft, next;
} Child;

// What lies beyond one node of the current search.
typedef struct {
    uint64_t hash; // of the children, in any order
    int last_child, child_count;
    double paths, volume; // the ways to end, here or later
} Future;

// What leads to one node of the current search.
typedef struct {
    double walks;
    bool goes_on; // some walk leaves it that still needs states
} Past;

typedef struct {
    Arena *arena;
    Automaton *automaton;
    Watch *watch;
    int since_poll;
    Bypasses *bypasses;
    // By duty, for global state. They count the paths around failures too.
    double *paths, **crossing;
    Waivers waivers;
    Map waiver_by_pair;
    bool cuts_at_ends;
    VEC(Draft) drafts;
    Ints draft_children;
    Map draft_by_hash;
    // [row * node count + node]. Searches from nearby origins mostly find the same again, if they
    // have the same ends. So searches for one pair take a row by its destination.
    int *latest_draft;
    int row, row_count;
    uint64_t comparisons;
    // The current search.
    Batch batch;
    int waiver;
    // By index in its order.
    Future *futures;
    Past *pasts;
    int room; // of those
    VEC(Child) children;
} Builder;

static bool has_children(Builder *builder, const Draft *draft, const Future *future) {
    if (draft->child_count != future->child_count)
        return false;
    uint64_t mark = ++builder->comparisons;
    for (int i = 0; i < draft->child_count; i++)
        builder->drafts.at[builder->draft_children.at[draft->first_child + i]].seen_in = mark;
    for (int i = future->last_child; i != NONE; i = builder->children.at[i].next)
        if (builder->drafts.at[builder->children.at[i].draft].seen_in != mark)
            return false;
    return true;
}

static bool are_alike(Builder *builder, int index, const Draft *wanted, const Future *future) {
    const Draft *draft = &builder->drafts.at[index];
    return draft->hash == wanted->hash && draft->node == wanted->node &&
           draft->duty == wanted->duty && draft->waiver == wanted->waiver &&
           draft->is_end == wanted->is_end && draft->weight == wanted->weight &&
           has_children(builder, draft, future);
}

static int find_or_add(Builder *builder, Draft wanted, const Future *future) {
    wanted.same_hash = map_get(&builder->draft_by_hash, &wanted.hash, sizeof wanted.hash);
    for (int index = wanted.same_hash; index != NONE; index = builder->drafts.at[index].same_hash)
        if (are_alike(builder, index, &wanted, future))
            return index;
    int index = (int)builder->drafts.count;
    wanted.first_child = (int)builder->draft_children.count;
    wanted.child_count = future->child_count;
    PUSH(builder->arena, &builder->drafts, wanted);
    for (int i = future->last_child; i != NONE; i = builder->children.at[i].next)
        PUSH(builder->arena, &builder->draft_children, builder->children.at[i].draft);
    map_set(builder->arena, &builder->draft_by_hash, &wanted.hash, sizeof wanted.hash, index);
    return index;
}

static double weight_of(const Builder *builder, int step) {
    return builder->batch.failure ? 0 : builder->batch.paths->weights[step];
}

static int intern_draft(Builder *builder, const InOutPaths *paths, int step) {
    const Future *future = &builder->futures[step];
    Draft wanted = {.node = paths->graph.order[step],
                    .duty = builder->batch.duty,
                    .waiver = step ? NONE : builder->waiver,
                    .is_end = paths->ends[step]};
    wanted.weight =
        wanted.is_end && builder->cuts_at_ends ? future->volume : weight_of(builder, step);
    memcpy(&wanted.hash, &wanted.weight, sizeof wanted.hash);
    wanted.hash += future->hash + 2 * (uint64_t)wanted.node + wanted.is_end +
                   ((uint64_t)(wanted.duty + wanted.waiver) << 32);
    int *latest =
        &builder->latest_draft[builder->row * builder->automaton->node_count + wanted.node];
    if (*latest == NONE || !are_alike(builder, *latest, &wanted, future))
        *latest = find_or_add(builder, wanted, future);
    return *latest;
}

static void make_room(Builder *builder, int steps) {
    builder->futures = NEW_ARRAY(builder->arena, Future, steps);
    builder->pasts = NEW_ARRAY(builder->arena, Past, steps);
    builder->room = steps;
}

static void look_back(Builder *builder, const InOutPaths *paths) {
    const PathGraph *graph = &paths->graph;
    if (graph->count > builder->room)
        make_room(builder, 2 * graph->count);
    builder->children.count = 0;
    for (int step = 0; step < graph->count; step++) {
        Past past = {!step, !step};
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++) {
            past.walks += builder->pasts[graph->before[i]].walks;
            past.goes_on |= builder->pasts[graph->before[i]].goes_on;
        }
        past.goes_on &= !(builder->cuts_at_ends && paths->ends[step]);
        builder->pasts[step] = past;
        builder->futures[step] = (Future){
            .last_child = NONE, .paths = paths->ends[step], .volume = weight_of(builder, step)};
    }
}

static void add_step(Builder *builder, const InOutPaths *paths, int step) {
    const PathGraph *graph = &paths->graph;
    Future own = builder->futures[step];
    int draft = step ? NONE : intern_draft(builder, paths, step);
    uint64_t hash = 0;
    for (int i = graph->first_before[step], end = graph->first_before[step + 1]; i < end; i++) {
        Future *parent = &builder->futures[graph->before[i]];
        parent->paths += own.paths;
        parent->volume += own.volume;
        if (!builder->pasts[graph->before[i]].goes_on)
            continue;
        if (draft == NONE) {
            draft = intern_draft(builder, paths, step);
            hash = random_mix((uint64_t)draft + 1);
        }
        PUSH(builder->arena, &builder->children, (Child){draft, parent->last_child});
        parent->hash += hash;
        parent->last_child = (int)builder->children.count - 1;
        parent->child_count++;
    }
    if (!step) {
        builder->drafts.at[draft].is_origin = true;
        builder->drafts.at[draft].is_around_failure = builder->batch.failure;
    }
}

static void add_paths(Builder *builder, Batch batch) {
    Automaton *automaton = builder->automaton;
    const InOutPaths *paths = batch.paths;
    double *crossing = builder->crossing[batch.duty];
    builder->batch = batch;
    look_back(builder, paths);
    for (int step = paths->graph.count - 1; step >= 0; step--) {
        const Future *future = &builder->futures[step];
        if (future->paths == 0)
            continue;
        int node = paths->graph.order[step];
        double through = builder->pasts[step].walks * future->paths;
        if (crossing)
            crossing[node] += through;
        automaton->crossing[node] += batch.failure ? 0 : through;
        automaton->load[node] += builder->pasts[step].walks * future->volume;
        add_step(builder, paths, step);
    }
    Future all = builder->futures[0];
    builder->paths[batch.duty] += all.paths;
    automaton->volume += all.volume;
    if (!batch.failure && all.paths > 0) {
        automaton->paths += all.paths;
        automaton->routed |= 1 << automaton->duties.at[batch.duty].tenant;
    }
}

static StateList *towards_origin(State *state, bool backwards) {
    return backwards ? &state->after : &state->before;
}

// Drafts come after their children, which is the order of states only for backward searches.
static void link_states(Arena *arena, const Builder *builder, bool backwards, State *states) {
    int count = (int)builder->drafts.count;
    int *children = NEW_ARRAY(arena, int, builder->draft_children.count);
    int *parents = NEW_ARRAY(arena, int, builder->draft_children.count);
    for (size_t i = 0; i < builder->draft_children.count; i++) {
        int draft = builder->draft_children.at[i];
        children[i] = backwards ? draft : count - 1 - draft;
        towards_origin(&states[children[i]], backwards)->count++;
    }
    for (int index = 0; index < count; index++) {
        StateList *list = towards_origin(&states[index], backwards);
        list->at = parents;
        parents += list->count;
        list->count = 0;
    }
    for (int index = 0; index < count; index++) {
        const Draft *draft = &builder->drafts.at[backwards ? index : count - 1 - index];
        State *state = &states[index];
        state->node = draft->node;
        state->duty = draft->duty;
        state->waiver = draft->waiver;
        state->starts = backwards ? draft->is_end : draft->is_origin;
        state->is_due = state->ends = backwards ? draft->is_origin : draft->is_end;
        state->weight = backwards ? state->ends && !draft->is_around_failure : draft->weight;
        *towards_origin(state, !backwards) =
            (StateList){children + draft->first_child, draft->child_count};
        EACH (child, *towards_origin(state, !backwards)) {
            StateList *list = towards_origin(&states[*child], backwards);
            list->at[list->count++] = index;
        }
    }
}

void automaton_index(Arena *arena, Automaton *automaton) {
    State *states = automaton->states;
    automaton->states_of = NEW_ARRAY(arena, Ints, automaton->node_count);
    automaton->arc_count = 0;
    for (int index = 0; index < automaton->state_count; index++) {
        State *state = &states[index];
        state->prefixes = state->starts;
        EACH (previous, state->before)
            state->prefixes += states[*previous].prefixes;
        automaton->arc_count += state->before.count;
        PUSH(arena, &automaton->states_of[state->node], index);
    }
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        State *state = &states[index];
        state->onward = 0;
        EACH (next, state->after)
            state->onward += states[*next].weight + states[*next].onward;
    }
}

static bool goes_on(Builder *builder, int steps) {
    builder->since_poll += steps;
    if (builder->since_poll < NODES_BETWEEN_POLLS)
        return true;
    builder->since_poll = 0;
    return !watch_expired(builder->watch);
}

static bool has_expired(void *watch) {
    return watch_expired(watch);
}

static bool add_batch(void *context, Batch batch) {
    Builder *builder = context;
    add_paths(builder, batch);
    bypasses_add(builder->bypasses, batch);
    return goes_on(builder, batch.paths->graph.count);
}

static bool add_pair(Builder *builder, Batch batch, int end) {
    Arena *scratch = arena_child(builder->arena);
    const InOutPaths *all = batch.paths;
    Waiver waiver = {builder->automaton->duties.at[batch.duty].tenant,
                     {all->graph.order[0], all->graph.order[end]},
                     1};
    int key[] = {waiver.tenant, waiver.pair.from, waiver.pair.to};
    int fresh = (int)builder->waivers.count;
    builder->waiver = map_intern(builder->arena, &builder->waiver_by_pair, key, sizeof key, fresh);
    builder->row = waiver.pair.to % builder->row_count;
    batch.paths = in_out_paths_to(scratch, all, end);
    add_paths(builder, batch);
    int steps = batch.paths->graph.count;
    if (batch.failure) // if it is new, `min_switches` leaves it out of the whole network
        waiver.demand = 0;
    else if (all->has_demands)
        waiver.demand = all->weights[end] * builder->pasts[steps - 1].walks;
    if (builder->waiver == fresh)
        PUSH(builder->arena, &builder->waivers, waiver);
    arena_destroy(scratch);
    return goes_on(builder, steps);
}

static bool add_batch_by_pair(void *context, Batch batch) {
    for (int step = 0; step < batch.paths->graph.count; step++)
        if (batch.paths->ends[step] && !add_pair(context, batch, step))
            return false;
    return goes_on(context, batch.paths->graph.count);
}

// The one copy of global state must be on all the paths that need it.
static void rule_out_for_global(const Builder *builder, Bits global) {
    Automaton *automaton = builder->automaton;
    for (size_t duty = 0; duty < automaton->duties.count; duty++)
        for (int node = 0; builder->crossing[duty] && node < automaton->node_count; node++)
            if (builder->crossing[duty][node] < builder->paths[duty] * (1 - 1e-9))
                automaton->unsuited[node] |= global & automaton->duties.at[duty].segments;
}

static void finish(Arena *arena, const Builder *builder, bool backwards) {
    Automaton *automaton = builder->automaton;
    automaton->state_count = (int)builder->drafts.count;
    automaton->states = NEW_ARRAY(arena, State, builder->drafts.count);
    link_states(arena, builder, backwards, automaton->states);
    automaton_index(arena, automaton);
    EACH (waiver, builder->waivers)
        PUSH(arena, &automaton->waivers, *waiver);
}

static const Automaton *build(Arena *arena, const Problem *problem, bool is_waivable,
                              Watch *watch) {
    Survey survey = survey_create(arena, problem);
    survey.backwards &= !is_waivable;
    survey.poll = (RoutingPoll){has_expired, watch};
    Arena *scratch = arena_child(arena);
    int node_count = (int)problem->topology->nodes.count;
    Bits global = problem_scoped_segments(problem, SCOPE_GLOBAL);
    Automaton *automaton = NEW(arena, Automaton);
    *automaton = (Automaton){.node_count = node_count,
                             .crossing = NEW_ARRAY(arena, double, node_count),
                             .load = NEW_ARRAY(arena, double, node_count),
                             .admitted = problem_wanted(arena, problem, ALL_TENANTS),
                             .unsuited = NEW_ARRAY(arena, Bits, node_count),
                             .duties = survey.duties};
    int rows = is_waivable ? MAX(MIN(node_count, MOST_REMEMBERED / node_count), 1) : 1;
    Builder builder = {.arena = scratch,
                       .automaton = automaton,
                       .watch = watch,
                       .bypasses = bypasses_create(scratch, &survey, automaton->unsuited),
                       .paths = NEW_ARRAY(scratch, double, survey.duties.count),
                       .crossing = NEW_ARRAY(scratch, double *, survey.duties.count),
                       .waiver = NONE,
                       .latest_draft = ints_filled(scratch, (size_t)rows * node_count, NONE),
                       .row_count = rows,
                       .cuts_at_ends = !survey.backwards && !global &&
                                       !problem_scoped_segments(problem, SCOPE_PER_PAIR)};
    for (size_t duty = 0; !is_waivable && duty < survey.duties.count; duty++)
        if (global & survey.duties.at[duty].segments)
            builder.crossing[duty] = NEW_ARRAY(scratch, double, node_count);
    make_room(&builder, 1);
    bool is_complete =
        survey_walk(scratch, &survey, is_waivable ? add_batch_by_pair : add_batch, &builder);
    if (is_complete) {
        finish(arena, &builder, survey.backwards);
        rule_out_for_global(&builder, global);
    }
    arena_destroy(scratch);
    if (!is_complete)
        return NULL;
    return problem->max_hops ? unfold_to_depth(arena, automaton, problem->max_hops) : automaton;
}

const Automaton *automaton_build(Arena *arena, const Problem *problem, Watch *watch) {
    return build(arena, problem, false, watch);
}

const Automaton *automaton_build_waivable(Arena *arena, const Problem *problem, Watch *watch) {
    return build(arena, problem, true, watch);
}
