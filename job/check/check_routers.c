#include "job/check/check_routers.h"

#include "job/read/routers.h"

bool routers_are_a_risk(const Topology *topology, const StoredPlan *plan) {
    const char *encapsulation =
        json_string_value(json_object_get(plan->document->root, "encapsulation"));
    bool has_router = false;
    EACH (node, topology->nodes)
        has_router |= node->is_legacy;
    return has_router && plan->has_code && !(encapsulation && string_equal(encapsulation, "ip"));
}

bool routers_are_crossed(Arena *arena, const Remains *network, const Ints *sources) {
    Arena *scratch = arena_child(arena);
    const Traffic *traffic = &network->traffic;
    Job job = {.topology = &network->topology,
               .traffic = {.min_switches = traffic->min_switches, .routing = traffic->routing}};
    EACH (flow, traffic->flows) {
        Flow part = {.to = flow->to};
        EACH (node, flow->from)
            if (!sources || ints_contain(sources, *node))
                PUSH(scratch, &part.from, *node);
        PUSH(scratch, &job.traffic.flows, part);
    }
    bool are_crossed = job_between_switches(scratch, &job) == BETWEEN_ROUTERS;
    arena_destroy(scratch);
    return are_crossed;
}
