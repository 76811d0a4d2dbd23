// A program flattened into the steps that a packet may take, in order of execution, with every
// table, action, function and sub-control opened up. Sets of locations hold indices of leaves.
#pragma once

#include "slicer/architecture.h"
#include "slicer/locations.h"
#include "slicer/markers.h"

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
    int end_of_actions;      // of a lookup: the step after its actions'
    const Location *state;   // the extern instance
    bool varies;             // its result may differ by switch whatever it reads
    const P4Expr *call;      // of an extern or a built-in method
    const P4Expr *exit_port; // a constant that the packet is known to leave by, or NULL
    bool updates_state;
    bool is_passing; // it copies an argument to or from a parameter
    bool is_router;  // it stands for the routers between switches
    bool is_final;   // a drop that an exit follows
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
    const P4Transition *select; // that chooses among `next`, case by case, or NULL
    int selects_on;             // the leaf that is its one subject, or NONE
    const P4Expr *call;
    const P4Stmt *statement; // if the call is one of a state's or an apply block's own statements
    const Binding *scope;
} PacketUse;

typedef struct Trace {
    const P4Program *program;
    const Architecture *architecture;
    Blocks blocks;
    const P4Decl *last;         // of ingress and egress, the later that the blocks have
    const struct Trace *second; // TNA's egress, or NULL
    Locations leaves;
    Location *headers, *metadata;
    Locations standard; // the architecture's metadata
    Location *unparsed; // what a lookahead reads
    Location *beyond;   // stands for any state that the packet meets after the deparser
    VEC(Step) steps;
    VEC(Region) regions;
    VEC(Enclosure) enclosures;
    VEC(Arm) arms;
    VEC(PacketUse) parse, emits;     // the parser starts at the first
    VEC(const P4Expr *) struct_uses; // expressions that use a struct as one value
    Locations structs_used;          // and those structs
    P4Stmts exits;                   // as in a Cut
    P4Stmts preludes;                // as in a SecondPass
    Descents descents;
    const P4Expr *cpu_port;
} Trace;

MUST_CHECK bool trace_program(Arena *arena, const P4Program *program, const Markers *markers,
                              Trace *trace, Diagnostics *diagnostics);

// Appends a step for what happens to the packet after the deparser. Its result differs by switch.
Step *trace_add_unmarked(Arena *arena, Trace *trace, P4Range range);
// The leaf of a field of the architecture's metadata, or NONE.
int trace_standard_leaf(const Trace *trace, const char *field);
static inline bool step_touches(const Step *step, int leaf) {
    return ints_contain(&step->reads, leaf) || ints_contain(&step->writes, leaf);
}

// Whether one packet can take both steps, in that order.
bool trace_can_follow(const Trace *trace, int earlier, int later);
// Whether any of the extent's steps is of that kind.
bool extent_has(const Trace *trace, const Extent *extent, StepKind kind);
