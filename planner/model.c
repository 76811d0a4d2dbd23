#include "planner/model.h"

#include <limits.h>
#include <stdlib.h>

#include "planner/header.h"

Bits model_sides(const Model *model, int node) {
    unsigned sides = 0;
    EACH (index, model->automaton->states_of[node]) {
        const State *state = &model->automaton->states[*index];
        sides |= state->starts << SIDE_HEAD;
        sides |= (state->before.count > 0) << (state->is_due ? SIDE_TAIL : SIDE_MIDDLE);
    }
    return sides;
}

double model_cost(const Model *model, Bits pieces) {
    double cost = 0;
    EACH_BIT (piece, pieces)
        cost += model->pieces.at[piece].cost;
    return cost;
}

bool model_has_one_volume(const Model *model) {
    return model->automaton->duties.count == 1 && model->needed == model->everything &&
           model_cost(model, model->everything) > 0;
}

double model_copy_cost(const Model *model, int node, int piece) {
    const Problem *problem = model->problem;
    double cost = model->pieces.at[piece].cost;
    if (model->copy_costs)
        return model->copy_costs[node * model->pieces.count + piece];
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
    for (; pieces; pieces &= pieces - 1)
        need += model->pieces.at[bits_next(pieces, 0)].needs[resource];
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
    for (Bits left = held & ~finished; left; left &= left - 1)
        if (bits_include(present, model->pieces.at[bits_next(left, 0)].before))
            finished |= left & -left;
    return finished;
}

Bits model_wanted_before(const Model *model, Bits held, Bits wanted) {
    Bits earlier = wanted & ~held;
    for (Bits left = wanted & held ? earlier : 0; left; left &= left - 1)
        earlier |= model->pieces.at[bits_next(left, 0)].before;
    return earlier;
}

Bits model_segments(const Model *model, Bits pieces) {
    Bits segments = 0;
    EACH_BIT (piece, pieces)
        segments |= model->pieces.at[piece].segments;
    return segments;
}

Bits model_pieces(const Model *model, Bits segments) {
    Bits pieces = 0;
    EACH_BIT (piece, segments ? model->everything : 0)
        pieces |= bits_include(segments, model->pieces.at[piece].segments) ? bit(piece) : 0;
    return pieces;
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
    model->priced_resources = (int)model->resources.count;
    VEC(double) fractions = {0};
    for (int resource = 0; resource < model->priced_resources; resource++) {
        PUSH(arena, &model->users, ~(Bits)0);
        PUSH(arena, &fractions, 1);
    }
    EACH (tenant, model->problem->tenants)
        EACH (share, tenant->share) {
            PUSH(arena, &model->resources, share->name);
            PUSH(arena, &model->users, tenant->segments);
            PUSH(arena, &fractions, share->amount);
        }
    double *capacity = NEW_ARRAY(arena, double, model->node_count * model->resources.count);
    model->capacity = capacity;
    for (int node = 0; node < model->node_count; node++)
        for (size_t i = 0; i < fractions.count; i++)
            *capacity++ = fractions.at[i] *
                          resources_amount(&model->problem->capacity[node], model->resources.at[i]);
}

static void add_piece(Arena *arena, Model *model, Bits group, Bits after) {
    Weights weights = model->problem->weights;
    Piece piece = {.segments = group, .needs = NEW_ARRAY(arena, double, model->resources.count)};
    EACH_BIT (index, group) {
        const Segment *segment = &model->problem->segments.at[index];
        piece.scope = MAX(piece.scope, segment->scope);
        piece.first_switch_only |= segment->first_switch_only;
        piece.cost += weights.copies;
        for (int resource = 0; resource < (int)model->resources.count; resource++) {
            double amount = resources_amount(&segment->needs, model->resources.at[resource]);
            piece.needs[resource] += bits_has(model->users.at[resource], index) ? amount : 0;
            piece.cost += resource < model->priced_resources ? weights.resources * amount : 0;
        }
    }
    for (int earlier = 0; earlier < (int)model->pieces.count; earlier++)
        if (model->pieces.at[earlier].segments & after)
            piece.before |= bit(earlier) | model->pieces.at[earlier].before;
    Bits own = bit((int)model->pieces.count);
    piece.flanks[SIDE_MIDDLE] = own;
    piece.flanks[SIDE_HEAD] = piece.before | own;
    PUSH(arena, &model->pieces, piece);
    EACH_BIT (earlier, piece.before | own)
        model->pieces.at[earlier].flanks[SIDE_TAIL] |= own;
}

