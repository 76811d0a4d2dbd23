// Finds the automatic statements, and the places between them where a segment may start.
#include "slicer/auto/cutter.h"
#include "slicer/walker.h"

static bool is_plain_block(const P4Program *program, const P4Stmt *statement) {
    return statement->kind == P4_STMT_BLOCK &&
           string_equal(program->tokens.at[statement->range.first].text, "{") &&
           p4_has_gap_before(program, statement->range.first + 1) &&
           p4_has_gap_before(program, statement->range.last);
}

InnerRuns inner_runs(const P4Program *program, P4Stmt *const *statement) {
    const P4Stmt *whole = *statement;
    if (is_plain_block(program, whole) && whole->block.count)
        return (InnerRuns){{{whole->block.at, whole->block.count}}, 1};
    if (whole->kind != P4_STMT_IF || has_effects(whole->branch.condition))
        return (InnerRuns){0};
    InnerRuns runs = {0};
    P4Stmt *const *arms[] = {&whole->branch.then, &whole->branch.otherwise};
    for (size_t i = 0; i < COUNT_OF(arms) && *arms[i]; i++) {
        if (!is_plain_block(program, *arms[i]) && !inner_runs(program, arms[i]).count)
            return (InnerRuns){0};
        runs.at[runs.count++] = is_plain_block(program, *arms[i])
                                    ? (Run){(*arms[i])->block.at, (*arms[i])->block.count}
                                    : (Run){arms[i], 1};
    }
    return runs.at[0].count + runs.at[1].count ? runs : (InnerRuns){0};
}

static void add_pieces(Arena *arena, const P4Program *program, Run run, MarkedList *pieces) {
    for (size_t i = 0; i < run.count; i++) {
        P4Range range = run.at[i]->range;
        bool stands_alone = p4_has_gap_before(program, range.last + 1);
        InnerRuns inner = stands_alone ? inner_runs(program, &run.at[i]) : (InnerRuns){0};
        for (size_t j = 0; j < inner.count; j++)
            add_pieces(arena, program, inner.at[j], pieces);
        while (i + 1 < run.count && !p4_has_gap_before(program, range.last + 1))
            range.last = run.at[++i]->range.last;
        if (!inner.count)
            PUSH(arena, pieces, (Marked){0, range, p4_place(program, range)});
    }
}

static Run find_run(P4Stmt *const *statements, size_t count, P4Range range);

static Run find_run_in(P4Stmt *const *statement, P4Range range) {
    const P4Stmt *outer = *statement;
    if (outer->kind == P4_STMT_BLOCK)
        return find_run(outer->block.at, outer->block.count, range);
    if (outer->kind == P4_STMT_IF)
        return find_run(range.first > outer->branch.then->range.last && outer->branch.otherwise
                            ? &outer->branch.otherwise
                            : &outer->branch.then,
                        1, range);
    if (outer->kind == P4_STMT_SWITCH)
        EACH (item, outer->choice.cases)
            if (item->body && range_contains(item->body->range, range))
                return find_run(&item->body, 1, range);
    return (Run){0};
}

// The statements that make up the range exactly, or none.
static Run find_run(P4Stmt *const *statements, size_t count, P4Range range) {
    for (size_t i = 0; i < count; i++) {
        for (size_t last = i; statements[i]->range.first == range.first && last < count; last++)
            if (statements[last]->range.last == range.last)
                return (Run){statements + i, last - i + 1};
        if (range_contains(statements[i]->range, range))
            return find_run_in(&statements[i], range);
    }
    return (Run){0};
}

static bool add_marked_runs(Arena *arena, Cutter *cutter, Diagnostics *diagnostics) {
    EACH (marked, cutter->markers.automatic) {
        Run run = {0};
        EACH (decl, cutter->request.program->declarations)
            if ((*decl)->kind == P4_DECL_CONTROL && (*decl)->body && !run.count)
                run = find_run((*decl)->body->block.at, (*decl)->body->block.count, marked->range);
        if (!run.count)
            return FAIL(diagnostics, marked->start,
                        "an auto region must hold whole statements of one block, in a control's "
                        "apply block");
        PUSH(arena, &cutter->automatic, run);
    }
    return true;
}

static const P4Decl *find_control(Arena *arena, const AutoRequest *request,
                                  Diagnostics *diagnostics) {
    Strings names = {0};
    EACH (decl, request->program->declarations) {
        if ((*decl)->kind != P4_DECL_CONTROL || !(*decl)->body)
            continue;
        if (string_equal((*decl)->name, request->control))
            return *decl;
        PUSH(arena, &names, (*decl)->name);
    }
    const char *nearest = string_nearest(request->control, names.at, names.count);
    report_error(diagnostics, request->control_named_at, "the program has no control called '%s'%s",
                 request->control,
                 nearest ? string_format(arena, "; did you mean '%s'?", nearest) : "");
    return NULL;
}

