// Adds the order between segments that their code needs and their markers may leave out.
#include "slicer/analysis.h"

// The segments that have used a leaf so far.
typedef struct {
    Bits writers, readers;
    int last_reader; // of all the units
} History;

void add_dependency(Analysis *analysis, int segment, int after, const char *reason) {
    analysis->slicing->segments.at[segment].after |= bit(after);
    PUSH(analysis->arena, &analysis->slicing->facts[segment].dependencies,
         (Dependency){after, !reason, reason});
}

// The reason reads "`does` `leaf`, which segment N `other_does`".
static void order_after(Analysis *analysis, int segment, Bits earlier, const char *does, int leaf,
                        const char *other_does) {
    const Segments *segments = &analysis->slicing->segments;
    Bits fresh = earlier & ~segments->at[segment].after & ~bit(segment);
    EACH_BIT (other, fresh)
        add_dependency(analysis, segment, other,
                       string_format(analysis->arena, "%s%s, which segment %d %s", does,
                                     leaf == NONE ? "" : leaf_name(analysis, leaf),
                                     segments->at[other].id, other_does));
}

static void order_by_data(Analysis *analysis, History *history, int index) {
    const Unit *unit = &analysis->units.at[index];
    const Region *region = &unit->region;
    int segment = region->segment;
    EACH (leaf, region->exposed) {
        order_after(analysis, segment, history[*leaf].writers, "reads ", *leaf, "writes");
        history[*leaf].readers |= bit(segment);
    }
    EACH (leaf, region->writes) {
        // A roaming reader carries the value from before a tied write, so it need not go first.
        if (!unit->is_tied)
            order_after(analysis, segment, history[*leaf].readers, "overwrites ", *leaf, "reads");
        if (history[*leaf].last_reader > index ||
            analysis->trace->leaves.at[*leaf]->storage != STORAGE_PRIVATE)
            order_after(analysis, segment, history[*leaf].writers, "overwrites ", *leaf, "writes");
        history[*leaf].writers |= bit(segment);
    }
}

static void order_by_control(Analysis *analysis, History *history, const Region *region) {
    const Trace *trace = analysis->trace;
    EACH (flag, region->skipped_by)
        order_after(analysis, region->segment, history[*flag].writers, "follows an exit or return",
                    NONE, "can take");
    EACH (flag, region->jumps)
        history[*flag].writers |= bit(region->segment);
    for (int outer = region->extent.parent; outer != NONE;
         outer = trace->enclosures.at[outer].extent.parent) {
        int decision = analysis->deciding_unit[outer];
        if (decision != NONE)
            order_after(analysis, region->segment, bit(analysis->units.at[decision].region.segment),
                        "lies under a condition", NONE, "tests");
    }
}

// State and counters must not see a packet that the whole program would have let go of by then.
static void order_by_drops(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Bits exiting = 0, dropping_in_ingress = 0;
    EACH (region, trace->regions) {
        const Extent *extent = &region->extent;
        bool in_egress = extent->stage == STAGE_EGRESS;
        if (extent_has(trace, extent, STEP_STATE) || extent_has(trace, extent, STEP_REPORT))
            order_after(analysis, region->segment, exiting | (in_egress ? dropping_in_ingress : 0),
                        "must not count packets", NONE, "drops");
        if (extent_has(trace, extent, STEP_FINAL_EXIT))
            exiting |= bit(region->segment);
        if (!in_egress && extent_has(trace, extent, STEP_DROP))
            dropping_in_ingress |= bit(region->segment);
    }
}

void find_dependencies(Analysis *analysis) {
    Slicing *slicing = analysis->slicing;
    for (int index = 0; index < (int)slicing->segments.count; index++) {
        slicing->segments.at[index] = analysis->markers->segments.at[index];
        slicing->facts[index].dependencies.count = 0;
        EACH_BIT (declared, analysis->markers->segments.at[index].after)
            add_dependency(analysis, index, declared, NULL);
    }
    History *history = NEW_ARRAY(analysis->scratch, History, analysis->trace->leaves.count);
    for (int index = 0; index < (int)analysis->units.count; index++)
        EACH (leaf, analysis->units.at[index].region.exposed)
            history[*leaf].last_reader = index;
    for (int index = 0; index < (int)analysis->units.count; index++) {
        order_by_data(analysis, history, index);
        order_by_control(analysis, history, &analysis->units.at[index].region);
    }
    order_by_drops(analysis);
}
