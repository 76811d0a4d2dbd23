#include "job/rollout/diff.h"
#include "cli/inputs.h"
#include "topologies/names.h"

enum { JSON };
enum { MOST_SWITCHES = 50, MOST_NAMES = 8 };

// The names or numbers of a list, or "none".
static const char *items(Arena *arena, const json_t *list) {
    Strings words = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        PUSH(arena, &words,
             json_is_string(item) ? json_string_value(item)
                                  : string_format(arena, "%.0f", json_number_value(item)));
    }
    return words.count ? listed(arena, &words, MOST_NAMES) : "none";
}

static void add_difference(Text *line, const json_t *change, const char *key, const char *label) {
    const json_t *old = json_object_get(json_object_get(change, "old"), key);
    const json_t *new = json_object_get(json_object_get(change, "new"), key);
    if (old && new && !json_equal(old, new))
        text_printf(line, "; %s %s -> %s", label, items(line->arena, old), items(line->arena, new));
}

static void say_switch(Invocation *call, const StoredSwitch *stored, const json_t *change) {
    Text line = {.arena = call->arena};
    text_append(&line, json_string_value(json_object_get(change, "change")));
    add_difference(&line, change, "segments", "segments");
    add_difference(&line, change, "ingress_of", "ingress of programs");
    const json_t *lost = json_object_get(change, "lost_registers");
    if (json_array_size(lost))
        text_printf(&line, "; loses registers %s", items(call->arena, lost));
    say_row(call, labelled_name(call->arena, stored->id, stored->label), "%s", text_string(&line));
}

static void say_header(Invocation *call, const json_t *header) {
    const json_t *old = json_object_get(header, "old_version");
    const json_t *new = json_object_get(header, "new_version");
    if (json_is_true(json_object_get(header, "same_layout")) || !json_is_integer(old) ||
        !json_is_integer(new))
        return;
    say(call, "The header goes from version %lld to %lld: %s.", json_integer_value(old),
        json_integer_value(new),
        json_equal(old, new) ? "its layout changes unseen, so plan again with \"previous\""
                             : "old and new switches drop each other's packets");
}

static void say_diff(Invocation *call, const json_t *diff, const StoredPlan *old,
                     const StoredPlan *new) {
    say(call, "%s", json_string_value(json_object_get(diff, "summary")));
    json_t *switches = json_object_get(diff, "switches"), *change;
    const char *id;
    size_t count = 0;
    json_object_foreach (switches, id, change)
        if (count++ < MOST_SWITCHES)
            say_switch(call, stored_switch(stored_switch(new, id) ? new : old, id), change);
    if (count > MOST_SWITCHES)
        say(call, "  and %zu more, which --json lists", count - MOST_SWITCHES);
    const json_t *edited = json_object_get(diff, "edited_segments");
    if (json_array_size(edited))
        say(call, "Segments with other code or entries: %s.", items(call->arena, edited));
    say_header(call, json_object_get(diff, "header"));
    const char *standby = json_string_value(json_object_get(diff, "standby"));
    if (standby)
        say(call, "%s", standby);
}

static ExitStatus run_diff(Invocation *call) {
    call->arena = json_scratch_create(call->arena); // parsing is most of the time
    const StoredPlan *old = read_named_plan(call, call->operand);
    const StoredPlan *new = old ? read_named_plan(call, call->second_operand) : NULL;
    if (!new)
        return failure_status(call);
    json_t *diff = plan_diff(call->arena, old, new);
    if (option_value(call, JSON))
        say_json(call, json_incref(diff));
    else
        say_diff(call, diff, old, new);
    return EXIT_DONE;
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .operand = "OLD",
    .second_operand = "NEW",
    .usage = "[--json]",
    .summary = "Show which switches get new entries, and which a pipeline reload.",
    .details = "OLD and NEW are bundles, or their plan.json files alone. A reload loses the\n"
               "switch's registers, which are listed. Exits 0 whether or not anything changes.",
    .example = "p4span diff bundle new-bundle",
    .options = {[JSON] = {"json", 0, NULL, "print the changes as JSON"}},
    .run = run_diff,
};
