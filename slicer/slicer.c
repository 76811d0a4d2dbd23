#include "slicer/slicer.h"

#include "slicer/entry_tables.h"
#include "slicer/facts.h"
#include "slicer/routers.h"
#include "slicer/second_pass.h"

static void (*const PASSES[])(Analysis *) = {
    find_variance,  tie_by_effects,   find_sites,          find_dependencies,
    group_by_state, tie_predecessors, find_carried_values,
};

// Returns whether all the passes ran without tying another segment.
static bool run_round(Analysis *analysis) {
    Bits tied = analysis->tied;
    arena_destroy(analysis->scratch);
    analysis->scratch = arena_child(analysis->arena);
    analysis->cut = NEW(analysis->arena, Cut);
    memset(&analysis->units, 0, sizeof analysis->units);
    memset(&analysis->sites, 0, sizeof analysis->sites);
    for (size_t i = 0; i < COUNT_OF(PASSES) && analysis->tied == tied; i++)
        PASSES[i](analysis);
    return analysis->tied == tied;
}

static bool check_no_cycle(Arena *arena, const Slicing *slicing, Diagnostics *diagnostics) {
    const Segment *segments = slicing->segments.at;
    Ints cycle = segments_find_cycle(arena, &slicing->segments);
    if (!cycle.count)
        return true;
    report_error(diagnostics, segments[cycle.at[0]].place,
                 "segment %d is on a dependency cycle, so it can never run: reorder or merge the "
                 "segments on it",
                 segments[cycle.at[0]].id);
    for (size_t i = 0; i < cycle.count; i++) {
        int later = cycle.at[i], earlier = cycle.at[(i + 1) % cycle.count];
        EACH (dependency, slicing->facts[later].dependencies)
            if (dependency->after == earlier)
                report_note(diagnostics, segments[later].place,
                            "segment %d runs after segment %d, as it %s", segments[later].id,
                            segments[earlier].id,
                            dependency->is_declared ? "is marked to" : dependency->reason);
    }
    return false;
}

static bool check_declaration_markers(Arena *arena, const Trace *trace, const Markers *markers,
                                      Diagnostics *diagnostics) {
    bool *starts_instance = NEW_ARRAY(arena, bool, trace->program->tokens.count);
    EACH (leaf, trace->leaves)
        if ((*leaf)->decl)
            starts_instance[(*leaf)->decl->range.first] = true;
    EACH (marker, markers->scopes)
        if (marker->segment == NONE && !starts_instance[marker->next_token])
            return FAIL(diagnostics, marker->place,
                        "a state marker belongs inside a segment, or just before the declaration "
                        "of a register or meter");
    EACH (marker, markers->header_counts)
        if (!starts_instance[marker->next_token])
            return FAIL(diagnostics, marker->place,
                        "this marker belongs just before the declaration of a counter or meter");
    return true;
}

const Slicing *slice_as_marked(Arena *arena, const P4Program *program, const Markers *markers,
                               Between between, Diagnostics *diagnostics) {
    Slicing *slicing = NEW(arena, Slicing);
    slicing->program = program;
    Trace trace;
    Wire wire;
    if (!trace_program(arena, program, markers, &trace, diagnostics) ||
        !check_declaration_markers(arena, &trace, markers, diagnostics) ||
        !wire_describe(arena, &trace, &wire, diagnostics))
        return NULL;
    Analysis analysis = {
        .arena = arena, .trace = &trace, .wire = &wire, .markers = markers, .slicing = slicing};
    if (trace.second)
        analysis.second = second_pass_describe(arena, trace.second, &trace, &wire, diagnostics);
    if (between == BETWEEN_ROUTERS && !diagnostics->error)
        analysis.ip = routers_describe(arena, &trace, &wire, diagnostics);
    if (diagnostics->error)
        return NULL;
    slicing->architecture = trace.architecture->kind;
    EACH (segment, markers->segments)
        PUSH(arena, &slicing->segments, *segment);
    slicing->facts = NEW_ARRAY(arena, SegmentFacts, markers->segments.count);
    while (!run_round(&analysis))
        continue;
    if (!check_no_cycle(arena, slicing, diagnostics))
        return NULL;
    facts_collect(&analysis);
    find_entry_tables(&analysis);
    estimate_needs(&analysis);
    arena_destroy(analysis.scratch);
    return slicing;
}

const Slicing *slicer_slice_across(Arena *arena, const P4Program *program, Between between,
                                   Diagnostics *diagnostics) {
    Markers markers = {0};
    if (!markers_read(arena, program, &markers, diagnostics))
        return NULL;
    if (markers.automatic.count) {
        report_error(diagnostics, markers.automatic.at[0].start,
                     "only a job's own program can have an auto region");
        return NULL;
    }
    if (markers.segments.count)
        return slice_as_marked(arena, program, &markers, between, diagnostics);
    return arena_copy(arena, &(Slicing){.program = program}, sizeof(Slicing));
}
