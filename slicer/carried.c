// Finds the values that pass between switches, and the bits that stand for control flow.
#include "slicer/carried.h"

int add_value(Analysis *analysis, CarriedValue value) {
    PUSH(analysis->arena, &analysis->cut->values, value);
    return (int)analysis->cut->values.count - 1;
}

static int add_flag(Analysis *analysis, const char *meaning, P4Range range, Bits writers) {
    int line = place_position(p4_place(analysis->trace->program, range)).line;
    const char *name = string_format(analysis->arena, "%s line %d", meaning, line);
    return add_value(analysis, (CarriedValue){name, 1, !writers, writers, 0});
}

static void carry_outcomes(Analysis *analysis, int index) {
    const Unit *unit = &analysis->units.at[index];
    const Trace *trace = analysis->trace;
    Cut *cut = analysis->cut;
    if (unit->decides != NONE) {
        const P4Expr *condition = trace->enclosures.at[unit->decides].statement->branch.condition;
        cut->parts.at[index].condition = condition;
        cut->parts.at[index].outcome =
            add_flag(analysis, "the condition on", condition->range, bit(unit->region.segment));
    }
    for (int outer = unit->region.extent.parent; outer != NONE;
         outer = trace->enclosures.at[outer].extent.parent)
        if (analysis->deciding_unit[outer] != NONE)
            cut->values.at[cut->parts.at[analysis->deciding_unit[outer]].outcome].readers |=
                bit(unit->region.segment);
}

// A jump in an action skips the stores and restores, so none of them may matter.
static bool can_skip_epilogue(const Analysis *analysis, int index) {
    const Region *region = &analysis->units.at[index].region;
    const Part *part = &analysis->cut->parts.at[index];
    if (part->saved.count)
        return false;
    for (size_t later = (size_t)index + 1; later < analysis->units.count; later++) {
        if (ints_contain(&analysis->units.at[later].region.skipped_by, region->jumps.at[0]))
            continue;
        EACH (load, analysis->cut->parts.at[later].loads)
            EACH (store, part->stores)
                if (load->value == store->value)
                    return false;
    }
    return true;
}

static void carry_jumps(Analysis *analysis, int index, int *value_by_flag) {
    const Region *region = &analysis->units.at[index].region;
    Cut *cut = analysis->cut;
    EACH (flag, region->skipped_by) {
        if (value_by_flag[*flag] == NONE)
            continue;
        PUSH(analysis->arena, &cut->parts.at[index].skipped_by, value_by_flag[*flag]);
        cut->values.at[value_by_flag[*flag]].readers |= bit(region->segment);
    }
    if (!region->jumps.count)
        return;
    if (region->jumps.count > 1)
        tie(analysis, region->segment, region->extent.stretch.range,
            "one region both exits and returns", NULL,
            "to free the segment, give each a region of its own");
    if (region->has_inner_jump && !can_skip_epilogue(analysis, index))
        tie(analysis, region->segment, region->extent.stretch.range,
            "an exit in an action or control would skip the code that hands on its values", NULL,
            "to free the segment, exit from its own statements instead");
    int *value = &value_by_flag[region->jumps.at[0]];
    if (*value == NONE)
        *value = add_flag(analysis, "an exit or return after", region->extent.stretch.range,
                          bit(region->segment));
    cut->values.at[*value].writers |= bit(region->segment);
    cut->parts.at[index].leaves_by = *value;
}

static void carry_control_flow(Analysis *analysis) {
    Cut *cut = analysis->cut;
    int *value_by_flag = ints_filled(analysis->scratch, analysis->trace->leaves.count, NONE);
    for (int index = 0; index < (int)analysis->units.count; index++) {
        if (analysis->units.at[index].is_tied)
            continue;
        carry_outcomes(analysis, index);
        carry_jumps(analysis, index, value_by_flag);
    }
    EACH (site, cut->sites) {
        if (!analysis->sites.at[site - cut->sites.at].is_gated)
            continue;
        site->reached = add_flag(analysis, "whether the packet reached", site->stretch.range, 0);
        cut->values.at[site->reached].readers = site->segments;
    }
    EACH (unit, analysis->units)
        if (!unit->is_tied)
            cut->parts.at[unit - analysis->units.at].reached = cut->sites.at[unit->site].reached;
}

void find_carried_values(Analysis *analysis) {
    Cut *cut = analysis->cut;
    EACH (site, analysis->sites)
        PUSH(analysis->arena, &cut->sites,
             (Site){.stretch = site->extent->stretch,
                    .reached = NONE,
                    .moves_after = site->moves_after ? &site->moves_after->stretch : NULL});
    EACH (unit, analysis->units) {
        PUSH(analysis->arena, &cut->parts,
             (Part){.segment = unit->region.segment,
                    .stretch = unit->region.extent.stretch,
                    .outcome = NONE,
                    .jumps = unit->region.own_jumps,
                    .reached = NONE,
                    .outliving = unit->region.outliving,
                    .leaves_by = NONE});
        if (!unit->is_tied)
            cut->sites.at[unit->site].segments |= bit(unit->region.segment);
    }
    carry_variables(analysis);
    carry_control_flow(analysis);
}