static const P4Decl *add_control(Arena *arena, Cutter *cutter, Diagnostics *diagnostics) {
    const P4Decl *control = find_control(arena, &cutter->request, diagnostics);
    if (!control)
        return NULL;
    const Place *marker = NULL;
    EACH (marked, cutter->markers.regions)
        marker = range_contains(control->range, marked->range) ? &marked->place : marker;
    EACH (marked, cutter->markers.automatic)
        marker = range_contains(control->range, marked->range) ? &marked->start : marker;
    if (marker) {
        report_error(
            diagnostics, *marker,
            "'%s' has markers already: drop \"auto_slice\" or --auto, or take the markers out",
            control->name);
        return NULL;
    }
    PUSH(arena, &cutter->automatic, (Run){control->body->block.at, control->body->block.count});
    return control;
}

// The pieces are traced as regions of one segment.
static bool trace_pieces(Arena *arena, Cutter *cutter, Diagnostics *diagnostics) {
    const P4Program *program = cutter->request.program;
    Markers all = {0};
    EACH (run, cutter->automatic)
        add_pieces(arena, program, *run, &all.regions);
    if (!all.regions.count)
        return FAIL(diagnostics, cutter->request.control_named_at,
                    "there are no statements to slice");
    PUSH(arena, &all.segments, (Segment){.place = all.regions.at[0].place});
    if (!trace_program(arena, program, &all, &cutter->trace, diagnostics))
        return false;
    EACH (region, cutter->trace.regions)
        PUSH(arena, &cutter->pieces, (Piece){region->extent.stretch.range, region});
    return true;
}

static const char *text_key(Arena *arena, Place place) {
    return string_format(arena, "%zu %s", (size_t)place.offset, place.source->name);
}

// A marker in a file that is included twice would stand in both places.
static bool check_pieces_stand_once(Arena *arena, const Cutter *cutter, Diagnostics *diagnostics) {
    const P4Program *program = cutter->request.program;
    Map starts = {0};
    EACH (piece, cutter->pieces) {
        const char *key = text_key(arena, p4_place(program, piece->range));
        map_set(arena, &starts, key, strlen(key), piece->range.first);
    }
    for (int i = 1; i < (int)program->tokens.count; i++) {
        const P4Token *token = &program->tokens.at[i];
        if (token->in_library || !token->place.source || !p4_has_gap_before(program, i))
            continue;
        const char *key = text_key(arena, token->place);
        int start = map_get(&starts, key, strlen(key));
        if (start >= 0 && start != i)
            return FAIL(diagnostics, token->place,
                        "this file is included twice, so markers cannot go in it: make its "
                        "statements an action or a control");
    }
    return true;
}

bool cutter_create(Arena *arena, const AutoRequest *request, Cutter **result,
                   Diagnostics *diagnostics) {
    Cutter *cutter = NEW(arena, Cutter);
    cutter->request = *request;
    *result = NULL;
    // Slicing the result repeats any warnings.
    Diagnostics *quiet = diagnostics_create(arena);
    if (!markers_read(arena, request->program, &cutter->markers, quiet)) {
        diagnostics->error = quiet->error;
        return false;
    }
    if (!request->control && !cutter->markers.automatic.count)
        return true;
    if (cutter->markers.segments.count == MAX_SEGMENTS)
        return FAIL(diagnostics, LAST(cutter->markers.segments).place,
                    "a program may have at most %d segments, the automatic ones included",
                    MAX_SEGMENTS);
    const P4Decl *control = request->control ? add_control(arena, cutter, diagnostics) : NULL;
    if (diagnostics->error || !add_marked_runs(arena, cutter, diagnostics) ||
        !trace_pieces(arena, cutter, diagnostics))
        return false;
    if ((control && !cutter_leave_forwarding(arena, cutter, control, diagnostics)) ||
        !check_pieces_stand_once(arena, cutter, diagnostics))
        return false;
    EACH (piece, cutter->pieces)
        map_set(arena, &cutter->piece_by_token, &piece->range.first, sizeof(int),
                (int)(piece - cutter->pieces.at));
    cutter->estimator = estimator_create(arena, &cutter->trace);
    *result = cutter;
    return true;
}

int cutter_piece_count(const Cutter *cutter) {
    return (int)cutter->pieces.count;
}

const Strings *cutter_forwarding_lines(const Cutter *cutter) {
    return &cutter->forwarding_lines;
}
