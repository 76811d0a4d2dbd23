// What the subcommands share. Each is a Command in a file in commands/.
#pragma once

#include <jansson.h>

#include "base/base.h"
#include "base/segment.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAULT = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_INFEASIBLE = 3,
    EXIT_NO_PLAN = 4,
} ExitStatus;

typedef struct {
    const char *name;  // without its dashes
    char letter;       // 0 if it has no short form
    const char *value; // what the help calls its value; NULL for an option that takes none
    const char *help;
} Option;

enum { MAX_OPTIONS = 20 };

// A command line that has been parsed, and where the command's output goes.
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics; // shown on standard error once the command returns
    Text out;                 // and this on standard output
    const struct Command *command;
    const char *operand, *second_operand;
    Strings values[MAX_OPTIONS]; // by index in the command's options, one for each use
} Invocation;

typedef struct Command {
    const char *name;
    const char *operand, *second_operand; // what the help calls them; NULL where it takes fewer
    const char *usage;                    // what follows the operands in the synopsis
    const char *summary;                  // NULL keeps the command out of the help
    const char *details;
    const char *example;
    Option options[MAX_OPTIONS]; // the first without a name ends them
    ExitStatus (*run)(Invocation *call);
} Command;

// The last value given for the option at `index`, or NULL.
const char *option_value(const Invocation *call, int index);
// The status that suits the error that has been reported.
ExitStatus failure_status(const Invocation *call);
// Reads the file that the operand names.
MUST_CHECK const Source *read_operand(Invocation *call);
// Reads a file that the user named on the command line.
MUST_CHECK const Source *read_named_file(Invocation *call, const char *name);

// Prints a line. Control characters become '?', so that users' text cannot drive the terminal.
void say(Invocation *call, const char *format, ...) PRINTF_LIKE(2);
// Prints a label and, in a column beside it, the text.
void say_row(Invocation *call, const char *label, const char *format, ...) PRINTF_LIKE(3);
void say_blank_line(Invocation *call);
void say_diagnostic(Invocation *call, const Diagnostic *diagnostic);
// Prints the value, and releases it.
void say_json(Invocation *call, json_t *value);

// "1 switch", "1,008 switches".
const char *counted(Arena *arena, double count, const char *singular, const char *plural);
// At most `most` of the strings: "a, b, c and 5 more".
const char *listed(Arena *arena, const Strings *strings, size_t most);
// The ids of a set of segments: "0, 2".
const char *segment_list(Arena *arena, const Segments *segments, Bits set);
// "stage 3, memory 2".
const char *resource_list(Arena *arena, const Resources *resources);
