#include "planner/relaxation.h"

enum { MAX_BUNDLES = 64 };
static const double INTEGRAL = 1e-6;
// What a term adds where the guide holds its span.
static const double GUIDE_LENGTH = 4 * TERM_LENGTH;

int relaxation_column(Relaxation *relaxation, int node, int piece) {
    int *column = &relaxation->sites[node].columns[piece];
    if (!*column) {
        *column = lp_add_column(relaxation->lp, COLUMN_BINARY,
                                model_copy_cost(relaxation->model, node, piece));
        PUSH(relaxation->arena, &relaxation->copies, (Copy){node, piece, *column});
    }
    return *column;
}

double relaxation_share(const Relaxation *relaxation, int node, int piece) {
    return lp_value(relaxation->lp, relaxation->sites[node].columns[piece]);
}

double relaxation_waived(const Relaxation *relaxation, const State *start) {
    if (!relaxation->model->automaton->waivers.count)
        return 0;
    return MAX(0, lp_value(relaxation->lp, relaxation->waiver_columns[start->waiver]));
}

void relaxation_draft_waiver(Relaxation *relaxation, const State *start) {
    const Automaton *automaton = relaxation->model->automaton;
    if (!automaton->waivers.count)
        return;
    int *column = &relaxation->waiver_columns[start->waiver];
    if (!*column) {
        *column = lp_add_column(relaxation->lp, COLUMN_BINARY,
                                automaton->waivers.at[start->waiver].demand);
        PUSH(relaxation->arena, &relaxation->leading_columns, *column);
    }
    lp_draft_term(relaxation->lp, *column, 1);
}

static bool uses_bundles(const Site *site, Bits pieces) {
    return site->bundles.count && (pieces & (pieces - 1));
}

static int scarcest_piece(const Relaxation *relaxation, int node, Bits pieces) {
    Bits absent = pieces & ~relaxation->sites[node].support;
    if (absent & ~relaxation->guide[node])
        absent &= ~relaxation->guide[node];
    if (absent)
        return bits_next(absent, 0);
    int scarcest = bits_next(pieces, 0);
    EACH_BIT (piece, pieces & ~relaxation->sites[node].whole)
        if (relaxation_share(relaxation, node, piece) <
            relaxation_share(relaxation, node, scarcest))
            scarcest = piece;
    return scarcest;
}

// 0 if the span has no variable of its own.
static int own_column(const Site *site, const Span *span) {
    for (int side = SIDE_TAIL; side >= SIDE_HEAD; side--)
        if (site->flank_columns[side] && span->flanks[side] >= 0)
            return site->flank_columns[side][span->flanks[side]];
    return 0;
}

static double span_length(const Relaxation *relaxation, int node, const Span *span) {
    const Site *site = &relaxation->sites[node];
    Bits pieces = span->pieces;
    int own = own_column(site, span);
    bool bundled = uses_bundles(site, pieces);
    double length = bundled || own ? TERM_LENGTH * (1 + 1.0 / bits_count(pieces)) / 2 : TERM_LENGTH;
    if (bits_include(relaxation->guide[node], pieces))
        length += GUIDE_LENGTH;
    if (!bits_include(site->support, pieces))
        return length;
    if (bits_include(site->whole, pieces))
        return 1;
    if (own)
        return length + MAX(0, lp_value(relaxation->lp, own));
    if (!bundled)
        return length +
               relaxation_share(relaxation, node, scarcest_piece(relaxation, node, pieces));
    EACH (bundle, site->bundles)
        if (bits_include(bundle->pieces, pieces))
            length += MAX(0, lp_value(relaxation->lp, bundle->column));
    return length;
}

static void measure_spans(Relaxation *relaxation, int node) {
    Site *site = &relaxation->sites[node];
    for (size_t span = 0; span < relaxation->model->spans.count; span++)
        if (site->fits[span])
            site->lengths[span] = span_length(relaxation, node, &relaxation->model->spans.at[span]);
}

