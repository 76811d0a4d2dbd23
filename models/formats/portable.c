// p4span's own JSON form, which export_sklearn.py writes. docs/models.md describes it.
#include <math.h>

#include "models/formats/formats.h"

enum { PORTABLE_VERSION = 1, MAX_BIAS = 10000 };

// A misspelt key would silently leave out a part of the model.
static bool check_keys(ModelFile *in, const json_t *object, const char *known) {
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        if (!strstr(known, string_format(in->arena, " %s ", key)))
            return KEY_FAIL(in, object, key, "unknown key \"%s\"; the keys here are%s", key, known);
    return true;
}

// Sets `choice` to the index of the key's word, if the key is there. NULL ends the words.
static bool read_choice(ModelFile *in, const char *key, const char *const *words, int *choice) {
    const json_t *root = in->document->root;
    Text known = {.arena = in->arena};
    for (int i = 0; words[i]; i++) {
        if (string_equal(words[i], key_text(root, key))) {
            *choice = i;
            return true;
        }
        text_printf(&known, "%s\"%s\"", i ? ", " : "", words[i]);
    }
    return !json_object_get(root, key) ||
           KEY_FAIL(in, root, key, "\"%s\" must be one of %s", key, text_string(&known));
}

static bool read_names(ModelFile *in, const json_t *root, const char *key, Strings *names) {
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(root, key), index, item) {
        if (!json_is_string(item) && !json_is_number(item))
            return KEY_FAIL(in, root, key, "\"%s\" must hold strings or numbers", key);
        PUSH(in->arena, names,
             json_is_string(item) ? kept_string(in, item)
                                  : string_format(in->arena, "%.15g", json_number_value(item)));
    }
    return true;
}

static bool read_scalers(ModelFile *in, const json_t *root) {
    static const char *const keys[] = {"subtract", "divide", "multiply", "add"};
    size_t index;
    const json_t *object;
    json_array_foreach (json_object_get(root, "scalers"), index, object) {
        if (!check_keys(in, object, " subtract divide multiply add "))
            return false;
        const double *values[COUNT_OF(keys)];
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            Reals given = {0};
            if (json_object_get(object, keys[i]) &&
                !key_reals(in, object, keys[i], in->model->feature_count, &given))
                return false;
            values[i] = given.at ? given.at : feature_constants(in, i == 1 || i == 2);
        }
        PUSH(in->arena, &in->model->scalers,
             (Scaler){values[0], values[1], values[2], values[3], false});
    }
    return true;
}

static bool read_tree(ModelFile *in, const json_t *object) {
    Reals left, right, features, thresholds, values;
    size_t width = json_array_size(json_array_get(json_object_get(object, "value"), 0));
    if (!check_keys(in, object, " left right feature threshold value first_score ") ||
        !key_reals(in, object, "left", 0, &left) || !count_tree(in, left.count) ||
        !key_reals(in, object, "right", left.count, &right) ||
        !key_reals(in, object, "feature", left.count, &features) ||
        !key_reals(in, object, "threshold", left.count, &thresholds) ||
        !key_matrix(in, object, "value", left.count, MAX(width, 1), &values))
        return false;
    Tree tree = {.first_score = as_index(json_number_value(json_object_get(object, "first_score"))),
                 .score_count = (int)width};
    for (size_t i = 0; i < left.count; i++) {
        TreeNode split = {as_index(features.at[i]), thresholds.at[i], .left = as_index(left.at[i]),
                          .right = as_index(right.at[i])};
        PUSH(in->arena, &tree.nodes,
             left.at[i] < 0 ? (TreeNode){-1, .values = &values.at[i * width]} : split);
    }
    PUSH(in->arena, &in->model->trees, tree);
    return true;
}

static bool read_trees(ModelFile *in, const json_t *root) {
    in->model->has_ties = in->model->decision == DECIDE_LARGEST;
    in->model->is_float32 = json_is_true(json_object_get(root, "float32"));
    size_t index;
    const json_t *tree;
    json_array_foreach (json_object_get(root, "trees"), index, tree)
        if (!read_tree(in, tree))
            return false;
    return key_list(in, root, "trees", 0);
}

