#include "job/check/check_switches.h"

#include "job/rollout/release.h"
#include "job/to_json.h"
#include "topologies/gateways.h"
#include "topologies/names.h"

typedef struct {
    Arena *arena;
    const Job *job;
    const StoredPlan *plan;
    const Release *release;
    const PlanMatch *match;
    Flaws flaws;
} Inspector;

enum { NO_NODE = -1 };

static const char *id_of(const Inspector *inspector, int node) {
    return inspector->job->topology->nodes.at[node].id;
}

static const char *name_of(const Inspector *inspector, int node) {
    return switch_name(inspector->arena, inspector->job->topology, node);
}

PRINTF_LIKE(4)
static void add_flaw(Inspector *inspector, const char *kind, int node, const char *format, ...) {
    Text detail = {.arena = inspector->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&detail, format, arguments);
    va_end(arguments);
    PUSH(inspector->arena, &inspector->flaws,
         (Flaw){kind, node == NO_NODE ? NULL : id_of(inspector, node), text_string(&detail)});
}

// NULL if it is the same.
static const char *change_in(const PlanMatch *match, const Segment *then, const Segment *now) {
    if (!stored_needs_equal(&then->needs, &now->needs))
        return "needs";
    if (plan_match_segments(match, then->after) != now->after)
        return "predecessors";
    if (plan_match_segments(match, then->together) != now->together)
        return "group";
    if (then->first_switch_only != now->first_switch_only)
        return "tie to the first switch";
    return then->scope != now->scope ? "scope" : NULL;
}

// The plan has a segment's digest under one of the job's base programs.
static bool is_edited(const Inspector *inspector, size_t stored_index, int index) {
    const Job *job = inspector->job;
    if (!inspector->plan->has_code || !job->slicing)
        return false;
    Digest stored = digest_from_json(
        json_array_get(json_object_get(inspector->release->digests, "segments"), stored_index));
    const int *firsts = job_first_with_software(inspector->arena, job);
    for (int node = 0; node < (int)job->topology->nodes.count; node++) {
        const Software *software = job->software[node];
        if (firsts[node] == node && digest_segment(inspector->arena, software->slicing,
                                                   &software->entries, index) == stored)
            return false;
    }
    return true;
}

// Without code, only a placement is deployed, and it is judged by the segments as they are now.
static void compare_segments(Inspector *inspector) {
    const Segments *stored = &inspector->plan->segments, *current = &inspector->job->segments;
    EACH (segment, *stored) {
        int index = inspector->match->segment_of[segment - stored->at];
        const char *change = index >= 0 && inspector->plan->has_code
                                 ? change_in(inspector->match, segment, &current->at[index])
                                 : NULL;
        if (index >= 0 && !change && is_edited(inspector, segment - stored->at, index))
            change = "code or entries";
        if (index < 0)
            add_flaw(inspector, "segments", NO_NODE, "segment %d is no longer in the job",
                     segment->id);
        else if (change)
            add_flaw(inspector, "segments", NO_NODE, "segment %d has changed in its %s",
                     segment->id, change);
    }
    EACH (segment, *current)
        if (segments_find(stored, segment->id) < 0)
            add_flaw(inspector, "segments", NO_NODE, "segment %d is new", segment->id);
}

// An edited segment is an edit to the source or the entries too, and is not reported again.
static void compare_inputs(Inspector *inspector, bool segments_differ) {
    const Job *job = inspector->job;
    const SwitchInputs *inputs = job_switch_inputs(inspector->arena, job);
    bool has_told_code = segments_differ, has_told_entries = segments_differ;
    for (int node = 0; node < (int)job->topology->nodes.count; node++) {
        const StoredSwitch *stored = inspector->match->switches[node];
        if (!job->software[node] || !stored || !stored->program)
            continue;
        SwitchInputs then = release_inputs(inspector->release, stored->id), now = inputs[node];
        if (then.source != now.source && !has_told_code)
            add_flaw(inspector, "code", NO_NODE,
                     "the P4 outside the segments has changed, for one on '%s'",
                     name_of(inspector, node));
        if (then.entries != now.entries && !has_told_entries)
            add_flaw(inspector, "entries", NO_NODE,
                     "the \"entries\" outside the segments have changed");
        has_told_code |= then.source != now.source;
        has_told_entries |= then.entries != now.entries;
        if (then.forwarding != now.forwarding)
            add_flaw(inspector, "entries", node, "the forwarding entries of '%s' have changed",
                     name_of(inspector, node));
    }
}