Relaxation *relaxation_create(Arena *arena, const Model *model, const Bits *guide, Lp *lp) {
    Relaxation *relaxation = NEW(arena, Relaxation);
    *relaxation =
        (Relaxation){.arena = arena,
                     .model = model,
                     .lp = lp,
                     .guide = guide,
                     .waiver_columns = NEW_ARRAY(arena, int, model->automaton->waivers.count),
                     .sites = NEW_ARRAY(arena, Site, model->node_count)};
    for (int node = 0; node < model->node_count; node++) {
        Site *site = &relaxation->sites[node];
        site->columns = NEW_ARRAY(arena, int, model->pieces.count);
        if (!model->automaton->states_of[node].count && !model->allowed[node])
            continue;
        site->fits = NEW_ARRAY(arena, bool, model->spans.count);
        site->lengths = NEW_ARRAY(arena, double, model->spans.count);
        for (size_t span = 0; span < model->spans.count; span++)
            site->fits[span] = model_can_hold_span(model, node, &model->spans.at[span]);
        EACH_BIT (piece, model->required[node])
            lp_set_bounds(lp, relaxation_column(relaxation, node, piece), 1, 1);
        measure_spans(relaxation, node);
    }
    return relaxation;
}

void relaxation_read(Relaxation *relaxation) {
    relaxation->is_integral = true;
    for (int node = 0; node < relaxation->model->node_count; node++) {
        Site *site = &relaxation->sites[node];
        Bits old_support = site->support, old_whole = site->whole;
        site->support = site->whole = 0;
        for (int piece = 0; piece < (int)relaxation->model->pieces.count; piece++) {
            double share = site->columns[piece] ? relaxation_share(relaxation, node, piece) : 0;
            site->support |= share > INTEGRAL ? bit(piece) : 0;
            site->whole |= share > 1 - INTEGRAL ? bit(piece) : 0;
        }
        bool is_integral = site->support == site->whole;
        relaxation->is_integral &= is_integral;
        if (!is_integral || site->support != old_support || site->whole != old_whole)
            measure_spans(relaxation, node);
    }
}

void relaxation_draft_span(Relaxation *relaxation, int node, int span, double coefficient) {
    const Site *site = &relaxation->sites[node];
    Bits pieces = relaxation->model->spans.at[span].pieces;
    if (!site->fits[span])
        return;
    if (!uses_bundles(site, pieces)) {
        int column = own_column(site, &relaxation->model->spans.at[span]);
        if (!column)
            column = relaxation_column(relaxation, node, scarcest_piece(relaxation, node, pieces));
        lp_draft_term(relaxation->lp, column, coefficient);
        return;
    }
    EACH (bundle, site->bundles)
        if (bits_include(bundle->pieces, pieces))
            lp_draft_term(relaxation->lp, bundle->column, coefficient);
}

void relaxation_step(const Relaxation *relaxation, const State *state, const double *arriving,
                     double *leaving, int *spans) {
    const Model *model = relaxation->model;
    const double *lengths = relaxation->sites[state->node].lengths;
    const Course *course = model_course(model, state);
    for (int milestone = 0; milestone < model->milestone_count; milestone++)
        leaving[milestone] = 1;
    for (int index = course->first_span, end = course->end_span; index < end; index++) {
        const Span *span = &model->spans.at[index];
        double length = arriving[span->first] + lengths[index];
        if (length < leaving[span->last]) {
            leaving[span->last] = length;
            spans[span->last] = index;
        }
    }
}

static bool is_overloaded(const Relaxation *relaxation, int node, int resource) {
    const Model *model = relaxation->model;
    double load = 0;
    EACH_BIT (piece, relaxation->sites[node].support)
        load += model->pieces.at[piece].needs[resource] * relaxation_share(relaxation, node, piece);
    return load > model_capacity(model, node, resource) * (1 + 1e-4);
}

static bool cut_overload(Relaxation *relaxation, int node, int resource) {
    const Model *model = relaxation->model;
    EACH_BIT (piece, model->allowed[node])
        lp_draft_term(relaxation->lp, relaxation_column(relaxation, node, piece),
                      -model->pieces.at[piece].needs[resource] /
                          model_capacity(model, node, resource));
    return lp_cut_if_violated(relaxation->lp, -1, 0);
}

