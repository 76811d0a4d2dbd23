#include "planner/change_rows.h"

struct ChangeRows {
    Relaxation *relaxation;
    int *columns;        // by node; 0 for one that has none yet
    bool *knows_bundles; // by node
    size_t known_copies;
    int limit_row;
};

ChangeRows *change_rows_create(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    ChangeRows *rows = NEW(relaxation->arena, ChangeRows);
    rows->relaxation = relaxation;
    if (!model->previous)
        return rows;
    rows->columns = NEW_ARRAY(relaxation->arena, int, model->node_count);
    rows->knows_bundles = NEW_ARRAY(relaxation->arena, bool, model->node_count);
    if (model->aim == AIM_COST) {
        lp_add_row(relaxation->lp, -model->most_changes, false);
        rows->limit_row = lp_row_count(relaxation->lp);
    }
    // A copy without a column counts as absent, which for these would be a change.
    for (int node = 0; node < model->node_count; node++)
        EACH_BIT (piece, model->can_stay[node] ? model->previous[node] : 0)
            relaxation_column(relaxation, node, piece);
    return rows;
}

static void draft_change(ChangeRows *rows, int node) {
    Relaxation *relaxation = rows->relaxation;
    int *column = &rows->columns[node];
    if (!*column) {
        *column = lp_add_column(relaxation->lp, COLUMN_BINARY, !rows->limit_row);
        PUSH(relaxation->arena, &relaxation->leading_columns, *column);
        if (rows->limit_row)
            lp_join_row(relaxation->lp, *column, rows->limit_row, -1);
    }
    lp_draft_term(relaxation->lp, *column, 1);
}

// Bundles tell exactly how far the switch holds what it did. The rest is change.
static void tie_bundles(ChangeRows *rows, int node) {
    Lp *lp = rows->relaxation->lp;
    const Model *model = rows->relaxation->model;
    const Site *site = &rows->relaxation->sites[node];
    Bits previous = model->previous[node];
    int count = bits_count(previous);
    draft_change(rows, node);
    EACH_BIT (piece, count == 0 ? model->allowed[node] : count == 1 ? previous : 0)
        lp_draft_term(lp, site->columns[piece], count ? 1 : -1);
    EACH (bundle, site->bundles) {
        if (count == 0)
            lp_draft_term(lp, bundle->column, bits_count(bundle->pieces) - 1);
        else if (count == 1 ? bundle->pieces & previous : bundle->pieces == previous)
            lp_draft_term(lp, bundle->column, count == 1 ? -1 : 1);
    }
    lp_add_row(lp, count > 0, false);
}

void change_rows_update(ChangeRows *rows) {
    Relaxation *relaxation = rows->relaxation;
    const Model *model = relaxation->model;
    if (!model->previous)
        return;
    for (; rows->known_copies < relaxation->copies.count; rows->known_copies++) {
        Copy copy = relaxation->copies.at[rows->known_copies];
        if (!model->can_stay[copy.node])
            continue;
        bool was_held = bits_has(model->previous[copy.node], copy.piece);
        draft_change(rows, copy.node);
        lp_draft_term(relaxation->lp, copy.column, was_held ? 1 : -1);
        lp_add_row(relaxation->lp, was_held, false);
    }
    for (int node = 0; node < model->node_count; node++)
        if (model->can_stay[node] && relaxation->sites[node].bundles.count &&
            !rows->knows_bundles[node]) {
            rows->knows_bundles[node] = true;
            tie_bundles(rows, node);
        }
}
