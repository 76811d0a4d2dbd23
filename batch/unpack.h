#pragma once

#include "base/base.h"

// The files of a bundle.tar.gz, with plan.json first. Refuses a name that leaves the folder.
MUST_CHECK bool unpack_bundle(Arena *arena, File archive, FileList *bundle,
                              Diagnostics *diagnostics);
