#include "planner/budget.h"

#include <math.h>

#include "planner/header_cuts.h"
#include "planner/hop_cuts.h"
#include "planner/incumbent.h"
#include "planner/path_cuts.h"
#include "planner/tree.h"

enum { ROOT_ROUNDS = 60, BRANCH_ROUNDS = 4 };
static const double PRECISION = 1e-9, MARGIN = 1e-6;

typedef struct {
    Arena *arena;
    const Model *model;
    Watch *watch;
    double most, largest_size;
    double *sizes; // by piece
    Placer *placer;
    Relaxation *relaxation;
    PathCuts *path_cuts;
    HopCuts *hop_cuts;
    Bits *trial, *best; // pieces by node
    double hops;        // of the best
    bool is_proved;
} Search;

static double cutoff(const Search *search) {
    return search->hops * (1 - MAX(search->model->problem->gap, PRECISION));
}

static double trial_size(const Search *search) {
    double size = 0;
    for (int node = 0; node < search->model->node_count; node++)
        EACH_BIT (piece, search->trial[node])
            size += search->sizes[piece];
    return size;
}

static void take_whole_copies(Search *search) {
    for (int node = 0; node < search->model->node_count; node++)
        search->trial[node] = search->relaxation->sites[node].whole | search->model->required[node];
}

// Returns whether the trial could be completed within the budget.
static bool offer_trial(Search *search) {
    if (!placement_complete_late(search->placer, search->trial) ||
        trial_size(search) > search->most)
        return false;
    double hops = placement_cost(search->placer, search->trial);
    if (hops < search->hops * (1 - PRECISION)) {
        search->hops = hops;
        memcpy(search->best, search->trial, search->model->node_count * sizeof(Bits));
    }
    return true;
}

// The busiest switches hold what they do in the larger plan, as many as the budget allows. On a
// large network that finds a plan long before the LP does.
static void try_blends(Search *search, const Budget *budget) {
    Ints order = incumbent_create(search->arena, search->model)->quietest_first;
    for (size_t least = 0, most = order.count; least < most;) {
        size_t quiet = (least + most) / 2;
        for (size_t rank = 0; rank < order.count; rank++) {
            int node = order.at[rank];
            search->trial[node] = model_pieces(
                search->model, (rank < quiet ? budget->smaller : budget->larger)[node]);
        }
        if (offer_trial(search))
            most = quiet;
        else
            least = quiet + 1;
    }
}

// The budget is a cut, since copies get their columns as the search goes. An excess too small for
// the LP to notice is ruled out by the very copies that make it.
static int cut_budget(Search *search) {
    Lp *lp = search->relaxation->lp;
    EACH (copy, search->relaxation->copies)
        lp_draft_term(lp, copy->column, -search->sizes[copy->piece] / search->largest_size);
    if (lp_cut_if_violated(lp, -search->most / search->largest_size, MARGIN))
        return 1;
    take_whole_copies(search);
    if (trial_size(search) <= search->most)
        return 0;
    int count = 0;
    EACH (copy, search->relaxation->copies)
        if (bits_has(search->trial[copy->node], copy->piece)) {
            lp_draft_term(lp, copy->column, -1);
            count++;
        }
    return lp_cut_if_violated(lp, 1 - count, MARGIN);
}

static int add_cuts(Search *search) {
    Relaxation *relaxation = search->relaxation;
    int added = relaxation_cut_capacity(relaxation);
    added += path_cuts_add_scopes(search->path_cuts);
    added += header_cuts_add(relaxation);
    added += path_cuts_add(search->path_cuts);
    added += hop_cuts_add(search->hop_cuts, 0);
    if (!added && !relaxation->is_integral)
        added += relaxation_add_bundles(relaxation);
    return added + cut_budget(search);
}

// Returns whether the branch must be split.
static bool solve_branch(Search *search, Branch *branch) {
    Lp *lp = search->relaxation->lp;
    for (int rounds = branch->parent ? BRANCH_ROUNDS : ROOT_ROUNDS; branch->bound < cutoff(search);
         rounds--) {
        LpResult result = lp_solve(lp, search->hops, search->watch);
        if (result != LP_SOLVED) {
            search->is_proved &= result != LP_INTERRUPTED;
            branch->bound = search->hops;
            break;
        }
        branch->bound = MAX(branch->bound, lp_objective(lp));
        relaxation_read(search->relaxation);
        take_whole_copies(search);
        offer_trial(search);
        bool is_integral = search->relaxation->is_integral;
        if (!add_cuts(search) || (rounds <= 0 && !is_integral))
            return !is_integral && branch->bound < cutoff(search);
    }
    return false;
}

static void explore(Lp *lp, void *context) {
    Search *search = context;
    search->relaxation = relaxation_create(search->arena, search->model, lp);
    search->path_cuts = path_cuts_create(search->relaxation, search->watch);
    search->hop_cuts = hop_cuts_create(search->relaxation);
    Tree *tree = tree_create(search->relaxation, 1);
    for (Branch *branch; search->is_proved && (branch = tree_next(tree, cutoff(search)));) {
        bool is_open = solve_branch(search, branch);
        tree_learn(tree, branch);
        if (is_open)
            tree_split(tree, branch, search->hops);
    }
}

BudgetOutcome budget_search(Arena *arena, const Model *model, Budget budget, Watch *watch) {
    Arena *scratch = arena_child(arena);
    Search search = {.arena = scratch,
                     .model = model,
                     .watch = watch,
                     .most = budget.most,
                     .largest_size = 1,
                     .sizes = NEW_ARRAY(scratch, double, model->pieces.count),
                     .placer = placer_create(scratch, model),
                     .trial = NEW_ARRAY(scratch, Bits, model->node_count),
                     .best = NEW_ARRAY(scratch, Bits, model->node_count),
                     .hops = budget.hops_to_beat,
                     .is_proved = true};
    EACH_BIT (piece, model->everything) {
        EACH_BIT (index, model->pieces.at[piece].segments)
            search.sizes[piece] += budget.sizes[index];
        search.largest_size = MAX(search.largest_size, search.sizes[piece]);
    }
    try_blends(&search, &budget);
    bool has_run = lp_with(scratch, 1, explore, &search);
    BudgetOutcome outcome = {
        search.hops < budget.hops_to_beat ? model_placement(arena, model, search.best) : NULL,
        has_run && search.is_proved};
    arena_destroy(scratch);
    return outcome;
}
