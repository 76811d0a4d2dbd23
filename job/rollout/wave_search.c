// Switches that share no witness are independent, so each group is searched by itself: depth first,
// over the sets of its switches that are new.
#include "job/rollout/wave_search.h"

enum { MOST_WITNESS_RUNS = 300000, LARGEST_EXACT_SPLIT = 10 };
// A wave in which a packet can be in more states than this is split, so that it can be checked.
enum { MOST_PROBES = 32 };

// The ages that a switch may have, as a set.
typedef enum { PHASE_OLD = 1 << AGE_OLD, PHASE_NEW = 1 << AGE_NEW, PHASE_EITHER = 3 } Phase;

typedef VEC(const Witness *) WitnessList;

typedef struct {
    Arena *arena;
    const Transition *transition;
    const Witnesses *witnesses;
    WitnessList *witnesses_at; // by node that matters
    Phase *phases;             // by node
    const Witness *only;       // if set, the other witnesses are left aside
    VEC(Probe) probes[2];
    size_t runs;
    Order order;
} Search;

static void add_probe(Search *search, size_t side, Probe probe) {
    EACH (other, search->probes[side])
        if (memcmp(other, &probe, sizeof probe) == 0)
            return;
    PUSH(search->arena, &search->probes[side], probe);
}

static bool witness_is_safe(Search *search, const Witness *witness) {
    const Transition *transition = search->transition;
    size_t side = 0;
    search->runs++;
    search->probes[side].count = 0;
    add_probe(search, side, (Probe){0});
    EACH (hop, witness->hops) {
        search->probes[!side].count = 0;
        EACH (probe, search->probes[side])
            EACH_BIT (age, search->phases[hop->node])
                add_probe(search, !side,
                          probe_hop(transition, witness->program_id, *probe, *hop, age));
        side = !side;
        if (search->probes[side].count > MOST_PROBES)
            return false;
    }
    EACH (probe, search->probes[side])
        if (!fate_is_safe(probe_leave(transition, witness->program_id, *probe), witness->is_owed))
            return false;
    return true;
}

// Moves the switch to the phase, unless that harms a witness.
static bool try_phase(Search *search, int node, Phase phase) {
    Phase before = search->phases[node];
    search->phases[node] = phase;
    EACH (at, search->witnesses_at[node]) {
        const Witness *witness = *at;
        if ((!search->only || witness == search->only) && !witness_is_safe(search, witness)) {
            search->phases[node] = before;
            return false;
        }
    }
    return true;
}

static void set_phases(Search *search, const Ints *nodes, Phase phase) {
    EACH (node, *nodes)
        search->phases[*node] = phase;
}

typedef struct {
    Arena *arena;
    const Ints *group;
    Ints sequence;
    bool *is_new; // by place in the group
    Map dead_ends;
    size_t last_run;
} Descent;

// Going on round the group from the last choice keeps together the switches that can share a wave.
static OrderStatus descend(Search *search, Descent *descent, size_t start) {
    size_t count = descent->group->count;
    if (descent->sequence.count == count)
        return ORDER_SAFE;
    for (size_t i = 0; i < count; i++) {
        size_t place = (start + i) % count;
        int node = descent->group->at[place];
        if (descent->is_new[place])
            continue;
        if (search->runs > descent->last_run)
            return ORDER_UNKNOWN;
        descent->is_new[place] = true;
        if (map_get(&descent->dead_ends, descent->is_new, count) < 0 &&
            try_phase(search, node, PHASE_NEW)) {
            descent->sequence.at[descent->sequence.count++] = node;
            OrderStatus status = descend(search, descent, place + 1);
            if (status != ORDER_NONE)
                return status;
            descent->sequence.count--;
            search->phases[node] = PHASE_OLD;
        }
        descent->is_new[place] = false;
    }
    map_intern(descent->arena, &descent->dead_ends, descent->is_new, count, 0);
    return ORDER_NONE;
}

