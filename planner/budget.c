#include "planner/budget.h"

#include "planner/incumbent.h"

static const double MARGIN = 1e-6;

// The busiest switches hold what they do in the larger plan, as many as the budget allows.
const Bits *budget_blend(Arena *arena, const Model *model, const Bits *smaller,
                         const Bits *larger) {
    Incumbent *incumbent = incumbent_create(arena, model);
    Ints order = incumbent->quietest_first;
    Bits *blend = arena_copy(arena, smaller, model->node_count * sizeof(Bits));
    incumbent_build_on(incumbent, smaller);
    for (size_t least = 0, most = order.count; least < most;) {
        size_t quiet = (least + most) / 2;
        for (size_t rank = 0; rank < order.count; rank++)
            blend[order.at[rank]] = (rank < quiet ? smaller : larger)[order.at[rank]];
        if (incumbent_build_on(incumbent, blend))
            most = quiet;
        else
            least = quiet + 1;
    }
    return model_placement(arena, model, incumbent->held);
}

// The budget is a cut, since copies get their columns as the search goes. An excess too small for
// the LP to notice is ruled out by the very copies that make it.
int budget_cuts_add(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    if (!model->sizes)
        return 0;
    double largest = 1, whole_size = 0;
    EACH_BIT (piece, model->everything)
        largest = MAX(largest, model->sizes[piece]);
    EACH (copy, relaxation->copies)
        lp_draft_term(relaxation->lp, copy->column, -model->sizes[copy->piece] / largest);
    if (lp_cut_if_violated(relaxation->lp, -model->budget / largest, MARGIN))
        return 1;
    EACH (copy, relaxation->copies)
        if (bits_has(relaxation->sites[copy->node].whole, copy->piece))
            whole_size += model->sizes[copy->piece];
    if (whole_size <= model->budget)
        return 0;
    int count = 0;
    EACH (copy, relaxation->copies)
        if (bits_has(relaxation->sites[copy->node].whole, copy->piece)) {
            lp_draft_term(relaxation->lp, copy->column, -1);
            count++;
        }
    return lp_cut_if_violated(relaxation->lp, 1 - count, MARGIN);
}