static bool read_by_score(ModelFile *in, const char *key, Reals *reals) {
    return key_matrix(in, in->document->root, key, in->model->base.count, in->model->feature_count,
                      reals);
}

static bool read_linear(ModelFile *in, const json_t *root) {
    in->model->clips_negatives =
        in->model->decision == DECIDE_VALUES && json_is_true(json_object_get(root, "relu"));
    Reals weights;
    if (!read_by_score(in, "weights", &weights))
        return false;
    EACH (weight, weights)
        PUSH(in->arena, &in->model->terms, (Term){.weight = *weight});
    return true;
}

static bool read_gaussian(ModelFile *in, const json_t *root) {
    Reals means, variances;
    if (!read_by_score(in, "means", &means) || !read_by_score(in, "variances", &variances))
        return false;
    for (size_t i = 0; i < means.count; i++) {
        if (variances.at[i] <= 0)
            return KEY_FAIL(in, root, "variances", "every variance must be positive");
        in->model->base.at[i / in->model->feature_count] -= log(2 * M_PI * variances.at[i]) / 2;
        PUSH(in->arena, &in->model->terms, (Term){0, -0.5 / variances.at[i], means.at[i]});
    }
    return true;
}

// The nearest centre c has the largest 2 c.x - c.c, since x.x is the same for all.
static bool read_centres(ModelFile *in, const json_t *root) {
    Model *model = in->model;
    Reals centres;
    if (model->decision != DECIDE_LARGEST)
        return KEY_FAIL(in, root, "classes", "\"classes\" must name each centre");
    if (!read_by_score(in, "centres", &centres))
        return false;
    for (size_t i = 0; i < centres.count; i++) {
        int class_index = (int)(i / model->feature_count);
        if (i % model->feature_count == 0)
            PUSH(in->arena, &model->points, (Point){&centres.at[i], class_index});
        model->base.at[class_index] -= centres.at[i] * centres.at[i];
        PUSH(in->arena, &model->terms, (Term){.weight = 2 * centres.at[i]});
    }
    model->neighbours = 1;
    return true;
}

static bool read_neighbours(ModelFile *in, const json_t *root) {
    Model *model = in->model;
    Reals classes, positions;
    if (!key_reals(in, root, "point_classes", 0, &classes) ||
        !key_matrix(in, root, "points", classes.count, model->feature_count, &positions))
        return false;
    for (size_t i = 0; i < classes.count; i++) {
        int class_index = as_index(classes.at[i]);
        if (class_index < 0 || (size_t)class_index >= model->labels.count)
            return KEY_FAIL(in, root, "point_classes", "point %zu's class does not exist", i);
        PUSH(in->arena, &model->points,
             (Point){&positions.at[i * model->feature_count], class_index});
    }
    model->neighbours = as_index(json_number_value(json_object_get(root, "k")));
    return (model->neighbours >= 1 &&
            (size_t)model->neighbours <= MIN(classes.count, MAX_NEIGHBOURS)) ||
           KEY_FAIL(in, root, "k", "\"k\" must be from 1 to the number of points, and at most %d",
                    MAX_NEIGHBOURS);
}

// `inputs` is 0 for the first layer, whose inputs depend on the features' widths.
static bool read_layer(ModelFile *in, const json_t *object, size_t inputs) {
    const json_t *rows = json_object_get(object, "weights"), *row;
    Reals biases = {0};
    if (!check_keys(in, object, " weights biases ") || !key_list(in, object, "weights", 0) ||
        (json_object_get(object, "biases") &&
         !key_reals(in, object, "biases", json_array_size(rows), &biases)))
        return false;
    if (json_array_size(rows) > MAX_NEURONS)
        return KEY_FAIL(in, object, "weights", "a layer has at most %d neurons", MAX_NEURONS);
    inputs = inputs ? inputs : json_string_length(json_array_get(rows, 0));
    Layer layer = {0};
    size_t index;
    json_array_foreach (rows, index, row) {
        const char *weights = json_string_value(row);
        double bias = biases.at ? biases.at[index] : 0;
        if (!weights || strspn(weights, "01") != inputs || weights[inputs])
            return KEY_FAIL(in, object, "weights",
                            "neuron %zu's weights must be a string of %zu zeros and ones", index,
                            inputs);
        if (as_index(fabs(bias)) < 0 || fabs(bias) > MAX_BIAS)
            return KEY_FAIL(in, object, "biases", "biases must be whole numbers from -%d to %d",
                            MAX_BIAS, MAX_BIAS);
        PUSH(in->arena, &layer, (Neuron){kept_string(in, row), (int)bias});
    }
    PUSH(in->arena, &in->model->layers, layer);
    return true;
}

