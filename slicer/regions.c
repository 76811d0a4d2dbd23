#include "slicer/regions.h"

#include "p4lib/queries.h"

static bool is_strictly_inside(P4Range inner, P4Range outer) {
    return outer.first < inner.first && inner.last < outer.last;
}

static bool overlap(P4Range a, P4Range b) {
    return a.first <= b.last && b.first <= a.last;
}

// The innermost declaration around the range, or NULL.
static const P4Decl *find_owner(const P4Decls *declarations, P4Range range) {
    EACH (decl, *declarations) {
        if (is_strictly_inside(range, (*decl)->range)) {
            const P4Decl *inner = find_owner(&(*decl)->members, range);
            return inner ? inner : *decl;
        }
    }
    return NULL;
}

static bool touches_apply_block(const P4Program *program, P4Range range) {
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_CONTROL && (*decl)->body &&
            overlap((*decl)->body->range, range))
            return true;
    return false;
}

static bool classify(const P4Program *program, const Bracket *bracket, Contents *found,
                     Diagnostics *diagnostics) {
    const P4Decl *owner = find_owner(&program->declarations, bracket->range);
    bool in_body = owner && owner->body && is_strictly_inside(bracket->range, owner->body->range);
    *found = in_body ? CONTENTS_STATEMENTS : CONTENTS_DECLARATIONS;
    if (owner && (owner->kind == P4_DECL_PARSER || owner->kind == P4_DECL_STATE))
        return FAIL(diagnostics, bracket->place,
                    "a parser cannot be marked: every switch runs all of it");
    if (in_body && owner->kind != P4_DECL_CONTROL)
        return FAIL(diagnostics, bracket->place,
                    "a segment cannot start inside '%s': mark the statements that use it, in an "
                    "apply block",
                    owner->name);
    if (!in_body && touches_apply_block(program, bracket->range))
        return FAIL(diagnostics, bracket->place,
                    "this region crosses the edge of an apply block: put both markers inside it");
    if (bracket->contents != CONTENTS_UNSTATED && bracket->contents != *found)
        return FAIL(diagnostics, bracket->place, "this region holds %s, so its position is '%s'",
                    in_body ? "statements" : "declarations", in_body ? "control-apply" : "control");
    return true;
}

bool regions_find(Arena *arena, const P4Program *program, const Bracket *brackets, size_t count,
                  Markers *markers, Diagnostics *diagnostics) {
    Bits in_apply_block = 0;
    for (size_t i = 0; i < count; i++) {
        const Bracket *bracket = &brackets[i];
        Contents contents;
        if (!classify(program, bracket, &contents, diagnostics))
            return false;
        if (contents != CONTENTS_STATEMENTS)
            continue;
        int segment = segments_find(&markers->segments, bracket->id);
        if (!bits_has(in_apply_block, segment))
            markers->segments.at[segment].place = bracket->place;
        in_apply_block |= bit(segment);
        if (bracket->range.first <= bracket->range.last)
            PUSH(arena, &markers->regions, (Marked){segment, bracket->range, bracket->place});
    }
    EACH (segment, markers->segments)
        if (!bits_has(in_apply_block, (int)(segment - markers->segments.at)))
            return FAIL(diagnostics, segment->place,
                        "segment %d has only declarations: mark its statements in an apply block "
                        "too",
                        segment->id);
    return true;
}

bool is_used_after(const P4Program *program, const P4Decl *decl, P4Range scope, int last) {
    for (int token = scope.last + 1; token <= last; token++)
        if (program->tokens.at[token].refers == decl)
            return true;
    return false;
}
