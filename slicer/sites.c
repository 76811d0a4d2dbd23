// Decides where each roaming region runs, so that the conditions around it are the first switch's.
//
// A region stays where it is if every switch takes the same way to it. Otherwise the first switch
// notes that it got there, and the region moves out of the conditions that vary. A condition that
// tests a roaming segment's result is evaluated by the first segment under it.
#include "slicer/analysis.h"

static bool varies(const Analysis *analysis, const Enclosure *enclosure) {
    return enclosure->condition != NONE &&
           (analysis->step_taint[enclosure->condition] & TAINT_VARIES);
}

static const Enclosure *parent_of(const Trace *trace, const Extent *extent) {
    return extent->parent == NONE ? NULL : &trace->enclosures.at[extent->parent];
}

static const Enclosure *outermost_varying(const Analysis *analysis, const Extent *extent) {
    const Enclosure *found = NULL;
    for (const Enclosure *outer; (outer = parent_of(analysis->trace, extent));
         extent = &outer->extent)
        if (varies(analysis, outer))
            found = outer;
    return found;
}

// By enclosure: it must go wherever the regions in it go.
static bool *find_inseparable(const Analysis *analysis) {
    const Trace *trace = analysis->trace;
    bool *is_result = NEW_ARRAY(analysis->scratch, bool, trace->leaves.count);
    bool *inseparable = NEW_ARRAY(analysis->scratch, bool, trace->enclosures.count);
    EACH (step, trace->steps) {
        Role role = analysis->roles[step - trace->steps.at];
        if (role == ROLE_ROAMING)
            EACH (leaf, step->writes)
                is_result[*leaf] = true;
        if (role == ROLE_CHOOSER)
            EACH (leaf, step->reads)
                inseparable[step->enclosure] |= is_result[*leaf];
    }
    EACH (call, trace->enclosures)
        if (call->only_marked && call->condition == NONE &&
            outermost_varying(analysis, &call->extent))
            inseparable[call - trace->enclosures.at] = true;
    return inseparable;
}

static const Extent *site_around(const Trace *trace, const bool *inseparable,
                                 const Extent *extent) {
    const Extent *site = extent;
    for (const Enclosure *outer; (outer = parent_of(trace, extent)); extent = &outer->extent)
        if (inseparable[extent->parent])
            site = &outer->extent;
    return site;
}

static int add_site(Analysis *analysis, const Extent *extent) {
    if (!analysis->sites.count || LAST(analysis->sites).extent != extent) {
        const Enclosure *varying = outermost_varying(analysis, extent);
        PUSH(analysis->scratch, &analysis->sites,
             (SiteFacts){extent, varying ? &varying->extent : NULL, varying != NULL});
    }
    return (int)analysis->sites.count - 1;
}

// Adds the conditions between the site and `inner` that no segment evaluates yet, outermost first.
static void add_decisions(Analysis *analysis, const Extent *inner, int site, int segment) {
    const Trace *trace = analysis->trace;
    if (inner == analysis->sites.at[site].extent)
        return;
    const Enclosure *outer = parent_of(trace, inner);
    add_decisions(analysis, &outer->extent, site, segment);
    if (outer->condition == NONE || analysis->deciding_unit[inner->parent] != NONE)
        return;
    Region test = {.extent = outer->extent,
                   .segment = segment,
                   .exposed = trace->steps.at[outer->condition].reads};
    test.extent.end_step = outer->condition + 1;
    analysis->deciding_unit[inner->parent] = (int)analysis->units.count;
    analysis->roles[outer->condition] = ROLE_ROAMING;
    PUSH(analysis->scratch, &analysis->units, (Unit){test, false, inner->parent, site});
}

static bool leaves_early(const Analysis *analysis, const SiteFacts *site, const Region *region) {
    const Trace *trace = analysis->trace;
    bool has_state = extent_has(trace, &region->extent, STEP_STATE) ||
                     extent_has(trace, &region->extent, STEP_REPORT);
    for (int i = site->extent->end_step; i < site->moves_after->end_step; i++) {
        const Step *step = &trace->steps.at[i];
        bool leaves = step->kind == STEP_JUMP
                          ? step->writes.at[0] < site->moves_after->first_own_leaf
                          : step->kind == STEP_FINAL_EXIT && has_state;
        if (leaves && analysis->roles[i] != ROLE_ROAMING)
            return true;
    }
    return false;
}

