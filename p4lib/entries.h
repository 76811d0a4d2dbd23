// Table entries and other run-time settings. Whatever form they come in, they become
// simple_switch_CLI commands.
#pragma once

#include "p4lib/p4lib.h"

// A number as the switch stores it: big-endian, in the fewest whole bytes for its width.
typedef struct {
    int bits;
    const uint8_t *bytes;
} P4Value;

typedef enum { P4_MATCH_EXACT, P4_MATCH_LPM, P4_MATCH_TERNARY, P4_MATCH_RANGE } P4MatchKind;

// An `optional` key is TERNARY, and a `selector` key has no match.
typedef struct {
    P4MatchKind kind;
    P4Value value;     // the low end of a RANGE
    P4Value other;     // the mask of a TERNARY, the high end of a RANGE
    int prefix_length; // of an LPM
} P4Match;

typedef struct {
    Place place;
    const char *text; // the command on one line, with single spaces and no comment
    // The table, extern instance or value set that it sets, or NULL for a command that sets the
    // switch itself, such as mc_mgrp_create.
    const P4Decl *target;
    const char *verb;        // its first word, such as "table_add"
    const char *target_name; // in full, as the control plane knows it; tells instances apart
    VEC(P4Match) keys;
    const P4Decl *action;
    VEC(P4Value) parameters; // the action's directionless ones, or a value set's value
    int priority;            // the lowest wins; 0 where the table has none
    VEC(int64_t) numbers;    // the other integers, in order: indices, handles, ports, values
    bool takes_newest_node;  // an mc_node_associate whose handle p4span works out
} P4Command;

typedef VEC(P4Command) P4Commands;

// Appends a file's commands. Skips blank lines and comments, resolves names as the CLI does, and
// refuses what the CLI would: an unknown command, table or action, or keys and parameters that
// are too few, too many, malformed or too wide. A file that starts with '{' is read as the P4
// tutorials' P4Runtime JSON.
MUST_CHECK bool p4_read_commands(Arena *arena, const P4Program *program, const Source *source,
                                 P4Commands *commands, Diagnostics *diagnostics);
// The same for CLI commands alone, in some whole lines of the file.
MUST_CHECK bool p4_read_command_lines(Arena *arena, const P4Program *program, const Source *source,
                                      P4Span lines, P4Commands *commands, Diagnostics *diagnostics);

// JSON has no handles for multicast nodes, so p4span counts them. This counts again, for commands
// that a switch gets after `earlier`.
void p4_renumber_nodes(Arena *arena, const P4Commands *earlier, P4Commands *commands);
