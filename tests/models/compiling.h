// Loads, compiles and runs models. JSON is written here with ' in place of ".
#pragma once

#include "job/model/rows.h"
#include "p4lib/interpreter.h"
#include "tests/job/fixtures.h"

// These return NULL for a model that is refused.
const Model *try_fixture(const char *name);
const Model *try_model_text(const char *json);
void assert_refused(const void *result, const char *reason);
const Model *fixture(const char *name);
const Model *model_text(const char *json);

// `json` is the inside of a job's "model".
ModelOptions options_of(const Model *model, const char *json);
const CompiledModel *try_compile(const Model *model, const char *options);
const CompiledModel *compile(const Model *model, const char *options);
const Answer *answers_to(const Model *model, const char *options, const ModelRows *rows);
void load_entries(const P4Program *program, P4Switch *device, const char *entries);
// The rows that were saved with a fixture, labelled by its library's `predict`.
ModelRows fixture_rows(const char *name, const Model *model, const char *options);
// Every row of that many features of that many bits.
ModelRows all_rows(int features, int bits);
// By the model's own floating-point evaluation.
const double *scores_of(const Model *model, const ModelRow *row, int bits);
