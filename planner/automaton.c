#include "planner/automaton.h"

#include <math.h>

#include "planner/demand.h"

enum { NONE = -1, NODES_BETWEEN_POLLS = 20000 };

// A state as the searches find it, leading away from their origins.
typedef struct {
    int node;
    bool is_origin, is_end;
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
    bool *ends;
    Future *futures;
    int *dominator;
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

static int intern_draft(Builder *builder, int node, bool is_end, const Future *future) {
    uint64_t hash = future->hash + 2 * (uint64_t)node + is_end;
    int newest =
        builder->drafts.count ? map_get(&builder->draft_by_hash, &hash, sizeof hash) : NONE;
    for (int index = newest; index != NONE; index = builder->drafts.at[index].same_hash) {
        const Draft *draft = &builder->drafts.at[index];
        if (draft->node == node && draft->is_end == is_end && has_children(builder, draft, future))
            return index;
    }
    int index = (int)builder->drafts.count;
    PUSH(builder->arena, &builder->drafts,
         (Draft){.node = node,
                 .is_end = is_end,
                 .first_child = (int)builder->draft_children.count,
                 .child_count = future->child_count,
                 .same_hash = newest});
    for (int i = future->last_child; i != NONE; i = builder->children.at[i].next)
        PUSH(builder->arena, &builder->draft_children, builder->children.at[i].draft);
    map_set(builder->arena, &builder->draft_by_hash, &hash, sizeof hash, index);
    return index;
}

static bool is_on_a_path(const Builder *builder, int index) {
    return builder->ends[index] || builder->futures[index].child_count;
}

static void add_paths(Builder *builder, const PathGraph *graph) {
    builder->children.count = 0;
    for (int index = 0; index < graph->count; index++)
        builder->futures[index] = (Future){.last_child = NONE};
    for (int index = graph->count - 1; index >= 0; index--) {
        if (!is_on_a_path(builder, index))
            continue;
        int draft = intern_draft(builder, graph->order[index], builder->ends[index],
                                 &builder->futures[index]);
        builder->drafts.at[draft].is_origin |= index == 0;
        uint64_t hash = random_mix((uint64_t)draft + 1);
        for (int i = graph->first_before[index]; i < graph->first_before[index + 1]; i++) {
            Future *parent = &builder->futures[graph->before[i]];
            PUSH(builder->arena, &builder->children, (Child){draft, parent->last_child});
            *parent = (Future){parent->hash + hash, (int)builder->children.count - 1,
                               parent->child_count + 1};
        }
    }
}

// Where paths join, the nodes passed on the way back to their common dominator have a way around.
static void mark_bypassed(Builder *builder, const PathGraph *graph, bool *bypassed) {
    for (int index = 1; index < graph->count; index++) {
        if (!is_on_a_path(builder, index))
            continue;
        int common = graph->before[graph->first_before[index]];
        for (int i = graph->first_before[index] + 1; i < graph->first_before[index + 1]; i++)
            for (int other = graph->before[i]; other != common;) {
                int *later = other > common ? &other : &common;
                bypassed[graph->order[*later]] = true;
                *later = builder->dominator[*later];
            }
        builder->dominator[index] = common;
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
        state->ends = backwards ? draft->is_origin : draft->is_end;
        *towards_origin(state, !backwards) =
            (StateList){children + draft->first_child, draft->child_count};
        EACH (child, *towards_origin(state, !backwards)) {
            StateList *list = towards_origin(&states[*child], backwards);
            list->at[list->count++] = index;
        }
    }
}

static void count_walks(Arena *arena, Automaton *automaton) {
    State *states = automaton->states;
    for (int index = 0; index < automaton->state_count; index++) {
        State *state = &states[index];
        state->prefixes = state->starts;
        EACH (previous, state->before)
            state->prefixes += states[*previous].prefixes;
        automaton->paths += state->ends ? state->prefixes : 0;
        PUSH(arena, &automaton->states_of[state->node], index);
    }
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        State *state = &states[index];
        EACH (next, state->after)
            state->onward += states[*next].ends + states[*next].onward;
        automaton->crossing[state->node] += state->prefixes * (state->ends + state->onward);
    }
}

// Whole costs add up exactly, so a search from either end finds the same paths.
static bool costs_are_whole(const Topology *topology) {
    EACH (link, topology->links)
        if (link->cost != floor(link->cost) || link->cost > 1e6)
            return false;
    return true;
}

static bool has_per_pair_state(const Segments *segments) {
    EACH (segment, *segments)
        if (segment->scope == SCOPE_PER_PAIR)
            return true;
    return false;
}

static bool search_all(Builder *builder, const Problem *problem, const Demand *demand,
                       bool *bypassed, Watch *watch) {
    Router *router = router_create(builder->arena, problem->topology);
    bool wants_bypassed = has_per_pair_state(&problem->segments);
    int since_poll = 0;
    EACH (origin, demand->origins) {
        const PathGraph *graph = router_search(router, *origin);
        demand_mark_ends(demand, graph, builder->ends);
        add_paths(builder, graph);
        if (wants_bypassed)
            mark_bypassed(builder, graph, bypassed);
        since_poll += graph->count;
        if (since_poll >= NODES_BETWEEN_POLLS && watch_expired(watch))
            return false;
        since_poll %= NODES_BETWEEN_POLLS;
    }
    return true;
}

const Automaton *automaton_build(Arena *arena, const Problem *problem, Watch *watch) {
    Arena *scratch = arena_child(arena);
    int node_count = (int)problem->topology->nodes.count;
    Demand by_source = demand_index(scratch, problem, false);
    Demand by_target = demand_index(scratch, problem, true);
    bool backwards =
        by_target.origins.count < by_source.origins.count && costs_are_whole(problem->topology);
    Builder builder = {.arena = scratch,
                       .ends = NEW_ARRAY(scratch, bool, node_count),
                       .futures = NEW_ARRAY(scratch, Future, node_count),
                       .dominator = NEW_ARRAY(scratch, int, node_count)};
    bool *bypassed = NEW_ARRAY(arena, bool, node_count);
    Automaton *automaton = NULL;
    if (search_all(&builder, problem, backwards ? &by_target : &by_source, bypassed, watch)) {
        automaton = NEW(arena, Automaton);
        *automaton = (Automaton){.states = NEW_ARRAY(arena, State, builder.drafts.count),
                                 .state_count = (int)builder.drafts.count,
                                 .node_count = node_count,
                                 .arc_count = builder.draft_children.count,
                                 .states_of = NEW_ARRAY(arena, Ints, node_count),
                                 .crossing = NEW_ARRAY(arena, double, node_count),
                                 .bypassed = bypassed};
        link_states(arena, &builder, backwards, automaton->states);
        count_walks(arena, automaton);
    }
    arena_destroy(scratch);
    return automaton;
}
