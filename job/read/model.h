// The job's "model": a trained model, compiled to a marked program and its entries.
#pragma once

#include "job/read/reader.h"
#include "models/models.h"

enum { MAX_MODEL_STAGES = 1000 };

// Gives the name of the model's file too.
MUST_CHECK bool read_model(const Reader *reader, const char **name, const Source **program,
                           const Source **entries);

// Reads a model, whose file may be binary.
MUST_CHECK const Model *model_load(Arena *arena, const Files *files, const char *name,
                                   Diagnostics *diagnostics);
// Changes the options that `object` states.
MUST_CHECK bool read_model_options(const Reader *reader, Field object, const Model *model,
                                   ModelOptions *options);
