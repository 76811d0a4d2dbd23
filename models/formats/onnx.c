// ONNX-ML: one tree ensemble or linear model, after any scalers.
#include "models/formats/onnx.h"

#include <inttypes.h>

enum { ELEMENT_FLOAT = 1, ELEMENT_DOUBLE = 11 };

const Onnx__Attribute *onnx_attribute(const Onnx__Node *node, const char *name) {
    static const Onnx__Attribute absent = ONNX__ATTRIBUTE__INIT;
    for (size_t i = 0; i < node->n_attributes; i++)
        if (string_equal(node->attributes[i]->name, name))
            return node->attributes[i];
    return &absent;
}

bool onnx_transform_is(const Onnx__Node *node, const char *name) {
    const char *transform = onnx_attribute(node, "post_transform")->text;
    return string_equal(*transform ? transform : "NONE", name);
}

bool onnx_read_classes(ModelFile *in, const Onnx__Node *node, const char *integers) {
    const Onnx__Attribute *numbers = onnx_attribute(node, integers);
    const Onnx__Attribute *names = onnx_attribute(node, "classlabels_strings");
    Strings *labels = &in->model->labels;
    for (size_t i = 0; i < numbers->n_integers; i++)
        PUSH(in->arena, labels, string_format(in->arena, "%" PRId64, numbers->integers[i]));
    for (size_t i = 0; i < names->n_texts; i++)
        PUSH(in->arena, labels, names->texts[i]);
    return set_score_count(in, (double)labels->count);
}

bool onnx_read_targets(ModelFile *in, const Onnx__Node *node, const char *attribute) {
    in->model->decision = DECIDE_VALUES;
    if (!onnx_transform_is(node, "NONE"))
        return MODEL_FAIL(in, "a regressor with a post_transform is not supported");
    return set_score_count(in, (double)MAX(onnx_attribute(node, attribute)->integer, 1));
}

static bool read_terms(ModelFile *in, const Onnx__Node *node) {
    Model *model = in->model;
    model->name = "ONNX linear model";
    const Onnx__Attribute *weights = onnx_attribute(node, "coefficients");
    const Onnx__Attribute *intercepts = onnx_attribute(node, "intercepts");
    size_t features = (size_t)model->feature_count, rows = weights->n_reals / features;
    // Two classes may share one row, which is the second's score.
    size_t skipped = rows == 1 && model->labels.count == 2;
    if (weights->n_reals != (model->base.count - skipped) * features || intercepts->n_reals > rows)
        return MODEL_FAIL(in, "the coefficients do not match the features and classes");
    for (size_t i = 0; i < skipped * features; i++)
        PUSH(in->arena, &model->terms, (Term){0});
    for (size_t i = 0; i < weights->n_reals; i++)
        PUSH(in->arena, &model->terms, (Term){.weight = weights->reals[i]});
    for (size_t i = 0; i < intercepts->n_reals; i++)
        model->base.at[skipped + i] = intercepts->reals[i];
    bool is_logistic = onnx_transform_is(node, "LOGISTIC") && model->labels.count == 2;
    if (is_logistic || onnx_transform_is(node, "SOFTMAX"))
        model->link = LINK_SOFTMAX;
    if (is_logistic && !skipped) // the rows are opposites, so they differ by twice the log-odds
        model->divisor = 2;
    return true;
}

static bool read_linear_classifier(ModelFile *in, const Onnx__Node *node) {
    return onnx_read_classes(in, node, "classlabels_ints") && read_terms(in, node);
}

static bool read_linear_regressor(ModelFile *in, const Onnx__Node *node) {
    return onnx_read_targets(in, node, "targets") && read_terms(in, node);
}

static const struct {
    const char *name;
    bool (*read)(ModelFile *in, const Onnx__Node *node);
} ESTIMATORS[] = {
    {"TreeEnsembleClassifier", onnx_read_tree_classifier},
    {"TreeEnsembleRegressor", onnx_read_tree_regressor},
    {"LinearClassifier", read_linear_classifier},
    {"LinearRegressor", read_linear_regressor},
};

static const double *scaler_values(const ModelFile *in, const Onnx__Attribute *attribute) {
    if (attribute->n_reals == 1)
        return feature_constants(in, attribute->reals[0]);
    if (attribute->n_reals != (size_t)in->model->feature_count)
        return NULL;
    Reals values = {0};
    for (size_t i = 0; i < attribute->n_reals; i++)
        PUSH(in->arena, &values, attribute->reals[i]);
    return values.at;
}

