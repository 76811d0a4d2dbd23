#include "verify/wiring.h"

#include "topologies/gateways.h"

typedef struct {
    Ints fabric_ports;
    Crossings links; // each to the next node, of any kind
    Crossings crossings;
    int searched_in; // the last search that came here
} WiredNode;

struct Wiring {
    Arena *arena;
    const Topology *topology;
    const bool *gateways;
    WiredNode *nodes;
    int searches;
    Crossings queue;
};

static void add_link(Wiring *wiring, const Link *link, bool is_up) {
    if (is_gateway_link(wiring->gateways, link))
        return;
    for (int end = 0; end < 2; end++) {
        WiredNode *node = &wiring->nodes[link->ends[end]];
        PUSH(wiring->arena, &node->fabric_ports, link->ports[end]);
        if (is_up)
            PUSH(wiring->arena, &node->links,
                 (Crossing){link->ports[end], link->ends[!end], link->ports[!end], 0,
                            link_cost_from(link, end)});
    }
}

Wiring *wiring_create(Arena *arena, const Topology *topology) {
    Wiring *wiring = NEW(arena, Wiring);
    *wiring = (Wiring){.arena = arena,
                       .topology = topology,
                       .gateways = gateways_find(arena, topology),
                       .nodes = NEW_ARRAY(arena, WiredNode, topology->nodes.count)};
    EACH (link, topology->links)
        add_link(wiring, link, true);
    EACH (link, topology->down_links)
        add_link(wiring, link, false);
    for (size_t node = 0; node < topology->nodes.count; node++)
        ints_sort_unique(&wiring->nodes[node].fabric_ports);
    return wiring;
}

const Ints *wiring_fabric_ports(const Wiring *wiring, int node) {
    return &wiring->nodes[node].fabric_ports;
}

// Breadth first through the passive nodes behind one link.
static void follow_link(Wiring *wiring, int node, Crossing link) {
    Crossings *queue = &wiring->queue;
    int search = wiring->nodes[node].searched_in = ++wiring->searches;
    queue->count = 0;
    PUSH(wiring->arena, queue, link);
    for (size_t i = 0; i < queue->count; i++) {
        Crossing way = queue->at[i];
        const Node *reached = &wiring->topology->nodes.at[way.peer];
        if (i && wiring->nodes[way.peer].searched_in == search)
            continue;
        wiring->nodes[way.peer].searched_in = search;
        if (!reached->is_passive) {
            PUSH(wiring->arena, &wiring->nodes[node].crossings, way);
            continue;
        }
        EACH (next, wiring->nodes[way.peer].links)
            PUSH(wiring->arena, queue,
                 (Crossing){way.port, next->peer, next->peer_port, way.routers + reached->is_legacy,
                            way.cost + next->cost});
    }
}

const Crossings *wiring_crossings(Wiring *wiring, int node) {
    if (!wiring->nodes[node].crossings.count)
        EACH (link, wiring->nodes[node].links)
            follow_link(wiring, node, *link);
    return &wiring->nodes[node].crossings;
}

const Crossing *wiring_between(Wiring *wiring, int node, int peer) {
    const Crossings *crossings = wiring_crossings(wiring, node);
    const Crossing *cheapest = NULL;
    EACH (crossing, *crossings)
        if (crossing->peer == peer && (!cheapest || crossing->cost < cheapest->cost))
            cheapest = crossing;
    return cheapest;
}
