// Joins the two directions of a link that a file lists apart.
#pragma once

#include "topologies/topology.h"

// For each arc, the index of the arc that is its way back, or -1. Ports may be NO_PORT. In a file
// that is not directed, only arcs between the same two ports are one link.
int *directions_pair(Arena *arena, const Link *arcs, int count, bool is_directed);
