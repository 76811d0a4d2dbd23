// Table entries and other run-time settings, as simple_switch_CLI commands.
#pragma once

#include "p4lib/p4lib.h"

typedef struct {
    Place place;
    const char *text; // the command on one line, with single spaces and no comment
    // The table, extern instance or value set that it sets, or NULL for a command that sets the
    // switch itself, such as mc_mgrp_create.
    const P4Decl *target;
} P4Command;

typedef VEC(P4Command) P4Commands;

// Appends a file's commands. Skips blank lines and comments, resolves names as the CLI does, and
// refuses what the CLI would: an unknown command, table or action, or keys and parameters that
// are too few, too many, malformed or too wide.
MUST_CHECK bool p4_read_commands(Arena *arena, const P4Program *program, const Source *source,
                                 P4Commands *commands, Diagnostics *diagnostics);
