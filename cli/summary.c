#include "cli/summary.h"

#include <math.h>

#include "cli/groups.h"
#include "job/rollout/rollout.h"
#include "topologies/names.h"

enum { MOST_GROUPS = 24, MOST_NAMES = 4, BAR_COLUMNS = 30 };

static size_t programmable_count(const Topology *topology) {
    size_t count = 0;
    EACH (node, topology->nodes)
        count += !node->is_passive;
    return count;
}

static void say_placement(Invocation *call, const Outcome *outcome) {
    Arena *arena = call->arena;
    Groups groups = group_switches(arena, outcome->job->topology, outcome->plan->held);
    say_blank_line(call);
    say(call, "Placement");
    for (size_t i = 0; i < MIN(groups.count, MOST_GROUPS); i++) {
        const Group *group = &groups.at[i];
        const char *held = segment_list(arena, &outcome->job->segments, group->held);
        const char *noun = bits_count(group->held) > 1 ? "segments " : "segment ";
        say_row(call, i && group[-1].role_rank == group->role_rank ? "" : group->role,
                "%s%s on %s: %s", group->held ? noun : "nothing", held,
                counted(arena, group->ids.count, "switch", "switches"),
                listed(arena, &group->ids, MOST_NAMES));
    }
    if (groups.count > MOST_GROUPS)
        say(call, "  and %zu more groups, which plan.json lists", groups.count - MOST_GROUPS);
}

static void say_metrics(Invocation *call, const Outcome *outcome) {
    const Plan *plan = outcome->plan;
    size_t segments = outcome->job->segments.count;
    say_blank_line(call);
    say(call, "Metrics");
    say_row(call, "paths", "%s", counted(call->arena, plan->paths, "in-out path", "in-out paths"));
    say_row(call, "switches used", "%d of %zu", plan->switches_used,
            programmable_count(outcome->job->topology));
    say_row(call, "copies", "%d, of %s (%s)", plan->copies,
            counted(call->arena, segments, "segment", "segments"),
            counted(call->arena, plan->copies - (int)segments, "duplicate", "duplicates"));
    say_row(call, "resource units", "%.10g", plan->resource_units);
    say_row(call, "mean hops", "%.4g", plan->mean_hops);
    if (outcome->job->latency)
        say_row(call, "mean latency", "%.6g", plan->mean_latency);
    if (outcome->generated)
        say_row(call, "header", "%d bytes, so links between switches need an MTU of %d",
                outcome->generated->header_bytes, fabric_mtu(outcome->generated));
}

static void say_hop_distribution(Invocation *call, const Plan *plan) {
    say_blank_line(call);
    say(call, "Where the program finishes");
    EACH (paths, plan->paths_finishing) {
        if (*paths == 0)
            continue;
        double share = *paths / plan->paths;
        char bar[BAR_COLUMNS + 1] = {0};
        memset(bar, '#', (size_t)fmin(ceil(share * BAR_COLUMNS), BAR_COLUMNS));
        say_row(call, string_format(call->arena, "hop %td", paths - plan->paths_finishing.at + 1),
                "%-*s %5.1f%%  %s", BAR_COLUMNS, bar, 100 * share,
                counted(call->arena, *paths, "path", "paths"));
    }
}

static void say_pairs(Invocation *call, const Outcome *outcome, const char *heading,
                      const PairList *pairs, const char *meaning) {
    if (!pairs->count)
        return;
    say_blank_line(call);
    say(call, "%s: %s%s %s", heading, pairs->is_partial ? "at least " : "",
        counted(call->arena, pairs->count, "pair", "pairs"), meaning);
    say(call, "  %s", pairs_phrase(call->arena, outcome->job->topology, pairs));
}

static void say_exposed(Invocation *call, const Outcome *outcome) {
    const char *meaning = "outside the planned traffic can leave with segments unfinished";
    if (outcome->generated)
        meaning = string_format(call->arena, "%s; such packets are %s", meaning,
                                outcome->unfinished == UNFINISHED_DROP ? "dropped" : "forwarded");
    say_pairs(call, outcome, "Exposed", &outcome->plan->exposed, meaning);
}

static void say_programs(Invocation *call, const Outcome *outcome) {
    const Job *job = outcome->job;
    const Plan *plan = outcome->plan;
    say_blank_line(call);
    say(call, "Programs");
    for (int index = 0; index < (int)job->programs.count; index++) {
        const JobProgram *program = &job->programs.at[index];
        size_t switches = 0;
        for (size_t node = 0; node < job->topology->nodes.count; node++)
            switches += (plan->held[node] & program->segments) != 0;
        say_row(call, program->name, "id %d, %s %s, on %s%s", program->id,
                bits_count(program->segments) > 1 ? "segments" : "segment",
                segment_list(call->arena, &job->segments, program->segments),
                counted(call->arena, switches, "switch", "switches"),
                bits_has(plan->kept, index) ? ", as before" : "");
    }
}

static void say_reprogrammed(Invocation *call, const Outcome *outcome) {
    const Topology *topology = outcome->job->topology;
    const Plan *plan = outcome->plan;
    Strings names = {0};
    for (int node = 0; node < (int)topology->nodes.count; node++)
        if (plan->is_reprogrammed[node])
            PUSH(call->arena, &names, switch_name(call->arena, topology, node));
    say_blank_line(call);
    say(call, "Reprogrammed: %s (lower bound %d)",
        counted(call->arena, names.count, "switch", "switches"), plan->least_reprogrammed);
    if (names.count)
        say(call, "  %s", listed(call->arena, &names, MOST_GROUPS));
    // A switch can keep its segments and still need a reload, as when the header changes.
    const json_t *rollout = json_object_get(outcome->members, ROLLOUT_KEY);
    say(call, "%s", json_string_value(json_object_get(rollout, "changes")));
}