// Of pieces that do not fit together, one must go. Unlike a capacity row, this is exact however
// narrowly they miss.
static bool cut_cover(Relaxation *relaxation, int node) {
    const Model *model = relaxation->model;
    Bits cover = relaxation->sites[node].support;
    for (Bits untried = cover; untried;) {
        Bits scarcest = bit(scarcest_piece(relaxation, node, untried));
        untried &= ~scarcest;
        if (model_shortage(model, node, cover & ~scarcest) >= 0)
            cover &= ~scarcest;
    }
    EACH_BIT (piece, cover)
        lp_draft_term(relaxation->lp, relaxation_column(relaxation, node, piece), -1);
    return lp_cut_if_violated(relaxation->lp, 1 - bits_count(cover), 1e-2);
}

int relaxation_cut_capacity(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    int added = 0;
    for (int node = 0; node < model->node_count; node++) {
        if (model_shortage(model, node, relaxation->sites[node].support) < 0)
            continue;
        added += cut_cover(relaxation, node);
        for (int resource = 0; resource < (int)model->resources.count; resource++)
            if (is_overloaded(relaxation, node, resource))
                added += cut_overload(relaxation, node, resource);
    }
    return added;
}

typedef struct {
    Bits at[MAX_BUNDLES + 1];
    int count;
} BundleList;

// Lists the bundles that extend `chosen` by later pieces. Returns false if there are too many.
static bool list_bundles(const Model *model, int node, Bits chosen, int from, BundleList *list) {
    EACH_BIT (piece, model->allowed[node] & ~bits_below(from)) {
        Bits pieces = chosen | bit(piece);
        if (!model_can_hold(model, node, pieces))
            continue;
        if (chosen)
            list->at[list->count++] = pieces;
        if (list->count > MAX_BUNDLES || !list_bundles(model, node, pieces, piece + 1, list))
            return false;
    }
    return true;
}

bool relaxation_has_few_bundles(const Relaxation *relaxation, int node) {
    return list_bundles(relaxation->model, node, 0, 0, &(BundleList){0});
}

// A piece's share covers its bundles; what is left over is the piece alone; all add up to 1 at
// most.
static void add_bundle_rows(Relaxation *relaxation, int node, const BundleList *list) {
    Lp *lp = relaxation->lp;
    Site *site = &relaxation->sites[node];
    EACH (pieces, *list)
        PUSH(relaxation->arena, &site->bundles,
             (Bundle){*pieces, lp_add_column(lp, COLUMN_BINARY, 0)});
    EACH_BIT (piece, relaxation->model->allowed[node]) {
        lp_draft_term(lp, relaxation_column(relaxation, node, piece), 1);
        EACH (bundle, site->bundles)
            if (bits_has(bundle->pieces, piece))
                lp_draft_term(lp, bundle->column, -1);
        lp_add_row(lp, 0, false);
    }
    EACH_BIT (piece, relaxation->model->allowed[node])
        lp_draft_term(lp, site->columns[piece], -1);
    EACH (bundle, site->bundles)
        lp_draft_term(lp, bundle->column, bits_count(bundle->pieces) - 1);
    lp_add_row(lp, -1, false);
}

int relaxation_add_bundles(Relaxation *relaxation) {
    const Model *model = relaxation->model;
    int added = 0;
    for (int node = 0; node < model->node_count; node++) {
        Site *site = &relaxation->sites[node];
        if (site->bundles_tried || site->support == site->whole || bits_count(site->support) < 2)
            continue;
        site->bundles_tried = true;
        // Where everything fits at once, the shares already say all there is to say.
        if (model_can_hold(model, node, model->allowed[node]))
            continue;
        BundleList list = {0};
        if (!list_bundles(model, node, 0, 0, &list))
            continue;
        add_bundle_rows(relaxation, node, &list);
        added++;
    }
    return added;
}