static void list_pieces(Arena *arena, Model *model) {
    const Segments *segments = &model->problem->segments;
    Bits listed = 0, groups[MAX_SEGMENTS] = {0};
    EACH_BIT (index, bits_below((int)segments->count))
        groups[index] = segments->at[index].together | bit(index);
    if (model->limits_header && !model->problem->tenants.count)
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
    const Problem *problem = model->problem;
    if (problem->barred || problem->latency || problem->previous || problem->tenants.count > 1 ||
        model->limits_header)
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
    Span span = {first, last, pieces, needs, {-1, -1}};
    EACH_BIT (piece, pieces)
        for (Side side = SIDE_HEAD; side <= SIDE_TAIL; side++)
            if (model->pieces.at[piece].flanks[side] == pieces)
                span.flanks[side] = piece;
    PUSH(arena, &model->spans, span);
}

static void list_spans(Arena *arena, Model *model, Course *course) {
    Bits wanted = model->everything & ~course->skipped;
    Bits from[MAX_MILESTONES] = {0}, up_to[MAX_MILESTONES] = {0};
    EACH_BIT (piece, wanted) {
        up_to[piece] = (model->pieces.at[piece].before | bit(piece)) & wanted;
        EACH_BIT (earlier, up_to[piece])
            from[earlier] |= bit(piece);
        course->tied |= model->pieces.at[piece].first_switch_only ? up_to[piece] : 0;
    }
    from[model->entered] = up_to[model->finished] = wanted;
    course->first_span = (int)model->spans.count;
    for (int first = 0; first < model->milestone_count; first++)
        for (int last = 0; last < model->milestone_count; last++)
            if (from[first] & up_to[last])
                add_span(arena, model, first, last, from[first] & up_to[last]);
    course->end_span = (int)model->spans.count;
    if (model->spans.count)
        qsort(model->spans.at + course->first_span, course->end_span - course->first_span,
              sizeof(Span), compare_spans);
    course->own_spans = NEW_ARRAY(arena, int, model->pieces.count);
    for (int span = course->first_span; span < course->end_span; span++)
        if (model->spans.at[span].first == model->spans.at[span].last)
            course->own_spans[model->spans.at[span].first] = span;
}

static void list_courses(Arena *arena, Model *model) {
    const Automaton *automaton = model->automaton;
    model->entered = (int)model->pieces.count;
    model->finished = model->entered + 1;
    model->milestone_count = model->entered + 2;
    model->courses = NEW_ARRAY(arena, Course, automaton->duties.count);
    for (size_t duty = 0; duty < automaton->duties.count; duty++) {
        model->courses[duty].skipped =
            model->everything & ~model_pieces(model, automaton->duties.at[duty].segments);
        list_spans(arena, model, &model->courses[duty]);
    }
    for (int index = 0; index < automaton->state_count; index++)
        if (automaton->states[index].starts)
            model->needed |=
                model->everything & ~model_course(model, &automaton->states[index])->skipped;
}

static void restrict_node(Model *model, int node) {
    const Automaton *automaton = model->automaton;
    const Problem *problem = model->problem;
    Bits useful = 0;
    EACH (index, automaton->states_of[node]) {
        const State *state = &automaton->states[*index];
        useful |= model->everything & ~model_course(model, state)->skipped;
        if (state->starts && !automaton->waivers.count)
            model->required[node] |= model_course(model, state)->tied;
    }

    // An ingress switch without paths still sends a header, which it may have to shrink.
    Bits harmless = model->limits_header && automaton->admitted[node] ? model->everything : 0;
    if (problem->previous && !problem->topology->nodes.at[node].is_passive)
        harmless |= model_pieces(model, problem->previous->held[node]);
    Bits barred = automaton->unsuited[node] | (problem->barred ? problem->barred[node] : 0);
    EACH_BIT (piece, useful | harmless) {
        const Piece *own = &model->pieces.at[piece];
        if (!(own->segments & barred) &&
            (own->scope != SCOPE_GLOBAL || bits_has(useful | ~model->needed, piece)))
            model->permitted[node] |= bit(piece);
    }
    EACH_BIT (piece, model->permitted[node])
        if (model_shortage(model, node, bit(piece) | model->required[node]) < 0)
            model->allowed[node] |= bit(piece);
}

