#include "models/mappings/neighbours.h"

// Distances this close, relative to their terms, could compare either way in the model's library.
static const double ROUNDING = 1e-12;

Neighbours neighbours_create(Arena *arena, const Model *model) {
    Neighbours n = {model, .low = NEW_ARRAY(arena, double, model->feature_count),
                    .high = NEW_ARRAY(arena, double, model->feature_count),
                    .distances = NEW_ARRAY(arena, double, model->points.count),
                    .order = NEW_ARRAY(arena, int, model->points.count)};
    for (int i = 0; i < (int)model->points.count; i++)
        PUSH(arena, &n.all, i);
    return n;
}

// The difference of two squared distances is linear, so the worst corner settles it.
static bool is_always_nearer(const Neighbours *n, int point, int other) {
    const double *a = n->model->points.at[point].position, *b = n->model->points.at[other].position;
    double difference = 0, size = 0;
    for (int i = 0; i < n->model->feature_count; i++) {
        double x = b[i] > a[i] ? n->high[i] : n->low[i];
        difference += (b[i] - a[i]) * (2 * x - a[i] - b[i]);
        size += x * x + a[i] * a[i] + b[i] * b[i];
    }
    return difference < -ROUNDING * size;
}

// Puts the candidates in `order`, with the k nearest to the box's middle first.
static void order_by_distance(Neighbours *n, const Ints *candidates) {
    size_t k = (size_t)n->model->neighbours;
    for (size_t i = 0; i < candidates->count; i++) {
        int point = candidates->at[i];
        double distance = 0;
        for (int j = 0; j < n->model->feature_count; j++) {
            double away = (n->low[j] + n->high[j]) / 2 - n->model->points.at[point].position[j];
            distance += away * away;
        }
        n->distances[point] = distance;
        size_t seat = i;
        for (size_t ahead = MIN(i, k); ahead-- > 0 && distance < n->distances[n->order[ahead]];) {
            n->order[seat] = n->order[ahead];
            seat = ahead;
        }
        n->order[seat] = point;
    }
}

// Keeps in `order` the points that the first k do not all beat, and returns their number.
static int drop_distant(Neighbours *n, int count) {
    int k = n->model->neighbours, kept = k;
    for (int i = k; i < count; i++) {
        int near = k - 1;
        while (near >= 0 && is_always_nearer(n, n->order[near], n->order[i]))
            near--;
        if (near >= 0)
            n->order[kept++] = n->order[i];
    }
    return kept;
}

// A class wins if its fewest votes beat every other's most. The first class wins a tie.
static int certain_winner(const Neighbours *n, int count) {
    int k = n->model->neighbours, classes = (int)n->model->labels.count, all_sure = 0;
    int possible[MAX_SCORES] = {0}, sure[MAX_SCORES] = {0};
    for (int i = 0; i < count; i++) {
        int class_index = n->model->points.at[n->order[i]].class_index, other = k;
        possible[class_index]++;
        while (i < k && other < count && is_always_nearer(n, n->order[i], n->order[other]))
            other++;
        sure[class_index] += i < k && other == count;
        all_sure += i < k && other == count;
    }
    for (int winner = 0; winner < classes; winner++) {
        int fewest = MAX(sure[winner], k - (count - possible[winner])), rival = 0;
        for (; fewest && rival < classes; rival++) {
            int most = MIN(possible[rival], k - MAX(all_sure - sure[rival], fewest));
            if (rival != winner && most + (rival < winner) > fewest)
                break;
        }
        if (rival == classes)
            return winner;
    }
    return -1;
}

int neighbours_decide(Arena *arena, Neighbours *n, Box box, Ints *candidates) {
    for (int i = 0; i < n->model->feature_count; i++) {
        n->low[i] = model_scale(n->model, i, box.low[i]);
        n->high[i] = model_scale(n->model, i, box.high[i]);
    }
    order_by_distance(n, candidates);
    int count = drop_distant(n, (int)candidates->count), winner = certain_winner(n, count);
    if (winner < 0 && (size_t)count < candidates->count)
        *candidates = (Ints){arena_copy(arena, n->order, count * sizeof *n->order), count, count};
    return winner;
}