static void compare_settings(Inspector *inspector) {
    const Job *job = inspector->job;
    const StoredPlan *plan = inspector->plan;
    if (job->slicing && !plan->has_code)
        add_flaw(inspector, "settings", NO_NODE, "the job has a program, but the plan has no code");
    if (!job->slicing || !plan->has_code)
        return;
    if (job->cpu_port != (plan->cpu_port == NO_STORED_NUMBER ? NO_CPU_PORT : plan->cpu_port))
        add_flaw(inspector, "settings", NO_NODE,
                 "the switches were set up for another \"cpu_port\"");
    Bits required = plan_match_segments(inspector->match, inspector->release->required);
    EACH (program, job->programs)
        if (program->unfinished != UNFINISHED_UNSTATED &&
            ((required & program->segments) != 0) != (program->unfinished == UNFINISHED_DROP))
            add_flaw(inspector, "settings", NO_NODE,
                     "the switches do not %s the packets that leave '%s' unfinished",
                     unfinished_name(program->unfinished), program->name);
    if (job->max_header_bytes && plan->header.bytes > job->max_header_bytes)
        add_flaw(inspector, "rule", NO_NODE, "the header has %d bytes, over \"max_header_bytes\"",
                 plan->header.bytes);
}

static Resources needs_of(const Inspector *inspector, Bits segments) {
    Resources used = {0};
    EACH_BIT (index, segments)
        EACH (need, inspector->job->segments.at[index].needs)
            resources_add(inspector->arena, &used, need->name, need->amount);
    return used;
}

static void check_capacity(Inspector *inspector, int node) {
    const Job *job = inspector->job;
    Bits held = inspector->match->held[node];
    Resources used = needs_of(inspector, held);
    EACH (use, used) {
        double capacity = resources_amount(&job->capacity[node], use->name);
        double reserved = job_reserved(job, use->name);
        if (!amount_fits(use->amount, capacity))
            add_flaw(inspector, "capacity", node, "'%s' uses %.15g %s, but has %.15g%s",
                     name_of(inspector, node), use->amount, use->name, capacity,
                     reserved ? string_format(inspector->arena, " after the header's %g", reserved)
                              : "");
    }
    EACH (program, job->programs)
        EACH (share, program->share) {
            Resources own = needs_of(inspector, held & program->segments);
            double use = resources_amount(&own, share->name);
            double most = share->amount * resources_amount(&job->capacity[node], share->name);
            if (!amount_fits(use, most))
                add_flaw(inspector, "capacity", node,
                         "%s uses %.15g %s on '%s', but its share is %.15g", program->name, use,
                         share->name, name_of(inspector, node), most);
        }
}

// `holders` is by segment: the first switch seen to hold it.
static void check_copies(Inspector *inspector, int node, int *holders) {
    const Job *job = inspector->job;
    Bits held = inspector->match->held[node];
    const char *name = name_of(inspector, node);
    EACH_BIT (index, held) {
        const Segment *segment = &job->segments.at[index];
        if (job->topology->nodes.at[node].is_passive)
            add_flaw(inspector, "rule", node, "'%s' holds segment %d, but runs no P4", name,
                     segment->id);
        else if (job->barred && bits_has(job->barred[node], index))
            add_flaw(inspector, "rule", node, "\"pin\" or \"bar\" keeps segment %d off '%s'",
                     segment->id, name);
        if (!bits_include(held, segment->together))
            add_flaw(inspector, "state", node,
                     "'%s' holds segment %d without those that share its state", name, segment->id);
        if (holders[index] == NO_NODE)
            holders[index] = node;
        else if (segment->scope == SCOPE_GLOBAL)
            add_flaw(inspector, "state", node,
                     "segment %d has global state, but both '%s' and '%s' hold it", segment->id,
                     name_of(inspector, holders[index]), name);
    }
}

