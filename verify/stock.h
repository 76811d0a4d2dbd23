// The packets to send.
#pragma once

#include "verify/lab.h"

// Generates them from the original programs and their entries, unless the user gave some. Those
// that need registers or meters to be set beforehand go to `primed`.
MUST_CHECK bool stock_gather(Lab *lab, const P4Packets *given, P4Packets *stock, P4Probes *primed);
// The packet as a host of that switch would send it.
P4Packet stock_from_host(const Lab *lab, int node, P4Packet packet);
