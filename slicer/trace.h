// A program flattened into the steps that a packet may take, in order of execution, with every
// table, action, function and sub-control opened up. Sets of locations hold indices of leaves.
#pragma once

#include "slicer/locations.h"
#include "slicer/markers.h"

typedef enum {
    STAGE_PARSER,
    STAGE_VERIFY,
    STAGE_INGRESS,
    STAGE_EGRESS,
    STAGE_CHECKSUM,
    STAGE_DEPARSER,
    STAGE_COUNT,
} Stage;

typedef enum {
    STEP_COMPUTE,
    STEP_COPY,      // an assignment
    STEP_CONDITION, // also a parser's choice of what to read next
    STEP_LOOKUP,
    STEP_DROP,
    STEP_JUMP,       // it writes the flag that says that later steps are skipped
    STEP_FINAL_EXIT, // an exit with the packet dropped
    STEP_REPORT,     // counts or sends a digest, which no packet depends on
    STEP_STATE,      // uses a register, a meter or an unknown extern object
    STEP_RANDOM,
    STEP_UNKNOWN, // calls an extern function that p4span does not know
    STEP_VERIFY_CHECKSUM,
    STEP_UPDATE_CHECKSUM,
} StepKind;

typedef struct {
    StepKind kind;
    Stage stage;
    P4Range range;
    Ints reads, writes;
    Ints skipped_by; // flags of the jumps that may have come before it
    int guard;       // the condition or lookup that it runs under, or NONE
    int region;      // or NONE
    int enclosure;   // the one whose condition it is, or NONE
    int arm;         // the branch that it lies in
    int parse_node;
    const P4Decl *table;
    const Location *state;   // the extern instance
    bool varies;             // its result may differ by switch whatever it reads
    const P4Expr *call;      // of an extern or a built-in method
    const P4Expr *exit_port; // a constant that the packet is known to leave by, or NULL
    bool updates_state;
    bool is_final; // a drop that an exit follows
} Step;

// One branch of a choice. The first arm is the whole program.
typedef struct {
    int parent;
    int end_step, choice_end_step; // the step after its last, and after all its siblings'
} Arm;

// What regions and enclosures share: where they are in the text and among the steps.
typedef struct {
    Stretch stretch;
    const Binding *scope;
    int first_step, end_step;
    int first_own_leaf; // it and those after it are declared inside
    int parent;         // the enclosure around it, or NONE
    int arm;
    Stage stage;
} Extent;

// An unmarked `if`, `switch` or application of a control.
typedef struct {
    Extent extent;
    const P4Stmt *statement;
    int condition;    // a step; NONE for an application
    Bits segments;    // of the regions in it
    bool only_marked; // it does nothing but choose among regions
} Enclosure;

typedef struct {
    Extent extent;
    int segment;
    const Binding *scope_at_end;
    P4Decls outliving;
    Ints exposed; // read before the region is sure to have written them
    Ints writes;
    Ints defined;           // written on every way through
    Ints skipped_by, jumps; // flags
    P4Stmts own_jumps;      // those in its own text, where its names all hold
    bool has_inner_jump;    // any other, as in an action
} Region;

typedef enum { PARSE_JOIN, PARSE_EXTRACT, PARSE_LOOKAHEAD, PARSE_DISCARD } ParseKind;

// A point in the parser, or an `emit`.
typedef struct {
    ParseKind kind;
    const Location *header;
    int bits; // of a lookahead
    Ints next;
    const P4Expr *call;
    const P4Stmt *statement; // if the call is one of a state's or an apply block's own statements
    const Binding *scope;
} PacketUse;

typedef struct {
    const P4Program *program;
    const P4Decl *blocks[STAGE_COUNT];
    Locations leaves;
    Location *headers, *metadata, *standard;
    Location *unparsed; // what a lookahead reads
    VEC(Step) steps;
    VEC(Region) regions;
    VEC(Enclosure) enclosures;
    VEC(Arm) arms;
    VEC(PacketUse) parse, emits;     // the parser starts at the first
    VEC(const P4Expr *) struct_uses; // expressions that use a struct as one value
    Locations structs_used;          // and those structs
    VEC(const P4Stmt *) egress_exits;
    Descents descents;
    const P4Expr *cpu_port;
} Trace;

MUST_CHECK bool trace_program(Arena *arena, const P4Program *program, const Markers *markers,
                              Trace *trace, Diagnostics *diagnostics);

// The leaf of a field of the standard metadata.
int trace_standard_leaf(const Trace *trace, const char *field);
// Whether one packet can take both steps, in that order.
bool trace_can_follow(const Trace *trace, int earlier, int later);
// Whether any of the extent's steps is of that kind.
bool extent_has(const Trace *trace, const Extent *extent, StepKind kind);
