#include "planner/districts.h"

enum { NONE = -1, FEWEST_DISTRICTS = 8, SMALLEST_DISTRICT = 32, FIRST_LIMIT = 64, LIMIT_STEP = 4 };
static const double MOST_ON_BACKBONE = 0.25;

// Groups of nodes, as a forest.
typedef struct {
    int *parent; // NONE on the backbone, and for nodes that have not been taken yet
    int *size;   // of a root's group
} Groups;

static int root_of(Groups *groups, int node) {
    while (groups->parent[node] != node)
        node = groups->parent[node] = groups->parent[groups->parent[node]];
    return node;
}

static void list_neighbouring_roots(Arena *arena, const Automaton *automaton, Groups *groups,
                                    int node, Ints *roots) {
    roots->count = 0;
    EACH (index, automaton->states_of[node]) {
        StateList sides[] = {automaton->states[*index].before, automaton->states[*index].after};
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            EACH (other, sides[side])
                if (groups->parent[automaton->states[*other].node] != NONE)
                    PUSH(arena, roots, root_of(groups, automaton->states[*other].node));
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

static bool starts_paths(const Automaton *automaton, int node) {
    EACH (index, automaton->states_of[node])
        if (automaton->states[*index].starts)
            return true;
    return false;
}

typedef VEC(Ints) StartLists;

// By district: the nodes at which its paths start. Small groups share one.
static StartLists list_starts(Arena *arena, const Automaton *automaton, Groups *groups) {
    StartLists districts = {0};
    int *district_of = ints_filled(arena, automaton->node_count, NONE);
    for (int node = 0, size = SMALLEST_DISTRICT; node < automaton->node_count; node++) {
        if (!starts_paths(automaton, node))
            continue;
        int root = groups->parent[node] == NONE ? node : root_of(groups, node);
        if (district_of[root] == NONE) {
            if (size >= SMALLEST_DISTRICT) {
                PUSH(arena, &districts, (Ints){0});
                size = 0;
            }
            size += MAX(groups->size[root], 1);
            district_of[root] = (int)districts.count - 1;
        }
        PUSH(arena, &districts.at[district_of[root]], node);
    }
    return districts;
}

typedef struct {
    const Automaton *whole;
    int *own_state, *own_node; // by the whole's: the current district's, or NONE
} Cutter;

// Ascending, which keeps each after those before it.
static Ints list_states(Arena *arena, Cutter *cutter, const Ints *starts) {
    const Automaton *whole = cutter->whole;
    Ints states = {0};
    EACH (node, *starts)
        EACH (index, whole->states_of[*node])
            if (whole->states[*index].starts) {
                cutter->own_state[*index] = 0;
                PUSH(arena, &states, *index);
            }
    for (size_t next = 0; next < states.count; next++)
        EACH (index, whole->states[states.at[next]].after)
            if (cutter->own_state[*index] < 0) {
                cutter->own_state[*index] = 0;
                PUSH(arena, &states, *index);
            }
    ints_sort_unique(&states);
    EACH (index, states)
        cutter->own_state[*index] = (int)(index - states.at);
    return states;
}

static StateList own_states(Arena *arena, const Cutter *cutter, StateList list) {
    Ints own = {0};
    EACH (index, list)
        if (cutter->own_state[*index] >= 0)
            PUSH(arena, &own, cutter->own_state[*index]);
    return (StateList){own.at, (int)own.count};
}

static District cut_out(Arena *arena, Cutter *cutter, const Ints *starts) {
    Ints nodes = {0};
    const Automaton *whole = cutter->whole;
    Ints states = list_states(arena, cutter, starts);
    Automaton *part = NEW(arena, Automaton);
    *part = (Automaton){.states = NEW_ARRAY(arena, State, states.count),
                        .volume = whole->volume,
                        .duties = whole->duties};
    EACH (node, *starts) {
        cutter->own_node[*node] = (int)nodes.count;
        PUSH(arena, &nodes, *node);
    }
    EACH (index, states) {
        State state = whole->states[*index];
        if (cutter->own_node[state.node] < 0) {
            cutter->own_node[state.node] = (int)nodes.count;
            PUSH(arena, &nodes, state.node);
        }
        state.node = cutter->own_node[state.node];
        state.starts &= state.node < (int)starts->count;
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

static Districts cut_out_all(Arena *arena, const Automaton *whole, StartLists lists) {
    Cutter cutter = {whole, ints_filled(arena, whole->state_count, NONE),
                     ints_filled(arena, whole->node_count, NONE)};
    Districts districts = {0};
    EACH (starts, lists)
        PUSH(arena, &districts, cut_out(arena, &cutter, starts));
    return districts;
}

Districts districts_find(Arena *arena, const Model *model, const Ints *quietest_first,
                         const Bits *held) {
    for (size_t limit = FIRST_LIMIT; limit * FEWEST_DISTRICTS <= quietest_first->count;
         limit *= LIMIT_STEP) {
        Groups groups = group_nodes(arena, model->automaton, quietest_first, (int)limit);
        if (!has_light_backbone(model, &groups, held))
            continue;
        StartLists lists = list_starts(arena, model->automaton, &groups);
        return lists.count < FEWEST_DISTRICTS ? (Districts){0}
                                              : cut_out_all(arena, model->automaton, lists);
    }
    return (Districts){0};
}
