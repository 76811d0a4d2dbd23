// Joins the two directions of a link that a directed file lists apart.
#pragma once

#include "topologies/topology.h"

// For each arc, the index of the arc that is its way back, or -1. Ports may be NO_PORT.
int *directions_pair(Arena *arena, const Link *arcs, int count);
