// Questions about a program's text and tree that those who rewrite it share.
#pragma once

#include "p4lib/p4lib.h"

static inline bool range_contains(P4Range outer, P4Range inner) {
    return outer.first <= inner.first && inner.last <= outer.last;
}

static inline bool range_holds(P4Range range, int token) {
    return range.first <= token && token <= range.last;
}

// Whether text can go before the token: all those of a macro's use lie in one place, and those of
// a library in none.
bool p4_has_gap_before(const P4Program *program, int token);
// The offset at which the line around this one starts.
size_t p4_line_start(const char *text, size_t offset);
// The white space that starts that line.
const char *p4_line_indent(Arena *arena, const char *text, size_t offset);

const P4Decl *p4_start_state(const P4Decl *parser);
// Whether a field of that name counts a packet's hops down. P4 has no notion of that.
bool p4_names_ttl(const char *field);
