// Sends a packet through both networks, and judges what comes of it.
#pragma once

#include "verify/journey.h"

// `is_delivered` says whether it reached a host with the lab's program finished. Where a packet's
// fate allows the two networks' registers to differ, a new episode starts.
MUST_CHECK bool compare_packet(Lab *lab, const Course *course, P4Packet packet, bool *is_delivered);
// The bundle's first switch must drop the packet, and count it there.
MUST_CHECK bool expect_drop(Lab *lab, const Course *course, P4Packet packet, Counter counter);
