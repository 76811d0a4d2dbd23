#include "planner/parity_cuts.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ROWS = 4000, MAX_CUTS = 40, WORD = 64 };
// A sum gives a violated cut when it is odd and its slack is below 1.
static const double MAX_SLACK = 0.8, TINY = 1e-6;
// How far a cut must lie from the solution. Shallower ones are dense, and slow every later solve.
static const double MIN_DEPTH = 0.09;

// A sum of rows, modulo 2. Each column counts from the bound that it is nearer to.
typedef struct {
    uint64_t *bits; // the fractional columns with odd coefficients, then the rows summed
    double slack;
    int size;
    bool is_odd, is_settled;
} Sum;

typedef struct {
    Arena *arena;
    Lp *lp;
    Ints columns, rows; // the LP's, by bit
    int *bit_of;        // by the LP's column; -1 unless it is fractional
    int column_words, words;
    VEC(Sum) sums;
} System;

static bool has_bit(const uint64_t *bits, int index) {
    return bits[index / WORD] >> index % WORD & 1;
}

static void set_bit(uint64_t *bits, int index) {
    bits[index / WORD] |= (uint64_t)1 << index % WORD;
}

static bool is_odd(double whole) {
    return (long)whole & 1;
}

static double distance_to_bound(const Lp *lp, int column) {
    return 0.5 - fabs(lp_value(lp, column) - 0.5);
}

static int compare_distances(const void *left, const void *right, void *lp) {
    int a = *(const int *)left, b = *(const int *)right;
    double difference = distance_to_bound(lp, b) - distance_to_bound(lp, a);
    return difference == 0 ? a - b : difference < 0 ? -1 : 1;
}

static void list_columns(System *system) {
    int count = lp_column_count(system->lp);
    system->bit_of = NEW_ARRAY(system->arena, int, count + 1);
    for (int column = 1; column <= count; column++) {
        system->bit_of[column] = -1;
        if (distance_to_bound(system->lp, column) > TINY)
            PUSH(system->arena, &system->columns, column);
    }
    if (system->columns.count)
        qsort_r(system->columns.at, system->columns.count, sizeof(int), compare_distances,
                system->lp);
    EACH (column, system->columns)
        system->bit_of[*column] = (int)(column - system->columns.at);
    system->column_words = (int)system->columns.count / WORD + 1;
    system->words = system->column_words + MIN(lp_row_count(system->lp), MAX_ROWS) / WORD + 1;
}

static void add_row(System *system, int index) {
    const LpRow *row = lp_whole_row(system->lp, index, MAX_SLACK);
    if (!row)
        return;
    Sum sum = {
        .slack = row->slack > TINY ? row->slack : 0, .size = 1, .is_odd = is_odd(row->lower)};
    for (int i = 0; i < row->count; i++) {
        int column = row->columns[i];
        if (!is_odd(row->coefficients[i]))
            continue;
        sum.is_odd ^= lp_value(system->lp, column) > 0.5;
        if (system->bit_of[column] < 0)
            continue;
        sum.bits = sum.bits ? sum.bits : NEW_ARRAY(system->arena, uint64_t, system->words);
        set_bit(sum.bits, system->bit_of[column]);
    }
    if (!sum.bits)
        return;
    set_bit(sum.bits + system->column_words, (int)system->rows.count);
    PUSH(system->arena, &system->rows, index);
    PUSH(system->arena, &system->sums, sum);
}

static void add_sum(const System *system, Sum *sum, const Sum *other) {
    sum->size = 0;
    for (int word = 0; word < system->words; word++) {
        sum->bits[word] ^= other->bits[word];
        if (word >= system->column_words && sum->bits[word])
            sum->size += __builtin_popcountll(sum->bits[word]);
    }
    sum->is_odd ^= other->is_odd;
}

// Gaussian elimination by tight rows. The smallest pivot keeps the cuts sparse.
static void eliminate(System *system, int column) {
    Sum *pivot = NULL;
    EACH (sum, system->sums)
        if (!sum->is_settled && sum->slack == 0 && has_bit(sum->bits, column) &&
            (!pivot || sum->size < pivot->size))
            pivot = sum;
    if (!pivot)
        return;
    pivot->is_settled = true;
    EACH (sum, system->sums)
        if (!sum->is_settled && has_bit(sum->bits, column))
            add_sum(system, sum, pivot);
}

static double total_slack(const System *system, const Sum *sum) {
    double slack = sum->slack;
    for (int word = 0; word < system->column_words; word++)
        EACH_BIT (index, sum->bits[word])
            slack += distance_to_bound(system->lp, system->columns.at[word * WORD + index]);
    return slack;
}

static bool add_cut(System *system, const Sum *sum) {
    Lp *lp = system->lp;
    double lower = 0;
    for (int word = 0; word < system->words - system->column_words; word++)
        EACH_BIT (index, sum->bits[system->column_words + word]) {
            const LpRow *row = lp_whole_row(lp, system->rows.at[word * WORD + index], MAX_SLACK);
            for (int i = 0; i < row->count; i++)
                lp_draft_term(lp, row->columns[i], row->coefficients[i] / 2);
            lower += row->lower / 2;
        }
    return lp_cut_if_violated(lp, lp_draft_round(lp, lower), MIN_DEPTH * lp_draft_norm(lp));
}

static int compare_sizes(const void *left, const void *right) {
    const Sum *const *a = left, *const *b = right;
    return (*a)->size != (*b)->size ? (*a)->size - (*b)->size : (int)(*a - *b);
}

int parity_cuts_add(Arena *arena, Lp *lp) {
    System system = {.arena = arena_child(arena), .lp = lp};
    list_columns(&system);
    for (int row = 1; row <= lp_row_count(lp) && system.rows.count < MAX_ROWS; row++)
        add_row(&system, row);
    for (int column = 0; column < (int)system.columns.count; column++)
        eliminate(&system, column);
    VEC(const Sum *) violated = {0};
    EACH (sum, system.sums)
        if (sum->is_odd && total_slack(&system, sum) < MAX_SLACK)
            PUSH(system.arena, &violated, sum);
    if (violated.count)
        qsort(violated.at, violated.count, sizeof *violated.at, compare_sizes);
    int added = 0;
    for (size_t i = 0; i < MIN(violated.count, MAX_CUTS + system.rows.count / 20); i++)
        added += add_cut(&system, violated.at[i]);
    arena_destroy(system.arena);
    return added;
}
