// Sends a packet through both networks, and judges what comes of it.
#pragma once

#include "verify/journey.h"

// `is_delivered` says whether it reached a host with the program finished. Where a packet's fate
// allows the two networks' registers to differ, a new episode starts.
MUST_CHECK bool compare_packet(Lab *lab, const Course *course, P4Packet packet, bool *is_delivered);
// The bundle's first switch must drop the packet: it is forged, or the switch is not loaded.
MUST_CHECK bool expect_drop(Lab *lab, const Course *course, P4Packet packet);
