#include "models/mappings/forest.h"

#include <math.h>

#include "models/mappings/ties.h"

typedef struct {
    Pipeline *p;
    const Sums *sums;
    Sums scores; // the sums without any signature
    const Tree *tree;
    Box box; // of the rows that reach the node
    VEC(Branch *) leaves;
    size_t nodes;
} Converter;

static size_t value_bytes(const Sums *sums) {
    return sums->variables.count * sizeof(Wide);
}

static Branch *new_leaf(const Pipeline *p, const Sums *sums) {
    Branch *leaf = NEW(p->arena, Branch);
    leaf->values = NEW_ARRAY(p->arena, Wide, sums->variables.count);
    return leaf;
}

static void answer_of_leaf(const Converter *c, const TreeNode *node, Wide *values) {
    const Model *model = c->p->model;
    double scores[MAX_SCORES];
    memcpy(scores, model->base.at, model->base.count * sizeof *scores);
    for (int i = 0; i < c->tree->score_count; i++)
        scores[c->tree->first_score + i] += node->values[i];
    values[0] = (Wide)model_decide(model, scores);
    if (c->p->options->is_hybrid)
        values[1] = (Wide)lround(100 * fmin(fmax(model_confidence(model, scores), 0), 1));
}

static const Branch *convert_leaf(Converter *c, const TreeNode *node) {
    Branch *leaf = new_leaf(c->p, c->sums);
    if (c->sums->kind == SUMS_OF_ANSWER) {
        answer_of_leaf(c, node, leaf->values);
    } else {
        long double scores[MAX_SCORES];
        for (int i = 0; i < (int)c->p->model->base.count; i++) {
            int own = i - c->tree->first_score;
            scores[i] = own >= 0 && own < c->tree->score_count ? node->values[own] : 0;
        }
        sums_round(&c->scores, scores, leaf->values);
    }
    if (c->sums->variables.count > c->scores.variables.count)
        ties_sign_leaf(c->p->model, c->tree, node, &leaf->values[c->scores.variables.count]);
    leaf->scores = node->values;
    PUSH(c->p->arena, &c->leaves, leaf);
    return leaf;
}

static const Branch *convert(Converter *c, int index);

static const Branch *split(Converter *c, int feature, int64_t most, int left, int right) {
    uint32_t *low = &c->box.low[feature], *high = &c->box.high[feature];
    uint32_t old_low = *low, old_high = *high;
    if (most < old_low || most >= old_high)
        return convert(c, most < old_low ? right : left);
    Branch branch = {feature, .most = (uint32_t)most};
    *high = branch.most;
    branch.left = convert(c, left);
    *high = old_high;
    *low = branch.most + 1;
    branch.right = convert(c, right);
    *low = old_low;
    if (branch.left->values && branch.right->values &&
        !memcmp(branch.left->values, branch.right->values, value_bytes(c->sums))) {
        c->leaves.count--;
        return branch.left;
    }
    branch.depth = 1 + MAX(branch.left->depth, branch.right->depth);
    return arena_copy(c->p->arena, &branch, sizeof branch);
}

static const Branch *convert(Converter *c, int index) {
    const TreeNode *node = &c->tree->nodes.at[index];
    // Splitting off the missing value repeats subtrees, so the count is checked again here.
    if (++c->nodes > MAX_TREE_NODES)
        return convert_leaf(c, &(TreeNode){.values = c->p->model->base.at});
    if (node->values)
        return convert_leaf(c, node);
    int feature = node->feature;
    int64_t low = c->box.low[feature], high = c->box.high[feature], missing = c->p->model->missing;
    int64_t most = last_at_most(c->p->model, feature, node->threshold, low, high);
    if (!node->if_missing || missing < low || missing > high ||
        node->if_missing == (missing <= most ? node->left : node->right))
        return split(c, feature, most, node->left, node->right);
    // The node is converted again on narrower ranges, until the missing value stands alone.
    if (missing == low)
        return split(c, feature, missing, node->if_missing, index);
    return split(c, feature, missing - 1, index, index);
}

static void move_commonest_leaf(const Converter *c, Wide *base) {
    Arena *scratch = arena_child(c->p->arena);
    size_t bytes = value_bytes(c->sums);
    int *counts = NEW_ARRAY(scratch, int, c->leaves.count), commonest = 0;
    Map firsts = {0};
    for (int i = 0; i < (int)c->leaves.count; i++) {
        int first = map_intern(scratch, &firsts, c->leaves.at[i]->values, bytes, i);
        if (++counts[first] > counts[commonest])
            commonest = first;
    }
    for (size_t sum = 0; sum < c->sums->variables.count; sum++) {
        Wide value = c->leaves.at[commonest]->values[sum];
        base[sum] += value;
        EACH (leaf, c->leaves)
            (*leaf)->values[sum] -= value;
    }
    arena_destroy(scratch);
}

static long double score_reach(const Pipeline *p) {
    long double reach[MAX_SCORES] = {0}, largest = 0;
    EACH (tree, p->model->trees)
        for (int i = 0; i < tree->score_count; i++) {
            double most = 0;
            EACH (node, tree->nodes)
                most = node->values ? fmax(most, fabs(node->values[i])) : most;
            reach[tree->first_score + i] += most;
        }
    for (size_t i = 0; i < p->model->base.count; i++)
        largest = fmaxl(largest, reach[i] + fabs(p->model->base.at[i]));
    return largest;
}

