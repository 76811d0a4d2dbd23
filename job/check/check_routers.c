#include "job/check/check_routers.h"

#include "job/read/routers.h"
#include "topologies/reroute.h"

bool routers_are_a_risk(const Topology *topology, const StoredPlan *plan) {
    const char *encapsulation =
        json_string_value(json_object_get(plan->document->root, "encapsulation"));
    bool has_router = false;
    EACH (node, topology->nodes)
        has_router |= node->is_legacy;
    return has_router && plan->has_code && !(encapsulation && string_equal(encapsulation, "ip"));
}

bool routers_are_crossed(Arena *arena, const Remains *network) {
    Job job = {.topology = &network->topology, .traffic = network->traffic};
    return job_between_switches(arena, &job) == BETWEEN_ROUTERS;
}

typedef struct {
    Arena *arena;
    const Remains *network;
    bool *is_crossed; // by failure
} Crossings;

static bool note_crossing(void *context, const Rerouted *rerouted) {
    Crossings *crossings = context;
    Arena *scratch = arena_child(crossings->arena);
    crossings->is_crossed[rerouted->failure] |=
        paths_cross_router(scratch, &crossings->network->topology, rerouted->cheapest,
                           rerouted->destinations, crossings->network->traffic.min_switches);
    arena_destroy(scratch);
    return true;
}

const bool *routers_crossed_after(Arena *arena, const Remains *network, FailureList failures) {
    Crossings crossings = {arena, network, NEW_ARRAY(arena, bool, failures.count)};
    Rerouting rerouting = {&network->topology, &network->traffic, failures, .visit = note_crossing,
                           .context = &crossings};
    // Under any other routing, a router that any path could cross already counts as crossed.
    return routing_is_plain_ecmp(&network->traffic.routing) && reroute(arena, &rerouting)
               ? crossings.is_crossed
               : NULL;
}
