#include "planner/explain.h"

#include <math.h>

#include "planner/search.h"

enum { NONE = -1, MIN_SWITCHES_TO_TRY = 8 };

static const char *node_name(const Model *model, int node) {
    return model->problem->topology->nodes.at[node].id;
}

// "segment 3", or "the group of segments 3, 4".
static const char *segment_names(Arena *arena, const Model *model, Bits pieces) {
    Bits segments = model_segments(model, pieces);
    Text text = {.arena = arena};
    const char *lead = bits_count(segments) > 1 ? "the group of segments " : "segment ";
    EACH_BIT (index, segments) {
        text_printf(&text, "%s%d", lead, model->problem->segments.at[index].id);
        lead = ", ";
    }
    return text_string(&text);
}

static bool explain_oversized(Text *text, const Model *model, int piece) {
    int some_node = 0;
    for (int node = 0; node < model->node_count; node++)
        if (model->automaton->states_of[node].count) {
            if (model_shortage(model, node, bit(piece)) < 0)
                return false;
            some_node = node;
        }
    text_printf(text, "No switch on the traffic's paths can hold %s",
                segment_names(text->arena, model, bit(piece)));
    for (int resource = 0; resource < (int)model->resources.count; resource++) {
        double need = model_need(model, bit(piece), resource);
        int largest = some_node;
        for (int node = 0; node < model->node_count; node++)
            if (model->automaton->states_of[node].count &&
                model_capacity(model, node, resource) >= model_capacity(model, largest, resource))
                largest = node;
        if (!amount_fits(need, model_capacity(model, largest, resource))) {
            text_printf(text, ": it needs %.12g %s, and the most that one has is %.12g (%s)", need,
                        model->resources.at[resource], model_capacity(model, largest, resource),
                        node_name(model, largest));
            break;
        }
    }
    text_append(text, ". Split it, or give the switches more capacity.");
    return true;
}

static bool explain_first_switch(Text *text, const Model *model, int node) {
    Bits required = model->required[node];
    int resource = model_shortage(model, node, required);
    if (resource < 0)
        return false;
    text_printf(
        text, "The first switch of every path must run %s, which needs %.12g %s, but %s has %.12g.",
        segment_names(text->arena, model, required), model_need(model, required, resource),
        model->resources.at[resource], node_name(model, node),
        model_capacity(model, node, resource));
    return true;
}

// The path with the least in all of an amount by node. Writes it as "a > b > c".
static double leanest_path(Text *path, const Model *model, const double *amounts) {
    const Automaton *automaton = model->automaton;
    double *least = NEW_ARRAY(path->arena, double, automaton->state_count);
    int *next = NEW_ARRAY(path->arena, int, automaton->state_count);
    int first = NONE;
    for (int index = automaton->state_count - 1; index >= 0; index--) {
        const State *state = &automaton->states[index];
        next[index] = NONE;
        EACH (other, state->after)
            if (!state->ends && (next[index] == NONE || least[*other] < least[next[index]]))
                next[index] = *other;
        least[index] = amounts[state->node] + (state->ends ? 0 : least[next[index]]);
        if (state->starts && (first == NONE || least[index] < least[first]))
            first = index;
    }
    for (int index = first; index != NONE; index = next[index])
        text_printf(path, "%s%s", index == first ? "" : " > ",
                    node_name(model, automaton->states[index].node));
    return least[first];
}

