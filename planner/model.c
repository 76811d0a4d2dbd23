#include "planner/model.h"

#include <stdlib.h>

#include "planner/header.h"

double model_copy_cost(const Model *model, int node, int piece) {
    const Problem *problem = model->problem;
    double cost = model->pieces.at[piece].cost;
    if (!problem->latency)
        return cost;
    double share = model->automaton->load[node] / model->automaton->volume;
    EACH_BIT (index, model->pieces.at[piece].segments)
        cost += problem->weights.latency * share *
                problem->latency[node * problem->segments.count + index];
    return cost;
}

double model_need(const Model *model, Bits pieces, int resource) {
    double need = 0;
    EACH_BIT (piece, pieces)
        need += model->pieces.at[piece].needs[resource];
    return need;
}

double model_capacity(const Model *model, int node, int resource) {
    return model->capacity[node * model->resources.count + resource];
}

int model_shortage(const Model *model, int node, Bits pieces) {
    for (int resource = 0; resource < (int)model->resources.count; resource++)
        if (!amount_fits(model_need(model, pieces, resource),
                         model_capacity(model, node, resource)))
            return resource;
    return -1;
}

bool model_can_hold(const Model *model, int node, Bits pieces) {
    return bits_include(model->allowed[node], pieces) &&
           model_shortage(model, node, pieces | model->required[node]) < 0;
}

bool model_can_hold_span(const Model *model, int node, const Span *span) {
    for (int resource = 0; resource < (int)model->resources.count; resource++) {
        double need = span->needs[resource] +
                      model_need(model, model->required[node] & ~span->pieces, resource);
        if (!amount_fits(need, model_capacity(model, node, resource)))
            return false;
    }
    return bits_include(model->allowed[node], span->pieces);
}

Bits model_run(const Model *model, Bits held, Bits finished) {
    Bits present = held | finished;
    EACH_BIT (piece, held & ~finished)
        if (bits_include(present, model->pieces.at[piece].before))
            finished |= bit(piece);
    return finished;
}

Bits model_segments(const Model *model, Bits pieces) {
    Bits segments = 0;
    EACH_BIT (piece, pieces)
        segments |= model->pieces.at[piece].segments;
    return segments;
}

bool model_may_cross(const Model *model, Bits finished) {
    return !model->limits_header ||
           header_fits(&model->problem->header, model_segments(model, finished));
}

Bits *model_placement(Arena *arena, const Model *model, const Bits *held) {
    Bits *segments = NEW_ARRAY(arena, Bits, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        segments[node] = model_segments(model, held[node]);
    return segments;
}

static void list_resources(Arena *arena, Model *model) {
    Map seen = {0};
    EACH (segment, model->problem->segments)
        EACH (need, segment->needs) {
            int fresh = (int)model->resources.count;
            if (need->amount > 0 && map_intern_name(arena, &seen, need->name, fresh) == fresh)
                PUSH(arena, &model->resources, need->name);
        }
    double *capacity = NEW_ARRAY(arena, double, model->node_count * model->resources.count);
    model->capacity = capacity;
    for (int node = 0; node < model->node_count; node++)
        EACH (name, model->resources)
            *capacity++ = resources_amount(&model->problem->capacity[node], *name);
}

static void add_piece(Arena *arena, Model *model, Bits group, Bits after) {
    Weights weights = model->problem->weights;
    Piece piece = {.segments = group, .needs = NEW_ARRAY(arena, double, model->resources.count)};
    EACH_BIT (index, group) {
        const Segment *segment = &model->problem->segments.at[index];
        piece.scope = MAX(piece.scope, segment->scope);
        piece.first_switch_only |= segment->first_switch_only;
        piece.cost += weights.copies;
        for (size_t resource = 0; resource < model->resources.count; resource++) {
            double amount = resources_amount(&segment->needs, model->resources.at[resource]);
            piece.needs[resource] += amount;
            piece.cost += weights.resources * amount;
        }
    }
    for (int earlier = 0; earlier < (int)model->pieces.count; earlier++)
        if (model->pieces.at[earlier].segments & after)
            piece.before |= bit(earlier) | model->pieces.at[earlier].before;
    EACH_BIT (earlier, piece.first_switch_only ? piece.before : 0)
        model->pieces.at[earlier].first_switch_only = true;
    PUSH(arena, &model->pieces, piece);
}

static void list_pieces(Arena *arena, Model *model) {
    const Segments *segments = &model->problem->segments;
    Bits listed = 0, groups[MAX_SEGMENTS] = {0};
    EACH_BIT (index, bits_below((int)segments->count))
        groups[index] = segments->at[index].together | bit(index);
    if (model->limits_header)
        header_join_groups(arena, model->problem, groups);
    for (size_t round = 0; round < segments->count; round++)
        EACH_BIT (index, bits_below((int)segments->count) & ~listed) {
            Bits group = groups[index], after = 0;
            EACH_BIT (member, group)
                after |= segments->at[member].after & ~group;
            if (bits_include(listed, after)) {
                add_piece(arena, model, group, after);
                listed |= group;
            }
        }
    model->everything = bits_below((int)model->pieces.count);
}

// Where every switch can hold the whole program, some optimal plan keeps it whole. The switches
// that hold any one piece would do for all, with no more hops, and a plan costs at least the mean
// of those plans, weighted by the pieces' costs.
static void merge_pieces_if_all_fit(Arena *arena, Model *model) {
    if (model->problem->barred || model->problem->latency || model->limits_header)
        return;
    EACH (piece, model->pieces)
        if (piece->scope != SCOPE_LOCAL || piece->first_switch_only)
            return;
    for (int node = 0; node < model->node_count; node++)
        if (model->automaton->states_of[node].count &&
            model_shortage(model, node, model->everything) >= 0)
            return;
    if (model->pieces.count < 2)
        return;
    Bits segments = model_segments(model, model->everything);
    model->pieces.count = 0;
    add_piece(arena, model, segments, 0);
    model->everything = bit(0);
}

static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    int by_size = bits_count(a->pieces) - bits_count(b->pieces);
    return by_size ? by_size : a->last != b->last ? a->last - b->last : a->first - b->first;
}

