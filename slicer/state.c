// Keeps the segments that share a register or meter on one switch, and gives them their scope.
#include "slicer/analysis.h"

// A marker on the declaration wins, then the strictest in the segments that use it.
static StateScope scope_of(const Analysis *analysis, const Location *state, Bits users) {
    bool is_stated = false;
    StateScope strictest = SCOPE_LOCAL;
    EACH (marker, analysis->markers->scopes) {
        if (marker->next_token == state->decl->range.first && marker->segment == NONE)
            return marker->scope;
        if (marker->segment != NONE && bits_has(users, marker->segment)) {
            is_stated = true;
            strictest = MAX(strictest, marker->scope);
        }
    }
    return is_stated ? strictest : SCOPE_GLOBAL;
}

static void share_state(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Bits *users = NEW_ARRAY(analysis->scratch, Bits, trace->leaves.count);
    EACH (step, trace->steps)
        if (step->kind == STEP_STATE && step->region != NONE)
            users[step->state->first_leaf] |= bit(trace->regions.at[step->region].segment);
    for (size_t leaf = 0; leaf < trace->leaves.count; leaf++) {
        EACH_BIT (index, users[leaf]) {
            Segment *segment = &analysis->slicing->segments.at[index];
            StateScope scope = scope_of(analysis, trace->leaves.at[leaf], users[leaf]);
            segment->scope = MAX(segment->scope, scope);
            segment->together |= users[leaf] & ~bit(index);
        }
    }
}

// A segment that runs between two of a group must join it.
static void close_groups(Analysis *analysis) {
    Segments *segments = &analysis->slicing->segments;
    Segments linked = *segments;
    linked.at = arena_copy(analysis->scratch, segments->at, segments->count * sizeof(Segment));
    Bits reach[MAX_SEGMENTS];
    int count = (int)segments->count;
    EACH (segment, linked)
        segment->after |= segment->together;
    for (int i = 0; i < count; i++)
        reach[i] = segments_before(&linked, i);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            if (i != j && bits_has(reach[i], j) && bits_has(reach[j], i))
                segments->at[i].together |= bit(j);
}

void group_by_state(Analysis *analysis) {
    Segments *segments = &analysis->slicing->segments;
    share_state(analysis);
    close_groups(analysis);
    for (int index = 0; index < (int)segments->count; index++) {
        Segment *segment = &segments->at[index];
        EACH_BIT (partner, segment->together) {
            Bits fresh =
                segments->at[partner].after & ~(segment->after | segment->together | bit(index));
            segment->scope = MAX(segment->scope, segments->at[partner].scope);
            EACH_BIT (earlier, fresh)
                add_dependency(analysis, index, earlier,
                               string_format(analysis->arena,
                                             "runs together with segment %d, which follows it",
                                             segments->at[partner].id));
        }
    }
}
