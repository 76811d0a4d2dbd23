// Tells the formats apart, and checks what every reader gives.
#include <limits.h>
#include <math.h>

#include "models/formats/formats.h"

bool set_feature_count(ModelFile *in, double count) {
    in->model->feature_count = as_index(count);
    return (in->model->feature_count >= 1 && count <= MAX_FEATURES) ||
           MODEL_FAIL(in, "the model has %g features, but it may have 1 to %d", count,
                      MAX_FEATURES);
}

bool set_score_count(ModelFile *in, double count) {
    if (as_index(count) < 1 || count > MAX_SCORES)
        return MODEL_FAIL(in, "the model has %g classes or outputs, but it may have 1 to %d", count,
                          MAX_SCORES);
    for (int i = 0; i < count; i++)
        PUSH(in->arena, &in->model->base, 0);
    return true;
}

bool count_tree(ModelFile *in, size_t nodes) {
    in->node_count += nodes;
    if (in->model->trees.count >= MAX_TREES)
        return MODEL_FAIL(in, "the model has more than %d trees", MAX_TREES);
    return in->node_count <= MAX_TREE_NODES ||
           MODEL_FAIL(in, "the trees have more than %d nodes", MAX_TREE_NODES);
}

void number_classes(ModelFile *in) {
    for (size_t i = 0; i < in->model->base.count; i++)
        PUSH(in->arena, &in->model->labels, string_format(in->arena, "%zu", i));
}

double threshold_below(double threshold) {
    return nextafter(threshold, -INFINITY);
}

int as_index(double number) {
    return number >= 0 && number <= INT_MAX && number == floor(number) ? (int)number : -1;
}

const double *feature_constants(const ModelFile *in, double value) {
    double *values = NEW_ARRAY(in->arena, double, in->model->feature_count);
    for (int i = 0; i < in->model->feature_count; i++)
        values[i] = value;
    return values;
}

// NULL, or what is wrong under the node.
static const char *tree_fault(const Model *model, const Tree *tree, int index, int depth,
                              bool *is_seen) {
    if (index < 0 || (size_t)index >= tree->nodes.count)
        return "has a child that does not exist";
    if (is_seen[index])
        return "reaches a node twice";
    if (depth > MAX_TREE_DEPTH)
        return "is more than 1,000 levels deep";
    is_seen[index] = true;
    const TreeNode *node = &tree->nodes.at[index];
    if (node->values) {
        for (int i = 0; i < tree->score_count; i++)
            if (!isfinite(node->values[i]))
                return "has a leaf whose value is not a number";
        return NULL;
    }
    if (node->feature < 0 || node->feature >= model->feature_count || isnan(node->threshold))
        return "has a split with no such feature, or no threshold";
    const char *fault = tree_fault(model, tree, node->left, depth + 1, is_seen);
    return fault ? fault : tree_fault(model, tree, node->right, depth + 1, is_seen);
}

static bool check_trees(ModelFile *in) {
    const Model *model = in->model;
    EACH (tree, model->trees) {
        const char *fault =
            tree_fault(model, tree, 0, 0, NEW_ARRAY(in->arena, bool, tree->nodes.count));
        if (tree->first_score < 0 || tree->first_score > (int)model->base.count - tree->score_count)
            fault = "is for a class that does not exist";
        if (fault)
            return MODEL_FAIL(in, "tree %td %s", tree - model->trees.at, fault);
    }
    return true;
}

static bool check_numbers(ModelFile *in) {
    const Model *model = in->model;
    double total = model->divisor;
    EACH (base, model->base)
        total += *base;
    EACH (term, model->terms)
        total += term->weight + term->curvature + term->centre;
    if (!isfinite(total) || model->divisor <= 0)
        return MODEL_FAIL(in, "the model has a parameter that is not a finite number");
    EACH (scaler, model->scalers)
        for (int i = 0; i < model->feature_count; i++)
            if (!(scaler->divide[i] > 0 && scaler->multiply[i] > 0) ||
                !isfinite(model_scale(model, i, UINT32_MAX)))
                return MODEL_FAIL(in, "feature %d must be scaled by a positive, finite factor", i);
    return true;
}

