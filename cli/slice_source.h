// Where `p4span slice` gets its slicing from, and how it saves automatic cuts.
#pragma once

#include "cli/cli.h"
#include "slicer/slicer.h"

// The options that apply to a program. A job has its own.
typedef struct {
    Strings include_folders, defines;
    const char *control, *stages; // may be NULL
} SliceSource;

// Sets `marked` to the files that automatic slicing would change, with their markers.
MUST_CHECK const Slicing *slice_operand(Invocation *call, const SliceSource *options,
                                        FileList *marked);
MUST_CHECK bool save_markers(Invocation *call, const FileList *marked);
