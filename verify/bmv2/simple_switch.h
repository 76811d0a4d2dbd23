// One simple_switch process, with its CLI, in a network namespace of their own.
#pragma once

#include "p4lib/interpreter.h"

typedef struct SimpleSwitch SimpleSwitch;

// Both processes end with the arena. The names of its files start with `stem`.
MUST_CHECK SimpleSwitch *simple_switch_start(Arena *arena, const char *compiled, const char *stem,
                                             Diagnostics *diagnostics);
// Returns the CLI's reply, or NULL.
MUST_CHECK const char *simple_switch_command(Arena *arena, SimpleSwitch *device, const char *text);
// Appends all that leaves the switch before it is idle again.
MUST_CHECK bool simple_switch_process(Arena *arena, SimpleSwitch *device, P4Packet packet,
                                      P4Packets *out);
