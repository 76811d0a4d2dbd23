// Whether a switch's tables have room for its entries.
#pragma once

#include "p4lib/entries.h"

enum { P4_DEFAULT_TABLE_SIZE = 1024 };

// How many entries commands have left in each table. A zeroed one is that of a new switch.
typedef struct P4Usage {
    const struct P4Usage *earlier; // what the switch had before them; may be NULL
    Map by_name;
} P4Usage;

// Adds the commands to the usage, and refuses the first entry that has no room.
MUST_CHECK bool p4_count_entries(Arena *arena, const P4Commands *commands, P4Usage *usage,
                                 Diagnostics *diagnostics);
// Reports that about a command, and returns false.
bool p4_fail_full(const P4Command *command, size_t size, Diagnostics *diagnostics);
