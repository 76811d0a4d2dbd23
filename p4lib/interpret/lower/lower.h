// From the syntax tree to instructions. The first refusal ends it with a jump back to
// lower_program.
#pragma once

#include <setjmp.h>

#include "p4lib/interpret/code.h"

// A value, or a place that holds one.
struct Operand {
    const P4Type *type;
    int at;
    int offset_at; // a word that moves it further on, for an index that varies; or ZERO_AT
    bool is_constant;
    int low, whole_bits;      // of a slice of the number at `at`; `whole_bits` is otherwise 0
    int valid_at;             // of the header that it is a field of, or ZERO_AT
    const P4Type *union_type; // of the union that it is a member of
    int union_at;
    Object *object; // in place of all the rest
};

typedef VEC(Operand) Operands;

typedef struct {
    Operand argument, parameter;
} CopyOut;

// A parser, control, action or function while it is inlined.
typedef struct Frame {
    struct Frame *outer;
    const P4Decl *decl;
    Object *instance; // whose tables and externs it uses
    Map bindings;     // from a declaration to an index into `operands`
    Operands operands;
    VEC(CopyOut) copies;
    Operand result;
    int end, loop_end, loop_step; // marks
} Frame;

struct Lowering {
    Arena *arena, *scratch;
    Diagnostics *diagnostics;
    Code *code;
    void *layout; // the architecture's, while it lowers its blocks
    Frame *frame;
    Object *top; // holds the instances outside any block
    const Site *site;
    int token;  // where the work is, for refusals
    Ints marks; // the instruction that each stands before
    Map sizes, constants, bit_types;
    P4Types types;
    jmp_buf escape;
};

// The program (program.c).

MUST_CHECK const Code *lower_program(Arena *arena, const P4Program *program,
                                     Diagnostics *diagnostics);
// Refuses with "the interpreter lacks ...".
_Noreturn void lower_lacks(Lowering *lowering, const char *format, ...) PRINTF_LIKE(2);
void lower_emit(Lowering *lowering, Instruction instruction);
// A mark is the target of jumps, and is placed once.
int lower_mark(Lowering *lowering);
void lower_place_mark(Lowering *lowering, int mark);
void lower_jump(Lowering *lowering, int mark);
void lower_jump_if(Lowering *lowering, Operand condition, bool when, int mark, bool is_choice);
void lower_event(Lowering *lowering, P4Event event);

// Types and their layout (layout.c).

const P4Type *type_of_bits(Lowering *lowering, int bits);
// The width of a number, bool, enum or error; otherwise -1.
int type_width(const P4Type *type);
bool type_is_signed(const P4Type *type);
int type_words(Lowering *lowering, const P4Type *type);
size_t type_part_count(const P4Type *type);
// Zeroed memory that nothing else uses.
Operand lower_temporary(Lowering *lowering, const P4Type *type);
Operand lower_variable(Lowering *lowering, const P4Type *type, const char *name);
Operand lower_number(Lowering *lowering, const P4Type *type, P4Integer value);
Operand operand_part(Lowering *lowering, Operand whole, size_t index);
Operand operand_field(Lowering *lowering, Operand whole, const char *name);
// A header's validity, or a stack's next index.
Operand operand_head(Lowering *lowering, Operand whole);
Slot operand_slot(Lowering *lowering, Operand value);
// The words of a value that must be known at compile time. They move when memory is added.
const Word *operand_words(Lowering *lowering, Operand value);
void operand_flatten(Lowering *lowering, Operand value, Pieces *pieces);

// Reading, writing and computing (operands.c).

Operand lower_read(Lowering *lowering, Operand place);
// A copy, which later writes leave alone.
Operand lower_snapshot(Lowering *lowering, Operand value);
Operand lower_convert(Lowering *lowering, Operand value, const P4Type *type);
// A struct, header, stack or tuple of the given parts. Those with no type are zero.
Operand lower_combine(Lowering *lowering, const P4Type *type, const Operand *parts);
void lower_store(Lowering *lowering, Operand place, Operand value);
void lower_clear(Lowering *lowering, Operand place);
// Tells the observer and the architecture of a write.
void lower_written(Lowering *lowering, Operand place);
// Stores, and tells of it.
void lower_assign(Lowering *lowering, Operand place, Operand value);
Operand lower_operation(Lowering *lowering, P4Operator op, Operand left, Operand right);

// Expressions (expressions.c).

// `type` may be NULL, for the expression's own.
Operand lower_value(Lowering *lowering, const P4Expr *expr, const P4Type *type);
Operand lower_place(Lowering *lowering, const P4Expr *expr);
// Jumps if the condition is `when`.
void lower_condition(Lowering *lowering, const P4Expr *expr, bool when, int mark);
bool expr_has_call(const P4Expr *expr);
// The number of a member of `error`, or of an enum that has no type.
int lower_member_number(Lowering *lowering, const P4Decl *member);

// Statements and parser states (statements.c, states.c).

void lower_statement(Lowering *lowering, const P4Stmt *statement);
void lower_declaration(Lowering *lowering, const P4Decl *decl);
void lower_states(Lowering *lowering, const P4Decl *parser);
// Whether the subject is in the set that `key` stands for.
Operand lower_match(Lowering *lowering, Operand subject, const P4Expr *key);

// Names and instances (scope.c).

void lower_bind(Lowering *lowering, const P4Decl *decl, Operand operand);
Operand lower_name(Lowering *lowering, const P4Decl *decl);
// The type with its parameters filled in.
const P4Type *lower_type(Lowering *lowering, const P4Type *type);
// Binds the parameters in `declared` that are still free.
void lower_infer(Lowering *lowering, const P4Type *declared, const P4Type *actual);
Object *lower_construct(Lowering *lowering, const P4Expr *construction, const char *name);
// What an argument of a package constructs or names.
Object *lower_package_argument(Lowering *lowering, const P4Expr *argument);

// Calls (calls.c).

Operand lower_call(Lowering *lowering, const P4Expr *call);
// `data` is where an action's directionless parameters are, or ZERO_AT if the call gives them.
Operand lower_invoke(Lowering *lowering, const P4Expr *call, Object *instance, int data_at);
// Inlines a body with its parameters bound to the given places.
void lower_inline(Lowering *lowering, const P4Decl *decl, Object *instance, const Operand *places);
// The same for a block of the package. Returns its first instruction.
int lower_block(Lowering *lowering, Object *block, const Operand *places, size_t count);
// Copies out for every call that is under way, as `exit` does.
void lower_unwind(Lowering *lowering);

// Headers and stacks (headers.c).

Operand lower_builtin(Lowering *lowering, const P4Expr *call);
void lower_set_validity(Lowering *lowering, Operand header, bool becomes_valid);

// Externs (externs.c).

Operand lower_extern(Lowering *lowering, const P4Expr *expr);
void lower_emit_call(Lowering *lowering, Call call);
// Ends the parser with the named error, or with none.
void lower_reject(Lowering *lowering, const char *error);
Hash lower_hash(Lowering *lowering, Operand algorithm);
// What architectures have in common, for their lists.
void construct_register(Lowering *lowering, Object *object);
void construct_counter(Lowering *lowering, Object *object);
void construct_meter(Lowering *lowering, Object *object);
void prepare_random(Lowering *lowering, Call *call);

// Tables (tables.c).

void lower_table(Lowering *lowering, Object *object);
void lower_value_set(Lowering *lowering, Object *object);
Operand lower_apply(Lowering *lowering, const Object *object);
// Whether a value set has the subjects.
Operand lower_membership(Lowering *lowering, const Object *set, const Operand *subjects,
                         size_t count);
