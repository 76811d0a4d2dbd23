#include "planner/hubs.h"

#include <stdlib.h>

enum { NONE = -1, MAX_HUBS = 200, MAX_FAILURES = 3, LEAST_PATIENCE = 16 };
// Further trees are of no use once the mean proves this share of what any tree could.
static const double EVEN_ENOUGH = 1 - 1e-9;
// Nor are they once as many again have not raised it by this factor.
static const double PROGRESS = 1.02;

// A switch of the tree. They are numbered in the order of a depth-first walk from the root.
typedef struct {
    int node, parent;
    bool is_leaf; // the root is one too
    Ints children;
    int served_in; // the last call of reaches_earlier that got past it
} Member;

typedef struct {
    int tree, from;
} Proof;

typedef struct {
    Arena *arena, *scratch; // the second lasts for one tree
    const Automaton *automaton;
    Ints roots;        // the states that start paths, at switches where paths end too
    bool *can_be_leaf; // by node
    int leaf_count;    // of those
    double *usage;     // by node: its coefficients so far
    // The current tree.
    int serial, calls, leaves_left;
    VEC(Member) members;
    int *member_of, *tried_in; // by node
    Proof *proofs;             // by state: reaches_earlier has succeeded
} Grower;

static int compare_usage(const void *left, const void *right, void *context) {
    const Grower *grower = context;
    int a = *(const int *)left, b = *(const int *)right;
    const State *states = grower->automaton->states;
    double difference = grower->usage[states[a].node] - grower->usage[states[b].node];
    return difference == 0 ? a - b : difference < 0 ? -1 : 1;
}

// Adds the state's switch and, least used first, what it leads to. Keeps it if it leads to a leaf.
static void grow(Grower *grower, int index, int parent) {
    const State *state = &grower->automaton->states[index];
    if (grower->tried_in[state->node] == grower->serial || !grower->leaves_left)
        return;
    grower->tried_in[state->node] = grower->serial;
    int own = (int)grower->members.count;
    bool is_leaf = parent == NONE || (state->is_due && grower->can_be_leaf[state->node]);
    PUSH(grower->scratch, &grower->members,
         (Member){.node = state->node, .parent = parent, .is_leaf = is_leaf});
    grower->leaves_left -= is_leaf;
    if (!state->is_due) {
        size_t count = state->after.count;
        int *next = arena_copy(grower->scratch, state->after.at, count * sizeof(int));
        qsort_r(next, count, sizeof(int), compare_usage, grower);
        for (size_t i = 0; i < count; i++)
            grow(grower, next[i], own);
    }
    if (!is_leaf && !grower->members.at[own].children.count) {
        grower->members.count--;
        return;
    }
    grower->member_of[state->node] = own;
    if (parent != NONE)
        PUSH(grower->scratch, &grower->members.at[parent].children, own);
}

// Whether the walks along the tree, from the state to each leaf numbered below `limit` that is not
// back by way of `from`, must all run the whole program. What holds for a limit holds below it.
static bool reaches_earlier(Grower *grower, int index, int from, int limit) {
    const State *states = grower->automaton->states;
    Proof *proof = &grower->proofs[index];
    if (states[index].is_due || (proof->tree == grower->serial && proof->from == from))
        return true;
    Member *members = grower->members.at;
    int own = grower->member_of[states[index].node], call = ++grower->calls;
    if (members[own].is_leaf && from != NONE)
        return false;
    EACH (next, states[index].after) {
        int other = grower->member_of[states[*next].node];
        if (other != NONE && other != from && other < limit &&
            (other == members[own].parent || members[other].parent == own) &&
            reaches_earlier(grower, *next, own, limit))
            members[other].served_in = call;
    }
    if (members[own].parent != from && members[members[own].parent].served_in != call)
        return false;
    EACH (child, members[own].children)
        if (*child != from && *child < limit && members[*child].served_in != call)
            return false;
    *proof = (Proof){grower->serial, from};
    return true;
}

static bool talks_to_earlier(Grower *grower, int leaf) {
    const Automaton *automaton = grower->automaton;
    EACH (index, automaton->states_of[grower->members.at[leaf].node])
        if (automaton->states[*index].starts && reaches_earlier(grower, *index, NONE, leaf))
            return true;
    return false;
}

