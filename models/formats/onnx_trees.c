// ONNX-ML's tree ensembles, which list nodes and leaf weights in parallel arrays.
#include <float.h>
#include <math.h>

#include "models/formats/onnx.h"

typedef struct {
    ModelFile *in;
    const Onnx__Node *node;
    Map trees;       // from a tree's id to its index
    Map nodes;       // from a tree's id and a node's id to the node's index in its tree
    const char *who; // what the names of the weights' attributes start with
} Ensemble;

static const int64_t *integers(const Ensemble *ensemble, const char *name, size_t count) {
    const Onnx__Attribute *attribute = onnx_attribute(ensemble->node, name);
    if (count && attribute->n_integers == count)
        return attribute->integers;
    report_error(ensemble->in->diagnostics, ensemble->in->model->place,
                 "the ensemble's '%s' is empty or has the wrong length", name);
    return NULL;
}

static int node_index(const Ensemble *ensemble, int64_t tree, int64_t node) {
    return map_get(&ensemble->nodes, (int64_t[]){tree, node}, 2 * sizeof tree);
}

static Tree *tree_of(const Ensemble *ensemble, int64_t id) {
    return &ensemble->in->model->trees.at[map_get(&ensemble->trees, &id, sizeof id)];
}

static bool number_nodes(Ensemble *ensemble, const int64_t *trees, const int64_t *ids,
                         size_t count) {
    Arena *arena = ensemble->in->arena;
    Model *model = ensemble->in->model;
    for (size_t i = 0; i < count; i++) {
        int next = (int)model->trees.count;
        if (map_intern(arena, &ensemble->trees, &trees[i], sizeof *trees, next) == next) {
            if (!count_tree(ensemble->in, 0)) // all trees' nodes have been counted together
                return false;
            PUSH(arena, &model->trees, (Tree){.score_count = (int)model->base.count});
        }
        Tree *tree = tree_of(ensemble, trees[i]);
        map_set(arena, &ensemble->nodes, (int64_t[]){trees[i], ids[i]}, 2 * sizeof *trees,
                (int)tree->nodes.count);
        PUSH(arena, &tree->nodes, (TreeNode){.feature = -1});
    }
    return true;
}

static bool apply_mode(ModelFile *in, TreeNode *node, const char *mode) {
    bool is_less = string_equal(mode, "BRANCH_LT"), is_greater = string_equal(mode, "BRANCH_GT");
    bool is_at_least = string_equal(mode, "BRANCH_GTE");
    in->model->gaps_go_right |= is_less; // as only XGBoost compares
    if (is_less || is_at_least)
        node->threshold = threshold_below(node->threshold);
    if (is_greater || is_at_least) {
        int if_true = node->left;
        node->left = node->right;
        node->right = if_true;
    }
    return is_less || is_greater || is_at_least || string_equal(mode, "BRANCH_LEQ") ||
           MODEL_FAIL(in, "categorical splits (%s) are not supported", mode);
}

