// One simple_switch_CLI command while it is read, word by word.
#pragma once

#include "p4lib/control_plane/names.h"
#include "p4lib/entries.h"

typedef struct {
    const char *text;
    Place place;
} P4Word;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const P4Program *program;
    P4Objects objects;
    // By kind: from a name as written to an index into `objects`.
    Map found[P4_OBJECT_VALUE_SET + 1];
    VEC(P4Word) words; // the last is empty and marks the end of the line
    size_t next;
    VEC(Strings) forms; // the words of each usage
    const char *usage;
    const P4Object *target;
    P4Command command;
} P4CommandReader;

MUST_CHECK bool p4_start_reader(P4CommandReader *reader, Arena *arena, const P4Program *program,
                                Diagnostics *diagnostics);
MUST_CHECK bool p4_read_lines(P4CommandReader *reader, const Source *source, P4Commands *commands);
MUST_CHECK bool p4_read_runtime_json(P4CommandReader *reader, const Source *source,
                                     P4Commands *commands);
// Appends the command that `words` make, and empties them. `end` is where they end.
MUST_CHECK bool p4_read_words(P4CommandReader *reader, Place end, P4Commands *commands);
// Reads the words for one operand of the usage, such as TABLE or KEYS.
MUST_CHECK bool p4_read_operand(P4CommandReader *reader, const char *operand);
// Reports that the next word is missing or should not be there.
bool p4_fail_usage(P4CommandReader *reader);
