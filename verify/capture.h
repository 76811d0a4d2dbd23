// Packets from a pcap or pcapng file. libpcap is loaded by the first call.
#pragma once

#include "p4lib/interpreter.h"

enum { MAX_CAPTURED_PACKETS = 100000, MAX_CAPTURED_FRAME_BYTES = 16384 };

// Takes the first MAX_CAPTURED_PACKETS, with a warning if there are more. Bytes that the capture
// left off a frame become zeros.
MUST_CHECK bool capture_read(Arena *arena, const char *path, P4Packets *packets,
                             Diagnostics *diagnostics);
