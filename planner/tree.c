#include "planner/tree.h"

#include <math.h>

// The rise in the bound for each unit by which splits have moved a share.
typedef struct {
    double sum;
    int count;
} Gain;

typedef struct {
    Gain by_side[2];
} Gains;

struct Tree {
    Relaxation *relaxation;
    VEC(Branch *) open; // a heap, least bound first
    Branch *dive;       // the likelier child of the last split, which is not in the heap
    Ints fixed_columns;
    VEC(Gains) gains; // by column; 0 has the total
    int branch_count;
};

static bool precedes(const Branch *a, const Branch *b) {
    return a->bound != b->bound ? a->bound < b->bound : a->serial > b->serial;
}

static void push_open(Tree *tree, Branch *branch) {
    size_t slot = tree->open.count;
    PUSH(tree->relaxation->arena, &tree->open, branch);
    for (; slot && precedes(branch, tree->open.at[(slot - 1) / 2]); slot = (slot - 1) / 2)
        tree->open.at[slot] = tree->open.at[(slot - 1) / 2];
    tree->open.at[slot] = branch;
}

static Branch *pop_open(Tree *tree) {
    Branch **heap = tree->open.at;
    Branch *first = heap[0], *last = heap[--tree->open.count];
    size_t slot = 0;
    for (size_t child = 1; child < tree->open.count; slot = child, child = 2 * slot + 1) {
        child += child + 1 < tree->open.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], last))
            break;
        heap[slot] = heap[child];
    }
    heap[slot] = last;
    return first;
}

Tree *tree_create(Relaxation *relaxation, double bound) {
    Tree *tree = NEW(relaxation->arena, Tree);
    tree->relaxation = relaxation;
    tree_restart(tree, bound);
    return tree;
}

void tree_restart(Tree *tree, double bound) {
    tree->open.count = 0;
    tree->dive = NEW(tree->relaxation->arena, Branch);
    tree->dive->bound = bound;
}

double tree_least_bound(const Tree *tree) {
    double least = tree->open.count ? tree->open.at[0]->bound : INFINITY;
    return tree->dive ? MIN(least, tree->dive->bound) : least;
}

static void enter(Tree *tree, const Branch *branch) {
    Lp *lp = tree->relaxation->lp;
    EACH (column, tree->fixed_columns)
        lp_set_bounds(lp, *column, 0, 1);
    tree->fixed_columns.count = 0;
    for (; branch; branch = branch->parent)
        EACH (decision, branch->decisions) {
            lp_set_bounds(lp, decision->column, decision->is_held, decision->is_held);
            PUSH(tree->relaxation->arena, &tree->fixed_columns, decision->column);
        }
}

Branch *tree_next(Tree *tree, double cutoff) {
    // Diving finds plans and keeps solves short, so it goes on while its bound is promising.
    double least = tree_least_bound(tree);
    Branch *branch = tree->dive;
    tree->dive = NULL;
    if (branch && branch->bound > (least + cutoff) / 2) {
        push_open(tree, branch);
        branch = NULL;
    }
    if (!branch && tree->open.count)
        branch = pop_open(tree);
    if (branch && branch->bound < cutoff)
        enter(tree, branch);
    return branch;
}

static Gain *gain_of(Tree *tree, int column, bool is_held) {
    while (tree->gains.count <= (size_t)column)
        PUSH(tree->relaxation->arena, &tree->gains, (Gains){0});
    return &tree->gains.at[column].by_side[is_held];
}

void tree_learn(Tree *tree, const Branch *branch) {
    if (!branch->parent || isinf(branch->bound) || branch->bound < branch->parent->bound)
        return;
    Decision split = branch->decisions.at[0];
    int columns[] = {0, split.column};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        Gain *gain = gain_of(tree, columns[i], split.is_held);
        gain->sum += (branch->bound - branch->parent->bound) / MAX(branch->distance, 0.01);
        gain->count++;
    }
}

static double expected_gain(Tree *tree, int column, bool is_held) {
    Gain gain = *gain_of(tree, column, is_held);
    if (!gain.count)
        gain = *gain_of(tree, 0, is_held);
    double share = lp_value(tree->relaxation->lp, column);
    return (gain.count ? gain.sum / gain.count + 1e-6 : 1) * (is_held ? 1 - share : share);
}

typedef struct {
    int column;
    double score;
} Choice;

static void consider(Tree *tree, int column, Choice *best) {
    double score = expected_gain(tree, column, false) * expected_gain(tree, column, true);
    if (!best->column || score > best->score)
        *best = (Choice){column, score};
}

static int choose_split(Tree *tree) {
    const Relaxation *relaxation = tree->relaxation;
    Choice best = {0};
    EACH (column, relaxation->leading_columns)
        if (fabs(lp_value(relaxation->lp, *column) - 0.5) < 0.499)
            consider(tree, *column, &best);
    if (best.column)
        return best.column;
    EACH (copy, relaxation->copies) {
        const Site *site = &relaxation->sites[copy->node];
        if (bits_has(site->support & ~site->whole, copy->piece))
            consider(tree, copy->column, &best);
    }
    return best.column;
}

// A copy stays as it is where changing it alone would cost more than the best plan.
static void fix_by_reduced_cost(Tree *tree, Branch *branch, double cost) {
    const Relaxation *relaxation = tree->relaxation;
    Lp *lp = relaxation->lp;
    EACH (copy, relaxation->copies) {
        double rise = fabs(lp_reduced_cost(lp, copy->column));
        if (lp_objective(lp) + rise > cost * (1 + 1e-7) && !lp_is_fixed(lp, copy->column))
            PUSH(relaxation->arena, &branch->decisions,
                 (Decision){copy->column, lp_value(lp, copy->column) > 0.5});
    }
}

static Branch *add_child(Tree *tree, const Branch *parent, Decision split) {
    Arena *arena = tree->relaxation->arena;
    Branch *child = NEW(arena, Branch);
    *child =
        (Branch){.parent = parent,
                 .bound = parent->bound,
                 .distance = fabs(split.is_held - lp_value(tree->relaxation->lp, split.column)),
                 .serial = ++tree->branch_count};
    PUSH(arena, &child->decisions, split);
    return child;
}

void tree_split(Tree *tree, Branch *branch, double cost) {
    fix_by_reduced_cost(tree, branch, cost);
    int column = choose_split(tree);
    push_open(tree, add_child(tree, branch, (Decision){column, false}));
    tree->dive = add_child(tree, branch, (Decision){column, true});
}
