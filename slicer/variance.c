// Finds which values a later switch can recompute, and which only the first switch knows.
#include "slicer/analysis.h"

static Role role_of(const Analysis *analysis, const Step *step) {
    const Trace *trace = analysis->trace;
    if (step->region != NONE)
        return bits_has(analysis->tied, trace->regions.at[step->region].segment) ? ROLE_TIED
                                                                                 : ROLE_ROAMING;
    const Enclosure *enclosure =
        step->enclosure == NONE ? NULL : &trace->enclosures.at[step->enclosure];
    // A tied region needs its conditions on the first switch, as unmarked code does.
    bool chooses = enclosure && enclosure->only_marked && !(enclosure->segments & analysis->tied);
    return chooses ? ROLE_CHOOSER : ROLE_UNMARKED;
}

// Returns whether that is news.
static bool taint_leaf(Analysis *analysis, int leaf, unsigned taint, int step) {
    LeafFacts *facts = &analysis->leaves[leaf];
    bool is_news = taint & ~facts->taint;
    facts->taint |= taint;
    if (taint & TAINT_VARIES)
        facts->varies_from = MIN(facts->varies_from, step);
    return is_news;
}

static void note_write(Analysis *analysis, const Step *step, int leaf) {
    const Trace *trace = analysis->trace;
    const Wire *wire = analysis->wire;
    const Location *location = trace->leaves.at[leaf];
    int index = (int)(step - trace->steps.at);
    if (analysis->roles[index] == ROLE_UNMARKED)
        analysis->leaves[leaf].last_unmarked_write = index;
    if (analysis->roles[index] == ROLE_TIED)
        analysis->leaves[leaf].last_tied_write = index;
    // The next switch parses what this one wrote.
    if (wire->is_parsed[leaf])
        taint_leaf(analysis, leaf, TAINT_VARIES, NONE);
    if (wire->is_peeked[leaf])
        taint_leaf(analysis, trace->unparsed->first_leaf, TAINT_VARIES, NONE);
    bool sets_size =
        location->is_validity || (location->type && location->type->kind == P4_TYPE_VARBIT);
    if (sets_size && wire->is_sent[leaf] && !analysis->reshaped_by)
        analysis->reshaped_by = &step->range;
}

static void taint_arrivals(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    for (size_t leaf = 0; leaf < trace->leaves.count; leaf++) {
        analysis->leaves[leaf] = (LeafFacts){0, NEVER, NONE, NONE, NONE};
        if (trace->leaves.at[leaf]->storage == STORAGE_STANDARD)
            taint_leaf(analysis, (int)leaf, TAINT_VARIES, NONE);
    }
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        int port = trace_standard_leaf(trace, trace->architecture->ports[i]);
        if (port != NONE)
            taint_leaf(analysis, port, TAINT_PORT, NONE);
    }
    analysis->reshaped_by = analysis->wire->mismatch ? &analysis->wire->mismatch->range : NULL;
    EACH (step, trace->steps) {
        analysis->roles[step - trace->steps.at] = role_of(analysis, step);
        EACH (leaf, step->writes)
            note_write(analysis, step, *leaf);
        if (step->updates_state && step->region == NONE)
            taint_leaf(analysis, step->state->first_leaf, TAINT_STATE, NONE);
    }
}

static unsigned taint_of_inputs(const Analysis *analysis, const Step *step, Role role) {
    unsigned data = step->varies ? TAINT_VARIES : 0, control = 0;
    EACH (leaf, step->reads)
        data |= analysis->leaves[*leaf].taint;
    if (step->state)
        data |= analysis->leaves[step->state->first_leaf].taint;
    if (step->guard != NONE)
        control |= analysis->step_taint[step->guard];
    if (role != ROLE_CHOOSER)
        EACH (flag, step->skipped_by)
            control |= analysis->leaves[*flag].taint;
    return data | (control & ~TAINT_PORT);
}

// Returns whether any leaf's taint grew.
static bool spread_taint(Analysis *analysis, int index) {
    const Step *step = &analysis->trace->steps.at[index];
    Role role = analysis->roles[index];
    unsigned taint = analysis->step_taint[index] = taint_of_inputs(analysis, step, role);
    if (step->kind != STEP_COPY)
        taint &= ~TAINT_PORT;
    if (role == ROLE_ROAMING)
        taint &= TAINT_PORT;
    if (role == ROLE_TIED || (step->stage == STAGE_PARSER && analysis->reshaped_by))
        taint |= TAINT_VARIES;
    bool grew = false;
    EACH (leaf, step->writes) {
        LeafFacts *facts = &analysis->leaves[*leaf];
        if (role == ROLE_UNMARKED && (taint & TAINT_VARIES) && facts->varying_writer == NONE)
            facts->varying_writer = index;
        grew |= taint_leaf(analysis, *leaf, taint, index);
    }
    return grew;
}

// A parser's states run in any order, so its steps repeat until nothing changes.
static void spread_through_parser(Analysis *analysis, int end) {
    const Trace *trace = analysis->trace;
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < end; i++) {
            const Step *step = &trace->steps.at[i];
            grew |= spread_taint(analysis, i);
            if (step->kind == STEP_CONDITION && (analysis->step_taint[i] & TAINT_VARIES) &&
                !analysis->reshaped_by) {
                analysis->reshaped_by = &step->range;
                grew = true;
            }
        }
    }
}

void find_variance(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    int steps = (int)trace->steps.count, parser_end = 0;
    analysis->roles = NEW_ARRAY(analysis->scratch, Role, steps);
    analysis->step_taint = NEW_ARRAY(analysis->scratch, unsigned, steps);
    analysis->leaves = NEW_ARRAY(analysis->scratch, LeafFacts, trace->leaves.count);
    taint_arrivals(analysis);
    while (parser_end < steps && trace->steps.at[parser_end].stage == STAGE_PARSER)
        parser_end++;
    spread_through_parser(analysis, parser_end);
    for (int leaf = 0; analysis->reshaped_by && leaf < (int)trace->leaves.count; leaf++)
        if (analysis->wire->is_parsed[leaf])
            taint_leaf(analysis, leaf, TAINT_VARIES, NONE);
    for (int i = parser_end; i < steps; i++)
        spread_taint(analysis, i);
}
