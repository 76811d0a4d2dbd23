#include "planner/explain.h"

#include <math.h>

#include "planner/conflict.h"
#include "planner/trial.h"
#include "topologies/names.h"

enum { MIN_SWITCHES_TO_TRY = 8, MOST_NAMED = 4 };

// A bare number would run into the amounts beside it.
static const char *node_name(Arena *arena, const Model *model, int node) {
    const char *name = switch_name(arena, model->problem->topology, node);
    return name[strspn(name, "0123456789")] ? name : string_format(arena, "switch %s", name);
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
            text_printf(text, ": it needs %.12g %s, and the most that one has is %.12g, on %s",
                        need, model->resources.at[resource],
                        model_capacity(model, largest, resource),
                        node_name(text->arena, model, largest));
            break;
        }
    }
    text_append(text, model->problem->cut_advice ? "." : ". Splitting it would help.");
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
        model->resources.at[resource], node_name(text->arena, model, node),
        model_capacity(model, node, resource));
    return true;
}

static bool explain_lone_path(Text *text, const Model *model, const Ints *whole) {
    Ints path = *whole;
    const char *name = path_name(text->arena, model->problem->topology, whole), *part = "";
    if (model->problem->max_hops && path.count > (size_t)model->problem->max_hops) {
        path.count = model->problem->max_hops;
        part = " within \"max_hops\"";
    }
    for (int resource = 0; resource < (int)model->resources.count; resource++) {
        double has = 0, need = model_need(model, model->everything, resource);
        EACH (node, path)
            has += model_capacity(model, *node, resource);
        if (amount_fits(need, has))
            continue;
        text_printf(text, "The path %s has %.12g %s in all%s, for a program that needs %.12g.",
                    name, has, model->resources.at[resource], part, need);
        return true;
    }
    EACH_BIT (piece, model->everything) {
        bool has_room = false;
        EACH (node, path)
            has_room |= model_shortage(model, *node, bit(piece) | model->required[*node]) < 0;
        if (has_room)
            continue;
        text_printf(text, "No switch of the path %s%s has room for %s.", name, part,
                    segment_names(text->arena, model, bit(piece)));
        return true;
    }
    return false;
}

static void explain_paths(Text *text, const Model *model, const Paths *paths) {
    text_append(text, "No placement runs the segments in order on ");
    text_append(text, !paths->count ? "all paths" : paths->count == 1 ? "the path " : "the paths ");
    for (size_t i = 0; i < MIN(paths->count, MOST_NAMED); i++)
        text_printf(text, "%s%s", i ? ", " : "",
                    path_name(text->arena, model->problem->topology, &paths->at[i]));
    if (paths->count > MOST_NAMED)
        text_printf(text, " and %zu more", paths->count - MOST_NAMED);
    text_append(text, paths->count == 1 ? "." : " at once.");
}

static void explain_cause(Text *text, const Model *model, const Paths *paths) {
    EACH_BIT (piece, model->everything)
        if (explain_oversized(text, model, piece))
            return;
    for (int node = 0; node < model->node_count; node++)
        if (explain_first_switch(text, model, node))
            return;
    if (paths->count != 1 || !explain_lone_path(text, model, paths->at))
        explain_paths(text, model, paths);
}

// "1 more stage and 2 more memory".
static const char *amounts_phrase(Arena *arena, const Resources *extra) {
    Text text = {.arena = arena};
    EACH (resource, *extra)
        text_printf(&text, "%s%.12g more %s", resource > extra->at ? " and " : "", resource->amount,
                    resource->name);
    return text_string(&text);
}

static void suggest_capacity(Text *text, const Model *model, const Conflict *conflict) {
    int count = 0;
    for (int node = 0; node < model->node_count; node++) {
        const Resources *extra = &conflict->extra_capacity[node];
        if (!extra->count || count++ >= MOST_NAMED)
            continue;
        text_printf(text, "%s %s %s", count == 1 ? " Giving" : ",",
                    node_name(text->arena, model, node), amounts_phrase(text->arena, extra));
    }
    if (count > MOST_NAMED)
        text_printf(text, ", and %d more of the switches what plan.json lists,",
                    count - MOST_NAMED);
    text_append(text, conflict->extra_suffices ? " gives a plan."
                                               : " mends that, but other paths may lack room too.");
}

