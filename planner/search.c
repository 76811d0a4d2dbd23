#include "planner/search.h"

#include <math.h>

#include "planner/budget.h"
#include "planner/change_rows.h"
#include "planner/district_search.h"
#include "planner/flanks.h"
#include "planner/header_cuts.h"
#include "planner/hop_cuts.h"
#include "planner/hub_cuts.h"
#include "planner/incumbent.h"
#include "planner/parity_cuts.h"
#include "planner/path_cuts.h"
#include "planner/preview.h"
#include "planner/tree.h"

enum {
    ROUNDS_PER_ROUNDING = 4,
    ROUNDS_BEFORE_BUNDLES = 3,
    ROUNDS_BEFORE_PARITY = 10,
    ROUNDS_BEFORE_HUBS = 10,
    BRANCHES_PER_ROUNDING = 8,
    // Rounds in a row that may stall before a branch is split.
    ROOT_PATIENCE = 12,
    BRANCH_PATIENCE = 2,
    // In lp_work, of which a second holds about 30 million.
    EXACT_WORK = 600000,
    QUICK_WORK = 3000000,
};
// A round stalls if it raises the bound by less than this share.
static const double STALL = 1e-3;
// A bound below this share of the best cost needs every kind of cut.
static const double FAR_OFF = 0.9;
// The share of the open gap by which a fractional solution may understate its hops.
static const double HOP_SLACK = 0.3;
// Hops lead if one is this share of the cost. The local searches, which save copies, then get only
// a sparing share of the work.
static const double LEADING_SHARE = 0.1, SPARING = 0.125;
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
    HubCuts *hub_cuts;
    Flanks *flanks;
    ChangeRows *change_rows;
    Tree *tree;
    bool has_whole_costs;
    int branches_solved;
    double least_pruned; // the lowest bound among the branches given up for being within the gap
    double floor;        // a bound that does not come from the branches
    bool uses_hubs;      // their rows are in the LP
    bool has_districts;  // and they have been solved, which was no first moment
    bool is_blurred;     // the plan came to cost so little that the LP must be set up anew
    Outcome outcome;
} Search;

typedef enum { BRANCH_CLOSED, BRANCH_FRACTIONAL, BRANCH_INTERRUPTED } Verdict;

static bool has_plan(const Search *search) {
    return isfinite(search->incumbent->cost);
}

// The lowest bound that puts the best plan within the gap.
static double bound_within(const Search *search, double gap) {
    gap = MAX(gap * (1 - 1e-6), PRECISION);
    double cost = search->incumbent->cost;
    if (search->model->aim != AIM_COST)
        gap = PRECISION;
    if (search->has_whole_costs)
        return MIN(cost * (1 - gap), cost - 1 + 1e-4);
    return has_plan(search) ? cost * (1 - gap) : INFINITY;
}

// The first moments, which a large problem does not have: even one round takes it longer.
static bool is_early(const Search *search) {
    return !search->has_districts && lp_work(search->relaxation->lp) < EXACT_WORK &&
           search->model->automaton->arc_count < EXACT_WORK / 4;
}

// Branches that cannot go below this are not worth solving. The first moments go by no gap at all,
// which gives easy problems their very best plan.
static double cutoff(const Search *search) {
    return bound_within(search, is_early(search) ? 0 : search->model->problem->gap);
}

// A bound that holds for the whole problem while `current` is being solved.
static void update_progress(Search *search, const Branch *current) {
    double cost = search->incumbent->cost;
    double bound = MIN(search->least_pruned, tree_least_bound(search->tree));
    bound = MIN(bound, current ? current->bound : INFINITY);
    bound = MAX(bound, search->floor);
    search->outcome.lower_bound = bound >= cost * (1 - 2 * PRECISION) ? cost : bound;
    if (search->model->aim != AIM_COST || search->model->copy_costs)
        return;
    search->watch->progress.cost = cost;
    search->watch->progress.lower_bound = search->outcome.lower_bound;
}

static Verdict prune(Search *search, double bound) {
    search->least_pruned = MIN(search->least_pruned, bound);
    return BRANCH_CLOSED;
}

static int cut_invalid(Search *search) {
    int added = relaxation_cut_capacity(search->relaxation);
    added += path_cuts_add_scopes(search->path_cuts);
    added += header_cuts_add(search->relaxation);
    added += path_cuts_add(search->path_cuts);
    return added + budget_cuts_add(search->relaxation);
}

// Whether hops are so much of the cost that the LP is blind without them.
static bool hops_lead(const Search *search) {
    return search->model->problem->weights.hops > LEADING_SHARE * search->incumbent->cost;
}

static int cut_hops(Search *search, const Branch *branch, bool exactly) {
    double open_gap = search->incumbent->cost - branch->bound;
    return hop_cuts_add(search->hop_cuts,
                        exactly || hops_lead(search) ? 0 : HOP_SLACK * MAX(open_gap, 0));
}

