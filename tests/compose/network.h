// A bundle's switches, wired as the topology says, and jobs with several services.
#pragma once

#include "tests/compose/parts.h"
#include "verify/emulator.h"

typedef struct {
    const Outcome *outcome;
    const Emulator *emulator; // NULL for the interpreter
    void **devices;           // by node
} Network;

typedef struct {
    const char *way; // the switches that the packet crossed, with a space after each
    P4Packet packet; // as a host got it; `bytes` is NULL if none did
} Trip;

// Hosts are numbered as in the built-in bases' address plan: 0x0102 is host 2 of switch 1.
typedef struct {
    int from, to;
    int from_port, to_port; // of TCP
    uint8_t flags;
} TcpSegment;

enum { TCP_SYN = 0x02, TCP_ACK = 0x10 };

const Outcome *planned(const char *job);
const Outcome *planned_example(const char *name);
void assert_verifies(const Outcome *outcome, const Emulator *emulator);
Network network_of(const Outcome *outcome, const Emulator *emulator);
// Sends a TCP segment into the first host port of its sender's switch.
Trip send_tcp(const Network *network, TcpSegment segment);
// The checks of examples/router-firewall.
void check_firewall(const Emulator *emulator);

// The classifier and the firewall of the examples, over the built-in base or over the first.
const Composition *two_services(const char *builtin);
// A job for that, on the line a - b - c.
const char *two_services_job(const char *builtin);
