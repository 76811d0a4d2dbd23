// Rows of features from a CSV file, and a compiled model's answers to them.
#pragma once

#include "models/models.h"
#include "p4lib/p4lib.h"

typedef struct {
    uint32_t *features;
    const char *label; // NULL if the file has none
} ModelRow;

typedef VEC(ModelRow) ModelRows;

// Takes columns by name if the header has all the model's, and otherwise in order. One more column
// holds labels. `bits` has the features' widths.
MUST_CHECK bool model_rows_read(Arena *arena, const Source *source, const Model *model,
                                const int *bits, ModelRows *rows, Diagnostics *diagnostics);

typedef struct {
    int class_index; // -1 if the packet is left to the back end
    int confidence;  // in percent, in hybrid mode
    double *values;  // of a model that gives values
} Answer;

MUST_CHECK const P4Program *model_read_program(Arena *arena, const CompiledModel *compiled,
                                               Diagnostics *diagnostics);
// Executes the model's P4 on each row. Rows arrive in a feature header and the answer leaves in it,
// whatever fields and result the options name.
MUST_CHECK const Answer *model_answer_rows(Arena *arena, const Model *model, ModelOptions options,
                                           const ModelRows *rows, Diagnostics *diagnostics);

typedef struct {
    size_t rows, decided;
    size_t agreeing; // of the decided rows
    size_t right;    // the decided rows that have their label
    bool has_labels;
    double largest_error; // of a model that gives values
} Agreement;

// Compares the answers with the model's own.
Agreement model_agreement(Arena *arena, const CompiledModel *compiled, const ModelRows *rows,
                          const Answer *answers);
