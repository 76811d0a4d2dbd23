// What verification knows of ports, Ethernet and IP.
#pragma once

#include "p4lib/interpreter.h"

// The value, if it is as wide as a port number; otherwise -1.
int port_in(P4Value value);

bool frames_equal(P4Packet a, P4Packet b);
bool frame_has_service_type(P4Packet frame);
P4Packet frame_with_service_type(Arena *arena, P4Packet frame);

bool frame_has_service_protocol(P4Packet frame);
// Where p4span's header starts, in a frame that has it.
size_t frame_header_offset(P4Packet frame);
// Whether it is IPv4 or IPv6 with the right version, lengths and header checksum, and may leave
// its link.
bool frame_is_routable(P4Packet frame);
// If its EtherType is that of IP, the frame with those put right and a TTL that lasts.
P4Packet frame_made_valid_ip(Arena *arena, P4Packet frame);
// The same, or any other frame, with the 1,500 bytes of payload that a host may send.
P4Packet frame_at_full_size(Arena *arena, P4Packet frame);
// Does what an IP router does. Returns false if that is to drop the frame.
MUST_CHECK bool frame_route(Arena *arena, P4Packet *frame);

// The frame with the other's destination MAC address and, with `also_ip`, its IP destination.
P4Packet frame_addressed_like(Arena *arena, P4Packet frame, P4Packet other, bool also_ip);
// An IP frame with its addresses and its TCP or UDP ports swapped. Other frames stay as they are.
P4Packet frame_answer(Arena *arena, P4Packet frame);
