// The most of a program, by the cost of its pieces, that one switch can run for a packet.
#pragma once

#include "planner/model.h"

typedef struct Packer Packer;

typedef struct {
    double most; // a bound, which is the cost of `pieces` unless the search was cut short
    Bits pieces;
} Packing;

Packer *packer_create(Arena *arena, const Model *model);
// Of the unions of flanks that the switch can hold, and that have none of `left_out`.
Packing packer_fullest(Packer *packer, int node, Side side, Bits left_out);
