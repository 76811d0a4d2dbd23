// Chooses cuts by dynamic programming over the pieces, with each run of them placed in stages.
#include <math.h>

#include "slicer/auto/cutter.h"

// A carried bit only breaks ties between cuts that need the same.
static const double COST_OF_A_BIT = 1e-6;

enum { MOST_EVEN_STARTS = 128 };

typedef VEC(double) Costs;

// By piece: the bits of the variables that are written before it and read from it on.
static int *bits_across(Arena *arena, const Cutter *cutter) {
    const Trace *trace = &cutter->trace;
    int count = (int)cutter->pieces.count;
    int *bits = NEW_ARRAY(arena, int, count + 1);
    int *carried_to = ints_filled(arena, trace->leaves.count, NONE);
    for (int i = 0; i < count; i++) {
        const Region *region = cutter->pieces.at[i].region;
        EACH (leaf, region->exposed) {
            const Location *location = trace->leaves.at[*leaf];
            if (carried_to[*leaf] == NONE || location->storage != STORAGE_PRIVATE ||
                !location->type)
                continue;
            bits[carried_to[*leaf] + 1] += MAX(p4_type_bits(location->type), 1);
            bits[i + 1] -= MAX(p4_type_bits(location->type), 1);
            carried_to[*leaf] = i;
        }
        EACH (leaf, region->writes)
            carried_to[*leaf] = carried_to[*leaf] == NONE ? i : carried_to[*leaf];
    }
    for (int i = 1; i <= count; i++)
        bits[i] += bits[i - 1];
    return bits;
}

// With the conditions that come between it and the piece before.
static void add_piece(const Cutter *cutter, int index) {
    const Extent *extent = &cutter->pieces.at[index].region->extent;
    int after = index ? cutter->pieces.at[index - 1].region->extent.end_step : extent->first_step;
    for (int step = after; step < extent->first_step; step++)
        if (cutter->trace.steps.at[step].enclosure != NONE)
            estimator_add(cutter->estimator, step, step + 1);
    estimator_add(cutter->estimator, extent->first_step, extent->end_step);
}

// [n]: what a segment of n + 1 pieces from `first` needs, for as long as it fits. A piece that is
// too big by itself still has to go somewhere.
static Costs costs_from(Arena *arena, const Cutter *cutter, int first, Estimate room) {
    Costs costs = {0};
    estimator_reset(cutter->estimator);
    for (int last = first; last < (int)cutter->pieces.count; last++) {
        add_piece(cutter, last);
        Estimate need = estimator_result(cutter->estimator);
        if (need.stages > room.stages || need.memory > room.memory) {
            if (last > first)
                break;
            room = (Estimate){MAX(room.stages, need.stages), fmax(room.memory, need.memory)};
        }
        PUSH(arena, &costs, need.stages + need.memory);
    }
    return costs;
}

// By first piece. In long code, segments start only at even steps and where a full one ends, which
// keeps the work in proportion to its length.
static Costs *costs_by_start(Arena *arena, const Cutter *cutter, Estimate room) {
    size_t count = cutter->pieces.count, stride = MAX(count / MOST_EVEN_STARTS, 1);
    Costs *costs = NEW_ARRAY(arena, Costs, count);
    bool *follows_full = NEW_ARRAY(arena, bool, count + 1);
    for (size_t first = 0; first < count; first++) {
        if (first % stride && !follows_full[first])
            continue;
        costs[first] = costs_from(arena, cutter, (int)first, room);
        follows_full[first + costs[first].count] = true;
    }
    return costs;
}

// By the number of pieces that some segments cover: their least cost, and where the last starts.
typedef struct {
    double *cost;
    int *start;
} Row;

static Row add_segment(Arena *arena, const Row *before, const Costs *costs, const int *bits,
                       int count) {
    Row row = {NEW_ARRAY(arena, double, count + 1), NEW_ARRAY(arena, int, count + 1)};
    for (int i = 0; i <= count; i++)
        row.cost[i] = INFINITY;
    for (int first = 0; first < count; first++) {
        double so_far = before ? before->cost[first] : first ? INFINITY : 0;
        for (size_t n = 0; isfinite(so_far) && n < costs[first].count; n++) {
            double cost = so_far + costs[first].at[n] + COST_OF_A_BIT * bits[first];
            if (cost < row.cost[first + n + 1]) {
                row.cost[first + n + 1] = cost;
                row.start[first + n + 1] = first;
            }
        }
    }
    return row;
}

static Cuts trace_back(Arena *arena, const Row *rows, size_t segments, int count) {
    Cuts cuts = {NEW_ARRAY(arena, int, segments), segments, segments};
    for (int end = count; segments-- > 0; end = cuts.at[segments])
        cuts.at[segments] = rows[segments].start[end];
    return cuts;
}

CutsList cutter_propose(Arena *arena, Cutter *cutter, Estimate room) {
    Arena *scratch = arena_child(arena);
    int count = (int)cutter->pieces.count;
    const int *bits = bits_across(scratch, cutter);
    const Costs *costs = costs_by_start(scratch, cutter, room);
    CutsList proposals = {0};
    Row rows[MAX_SEGMENTS];
    size_t most = MIN(MAX_SEGMENTS - cutter->markers.segments.count, (size_t)count);
    for (size_t i = 0; i < most && proposals.count < 2; i++) {
        rows[i] = add_segment(scratch, i ? &rows[i - 1] : NULL, costs, bits, count);
        if (isfinite(rows[i].cost[count]))
            PUSH(arena, &proposals, trace_back(arena, rows, i + 1, count));
    }
    arena_destroy(scratch);
    return proposals;
}

Cuts cutter_fit(Arena *arena, Cutter *cutter, Estimate room) {
    for (;; room = (Estimate){room.stages + room.stages / 2 + 1, room.memory * 2}) {
        CutsList proposals = cutter_propose(arena, cutter, room);
        EACH (cuts, proposals)
            if (cuts->count == 1 || cutter_slice(arena, cutter, cuts, diagnostics_create(arena)))
                return *cuts;
    }
}
