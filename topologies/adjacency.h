// A topology's links by node, without self-loops and with only the cheapest of parallel links in
// each direction.
#pragma once

#include "topologies/topology.h"

typedef struct {
    const Topology *topology;
    int node_count;
    // The neighbours of a node are at first_arc[node] <= arc < first_arc[node + 1].
    int *first_arc, *neighbour;
    double *cost, *reverse_cost; // to the neighbour, and from it
    bool costs_are_equal;
} Adjacency;

#define EACH_ARC(arc, adjacency, node)                                                             \
    for (int(arc) = (adjacency)->first_arc[node], arc##_end = (adjacency)->first_arc[(node) + 1];  \
         (arc) < arc##_end; (arc)++)

Adjacency adjacency_create(Arena *arena, const Topology *topology);
// Whether a link joins the two nodes, or a row of links with only passive nodes between them.
bool adjacency_joins(Arena *arena, const Adjacency *adjacency, int from, int to);
// The same links that a router searches.
struct Router;
const Adjacency *router_adjacency(const struct Router *router);
