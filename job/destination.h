// The folder that a bundle goes to. It changes in one step or not at all, and loses only the files
// of the bundle that was there before. That is kept beside it, if it has been edited or if it has a
// placement and the new one has none.
#pragma once

#include "job/job.h"

typedef struct Destination Destination;

// Accepts a folder that is absent, is empty or holds a bundle. Changes nothing, so that it can
// refuse before the search rather than after.
MUST_CHECK const Destination *destination_open(Arena *arena, const char *path,
                                               Diagnostics *diagnostics);
// `inputs` are paths of files that must not be lost. Other people's files in the folder stay,
// with a warning.
MUST_CHECK bool destination_write(Arena *arena, const Destination *destination,
                                  const FileList *bundle, const Strings *inputs,
                                  Diagnostics *diagnostics);
