// Turns cuts into regions.
#include "slicer/analysis.h"
#include "slicer/auto/cutter.h"

enum { MIXED = -2 }; // beside NONE, for code that stays unmarked

typedef struct {
    Arena *arena;
    const Cutter *cutter;
    int *segment_of; // by piece
    MarkedList regions;
} Marking;

// A statement that starts no piece and holds none continues the piece before it, or is unmarked.
static int segment_of(const Marking *marking, P4Stmt *const *statement) {
    const Cutter *cutter = marking->cutter;
    int piece = map_get(&cutter->piece_by_token, &(*statement)->range.first, sizeof(int));
    if (piece >= 0)
        return marking->segment_of[piece];
    InnerRuns inner = inner_runs(cutter->request.program, statement);
    int common = NONE;
    bool is_first = true;
    for (size_t i = 0; i < inner.count; i++)
        for (size_t j = 0; j < inner.at[i].count; j++, is_first = false) {
            int own = segment_of(marking, &inner.at[i].at[j]);
            common = is_first || own == common ? own : MIXED;
        }
    return common;
}

static void mark_run(Marking *marking, Run run) {
    const Cutter *cutter = marking->cutter;
    const P4Program *program = cutter->request.program;
    for (size_t i = 0; i < run.count; i++) {
        P4Range range = run.at[i]->range;
        int segment = segment_of(marking, &run.at[i]);
        InnerRuns inner = segment == MIXED ? inner_runs(program, &run.at[i]) : (InnerRuns){0};
        for (size_t j = 0; j < inner.count; j++)
            mark_run(marking, inner.at[j]);
        if (segment < 0)
            continue;
        int piece = map_get(&cutter->piece_by_token, &range.first, sizeof(int));
        range = piece >= 0 ? cutter->pieces.at[piece].range : range;
        Marked *last = i && marking->regions.count ? &LAST(marking->regions) : NULL;
        if (last && last->segment == segment && last->range.last + 1 == range.first &&
            last->range.first >= run.at[0]->range.first)
            last->range.last = range.last;
        else
            PUSH(marking->arena, &marking->regions,
                 (Marked){segment, range, p4_place(program, range)});
    }
}

MarkedList cutter_regions(Arena *arena, const Cutter *cutter, const Cuts *cuts) {
    Marking marking = {arena, cutter, NEW_ARRAY(arena, int, cutter->pieces.count), {0}};
    for (size_t piece = 0, next = 0; piece < cutter->pieces.count; piece++) {
        next += next < cuts->count && (size_t)cuts->at[next] == piece;
        marking.segment_of[piece] = (int)next - 1;
    }
    EACH (run, cutter->automatic)
        mark_run(&marking, *run);
    return marking.regions;
}

int cutter_first_id(const Cutter *cutter) {
    return cutter->markers.segments.count ? LAST(cutter->markers.segments).id + 1 : 0;
}

const Slicing *cutter_slice(Arena *arena, const Cutter *cutter, const Cuts *cuts,
                            Diagnostics *diagnostics) {
    Markers markers = {.scopes = cutter->markers.scopes,
                       .header_counts = cutter->markers.header_counts};
    EACH (segment, cutter->markers.segments)
        PUSH(arena, &markers.segments, *segment);
    EACH (marked, cutter->markers.regions)
        PUSH(arena, &markers.regions, *marked);
    int first_index = (int)markers.segments.count;
    if (first_index + cuts->count > MAX_SEGMENTS) {
        report_error(diagnostics, (Place){0}, "a program may have at most %d segments",
                     MAX_SEGMENTS);
        return NULL;
    }
    for (size_t i = 0; i < cuts->count; i++)
        PUSH(arena, &markers.segments,
             (Segment){
                 .id = cutter_first_id(cutter) + (int)i,
                 .place = p4_place(cutter->request.program, cutter->pieces.at[cuts->at[i]].range)});
    MarkedList regions = cutter_regions(arena, cutter, cuts);
    EACH (region, regions)
        PUSH(arena, &markers.regions,
             (Marked){first_index + region->segment, region->range, region->place});
    return slice_as_marked(arena, cutter->request.program, &markers, cutter->request.between,
                           diagnostics);
}
