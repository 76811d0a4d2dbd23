#include "planner/automaton.h"

#include "planner/bypass.h"
#include "planner/survey.h"
#include "planner/unfold.h"

enum { NONE = -1, NODES_BETWEEN_POLLS = 4000 };

// A state as the searches find it, leading away from their origins.
typedef struct {
    int node;
    bool is_origin, is_end;
    double weight;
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
} Future;

typedef struct {
    Arena *arena;
    VEC(Draft) drafts;
    Ints draft_children;
    Map draft_by_hash;
    uint64_t comparisons;
    // The current search, by index in its order.
    VEC(Future) futures;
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

static int intern_draft(Builder *builder, const InOutPaths *paths, int step) {
    const Future *future = &builder->futures.at[step];
    int node = paths->graph.order[step];
    bool is_end = paths->ends[step];
    double weight = paths->weights[step];
    uint64_t hash;
    memcpy(&hash, &weight, sizeof hash);
    hash += future->hash + 2 * (uint64_t)node + is_end;
    int newest =
        builder->drafts.count ? map_get(&builder->draft_by_hash, &hash, sizeof hash) : NONE;
    for (int index = newest; index != NONE; index = builder->drafts.at[index].same_hash) {
        const Draft *draft = &builder->drafts.at[index];
        if (draft->node == node && draft->is_end == is_end && draft->weight == weight &&
            has_children(builder, draft, future))
            return index;
    }
    int index = (int)builder->drafts.count;
    PUSH(builder->arena, &builder->drafts,
         (Draft){.node = node,
                 .is_end = is_end,
                 .weight = weight,
                 .first_child = (int)builder->draft_children.count,
                 .child_count = future->child_count,
                 .same_hash = newest});
    for (int i = future->last_child; i != NONE; i = builder->children.at[i].next)
        PUSH(builder->arena, &builder->draft_children, builder->children.at[i].draft);
    map_set(builder->arena, &builder->draft_by_hash, &hash, sizeof hash, index);
    return index;
}

static void add_paths(Builder *builder, const InOutPaths *paths) {
    const PathGraph *graph = &paths->graph;
    builder->children.count = builder->futures.count = 0;
    for (int index = 0; index < graph->count; index++)
        PUSH(builder->arena, &builder->futures, (Future){.last_child = NONE});
    for (int index = graph->count - 1; index >= 0; index--) {
        if (!paths->ends[index] && !builder->futures.at[index].child_count)
            continue;
        int draft = intern_draft(builder, paths, index);
        builder->drafts.at[draft].is_origin |= index == 0;
        uint64_t hash = random_mix((uint64_t)draft + 1);
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++) {
            Future *parent = &builder->futures.at[graph->before[i]];
            PUSH(builder->arena, &builder->children, (Child){draft, parent->last_child});
            *parent = (Future){parent->hash + hash, (int)builder->children.count - 1,
                               parent->child_count + 1};
        }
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
        state->starts = backwards ? draft->is_end : draft->is_origin;
        state->is_due = state->ends = backwards ? draft->is_origin : draft->is_end;
        state->weight = backwards ? state->ends : draft->weight;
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

static void count_paths(Arena *scratch, Automaton *automaton) {
    double *endings = NEW_ARRAY(scratch, double, automaton->state_count);
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        const State *state = &automaton->states[index];
        endings[index] = state->ends;
        EACH (next, state->after)
            endings[index] += endings[*next];
        automaton->paths += state->prefixes * state->ends;
        automaton->volume += state->prefixes * state->weight;
        automaton->crossing[state->node] += state->prefixes * endings[index];
        automaton->load[state->node] += state->prefixes * (state->weight + state->onward);
    }
}

static bool has_per_pair_state(const Segments *segments) {
    EACH (segment, *segments)
        if (segment->scope == SCOPE_PER_PAIR)
            return true;
    return false;
}

// `bypasses` may be NULL.
static bool search_all(Builder *builder, Routes *routes, Bypasses *bypasses, Watch *watch) {
    const Ints *origins = routes_sources(routes);
    int since_poll = 0;
    EACH (origin, *origins) {
        const InOutPaths *paths = routes_from(routes, *origin);
        if (!paths)
            return false;
        add_paths(builder, paths);
        if (bypasses)
            bypasses_add(bypasses, paths);
        since_poll += paths->graph.count;
        if (since_poll >= NODES_BETWEEN_POLLS && watch_expired(watch))
            return false;
        since_poll %= NODES_BETWEEN_POLLS;
    }
    return true;
}

const Automaton *automaton_build(Arena *arena, const Problem *problem, Watch *watch) {
    Arena *scratch = arena_child(arena);
    int node_count = (int)problem->topology->nodes.count;
    Survey survey = survey_create(scratch, problem);
    Builder builder = {.arena = scratch};
    Bypasses *bypasses = has_per_pair_state(&problem->segments)
                             ? bypasses_create(scratch, node_count, &problem->traffic.routing)
                             : NULL;
    Automaton *automaton = NULL;
    if (search_all(&builder, survey.routes, bypasses, watch)) {
        automaton = NEW(arena, Automaton);
        *automaton = (Automaton){.states = NEW_ARRAY(arena, State, builder.drafts.count),
                                 .state_count = (int)builder.drafts.count,
                                 .node_count = node_count,
                                 .crossing = NEW_ARRAY(arena, double, node_count),
                                 .load = NEW_ARRAY(arena, double, node_count),
                                 .is_ingress = survey_ingress(arena, problem),
                                 .bypassed = NEW_ARRAY(arena, bool, node_count)};
        link_states(arena, &builder, survey.backwards, automaton->states);
        automaton_index(arena, automaton);
        count_paths(scratch, automaton);
        if (bypasses)
            bypasses_mark(bypasses, automaton->bypassed);
    }
    arena_destroy(scratch);
    return automaton && problem->max_hops ? unfold_to_depth(arena, automaton, problem->max_hops)
                                          : automaton;
}
