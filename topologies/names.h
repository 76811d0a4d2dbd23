// What a switch is called in text for people. JSON and file names keep to ids.
#pragma once

#include "topologies/topology.h"

// "Aragon (6)" where the id is only a number and there is a label, which may be NULL; else the id.
const char *labelled_name(Arena *arena, const char *id, const char *label);
const char *switch_name(Arena *arena, const Topology *topology, int node);
// "a > b", and "a > b > c".
const char *pair_name(Arena *arena, const Topology *topology, int from, int to);
const char *path_name(Arena *arena, const Topology *topology, const Ints *path);
