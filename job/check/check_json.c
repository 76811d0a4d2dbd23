// A check's result, as the command line and the server both give it.
#include "job/check/check.h"
#include "job/to_json.h"

enum { MAX_LISTED = 10000 }; // flaws, and effects of failures

static const struct {
    const char *list, *count;
} FAULT_KEYS[] = {
    [PAIR_UNFINISHED] = {"exposed", "exposed_count"},
    [PAIR_LATE] = {"late", "late_count"},
    [PAIR_SPLIT_STATE] = {"split_state", "split_state_count"},
    [PAIR_UNROUTED] = {"unrouted", "unrouted_count"},
};

static json_t *id_to_json(const Check *check, int node) {
    return text_to_json(check->topology->nodes.at[node].id);
}

static json_t *pair_to_json(const Check *check, const FaultyPair *faulty) {
    json_t *object = json_pack("{so so}", "from", id_to_json(check, faulty->pair.from), "to",
                               id_to_json(check, faulty->pair.to));
    if (check->job->programs.count > 1)
        json_object_set_new(object, "program",
                            text_to_json(check->job->programs.at[faulty->program].name));
    if (faulty->path.count) {
        json_t *path = json_array();
        EACH (node, faulty->path)
            json_array_append_new(path, id_to_json(check, *node));
        json_object_set_new(object, "path", path);
    }
    return object;
}

static json_t *with_findings(json_t *object, const Check *check, const Findings *findings) {
    for (int fault = 0; fault < PAIR_FAULT_COUNT; fault++) {
        json_t *pairs = json_array();
        EACH (faulty, findings->listed[fault])
            json_array_append_new(pairs, pair_to_json(check, faulty));
        json_object_set_new(object, FAULT_KEYS[fault].count,
                            json_integer((json_int_t)findings->counts[fault]));
        json_object_set_new(object, FAULT_KEYS[fault].list, pairs);
    }
    return object;
}

static json_t *flaws_to_json(const Flaws *flaws) {
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(flaws->count, MAX_LISTED); i++) {
        const Flaw *flaw = &flaws->at[i];
        json_array_append_new(list, json_pack("{ss so* so}", "kind", flaw->kind, "switch",
                                              flaw->at ? text_to_json(flaw->at) : NULL, "detail",
                                              text_to_json(flaw->detail)));
    }
    return list;
}

static json_t *link_to_json(const Check *check, const Link *link) {
    return json_pack("{so so si}", "source", id_to_json(check, link->ends[0]), "target",
                     id_to_json(check, link->ends[1]), "source_port", link->ports[0]);
}

static json_t *down_to_json(const Check *check) {
    json_t *links = json_array(), *switches = json_array();
    EACH (failure, check->down) {
        if (failure->kind == FAILURE_SWITCH)
            json_array_append_new(switches, id_to_json(check, failure->index));
        else
            json_array_append_new(
                links, link_to_json(check, &check->job->topology->links.at[failure->index]));
    }
    return json_pack("{so so}", "links", links, "switches", switches);
}

static json_t *failure_to_json(const Check *check, Failure failure) {
    if (failure.kind == FAILURE_SWITCH)
        return json_pack("{so}", "switch", id_to_json(check, failure.index));
    return json_pack("{so}", "link",
                     link_to_json(check, &check->topology->links.at[failure.index]));
}

static json_t *failures_to_json(const Check *check) {
    json_t *effects = json_array();
    // A failure that only cuts routes never takes the place of one that harms a pair.
    size_t room_for_harmless = MAX_LISTED - MIN(check->exposing_failures, MAX_LISTED);
    EACH (effect, check->effects) {
        if (json_array_size(effects) == MAX_LISTED ||
            (!effect_is_harmful(effect) && !room_for_harmless))
            continue;
        room_for_harmless -= !effect_is_harmful(effect);
        json_t *object = failure_to_json(check, effect->failure);
        if (effect->meets_router)
            json_object_set_new(object, "meets_router", json_true());
        json_array_append_new(effects, with_findings(object, check, &effect->findings));
    }
    return json_pack("{sI sI sI sI so}", "links", (json_int_t)check->links_tried, "switches",
                     (json_int_t)check->switches_tried, "exposing",
                     (json_int_t)check->exposing_failures, "effect_count",
                     (json_int_t)check->effects.count, "effects", effects);
}

json_t *check_to_json(const Check *check) {
    json_t *object = json_pack("{sb so sI so}", "valid", check_is_valid(check), "down",
                               down_to_json(check), "flaw_count", (json_int_t)check->flaws.count,
                               "flaws", flaws_to_json(&check->flaws));
    with_findings(object, check, &check->findings);
    if (check->links_tried || check->switches_tried)
        json_object_set_new(object, "failures", failures_to_json(check));
    return object;
}
