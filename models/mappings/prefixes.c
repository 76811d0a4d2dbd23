// This is optimal routing table construction (ORTC), with ranges in place of next hops.
#include "models/mappings/prefixes.h"

// A prefix that holds the ranges from `first` to `last`.
typedef struct Node {
    int first, last;
    // The range that both halves would rather inherit, or -1 if they have none in common. Any that
    // one of them prefers is then as good.
    int shared;
    const struct Node *halves[2];
} Node;

static bool prefers(const Node *node, int range) {
    if (range < node->first || range > node->last)
        return false;
    if (node->shared >= 0)
        return range == node->shared;
    return prefers(node->halves[0], range) || prefers(node->halves[1], range);
}

static const Node *build(Arena *arena, const uint32_t *ends, int first, int last, uint32_t low,
                         int free_bits) {
    Node *node = NEW(arena, Node);
    *node = (Node){first, last, .shared = first};
    if (first == last)
        return node;
    uint32_t middle = low + (1U << (free_bits - 1));
    int right_first = first;
    while (right_first < last && ends[right_first] < middle)
        right_first++;
    int left_last = right_first - (right_first > first && ends[right_first - 1] == middle - 1);
    node->halves[0] = build(arena, ends, first, left_last, low, free_bits - 1);
    node->halves[1] = build(arena, ends, right_first, last, middle, free_bits - 1);
    bool agree = prefers(node->halves[0], right_first) && prefers(node->halves[1], right_first);
    node->shared = agree ? right_first : -1;
    return node;
}

static void emit(Arena *arena, const Node *node, uint32_t low, int free_bits, int inherited,
                 Prefixes *prefixes) {
    // Where the halves disagree, each can pay for itself at no greater cost.
    int range = node->shared >= 0 ? node->shared : inherited;
    for (uint32_t i = 0; node->first < node->last && i < 2; i++)
        emit(arena, node->halves[i], low + (i << (free_bits - 1)), free_bits - 1, range, prefixes);
    if (range != inherited)
        PUSH(arena, prefixes, (Prefix){low, (uint32_t)(UINT64_MAX << free_bits), range});
}

Prefixes cover_ranges(Arena *arena, const uint32_t *ends, int count, int bits) {
    Prefixes prefixes = {0};
    emit(arena, build(arena, ends, 0, count, 0, bits), 0, bits, 0, &prefixes);
    return prefixes;
}
