// Each table, test and assignment takes the first stage that has room and follows those whose
// results it reads or overwrites. What it only depends on for whether to run may share its stage.
#include "slicer/estimate.h"

#include <math.h>

#include "slicer/footprint.h"

enum { TABLES_PER_STAGE = 16, MEMORY_STEPS = 64, MAX_STAGES = 100000 };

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
    int tables;
} Room;

struct Estimator {
    Arena *arena;
    const Trace *trace;
    int round;
    Leaf *leaves;
    int *stage_of, *placed_in_round; // by step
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

static Footprint memory_of(Estimator *estimator, int first, int end) {
    Footprint sum = {0};
    for (int i = first; i < end; i++) {
        const Step *step = &estimator->trace->steps.at[i];
        const P4Decl *object = step->table;
        if ((step->kind == STEP_STATE || step->kind == STEP_REPORT) && step->state &&
            !leaf_at(estimator, step->state->first_leaf)->has_memory) {
            leaf_at(estimator, step->state->first_leaf)->has_memory = true;
            object = step->state->decl;
        }
        if (object)
            sum = footprint_add(sum, 1, footprint_of(object));
    }
    return sum;
}

// Returns the last stage that it reaches into.
static int take_room(Estimator *estimator, int stage, Footprint left, bool is_table) {
    estimator->total = footprint_add(estimator->total, 1, left);
    for (; stage < MAX_STAGES; stage++) {
        while (estimator->stages.count <= (size_t)stage)
            PUSH(estimator->arena, &estimator->stages, (Room){0});
        Room *room = &estimator->stages.at[stage];
        if (is_table && room->tables == TABLES_PER_STAGE)
            continue;
        Footprint spare = footprint_add(STAGE_MEMORY, -1, room->used);
        Footprint taken = {fmin(left.sram, spare.sram), fmin(left.tcam, spare.tcam),
                           fmin(left.live_sram, spare.live_sram), fmin(left.alus, spare.alus)};
        room->used = footprint_add(room->used, 1, taken);
        room->tables += is_table;
        left = footprint_add(left, -1, taken);
        if (left.sram + left.tcam + left.live_sram + left.alus == 0)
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
            stage = take_room(estimator, stage, memory_of(estimator, first, end),
                              step->kind == STEP_LOOKUP || step->kind == STEP_CONDITION);
        record(estimator, first, end, stage, !step->is_passing);
    }
}

Estimate estimator_result(const Estimator *estimator) {
    double memory =
        fmax(estimator->total.sram / STAGE_MEMORY.sram, estimator->total.tcam / STAGE_MEMORY.tcam);
    return (Estimate){.stages = MAX((int)estimator->stages.count, 1),
                      .memory = fmax(ceil(memory * MEMORY_STEPS), 1) / MEMORY_STEPS};
}
