// A program's architecture, and the blocks that its `main` is made of.
#pragma once

#include "p4lib/queries.h"

// In order of execution. TNA's egress has headers and metadata of its own, so it has no role here.
typedef enum {
    BLOCK_PARSER,
    BLOCK_VERIFY,
    BLOCK_INGRESS,
    BLOCK_EGRESS,
    BLOCK_CHECKSUM,
    BLOCK_DEPARSER,
    BLOCK_COUNT,
} BlockRole;

// Fields are paths, as in compose/effects.h, and lists of them end with NULL.
typedef struct {
    const char *name;
    const char *package;        // the one that takes the blocks
    int arguments[BLOCK_COUNT]; // of the package; -1 for a block that it lacks
    const char *arrival_port, *parser_error;
    const char *no_error;     // the value of `parser_error` when there is none
    const char *steering[4];  // they say where the packet goes
    const char *undo_drop[3]; // code that uses these may undo a drop
    const char *drop_field;   // it drops the packet if it has all the bits of `drop_value`
    int drop_value;
    const char *drop_holder;   // the type of the parameter that `drop_call` is given
    const char *drop_call[2];  // what comes before and after that parameter's name
    bool goes_on_after_reject; // a packet that the parser rejects reaches ingress all the same
} Architecture;

typedef struct {
    const P4Decl *decl;               // NULL if the architecture has no such block
    const P4Expr *made;               // its construction
    const char *name;                 // what the control plane's names start with
    const P4Decl *headers, *metadata; // parameters; the latter may be NULL
} Block;

typedef struct {
    const P4Program *program;
    const Architecture *architecture;
    Block blocks[BLOCK_COUNT];
    const P4Type *headers, *metadata;
} Outline;

MUST_CHECK bool outline_program(const P4Program *program, Outline *outline,
                                Diagnostics *diagnostics);

// The block's parameter whose type has that name, or NULL.
const P4Decl *block_parameter(const Block *block, const char *type_name);
// The block's parameter that gets what `parameter` of `other` gets, or NULL.
const P4Decl *block_twin(const Block *block, const Block *other, const P4Decl *parameter);
// The brace after a control's or parser's parameters.
int block_opening(const P4Program *program, const P4Decl *decl);

static inline bool is_library_decl(const P4Program *program, const P4Decl *decl) {
    return decl && program->tokens.at[decl->name_token].in_library;
}

// "isValid" for hdr.ipv4.isValid(), and "" for what is not a call of a member.
static inline const char *method_name(const P4Expr *call) {
    return call->kind == P4_EXPR_CALL && call->operands.at[0]->kind == P4_EXPR_MEMBER
               ? call->operands.at[0]->name
               : "";
}

static inline const P4Expr *method_object(const P4Expr *call) {
    return call->operands.at[0]->operands.at[0];
}

// Whether it calls that method of packet_in or packet_out.
static inline bool calls_packet(const P4Expr *call, const char *method) {
    return string_equal(method_name(call), method) && call->decl && call->decl->parent &&
           string_starts_with(call->decl->parent->name, "packet_");
}