static void recall_previous(Arena *arena, Model *model) {
    const Previous *previous = model->problem->previous;
    model->previous = NEW_ARRAY(arena, Bits, model->node_count);
    model->can_stay = NEW_ARRAY(arena, bool, model->node_count);
    for (int node = 0; node < model->node_count; node++) {
        Bits held = model->previous[node] = model_pieces(model, previous->held[node]);
        model->can_stay[node] =
            model->aim != AIM_WAIVED_DEMAND && !previous->is_reprogrammed[node] &&
            model_segments(model, held) == previous->held[node] &&
            bits_include(held, model->required[node]) && model_can_hold(model, node, held);
    }
}

static Model *create(Arena *arena, const Problem *problem, const Automaton *automaton, Aim aim,
                     bool is_plain) {
    Model *model = NEW(arena, Model);
    *model = (Model){.problem = problem,
                     .automaton = automaton,
                     .node_count = automaton->node_count,
                     .aim = aim,
                     .most_changes = INT_MAX,
                     .limits_header = header_is_tight(&problem->header),
                     .permitted = NEW_ARRAY(arena, Bits, automaton->node_count),
                     .allowed = NEW_ARRAY(arena, Bits, automaton->node_count),
                     .required = NEW_ARRAY(arena, Bits, automaton->node_count)};
    list_resources(arena, model);
    list_pieces(arena, model);
    if (!is_plain)
        merge_pieces_if_all_fit(arena, model);
    EACH_BIT (piece, model->everything) {
        model->global |= model->pieces.at[piece].scope == SCOPE_GLOBAL ? bit(piece) : 0;
        model->per_pair |= model->pieces.at[piece].scope == SCOPE_PER_PAIR ? bit(piece) : 0;
    }
    list_courses(arena, model);
    for (int node = 0; node < model->node_count; node++)
        restrict_node(model, node);
    if (problem->previous)
        recall_previous(arena, model);
    return model;
}

Model *model_create(Arena *arena, const Problem *problem, const Automaton *automaton) {
    return create(arena, problem, automaton, AIM_COST, false);
}

const Model *model_create_plain(Arena *arena, const Problem *problem, const Automaton *automaton) {
    return create(arena, problem, automaton, AIM_COST, true);
}

Model *model_create_for(Arena *arena, const Problem *problem, const Automaton *automaton, Aim aim) {
    Problem *free_of_cost = arena_copy(arena, problem, sizeof *problem);
    free_of_cost->weights = (Weights){0};
    free_of_cost->latency = NULL;
    return create(arena, free_of_cost, automaton, aim, true);
}

Model *model_derive(Arena *arena, const Model *model, const Automaton *automaton, const Ints *nodes,
                    const double *factors) {
    size_t count = nodes->count, width = model->resources.count, pieces = model->pieces.count;
    Model *derived = arena_copy(arena, model, sizeof *model);
    derived->automaton = automaton;
    derived->node_count = (int)count;
    derived->allowed = NEW_ARRAY(arena, Bits, count);
    derived->required = NEW_ARRAY(arena, Bits, count);
    derived->capacity = NEW_ARRAY(arena, double, (count * width));
    derived->copy_costs = NEW_ARRAY(arena, double, (count * pieces));
    for (size_t own = 0; own < count; own++) {
        int node = nodes->at[own];
        derived->allowed[own] = model->allowed[node];
        derived->required[own] = model->required[node];
        memcpy(&derived->capacity[own * width], &model->capacity[node * width],
               width * sizeof(double));
        EACH_BIT (piece, model->everything)
            derived->copy_costs[own * pieces + piece] =
                factors[own * pieces + piece] * model_copy_cost(model, node, piece);
    }
    return derived;
}
