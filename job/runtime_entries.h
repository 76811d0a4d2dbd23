// Each switch's entries once more, for a runtime API: BF Runtime for every TNA program, and
// P4Runtime if the job's "entries_format" asks for it.
#pragma once

#include "job/pipeline.h"

typedef struct {
    const char *key; // names a switch's file in plan.json; NULL if the job gets no such files
    const char *extension;
    const char **texts; // by node; NULL for a passive one
} RuntimeEntries;

#define P4RUNTIME_KEY "p4runtime"
#define BFRT_KEY "bfrt"

// Refuses, at its line, a command that the form cannot say. It needs no plan.
MUST_CHECK bool runtime_entries_check(Arena *arena, const Job *job, Diagnostics *diagnostics);
// For an outcome that has code.
MUST_CHECK bool runtime_entries_write(Arena *arena, const Outcome *outcome, RuntimeEntries *entries,
                                      Diagnostics *diagnostics);
