// A record of one run: each decision, and how the values behind it came from the packet.
#pragma once

#include "p4lib/interpret/machine.h"

typedef enum {
    TERM_PACKET,  // `bits` bits of the packet, from bit `offset`
    TERM_LENGTH,  // the packet's length
    TERM_STATE,   // word `offset` of a cell of the register `name`, or that meter's colour
    TERM_DATA,    // word `offset` of the action data that the look-up `decision` found
    TERM_SPLICE,  // `left`, with `bits` bits from `offset` on replaced by those of `right` from
                  // `low`
    TERM_OPERATE, // left (operation) right
    TERM_OPAQUE,  // depends on both in a way that cannot be worked back
} TermKind;

// What a word must be.
typedef struct {
    Word mask, value, low, high;
} Demand;

// A word in a run. It has no term unless it depends on the packet.
typedef struct {
    Term *term;
    Word value;
} Traced;

struct Term {
    TermKind kind;
    Word value;
    int bits, offset, low, decision;
    const char *name;
    Operation operation;
    Traced left, right;
    // For the solver.
    Demand demand;
    int demanded_in; // the attempt that `demand` belongs to
    bool is_visited;
};

// A branch, whose outcome is its condition; or a look-up, whose outcome is its entry + 1.
typedef struct {
    const Instruction *step;
    int outcome;
    Traced *inputs; // the condition, or each word of the key
    int input_count;
    const P4Decl *action;
    Term *data;
    size_t data_count;
    bool follows_state; // a register or meter was read before it
} Decision;

struct Trace {
    Arena *arena;
    P4Packet packet;
    Term **terms; // by address
    VEC(Term *) saved;
    VEC(Decision) decisions;
    size_t missing_bytes; // that the parser would have read
    size_t steps;
    bool frees_state; // what registers and meters give counts as part of the packet
    bool has_read_state;
};

// What the machine tells a trace. A step is traced before it runs, and the rest after.
void trace_step(Trace *trace, const Machine *machine, const Instruction *step);
void trace_lookup(Trace *trace, const Machine *machine, const Instruction *step,
                  const Choice *choice);
void trace_input(Trace *trace, const Machine *machine, int at, size_t cursor, int bits);
void trace_state(Trace *trace, const Machine *machine, const Object *object, int word, int at,
                 int bits);
// The two words hold the packet's length.
void trace_length(Trace *trace, int at, int also_at);
void trace_shortage(Trace *trace, size_t bytes);
void trace_forget(Trace *trace, int at, int words);
void trace_save(Trace *trace, size_t words);
void trace_restore(Trace *trace, size_t saved, int at, int words);
