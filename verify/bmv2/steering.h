// Steers a v1model switch without changing its program.
#pragma once

#include "p4lib/p4lib.h"

// For each unmarked table that has an action which takes a port and forwards to it, a command that
// makes that its default. NULL if there is no such table. `marked` is by token.
const char *steering_commands(Arena *arena, const P4Program *program, const bool *marked, int port);
