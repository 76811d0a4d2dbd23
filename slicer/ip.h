// Where IPv4 and IPv6 headers have their fields.
#pragma once

typedef struct {
    int offset, bits; // from the header's first bit; no bits if it lacks the field
} IpField;

typedef struct {
    const char *name;
    int ether_type, bytes;
    IpField traffic_class, length, ttl, protocol, checksum, source, destination;
} IpVersion;

enum { MOST_IP_BYTES = 40 };

static const IpVersion IP_VERSIONS[] = {
    {"ipv4", 0x0800, 20, {8, 8}, {16, 16}, {64, 8}, {72, 8}, {80, 16}, {96, 32}, {128, 32}},
    {"ipv6", 0x86DD, 40, {4, 8}, {32, 16}, {56, 8}, {48, 8}, {0, 0}, {64, 128}, {192, 128}},
};