static void add_span(Arena *arena, Model *model, int first, int last, Bits pieces) {
    double *needs = NEW_ARRAY(arena, double, model->resources.count);
    for (int resource = 0; resource < (int)model->resources.count; resource++)
        needs[resource] = model_need(model, pieces, resource);
    PUSH(arena, &model->spans, (Span){first, last, pieces, needs});
}

static void list_spans(Arena *arena, Model *model) {
    model->entered = (int)model->pieces.count;
    model->finished = model->entered + 1;
    model->milestone_count = model->entered + 2;
    Bits from[MAX_MILESTONES] = {0}, up_to[MAX_MILESTONES] = {0};
    EACH_BIT (piece, model->everything) {
        up_to[piece] = model->pieces.at[piece].before | bit(piece);
        EACH_BIT (earlier, up_to[piece])
            from[earlier] |= bit(piece);
    }
    from[model->entered] = up_to[model->finished] = model->everything;
    for (int first = 0; first < model->milestone_count; first++)
        for (int last = 0; last < model->milestone_count; last++)
            if (from[first] & up_to[last])
                add_span(arena, model, first, last, from[first] & up_to[last]);
    if (model->spans.count)
        qsort(model->spans.at, model->spans.count, sizeof(Span), compare_spans);
    EACH (span, model->spans)
        if (span->first == span->last)
            model->pieces.at[span->first].own_span = (int)(span - model->spans.at);
}

// The one copy that a scope permits must be on all the paths of the scope.
static void restrict_node(Model *model, int node) {
    const Automaton *automaton = model->automaton;
    double crossing = automaton->crossing[node];
    bool starts = false;
    EACH (index, automaton->states_of[node])
        starts |= automaton->states[*index].starts;
    // An ingress switch without paths still sends a header, which it may have to shrink.
    bool matters =
        automaton->states_of[node].count || (model->limits_header && automaton->is_ingress[node]);
    Bits barred = model->problem->barred ? model->problem->barred[node] : 0;
    bool suits[] = {[SCOPE_LOCAL] = matters,
                    [SCOPE_PER_PAIR] = matters && !automaton->bypassed[node],
                    [SCOPE_GLOBAL] = crossing > automaton->paths * (1 - 1e-9)};
    EACH_BIT (piece, model->everything)
        if (starts && model->pieces.at[piece].first_switch_only)
            model->required[node] |= bit(piece);
    EACH_BIT (piece, model->everything)
        if (suits[model->pieces.at[piece].scope] && !(model->pieces.at[piece].segments & barred))
            model->permitted[node] |= bit(piece);
    EACH_BIT (piece, model->permitted[node])
        if (model_shortage(model, node, bit(piece) | model->required[node]) < 0)
            model->allowed[node] |= bit(piece);
}

static const Model *create(Arena *arena, const Problem *problem, const Automaton *automaton,
                           bool is_plain) {
    Model *model = NEW(arena, Model);
    *model = (Model){.problem = problem,
                     .automaton = automaton,
                     .node_count = automaton->node_count,
                     .limits_header = header_is_tight(&problem->header),
                     .permitted = NEW_ARRAY(arena, Bits, automaton->node_count),
                     .allowed = NEW_ARRAY(arena, Bits, automaton->node_count),
                     .required = NEW_ARRAY(arena, Bits, automaton->node_count)};
    list_resources(arena, model);
    list_pieces(arena, model);
    if (!is_plain)
        merge_pieces_if_all_fit(arena, model);
    list_spans(arena, model);
    for (int node = 0; node < model->node_count; node++)
        restrict_node(model, node);
    return model;
}

const Model *model_create(Arena *arena, const Problem *problem, const Automaton *automaton) {
    return create(arena, problem, automaton, false);
}

const Model *model_create_plain(Arena *arena, const Problem *problem, const Automaton *automaton) {
    return create(arena, problem, automaton, true);
}
