#include "planner/search.h"

#include <math.h>

#include "planner/hop_cuts.h"
#include "planner/incumbent.h"
#include "planner/path_cuts.h"
#include "planner/tree.h"

enum { QUICK_BRANCHES = 200, BRANCHES_PER_ROUNDING = 8, ROOT_PATIENCE = 12, BRANCH_PATIENCE = 2 };
// Costs that differ by less than this share are equal, for all that the LP can tell.
static const double PRECISION = 1e-9;

typedef struct {
    Arena *arena;
    const Model *model;
    Goal goal;
    Watch *watch;
    Incumbent *incumbent;
    Relaxation *relaxation;
    PathCuts *path_cuts;
    HopCuts *hop_cuts;
    Tree *tree;
    int branches_solved;
    double least_pruned; // the lowest bound among the branches given up for being within the gap
    Outcome outcome;
} Search;

typedef enum { BRANCH_CLOSED, BRANCH_FRACTIONAL, BRANCH_INTERRUPTED } Verdict;

// Branches that cannot go below this are not worth solving.
static double cutoff(const Search *search) {
    double gap = MAX(search->model->problem->gap * (1 - 1e-6), PRECISION);
    return isinf(search->incumbent->cost) ? INFINITY : search->incumbent->cost * (1 - gap);
}

// A bound that holds for the whole problem while `current` is being solved.
static void update_progress(Search *search, const Branch *current) {
    double cost = search->incumbent->cost;
    double bound = MIN(search->least_pruned, tree_least_bound(search->tree));
    bound = MIN(bound, current ? current->bound : INFINITY);
    search->outcome.lower_bound = bound >= cost * (1 - 2 * PRECISION) ? cost : bound;
    search->watch->progress.cost = cost;
    search->watch->progress.lower_bound = search->outcome.lower_bound;
}

static Verdict prune(Search *search, double bound) {
    search->least_pruned = MIN(search->least_pruned, bound);
    return BRANCH_CLOSED;
}

static int cut_invalid(Search *search) {
    return relaxation_cut_capacity(search->relaxation) + path_cuts_add_scopes(search->path_cuts) +
           path_cuts_add(search->path_cuts);
}

// Adds rows that the last solution breaks, and returns how many.
static int add_cuts(Search *search, const Branch *branch, int round) {
    Relaxation *relaxation = search->relaxation;
    int added = cut_invalid(search);
    bool rounds_now = branch->parent
                          ? !round && search->branches_solved % BRANCHES_PER_ROUNDING == 0
                          : !added || round % 4 == 3;
    if (rounds_now || (relaxation->is_integral && !added))
        incumbent_round(search->incumbent, relaxation);
    if (!added || (!branch->parent && round % 4 == 3))
        added += hop_cuts_add(search->hop_cuts, relaxation->is_integral ? 0 : 1e-5 * branch->bound);
    if (!branch->parent && (!added || round >= 3))
        added += relaxation_add_bundles(relaxation);
    return added;
}

static Verdict solve_branch(Search *search, Branch *branch) {
    Lp *lp = search->relaxation->lp;
    int patience = branch->parent ? BRANCH_PATIENCE : ROOT_PATIENCE;
    for (int round = 0, stalls = 0; branch->bound < cutoff(search); round++) {
        update_progress(search, branch);
        // Stopping at the plan's own cost, not the cutoff, lets a slightly better plan show.
        LpResult result = lp_solve(lp, search->incumbent->cost, search->watch);
        if (result == LP_INTERRUPTED)
            return BRANCH_INTERRUPTED;
        if (result != LP_SOLVED) {
            branch->bound = search->incumbent->cost;
            break;
        }
        stalls = lp_objective(lp) > branch->bound * (1 + 1e-4) ? 0 : stalls + 1;
        branch->bound = MAX(branch->bound, lp_objective(lp));
        relaxation_read(search->relaxation);
        bool is_integral = search->relaxation->is_integral;
        if (branch->parent && !is_integral && branch->bound >= cutoff(search))
            break;
        int added = add_cuts(search, branch, round);
        if (is_integral && !added)
            return BRANCH_CLOSED; // the incumbent has seen this branch's best plan
        if (!is_integral && (!added || stalls >= patience) && branch->bound < cutoff(search))
            return BRANCH_FRACTIONAL;
    }
    return prune(search, branch->bound);
}

static bool has_enough(const Search *search) {
    return search->goal == GOAL_ANY_QUICKLY &&
           (isfinite(search->incumbent->cost) || search->branches_solved >= QUICK_BRANCHES);
}

static void explore(Lp *lp, void *context) {
    Search *search = context;
    search->relaxation = relaxation_create(search->arena, search->model, lp);
    search->path_cuts = path_cuts_create(search->relaxation);
    search->hop_cuts = hop_cuts_create(search->relaxation);
    search->tree = tree_create(search->relaxation, search->outcome.lower_bound);
    Branch *branch;
    while ((branch = tree_next(search->tree, cutoff(search)))) {
        Verdict verdict = has_enough(search) ? BRANCH_INTERRUPTED : solve_branch(search, branch);
        if (verdict == BRANCH_INTERRUPTED)
            break;
        search->branches_solved++;
        tree_learn(search->tree, branch);
        if (verdict == BRANCH_FRACTIONAL)
            tree_split(search->tree, branch, search->incumbent->cost);
    }
    update_progress(search, branch);
    search->outcome.is_proved = !branch || search->outcome.lower_bound >= cutoff(search);
}

static bool can_hold_required(const Model *model) {
    for (int node = 0; node < model->node_count; node++)
        if (!model_can_hold(model, node, model->required[node]))
            return false;
    return true;
}

Outcome search_run(Arena *arena, const Model *model, Goal goal, Watch *watch) {
    if (!can_hold_required(model))
        return (Outcome){.cost = INFINITY, .lower_bound = INFINITY, .is_proved = true};
    double first_hop = model->problem->weights.hops;
    Search search = {.arena = arena_child(arena),
                     .model = model,
                     .goal = goal,
                     .watch = watch,
                     .incumbent = incumbent_create(arena, model),
                     .least_pruned = INFINITY,
                     .outcome.lower_bound = first_hop};
    EACH (piece, model->pieces)
        search.outcome.lower_bound += piece->cost;
    incumbent_construct(search.incumbent);
    if (!has_enough(&search))
        search.outcome.has_failed = !lp_with(search.arena, first_hop, explore, &search);
    arena_destroy(search.arena);
    search.outcome.held = search.incumbent->held;
    search.outcome.cost = search.incumbent->cost;
    return search.outcome;
}