static bool check_model(ModelFile *in) {
    Model *model = in->model;
    if (!model->trees.count && !model->terms.count && !model->points.count && !model->layers.count)
        return MODEL_FAIL(in, "the model is empty; was it saved before it was trained?");
    if (model->decision != DECIDE_VALUES && model->labels.count < 2)
        return MODEL_FAIL(in, "a classifier needs at least two classes");
    EACH (label, model->labels)
        for (const char **earlier = model->labels.at; earlier < label; earlier++)
            if (string_equal(*earlier, *label))
                return MODEL_FAIL(in, "two classes are called '%s'", *label);
    if (model->feature_names.count != (size_t)model->feature_count)
        model->feature_names.count = 0;
    return check_trees(in) && check_numbers(in);
}

static bool has_at(File file, size_t offset, const char *part) {
    return file.length >= offset + strlen(part) && !memcmp(file.bytes + offset, part, strlen(part));
}

// XGBoost 2 writes NaN as the threshold of such a split, so its file does not parse.
static bool has_categorical_split(const char *text) {
    static const char list[] = "\"categories_nodes\":[";
    for (; (text = strstr(text, list)); text++)
        if (text[strlen(list)] != ']')
            return true;
    return false;
}

static bool read_json(ModelFile *in, Arena *scratch) {
    const Source *source = in->model->place.source;
    if (has_categorical_split(source->text))
        return MODEL_FAIL(in, "categorical splits are not supported; encode those features as "
                              "numbers and train again");
    in->document = json_document_parse(scratch, source, in->diagnostics);
    if (!in->document)
        return false;
    const json_t *root = in->document->root;
    if (json_object_get(root, "learner"))
        return read_xgboost(in);
    if (json_object_get(root, "p4span_model"))
        return read_portable(in);
    if (json_is_array(root) || json_object_get(root, "tree_info"))
        return MODEL_FAIL(in, "this looks like the output of dump_model; use save_model instead");
    return MODEL_FAIL(in, "this JSON is no model: it has neither XGBoost's \"learner\" nor "
                          "\"p4span_model\"");
}

static bool read_any(ModelFile *in) {
    File file = in->file;
    if (has_at(file, 0, "\x08")) // ONNX's first field, its version
        return read_onnx(in);
    if (has_at(file, 0, "\x80") || has_at(file, 0, "\x78"))
        return MODEL_FAIL(in, "this looks like a pickle, which only Python can read; convert it "
                              "with export_sklearn.py, or use the library's save_model");
    if (has_at(file, 0, "{L") || has_at(file, 0, "binf"))
        return MODEL_FAIL(in, "this is XGBoost's binary form (UBJSON); give save_model a name that "
                              "ends in .json");
    if (memchr(file.bytes, '\0', file.length))
        return MODEL_FAIL(in, "this is UTF-16, or a binary file that is not ONNX; save text as "
                              "UTF-8");
    const Source *source = source_create(in->arena, file.name, file.bytes, file.length);
    in->model->place.source = source;
    const char *start = source->text + strspn(source->text, " \t\n");
    if (*start == '{' || *start == '[') {
        Arena *scratch = json_scratch_create(in->arena);
        bool is_read = read_json(in, scratch);
        arena_destroy(scratch);
        return is_read;
    }
    if (string_starts_with(start, "tree"))
        return read_lightgbm(in);
    return MODEL_FAIL(in, "this is not XGBoost JSON, LightGBM text, ONNX or the JSON that "
                          "export_sklearn.py writes");
}

const Model *model_read(Arena *arena, File file, Diagnostics *diagnostics) {
    Model *model = NEW(arena, Model);
    *model = (Model){.place = {source_create(arena, file.name, "", 0), WHOLE_FILE},
                     .missing = MISSING_NONE,
                     .divisor = 1};
    ModelFile in = {arena, diagnostics, file, .model = model};
    return read_any(&in) && check_model(&in) ? model : NULL;
}
