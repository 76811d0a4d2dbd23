// Where a frame goes that leaves a switch's port.
#pragma once

#include "topologies/topology.h"

// The way from a port to the next switch, through any passive nodes.
typedef struct {
    int port, peer, peer_port;
    int routers; // the legacy nodes on the way
    double cost;
} Crossing;

typedef VEC(Crossing) Crossings;

typedef struct Wiring Wiring;

Wiring *wiring_create(Arena *arena, const Topology *topology);
// Ascending, with those of links that are down.
const Ints *wiring_fabric_ports(const Wiring *wiring, int node);
// A port has several if passive nodes lead to several switches, and none if its link is down.
const Crossings *wiring_crossings(Wiring *wiring, int node);
// The cheapest crossing between two switches, which must have one.
const Crossing *wiring_between(Wiring *wiring, int node, int peer);
