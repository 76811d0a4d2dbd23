#include "planner/duties.h"

Tenants problem_tenants(Arena *arena, const Problem *problem) {
    Tenants tenants = problem->tenants;
    if (!tenants.count)
        PUSH(arena, &tenants,
             (Tenant){.segments = bits_below((int)problem->segments.count),
                      .traffic = problem->traffic});
    return tenants;
}

ProgramSet *problem_ingress(Arena *arena, const Problem *problem) {
    ProgramSet *ingress_of = NEW_ARRAY(arena, ProgramSet, problem->topology->nodes.count);
    Tenants tenants = problem_tenants(arena, problem);
    EACH (tenant, tenants)
        EACH (flow, tenant->traffic.flows)
            EACH (node, flow->from)
                ingress_of[*node] |= 1 << (tenant - tenants.at);
    return ingress_of;
}

static Bits segments_of(const Tenants *tenants, ProgramSet chosen) {
    Bits segments = 0;
    EACH_BIT (index, chosen)
        segments |= tenants->at[index].segments;
    return segments;
}

Bits *problem_wanted(Arena *arena, const Problem *problem, ProgramSet tenants) {
    Tenants all = problem_tenants(arena, problem);
    const ProgramSet *ingress_of = problem_ingress(arena, problem);
    Bits by_admitted[1 << MAX_PROGRAMS] = {0};
    Bits *wanted = NEW_ARRAY(arena, Bits, problem->topology->nodes.count);
    for (size_t node = 0; node < problem->topology->nodes.count; node++) {
        Bits *known = &by_admitted[ingress_of[node]];
        if (!*known) {
            EACH_BIT (index, segments_of(&all, ingress_of[node] & tenants))
                *known |= bit(index) | segments_before(&problem->segments, index);
            *known &= segments_of(&all, ingress_of[node]);
        }
        wanted[node] = *known;
    }
    return wanted;
}

static Traffic traffic_that_wants(Arena *arena, const Traffic *whole, const Bits *wanted,
                                  Bits segments) {
    Traffic part = {.min_switches = whole->min_switches, .routing = whole->routing};
    EACH (flow, whole->flows) {
        PUSH(arena, &part.flows, *flow);
        LAST(part.flows).from = (Ints){0};
        EACH (node, flow->from)
            if (wanted[*node] == segments)
                PUSH(arena, &LAST(part.flows).from, *node);
    }
    return part;
}

Duties problem_duties(Arena *arena, const Problem *problem) {
    Tenants tenants = problem_tenants(arena, problem);
    Duties duties = {0};
    if (tenants.count == 1) {
        PUSH(arena, &duties, (Duty){0, tenants.at->segments, tenants.at->traffic});
        return duties;
    }
    for (int tenant = 0; tenant < (int)tenants.count; tenant++) {
        const Bits *wanted = problem_wanted(arena, problem, 1 << tenant);
        Map seen = {0};
        for (int node = 0; node < (int)problem->topology->nodes.count; node++)
            if (wanted[node] && map_intern(arena, &seen, &wanted[node], sizeof(Bits), node) == node)
                PUSH(arena, &duties,
                     (Duty){tenant, wanted[node],
                            traffic_that_wants(arena, &tenants.at[tenant].traffic, wanted,
                                               wanted[node])});
    }
    return duties;
}
