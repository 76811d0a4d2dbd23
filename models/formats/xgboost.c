// The JSON that XGBoost's save_model writes.
#include <math.h>
#include <stdlib.h>

#include "models/formats/formats.h"

typedef enum { BINARY, HINGE, MULTICLASS, REGRESSION } Task;

static const struct {
    const char *name;
    Task task;
} OBJECTIVES[] = {
    {"binary:logistic", BINARY},          {"binary:hinge", HINGE},
    {"multi:softprob", MULTICLASS},       {"multi:softmax", MULTICLASS},
    {"reg:squarederror", REGRESSION},     {"reg:absoluteerror", REGRESSION},
    {"reg:pseudohubererror", REGRESSION},
};

// XGBoost writes its parameters as strings.
static double key_number(const json_t *object, const char *key) {
    return strtod(key_text(object, key), NULL);
}

// "5E-1", or from version 3.1 "[5E-1]" with a value for each class.
static bool read_base(ModelFile *in, const json_t *parameters, Task task) {
    Reals *base = &in->model->base;
    const char *at = key_text(parameters, "base_score");
    double value = NAN;
    for (size_t i = task == BINARY || task == HINGE; i < base->count; i++) {
        at += strspn(at, "[, ");
        char *end;
        float read = strtof(at, &end);
        value = end == at ? value : read;
        base->at[i] = task == BINARY ? -logf(1.0F / (float)value - 1.0F) : value;
        at = end;
    }
    return isfinite(LAST(*base)) ||
           KEY_FAIL(in, parameters, "base_score", "\"base_score\" is missing or out of range");
}

static bool read_task(ModelFile *in, const json_t *learner, Task *task) {
    const json_t *objective = json_object_get(learner, "objective");
    const json_t *parameters = json_object_get(learner, "learner_model_param");
    size_t row = 0;
    while (!string_equal(OBJECTIVES[row].name, key_text(objective, "name")))
        if (++row == COUNT_OF(OBJECTIVES))
            return KEY_FAIL(in, learner, "objective", "the objective '%s' is not supported",
                            key_text(objective, "name"));
    *task = OBJECTIVES[row].task;
    if (key_number(parameters, "num_target") > 1)
        return KEY_FAIL(in, parameters, "num_target", "several targets are not supported");
    double scores = *task == MULTICLASS   ? key_number(parameters, "num_class")
                    : *task == REGRESSION ? 1
                                          : 2;
    if (!set_feature_count(in, key_number(parameters, "num_feature")) ||
        !set_score_count(in, scores))
        return false;
    if (*task == REGRESSION)
        in->model->decision = DECIDE_VALUES;
    else
        number_classes(in);
    in->model->link = *task == BINARY || *task == MULTICLASS ? LINK_SOFTMAX : LINK_NONE;
    return read_base(in, parameters, *task);
}

static bool read_tree(ModelFile *in, const json_t *object, int score, float weight) {
    if (json_array_size(json_object_get(object, "categories_nodes")))
        return KEY_FAIL(in, object, "categories_nodes", "categorical splits are not supported");
    if (key_number(json_object_get(object, "tree_param"), "size_leaf_vector") > 1)
        return KEY_FAIL(in, object, "tree_param", "multi_output_tree is not supported");
    Reals left, right, features, conditions;
    if (!key_reals(in, object, "left_children", 0, &left) || !count_tree(in, left.count) ||
        !key_reals(in, object, "right_children", left.count, &right) ||
        !key_reals(in, object, "split_indices", left.count, &features) ||
        !key_reals(in, object, "split_conditions", left.count, &conditions) ||
        !key_list(in, object, "default_left", left.count))
        return false;
    const json_t *defaults = json_object_get(object, "default_left");
    Tree tree = {.first_score = score, .score_count = 1};
    for (size_t i = 0; i < left.count; i++) {
        float condition = (float)conditions.at[i];
        conditions.at[i] = condition * weight; // a leaf keeps its value here
        TreeNode split = {.feature = as_index(features.at[i]),
                          .threshold = threshold_below(condition),
                          .left = as_index(left.at[i]),
                          .right = as_index(right.at[i])};
        const json_t *is_left = json_array_get(defaults, i); // true or false before version 1.6
        split.if_missing =
            json_is_true(is_left) || json_number_value(is_left) ? split.left : split.right;
        PUSH(in->arena, &tree.nodes,
             left.at[i] < 0 ? (TreeNode){.feature = -1, .values = &conditions.at[i]} : split);
    }
    PUSH(in->arena, &in->model->trees, tree);
    return true;
}

// Early stopping leaves later trees in the file, which the estimators' predict does not use.
static size_t trees_in_use(const ModelFile *in, const json_t *learner, const json_t *forest,
                           Task task) {
    double all = (double)json_array_size(json_object_get(forest, "trees"));
    const json_t *attributes = json_object_get(learner, "attributes");
    if (!*key_text(attributes, "best_iteration"))
        return (size_t)all;
    double parallel =
        key_number(json_object_get(forest, "gbtree_model_param"), "num_parallel_tree");
    double each = fmax(parallel, 1) * (task == MULTICLASS ? (double)in->model->base.count : 1);
    return (size_t)fmax(0, fmin(all, (key_number(attributes, "best_iteration") + 1) * each));
}

static bool read_trees(ModelFile *in, const json_t *learner, Task task) {
    const json_t *booster = json_object_get(learner, "gradient_booster");
    if (string_equal(key_text(booster, "name"), "gblinear"))
        return KEY_FAIL(in, booster, "name", "the booster 'gblinear' is not supported");
    const json_t *inner = json_object_get(booster, "gbtree"); // DART wraps its trees
    const json_t *forest = json_object_get(inner ? inner : booster, "model");
    const json_t *drops = json_object_get(inner ? booster : forest, "weight_drop");
    const json_t *trees = json_object_get(forest, "trees");
    Reals classes;
    if (!json_array_size(trees))
        return true;
    if (!key_reals(in, forest, "tree_info", json_array_size(trees), &classes))
        return false;
    for (size_t i = 0, count = trees_in_use(in, learner, forest, task); i < count; i++) {
        const json_t *drop = json_array_get(drops, i);
        int score = task == BINARY || task == HINGE ? 1 : as_index(classes.at[i]);
        if (!read_tree(in, json_array_get(trees, i), score,
                       drop ? (float)json_number_value(drop) : 1))
            return false;
    }
    return true;
}

bool read_xgboost(ModelFile *in) {
    const json_t *learner = json_object_get(in->document->root, "learner"), *name;
    in->model->name = "XGBoost model";
    in->model->is_float32 = in->model->gaps_go_right = true;
    in->model->missing = MISSING_UNKNOWN;
    size_t index;
    json_array_foreach (json_object_get(learner, "feature_names"), index, name)
        if (json_is_string(name))
            PUSH(in->arena, &in->model->feature_names, kept_string(in, name));
    Task task = BINARY;
    return read_task(in, learner, &task) && read_trees(in, learner, task);
}