// The row of the tree, without the leaves that do not talk to all before them. It is empty unless
// it says more than path cuts do, which takes an inner switch with three branches.
static Hub certify(Grower *grower) {
    int *branches = NEW_ARRAY(grower->scratch, int, grower->members.count); // away from the root
    Hub hub = {0};
    bool has_fork = false;
    for (int index = (int)grower->members.count - 1; index >= 0; index--) {
        const Member *member = &grower->members.at[index];
        if (index && member->is_leaf) {
            branches[index] = talks_to_earlier(grower, index);
            hub.lower += branches[index];
        }
        if (!branches[index])
            continue;
        PUSH(grower->arena, &hub.terms, (HubTerm){member->node, branches[index]});
        has_fork |= index && branches[index] > 1;
        if (index)
            branches[member->parent]++;
    }
    return has_fork ? hub : (Hub){0};
}

static Hub grow_hub(Grower *grower, int root) {
    grower->scratch = arena_child(grower->arena);
    grower->members.at = NULL;
    grower->members.count = grower->members.capacity = 0;
    grower->serial++;
    grower->leaves_left = grower->leaf_count;
    grow(grower, root, NONE);
    Hub hub = certify(grower);
    EACH (member, grower->members)
        grower->member_of[member->node] = NONE;
    arena_destroy(grower->scratch);
    return hub;
}

static void list_roots(Grower *grower) {
    const Automaton *automaton = grower->automaton;
    for (int node = 0; node < automaton->node_count; node++) {
        int start = NONE;
        bool is_due = false;
        EACH (index, automaton->states_of[node]) {
            const State *state = &automaton->states[*index];
            start = state->starts && !state->is_due ? *index : start;
            is_due |= state->is_due;
        }
        grower->can_be_leaf[node] = start != NONE && is_due;
        if (grower->can_be_leaf[node])
            PUSH(grower->arena, &grower->roots, start);
    }
    grower->leaf_count = (int)grower->roots.count;
}

static Hub mean_of(const Grower *grower, double lower, double count) {
    Hub mean = {.lower = lower / count};
    for (int node = 0; node < grower->automaton->node_count; node++)
        if (grower->usage[node] > 0)
            PUSH(grower->arena, &mean.terms, (HubTerm){node, grower->usage[node] / count});
    return mean;
}

Hubs hubs_find(Arena *arena, const Automaton *automaton, Watch *watch) {
    int node_count = automaton->node_count;
    Grower grower = {.arena = arena,
                     .automaton = automaton,
                     .can_be_leaf = NEW_ARRAY(arena, bool, node_count),
                     .usage = NEW_ARRAY(arena, double, node_count),
                     .member_of = ints_filled(arena, node_count, NONE),
                     .tried_in = NEW_ARRAY(arena, int, node_count),
                     .proofs = NEW_ARRAY(arena, Proof, automaton->state_count)};
    list_roots(&grower);
    Hubs hubs = {0};
    // A fork takes three, and a tree speaks of paths that all need the same.
    if (grower.roots.count < 3 || automaton->duties.count > 1 || automaton->waivers.count)
        return hubs;
    double lower = 0, most_usage = 0, best = 0; // the copies that the mean proves
    double milestone = 0;
    for (int tried = 0, most = LEAST_PATIENCE;
         tried < most && tried < MAX_FAILURES + 2 * (int)hubs.each.count &&
         best < EVEN_ENOUGH * (grower.leaf_count - 1) && !watch_expired(watch);
         tried++) {
        Hub hub = grow_hub(&grower, grower.roots.at[random_mix(tried) % grower.roots.count]);
        if (!hub.terms.count)
            continue;
        PUSH(arena, &hubs.each, hub);
        lower += hub.lower;
        EACH (term, hub.terms) {
            grower.usage[term->node] += term->coefficient;
            most_usage = MAX(most_usage, grower.usage[term->node]);
        }
        if (lower / most_usage > milestone * PROGRESS) {
            milestone = lower / most_usage;
            most = MIN(LEAST_PATIENCE + 2 * tried, MAX_HUBS);
        }
        if (lower / most_usage > best) {
            best = lower / most_usage;
            hubs.mean = mean_of(&grower, lower, (double)hubs.each.count);
        }
    }
    return hubs;
}