static bool read_network(ModelFile *in, const json_t *root) {
    Model *model = in->model;
    if (model->scalers.count || json_object_get(root, "base"))
        return MODEL_FAIL(in, "a binary network has no \"scalers\" and no \"base\"");
    size_t index;
    const json_t *layer;
    json_array_foreach (json_object_get(root, "layers"), index, layer)
        if (!read_layer(in, layer, index ? LAST(model->layers).count : 0))
            return false;
    return key_list(in, root, "layers", 0) &&
           ((model->decision == DECIDE_LARGEST &&
             LAST(model->layers).count == model->labels.count) ||
            KEY_FAIL(in, root, "layers", "the last layer must have a neuron for each class"));
}

static bool read_scores(ModelFile *in, const json_t *root) {
    Model *model = in->model;
    int decision = DECIDE_LARGEST, link = LINK_NONE;
    if (!read_names(in, root, "classes", &model->labels) ||
        !read_choice(in, "decision", (const char *[]){"largest", "pairs", "values", NULL},
                     &decision) ||
        !read_choice(in, "probabilities", (const char *[]){"none", "scores", "softmax", NULL},
                     &link))
        return false;
    model->decision = decision;
    model->link = decision == DECIDE_LARGEST ? link : LINK_NONE;
    double classes = (double)model->labels.count;
    double count = decision == DECIDE_PAIRS ? classes * (classes - 1) / 2 : classes;
    if (decision == DECIDE_VALUES) {
        count = (double)json_array_size(json_object_get(root, "base"));
        model->labels.count = 0;
    } else if (!key_list(in, root, "classes", 0))
        return false;
    if (json_object_get(root, "divisor"))
        model->divisor = json_number_value(json_object_get(root, "divisor"));
    model->tie_margin = fabs(json_number_value(json_object_get(root, "tie_margin")));
    return set_score_count(in, count) && (!json_object_get(root, "base") ||
                                          key_reals(in, root, "base", (size_t)count, &model->base));
}

bool read_portable(ModelFile *in) {
    static const char *const types[] = {"trees",      "linear",         "gaussian", "centres",
                                        "neighbours", "binary-network", NULL};
    static bool (*const readers[])(ModelFile *, const json_t *) = {
        read_trees, read_linear, read_gaussian, read_centres, read_neighbours, read_network};
    const json_t *root = in->document->root, *features = json_object_get(root, "features");
    if (json_number_value(json_object_get(root, "p4span_model")) != PORTABLE_VERSION)
        return KEY_FAIL(in, root, "p4span_model", "this p4span reads version %d of the model form",
                        PORTABLE_VERSION);
    int type = -1;
    if (!read_choice(in, "type", types, &type))
        return false;
    if (type < 0)
        return MODEL_FAIL(in, "\"type\" is missing");
    in->model->name =
        *key_text(root, "name") ? kept_string(in, json_object_get(root, "name")) : types[type];
    return check_keys(in, root,
                      " p4span_model type name features classes scalers decision base "
                      "probabilities divisor tie_margin trees float32 weights relu means variances "
                      "centres k points point_classes layers ") &&
           read_names(in, root, "features", &in->model->feature_names) &&
           set_feature_count(in, json_is_array(features) ? (double)json_array_size(features)
                                                         : json_number_value(features)) &&
           read_scores(in, root) && read_scalers(in, root) && readers[type](in, root);
}