// Leaves the group old. `sequence` is set if the result is safe.
static OrderStatus find_sequence(Search *search, const Ints *group, size_t most_runs,
                                 Ints *sequence) {
    Arena *scratch = arena_child(search->arena);
    Descent descent = {.arena = scratch,
                       .group = group,
                       .sequence = {NEW_ARRAY(search->arena, int, group->count), 0, group->count},
                       .is_new = NEW_ARRAY(scratch, bool, group->count),
                       .last_run = search->runs + most_runs};
    OrderStatus status = descend(search, &descent, 0);
    arena_destroy(scratch);
    set_phases(search, group, PHASE_OLD);
    *sequence = descent.sequence;
    return status;
}

// Cuts a safe sequence of old switches into waves, and leaves them new.
static void cut_into_waves(Search *search, const Ints *sequence, int wave) {
    size_t first = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        int node = sequence->at[i];
        if (!try_phase(search, node, PHASE_EITHER)) {
            for (wave++; first < i; first++)
                search->phases[sequence->at[first]] = PHASE_NEW;
            search->phases[node] = PHASE_EITHER;
        }
        search->order.waves[node] = wave;
    }
    set_phases(search, sequence, PHASE_NEW);
}

// Takes from `nodes` the switches that can move to the phase one by one, in that order.
static Ints move_while_safe(Search *search, Ints *nodes, Phase phase) {
    Ints moved = {0};
    for (size_t before = SIZE_MAX; nodes->count < before;) {
        before = nodes->count;
        nodes->count = 0;
        for (size_t i = 0; i < before; i++) {
            if (try_phase(search, nodes->at[i], phase))
                PUSH(search->arena, &moved, nodes->at[i]);
            else
                nodes->at[nodes->count++] = nodes->at[i];
        }
    }
    return moved;
}

// A group that has no safe order, in three parts. The first and the last are safe sequences.
typedef struct {
    Ints early, stuck, late;
} Split;

static Ints reversed(Arena *arena, Ints nodes) {
    Ints backwards = {0};
    for (size_t i = nodes.count; i-- > 0;)
        PUSH(arena, &backwards, nodes.at[i]);
    return backwards;
}

static Split split_greedily(Search *search, const Ints *group) {
    Split split = {.stuck = {arena_copy(search->arena, group->at, group->count * sizeof(int)),
                             group->count, group->count}};
    split.early = move_while_safe(search, &split.stuck, PHASE_NEW);
    set_phases(search, &split.stuck, PHASE_NEW);
    split.late = reversed(search->arena, move_while_safe(search, &split.stuck, PHASE_OLD));
    return split;
}

// By set of places in the group: the last to move, on a safe way on which just those move from one
// phase to the other; -1 if there is no such way.
static const int *find_safe_moves(Search *search, const Ints *group, Phase from, Phase to) {
    int sets = 1 << group->count, *last = ints_filled(search->arena, sets, -1);
    last[0] = 0;
    for (int set = 1; set < sets; set++) {
        for (size_t place = 0; place < group->count; place++)
            search->phases[group->at[place]] = set >> place & 1 ? to : from;
        EACH_BIT (place, set) {
            if (last[set & ~(1 << place)] < 0)
                continue;
            last[set] = try_phase(search, group->at[place], to) ? place : -1;
            break;
        }
    }
    return last;
}

// The moves that lead to the set, from the last back to the first.
static Ints trace_moves(Arena *arena, const Ints *group, const int *last, int set) {
    Ints nodes = {0};
    for (; set; set &= ~(1 << last[set]))
        PUSH(arena, &nodes, group->at[last[set]]);
    return nodes;
}

static Split split_exactly(Search *search, const Ints *group) {
    Arena *arena = search->arena;
    const int *forward = find_safe_moves(search, group, PHASE_OLD, PHASE_NEW);
    const int *backward = find_safe_moves(search, group, PHASE_NEW, PHASE_OLD);
    int all = (1 << group->count) - 1, best_early = 0, best_late = 0;
    for (int early = 0; early <= all; early++) {
        for (int late = all & ~early; forward[early] >= 0; late = (late - 1) & ~early) {
            if (backward[late] >= 0 &&
                bits_count(early | late) > bits_count(best_early | best_late)) {
                best_early = early;
                best_late = late;
            }
            if (!late)
                break;
        }
    }
    Split split = {.early = reversed(arena, trace_moves(arena, group, forward, best_early)),
                   .late = trace_moves(arena, group, backward, best_late)};
    EACH_BIT (place, all & ~(best_early | best_late))
        PUSH(arena, &split.stuck, group->at[place]);
    return split;
}