// Ports that p4span chose shift as links come and go, so those links are known by their peer. The
// map counts the links seen so far.
static bool has_port_for_peer(Inspector *inspector, Map *seen, int node, int peer) {
    int key[] = {node, peer}, wanted = map_intern(inspector->arena, seen, key, sizeof key, 0) + 1;
    map_set(inspector->arena, seen, key, sizeof key, wanted);
    EACH (port, inspector->match->switches[node]->ports)
        wanted -= string_equal(port->peer, id_of(inspector, peer));
    return wanted <= 0;
}

static void check_link_end(Inspector *inspector, Map *seen, const Link *link, int end,
                           bool is_gateway) {
    int node = link->ends[end], peer = link->ends[!end];
    const StoredSwitch *stored = inspector->match->switches[node];
    if (!stored || !stored->program || inspector->job->topology->nodes.at[node].is_passive)
        return;
    bool is_fabric_port = link->port_assigned[end] ? has_port_for_peer(inspector, seen, node, peer)
                                                   : stored_has_port(stored, link->ports[end]);
    if (is_gateway && is_fabric_port)
        add_flaw(inspector, "port", node,
                 "'%s' reaches no other switch through '%s', but its entries treat that link as "
                 "fabric",
                 name_of(inspector, node), name_of(inspector, peer));
    if (!is_gateway && !is_fabric_port)
        add_flaw(inspector, "port", node,
                 "'%s' has a new link to '%s' on %s, which its entries treat as a host port",
                 name_of(inspector, node), name_of(inspector, peer),
                 link->port_assigned[end]
                     ? "a port"
                     : string_format(inspector->arena, "port %d", link->ports[end]));
}

static void check_deployment(Inspector *inspector, const Topology *topology) {
    bool *is_linked = NEW_ARRAY(inspector->arena, bool, topology->nodes.count);
    const bool *gateways = gateways_find(inspector->arena, topology);
    Map seen = {0};
    EACH (link, topology->links)
        for (int end = 0; end < 2; end++) {
            is_linked[link->ends[end]] = true;
            check_link_end(inspector, &seen, link, end, is_gateway_link(gateways, link));
        }
    for (int index = 0; index < (int)topology->nodes.count; index++) {
        const Node *node = &topology->nodes.at[index];
        const StoredSwitch *stored = inspector->match->switches[index];
        bool has_program = stored && stored->program;
        if (!has_program && !node->is_passive && is_linked[index])
            add_flaw(inspector, "program", index, "the plan has no program for '%s'",
                     name_of(inspector, index));
        EACH (port, node->host_ports)
            if (has_program && stored_has_port(stored, *port))
                add_flaw(inspector, "port", index,
                         "'%s' has a host on port %d, which its entries treat as a fabric port",
                         name_of(inspector, index), *port);
    }
}

Flaws check_switches(Arena *arena, const Job *job, const Topology *topology, const StoredPlan *plan,
                     const PlanMatch *match) {
    Inspector inspector = {arena, job, plan, release_read(arena, plan), match, {0}};
    compare_segments(&inspector);
    if (job->slicing && plan->has_code)
        compare_inputs(&inspector, inspector.flaws.count);
    compare_settings(&inspector);
    int *holders = ints_filled(arena, job->segments.count, NO_NODE);
    for (int node = 0; node < (int)topology->nodes.count; node++) {
        check_capacity(&inspector, node);
        check_copies(&inspector, node, holders);
    }
    if (plan->has_code)
        check_deployment(&inspector, topology);
    return inspector.flaws;
}
