#include "planner/packing.h"

#include <stdlib.h>

// For one search, and for all. Past these, a bound stands in for the best.
enum { MOST_STEPS = 20000, MOST_STEPS_IN_ALL = 400000 };

struct Packer {
    Arena *arena;
    const Model *model;
    int *densest_first; // [resource * piece count + rank]: by cost for each unit of it
    Map index_by_key;   // switches that are alike share a search
    Text key;
    VEC(Packing) known;
    int steps;
    // The current search.
    int node, last_step;
    Side side;
    Packing best;
};

static int compare_densities(const void *left, const void *right, void *context) {
    const double *densities = context;
    int a = *(const int *)left, b = *(const int *)right;
    return densities[a] == densities[b] ? a - b : densities[a] > densities[b] ? -1 : 1;
}

Packer *packer_create(Arena *arena, const Model *model) {
    size_t count = model->pieces.count;
    Packer *packer = NEW(arena, Packer);
    *packer = (Packer){.arena = arena,
                       .model = model,
                       .key.arena = arena,
                       .densest_first = NEW_ARRAY(arena, int, (model->resources.count * count))};
    for (size_t resource = 0; resource < model->resources.count; resource++) {
        double densities[MAX_SEGMENTS];
        int *order = &packer->densest_first[resource * count];
        EACH_BIT (piece, model->everything) {
            double need = model->pieces.at[piece].needs[resource];
            densities[piece] = need > 0 ? model->pieces.at[piece].cost / need : INFINITY;
            order[piece] = piece;
        }
        qsort_r(order, count, sizeof(int), compare_densities, densities);
    }
    return packer;
}

// What `open` could add beside `held` if pieces had no order, and a part of one could be taken.
static double most_to_add(const Packer *packer, Bits held, Bits open) {
    const Model *model = packer->model;
    size_t count = model->pieces.count;
    double most = model_cost(model, open);
    for (int resource = 0; resource < (int)model->resources.count; resource++) {
        double room = model_capacity(model, packer->node, resource) * (1 + 1e-12) -
                      model_need(model, held, resource);
        double sum = 0;
        for (size_t rank = 0; rank < count && room >= 0; rank++) {
            int index = packer->densest_first[resource * count + rank];
            const Piece *piece = &model->pieces.at[index];
            double need = piece->needs[resource];
            if (!bits_has(open, index))
                continue;
            sum += need <= room ? piece->cost : piece->cost * room / need;
            room -= need;
        }
        most = MIN(most, sum);
    }
    return most;
}

static void pack(Packer *packer, Bits held, Bits open) {
    const Model *model = packer->model;
    double cost = model_cost(model, held);
    if (cost > packer->best.most)
        packer->best = (Packing){cost, held};
    double bound = cost + most_to_add(packer, held, open);
    if (!open || bound <= packer->best.most * (1 + 1e-11))
        return;
    if (packer->steps >= packer->last_step) {
        packer->best.most = bound;
        return;
    }
    packer->steps++;
    const Bits *flanks = model->pieces.at[bits_next(open, 0)].flanks;
    Bits more = held | flanks[packer->side];
    if (model_can_hold(model, packer->node, more))
        pack(packer, more, open & ~more);
    pack(packer, held, open & ~flanks[packer->side == SIDE_HEAD ? SIDE_TAIL : SIDE_HEAD]);
}

Packing packer_fullest(Packer *packer, int node, Side side, Bits left_out) {
    const Model *model = packer->model;
    Bits allowed = model->allowed[node] & ~left_out;
    Bits facts[] = {side, allowed, model->required[node]};
    Text *key = &packer->key;
    key->length = 0;
    text_append_bytes(key, (const char *)facts, sizeof facts);
    text_append_bytes(key, (const char *)&model->capacity[node * model->resources.count],
                      model->resources.count * sizeof(double));
    int fresh = (int)packer->known.count;
    int index = map_intern(packer->arena, &packer->index_by_key, key->bytes, key->length, fresh);
    if (index < fresh)
        return packer->known.at[index];
    Bits open = 0;
    EACH_BIT (piece, allowed)
        open |= bits_include(allowed, model->pieces.at[piece].flanks[side]) ? bit(piece) : 0;
    packer->node = node;
    packer->side = side;
    packer->best = (Packing){0};
    // With no order to keep, there is too much to search and the first bound is close.
    packer->last_step =
        side == SIDE_MIDDLE ? 0 : MIN(packer->steps + MOST_STEPS, MOST_STEPS_IN_ALL);
    pack(packer, 0, open);
    PUSH(packer->arena, &packer->known, packer->best);
    return packer->best;
}
