#include "verify/outline.h"

#include "slicer/markers.h"
#include "verify/guards.h"
#include "verify/statements.h"

static bool ends_with_jump(const P4Stmt *statement) {
    if (statement->kind == P4_STMT_BLOCK)
        return statement->block.count && ends_with_jump(LAST(statement->block));
    return statement->kind == P4_STMT_EXIT || statement->kind == P4_STMT_RETURN;
}

static bool find_jumps(void *context, const P4Stmt *statement) {
    Outline *outline = context;
    if (!ends_with_jump(statement))
        return true;
    for (int token = statement->range.first; token <= statement->range.last; token++)
        outline->drops_for_good[token] = true;
    return false;
}

static Outline *start_outline(Arena *arena, const P4Program *program, const char *name) {
    size_t count = program->tokens.count;
    Outline *outline = NEW(arena, Outline);
    *outline = (Outline){.program = program,
                         .name = name,
                         .owner = ints_filled(arena, count, OWNER_UNMARKED),
                         .marked = NEW_ARRAY(arena, bool, count),
                         .serves_segment = NEW_ARRAY(arena, bool, count),
                         .is_guard = NEW_ARRAY(arena, bool, count),
                         .drops_for_good = NEW_ARRAY(arena, bool, count)};
    visit_bodies(&program->declarations, find_jumps, outline);
    return outline;
}

static void set_owner(Outline *outline, P4Range range, int owner) {
    for (int token = range.first; token <= range.last; token++) {
        outline->owner[token] = owner;
        outline->marked[token] = true;
    }
    if (owner >= 0)
        outline->held |= bit(owner);
}

static void set_serves_segment(Outline *outline, P4Range range) {
    for (int token = range.first; token <= range.last; token++) {
        outline->serves_segment[token] = true;
        const P4Decl *used = outline->program->tokens.at[token].refers;
        if (used && (used->kind == P4_DECL_INSTANCE || used->kind == P4_DECL_CONTROL) &&
            !outline->serves_segment[used->range.first])
            set_serves_segment(outline, used->range);
    }
}

const Outline *outline_original(Arena *arena, const P4Program *program, const Segments *segments,
                                Diagnostics *diagnostics) {
    Markers markers = {0};
    // The markers' warnings have been given once, when the program was sliced.
    size_t warnings = diagnostics->warnings.count;
    if (!markers_read(arena, program, &markers, diagnostics))
        return NULL;
    diagnostics->warnings.count = warnings;
    Outline *outline = start_outline(arena, program, "the original program");
    EACH (region, markers.regions) {
        set_serves_segment(outline, region->range);
        set_owner(outline, region->range,
                  segments_find(segments, markers.segments.at[region->segment].id));
    }
    return outline;
}

typedef struct {
    Outline *outline;
    Guards guards;
} Finder;

static bool find_owners(void *context, const P4Stmt *statement) {
    Finder *finder = context;
    if (!is_added_statement(finder->outline->program, statement))
        return true;
    int segment = guarded_segment(&finder->guards, statement);
    finder->outline->is_guard[statement->range.first] = segment >= 0;
    set_owner(finder->outline, statement->range, segment >= 0 ? segment : OWNER_ADDED);
    return true;
}

const Outline *outline_generated(Arena *arena, const P4Program *program, const char *name,
                                 const Segments *segments) {
    Finder finder = {start_outline(arena, program, name), guards_create(arena, program, segments)};
    EACH (at, program->declarations) {
        if ((*at)->name && is_added_name((*at)->name))
            set_owner(finder.outline, (*at)->range, OWNER_ADDED);
        else
            visit_bodies(&(P4Decls){at, 1, 1}, find_owners, &finder);
    }
    return finder.outline;
}

const bool *outline_tokens_of(Arena *arena, const Outline *outline, Bits segments) {
    bool *chosen = NEW_ARRAY(arena, bool, outline->program->tokens.count);
    for (size_t token = 0; token < outline->program->tokens.count; token++)
        chosen[token] = outline->owner[token] >= 0 && bits_has(segments, outline->owner[token]);
    return chosen;
}

typedef struct {
    const P4Token *tokens;
    const bool *chosen;
    char *text;
} Eraser;

// Token by token, so that preprocessor lines stay.
static void erase(const Eraser *eraser, int first, int last) {
    for (const P4Token *token = &eraser->tokens[first]; token <= &eraser->tokens[last]; token++)
        memset(eraser->text + token->span.start, ' ', token->span.end - token->span.start);
}

static bool erase_chosen(void *context, const P4Stmt *statement) {
    const Eraser *eraser = context;
    P4Range range = statement->range;
    if (!eraser->chosen[range.first])
        return true;
    const P4Decl *decl = statement->kind == P4_STMT_DECLARATION ? statement->declaration : NULL;
    if (!decl) {
        erase(eraser, range.first, range.last);
        eraser->text[eraser->tokens[range.first].span.start] = ';';
    } else if (decl->kind == P4_DECL_VARIABLE) {
        erase(eraser, decl->name_token + 1, range.last - 1);
    }
    return false;
}

const char *outline_text_without(Arena *arena, const Outline *outline, Bits segments) {
    const P4Program *program = outline->program;
    Eraser eraser = {program->tokens.at, outline_tokens_of(arena, outline, segments),
                     arena_copy(arena, program->text, program->length + 1)};
    visit_bodies(&program->declarations, erase_chosen, &eraser);
    return eraser.text;
}
