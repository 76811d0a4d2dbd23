#include "job/rollout/transition.h"

#include <math.h>

#include "codegen/layout.h"
#include "job/rollout/standby.h"

static Role role_in(const Release *release, const char *id) {
    const StoredSwitch *stored = stored_switch(release->plan, id);
    if (!stored)
        return (Role){.is_absent = true};
    return (Role){.is_passive = !release_has_program(release, stored),
                  .held = stored->held,
                  .admits = stored->admits};
}

static Ints find_new_ports(Arena *arena, const Transition *transition, int node) {
    const Job *job = transition->job;
    const StoredSwitch *stored =
        stored_switch(transition->releases[AGE_OLD]->plan, job->topology->nodes.at[node].id);
    Ints ports = {0};
    if (!job->slicing || !stored || !stored->program)
        return ports;
    EACH (port, job->ports[node])
        if (!stored_has_port(stored, port->port))
            PUSH(arena, &ports, port->port);
    return ports;
}

static bool age_matters(const Transition *transition, int node) {
    const Role *old = &transition->roles[AGE_OLD][node], *new = &transition->roles[AGE_NEW][node];
    return !transition->shares_layout || old->is_absent || old->is_passive ||
           old->held != new->held || old->admits != new->admits ||
           (new->held & transition->edited) || (new->admits && transition->edited_with_inputs) ||
           transition->new_ports[node].count ||
           transition->releases[AGE_OLD]->required != transition->releases[AGE_NEW]->required;
}

const Transition *transition_create(Arena *arena, const Job *job, const Generated *generated,
                                    const Release *old, const Release *new) {
    size_t count = job->topology->nodes.count;
    Bits idle = standby_segments(new->plan); // no packet meets their new entries
    Transition *transition = NEW(arena, Transition);
    *transition = (Transition){
        .job = job,
        .generated = generated,
        .releases = {old, new},
        .shares_layout = releases_share_layout(old, new),
        .edited = releases_edited(old, new) & ~idle,
        .edited_with_inputs = releases_edited_with_inputs(old, new) & ~idle,
        .roles = {NEW_ARRAY(arena, Role, count), NEW_ARRAY(arena, Role, count)},
        .changes = NEW_ARRAY(arena, Change, count),
        .matters = NEW_ARRAY(arena, bool, count),
        .new_ports = NEW_ARRAY(arena, Ints, count),
        .wiring = wiring_create(arena, job->topology),
    };
    for (int node = 0; node < (int)count; node++) {
        const char *id = job->topology->nodes.at[node].id;
        transition->roles[AGE_OLD][node] = role_in(old, id);
        transition->roles[AGE_NEW][node] = role_in(new, id);
        transition->changes[node] = release_change(old, new, id);
        if (transition->changes[node] == CHANGE_NONE)
            continue;
        transition->new_ports[node] = find_new_ports(arena, transition, node);
        transition->matters[node] = age_matters(transition, node);
    }
    return transition;
}

Bits transition_links(const Transition *transition, int sender, int receiver) {
    const Ints *out = &transition->new_ports[sender], *in = &transition->new_ports[receiver];
    if (!out->count && !in->count)
        return bit(LINK_KNOWN);
    // Other routings than the cheapest may take any of them.
    double most = routing_is_plain_ecmp(&transition->job->traffic.routing)
                      ? wiring_between(transition->wiring, sender, receiver)->cost * (1 + 1e-9)
                      : INFINITY;
    const Crossings *crossings = wiring_crossings(transition->wiring, sender);
    Bits kinds = 0;
    EACH (crossing, *crossings)
        if (crossing->peer == receiver && crossing->cost <= most)
            kinds |= bit((ints_contain(out, crossing->port) ? LINK_NEW_TO_SENDER : 0) |
                         (ints_contain(in, crossing->peer_port) ? LINK_NEW_TO_RECEIVER : 0));
    return kinds;
}

Fate probe_leave(const Transition *transition, int program_id, Probe probe) {
    if (probe.fate != FATE_TRAVELLING)
        return (Fate)probe.fate;
    const Release *release = transition->releases[probe.age];
    if (!bits_include(probe.finished, release->plan->program_segments[program_id - 1]))
        return FATE_UNPROCESSED;
    return bits_include(probe.finished, release->required) ? FATE_SERVED : FATE_DROPPED;
}

// The packet's fate once the switch has taken it in from another.
static Fate arrive(const Transition *transition, int program_id, Probe probe, Hop hop, Age age) {
    if (probe.age == AGE_OLD && (hop.link & LINK_NEW_TO_SENDER))
        probe.fate = probe_leave(transition, program_id, probe);
    const Role *role = &transition->roles[age][hop.node];
    if (probe.fate > FATE_SERVED || role->is_passive)
        return (Fate)probe.fate;
    if (role->is_absent)
        return FATE_DROPPED;
    bool seems_from_host = age == AGE_OLD && (hop.link & LINK_NEW_TO_RECEIVER);
    if (probe.fate == FATE_SERVED)
        return seems_from_host && role->admits ? FATE_REPEATED : FATE_SERVED;
    if (seems_from_host || (!transition->shares_layout && age != probe.age))
        return FATE_DROPPED;
    bool is_carried = !transition->shares_layout || !transition->generated ||
                      codegen_header_carries(transition->generated, probe.finished);
    return is_carried ? FATE_TRAVELLING : FATE_MISREAD;
}

static Probe run_segments(const Transition *transition, Probe probe, int node, bool is_first) {
    const Segments *segments = &transition->releases[probe.age]->plan->segments;
    Bits held = runnable_segments(segments, transition->roles[probe.age][node].held, is_first);
    Bits before = probe.finished;
    probe.finished = segments_run(segments, held, before);
    if (!transition->shares_layout || !transition->matters[node])
        return probe;
    Bits edited = probe.finished & ~before & transition->edited;
    probe.edited_run[probe.age] |= edited;
    if (is_first && transition->edited_with_inputs)
        probe.first_ages = 1U << probe.age;
    if ((edited & transition->edited_with_inputs) && (probe.first_ages & ~(1U << probe.age)))
        return (Probe){.fate = FATE_MISREAD};
    EACH_BIT (index, edited)
        if (segments_before(segments, index) & probe.edited_run[AGE_NEW - probe.age])
            return (Probe){.fate = FATE_MISREAD};
    return probe;
}

Probe probe_hop(const Transition *transition, int program_id, Probe probe, Hop hop, Age age) {
    age = transition->matters[hop.node] ? age : AGE_NEW;
    const Role *role = &transition->roles[age][hop.node];
    if (probe.fate == FATE_UNSENT) {
        if (!bits_has(role->admits, program_id - 1))
            return (Probe){.fate = FATE_UNPROCESSED};
        probe = (Probe){.finished = release_waived(transition->releases[age], role->admits),
                        .fate = FATE_TRAVELLING,
                        .age = age};
        return run_segments(transition, probe, hop.node, true);
    }
    Fate fate = arrive(transition, program_id, probe, hop, age);
    if (fate != FATE_TRAVELLING)
        return (Probe){.fate = fate};
    if (role->is_passive)
        return probe;
    probe.age = age;
    return run_segments(transition, probe, hop.node, false);
}