// As many as can go safely come before the disruptive wave, or after it.
static void narrow_disruption(Search *search, const Ints *group) {
    Split split = group->count <= LARGEST_EXACT_SPLIT ? split_exactly(search, group)
                                                      : split_greedily(search, group);
    set_phases(search, group, PHASE_OLD);
    cut_into_waves(search, &split.early, 0);
    set_phases(search, &split.stuck, PHASE_NEW);
    EACH (node, split.stuck)
        search->order.waves[*node] = DISRUPTIVE_WAVE;
    cut_into_waves(search, &split.late, DISRUPTIVE_WAVE + 1);
}

static void note_status(Search *search, OrderStatus status, Ints nodes, const Witness *witness) {
    if (status > search->order.status)
        search->order = (Order){status, search->order.waves, nodes, witness, search->only != NULL};
}

static Ints switches_of(const Search *search, const Witness *witness) {
    Ints nodes = {0};
    EACH (hop, witness->hops)
        if (search->transition->matters[hop->node])
            PUSH(search->arena, &nodes, hop->node);
    return nodes;
}

// One path that has no order is a quick proof, and the clearest reason.
static void find_lone_deadlock(Search *search) {
    EACH (witness, *search->witnesses) {
        if (search->order.status == ORDER_NONE || search->runs > MOST_WITNESS_RUNS)
            break;
        Ints nodes = switches_of(search, witness), sequence;
        search->only = witness;
        if (find_sequence(search, &nodes, MOST_WITNESS_RUNS, &sequence) == ORDER_NONE)
            note_status(search, ORDER_NONE, nodes, witness);
    }
    search->only = NULL;
}

static Ints gather_group(const Search *search, int first, bool *is_grouped) {
    Ints group = {0};
    PUSH(search->arena, &group, first);
    is_grouped[first] = true;
    for (size_t i = 0; i < group.count; i++) {
        const WitnessList *witnesses = &search->witnesses_at[group.at[i]];
        EACH (witness, *witnesses)
            EACH (hop, (*witness)->hops)
                if (search->transition->matters[hop->node] && !is_grouped[hop->node]) {
                    is_grouped[hop->node] = true;
                    PUSH(search->arena, &group, hop->node);
                }
    }
    ints_sort_unique(&group);
    return group;
}

static void order_group(Search *search, Ints group) {
    Ints sequence;
    // One group without an order settles the status, and there may be thousands more like it.
    size_t most_runs = MOST_WITNESS_RUNS / (search->order.status == ORDER_SAFE ? 1 : 1000);
    OrderStatus status = find_sequence(search, &group, most_runs, &sequence);
    note_status(search, status, group, search->witnesses_at[group.at[0]].at[0]);
    if (status == ORDER_SAFE)
        cut_into_waves(search, &sequence, 0);
    else
        narrow_disruption(search, &group);
}

Order wave_search(Arena *arena, const Transition *transition, const Witnesses *witnesses) {
    size_t count = transition->job->topology->nodes.count;
    Search search = {.arena = arena,
                     .transition = transition,
                     .witnesses = witnesses,
                     .witnesses_at = NEW_ARRAY(arena, WitnessList, count),
                     .phases = NEW_ARRAY(arena, Phase, count),
                     .order.waves = NEW_ARRAY(arena, int, count)};
    for (size_t node = 0; node < count; node++)
        search.phases[node] = PHASE_OLD;
    EACH (witness, *witnesses)
        EACH (hop, witness->hops)
            if (transition->matters[hop->node])
                PUSH(arena, &search.witnesses_at[hop->node], witness);
    find_lone_deadlock(&search);
    bool *is_grouped = NEW_ARRAY(arena, bool, count);
    for (int node = 0; node < (int)count; node++)
        if (search.witnesses_at[node].count && !is_grouped[node])
            order_group(&search, gather_group(&search, node, is_grouped));
    return search.order;
}