static void say_coverage(Invocation *call, const Outcome *outcome) {
    const Plan *plan = outcome->plan;
    say_blank_line(call);
    say(call, "Coverage: %.6g%% of the demand (upper bound %.6g%%)", 100 * plan->covered,
        100 * plan->most_covered);
    for (size_t index = 0; index < outcome->job->programs.count; index++)
        say_pairs(
            call, outcome, "Uncovered",
            &(PairList){.listed = plan->uncovered[index], .count = plan->uncovered[index].count},
            job_lists_programs(outcome->job) ? string_format(call->arena, "of the traffic of '%s'",
                                                             outcome->job->programs.at[index].name)
                                             : "of the traffic");
}

static void say_promises(Invocation *call, const Outcome *outcome) {
    const Job *job = outcome->job;
    if (job_lists_programs(job))
        say_programs(call, outcome);
    if (job->previous)
        say_reprogrammed(call, outcome);
    if (job->survives) {
        say_blank_line(call);
        say(call, "Survives: the failure of any one %s",
            *job->survives == FAILURE_LINK ? "link" : "switch");
    }
    if (job->is_best_effort)
        say_coverage(call, outcome);
}

static void add_assigned(Invocation *call, const Job *job, const FabricPorts *ports,
                         Strings *phrases) {
    EACH (port, *ports)
        if (port->is_assigned)
            PUSH(call->arena, phrases,
                 string_format(call->arena, "%d to %s", port->port,
                               switch_name(call->arena, job->topology, port->peer)));
}

static void say_assigned_ports(Invocation *call, const Job *job) {
    size_t count = assigned_port_count(job->topology), shown = 0;
    if (!count)
        return;
    say_blank_line(call);
    say(call, "Ports: p4span assigned %s that the topology does not give; cable and route by them",
        counted(call->arena, count, "port", "ports"));
    for (size_t node = 0; node < job->topology->nodes.count && shown < MOST_NAMES; node++) {
        Strings ports = {0};
        add_assigned(call, job, &job->ports[node], &ports);
        add_assigned(call, job, &job->gateways[node], &ports);
        if (ports.count)
            say_row(call, switch_name(call->arena, job->topology, (int)node), "%s",
                    listed(call->arena, &ports, MOST_NAMES));
        shown += ports.count > 0;
    }
    say(call, "  plan.json lists them all");
}

static void say_ties(Invocation *call, const Job *job) {
    for (size_t index = 0; job->slicing && index < job->segments.count; index++) {
        const Diagnostic *tie = job->slicing->facts[index].tie;
        if (!tie)
            continue;
        say_blank_line(call);
        say(call, "Segment %d must run on the first switch:", job->segments.at[index].id);
        say_diagnostic(call, tie);
    }
}

static void say_notes(Invocation *call, const Outcome *outcome) {
    if (outcome->job->notes.count) {
        say_blank_line(call);
        say(call, "Notes");
    }
    EACH (note, outcome->job->notes)
        say(call, "  %s", *note);
    const char *verdict = json_string_value(json_object_get(outcome->verification, "summary"));
    if (verdict) {
        say_blank_line(call);
        say(call, "Verification: %s", verdict);
    }
}

static void say_verdict(Invocation *call, const Plan *plan, double seconds) {
    const char *status = plan_status_name(plan->status);
    if (!plan_has_placement(plan)) {
        say(call, "Status: %s, after %.3f s", status, seconds);
        say(call, "  %s", plan->reason);
        return;
    }
    double gap = plan->cost > 0 ? fmax(1 - plan->lower_bound / plan->cost, 0) : 0;
    say(call, "Status: %s, cost %.9g (lower bound %.9g, gap %.2f%%), in %.3f s", status, plan->cost,
        plan->lower_bound, 100 * gap, seconds);
    if (plan->status == PLAN_FEASIBLE)
        say(call,
            "  The plan is valid, but the search ended before it proved that none is better.");
}

void say_summary(Invocation *call, const Outcome *outcome, double seconds, const char *folder) {
    const Plan *plan = outcome->plan;
    say_verdict(call, plan, seconds);
    if (plan_has_placement(plan)) {
        say_placement(call, outcome);
        say_metrics(call, outcome);
        say_hop_distribution(call, plan);
        say_promises(call, outcome);
        say_exposed(call, outcome);
    } else {
        say_ties(call, outcome->job);
    }
    say_pairs(call, outcome, "Unrouted", &plan->unrouted, "of the traffic with no route");
    if (outcome->generated)
        say_assigned_ports(call, outcome->job);
    say_notes(call, outcome);
    say_blank_line(call);
    if (outcome->generated)
        say(call, "Wrote plan.json, %s and entries for %s to %s",
            counted(call->arena, outcome->generated->programs.count, "program", "programs"),
            counted(call->arena, programmable_count(outcome->job->topology), "switch", "switches"),
            folder);
    else
        say(call, "Wrote plan.json to %s", folder);
}
