// Evaluates a model as its library does. Compiled programs are measured against this.
#include "models/model.h"

#include <math.h>

double model_scale(const Model *model, int feature, uint32_t raw) {
    double x = raw;
    EACH (scaler, model->scalers) {
        double subtract = scaler->subtract[feature], multiply = scaler->multiply[feature];
        if (scaler->is_float32)
            x = ((float)x - (float)subtract) * (float)multiply;
        else
            x = (x - subtract) / scaler->divide[feature] * multiply + scaler->add[feature];
    }
    return model->is_float32 ? (float)x : x;
}

static int first_largest(const double *scores, size_t count, double margin) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (scores[i] > scores[best] + margin)
            best = i;
    return (int)best;
}

int model_decide(const Model *model, const double *scores) {
    size_t classes = model->labels.count;
    double shares[MAX_SCORES] = {0};
    for (size_t i = 0; i < classes; i++)
        if (model->decision == DECIDE_PAIRS)
            for (size_t j = i + 1; j < classes; j++)
                shares[*scores++ > 0 ? i : j]++;
        else
            shares[i] = scores[i] / model->divisor;
    return first_largest(shares, classes, model->tie_margin / model->divisor);
}

double model_confidence(const Model *model, const double *scores) {
    double best = scores[model_decide(model, scores)], total = 0;
    if (model->link == LINK_IDENTITY)
        return best / model->divisor;
    for (size_t i = 0; i < model->labels.count; i++)
        total += exp((scores[i] - best) / model->divisor);
    return 1 / total;
}

static void add_tree(const Model *model, const Tree *tree, const uint32_t *row, double *scores) {
    const TreeNode *node = tree->nodes.at;
    while (node->feature >= 0) {
        uint32_t raw = row[node->feature];
        bool is_missing = node->if_missing && (int64_t)raw == model->missing;
        int child =
            model_scale(model, node->feature, raw) <= node->threshold ? node->left : node->right;
        node = &tree->nodes.at[is_missing ? node->if_missing : child];
    }
    for (int i = 0; i < tree->score_count; i++)
        scores[tree->first_score + i] += node->values[i];
}

static void add_terms(const Model *model, const uint32_t *row, double *scores) {
    for (int feature = 0; feature < model->feature_count; feature++) {
        double x = model_scale(model, feature, row[feature]);
        for (size_t score = 0; score < model->base.count; score++) {
            Term term = model->terms.at[score * model->feature_count + feature];
            scores[score] +=
                term.weight * x + term.curvature * (x - term.centre) * (x - term.centre);
        }
    }
}

static void add_neighbours(Arena *arena, const Model *model, const uint32_t *row, double *votes) {
    double *closeness = NEW_ARRAY(arena, double, model->points.count);
    for (int feature = 0; feature < model->feature_count; feature++) {
        double x = model_scale(model, feature, row[feature]);
        for (size_t i = 0; i < model->points.count; i++)
            closeness[i] -= pow(x - model->points.at[i].position[feature], 2);
    }
    for (int i = 0; i < model->neighbours; i++) {
        int nearest = first_largest(closeness, model->points.count, 0);
        votes[model->points.at[nearest].class_index]++;
        closeness[nearest] = -INFINITY;
    }
}

static void add_network(Arena *arena, const Model *model, const uint32_t *row, const int *bits,
                        double *scores) {
    Text inputs = {.arena = arena};
    for (int feature = 0; feature < model->feature_count; feature++)
        for (int position = bits[feature] - 1; position >= 0; position--)
            text_append(&inputs, row[feature] >> position & 1 ? "1" : "0");
    EACH (layer, model->layers) {
        Text outputs = {.arena = arena};
        EACH (neuron, *layer) {
            int sum = neuron->bias;
            for (size_t i = 0; i < inputs.length; i++)
                sum += neuron->weights[i] == inputs.bytes[i] ? 1 : -1;
            text_append(&outputs, sum >= 0 ? "1" : "0");
            if (layer == &LAST(model->layers))
                scores[neuron - layer->at] += sum;
        }
        inputs = outputs;
    }
}

void model_score(Arena *arena, const Model *model, const uint32_t *row, const int *bits,
                 double *scores) {
    memcpy(scores, model->base.at, model->base.count * sizeof *scores);
    EACH (tree, model->trees)
        add_tree(model, tree, row, scores);
    if (model->terms.count)
        add_terms(model, row, scores);
    else if (model->points.count)
        add_neighbours(arena, model, row, scores);
    else if (model->layers.count)
        add_network(arena, model, row, bits, scores);
    for (size_t i = 0; model->clips_negatives && i < model->base.count; i++)
        scores[i] = fmax(scores[i], 0);
}
