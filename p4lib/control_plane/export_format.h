// What export.c shares with the formats.
#pragma once

#include "p4lib/control_plane/command.h"
#include "p4lib/control_plane/export.h"
#include "p4lib/control_plane/fields.h"
#include "p4lib/control_plane/multicast.h"

// A command, with its names looked up in the exporter's program.
typedef struct {
    const P4Command *command;
    int object_index;
    const P4Object *object, *action; // NULL if it has none
    const char *json;                // NULL if the format writes it with the whole switch
} P4Row;

typedef VEC(P4Row) P4Rows;

// What a switch holds in the end: without what later commands replace or clear.
typedef struct {
    Arena *arena;
    P4Rows rows;
    P4Multicast multicast;
} P4SwitchState;

struct P4Exporter {
    Arena *arena;
    const P4ExportFormat *format;
    const char *program_name;
    P4CommandReader reader; // has the program, its objects and the diagnostics
    P4FieldCache fields;
    Map object_by_name;
    P4Rows shared;
};

struct P4ExportFormat {
    const char *name; // in messages
    // The verbs that it takes, as starts of them, besides those that only remove. NULL ends them.
    const char *const *verbs;
    // Appends what a command gives by itself, if anything.
    bool (*write_row)(P4Exporter *exporter, const P4Row *row, Text *out);
    bool (*write_switch)(P4Exporter *exporter, const P4SwitchState *state, Text *out);
};

// Reports that the format cannot say `what`, and returns false.
bool p4_export_refuse(const P4Exporter *exporter, const P4Command *command, const char *what);

// Appends a comma, unless a list or an object has just opened, and then `space`.
void p4_append_separator(Text *out, const char *space);
void p4_append_string(Text *out, const char *string);
// Starts a member of an object.
void p4_append_key(Text *out, const char *name);
void p4_append_decimal(Text *out, P4Value value);
// Appends an object of the action's parameters.
void p4_append_parameters(P4Exporter *exporter, const P4Row *row,
                          void (*append_value)(Text *, P4Value), Text *out);
// The match's value without the bits that it ignores, which both APIs refuse.
P4Value p4_masked_value(Arena *arena, const P4Match *match);
P4Value p4_all_ones(Arena *arena, int bits);

static inline size_t p4_value_size(P4Value value) {
    return ((size_t)value.bits + 7) / 8;
}
