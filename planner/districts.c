#include "planner/districts.h"

enum { NONE = -1, FEWEST_DISTRICTS = 8, SMALLEST_DISTRICT = 32, FIRST_LIMIT = 64, LIMIT_STEP = 4 };
// Districts on a switch, in the mean. With more, as when all talk to all, each is nearly the whole.
enum { MOST_OVERLAP = 4 };
static const double MOST_ON_BACKBONE = 0.25;

// Groups of nodes, as a forest.
typedef struct {
    int *parent; // NONE on the backbone, and for nodes that have not been taken yet
    int *size;   // of a root's group
} Groups;

static void list_neighbouring_roots(Arena *arena, const Automaton *automaton, Groups *groups,
                                    int node, Ints *roots) {
    roots->count = 0;
    EACH (index, automaton->states_of[node]) {
        StateList sides[] = {automaton->states[*index].before, automaton->states[*index].after};
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            EACH (other, sides[side])
                if (groups->parent[automaton->states[*other].node] != NONE)
                    PUSH(arena, roots, ints_root(groups->parent, automaton->states[*other].node));
    }
    ints_sort_unique(roots);
}

// A node joins its quieter neighbours unless that makes too large a group.
static Groups group_nodes(Arena *arena, const Automaton *automaton, const Ints *quietest_first,
                          int limit) {
    Groups groups = {ints_filled(arena, automaton->node_count, NONE),
                     NEW_ARRAY(arena, int, automaton->node_count)};
    Ints roots = {0};
    EACH (node, *quietest_first) {
        list_neighbouring_roots(arena, automaton, &groups, *node, &roots);
        int size = 1;
        EACH (root, roots)
            size += groups.size[*root];
        if (size > limit)
            continue;
        groups.size[*node] = size;
        groups.parent[*node] = *node;
        EACH (root, roots)
            groups.parent[*root] = *node;
    }
    return groups;
}

static bool has_light_backbone(const Model *model, const Groups *groups, const Bits *held) {
    double on_backbone = 0, all = 0;
    for (int node = 0; node < model->node_count; node++) {
        all += model_cost(model, held[node]);
        on_backbone += groups->parent[node] == NONE ? model_cost(model, held[node]) : 0;
    }
    return on_backbone < MOST_ON_BACKBONE * all;
}

// Paths belong to the district in which they start or, if more switches end paths, end.
typedef struct {
    const Automaton *whole;
    bool by_ends;
    int *own_state, *own_node; // by the whole's: the current district's, or NONE
} Cutter;

static bool is_anchor(const State *state, bool by_ends) {
    return by_ends ? state->ends : state->starts;
}

static Ints anchor_nodes(Arena *arena, const Automaton *automaton, bool by_ends) {
    Ints nodes = {0};
    for (int index = 0; index < automaton->state_count; index++)
        if (is_anchor(&automaton->states[index], by_ends))
            PUSH(arena, &nodes, automaton->states[index].node);
    ints_sort_unique(&nodes);
    return nodes;
}

typedef VEC(Ints) AnchorLists; // by district

// Small groups share a district.
static AnchorLists share_out(Arena *arena, Ints anchors, Groups *groups, int node_count) {
    AnchorLists lists = {0};
    int *district_of = ints_filled(arena, node_count, NONE), size = SMALLEST_DISTRICT;
    EACH (node, anchors) {
        int root = groups->parent[*node] == NONE ? *node : ints_root(groups->parent, *node);
        if (district_of[root] == NONE) {
            if (size >= SMALLEST_DISTRICT) {
                PUSH(arena, &lists, (Ints){0});
                size = 0;
            }
            size += MAX(groups->size[root], 1);
            district_of[root] = (int)lists.count - 1;
        }
        PUSH(arena, &lists.at[district_of[root]], *node);
    }
    return lists;
}

// Gives the item the next number, unless it has one.
static int number(Arena *arena, Ints *items, int *numbers, int item) {
    if (numbers[item] == NONE) {
        numbers[item] = (int)items->count;
        PUSH(arena, items, item);
    }
    return numbers[item];
}

