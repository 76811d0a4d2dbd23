// Each table, test and assignment takes the first stage that has room and follows those whose
// results it reads or overwrites. What it only depends on for whether to run may share its stage.
#include "slicer/estimate.h"

#include <math.h>
#include <strings.h>

#include "slicer/footprint.h"

enum { HASH_RESULT_BITS = 16, MEMORY_STEPS = 64, MAX_STAGES = 100000 };

typedef struct {
    int step, ready; // the first stage that sees it
    int earlier;     // the leaf's write before this one, or NONE
    int latest;      // the last stage at which it or an earlier one is ready
} Write;

typedef struct {
    int round; // the rest is out of date unless this is the estimator's
    int last_write, last_read_stage;
    bool has_memory; // for state: it has been given its blocks
} Leaf;

typedef struct {
    Footprint used;
    Inputs inputs;
    int lookups[TABLES_PER_STAGE], lookup_count; // steps
} Room;

// What a step takes, with the actions of its table.
typedef struct {
    Footprint table;
    Inputs key, rest;
} Demand;

struct Estimator {
    Arena *arena;
    const Trace *trace;
    int round;
    Leaf *leaves;
    int *stage_of, *placed_in_round; // by step
    const Demand **demands;          // by step, once known

    VEC(Write) writes;
    VEC(Room) stages;
    Footprint total;
};

Estimator *estimator_create(Arena *arena, const Trace *trace) {
    Estimator *estimator = NEW(arena, Estimator);
    *estimator = (Estimator){.arena = arena,
                             .trace = trace,
                             .round = 1,
                             .leaves = NEW_ARRAY(arena, Leaf, trace->leaves.count),
                             .demands = NEW_ARRAY(arena, const Demand *, trace->steps.count),
                             .stage_of = NEW_ARRAY(arena, int, trace->steps.count),
                             .placed_in_round = NEW_ARRAY(arena, int, trace->steps.count)};
    return estimator;
}

void estimator_reset(Estimator *estimator) {
    estimator->round++;
    estimator->writes.count = estimator->stages.count = 0;
    estimator->total = (Footprint){0};
}

static Leaf *leaf_at(Estimator *estimator, int index) {
    Leaf *leaf = &estimator->leaves[index];
    if (leaf->round != estimator->round)
        *leaf = (Leaf){.round = estimator->round, .last_write = NONE};
    return leaf;
}

static int ready_stage(Estimator *estimator, int leaf, int step) {
    const Trace *trace = estimator->trace;
    int ready = 0;
    for (int at = leaf_at(estimator, leaf)->last_write;
         at != NONE && estimator->writes.at[at].latest > ready;
         at = estimator->writes.at[at].earlier) {
        const Write *write = &estimator->writes.at[at];
        if (trace_can_follow(trace, write->step, step))
            ready = MAX(ready, write->ready);
        // One that is sure to come first has waited for the earlier ones itself.
        if (step < trace->arms.at[trace->steps.at[write->step].arm].end_step)
            break;
    }
    return ready;
}

static int earliest_stage(Estimator *estimator, int first, int end) {
    const Step *steps = estimator->trace->steps.at;
    int guard = steps[first].guard;
    int stage = guard != NONE && estimator->placed_in_round[guard] == estimator->round
                    ? estimator->stage_of[guard]
                    : 0;
    for (const Step *step = &steps[first]; step < &steps[end]; step++) {
        const Ints *lists[] = {&step->reads, &step->writes, &step->skipped_by};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            EACH (leaf, *lists[i]) {
                int ready = ready_stage(estimator, *leaf, first);
                stage = MAX(stage, ready);
            }
        EACH (leaf, step->writes)
            stage = MAX(stage, leaf_at(estimator, *leaf)->last_read_stage);
    }
    return stage;
}