static bool choose_sums(Pipeline *p, int most_trees, Sums *sums) {
    const Model *model = p->model;
    int trees = MAX((int)model->trees.count, most_trees);
    if (trees == 1 && model->decision == DECIDE_LARGEST) {
        *sums = (Sums){.kind = SUMS_OF_ANSWER};
        PUSH(p->arena, &sums->variables, verdict_variable(p));
        if (p->options->is_hybrid)
            PUSH(p->arena, &sums->variables, confidence_variable(p));
        return true;
    }
    long double reach = score_reach(p);
    return sums_for_scores(p, reach, trees + 1, 1e-6 * (double)reach, sums);
}

static bool fit_bounds(Pipeline *p, Forest *forest, const Sums *sums) {
    Bounds *bounds = &forest->bounds;
    int depth = 1;
    EACH (tree, forest->trees)
        depth = MAX(depth, (*tree)->depth);
    bounds->trees = bounds->trees ? bounds->trees : (int)forest->trees.count;
    bounds->depth = bounds->depth ? bounds->depth : MIN(depth, MAX_BOUND_DEPTH);
    bounds->splits = bounds->splits ? bounds->splits : MAX_SPLITS;
    bounds->splits = MIN(bounds->splits, (1 << bounds->depth) - 1);
    if ((int)forest->trees.count > bounds->trees || depth > bounds->depth)
        return PIPELINE_FAIL(
            p,
            "the model has %zu trees of depth %d, but the bounds allow %d trees of "
            "depth %d",
            forest->trees.count, depth, bounds->trees, bounds->depth);
    while ((int)forest->trees.count < bounds->trees)
        PUSH(p->arena, &forest->trees, new_leaf(p, sums));
    return true;
}

// `sums` is `scores`, perhaps with a signature.
static bool convert_trees(Pipeline *p, Forest *forest, const Sums *sums, Sums scores) {
    forest->base = NEW_ARRAY(p->arena, Wide, sums->variables.count);
    forest->trees.count = 0;
    long double base[MAX_SCORES];
    for (size_t i = 0; i < p->model->base.count; i++)
        base[i] = p->model->base.at[i];
    if (sums->kind != SUMS_OF_ANSWER)
        sums_round_base(p, &scores, base, forest->base);
    Converter c = {p, sums, scores, .box = whole_space(p)};
    EACH (tree, p->model->trees) {
        c.tree = tree;
        c.leaves.count = 0;
        PUSH(p->arena, &forest->trees, convert(&c, 0));
        move_commonest_leaf(&c, forest->base);
    }
    return c.nodes <= MAX_TREE_NODES ||
           PIPELINE_FAIL(p,
                         "with branches for the missing value, the trees have more than %d nodes",
                         MAX_TREE_NODES);
}

// Keeps the signature only if some tie needs it, or may in a later model.
static bool try_signature(Pipeline *p, Forest *forest, Sums *sums) {
    Sums scores = *sums;
    for (int word = 0; word < SIGNATURE_WORDS; word++)
        PUSH(p->arena, &sums->variables,
             (Variable){NAME(p, "meta.signature_%d", word), SIGNATURE_BITS});
    if (!convert_trees(p, forest, sums, scores))
        return false;
    ties_find(p, sums, forest);
    forest->is_signed = forest->corrections.count || forest->bounds.are_declared;
    if (!forest->is_signed)
        *sums = scores;
    EACH (sum, sums->variables)
        pipeline_variable(p, sum->bits, sum->name);
    return true;
}

bool forest_prepare(Pipeline *p, Forest *forest, Sums *sums) {
    *forest = (Forest){.bounds = p->options->bounds};
    if (!choose_sums(p, forest->bounds.trees, sums) ||
        (ties_are_possible(p, sums) && !try_signature(p, forest, sums)) ||
        (!forest->is_signed && !convert_trees(p, forest, sums, *sums)))
        return false;
    if (forest->bounds.are_declared)
        return fit_bounds(p, forest, sums);
    size_t kept = 0;
    EACH (tree, forest->trees)
        if (!(*tree)->values)
            forest->trees.at[kept++] = *tree;
    forest->trees.count = kept;
    return true;
}

void forest_finish(Pipeline *p, const Forest *forest, Sums *sums) {
    if (forest->is_signed)
        ties_correct(p, sums, forest);
}

static void note_touches(const Sums *sums, const Branch *branch, bool *touches) {
    if (!branch->values) {
        note_touches(sums, branch->left, touches);
        note_touches(sums, branch->right, touches);
    }
    for (size_t i = 0; branch->values && i < sums->variables.count; i++)
        touches[i] |= branch->values[i] != 0;
}

const bool *tree_touches(const Pipeline *p, const Sums *sums, const Branch *tree) {
    if (p->options->bounds.are_declared)
        return NULL;
    bool *touches = NEW_ARRAY(p->arena, bool, sums->variables.count);
    note_touches(sums, tree, touches);
    return touches;
}