// The slower kinds of cut wait until the quicker ones run dry, or have had some rounds.
static int work_on_root(Search *search, const Branch *root, int round) {
    Relaxation *relaxation = search->relaxation;
    int added = flanks_add(search->flanks);
    added += cut_invalid(search);
    if (!added || hops_lead(search) || round % ROUNDS_PER_ROUNDING == ROUNDS_PER_ROUNDING - 1) {
        incumbent_round(search->incumbent, relaxation);
        added += cut_hops(search, root, relaxation->is_integral && !added);
    }
    if (relaxation->is_integral)
        return added;
    search->uses_hubs |= round >= ROUNDS_BEFORE_HUBS && has_plan(search) &&
                         search->outcome.lower_bound < search->incumbent->cost * FAR_OFF;
    if (search->uses_hubs)
        added += hub_cuts_add(search->hub_cuts);
    if (!added || round >= ROUNDS_BEFORE_BUNDLES)
        added += relaxation_add_bundles(relaxation);
    if ((!added || round >= ROUNDS_BEFORE_PARITY) && has_plan(search))
        added += parity_cuts_add(search->arena, relaxation->lp);
    return added;
}

static int work_on_branch(Search *search, const Branch *branch, int round) {
    Relaxation *relaxation = search->relaxation;
    int added = cut_invalid(search);
    bool is_valid = relaxation->is_integral && !added;
    if (is_valid || (!round && search->branches_solved % BRANCHES_PER_ROUNDING == 0))
        incumbent_round(search->incumbent, relaxation);
    if (!added)
        added += cut_hops(search, branch, is_valid);
    if (!round && !relaxation->is_integral && has_plan(search))
        added += parity_cuts_add(search->arena, relaxation->lp);
    return added;
}

static bool has_enough(const Search *search, double lp_work) {
    double budget = QUICK_WORK * (1 + search->model->automaton->state_count / 10000.0);
    bool takes_any = search->goal == GOAL_ANY || search->goal == GOAL_ANY_QUICKLY;
    return (takes_any && has_plan(search)) ||
           (search->goal >= GOAL_CHEAPEST_QUICKLY && lp_work > budget);
}

// Hubs bound a fabric at once, where the LP takes many rounds to.
static bool hubs_prove_plan(Search *search) {
    if (is_early(search) || !has_plan(search))
        return false;
    double bound = search->model->problem->weights.hops + hub_cuts_bound(search->hub_cuts);
    search->floor = MAX(search->floor, bound);
    return search->floor >= cutoff(search);
}

// Hubs' rows are long and slow every solve, so they wait until the root would be split without,
// or its bound stays far off.
static bool start_using_hubs(Search *search, const Branch *branch) {
    if (branch->parent || search->uses_hubs)
        return false;
    search->uses_hubs = true;
    return hub_cuts_add(search->hub_cuts) > 0;
}

static Verdict solve_branch(Search *search, Branch *branch) {
    Lp *lp = search->relaxation->lp;
    int patience = branch->parent ? BRANCH_PATIENCE : ROOT_PATIENCE;
    double reached = branch->parent ? branch->bound : 0; // the root's bound may not be the LP's
    for (int round = 0, stalls = 0; branch->bound < cutoff(search); round++) {
        bool is_proved = hubs_prove_plan(search);
        update_progress(search, branch);
        if (is_proved || has_enough(search, lp_work(lp)))
            return BRANCH_INTERRUPTED;
        change_rows_update(search->change_rows);
        // Stopping at the plan's own cost, not the cutoff, lets a slightly better plan show.
        LpResult result = lp_solve(lp, search->incumbent->cost, search->watch);
        if (result == LP_INTERRUPTED)
            return BRANCH_INTERRUPTED;
        if (result != LP_SOLVED) {
            branch->bound = search->incumbent->cost;
            break;
        }
        stalls = lp_objective(lp) > reached * (1 + STALL) ? 0 : stalls + 1;
        reached = MAX(reached, lp_objective(lp));
        branch->bound = MAX(branch->bound, lp_objective(lp));
        relaxation_read(search->relaxation);
        bool is_integral = search->relaxation->is_integral;
        if (branch->parent && !is_integral && branch->bound >= cutoff(search))
            break;
        int added = (branch->parent ? work_on_branch : work_on_root)(search, branch, round);
        if (is_integral && !added)
            return BRANCH_CLOSED; // the incumbent has seen this branch's best plan
        if (is_integral || branch->bound >= cutoff(search) || has_enough(search, lp_work(lp)))
            continue;
        update_progress(search, branch);
        incumbent_improve(search->incumbent, lp_work(lp) * (hops_lead(search) ? SPARING : 1),
                          search->watch);
        if ((added && stalls < patience) || branch->bound >= cutoff(search))
            continue;
        if (!start_using_hubs(search, branch))
            return BRANCH_FRACTIONAL;
        stalls = 0;
    }
    return prune(search, branch->bound);
}