static int hash_results_of(const Step *step) {
    const P4Decl *called = step->kind == STEP_COMPUTE && step->call ? step->call->decl : NULL;
    if (!called || strcasecmp((called->parent ? called->parent : called)->name, "hash") != 0)
        return 0;
    int bits = p4_type_bits((called->parent ? step->call : step->call->arguments.at[0])->type);
    return (MAX(bits, 1) + HASH_RESULT_BITS - 1) / HASH_RESULT_BITS;
}

// The statements between two tables or tests are a table too, unless they can join the test that
// they follow.
static bool starts_plain_run(const Step *steps, int index) {
    const Step *step = &steps[index];
    return index && step->guard != index - 1 && step->arm != step[-1].arm &&
           (step->writes.count || step->kind == STEP_DROP);
}

static const Demand *demand_of(Estimator *estimator, int first, int end) {
    static const Demand nothing = {0}, one_table = {.rest.tables = 1};
    const Step *steps = estimator->trace->steps.at;
    bool is_table =
        steps[first].table || steps[first].kind == STEP_CONDITION || starts_plain_run(steps, first);
    if (!steps[first].table && !steps[first].call)
        return is_table ? &one_table : &nothing;
    if (estimator->demands[first])
        return estimator->demands[first];
    Demand *demand = NEW(estimator->arena, Demand);
    demand->rest.tables = is_table;
    if (steps[first].table) {
        demand->table = footprint_of(steps[first].table);
        demand->key = footprint_inputs(steps[first].table->table);
        demand->rest.ternary_tables = demand->key.ternary_bytes > 0;
    }
    for (int i = first; i < end; i++)
        demand->rest.hash_results += hash_results_of(&steps[i]);
    return estimator->demands[first] = demand;
}

// Of the state that these steps are the first to use.
static Footprint state_memory(Estimator *estimator, int first, int end) {
    Footprint sum = {0};
    for (int i = first; i < end; i++) {
        const Step *step = &estimator->trace->steps.at[i];
        if ((step->kind != STEP_STATE && step->kind != STEP_REPORT) || !step->state ||
            leaf_at(estimator, step->state->first_leaf)->has_memory)
            continue;
        leaf_at(estimator, step->state->first_leaf)->has_memory = true;
        sum = footprint_add(sum, 1, footprint_of(step->state->decl));
    }
    return sum;
}

// Tables with one key share its way in.
static bool has_key(const Estimator *estimator, const Room *room, int step) {
    const Ints *reads = &estimator->trace->steps.at[step].reads;
    for (int i = 0; reads->count && i < room->lookup_count; i++) {
        const Ints *other = &estimator->trace->steps.at[room->lookups[i]].reads;
        if (other->count == reads->count &&
            !memcmp(other->at, reads->at, reads->count * sizeof(int)) &&
            !memcmp(&estimator->demands[step]->key, &estimator->demands[room->lookups[i]]->key,
                    sizeof(Inputs)))
            return true;
    }
    return false;
}

// What is too much for any stage still has to go somewhere.
static bool fits(int used, int more, int most) {
    return !used || !more || used + more <= most;
}

static bool take_inputs(const Estimator *estimator, Room *room, int step, const Demand *demand) {
    bool is_lookup = estimator->trace->steps.at[step].table;
    Inputs *used = &room->inputs, rest = demand->rest;
    if (!fits(used->tables, rest.tables, STAGE_INPUTS.tables) ||
        !fits(used->ternary_tables, rest.ternary_tables, STAGE_INPUTS.ternary_tables) ||
        !fits(used->hash_results, rest.hash_results, STAGE_INPUTS.hash_results))
        return false;
    Inputs key = is_lookup && !has_key(estimator, room, step) ? demand->key : (Inputs){0};
    if (!fits(used->hash_ways, key.hash_ways, STAGE_INPUTS.hash_ways) ||
        !fits(used->ternary_bytes, key.ternary_bytes, STAGE_INPUTS.ternary_bytes))
        return false;
    *used = (Inputs){used->tables + rest.tables, used->ternary_tables + rest.ternary_tables,
                     used->hash_ways + key.hash_ways, used->ternary_bytes + key.ternary_bytes,
                     used->hash_results + rest.hash_results};
    if (is_lookup)
        room->lookups[room->lookup_count++] = step;
    return true;
}

