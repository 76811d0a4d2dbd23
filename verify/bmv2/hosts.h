// Hosts for a network, whose topology does not give their addresses.
#pragma once

#include "verify/verify.h"
#include "verify/wiring.h"

typedef struct {
    int node, port;
    uint64_t mac;
    uint32_t ip;
} Host;

typedef VEC(Host) Hosts;

// One on each host port to which a forwarding entry leads, with the addresses that the entry has,
// on each that the topology shows, and on each other switch where traffic starts or ends.
Hosts hosts_infer(Arena *arena, const NetworkUnderTest *network, const Wiring *wiring);
