// The state that the files which build a Trace share.
#pragma once

#include "slicer/trace.h"

// A control, action or function that is being followed.
typedef struct {
    const P4Decl *decl;
    int return_flag;
    Location *result;
    int instance; // tells apart the instances of one control
    int depth;
} Frame;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Markers *markers;
    Trace *trace;
    Stage stage;
    Frame frame;
    const Binding *scope;
    const P4Stmt *statement;     // the innermost one
    const P4Stmt *own_statement; // the innermost of the pipeline block's own
    int guard, region, enclosure, arm, parse_node, exit_flag;
    Ints skipped_by;
    int drop;                // a step that has surely dropped the packet by now, or NONE
    const P4Expr *exit_port; // as in a Step
    // Leaves that the region has surely written by now, as a list to undo and as a set.
    Ints defined;
    VEC(bool) is_defined;
    int unsure; // above 0, a write may not last or may not happen, and regions cannot start
    Map region_by_token, instances;
    Locations instance_state;
    bool *region_seen;
    bool groups_may_override_drops;
    size_t work;
} Walker;

// A location as an expression names it.
typedef struct {
    Location *location; // NULL for a constant
    bool is_partial;    // only some part of it is meant
} Access;

// Branches of which exactly one runs.
typedef struct {
    int guard, outer_guard, outer_arm;
    size_t defined_before;
    int drop_before, parse_before, parse_after;
    const P4Expr *port_before;
    Ints arms;
    Ints defined_by_all;
    int drop_by_all;
} Choice;

// walker.c
void walker_refuse(Walker *walker, P4Range range, const char *message);
// Counts some work, and says whether to go on.
bool walker_continues(Walker *walker, P4Range range, size_t work);
Location *walker_variable(Walker *walker, const char *name, const P4Type *type);
void walker_bind(Walker *walker, const P4Decl *decl, Location *location, bool is_writable);
Location *walker_find(const Walker *walker, const P4Decl *decl);
void walker_add_leaves(Walker *walker, const Location *location, Ints *leaves);
// Appends a step that has these reads, and returns its index.
int walker_step(Walker *walker, StepKind kind, P4Range range, Ints reads);
void walker_write(Walker *walker, int step, Access target);
void walker_forget_since(Walker *walker, size_t defined_count);
int walker_parse_node(Walker *walker, PacketUse use);
Choice choice_begin(Walker *walker, int guard);
// Ends the branch that was being followed and starts the next.
void choice_next(Walker *walker, Choice *choice);
void choice_end(Walker *walker, Choice *choice);

// walk_expressions.c
bool is_variable(const P4Expr *expr);
// Whether it calls a table, a function or an extern.
bool has_effects(const P4Expr *expr);
// Adds to `reads` what the expression's indices read.
Access walk_access(Walker *walker, const P4Expr *expr, Ints *reads);
// An access that takes the whole value, to read or write it.
Access walk_value(Walker *walker, const P4Expr *expr, Ints *reads);
void walk_reads(Walker *walker, const P4Expr *expr, Ints *reads);

// walk_statements.c
// Returns the step of the statement's condition, or NONE.
int walk_statement(Walker *walker, const P4Stmt *statement);
void walk_declaration(Walker *walker, const P4Decl *decl);

// walk_regions.c
void walk_sequence(Walker *walker, P4Stmt *const *statements, size_t count, bool is_bare);

// walk_calls.c
// Adds to `reads` what the call's result depends on.
void walk_call(Walker *walker, const P4Expr *call, Ints *reads);
void walk_instance(Walker *walker, const P4Decl *decl);
// Follows a control or parser whose parameters are bound.
void walk_block_body(Walker *walker, const P4Decl *block);

// walk_externs.c
void walk_extern(Walker *walker, const P4Expr *call, Ints *reads);
// Follows `field = checksum.update(...)` in a deparser. Returns false for any other assignment.
bool walk_checksum_update(Walker *walker, const P4Stmt *assignment);
void walk_drop(Walker *walker, P4Range range);

// walk_parser.c
void walk_states(Walker *walker, const P4Decl *parser);
// If the member is that of a lookahead just followed, notes that later fields go unseen.
void narrow_lookahead(Walker *walker, const P4Expr *member);
void walk_packet_method(Walker *walker, const P4Expr *call, Ints *reads);
