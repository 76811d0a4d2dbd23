// The packets to send.
#pragma once

#include "verify/lab.h"

typedef struct {
    P4Packets packets;
    P4Packets addressed; // of those, the first to match each forwarding entry
    P4Probes primed;     // others, that need registers or meters to be set beforehand
} Stock;

// Generates them from the original programs and their entries, unless the user gave some.
MUST_CHECK bool stock_gather(Lab *lab, const P4Packets *given, Stock *stock);
// The packet as a host of that switch would send it.
P4Packet stock_from_host(const Lab *lab, int node, P4Packet packet);
