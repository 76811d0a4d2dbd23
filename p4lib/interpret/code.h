// A program lowered to instructions. P4 has no recursion, so every call is inlined and every value
// has a fixed address in one array of words:
//
//   number, bool, enum   its words             header   whether it is valid, then its fields
//   varbit               its length, its words stack    the next index, then its elements
//   struct, union, tuple its parts
#pragma once

#include "p4lib/interpret/hashes.h"
#include "p4lib/interpreter.h"

typedef struct Machine Machine;
typedef struct Lowering Lowering;
typedef struct Object Object;
typedef struct Call Call;
typedef struct Operand Operand;
typedef void Handler(Machine *, const Call *);

// Words that every program has. LENGTH is the packet's, as headers come and go.
enum { ZERO_AT, ONE_AT, LENGTH_AT };

// What a word is the start of, if it has a name.
typedef struct {
    const char *name;
    const P4Decl *field;
    int bits;
} Label;

// A statement, at one of the places where it is inlined.
typedef struct Site {
    const P4Stmt *statement, *caller;
    const struct Site *outer;
} Site;

// One field of data that is extracted, emitted or hashed.
typedef struct {
    int at, bits;
    int valid_at; // it is left out unless this word is set
    bool is_varbit;
} Piece;

typedef VEC(Piece) Pieces;

typedef struct {
    int at, words, bits; // `bits` is 0 unless it is a number
    bool is_written;
} Slot;

// Tables. A value set is a table with one exact key and no actions.

typedef struct {
    const P4Decl *action; // NULL does nothing
    Words data;
} Choice;

typedef struct {
    Word *value, *mask; // over all the keys; of a range, the prefix that its ends share
    Word *low, *high;   // NULL unless it has a range
    Choice choice;
    int member, group; // in the table's profile, or -1
    int64_t rank;      // the lowest wins, and then the earliest
    const P4Command *command;
} Entry;

typedef VEC(Entry) Entries;

typedef struct {
    int offset, bits; // the offset counts words
} Key;

typedef struct {
    VEC(Key) keys;
    int key_at, key_words, data_at;
    bool has_priorities;
    size_t size;
    VEC(const P4Decl *) actions;
    Entries entries;
    Choice otherwise;
    const Object *profile, *counter; // optional
} Table;

// An instance of a parser, control or extern, a table, or a value set.
struct Object {
    int index;
    const char *name; // as the control plane knows it
    const P4Decl *decl;
    const P4Type *type;
    VEC(Operand) arguments; // of its constructor
    Map members;            // from a declaration to the index of its object
    Table *table;
    Word size;      // how many cells it has
    Slot initial;   // of each cell
    Pieces fields;  // of a register's `initial`, if any bits will do for them
    Hash hash;      // of a selector or hash unit
    bool by_packet; // a meter counts packets rather than bytes
};

// Externs.

// A function or method. A list ends with a NULL name.
typedef struct {
    const char *owner; // the extern type; NULL for a function
    const char *name;
    Handler *run;                        // NULL if it has no effect on packets
    int data;                            // which argument is Call.data, counting from 1
    void (*prepare)(Lowering *, Call *); // optional; completes the call or refuses it
    Operand (*lower)(Lowering *, const P4Expr *, Object *); // replaces all of the above
} Extern;

// A list ends with a NULL name.
typedef struct {
    const char *name;
    void (*construct)(Lowering *, Object *); // optional
} ExternType;

enum { MAX_EXTERN_ARGUMENTS = 5 };

struct Call {
    Handler *run;
    const P4Expr *expr;
    const Object *object;
    Slot arguments[MAX_EXTERN_ARGUMENTS], result;
    Pieces data;
    Hash hash;
    Word salt; // tells one source of random numbers from another
};

// Instructions.

typedef enum {
    OP_COPY,      // `count` words from `a` to `to`
    OP_CLEAR,     // `count` words at `to`
    OP_LOAD,      // as COPY, from further on by the offset in `b`
    OP_STORE,     // as COPY, to further on by the offset in `b`
    OP_INDEX,     // to = the offset in `b` + a * stride, or NO_OFFSET unless a < count
    OP_MOVE,      // `count` bits
    OP_OPERATE,   // to = a (operation) b
    OP_JUMP,      // to `target`
    OP_BRANCH,    // to `target` if a is `when`
    OP_STATEMENT, // to `target` if the run leaves the statement out
    OP_WRITTEN,   // reports the `count` words at `to`, further on by the offset in `b`
    OP_EVENT,
    OP_LOOKUP, // to = hit, the action's number; then skips as many instructions as that number
    OP_CALL,
    OP_STOP,
} Opcode;

#define NO_OFFSET UINT64_MAX

typedef struct {
    Opcode opcode;
    int to, a, b, count, target;
    const Site *site;
    union {
        int stride;
        struct {
            int to_low, from_low;
        };
        Operation operation;
        struct {
            bool when;
            bool is_choice; // it is the program's, so exploring tries both ways
        };
        const P4Event *event;
        struct {
            const Object *object;
            const Pieces *selectors;
        };
        const Call *call;
    };
} Instruction;

typedef struct {
    const char *package;
    const char *no_match; // the error of a select that has no case for its subjects
    const ExternType *types;
    const Extern *externs;
    const NamedHash *hashes;
    // Lowers the blocks, and returns what `process` needs to know of them.
    const void *(*lower)(Lowering *, const P4Expr *package);
    // What to run on a library field's new value, or NULL.
    Handler *(*watcher_of)(const P4Decl *field);
    void (*process)(Machine *, P4Packet);
} Architecture;

typedef struct {
    const P4Program *program;
    const Architecture *architecture;
    const void *layout;
    VEC(Instruction) instructions;
    Words image; // the memory at the start, with the constants
    VEC(Label) labels;
    int packet_words; // the first words, which hold what belongs to one packet
    VEC(Object *) objects;
    Strings errors; // by number
} Code;

// Executes the instructions that only compute: those up to OP_OPERATE.
void vm_compute(Word *memory, const Instruction *instruction);
// The number of actions if the table does not list it.
int table_action_number(const Table *table, const P4Decl *action);
// An entry that matches everything.
Entry entry_create(Arena *arena, const Table *table);
// Narrows one key of an entry. `other` is the mask, or the high end of a range.
void entry_match(Arena *arena, const Table *table, Entry *entry, Key key, const Word *value,
                 const Word *other, bool is_range);
// The rank that makes the longest prefix win.
int64_t entry_prefix_rank(const Table *table, const Entry *entry);
