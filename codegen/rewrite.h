// The passes that turn the user's program into one switch's, and what they share.
#pragma once

#include "codegen/code.h"
#include "codegen/editor.h"
#include "codegen/layout.h"

#define SERVICE_ETHER_TYPE "0x88B5"

typedef struct {
    Arena *arena;
    const Slicing *slicing;
    const Cut *cut;
    const Layout *layout;
    Bits held;
    bool is_ingress, drop_unfinished;
    Editor editor;
    bool *is_removed; // by token: it is in code that this switch does not have
} Rewrite;

// In order. Each takes in the edits that the ones before it made inside its ranges.
void rewrite_calls_and_exits(Rewrite *rewrite);
void rewrite_segments(Rewrite *rewrite);
void rewrite_pipeline(Rewrite *rewrite);
void rewrite_unused_declarations(Rewrite *rewrite);

// values.c
// How code names p4span's state, given its name for the metadata.
const char *state_name(const Rewrite *rewrite, const char *metadata);
// The field of the state that holds a value.
const char *value_field(const Rewrite *rewrite, int value);
// Whether a variable has to pass through the state, as opposed to simply keeping its value.
bool value_is_needed(const Rewrite *rewrite, int value);
const char *cast_to_bits(Arena *arena, const char *expression, const P4Type *type);
const char *cast_from_bits(Arena *arena, const char *expression, const P4Type *type);
void write_copies_to_state(const Rewrite *rewrite, Code *code, const Transfers *transfers,
                           const char *metadata);
// Saves what the part's loads overwrite, and makes them.
void write_loads(const Rewrite *rewrite, Code *code, const Part *part);
void write_restores(Code *code, const Part *part);

// support.c
const char *support_types(const Rewrite *rewrite);
const char *support_controls(const Rewrite *rewrite);