static bool read_nodes(Ensemble *ensemble) {
    ModelFile *in = ensemble->in;
    const Onnx__Attribute *modes = onnx_attribute(ensemble->node, "nodes_modes");
    const Onnx__Attribute *values = onnx_attribute(ensemble->node, "nodes_values");
    const Onnx__Attribute *gaps = onnx_attribute(ensemble->node, "nodes_missing_value_tracks_true");
    size_t count = MIN(modes->n_texts, values->n_reals);
    const int64_t *trees = integers(ensemble, "nodes_treeids", count);
    const int64_t *ids = integers(ensemble, "nodes_nodeids", count);
    const int64_t *features = integers(ensemble, "nodes_featureids", count);
    const int64_t *if_true = integers(ensemble, "nodes_truenodeids", count);
    const int64_t *if_false = integers(ensemble, "nodes_falsenodeids", count);
    if (!trees || !ids || !features || !if_true || !if_false)
        return false;
    if (!count_tree(in, count) || !number_nodes(ensemble, trees, ids, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Tree *tree = tree_of(ensemble, trees[i]);
        TreeNode *node = &tree->nodes.at[node_index(ensemble, trees[i], ids[i])];
        if (string_equal(modes->texts[i], "LEAF")) {
            *node = (TreeNode){-1, .values = NEW_ARRAY(in->arena, double, tree->score_count)};
            continue;
        }
        *node = (TreeNode){.feature = as_index((double)features[i]),
                           .threshold = values->reals[i],
                           .left = node_index(ensemble, trees[i], if_true[i]),
                           .right = node_index(ensemble, trees[i], if_false[i])};
        node->if_missing = i < gaps->n_integers && gaps->integers[i] ? node->left : node->right;
        if (!apply_mode(in, node, modes->texts[i]))
            return false;
    }
    return true;
}

static const char *weights_name(const Ensemble *ensemble, const char *ending) {
    return string_format(ensemble->in->arena, "%s_%s", ensemble->who, ending);
}

// Whether two classes share one list of weights, which is then the second's.
static bool has_one_side(const Ensemble *ensemble) {
    const Onnx__Attribute *ids = onnx_attribute(ensemble->node, weights_name(ensemble, "ids"));
    for (size_t i = 1; i < ids->n_integers; i++)
        if (ids->integers[i] != ids->integers[0])
            return false;
    return ensemble->in->model->labels.count == 2;
}

static bool read_weights(const Ensemble *ensemble, double factor) {
    ModelFile *in = ensemble->in;
    const Onnx__Attribute *weights =
        onnx_attribute(ensemble->node, weights_name(ensemble, "weights"));
    size_t count = weights->n_reals;
    const int64_t *trees = integers(ensemble, weights_name(ensemble, "treeids"), count);
    const int64_t *nodes = integers(ensemble, weights_name(ensemble, "nodeids"), count);
    const int64_t *scores = integers(ensemble, weights_name(ensemble, "ids"), count);
    if (!trees || !nodes || !scores)
        return false;
    bool is_one_sided = has_one_side(ensemble);
    for (size_t i = 0; i < count; i++) {
        int index = node_index(ensemble, trees[i], nodes[i]);
        int64_t score = is_one_sided ? 1 : scores[i];
        double *values = index < 0 ? NULL : tree_of(ensemble, trees[i])->nodes.at[index].values;
        if (!values || score < 0 || (size_t)score >= in->model->base.count)
            return MODEL_FAIL(in, "weight %zu is for a leaf or class that does not exist", i);
        values[score] += weights->reals[i] * factor;
    }
    const Onnx__Attribute *base = onnx_attribute(ensemble->node, "base_values");
    size_t skipped = is_one_sided && base->n_reals == 1;
    for (size_t i = 0; i < MIN(base->n_reals, in->model->base.count); i++)
        in->model->base.at[skipped + i] = base->reals[i];
    return true;
}

typedef struct {
    double above, below;
} Fraction;

// The first convergent of the number's continued fraction that float32 cannot tell from it.
static Fraction simplest_fraction(double number) {
    Fraction before = {0, 1}, fraction = {1, 0};
    for (double rest = number; fraction.below < 1 / FLT_EPSILON; rest = 1 / (rest - floor(rest))) {
        Fraction next = {floor(rest) * fraction.above + before.above,
                         floor(rest) * fraction.below + before.below};
        before = fraction;
        fraction = next;
        if (!(fabs(fraction.above / fraction.below - number) > FLT_EPSILON * number))
            return fraction;
    }
    return (Fraction){number, 1};
}

// A forest's weights are each leaf's shares of its samples over the number of trees, rounded to
// float32, which pulls exact ties apart. This recovers the shares, as the trained forest has them.
static void recover_shares(Model *model, bool is_one_sided) {
    model->link = LINK_IDENTITY;
    model->has_ties = true;
    model->divisor = (double)model->trees.count;
    EACH (base, model->base)
        *base *= model->divisor;
    if (is_one_sided)
        model->base.at[0] = -model->base.at[1];
    EACH (tree, model->trees)
        EACH (node, tree->nodes)
            for (int i = is_one_sided; node->values && i < tree->score_count; i++) {
                Fraction share = simplest_fraction(node->values[i] * model->divisor);
                node->values[i] = share.above / share.below;
                if (is_one_sided)
                    node->values[0] = (share.below - share.above) / share.below;
            }
}

static bool has_negative_weight(const Onnx__Node *node) {
    const Onnx__Attribute *weights = onnx_attribute(node, "class_weights");
    for (size_t i = 0; i < weights->n_reals; i++)
        if (weights->reals[i] < 0)
            return true;
    return false;
}

bool onnx_read_tree_classifier(ModelFile *in, const Onnx__Node *node) {
    Model *model = in->model;
    model->name = "ONNX tree ensemble";
    Ensemble ensemble = {in, node, .who = "class"};
    if (!onnx_read_classes(in, node, "classlabels_int64s") || !read_nodes(&ensemble) ||
        !read_weights(&ensemble, 1))
        return false;
    bool is_one_sided = has_one_side(&ensemble);
    if (onnx_transform_is(node, "SOFTMAX") || (is_one_sided && onnx_transform_is(node, "LOGISTIC")))
        model->link = LINK_SOFTMAX;
    if (onnx_transform_is(node, "NONE") && !has_negative_weight(node))
        recover_shares(model, is_one_sided);
    return true;
}

bool onnx_read_tree_regressor(ModelFile *in, const Onnx__Node *node) {
    in->model->name = "ONNX tree ensemble";
    const char *function = onnx_attribute(node, "aggregate_function")->text;
    bool averages = string_equal(function, "AVERAGE");
    if (*function && !averages && !string_equal(function, "SUM"))
        return MODEL_FAIL(in, "the aggregate_function '%s' is not supported", function);
    Ensemble ensemble = {in, node, .who = "target"};
    return onnx_read_targets(in, node, "n_targets") && read_nodes(&ensemble) &&
           read_weights(&ensemble, averages ? 1 / (double)in->model->trees.count : 1);
}
