#include "cli/cli.h"
#include "cli/groups.h"
#include "job/pipeline.h"

enum { JSON };
enum { MOST_ROLES = 12, MOST_NAMES = 6 };

static int representative(int *leader, int node) {
    while (leader[node] != node)
        node = leader[node] = leader[leader[node]];
    return node;
}

static size_t count_parts(Arena *arena, const Topology *topology) {
    size_t parts = topology->nodes.count;
    int *leader = NEW_ARRAY(arena, int, parts);
    for (int node = 0; node < (int)parts; node++)
        leader[node] = node;
    EACH (link, topology->links) {
        int a = representative(leader, link->ends[0]), b = representative(leader, link->ends[1]);
        leader[a] = b;
        parts -= a != b;
    }
    return parts;
}

static void say_roles(Invocation *call, const Topology *topology) {
    Arena *arena = call->arena;
    Groups roles = group_switches(arena, topology, NULL);
    say_blank_line(call);
    say(call, "Roles");
    for (size_t i = 0; i < MIN(roles.count, MOST_ROLES); i++)
        say_row(call, roles.at[i].role, "%s: %s",
                counted(arena, roles.at[i].ids.count, "switch", "switches"),
                listed(arena, &roles.at[i].ids, MOST_NAMES));
    if (roles.count > MOST_ROLES)
        say(call, "  and %zu more", roles.count - MOST_ROLES);
}

static void say_link_costs(Invocation *call, const Topology *topology) {
    if (!topology->links.count)
        return;
    double least = topology->links.at[0].cost, most = least;
    EACH (link, topology->links) {
        least = MIN(least, link->cost);
        most = MAX(most, link->cost);
    }
    if (least == most)
        say_row(call, "link costs", "all %g", least);
    else
        say_row(call, "link costs", "%g to %g", least, most);
}

static void say_topology(Invocation *call, const Topology *topology) {
    Arena *arena = call->arena;
    size_t with_hosts = 0, with_capacity = 0;
    EACH (node, topology->nodes) {
        with_hosts += node->has_hosts;
        with_capacity += node->capacity.count > 0;
    }
    say(call, "%s: %s, %s", call->operand,
        counted(arena, topology->nodes.count, "switch", "switches"),
        counted(arena, topology->links.count, "link", "links"));
    say_row(call, "parts", "%zu", count_parts(arena, topology));
    say_row(call, "hosts", "%d, on %s", topology->host_count,
            counted(arena, with_hosts, "switch", "switches"));
    say_row(call, "capacity", "stated for %s", counted(arena, with_capacity, "switch", "switches"));
    say_link_costs(call, topology);
    size_t assigned = assigned_port_count(topology);
    say_row(call, "ports", "%zu given, %zu assigned by p4span%s",
            2 * topology->links.count - assigned, assigned, assigned ? " (--json lists them)" : "");
    say_roles(call, topology);
}

static ExitStatus run_topology(Invocation *call) {
    const Topology *topology = topology_load(call->arena, &(Files){.folder = "."}, call->operand,
                                             (Place){0}, call->diagnostics);
    if (!topology)
        return failure_status(call);
    if (option_value(call, JSON))
        say_json(call, json_incref(topology_to_json(call->arena, topology)));
    else
        say_topology(call, topology);
    return EXIT_DONE;
}

const Command TOPOLOGY_COMMAND = {
    .name = "topology",
    .operand = "SOURCE",
    .usage = "[--json]",
    .summary = "Read or generate a network, and describe or convert it.",
    .details = "SOURCE is a file in node-link JSON, GraphML or GML, or one of the generators\n"
               "clos:CORE,AGG,EDGE, fat-tree:K, leaf-spine:SPINES,LEAVES, tree:DEPTH,BRANCHES\n"
               "and isp:SCALE.",
    .example = "p4span topology fat-tree:4 --json",
    .options = {[JSON] = {"json", 0, NULL, "print node-link JSON, with every port"}},
    .run = run_topology,
};
