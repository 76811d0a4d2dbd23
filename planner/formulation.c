#include "planner/formulation.h"

#include <ctype.h>
#include <errno.h>

#include "planner/lp.h"
#include "planner/unfold.h"

enum { MAX_EXPORTED_VARIABLES = 2000000, MAX_NAME = 64 };
// How much dearer capacity is on a switch of no merit: enough to break ties, and no more.
static const double DEMERIT = 1e-4;

typedef struct {
    Arena *arena;
    const Model *model;
    Lp *lp;
    int *copies; // columns, [node * piece count + piece]; 0 where it is not permitted
    int *done;   // columns, [state * piece count + piece]: it is finished on leaving
    bool succeeded;
    const char *path; // to export to
    // To mend, which makes added capacity the only cost.
    const double *merit;
    Watch *watch;
    Bits *held;
} Writer;

static int *cell(const Writer *writer, int *columns, int index, int piece) {
    return &columns[index * writer->model->pieces.count + piece];
}

static int first_id(const Model *model, int piece) {
    return model->problem->segments.at[bits_next(model->pieces.at[piece].segments, 0)].id;
}

static int add_column(Writer *writer, ColumnKind kind, double cost, const char *name) {
    int column = lp_add_column(writer->lp, kind, cost);
    char plain[MAX_NAME + 1] = {0};
    for (int i = 0; i < MAX_NAME && name[i]; i++)
        plain[i] = (char)(isascii(name[i]) && isalnum(name[i]) ? name[i] : '_');
    lp_name_column(writer->lp, column, plain);
    return column;
}

static void draft_copy(Writer *writer, int node, int piece, double coefficient) {
    int column = *cell(writer, writer->copies, node, piece);
    if (column)
        lp_draft_term(writer->lp, column, coefficient);
}

static void add_switch(Writer *writer, int node) {
    const Model *model = writer->model;
    Lp *lp = writer->lp;
    EACH_BIT (piece, model->permitted[node])
        *cell(writer, writer->copies, node, piece) = add_column(
            writer, COLUMN_BINARY, writer->merit ? 0 : model_copy_cost(model, node, piece),
            string_format(writer->arena, "hold_%d_%d_%s", first_id(model, piece), node,
                          model->problem->topology->nodes.at[node].id));
    for (int resource = 0; resource < (int)model->resources.count; resource++) {
        double most = model_need(model, model->permitted[node], resource);
        if (amount_fits(most, model_capacity(model, node, resource)))
            continue;
        EACH_BIT (piece, model->permitted[node])
            draft_copy(writer, node, piece, -model->pieces.at[piece].needs[resource]);
        if (writer->merit) {
            int extra = lp_add_column(lp, COLUMN_FRACTION, 1 + DEMERIT * (1 - writer->merit[node]));
            lp_set_bounds(lp, extra, 0, most);
            lp_draft_term(lp, extra, 1);
        }
        lp_add_row(lp, -model_capacity(model, node, resource), false);
    }
}

// `column` is at most the switch's copy of the piece plus `earlier`, a column or 0.
static void bound_by_copy(Writer *writer, int column, int node, int piece, int earlier) {
    lp_draft_term(writer->lp, column, -1);
    draft_copy(writer, node, piece, 1);
    if (earlier)
        lp_draft_term(writer->lp, earlier, 1);
    lp_add_row(writer->lp, 0, false);
}

static void add_progress(Writer *writer, int index, int piece) {
    const Model *model = writer->model;
    const State *state = &model->automaton->states[index];
    int done = *cell(writer, writer->done, index, piece) =
        add_column(writer, COLUMN_FRACTION, 0,
                   string_format(writer->arena, "done_%d_%d", first_id(model, piece), index));
    if (state->is_due || (state->starts && model->pieces.at[piece].first_switch_only))
        lp_set_bounds(writer->lp, done, 1, 1);
    if (state->starts)
        bound_by_copy(writer, done, state->node, piece, 0);
    EACH (previous, state->before)
        bound_by_copy(writer, done, state->node, piece,
                      *cell(writer, writer->done, *previous, piece));
    Bits direct = model->pieces.at[piece].before;
    EACH_BIT (earlier, model->pieces.at[piece].before)
        direct &= ~model->pieces.at[earlier].before;
    EACH_BIT (earlier, state->is_due ? 0 : direct) {
        lp_draft_term(writer->lp, *cell(writer, writer->done, index, earlier), 1);
        lp_draft_term(writer->lp, done, -1);
        lp_add_row(writer->lp, 0, false);
    }
}

// No path meets two copies of the piece.
static void add_scope(Writer *writer, int piece) {
    const Automaton *automaton = writer->model->automaton;
    int *met = NEW_ARRAY(writer->arena, int, automaton->state_count);
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        met[index] = add_column(
            writer, COLUMN_FRACTION, 0,
            string_format(writer->arena, "met_%d_%d", first_id(writer->model, piece), index));
        for (int i = -1; i < state->before.count; i++) {
            lp_draft_term(writer->lp, met[index], 1);
            draft_copy(writer, state->node, piece, -1);
            if (i >= 0)
                lp_draft_term(writer->lp, met[state->before.at[i]], -1);
            lp_add_row(writer->lp, 0, false);
        }
    }
}