static bool explain_small_path(Text *text, const Model *model, int resource) {
    double *amounts = NEW_ARRAY(text->arena, double, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        amounts[node] = model_capacity(model, node, resource);
    Text path = {.arena = text->arena};
    double has = leanest_path(&path, model, amounts);
    double need = model_need(model, model->everything, resource);
    if (amount_fits(need, has))
        return false;
    text_printf(text, "The path %s has %.12g %s in all, for a program that needs %.12g.",
                text_string(&path), has, model->resources.at[resource], need);
    return true;
}

static bool explain_homeless(Text *text, const Model *model, int piece) {
    double *fits = NEW_ARRAY(text->arena, double, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        fits[node] = model_shortage(model, node, bit(piece) | model->required[node]) < 0;
    Text path = {.arena = text->arena};
    if (leanest_path(&path, model, fits) > 0)
        return false;
    text_printf(text, "No switch of the path %s has room for %s.", text_string(&path),
                segment_names(text->arena, model, bit(piece)));
    return true;
}

static bool explain_capacity(Text *text, const Model *model) {
    for (int node = 0; node < model->node_count; node++)
        if (explain_first_switch(text, model, node))
            return true;
    for (int resource = 0; resource < (int)model->resources.count; resource++)
        if (explain_small_path(text, model, resource))
            return true;
    EACH_BIT (piece, model->everything)
        if (explain_homeless(text, model, piece))
            return true;
    return false;
}

static bool has_plan(Arena *arena, const Problem *problem, Watch *watch) {
    Arena *scratch = arena_child(arena);
    Watch quiet = *watch;
    quiet.is_trial = true;
    const Automaton *automaton = automaton_build(scratch, problem, &quiet);
    bool found = automaton && automaton->state_count &&
                 isfinite(search_run(scratch, model_create(scratch, problem, automaton),
                                     GOAL_ANY_QUICKLY, &quiet)
                              .cost);
    watch->expired = quiet.expired;
    arena_destroy(scratch);
    return found;
}

static bool works_with_scope(Arena *arena, const Model *model, Bits pieces, StateScope scope,
                             Watch *watch) {
    Problem trial = *model->problem;
    trial.segments.at =
        arena_copy(arena, trial.segments.at, trial.segments.count * sizeof(Segment));
    EACH_BIT (index, model_segments(model, pieces))
        trial.segments.at[index].scope = scope;
    return has_plan(arena, &trial, watch);
}

static bool try_scope(Text *text, const Model *model, Bits pieces, StateScope scope, Watch *watch) {
    if (!pieces || watch->expired || !works_with_scope(text->arena, model, pieces, scope, watch))
        return false;
    bool is_global = model->pieces.at[bits_next(pieces, 0)].scope == SCOPE_GLOBAL;
    text_printf(text,
                "The state of %s must have one copy that all %s cross, and no switch can serve as "
                "that. Marking it `@!state, %s!@` gives a plan, with an instance %s.",
                segment_names(text->arena, model, pieces),
                is_global ? "paths" : "of a pair's paths", scope_name(scope),
                scope == SCOPE_LOCAL ? "on each switch that holds it" : "for each pair");
    return true;
}

// Tries the mildest change first: per-pair before local, and one piece before all.
static bool explain_scope(Text *text, const Model *model, Watch *watch) {
    static const StateScope wider[] = {SCOPE_PER_PAIR, SCOPE_LOCAL};
    for (size_t i = 0; i < COUNT_OF(wider); i++) {
        Bits stricter = 0;
        EACH_BIT (piece, model->everything)
            stricter |= model->pieces.at[piece].scope > wider[i] ? bit(piece) : 0;
        EACH_BIT (piece, bits_count(stricter) > 1 ? stricter : 0)
            if (try_scope(text, model, bit(piece), wider[i], watch))
                return true;
        if (try_scope(text, model, stricter, wider[i], watch))
            return true;
    }
    return false;
}

static void suggest_min_switches(Text *text, const Model *model, Watch *watch) {
    Problem trial = *model->problem;
    for (int i = 0; i < MIN_SWITCHES_TO_TRY && !watch->expired; i++) {
        trial.traffic.min_switches = MAX(trial.traffic.min_switches, 1) + 1;
        if (has_plan(text->arena, &trial, watch)) {
            text_printf(text,
                        " Setting \"min_switches\": %d gives a plan, by leaving out the pairs with "
                        "shorter paths.",
                        trial.traffic.min_switches);
            return;
        }
    }
    text_append(text, " Give those switches more capacity, or narrow the traffic.");
}

const char *explain_infeasible(Arena *arena, const Model *model, Watch *watch) {
    Text text = {.arena = arena};
    EACH_BIT (piece, model->everything)
        if (explain_oversized(&text, model, piece))
            return text_string(&text);
    if (!explain_capacity(&text, model)) {
        if (explain_scope(&text, model, watch))
            return text_string(&text);
        text_append(&text, "No placement runs the segments in order on all paths at once, within "
                           "the capacity of their switches.");
    }
    suggest_min_switches(&text, model, watch);
    return text_string(&text);
}
