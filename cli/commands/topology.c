#include "cli/cli.h"
#include "cli/groups.h"
#include "job/pipeline.h"
#include "topologies/inventory.h"
#include "topologies/writers.h"

enum { JSON, GRAPHML, DOT, INVENTORY };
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
    size_t uneven = 0;
    EACH (link, topology->links) {
        least = MIN(least, MIN(link->cost, link_cost_from(link, 1)));
        most = MAX(most, MAX(link->cost, link_cost_from(link, 1)));
        uneven += link->reverse_cost != 0;
    }
    if (uneven)
        say_row(call, "link costs", "%g to %g, differing by direction on %s", least, most,
                counted(call->arena, uneven, "link", "links"));
    else if (least == most)
        say_row(call, "link costs", "all %g", least);
    else
        say_row(call, "link costs", "%g to %g", least, most);
}

static bool is_junction(const Node *node) {
    return node->is_passive && !node->is_legacy;
}

static bool is_legacy(const Node *node) {
    return node->is_legacy;
}

static bool is_outside(const Node *node) {
    return node->is_outside;
}

static bool is_down(const Node *node) {
    return node->is_down;
}

static void say_any(Invocation *call, const Topology *topology, const char *label,
                    bool (*test)(const Node *)) {
    Strings ids = {0};
    EACH (node, topology->nodes)
        if (test(node))
            PUSH(call->arena, &ids, node->id);
    if (ids.count)
        say_row(call, label, "%s: %s", counted(call->arena, ids.count, "switch", "switches"),
                listed(call->arena, &ids, MOST_NAMES));
}

static void say_odd_links(Invocation *call, const Topology *topology) {
    Arena *arena = call->arena;
    Map pairs = {0};
    size_t loops = 0;
    EACH (link, topology->links) {
        int ends[] = {MIN(link->ends[0], link->ends[1]), MAX(link->ends[0], link->ends[1])};
        map_intern(arena, &pairs, ends, sizeof ends, 0);
        loops += ends[0] == ends[1];
    }
    if (pairs.count < topology->links.count)
        say_row(call, "parallel", "%s beside another",
                counted(arena, topology->links.count - pairs.count, "link", "links"));
    if (loops)
        say_row(call, "self-loops", "%zu", loops);
    if (topology->down_links.count)
        say_row(call, "links down", "%zu more, which no route takes", topology->down_links.count);
}

static void say_topology(Invocation *call, const Topology *topology) {
    Arena *arena = call->arena;
    size_t with_hosts = 0, with_capacity = 0, with_position = 0;
    EACH (node, topology->nodes) {
        with_hosts += node->has_hosts;
        with_capacity += node->capacity.count > 0;
        with_position += node->has_position;
    }
    say(call, "%s: %s, %s", call->operand,
        counted(arena, topology->nodes.count, "switch", "switches"),
        counted(arena, topology->links.count, "link", "links"));
    say_row(call, "parts", "%zu", count_parts(arena, topology));
    say_row(call, "hosts", "%d, on %s", topology->host_count,
            counted(arena, with_hosts, "switch", "switches"));
    if (topology->management_count)
        say_row(call, "management", "%s left out",
                counted(arena, topology->management_count, "device", "devices"));
    say_any(call, topology, "junctions", is_junction);
    say_any(call, topology, "without P4", is_legacy);
    say_any(call, topology, "outside", is_outside);
    say_any(call, topology, "down", is_down);
    say_odd_links(call, topology);
    say_row(call, "capacity", "stated for %s", counted(arena, with_capacity, "switch", "switches"));
    if (with_position)
        say_row(call, "coordinates", "for %s", counted(arena, with_position, "switch", "switches"));
    say_link_costs(call, topology);
    size_t assigned = assigned_port_count(topology);
    say_row(call, "ports", "%zu given, %zu assigned by p4span%s",
            2 * topology->links.count - assigned, assigned, assigned ? " (--json lists them)" : "");
    say_roles(call, topology);
}

static Topology *load(Invocation *call) {
    Files files = {.folder = "."};
    PUSH(call->arena, &files.controllers, call->operand);
    Topology *topology =
        topology_load(call->arena, &files, call->operand, (Place){0}, call->diagnostics);
    const char *name = option_value(call, INVENTORY);
    if (!topology || !name)
        return topology;
    const Source *inventory = files_read(call->arena, &files, name, (Place){0}, call->diagnostics);
    if (!inventory ||
        !inventory_apply(call->arena, topology, inventory, (Strings){0}, call->diagnostics))
        return NULL;
    return topology_settle(call->arena, topology, call->diagnostics);
}

// A converted file is the user's to correct, so it states every port as its own.
static void adopt_ports(Links *links) {
    EACH (link, *links)
        link->port_assigned[0] = link->port_assigned[1] = false;
}

static bool convert(Invocation *call, Topology *topology) {
    adopt_ports(&topology->links);
    adopt_ports(&topology->down_links);
    if (option_value(call, GRAPHML))
        return topology_write_graphml(&call->out, topology, call->diagnostics);
    if (option_value(call, DOT))
        return topology_write_dot(&call->out, topology, call->diagnostics);
    say_json(call, json_incref(topology_to_json(call->arena, topology)));
    return true;
}

static ExitStatus run_topology(Invocation *call) {
    int formats =
        !!option_value(call, JSON) + !!option_value(call, GRAPHML) + !!option_value(call, DOT);
    if (formats > 1) {
        report_error(call->diagnostics, (Place){0}, "choose one of --json, --graphml and --dot");
        return EXIT_BAD_INPUT;
    }
    Topology *topology = load(call);
    if (!topology || (formats && !convert(call, topology)))
        return failure_status(call);
    if (!formats)
        say_topology(call, topology);
    return EXIT_DONE;
}

const Command TOPOLOGY_COMMAND = {
    .name = "topology",
    .operand = "SOURCE",
    .usage = "[--json | --graphml | --dot] [--inventory FILE]",
    .summary = "Read or generate a network, and describe or convert it.",
    .details =
        "SOURCE is one of:\n"
        "  a file        node-link JSON, GraphML, GML, DOT, containerlab YAML, a CSV link list,\n"
        "                REPETITA, the P4 tutorials' topology.json, p4-utils' p4app.json, or\n"
        "                replies saved from ONOS or OpenDaylight\n"
        "  a controller  onos+http://HOST:8181 or odl+http://HOST:8181, also with https. The\n"
        "                login is P4SPAN_CONTROLLER_USER and P4SPAN_CONTROLLER_PASSWORD, or\n"
        "                the host's in ~/.netrc\n"
        "  a generator   clos:CORE,AGG,EDGE, fat-tree:K, leaf-spine:SPINES,LEAVES,\n"
        "                tree:DEPTH,BRANCHES or isp:SCALE",
    .example = "p4span topology fat-tree:4 --json",
    .options =
        {
            [JSON] = {"json", 0, NULL, "print node-link JSON, with every port"},
            [GRAPHML] = {"graphml", 0, NULL, "print GraphML"},
            [DOT] = {"dot", 0, NULL, "print DOT"},
            [INVENTORY] = {"inventory", 0, "FILE", "take roles and capacities from a CSV file"},
        },
    .run = run_topology,
};
