#include "job/rollout/diff.h"

#include "job/rollout/standby.h"
#include "job/to_json.h"

static const struct {
    const char *name, *phrase;
} CHANGES[CHANGE_KINDS] = {
    [CHANGE_NONE] = {"unchanged", "unchanged"},
    [CHANGE_ENTRIES] = {"entries", "with new entries only"},
    [CHANGE_RELOAD] = {"reload", "with a pipeline reload"},
    [CHANGE_ADDED] = {"added", "added"},
    [CHANGE_REMOVED] = {"removed", "removed"},
};

static json_t *side_to_json(const Release *release, const char *id) {
    const StoredSwitch *stored = stored_switch(release->plan, id);
    if (!stored)
        return json_null();
    json_t *ingress_of = json_array();
    EACH_BIT (index, stored->admits)
        json_array_append_new(ingress_of, json_integer(index + 1));
    return json_pack("{so so ss*}", "segments",
                     segment_ids_to_json(&release->plan->segments, stored->held), "ingress_of",
                     ingress_of, "program", stored->program);
}

static json_t *switch_to_json(const Release *old, const Release *new, const char *id,
                              Change change) {
    bool loses_state = change == CHANGE_RELOAD || change == CHANGE_REMOVED;
    const json_t *lost = loses_state ? release_registers(old, id) : NULL;
    return json_pack("{ss so so so}", "change", CHANGES[change].name, "old", side_to_json(old, id),
                     "new", side_to_json(new, id), "lost_registers",
                     lost ? json_deep_copy(lost) : json_array());
}

static json_t *version_to_json(const Release *release) {
    return release->plan->has_code ? json_integer(release->version) : json_null();
}

static const char *summarise(Arena *arena, const size_t *counts) {
    Text parts = {.arena = arena};
    for (Change change = CHANGE_ENTRIES; change < CHANGE_KINDS; change++)
        if (counts[change])
            text_printf(&parts, "%zu %s, ", counts[change], CHANGES[change].phrase);
    return parts.length ? string_format(arena, "Switches: %s%zu %s.", text_string(&parts),
                                        counts[CHANGE_NONE], CHANGES[CHANGE_NONE].phrase)
                        : "No switch changes.";
}

static Strings ids_of_either(Arena *arena, const StoredPlan *old_plan, const StoredPlan *new_plan) {
    Strings ids = {0};
    EACH (stored, new_plan->switches)
        PUSH(arena, &ids, stored->id);
    EACH (stored, old_plan->switches)
        if (!stored_switch(new_plan, stored->id))
            PUSH(arena, &ids, stored->id);
    return ids;
}

const char *diff_summary(Arena *arena, const Release *old, const Release *new) {
    size_t counts[CHANGE_KINDS] = {0};
    Strings ids = ids_of_either(arena, old->plan, new->plan);
    EACH (id, ids)
        counts[release_change(old, new, *id)]++;
    return summarise(arena, counts);
}

// NULL if no model is on standby.
static json_t *standby_to_json(Arena *arena, const Release *old, const Release *new) {
    const char *advice = standby_obstacle(arena, old, new);
    advice = advice ? string_format(arena, "The model cannot stand by: %s.", advice)
                    : standby_steps(arena, old, new);
    return advice ? text_to_json(advice) : NULL;
}

json_t *plan_diff(Arena *arena, const StoredPlan *old_plan, const StoredPlan *new_plan) {
    const Release *old = release_read(arena, old_plan), *new = release_read(arena, new_plan);
    Strings ids = ids_of_either(arena, old_plan, new_plan);
    size_t counts[CHANGE_KINDS] = {0};
    json_t *switches = json_object(), *by_change = json_object();
    EACH (id, ids) {
        Change change = release_change(old, new, *id);
        counts[change]++;
        if (change != CHANGE_NONE)
            json_object_set_new(switches, *id, switch_to_json(old, new, *id, change));
    }
    for (Change change = CHANGE_NONE; change < CHANGE_KINDS; change++)
        json_object_set_new(by_change, CHANGES[change].name,
                            json_integer((json_int_t)counts[change]));
    return json_owned_by(
        arena, json_pack("{ss so s{so so sb} so so so*}", "summary", summarise(arena, counts),
                         "counts", by_change, "header", "old_version", version_to_json(old),
                         "new_version", version_to_json(new), "same_layout",
                         releases_share_layout(old, new), "edited_segments",
                         segment_ids_to_json(&new_plan->segments, releases_edited(old, new)),
                         "switches", switches, "standby", standby_to_json(arena, old, new)));
}