static void add_validity(Writer *writer) {
    const Model *model = writer->model;
    size_t width = model->pieces.count;
    writer->copies = NEW_ARRAY(writer->arena, int, model->node_count *width);
    writer->done = NEW_ARRAY(writer->arena, int, model->automaton->state_count *width);
    for (int node = 0; node < model->node_count; node++)
        add_switch(writer, node);
    for (int index = 0; index < model->automaton->state_count; index++)
        EACH_BIT (piece, model->everything)
            add_progress(writer, index, piece);
    EACH_BIT (piece, model->everything)
        if (model->pieces.at[piece].scope != SCOPE_LOCAL)
            add_scope(writer, piece);
}

// Exact only where each state has one prefix.
static void add_hops(Writer *writer) {
    const Automaton *automaton = writer->model->automaton;
    double weight = writer->model->problem->weights.hops;
    lp_set_bounds(writer->lp, add_column(writer, COLUMN_FRACTION, weight, "first_hop"), 1, 1);
    for (int index = 0; index < automaton->state_count; index++) {
        const State *state = &automaton->states[index];
        if (state->is_due || state->onward == 0)
            continue;
        int goes_on =
            add_column(writer, COLUMN_FRACTION, weight * state->onward / automaton->volume,
                       string_format(writer->arena, "unfinished_%d", index));
        EACH_BIT (piece, writer->model->everything) {
            lp_draft_term(writer->lp, goes_on, 1);
            lp_draft_term(writer->lp, *cell(writer, writer->done, index, piece), 1);
            lp_add_row(writer->lp, 1, false);
        }
    }
}

static void write_program(Lp *lp, void *context) {
    Writer *writer = context;
    writer->lp = lp;
    add_validity(writer);
    if (writer->model->problem->weights.hops > 0)
        add_hops(writer);
    writer->succeeded = lp_write(lp, writer->path);
}

// In a chain of segments, joining those that the header cannot part is all that its limit asks.
static bool pieces_settle_header(const Model *model) {
    if (!model->limits_header)
        return true;
    const Segments *segments = &model->problem->segments;
    Bits depths = 0;
    for (int index = 0; index < (int)segments->count; index++)
        depths |= bit(bits_count(segments_before(segments, index)));
    return bits_count(depths) == (int)segments->count && model_may_cross(model, 0);
}

bool formulation_export(Arena *arena, const Problem *problem, const Automaton *automaton,
                        const char *path, Diagnostics *diagnostics) {
    double most_states = MAX_EXPORTED_VARIABLES / (1.0 + (double)problem->segments.count);
    if (problem->weights.hops > 0)
        automaton = unfold_to_prefixes(arena, automaton, most_states);
    if (!automaton || automaton->state_count > most_states)
        return FAIL(diagnostics, problem->traffic_place,
                    "the exported model would have over %d variables; narrow the traffic%s",
                    MAX_EXPORTED_VARIABLES,
                    automaton ? ""
                              : ", or set the weight of hops to 0, which lets paths share them");
    Writer writer = {
        .arena = arena, .model = model_create_plain(arena, problem, automaton), .path = path};
    if (!pieces_settle_header(writer.model))
        return FAIL(
            diagnostics, (Place){0},
            "this job's \"max_header_bytes\" takes rows that only the search can add, so the "
            "model cannot be exported with it");
    errno = 0;
    return (lp_with(arena, 0, write_program, &writer) && writer.succeeded) ||
           FAIL(diagnostics, (Place){0}, "cannot write the model to '%s': %s", path,
                errno ? strerror(errno) : "GLPK failed");
}

static void find_least_extra(Lp *lp, void *context) {
    Writer *writer = context;
    writer->lp = lp;
    add_validity(writer);
    writer->succeeded = lp_solve_whole(lp, writer->watch);
    for (int node = 0; writer->succeeded && node < writer->model->node_count; node++)
        EACH_BIT (piece, writer->model->permitted[node])
            if (lp_value(lp, *cell(writer, writer->copies, node, piece)) > 0.5)
                writer->held[node] |= bit(piece);
}

Resources *formulation_mend(Arena *arena, const Problem *problem, const double *merit,
                            Watch *watch) {
    const Automaton *automaton = automaton_build(arena, problem, watch);
    if (!automaton)
        return NULL;
    const Model *model = model_create_plain(arena, problem, automaton);
    Writer writer = {.arena = arena,
                     .model = model,
                     .merit = merit,
                     .watch = watch,
                     .held = NEW_ARRAY(arena, Bits, model->node_count)};
    if (!lp_with(arena, 0, find_least_extra, &writer) || !writer.succeeded)
        return NULL;
    Resources *extra = NEW_ARRAY(arena, Resources, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        for (int resource = 0; resource < (int)model->resources.count; resource++) {
            double need = model_need(model, writer.held[node], resource);
            double capacity = model_capacity(model, node, resource);
            if (!amount_fits(need, capacity))
                resources_add(arena, &extra[node], model->resources.at[resource], need - capacity);
        }
    return extra;
}
