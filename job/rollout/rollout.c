// An order is searched for a few paths only, and then checked on all. Each path that it harms joins
// those few, until none is harmed. So "safe" has been checked everywhere, and "none" holds already
// for some of the paths.
#include "job/rollout/rollout.h"

#include "job/bundle.h"
#include "job/rollout/diff.h"
#include "job/rollout/standby.h"
#include "job/rollout/wave_search.h"
#include "job/to_json.h"
#include "topologies/names.h"

enum { MOST_ROUNDS = 200, SWITCHES_IN_A_PHRASE = 8 };

static const struct {
    const char *name, *phrase;
} FATES[] = {
    [FATE_UNPROCESSED] = {"unfinished", "leave unfinished"},
    [FATE_DROPPED] = {"dropped", "be dropped"},
    [FATE_REPEATED] = {"repeated", "be processed twice"},
    [FATE_MISREAD] = {"misread", "be misread between old and new code"},
};

typedef struct {
    Arena *arena;
    const Transition *transition;
    Order order;
    WaveCheck check; // of that order
} Rollout;

static const char *node_id(const Rollout *rollout, int node) {
    return rollout->transition->job->topology->nodes.at[node].id;
}

static const char *node_name(const Rollout *rollout, int node) {
    return switch_name(rollout->arena, rollout->transition->job->topology, node);
}

// The outcome as the next job will read it, less the long lists that play no part here.
static const Release *new_release(Arena *arena, const Outcome *outcome, Diagnostics *diagnostics) {
    Plan plan = *outcome->plan;
    plan.exposed = plan.unrouted = (PairList){0};
    Outcome brief = *outcome;
    brief.plan = &plan;
    Text text = plan_file_text(arena, &brief, NULL);
    const StoredPlan *stored = stored_plan_read(
        arena, source_create(arena, PLAN_FILE, text_string(&text), text.length), diagnostics);
    return stored ? release_read(arena, stored) : NULL;
}

// The last resort, which harms no path outside its one wave.
static bool switch_all_at_once(Rollout *rollout) {
    const Transition *transition = rollout->transition;
    for (size_t node = 0; node < transition->job->topology->nodes.count; node++)
        rollout->order.waves[node] =
            transition->matters[node] && rollout->check.is_on_path[node] ? DISRUPTIVE_WAVE : 0;
    rollout->order.status = MAX(rollout->order.status, ORDER_UNKNOWN);
    return wave_check(rollout->arena, transition, rollout->order.waves, &rollout->check);
}

static bool find_order(Rollout *rollout, double deadline) {
    Arena *arena = rollout->arena;
    const Transition *transition = rollout->transition;
    Witnesses witnesses = {0};
    rollout->order.waves = NEW_ARRAY(arena, int, transition->job->topology->nodes.count);
    for (int round = 0;; round++) {
        if (!wave_check(arena, transition, rollout->order.waves, &rollout->check))
            return false;
        if (!rollout->check.witnesses.count)
            return !rollout->check.is_partial || switch_all_at_once(rollout);
        if (round == MOST_ROUNDS || (round && clock_seconds() > deadline))
            return switch_all_at_once(rollout);
        EACH (witness, rollout->check.witnesses)
            PUSH(arena, &witnesses, *witness);
        Order order = wave_search(arena, transition, &witnesses);
        if (rollout->order.status == ORDER_NONE)
            rollout->order.waves = order.waves;
        else
            rollout->order = order;
        // No two switches on a path can then differ in age, so there is little to narrow.
        if (order.status == ORDER_NONE && !transition->shares_layout &&
            witnesses.count >= MOST_PLAIN_WITNESSES)
            return switch_all_at_once(rollout);
    }
}

static const char *switches_phrase(const Rollout *rollout, const Ints *nodes) {
    Text phrase = {.arena = rollout->arena};
    size_t shown = MIN(nodes->count, SWITCHES_IN_A_PHRASE);
    for (size_t i = 0; i < shown; i++)
        text_printf(&phrase, "%s%s",
                    !i                      ? ""
                    : i + 1 == nodes->count ? " and "
                                            : ", ",
                    node_name(rollout, nodes->at[i]));
    if (shown < nodes->count)
        text_printf(&phrase, " and %zu more", nodes->count - shown);
    return text_string(&phrase);
}

static const char *explain(const Rollout *rollout) {
    const Order *order = &rollout->order;
    if (order->status == ORDER_UNKNOWN)
        return "The search for a safe order was cut short, so there may be one.";
    Text reason = {.arena = rollout->arena};
    if (!rollout->transition->shares_layout)
        text_append(&reason, "The header's layout changes, so old and new switches drop each "
                             "other's packets. ");
    text_printf(&reason, "In whatever order %s are updated, some packets are harmed: ",
                switches_phrase(rollout, &order->deadlocked));
    text_append(&reason, order->is_alone ? "those on " : "for one, those on ");
    EACH (hop, order->witness->hops)
        text_printf(&reason, "%s%s", hop > order->witness->hops.at ? " > " : "",
                    node_name(rollout, hop->node));
    text_printf(&reason, " can %s.", FATES[order->witness->fate].phrase);
    return text_string(&reason);
}