static void explore(Lp *lp, void *context) {
    Search *search = context;
    lp_expect_cost(lp, search->incumbent->cost);
    search->relaxation =
        relaxation_create(search->arena, search->model, search->incumbent->held, lp);
    search->change_rows = change_rows_create(search->relaxation);
    search->path_cuts = path_cuts_create(search->relaxation, search->watch);
    search->hop_cuts = hop_cuts_create(search->relaxation);
    search->hub_cuts = hub_cuts_create(search->relaxation, search->watch);
    search->flanks = flanks_create(search->relaxation);
    search->tree = tree_create(search->relaxation, search->outcome.lower_bound);
    Branch *branch;
    while ((branch = tree_next(search->tree, cutoff(search)))) {
        bool had_plan = has_plan(search);
        Verdict verdict = solve_branch(search, branch);
        if (verdict == BRANCH_INTERRUPTED)
            break;
        search->branches_solved++;

        tree_learn(search->tree, branch);
        if (!had_plan && branch->parent && has_plan(search)) {
            // The hunt for a first plan went without the slower cuts. The proof starts over, with
            // them.
            update_progress(search, branch);
            tree_restart(search->tree, search->outcome.lower_bound);
        } else if (verdict == BRANCH_FRACTIONAL) {
            tree_split(search->tree, branch, search->incumbent->cost);
        }
    }
    update_progress(search, branch);
    search->is_blurred = !lp_resolves(lp, search->incumbent->cost);
    search->outcome.work = lp_work(lp);
    search->outcome.is_proved =
        !branch || search->outcome.lower_bound >= bound_within(search, search->model->problem->gap);
}

static bool can_hold_required(const Model *model) {
    for (int node = 0; node < model->node_count; node++)
        if (!model_can_hold(model, node, model->required[node]))
            return false;
    return true;
}

static bool has_whole_costs(const Model *model) {
    EACH (waiver, model->automaton->waivers)
        if (fabs(waiver->demand - round(waiver->demand)) > waiver->demand * 1e-14)
            return false;
    return model->aim != AIM_COST;
}

static void look_ahead(Search *search) {
    Narrowing narrowing = preview_run(search->arena, search->incumbent, search->watch);
    search->model = narrowing.model;
    double *bound = &search->outcome.lower_bound;
    *bound = MAX(*bound, narrowing.bound);
    if (!has_plan(search) || *bound >= bound_within(search, search->model->problem->gap))
        return;
    double of_districts = district_search(search->arena, search->incumbent, search->watch);
    search->has_districts = of_districts > 0;
    *bound = MAX(*bound, of_districts);
}

static Outcome search_from(Arena *arena, Incumbent *incumbent, Goal goal, Watch *watch) {
    const Model *model = incumbent->model;
    double first_hop = model->problem->weights.hops;
    Search search = {
        .arena = arena_child(arena),
        .model = model,
        .goal = goal,
        .watch = watch,
        .incumbent = incumbent,
        .least_pruned = INFINITY,
        .has_whole_costs = has_whole_costs(model),
        .outcome = {.model = model, .held = incumbent->held, .lower_bound = first_hop}};
    if (!model->copy_costs)
        search.outcome.lower_bound += model_cost(model, model->needed);
    if (goal == GOAL_CHEAPEST)
        look_ahead(&search);
    if (!has_enough(&search, 0))
        search.outcome.has_failed = !lp_with(search.arena, first_hop, explore, &search);
    arena_destroy(search.arena);
    search.outcome.cost = incumbent->cost;
    return search.is_blurred ? search_from(arena, incumbent, goal, watch) : search.outcome;
}

Outcome search_run(Arena *arena, const Model *model, Goal goal, const Bits *start, Watch *watch) {
    if (!can_hold_required(model))
        return (Outcome){
            .model = model, .cost = INFINITY, .lower_bound = INFINITY, .is_proved = true};
    Incumbent *incumbent = incumbent_create(arena, model);
    incumbent_construct(incumbent, start);
    return search_from(arena, incumbent, goal, watch);
}

Outcome search_briefly(Arena *arena, const Model *model, Goal goal, const Bits *start, double share,
                       Watch *watch) {
    Watch part = *watch;
    double now = clock_seconds();
    part.deadline = MIN(watch->deadline, now + share * (watch->deadline - now));
    Outcome outcome = search_run(arena, model, goal, start, &part);
    watch->cancelled = part.cancelled;
    watch->expired |= part.cancelled;
    return outcome;
}
