#include "planner/preview.h"

#include "planner/floors.h"
#include "planner/fold.h"

// With fewer switches to a class, or fewer pieces, the search's own LP is as quick.
enum { SWITCHES_PER_CLASS = 4, FEWEST_PIECES_TO_POUR = 9 };
// A floor below this share of the best cost is too far off to suggest a plan.
static const double PROMISING = 0.7;

static bool is_open(const Incumbent *incumbent, double bound) {
    return bound < incumbent->cost * (1 - 1e-6);
}

Narrowing preview_run(Arena *arena, Incumbent *incumbent, Watch *watch) {
    const Model *model = incumbent->model;
    Narrowing narrowing = {0, model};
    int most_classes = model->node_count / SWITCHES_PER_CLASS;
    if (model_cost(model, model->everything) == 0)
        return narrowing;
    if (!model_has_one_volume(model))
        return (Narrowing){
            model->problem->weights.hops + fold_bound(arena, model, most_classes, watch), model};
    Arena *scratch = arena_child(arena);
    Packer *packer = packer_create(scratch, model);
    Bits *busy = NEW_ARRAY(scratch, Bits, model->node_count);
    double hops = floor_of_hops(scratch, model, packer);
    double bound = hops + floor_of_copies(scratch, model, packer, busy);
    if (bound > PROMISING * incumbent->cost && is_open(incumbent, bound))
        incumbent_build_on(incumbent, busy);
    if (is_open(incumbent, bound))
        bound = fmax(bound, hops + fold_bound(scratch, model, most_classes, watch));
    if (is_open(incumbent, bound) && model->pieces.count >= FEWEST_PIECES_TO_POUR)
        narrowing = volume_narrow(arena, incumbent, packer, watch);
    narrowing.bound = fmax(narrowing.bound, bound);
    arena_destroy(scratch);
    return narrowing;
}
