// A trained model, whatever library it came from. Every model gives each row some scores, and a
// decision turns those into its answer.
#pragma once

#include "base/base.h"

enum {
    MAX_FEATURES = 1024,
    MAX_SCORES = 256, // also of classes
    MAX_TREES = 1 << 14,
    MAX_TREE_DEPTH = 1000,
    MAX_TREE_NODES = 1 << 20, // in all trees together
    MAX_NEURONS = 256,        // in a layer
    MAX_NEIGHBOURS = 1000,
};

// In place of the value that stands for a missing one.
enum { MISSING_NONE = -1, MISSING_UNKNOWN = -2 };

typedef VEC(double) Reals;

typedef enum {
    DECIDE_LARGEST, // a score for each class; the first of the largest wins
    DECIDE_PAIRS,   // a score for each pair of classes, which votes for the first if it is positive
    DECIDE_VALUES,  // the scores are the answer
} Decision;

// How scores, once divided by the model's divisor, become the classes' probabilities.
typedef enum { LINK_NONE, LINK_IDENTITY, LINK_SOFTMAX } ScoreLink;

// By feature: x becomes (x - subtract) / divide * multiply + add.
typedef struct {
    const double *subtract, *divide, *multiply, *add;
    bool is_float32;
} Scaler;

typedef struct {
    int feature;      // -1 in a leaf
    double threshold; // a value goes left if it is at most this
    int left, right;
    int if_missing; // the child that the missing value takes whatever the threshold, or 0 for none
    double *values; // what a leaf adds to its tree's scores
} TreeNode;

typedef struct {
    VEC(TreeNode) nodes; // the root comes first
    int first_score, score_count;
} Tree;

// A feature's share of a score: weight * x + curvature * (x - centre)^2.
typedef struct {
    double weight, curvature, centre;
} Term;

typedef struct {
    const double *position;
    int class_index;
} Point;

typedef struct {
    const char *weights; // a '0' for -1 or a '1' for +1, for each input
    int bias;            // added to the sum of the inputs times their weights
} Neuron;

typedef VEC(Neuron) Layer;

typedef struct {
    Place place;
    const char *name; // such as "XGBoost model"
    int feature_count;
    Strings feature_names; // empty if the file has none
    Strings labels;        // by class; empty for DECIDE_VALUES
    VEC(Scaler) scalers;
    bool is_float32; // trees compare the scaled features as float32
    int missing;
    bool gaps_go_right; // also at the splits of a model that was trained without any

    Decision decision;
    Reals base; // what each score starts from
    ScoreLink link;
    double divisor;
    bool clips_negatives; // of DECIDE_VALUES
    // Whether equal scores are common enough to matter, and how far apart they may be.
    bool has_ties;
    double tie_margin;

    // A model has one of these, except that k-means has both terms and points.
    VEC(Tree) trees;
    VEC(Term) terms; // by score, then by feature
    VEC(Point) points;
    int neighbours;
    VEC(Layer) layers;
} Model;

// Reads XGBoost JSON, LightGBM text, ONNX or p4span's own JSON, told apart by their contents.
MUST_CHECK const Model *model_read(Arena *arena, File file, Diagnostics *diagnostics);

// The feature as the model's trees, terms or points see it. It never falls as `raw` rises.
double model_scale(const Model *model, int feature, uint32_t raw);
// The index of the class that the scores select.
int model_decide(const Model *model, const double *scores);
// The probability of that class. The model must have a link.
double model_confidence(const Model *model, const double *scores);
// Evaluates the model in floating point. `bits` has the features' widths, and `scores` gets one
// value for each of `base`.
void model_score(Arena *arena, const Model *model, const uint32_t *row, const int *bits,
                 double *scores);
