// XGBoost's files, and onnxmltools', say where each split sends a missing value, but not which
// value stood for one. That is 0 after training on a sparse matrix.
#include <math.h>

#include "models/pipeline.h"

// Where it saw no gaps, XGBoost's hist sends them right. To part gaps from all other values it does
// so too, with a threshold of twice the largest value and 1e-5.
static bool shows_gaps(const Pipeline *p, const TreeNode *split) {
    double excess = remainder(split->threshold, 2);
    return !p->model->gaps_go_right || split->if_missing == split->left ||
           (split->threshold > 1 && excess > 5e-7 && excess < 2e-5) ||
           split->threshold >= (double)low_ones(p->features[split->feature].bits);
}

static bool is_ambiguous(const Pipeline *p) {
    bool had_gaps = false, matters = false;
    EACH (tree, p->model->trees)
        EACH (node, tree->nodes) {
            if (!node->if_missing)
                continue;
            had_gaps |= shows_gaps(p, node);
            matters |= node->if_missing != (node->threshold >= 0 ? node->left : node->right);
        }
    return had_gaps && matters;
}

bool settle_missing(Pipeline *p) {
    int stated = p->options->missing;
    p->out->model = p->model;
    if (p->model->missing != MISSING_UNKNOWN)
        return stated == MISSING_UNKNOWN || stated == p->model->missing ||
               PIPELINE_FAIL(p, "this model's own file says which values are missing, and "
                                "\"missing\" says otherwise; leave that out");
    if (stated == MISSING_UNKNOWN && is_ambiguous(p))
        return PIPELINE_FAIL(
            p, "this model was trained with missing values, and its file does not say which value "
               "stood for them. Set the option \"missing\" to 0 if it was trained on a sparse "
               "matrix or with zeros as missing, to the number that it was given as missing=, or "
               "else to \"nan\"");
    Model *settled = arena_copy(p->arena, p->model, sizeof *p->model);
    settled->missing = stated == MISSING_UNKNOWN ? MISSING_NONE : stated;
    p->model = p->out->model = settled;
    return true;
}
