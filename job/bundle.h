// The files of a bundle: plan.json, the programs, and each switch's entries.
#pragma once

#include "job/runtime_entries.h"

#define PLAN_FILE "plan.json"
#define BFRT_LOADER_FILE "load_bfrt.py"

enum { PLAN_FORMAT = 1 };

extern const char bfrt_loader_text[];

// A switch's files, relative to the bundle. A passive node has none.
typedef struct {
    const char *program, *entries;
    const char *runtime_key, *runtime_entries; // as in RuntimeEntries; NULL if it has none
} SwitchFiles;

// Sets the outcome's bundle.
MUST_CHECK bool bundle_assemble(Arena *arena, Outcome *outcome, Diagnostics *diagnostics);

// By node, a file name without extension that is safe on any system and differs from the others
// even where letter case is ignored. An id that is such a name already is kept.
const char **switch_file_names(Arena *arena, const Topology *topology);

// `files` is by node, or NULL if no code was generated.
Text plan_file_text(Arena *arena, const Outcome *outcome, const SwitchFiles *files);
// For a text that plan_file_text wrote.
bool plan_file_has_placement(File plan);
