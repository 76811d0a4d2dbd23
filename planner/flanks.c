#include "planner/flanks.h"

#include "planner/packing.h"

struct Flanks {
    Relaxation *relaxation;
    Packer *packer;
    bool *is_tried; // by node
};

Flanks *flanks_create(Relaxation *relaxation) {
    Arena *arena = relaxation->arena;
    Flanks *flanks = NEW(arena, Flanks);
    *flanks = (Flanks){relaxation, packer_create(arena, relaxation->model),
                       NEW_ARRAY(arena, bool, relaxation->model->node_count)};
    return flanks;
}

// A flank is held no more than its piece is, nor than the flanks of the pieces next to that.
static void tie_flank(Relaxation *relaxation, int node, Side side, int piece) {
    const Piece *pieces = relaxation->model->pieces.at;
    const int *columns = relaxation->sites[node].flank_columns[side];
    Bits rest = pieces[piece].flanks[side] & ~bit(piece), nearest = rest;
    EACH_BIT (other, rest)
        nearest &= ~pieces[other].flanks[side] | bit(other);
    EACH_BIT (other, nearest | bit(piece)) {
        int limit = other == piece ? relaxation_column(relaxation, node, piece) : columns[other];
        lp_draft_term(relaxation->lp, limit, 1);
        lp_draft_term(relaxation->lp, columns[piece], -1);
        lp_add_row(relaxation->lp, 0, false);
    }
}

static void describe(Flanks *flanks, int node, Side side) {
    Relaxation *relaxation = flanks->relaxation;
    const Model *model = relaxation->model;
    Lp *lp = relaxation->lp;
    int *columns = NEW_ARRAY(relaxation->arena, int, model->pieces.count);
    relaxation->sites[node].flank_columns[side] = columns;
    Bits fitting = 0, lone = 0;
    EACH_BIT (piece, model->allowed[node]) {
        Bits flank = model->pieces.at[piece].flanks[side];
        if (!model_can_hold(model, node, flank))
            continue;
        fitting |= bit(piece);
        lone |= flank == bit(piece) ? flank : 0;
        columns[piece] = flank == bit(piece) ? relaxation_column(relaxation, node, piece)
                                             : lp_add_column(lp, COLUMN_BINARY, 0);
    }
    EACH_BIT (piece, fitting & ~lone)
        tie_flank(relaxation, node, side, piece);
    double most = packer_fullest(flanks->packer, node, side, 0).most;
    if (most == 0)
        return;
    EACH_BIT (piece, fitting)
        if (model->pieces.at[piece].cost > 1e-6 * most)
            lp_draft_term(lp, columns[piece], -model->pieces.at[piece].cost / most);
    lp_add_row(lp, -1, false);
}

int flanks_add(Flanks *flanks) {
    Relaxation *relaxation = flanks->relaxation;
    const Model *model = relaxation->model;
    int added = 0;
    for (int node = 0; node < model->node_count; node++) {
        if (flanks->is_tried[node] ||
            model_shortage(model, node, relaxation->sites[node].support) < 0)
            continue;
        flanks->is_tried[node] = true;
        if (relaxation_has_few_bundles(relaxation, node))
            continue;
        EACH_BIT (side, model_sides(model, node) & ~bit(SIDE_MIDDLE))
            describe(flanks, node, side);
        added++;
    }
    return added;
}
