// What the readers of model files share. Each fills in the model, and model_read then checks it.
#pragma once

#include "base/json.h"
#include "models/model.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    File file;
    const JsonDocument *document; // of a JSON file, and freed once that is read
    Model *model;
    size_t node_count;
} ModelFile;

#define MODEL_FAIL(in, ...) FAIL((in)->diagnostics, (in)->model->place, __VA_ARGS__)

MUST_CHECK bool read_xgboost(ModelFile *in);
MUST_CHECK bool read_lightgbm(ModelFile *in);
MUST_CHECK bool read_onnx(ModelFile *in);
MUST_CHECK bool read_portable(ModelFile *in);

// Sets the number of features, and refuses one outside the limits.
MUST_CHECK bool set_feature_count(ModelFile *in, double count);
// Gives the model that many scores, which start from 0.
MUST_CHECK bool set_score_count(ModelFile *in, double count);
// Refuses a further tree of that many nodes if it is past a limit. Call it before making the tree.
MUST_CHECK bool count_tree(ModelFile *in, size_t nodes);
// Labels a class for each score, from 0.
void number_classes(ModelFile *in);
// A threshold for `<=` that does what `< threshold` does.
double threshold_below(double threshold);
// The number as an index, or -1 if it is none.
int as_index(double number);
// By feature, the one value.
const double *feature_constants(const ModelFile *in, double value);

// These read `object[key]`. A `count` of 0 accepts a list of any length but 0.
#define KEY_FAIL(in, object, key, ...)                                                             \
    FAIL((in)->diagnostics, json_key_place((in)->document, object, key), __VA_ARGS__)
MUST_CHECK bool key_list(ModelFile *in, const json_t *object, const char *key, size_t count);
MUST_CHECK bool key_reals(ModelFile *in, const json_t *object, const char *key, size_t count,
                          Reals *reals);
// A list of lists of `columns` numbers, row after row.
MUST_CHECK bool key_matrix(ModelFile *in, const json_t *object, const char *key, size_t rows,
                           size_t columns, Reals *reals);
// "" if the key has no string.
const char *key_text(const json_t *object, const char *key);
// A copy that outlasts the document.
const char *kept_string(const ModelFile *in, const json_t *string);