static bool has_plan(Arena *arena, const Problem *problem, Watch *watch) {
    return trial_run(arena, problem, watch) == TRIAL_HAS_PLAN;
}

// The same for every switch is not the least, but it is easy to act on.
static void suggest_capacity_for_all(Text *text, const Model *model, const Resources *extra,
                                     Watch *watch) {
    Resources most = {0}, *each = NEW_ARRAY(text->arena, Resources, model->node_count);
    for (int node = 0; node < model->node_count; node++)
        EACH (resource, extra[node])
            resources_add(text->arena, &most, resource->name,
                          MAX(resource->amount - resources_amount(&most, resource->name), 0));
    for (int node = 0; node < model->node_count; node++)
        each[node] = most;
    Problem trial = problem_with_extra(text->arena, model->problem, each);
    if (has_plan(text->arena, &trial, watch))
        text_printf(text, " Giving every switch %s gives a plan.",
                    amounts_phrase(text->arena, &most));
}

static bool try_scope(Text *text, const Model *model, Bits pieces, StateScope scope,
                      Conflict *conflict, Watch *watch) {
    Problem trial = *model->problem;
    trial.segments.at =
        arena_copy(text->arena, trial.segments.at, trial.segments.count * sizeof(Segment));
    Bits rescoped = 0;
    EACH_BIT (index, model_segments(model, pieces))
        if (trial.segments.at[index].scope > scope) {
            trial.segments.at[index].scope = scope;
            rescoped |= bit(index);
        }
    if (!pieces || !has_plan(text->arena, &trial, watch))
        return false;
    conflict->scope = scope_name(scope);
    conflict->rescoped = rescoped;
    bool is_global = model->pieces.at[bits_next(pieces, 0)].scope == SCOPE_GLOBAL;
    text_printf(
        text,
        " The state of %s must have one copy that all %s cross. Marking it `@!state, %s!@` "
        "gives a plan, with an instance %s. The instances do not share their contents, so do that "
        "only if %s.",
        segment_names(text->arena, model, pieces), is_global ? "paths" : "of a pair's paths",
        scope_name(scope), scope == SCOPE_LOCAL ? "on each switch that holds it" : "for each pair",
        scope == SCOPE_LOCAL ? "no packet, such as a reply, needs what one on another path wrote"
                             : "no packet needs what one of another pair wrote");
    return true;
}

// Tries the mildest change first: per-pair before local, and one piece before all.
static void suggest_scope(Text *text, const Model *model, Conflict *conflict, Watch *watch) {
    static const StateScope wider[] = {SCOPE_PER_PAIR, SCOPE_LOCAL};
    for (size_t i = 0; i < COUNT_OF(wider); i++) {
        Bits stricter = 0;
        EACH_BIT (piece, model->everything)
            stricter |= model->pieces.at[piece].scope > wider[i] ? bit(piece) : 0;
        EACH_BIT (piece, bits_count(stricter) > 1 ? stricter : 0)
            if (try_scope(text, model, bit(piece), wider[i], conflict, watch))
                return;
        if (try_scope(text, model, stricter, wider[i], conflict, watch))
            return;
    }
}

static void suggest_min_switches(Text *text, const Model *model, Conflict *conflict, Watch *watch) {
    Problem trial = *model->problem;
    for (int i = 0; i < MIN_SWITCHES_TO_TRY; i++) {
        trial.traffic.min_switches = MAX(trial.traffic.min_switches, 1) + 1;
        TrialResult result = trial_run(text->arena, &trial, watch);
        if (result == TRIAL_NO_PATHS)
            return;
        if (result != TRIAL_HAS_PLAN)
            continue;
        conflict->min_switches = trial.traffic.min_switches;
        text_printf(text,
                    " Setting \"min_switches\": %d gives a plan, by leaving out the pairs with "
                    "shorter paths.",
                    conflict->min_switches);
        return;
    }
}

static void suggest_lifting(Text *text, const Problem *trial, const char *rule, Watch *watch) {
    if (has_plan(text->arena, trial, watch))
        text_printf(text, " Without %s there is a plan.", rule);
}

