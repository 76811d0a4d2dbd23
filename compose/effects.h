// What a piece of code reads and writes, through all that it calls.
//
// A path names a variable whatever parameters it was passed through: "hdr.ipv4.ttl", "meta.zone",
// "std.egress_spec" for the architecture's metadata, "state#12" for an extern instance and
// "local#34" for the rest. A header's validity is its field "$valid".
#pragma once

#include "compose/outline.h"

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_DROP,
    ACCESS_EXIT,
    ACCESS_EXTRACT, // the path is "" for bytes that are skipped
    ACCESS_EMIT,
} AccessKind;

typedef struct {
    AccessKind kind;
    const char *path;
    P4Range range;
    const char *copied_from; // of an assignment from a variable; otherwise ""
    int after_drop; // of an exit: where the statement of its block that drops starts, or -1
} Access;

typedef VEC(Access) Effects;

typedef struct Alias {
    const P4Decl *parameter;
    const char *path;
    const struct Alias *outer;
} Alias;

typedef struct {
    Arena *arena;
    const Outline *outline;
    Diagnostics *diagnostics; // gets an error if the code is too large to follow
    size_t steps;
} Tracer;

const Alias *aliases_of_block(Tracer *tracer, BlockRole role);
// Those of the callee's parameters. Appends the effects of working out the arguments.
const Alias *aliases_of_call(Tracer *tracer, const P4Expr *call, const Alias *aliases,
                             Effects *effects);
// NULL if the expression is no variable. Appends the effects of its indices.
const char *path_of(Tracer *tracer, const P4Expr *expr, const Alias *aliases, Effects *effects);

void trace_expression(Tracer *tracer, const P4Expr *expr, const Alias *aliases, Effects *effects);
void trace_statement(Tracer *tracer, const P4Stmt *statement, const Alias *aliases,
                     Effects *effects);
// The statement at that index of a block, which may be an exit after a drop.
void trace_in_block(Tracer *tracer, const P4Stmts *block, size_t index, const Alias *aliases,
                    Effects *effects);
// The initial values of the variables that a control or parser declares.
void trace_locals(Tracer *tracer, const P4Decl *block, const Alias *aliases, Effects *effects);
Effects trace_block(Tracer *tracer, BlockRole role);

// Whether one is the other, or a part of it.
bool paths_overlap(const char *a, const char *b);
// Whether only the program itself can see it: it is neither a header nor the architecture's.
bool path_is_private(const char *path);
// The first access of that kind that overlaps the path, or NULL. "" overlaps every path.
const Access *effects_find(const Effects *effects, AccessKind kind, const char *path);
// The first read or write of any of the paths, a list that NULL ends.
const Access *effects_find_use(const Effects *effects, const char *const *paths);

// A set of paths that finds overlaps quickly. A zeroed one is empty.
typedef struct {
    Map members, ancestors; // to indices into `accesses`
    Effects accesses;
} PathSet;

void path_set_add(Arena *arena, PathSet *set, const Access *access);
// An access whose path overlaps this one, or NULL. Valid until the set grows.
const Access *path_set_find(const PathSet *set, const char *path);
