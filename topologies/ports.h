// Which ports are taken, and the choice of those that a topology leaves out.
#pragma once

#include "topologies/topology.h"

enum { NO_PORT = -1 };

// Notes in `taken` that `user` has the port. Returns the first user to have it.
int ports_take(Arena *arena, Map *taken, int node, int port, int user);
// The first user to have the port, or -1.
int ports_user(const Map *taken, int node, int port);
// The number in a name such as "swp49", "e1-3" or "s1-eth2", or NO_PORT.
int ports_number_in_name(const char *name);
// If any port is left to assign, sorts the links by their earlier end, and then by the later one.
// Parallel links keep their order.
void ports_sort_links(Arena *scratch, Links *links);
// Replaces each NO_PORT, in link order, with its switch's lowest free port from 1.
void ports_assign(Arena *arena, Topology *topology, const Map *taken);
