// What `p4span model` writes besides the entries: the program with its needs, and report.json.
#pragma once

#include "base/json.h"
#include "job/model/rows.h"
#include "slicer/slicer.h"

enum { MODEL_REPORT_FORMAT = 1 };

MUST_CHECK const Slicing *model_slice(Arena *arena, const CompiledModel *compiled,
                                      Diagnostics *diagnostics);
// The program, with each segment's estimated needs as markers.
const char *model_marked_program(Arena *arena, const CompiledModel *compiled,
                                 const Slicing *slicing);
Estimate model_total_needs(const Slicing *slicing);
// `stated` is the options as the user gave them, and `agreement` may be NULL. Returns a new
// reference.
json_t *model_report(const Model *model, const ModelOptions *options, json_t *stated,
                     const CompiledModel *compiled, const Slicing *slicing,
                     const Agreement *agreement);
