// The text that LightGBM's save_model writes: blocks of `key=value` lines.
#include <math.h>
#include <stdlib.h>

#include "models/formats/formats.h"

// The parts of a split's decision_type.
enum { CATEGORICAL = 1, DEFAULT_LEFT = 2, MISSING_MASK = 12, MISSING_IS_ZERO = 4 };

static const struct {
    const char *name;
    Decision decision;
    ScoreLink link;
} OBJECTIVES[] = {
    {"binary", DECIDE_LARGEST, LINK_SOFTMAX},     {"cross_entropy", DECIDE_LARGEST, LINK_SOFTMAX},
    {"multiclass", DECIDE_LARGEST, LINK_SOFTMAX}, {"multiclassova", DECIDE_LARGEST, LINK_NONE},
    {"regression", DECIDE_VALUES, LINK_NONE},     {"regression_l1", DECIDE_VALUES, LINK_NONE},
    {"huber", DECIDE_VALUES, LINK_NONE},          {"quantile", DECIDE_VALUES, LINK_NONE},
};

// The header or a tree.
typedef struct {
    ModelFile *in;
    const char *start, *end;
} Block;

static Place place_at(const Block *block, const char *at) {
    const Source *source = block->in->model->place.source;
    return (Place){source, (size_t)(at - source->text)};
}

#define BLOCK_FAIL(block, at, ...) FAIL((block)->in->diagnostics, place_at(block, at), __VA_ARGS__)

// What follows `key` at the start of a line, or NULL.
static const char *find(const Block *block, const char *key) {
    for (const char *line = block->start; line < block->end; line = strchrnul(line, '\n') + 1)
        if (string_starts_with(line, key))
            return line + strlen(key);
    return NULL;
}

static double number(const Block *block, const char *key) {
    const char *value = find(block, key);
    return value ? strtod(value, NULL) : 0;
}

static const char *line_of(const Block *block, const char *key) {
    const char *value = find(block, key);
    return value ? string_copy(block->in->arena, value, strcspn(value, "\n")) : "";
}

static bool numbers(const Block *block, const char *key, size_t count, Reals *reals) {
    *reals = (Reals){0};
    char *end;
    for (const char *at = line_of(block, key);; at = end) {
        double value = strtod(at, &end);
        if (end == at)
            break;
        PUSH(block->in->arena, reals, value);
    }
    return reals->count == count ||
           BLOCK_FAIL(block, block->start, "this tree's line '%s' must have %zu numbers, not %zu",
                      key, count, reals->count);
}

// A negative child is the complement of a leaf's number. Leaves follow the splits.
static int child_index(double child, size_t splits) {
    return as_index(child >= 0 ? child : (double)splits - child - 1);
}

static bool read_tree(const Block *block, int score, double factor) {
    ModelFile *in = block->in;
    if (number(block, "is_linear="))
        return BLOCK_FAIL(block, block->start, "linear trees are not supported");
    size_t splits = (size_t)MAX(as_index(number(block, "num_leaves=")), 1) - 1;
    Reals features, thresholds, types, left, right, values;
    if (!count_tree(in, 2 * splits + 1) || !numbers(block, "split_feature=", splits, &features) ||
        !numbers(block, "threshold=", splits, &thresholds) ||
        !numbers(block, "decision_type=", splits, &types) ||
        !numbers(block, "left_child=", splits, &left) ||
        !numbers(block, "right_child=", splits, &right) ||
        !numbers(block, "leaf_value=", splits + 1, &values))
        return false;
    Tree tree = {.first_score = score, .score_count = 1};
    for (size_t i = 0; i < splits; i++) {
        int type = as_index(types.at[i]);
        if (type & CATEGORICAL)
            return BLOCK_FAIL(block, block->start, "categorical splits are not supported");
        TreeNode node = {.feature = as_index(features.at[i]),
                         .threshold = thresholds.at[i],
                         .left = child_index(left.at[i], splits),
                         .right = child_index(right.at[i], splits)};
        if ((type & MISSING_MASK) == MISSING_IS_ZERO) {
            node.if_missing = type & DEFAULT_LEFT ? node.left : node.right;
            in->model->missing = 0;
        }
        PUSH(in->arena, &tree.nodes, node);
    }
    EACH (value, values) {
        *value *= factor;
        PUSH(in->arena, &tree.nodes, (TreeNode){.feature = -1, .values = value});
    }
    PUSH(in->arena, &in->model->trees, tree);
    return true;
}

static bool read_objective(const Block *header, int trees_per_round) {
    Model *model = header->in->model;
    const char *objective = line_of(header, "objective=");
    const char *name = string_copy(header->in->arena, objective, strcspn(objective, " "));
    size_t row = 0;
    while (!string_equal(OBJECTIVES[row].name, name) || strstr(objective, "sqrt"))
        if (++row == COUNT_OF(OBJECTIVES))
            return MODEL_FAIL(header->in, "the objective '%s' is not supported",
                              *objective ? objective : "custom");
    model->decision = OBJECTIVES[row].decision;
    model->link = OBJECTIVES[row].link;
    bool is_binary = model->decision == DECIDE_LARGEST && trees_per_round == 1;
    if (!set_score_count(header->in, is_binary ? 2 : trees_per_round))
        return false;
    if (model->decision == DECIDE_LARGEST)
        number_classes(header->in);
    const char *sigmoid = strstr(objective, "sigmoid:");
    if (is_binary && sigmoid)
        model->divisor = 1 / strtod(sigmoid + strlen("sigmoid:"), NULL);
    return true;
}

static void read_feature_names(const Block *header) {
    const char *line = line_of(header, "feature_names=");
    char *rest = arena_copy(header->in->arena, line, strlen(line) + 1);
    for (const char *name; (name = strsep(&rest, " "));)
        PUSH(header->in->arena, &header->in->model->feature_names, name);
}

bool read_lightgbm(ModelFile *in) {
    Model *model = in->model;
    model->name = "LightGBM model";
    const char *text = model->place.source->text, *end = strstr(text, "\nend of trees");
    if (!end)
        return MODEL_FAIL(in, "the line 'end of trees' is missing; the file is cut short");
    // LightGBM splits an ordered category on its codes, which no packet carries.
    if (strstr(end, "\npandas_categorical:[["))
        return MODEL_FAIL(
            in, "pandas category columns are not supported; make them numbers and train again");
    VEC(Block) blocks = {0};
    for (const char *start = text, *next = NULL; next != end; start = next + 1) {
        next = memmem(start, (size_t)(end - start), "\nTree=", strlen("\nTree="));
        next = next ? next : end;
        PUSH(in->arena, &blocks, (Block){in, start, next});
    }
    const Block *header = blocks.at;
    int per_round = as_index(number(header, "num_tree_per_iteration="));
    if (!set_feature_count(in, number(header, "max_feature_idx=") + 1) ||
        !read_objective(header, per_round))
        return false;
    read_feature_names(header);
    // A random forest averages its rounds, where boosting adds them.
    double factor = find(header, "average_output") ? per_round / ((double)blocks.count - 1) : 1;
    int first_score = (int)model->base.count - per_round;
    for (size_t i = 1; i < blocks.count; i++)
        if (!read_tree(&blocks.at[i], first_score + (int)(i - 1) % per_round, factor))
            return false;
    return true;
}
