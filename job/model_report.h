// report.json, which describes a compiled model.
#pragma once

#include "base/json.h"
#include "job/model_rows.h"

enum { MODEL_REPORT_FORMAT = 1 };

SegmentNeeds model_total_needs(const CompiledModel *compiled);
// `stated` is the options as the user gave them, and `agreement` may be NULL. Returns a new
// reference.
json_t *model_report(const Model *model, const ModelOptions *options, json_t *stated,
                     const CompiledModel *compiled, const Agreement *agreement);
