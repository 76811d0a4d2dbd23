// Running P4 in tests. Packets are written in hex, with spaces anywhere.
#pragma once

#include "p4lib/interpreter.h"
#include "tests/p4lib/reading.h"

// The parts of a small v1model program; any may be left out. Its header `h.data` has `fields`, or
// else the bytes a, b, c and d. Its metadata is `m`, and the standard metadata `s`.
typedef struct {
    const char *top, *fields, *metadata, *locals, *ingress, *egress, *entries;
} Sketch;

const P4Program *sketch_program(Sketch sketch);
P4Switch *sketch_switch(Sketch sketch);
P4Switch *make_switch(const P4Program *program, const char *entries);
MUST_CHECK bool try_load(P4Switch *device, const P4Program *program, const char *entries);

P4Packet packet_of(int port, const char *hex);
// What leaves, as "PORT:HEX" with a comma between packets. `run` may be NULL.
const char *outcome_of(P4Switch *device, const P4Run *run, P4Packet packet);
// The packet arrives on port 1. Spaces in `expected` do not count.
void assert_gives(P4Switch *device, const char *hex, const char *expected);
// The words of a counter's or register's cell. NULL if there is no such name or index.
const uint64_t *find_cell(const P4Switch *device, const char *name, uint64_t index);
uint64_t cell_of(const P4Switch *device, const char *name, uint64_t index);
