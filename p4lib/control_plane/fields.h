// A table's keys and an action's parameters, as the control plane sees them.
#pragma once

#include "p4lib/entries.h"

// The width that BMv2 gives to `error` and to an enum that has no type.
enum { P4_SYMBOLIC_BITS = 32 };

typedef struct {
    const char *name; // as in p4c's P4Info
    int bits;
    P4MatchKind kind; // EXACT for a parameter
    bool is_optional;
} P4EntryField;

typedef VEC(P4EntryField) P4EntryFields;

// Finds each declaration's fields once.
typedef struct {
    Arena *arena;
    const P4Program *program;
    Map index;
    VEC(P4EntryFields) lists;
} P4FieldCache;

// Of a table or an action, in the order of a command's `keys` or `parameters`.
P4EntryFields p4_entry_fields(P4FieldCache *cache, const P4Decl *decl);

int p4_field_bits(const P4Type *type);
bool p4_key_is_matched(const P4Key *key);
P4MatchKind p4_match_kind(const P4Key *key);

static inline bool p4_kind_needs_priority(P4MatchKind kind) {
    return kind == P4_MATCH_TERNARY || kind == P4_MATCH_RANGE;
}

// The smallest priority wins in the CLI and the largest in P4Runtime. This converts either way, as
// BMv2's P4Runtime server does.
static inline int p4_invert_priority(int priority) {
    return INT32_MAX - priority;
}