// Ascending, which keeps each after those before it.
static Ints list_states(Arena *arena, Cutter *cutter, const Ints *anchors) {
    const State *whole = cutter->whole->states;
    Ints states = {0};
    EACH (node, *anchors)
        EACH (index, cutter->whole->states_of[*node])
            if (is_anchor(&whole[*index], cutter->by_ends))
                number(arena, &states, cutter->own_state, *index);
    for (size_t next = 0; next < states.count; next++) {
        const State *state = &whole[states.at[next]];
        EACH (index, *(cutter->by_ends ? &state->before : &state->after))
            number(arena, &states, cutter->own_state, *index);
    }
    ints_sort_unique(&states);
    EACH (index, states)
        cutter->own_state[*index] = (int)(index - states.at);
    return states;
}

static StateList own_states(Arena *arena, const Cutter *cutter, StateList list) {
    Ints own = {0};
    EACH (index, list)
        if (cutter->own_state[*index] != NONE)
            PUSH(arena, &own, cutter->own_state[*index]);
    return (StateList){own.at, (int)own.count};
}

static District cut_out(Arena *arena, Cutter *cutter, const Ints *anchors) {
    const Automaton *whole = cutter->whole;
    Ints nodes = {0}, states = list_states(arena, cutter, anchors);
    Automaton *part = NEW(arena, Automaton);
    *part = (Automaton){.states = NEW_ARRAY(arena, State, states.count),
                        .volume = whole->volume,
                        .duties = whole->duties};
    EACH (node, *anchors)
        number(arena, &nodes, cutter->own_node, *node);
    EACH (index, states) {
        State state = whole->states[*index];
        state.node = number(arena, &nodes, cutter->own_node, state.node);
        bool is_foreign = state.node >= (int)anchors->count;
        if (is_foreign && cutter->by_ends)
            state.weight = 0;
        else if (is_foreign)
            state.starts = false;
        state.before = own_states(arena, cutter, state.before);
        state.after = own_states(arena, cutter, state.after);
        part->states[part->state_count++] = state;
    }
    part->node_count = (int)nodes.count;
    part->crossing = NEW_ARRAY(arena, double, nodes.count);
    EACH (node, nodes) {
        part->crossing[node - nodes.at] = whole->crossing[*node];
        cutter->own_node[*node] = NONE;
    }
    EACH (index, states)
        cutter->own_state[*index] = NONE;
    automaton_index(arena, part);
    return (District){part, nodes};
}

static Districts cut_out_all(Arena *arena, const Automaton *whole, Groups *groups) {
    Ints starts = anchor_nodes(arena, whole, false), ends = anchor_nodes(arena, whole, true);
    Cutter cutter = {whole, ends.count > starts.count, ints_filled(arena, whole->state_count, NONE),
                     ints_filled(arena, whole->node_count, NONE)};
    AnchorLists lists = share_out(arena, cutter.by_ends ? ends : starts, groups, whole->node_count);
    Districts districts = {0};
    size_t nodes = 0, most = MOST_OVERLAP * (size_t)whole->node_count;
    for (size_t i = 0; lists.count >= FEWEST_DISTRICTS && i < lists.count && nodes <= most; i++) {
        PUSH(arena, &districts, cut_out(arena, &cutter, &lists.at[i]));
        nodes += LAST(districts).nodes.count;
    }
    return nodes <= most ? districts : (Districts){0};
}

Districts districts_find(Arena *arena, const Model *model, const Ints *quietest_first,
                         const Bits *held) {
    for (size_t limit = FIRST_LIMIT; limit * FEWEST_DISTRICTS <= quietest_first->count;
         limit *= LIMIT_STEP) {
        Groups groups = group_nodes(arena, model->automaton, quietest_first, (int)limit);
        if (has_light_backbone(model, &groups, held))
            return cut_out_all(arena, model->automaton, &groups);
    }
    return (Districts){0};
}
