// The passes that turn the user's program into one switch's, and what they share.
#pragma once

#include "base/code.h"
#include "codegen/editor.h"
#include "codegen/layout.h"

#define SERVICE_ETHER_TYPE "0x88B5"

typedef struct {
    Arena *arena;
    const struct Target *target;
    const Slicing *slicing;
    const Cut *cut;
    const Layout *layout;
    int deployed_ids; // every bit that a header's program id may have
    bool is_ingress;
    Bits held;
    Bits required; // as in the Deployment
    Admission admission;
    Editor editor;
    bool *is_removed; // by token: it is in code that this switch does not have
} Rewrite;

// What differs by architecture.
typedef struct Target {
    void (*rewrite_exits)(Rewrite *rewrite);
    void (*rewrite_pipeline)(Rewrite *rewrite);
    // Whether the segment runs here, given the name of the state. It may be an operand of &&.
    const char *(*guard)(const Rewrite *rewrite, int segment, const char *state);
    const char *is_first; // whether the packet entered here, to follow the name of the state
    // Each value has containers of its own in the header, so residents can travel as they are.
    bool keeps_values_apart;
} Target;

extern const Target V1MODEL_TARGET, TNA_TARGET;

// In order, with the target's two passes before and after rewrite_segments. Each takes in the
// edits that the ones before it made inside its ranges.
void rewrite_calls(Rewrite *rewrite);
void rewrite_segments(Rewrite *rewrite);
void rewrite_unused_declarations(Rewrite *rewrite);

// pipeline.c
// How a control whose first parameter is the headers names the Ethernet header.
const char *ethernet_name(Arena *arena, const Ethernet *wire, const P4Decl *control);
const char *read_ether_type(Arena *arena, const Ethernet *wire, const char *ethernet);
const char *write_ether_type(Arena *arena, const Ethernet *wire, const char *ethernet,
                             const char *value);
void insert_before_exits(Rewrite *rewrite, const P4Stmts *exits, const char *lines);
// The statement `drop`, for an unfinished packet with the bitmap `finished` that may not go on.
const char *drop_if_required(const Rewrite *rewrite, const char *finished, const char *drop);
// The statement `drop`, for a frame outside the service whose EtherType the program has made
// p4span's. A host could otherwise hide a header of its own behind a tag that the program pops.
const char *drop_if_disguised(const Rewrite *rewrite, const Ethernet *wire, const P4Decl *control,
                              const char *is_outside, const char *drop);
// Adds the state to the program's metadata, and its types before that and `other_user`.
void declare_state(Rewrite *rewrite, const P4Decl *other_user, const char *types);
void add_state_field(Rewrite *rewrite, const P4Decl *metadata);

// values.c
// How code names p4span's state, given its name for the metadata.
const char *state_name(const Rewrite *rewrite, const char *metadata);
// The field of the state that holds a value.
const char *value_field(const Rewrite *rewrite, int value);
// The field of the metadata that stands for the value in place of one of the state's, or NULL.
const Resident *value_resident(const Rewrite *rewrite, int value);
void write_value_fields(const Rewrite *rewrite, Code *code);
const char *cast_to_bits(Arena *arena, const char *expression, const P4Type *type);
const char *cast_from_bits(Arena *arena, const char *expression, const P4Type *type);
void write_copies_to_state(const Rewrite *rewrite, Code *code, const Transfers *transfers,
                           const char *metadata);
// Saves what the part's loads overwrite, and makes them.
void write_loads(const Rewrite *rewrite, Code *code, const Part *part);
void write_restores(Code *code, const Part *part);