// The numbers of the waves that have switches, ascending.
static Ints waves_in_use(const Rollout *rollout) {
    Ints numbers = {0};
    for (size_t node = 0; node < rollout->transition->job->topology->nodes.count; node++)
        if (rollout->transition->changes[node] != CHANGE_NONE)
            PUSH(rollout->arena, &numbers, rollout->order.waves[node]);
    ints_sort_unique(&numbers);
    return numbers;
}

static json_t *wave_to_json(const Rollout *rollout, int number) {
    json_t *ids = json_array();
    for (int node = 0; node < (int)rollout->transition->job->topology->nodes.count; node++)
        if (rollout->transition->changes[node] != CHANGE_NONE &&
            rollout->order.waves[node] == number)
            json_array_append_new(ids, text_to_json(node_id(rollout, node)));
    return ids;
}

static json_t *disrupted_to_json(const Rollout *rollout) {
    json_t *list = json_array();
    EACH (item, rollout->check.listed)
        json_array_append_new(
            list,
            json_pack("{so so so ss}", "from", text_to_json(node_id(rollout, item->pair.from)),
                      "to", text_to_json(node_id(rollout, item->pair.to)), "program",
                      text_to_json(rollout->transition->job->programs.at[item->program].name),
                      "fate", FATES[item->fate].name));
    return list;
}

static const char *summarise(const Rollout *rollout, size_t waves, int disruptive) {
    size_t pairs = rollout->check.disrupted;
    if (rollout->order.status != ORDER_SAFE)
        return string_format(
            rollout->arena, "%s Wave %d of %zu disrupts %zu pair%s while it lasts.",
            rollout->order.status == ORDER_NONE ? "No order of the rollout is safe."
                                                : "No safe order of the rollout was found.",
            disruptive + 1, waves, pairs, pairs == 1 ? "" : "s");
    if (!waves)
        return "No switch changes, so there is nothing to roll out.";
    return waves == 1 ? "The rollout is safe in any order."
                      : string_format(rollout->arena, "The rollout is safe in %zu waves.", waves);
}

static json_t *rollout_to_json(const Rollout *rollout) {
    static const char *const statuses[] = {
        [ORDER_SAFE] = "safe", [ORDER_UNKNOWN] = "unknown", [ORDER_NONE] = "none"};
    Ints numbers = waves_in_use(rollout);
    json_t *waves = json_array();
    int disruptive = 0;
    EACH (number, numbers) {
        json_array_append_new(waves, wave_to_json(rollout, *number));
        disruptive += *number < DISRUPTIVE_WAVE;
    }
    const Release *const *releases = rollout->transition->releases;
    const char *summary = summarise(rollout, numbers.count, disruptive);
    const char *steps = standby_steps(rollout->arena, releases[AGE_OLD], releases[AGE_NEW]);
    if (steps)
        summary = string_format(rollout->arena, "%s %s", summary, steps);
    json_t *object =
        json_pack("{ss ss ss so sI}", "status", statuses[rollout->order.status], "summary", summary,
                  "changes", diff_summary(rollout->arena, releases[AGE_OLD], releases[AGE_NEW]),
                  "waves", waves, "unserved_count", (json_int_t)rollout->check.unserved);
    if (rollout->order.status != ORDER_SAFE)
        json_object_update_new(object,
                               json_pack("{so si sI so}", "reason", text_to_json(explain(rollout)),
                                         "disruptive_wave", disruptive, "disrupted_count",
                                         (json_int_t)rollout->check.disrupted, "disrupted",
                                         disrupted_to_json(rollout)));
    return object;
}

json_t *rollout_plan(Arena *arena, const Outcome *outcome, double deadline,
                     Diagnostics *diagnostics) {
    const Job *job = outcome->job;
    const Release *new = new_release(arena, outcome, diagnostics);
    if (!new)
        return NULL;
    const Release *old = release_read(arena, job->previous);
    const char *obstacle = standby_obstacle(arena, old, new);
    if (obstacle) {
        report_error(diagnostics, job_key_place(job, "previous"),
                     "the model cannot stand by in this deployment: %s", obstacle);
        return NULL;
    }
    Rollout rollout = {.arena = arena,
                       .transition = transition_create(arena, job, outcome->generated, old, new)};
    if (!find_order(&rollout, deadline)) {
        report_fault(diagnostics, "there are too many paths to check a rollout on");
        return NULL;
    }
    return json_owned_by(arena, rollout_to_json(&rollout));
}
