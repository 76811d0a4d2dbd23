// The files of a bundle: plan.json, the programs, and each switch's entries.
#pragma once

#include "job/pipeline.h"

#define PLAN_FILE "plan.json"

enum { PLAN_FORMAT = 1 };

// A switch's files, relative to the bundle. A passive node has none.
typedef struct {
    const char *program, *entries;
} SwitchFiles;

FileList bundle_assemble(Arena *arena, const Outcome *outcome);

// By node, a file name without extension that is safe on any system and differs from the others
// even where letter case is ignored. An id that is such a name already is kept.
const char **switch_file_names(Arena *arena, const Topology *topology);

// `files` is by node, or NULL if no code was generated.
Text plan_file_text(Arena *arena, const Outcome *outcome, const SwitchFiles *files);
