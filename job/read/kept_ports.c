#include "job/read/kept_ports.h"

#include "topologies/ports.h"

enum { NONE = -1 };

typedef struct {
    Arena *arena;
    Topology *topology;
    Map taken;
    // The links, up or down, by their ends.
    Map ends_index;
    VEC(VEC(Link *)) by_ends;
    Links lost;
} Keeper;

static bool is_free(const Keeper *keeper, int node, int port) {
    return ports_user(&keeper->taken, node, port) < 0;
}

static void take(Keeper *keeper, int node, int port) {
    ports_take(keeper->arena, &keeper->taken, node, port, 0);
}

static int index_of_ends(Keeper *keeper, const Link *link) {
    int key[] = {MIN(link->ends[0], link->ends[1]), MAX(link->ends[0], link->ends[1])};
    int fresh = (int)keeper->by_ends.count;
    int index = map_intern(keeper->arena, &keeper->ends_index, key, sizeof key, fresh);
    if (index == fresh)
        PUSH(keeper->arena, &keeper->by_ends, {0});
    return index;
}

// Takes the ports that the topology gives, and forgets the others.
static void survey_links(Keeper *keeper, Links *links) {
    EACH (link, *links) {
        for (int end = 0; end < 2; end++) {
            if (link->port_assigned[end])
                link->ports[end] = NO_PORT;
            else
                take(keeper, link->ends[end], link->ports[end]);
        }
        int index = index_of_ends(keeper, link);
        PUSH(keeper->arena, &keeper->by_ends.at[index], link);
    }
}

static bool could_be(const Keeper *keeper, const Link *link, const Link *stored) {
    for (int end = 0; end < 2; end++) {
        int port = stored->ports[link->ends[end] != stored->ends[0]];
        if (link->ports[end] == NO_PORT ? !is_free(keeper, link->ends[end], port)
                                        : link->ports[end] != port)
            return false;
    }
    return true;
}

static bool match_link(Keeper *keeper, const Link *stored) {
    int index = index_of_ends(keeper, stored);
    EACH (candidate, keeper->by_ends.at[index]) {
        Link *link = *candidate;
        if (!could_be(keeper, link, stored))
            continue;
        for (int end = 0; end < 2; end++) {
            link->ports[end] = stored->ports[link->ends[end] != stored->ends[0]];
            take(keeper, link->ends[end], link->ports[end]);
        }
        return true;
    }
    return false;
}

static int add_stand_in(Keeper *keeper, const char *id) {
    Topology *topology = keeper->topology;
    int fresh = (int)topology->nodes.count;
    int node = map_intern_name(keeper->arena, &topology->node_by_id, id, fresh);
    if (node == fresh)
        PUSH(keeper->arena, &topology->nodes,
             (Node){.id = id, .is_passive = true, .is_outside = true, .is_down = true});
    return node;
}

static void keep_port(Keeper *keeper, int node, const StoredPort *port) {
    int peer = map_get_name(&keeper->topology->node_by_id, port->peer);
    Link link = {.ends = {node, peer}, .ports = {port->port, port->peer_port}, .cost = 1};
    if ((peer != NONE && match_link(keeper, &link)) || !is_free(keeper, node, port->port))
        return;
    if (peer == NONE)
        link.ends[1] = add_stand_in(keeper, port->peer);
    else if (!is_free(keeper, peer, port->peer_port))
        link.ends[1] =
            add_stand_in(keeper, string_format(keeper->arena, "%s (former)", port->peer));
    take(keeper, node, port->port);
    take(keeper, link.ends[1], port->peer_port);
    PUSH(keeper->arena, &keeper->lost, link);
}

// A lost link to a gateway is not kept: if the gateway has moved, it would seem to join two
// switches.
static void keep_gateway(Keeper *keeper, int node, const StoredPort *port) {
    int peer = map_get_name(&keeper->topology->node_by_id, port->peer);
    if (peer != NONE)
        match_link(keeper, &(Link){.ends = {node, peer}, .ports = {port->port, port->peer_port}});
    take(keeper, node, port->port);
}

void keep_ports(Arena *arena, const StoredPlan *plan, Topology *topology) {
    if (!plan->has_code)
        return;
    Keeper keeper = {.arena = arena, .topology = topology};
    int count = (int)topology->nodes.count;
    for (int node = 0; node < count; node++)
        EACH (port, topology->nodes.at[node].host_ports)
            take(&keeper, node, *port);
    survey_links(&keeper, &topology->links);
    survey_links(&keeper, &topology->down_links);
    for (int node = 0; node < count; node++) {
        const StoredSwitch *stored = stored_switch(plan, topology->nodes.at[node].id);
        for (size_t i = 0; stored && i < stored->ports.count; i++)
            keep_port(&keeper, node, &stored->ports.at[i]);
        for (size_t i = 0; stored && i < stored->gateways.count; i++)
            keep_gateway(&keeper, node, &stored->gateways.at[i]);
    }
    EACH (link, keeper.lost)
        PUSH(arena, &topology->down_links, *link);
    ports_assign(arena, topology, &keeper.taken);
}
