// Packets from a pcap or pcapng file. libpcap is loaded by the first call.
#pragma once

#include "p4lib/interpreter.h"

enum {
    MAX_CAPTURED_PACKETS = 1000000,
    MAX_CAPTURED_BYTES = 1 << 30,
    MAX_CAPTURED_FRAME_BYTES = 16384
};

// Bytes that the capture left off a frame become zeros.
MUST_CHECK bool capture_read(Arena *arena, const char *path, P4Packets *packets,
                             Diagnostics *diagnostics);
