// Splits the program's table entries between the switches, and adds p4span's own.
#pragma once

#include "codegen/codegen.h"

// Reads a generated program back, which also checks it, for the names that commands can set
// and for its registers.
MUST_CHECK bool entries_list_targets(Arena *arena, SwitchProgram *generated, Map *targets,
                                     Diagnostics *diagnostics);
// The commands for those targets, and for the switch itself.
const char *entries_kept(Arena *arena, const P4Commands *commands, const Map *targets);
// The commands that tell a switch its ports. The last one lets packets in.
const char *entries_for_ports(Arena *arena, const Ints *fabric_ports, int cpu_port);