static bool is_nothing(Footprint memory) {
    return memory.sram + memory.tcam + memory.live_sram + memory.alus + memory.counters == 0;
}

// Returns the last stage that the steps reach into.
static int take_room(Estimator *estimator, int stage, int first, int end) {
    const Demand *demand = demand_of(estimator, first, end);
    Footprint left = footprint_add(demand->table, 1, state_memory(estimator, first, end));
    estimator->total = footprint_add(estimator->total, 1, left);
    for (; stage < MAX_STAGES; stage++) {
        // The first has the test of whether the segment runs.
        while (estimator->stages.count <= (size_t)stage)
            PUSH(estimator->arena, &estimator->stages,
                 (Room){.inputs.tables = !estimator->stages.count});
        Room *room = &estimator->stages.at[stage];
        if (!take_inputs(estimator, room, first, demand))
            continue;
        if (is_nothing(left))
            break;
        Footprint spare = footprint_add(STAGE_MEMORY, -1, room->used);
        Footprint taken = {fmin(left.sram, spare.sram), fmin(left.tcam, spare.tcam),
                           fmin(left.live_sram, spare.live_sram), fmin(left.alus, spare.alus),
                           fmin(left.counters, spare.counters)};
        room->used = footprint_add(room->used, 1, taken);
        left = footprint_add(left, -1, taken);
        if (is_nothing(left))
            break;
    }
    return stage;
}

// A call's result, or a jump's flag, is no field: what uses it is part of the same stage's work.
static bool is_field(const Location *location) {
    return location->type || location->is_validity;
}

static void record(Estimator *estimator, int first, int end, int stage, bool takes_stage) {
    const Trace *trace = estimator->trace;
    for (int i = first; i < end; i++) {
        estimator->stage_of[i] = stage;
        estimator->placed_in_round[i] = estimator->round;
        EACH (index, trace->steps.at[i].reads) {
            Leaf *leaf = leaf_at(estimator, *index);
            leaf->last_read_stage = MAX(leaf->last_read_stage, takes_stage ? stage : 0);
        }
        EACH (index, trace->steps.at[i].writes) {
            Leaf *leaf = leaf_at(estimator, *index);
            int ready = stage + (takes_stage && is_field(trace->leaves.at[*index]));
            int latest =
                leaf->last_write == NONE ? 0 : estimator->writes.at[leaf->last_write].latest;
            PUSH(estimator->arena, &estimator->writes,
                 (Write){first, ready, leaf->last_write, MAX(latest, ready)});
            leaf->last_write = (int)estimator->writes.count - 1;
        }
    }
}

void estimator_add(Estimator *estimator, int first_step, int end_step) {
    const Trace *trace = estimator->trace;
    for (int first = first_step, end; first < end_step; first = end) {
        const Step *step = &trace->steps.at[first];
        // A table's actions run in its stage, so they are placed with it.
        end = step->kind == STEP_LOOKUP ? step->end_of_actions : first + 1;
        int stage = earliest_stage(estimator, first, end);
        // A compiler puts arguments in place of parameters, so passing them costs nothing.
        if (!step->is_passing)
            stage = take_room(estimator, stage, first, end);
        record(estimator, first, end, stage, !step->is_passing);
    }
}

Estimate estimator_result(const Estimator *estimator) {
    double memory =
        fmax(estimator->total.sram / STAGE_MEMORY.sram, estimator->total.tcam / STAGE_MEMORY.tcam);
    return (Estimate){.stages = MAX((int)estimator->stages.count, 1),
                      .memory = fmax(ceil(memory * MEMORY_STEPS), 1) / MEMORY_STEPS};
}