static bool read_scaler(ModelFile *in, const Onnx__Node *node) {
    Scaler scaler = {.subtract = scaler_values(in, onnx_attribute(node, "offset")),
                     .divide = feature_constants(in, 1),
                     .multiply = scaler_values(in, onnx_attribute(node, "scale")),
                     .add = feature_constants(in, 0),
                     .is_float32 = true};
    PUSH(in->arena, &in->model->scalers, scaler);
    return (scaler.subtract && scaler.multiply) ||
           MODEL_FAIL(in, "the Scaler does not match the features");
}

static bool refuse_operator(ModelFile *in, const Onnx__Node *node) {
    return MODEL_FAIL(in,
                      "the ONNX operator '%s' is not supported: p4span reads one tree ensemble or "
                      "linear model, after any Scaler. export_sklearn.py converts other models",
                      node->operation);
}

// Reads one node on the way from the features to the answer.
static bool read_step(ModelFile *in, const Onnx__Node *node) {
    const char *name = node->operation;
    bool has_estimator = in->model->name;
    if (string_equal(name, "Identity") || (has_estimator && string_equal(name, "Reshape")))
        return true;
    if (string_equal(name, "Cast")) {
        int64_t to = onnx_attribute(node, "to")->integer;
        in->model->is_float32 |= to == ELEMENT_FLOAT && !has_estimator;
        return to == ELEMENT_FLOAT || to == ELEMENT_DOUBLE || in->model->labels.count ||
               refuse_operator(in, node);
    }
    if (has_estimator)
        return refuse_operator(in, node);
    if (string_equal(name, "Scaler"))
        return read_scaler(in, node);
    for (size_t i = 0; i < node->n_attributes; i++)
        if (strstr(node->attributes[i]->name, "_as_tensor"))
            return MODEL_FAIL(in, "'%s' is not supported; convert the model with float32 inputs",
                              node->attributes[i]->name);
    for (size_t i = 0; i < COUNT_OF(ESTIMATORS); i++)
        if (string_equal(name, ESTIMATORS[i].name))
            return ESTIMATORS[i].read(in, node);
    return refuse_operator(in, node);
}

static bool read_input(ModelFile *in, const Onnx__Graph *graph) {
    if (graph->n_inputs != 1)
        return MODEL_FAIL(in, "the graph has %zu inputs; it must take its features as one tensor",
                          graph->n_inputs);
    const Onnx__Type *type = graph->inputs[0]->type;
    const Onnx__Shape *shape = type && type->tensor ? type->tensor->shape : NULL;
    if (!shape || !shape->n_dimensions)
        return MODEL_FAIL(in, "the graph's input does not say how many features it has");
    in->model->is_float32 = type->tensor->element != ELEMENT_DOUBLE;
    return set_feature_count(in, (double)shape->dimensions[shape->n_dimensions - 1]->size);
}

// Nodes are in order of use, so one backward pass finds those that lead to the first output.
static bool read_graph(ModelFile *in, const Onnx__Graph *graph) {
    VEC(const Onnx__Node *) steps = {0};
    const char *wanted = graph->outputs[0]->name;
    for (size_t i = graph->n_nodes; i-- > 0;) {
        const Onnx__Node *node = graph->nodes[i];
        if (node->n_inputs && node->n_outputs && string_equal(node->outputs[0], wanted)) {
            PUSH(in->arena, &steps, node);
            wanted = node->inputs[0];
        }
    }
    for (size_t i = steps.count; i-- > 0;)
        if (!read_step(in, steps.at[i]))
            return false;
    return (in->model->name && string_equal(wanted, graph->inputs[0]->name)) ||
           MODEL_FAIL(in, "the graph's first output does not come from a tree ensemble or a linear "
                          "model on its input");
}

static void *allocate(void *arena, size_t size) {
    return arena_allocate(arena, size, 1);
}

static void keep(void *arena, void *bytes) {
    (void)arena, (void)bytes;
}

bool read_onnx(ModelFile *in) {
    ProtobufCAllocator allocator = {allocate, keep, in->arena};
    const Onnx__File *file =
        onnx__file__unpack(&allocator, in->file.length, (const uint8_t *)in->file.bytes);
    if (!file || !file->graph || !file->graph->n_outputs)
        return MODEL_FAIL(in,
                          "this is not a whole ONNX file; was it cut short, or copied as text?");
    if (string_equal(file->producer, "OnnxMLTools")) // it converts XGBoost and LightGBM
        in->model->missing = MISSING_UNKNOWN;
    return read_input(in, file->graph) && read_graph(in, file->graph);
}
