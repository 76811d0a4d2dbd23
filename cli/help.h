// The subcommands, and how they describe themselves.
#pragma once

#include "cli/cli.h"

extern const Command *const COMMANDS[];
extern const size_t COMMAND_COUNT;

const char *synopsis(Arena *arena, const Command *command);
void say_overview(Invocation *call);
void say_help(Invocation *call);