static void suggest_fewer_rules(Text *text, const Model *model, Watch *watch) {
    const Problem *problem = model->problem;
    Problem unhurried = *problem, unbarred = *problem, unlimited = *problem;
    unhurried.max_hops = 0;
    unbarred.barred = NULL;
    unlimited.header = (HeaderLimit){0};
    Problem fragile = *problem;
    fragile.survives = NULL;
    if (problem->survives)
        suggest_lifting(text, &fragile, "\"survive\"", watch);
    if (problem->max_hops)
        suggest_lifting(text, &unhurried, "\"max_hops\"", watch);
    if (problem->barred)
        suggest_lifting(text, &unbarred, "\"pin\" and \"bar\"", watch);
    if (model->limits_header)
        suggest_lifting(text, &unlimited, "\"max_header_bytes\"", watch);
}

static void explain_one_program(Text *text, const Model *model, Conflict *conflict, Watch *watch) {
    const Problem *problem = model->problem;
    // Listed together, a pair's paths around different failures would have to meet one copy.
    if (!problem->survives || !problem_scoped_segments(problem, SCOPE_PER_PAIR))
        conflict_find(text->arena, model, conflict, watch);
    explain_cause(text, model, &conflict->paths);
    if (conflict->extra_capacity)
        suggest_capacity(text, model, conflict);
    if (conflict->extra_capacity && !conflict->extra_suffices)
        suggest_capacity_for_all(text, model, conflict->extra_capacity, watch);
    suggest_scope(text, model, conflict, watch);
    suggest_min_switches(text, model, conflict, watch);
    suggest_fewer_rules(text, model, watch);
}

static bool explain_lone_tenant(Text *text, const Problem *problem, int tenant, Conflict *conflict,
                                Watch *watch) {
    Problem alone = problem_of_tenant(text->arena, problem, tenant);
    if (trial_run(text->arena, &alone, watch) != TRIAL_INFEASIBLE)
        return false;
    const Automaton *automaton = automaton_build(text->arena, &alone, watch);
    text_printf(text, "'%s' has no plan even by itself, with no limit on its share.",
                problem->tenants.at[tenant].name);
    if (!automaton)
        return true;
    // Its remedies need not be enough for all the tenants, so only the sentences tell of them.
    Conflict own = {0};
    text_append(text, " Taking it so: ");
    explain_one_program(text, model_create(text->arena, &alone, automaton), &own, watch);
    conflict->paths = own.paths;
    return true;
}

static void explain_tenants(Text *text, const Model *model, Conflict *conflict, Watch *watch) {
    const Problem *problem = model->problem;
    int count = (int)problem->tenants.count;
    for (int tenant = 0; tenant < count; tenant++)
        if (explain_lone_tenant(text, problem, tenant, conflict, watch))
            return;
    text_append(text, "No placement has room for all the programs at once.");
    Problem trial = *problem;
    trial.tenants.at = arena_copy(text->arena, problem->tenants.at, count * sizeof(Tenant));
    EACH (tenant, trial.tenants)
        tenant->share = (Resources){0};
    if (model->priced_resources < (int)model->resources.count)
        suggest_lifting(text, &trial, "any \"share\"", watch);
    for (int tenant = 0; count > 1 && tenant < count; tenant++) {
        memcpy(trial.tenants.at, problem->tenants.at, count * sizeof(Tenant));
        trial.tenants.at[tenant].traffic.flows.count = 0;
        suggest_lifting(text, &trial,
                        string_format(text->arena, "'%s'", problem->tenants.at[tenant].name),
                        watch);
    }
    suggest_scope(text, model, conflict, watch);
    suggest_fewer_rules(text, model, watch);
}

const char *explain_infeasible(Arena *arena, const Problem *problem, const Automaton *automaton,
                               Conflict *conflict, Watch *watch) {
    Text text = {.arena = arena};
    Problem afresh = *problem;
    afresh.previous = NULL;
    watch->is_trial = true;
    if (problem->is_best_effort)
        text_append(&text, "None of the demand can be covered. ");
    (problem->tenants.count ? explain_tenants : explain_one_program)(
        &text, model_create(arena, &afresh, automaton), conflict, watch);
    if (problem->cut_advice)
        text_printf(&text, " %s", problem->cut_advice);
    return text_string(&text);
}
