// Splits the program's table entries between the switches, and adds p4span's own.
#pragma once

#include "codegen/codegen.h"

// The commands for what a program still has. `is_removed` is by token.
const char *entries_kept(Arena *arena, const P4Commands *commands, const bool *is_removed);
// The commands that tell a switch its ports. The last one lets packets in.
const char *entries_for_ports(Arena *arena, const Ints *fabric_ports, int cpu_port);