static bool is_in_roaming_region(const Analysis *analysis, int token) {
    EACH (region, analysis->trace->regions)
        if (range_holds(region->extent.stretch.range, token))
            return !bits_has(analysis->tied, region->segment);
    return false;
}

// Whether a declaration moves along with the code that uses it, and then clashes with no other
// name.
static bool moves_along(const Analysis *analysis, const P4Decl *decl, P4Range around) {
    const P4Token *tokens = analysis->trace->program->tokens.at;
    bool is_outliving = false;
    EACH (region, analysis->trace->regions)
        EACH (own, region->outliving)
            is_outliving |= *own == decl;
    for (int i = around.first; is_outliving && i <= around.last; i++) {
        bool is_own = tokens[i].refers == decl || i == decl->name_token;
        if (is_own ? !is_in_roaming_region(analysis, i)
                   : string_equal(tokens[i].text, decl->name) &&
                         !string_equal(tokens[i - 1].text, "."))
            return false;
    }
    return is_outliving;
}

static bool shares_local_names(const Analysis *analysis, P4Range site, P4Range around) {
    for (int i = around.first; i <= around.last; i++) {
        const P4Decl *decl = analysis->trace->program->tokens.at[i].refers;
        if (decl && range_contains(around, decl->range) &&
            range_contains(site, decl->range) != range_holds(site, i) &&
            !moves_along(analysis, decl, around))
            return true;
    }
    return false;
}

static bool crosses_directive(const P4Program *program, P4Range site, P4Range around) {
    EACH (directive, program->directives)
        if (program->tokens.at[site.first].span.start < directive->start &&
            directive->start < program->tokens.at[around.last].span.end)
            return true;
    return false;
}

static const char *why_it_cannot_move(const Analysis *analysis, const SiteFacts *site,
                                      const Region *region) {
    const P4Program *program = analysis->trace->program;
    P4Range from = site->extent->stretch.range, around = site->moves_after->stretch.range;
    if (!range_contains(around, from))
        return "its control also has unmarked code";
    if (shares_local_names(analysis, from, around))
        return "it shares a name that is declared inside the condition";
    if (crosses_directive(program, from, around))
        return "a preprocessor line is in the way";
    return leaves_early(analysis, site, region) ? "an exit or return is in the way" : NULL;
}

static void check_site(Analysis *analysis, SiteFacts *site, const Region *region) {
    EACH (flag, region->skipped_by)
        site->is_gated |= analysis->leaves[*flag].varies_from < region->extent.first_step;
    const char *obstacle = site->moves_after ? why_it_cannot_move(analysis, site, region) : NULL;
    if (obstacle)
        tie(analysis, region->segment, region->extent.stretch.range,
            string_format(analysis->arena, "it cannot move out of a condition, as %s", obstacle),
            &site->moves_after->stretch.range,
            "this condition differs by switch; to free the segment, keep its result in a variable "
            "and test that inside the segment, after this statement");
}

// A tied region has no site, so nothing around it may be part of one.
static void tie_sites_with_tied_regions(Analysis *analysis) {
    EACH (tied, analysis->units) {
        if (!tied->is_tied || tied->region.extent.parent == NONE)
            continue;
        EACH (unit, analysis->units) {
            if (unit->is_tied)
                continue;
            const Extent *site = analysis->sites.at[unit->site].extent;
            int step = tied->region.extent.first_step;
            if (site->first_step <= step && step < site->end_step)
                tie(analysis, unit->region.segment, unit->region.extent.stretch.range,
                    "it shares a condition with a segment that runs there",
                    &tied->region.extent.stretch.range, "to free the segment, free this one");
        }
    }
}

void find_sites(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    const bool *inseparable = find_inseparable(analysis);
    analysis->deciding_unit = ints_filled(analysis->scratch, trace->enclosures.count, NONE);
    EACH (region, trace->regions) {
        Unit unit = {*region, analysis->roles[region->extent.first_step] == ROLE_TIED, NONE, NONE};
        if (!unit.is_tied) {
            unit.site = add_site(analysis, site_around(trace, inseparable, &region->extent));
            add_decisions(analysis, &region->extent, unit.site, region->segment);
            check_site(analysis, &analysis->sites.at[unit.site], region);
        }
        PUSH(analysis->scratch, &analysis->units, unit);
    }
    tie_sites_with_tied_regions(analysis);
}
