#include "verify/outline.h"

#include <stdlib.h>

#include "slicer/markers.h"
#include "verify/statements.h"

#define OWN_PREFIX "p4span"
#define GUARD_PREFIX "run_"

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
        outline->before_jump[token] = true;
    return false;
}

static Outline *start_outline(Arena *arena, const P4Program *program, const char *name) {
    size_t count = program->tokens.count;
    Outline *outline = NEW(arena, Outline);
    *outline = (Outline){.program = program,
                         .name = name,
                         .owner = ints_filled(arena, count, OWNER_UNMARKED),
                         .marked = NEW_ARRAY(arena, bool, count),
                         .is_guard = NEW_ARRAY(arena, bool, count),
                         .before_jump = NEW_ARRAY(arena, bool, count)};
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

const Outline *outline_original(Arena *arena, const P4Program *program, const Segments *segments,
                                Diagnostics *diagnostics) {
    Markers markers = {0};
    // The markers' warnings have been given once, when the program was sliced.
    size_t warnings = diagnostics->warnings.count;
    if (!markers_read(arena, program, &markers, diagnostics))
        return NULL;
    diagnostics->warnings.count = warnings;
    Outline *outline = start_outline(arena, program, "the original program");
    EACH (region, markers.regions)
        set_owner(outline, region->range,
                  segments_find(segments, markers.segments.at[region->segment].id));
    return outline;
}

typedef struct {
    Outline *outline;
    const Segments *segments;
} Finder;

static bool is_own_name(const char *name) {
    return strncasecmp(name, OWN_PREFIX, strlen(OWN_PREFIX)) == 0;
}

static bool mentions_own_name(const Finder *finder, P4Range range) {
    for (int token = range.first; token <= range.last; token++)
        if (is_own_name(finder->outline->program->tokens.at[token].text))
            return true;
    return false;
}

// The index of the segment whose flag the condition tests, or -1.
static int guarded_segment(const Finder *finder, P4Range condition) {
    const P4Token *tokens = finder->outline->program->tokens.at;
    for (int token = condition.first + 2; token <= condition.last; token++)
        if (string_starts_with(tokens[token].text, GUARD_PREFIX) &&
            is_own_name(tokens[token - 2].text))
            return segments_find(finder->segments,
                                 (int)strtol(tokens[token].text + strlen(GUARD_PREFIX), NULL, 10));
    return -1;
}

static bool find_owners(void *context, const P4Stmt *statement) {
    Finder *finder = context;
    if (statement->kind == P4_STMT_IF) {
        P4Range condition = statement->branch.condition->range;
        int segment = guarded_segment(finder, condition);
        finder->outline->is_guard[statement->range.first] = segment >= 0;
        if (mentions_own_name(finder, condition))
            set_owner(finder->outline, statement->range, segment >= 0 ? segment : OWNER_ADDED);
    } else if (statement->kind == P4_STMT_CALL) {
        // The user's own controls may be given p4span's state as an argument.
        if (mentions_own_name(finder, statement->call->operands.at[0]->range))
            set_owner(finder->outline, statement->range, OWNER_ADDED);
    } else if (statement->kind == P4_STMT_ASSIGN || statement->kind == P4_STMT_DECLARATION) {
        if (mentions_own_name(finder, statement->range))
            set_owner(finder->outline, statement->range, OWNER_ADDED);
    }
    return true;
}

const Outline *outline_generated(Arena *arena, const P4Program *program, const char *name,
                                 const Segments *segments) {
    Finder finder = {start_outline(arena, program, name), segments};
    EACH (decl, program->declarations)
        if ((*decl)->name && is_own_name((*decl)->name))
            set_owner(finder.outline, (*decl)->range, OWNER_ADDED);
    visit_bodies(&program->declarations, find_owners, &finder);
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
