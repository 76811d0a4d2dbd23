// The two networks side by side, and what has been found so far. Functions that return bool
// return false to end the comparison: the lab then has a failure or its diagnostics an error.
#pragma once

#include "verify/coverage.h"
#include "verify/emulator.h"
#include "verify/outline.h"
#include "verify/wiring.h"

typedef enum { REFERENCE, BUNDLE, SIDES } Side;

enum { UNSTEERED = -1 };

// A program with its entries.
typedef struct Image {
    const Outline *outline;
    const struct Image *common; // with the entries that all its switches start with
    P4Commands commands;        // that follow those
    Ints ports;                 // the numbers in the keys of all its entries that may be ports
    P4Switch *blank, *loaded;   // without and with the entries; packets go through copies
} Image;

// What switches have in common that are alike in everything but their neighbours.
typedef struct {
    const Image *images[SIDES];
    int index, node; // the first such switch
    int kind;        // shared by setups that differ only in ports and forwarding entries
    bool is_ingress;
    bool has_exact_lab_routes; // in the bundle, line for line, and no others in their tables
    // One that the topology shows, a few that its entries match, and the lowest.
    Ints host_ports;
} Setup;

// A running switch.
typedef struct {
    P4Switch *interpreted;
    RealSwitch *real; // NULL without an emulator
} Device;

// The part of a packet's way on which it meets one switch.
typedef struct {
    Side side;
    int node;
    int steered_port; // or UNSTEERED
    Bits skipped;     // the segments that the reference leaves out
    bool is_unloaded; // the switch has none of its entries
} Stop;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const NetworkUnderTest *network;
    const Emulator *emulator;
    Routes *routes;                  // of all the traffic
    const ProgramUnderTest *program; // the one whose traffic is being sent
    Wiring *wiring;
    Setup **setup_of; // by node; NULL for one that runs no P4
    VEC(Setup *) setups;
    Bits all_segments;
    Bits empty_segments; // those without statements, which are finished anywhere

    // Switches keep their state for an episode.
    Arena *episode;
    VEC(Device) devices;
    Map device_index;
    P4Presets presets; // on every switch of both networks
    // A packet has been lost in it, perhaps after passing more unmarked registers in the bundle.
    bool has_loss;
    int state_holder[MAX_SEGMENTS]; // the node on which each segment has run in it, or -1

    // The one part of the program, short of all or none, that an emulator has had to compile.
    Bits emulated_part;

    Map choice_index; // for lab_tokens_of
    VEC(const bool *) choices;

    Goals goals;
    Bits segments_run[SIDES];
    Verification result;
} Lab;

MUST_CHECK bool lab_open(Lab *lab);
// Puts every switch back in its initial state.
void lab_reset(Lab *lab);

// The switch in the current episode, which is started if need be.
MUST_CHECK bool lab_device(Lab *lab, const Stop *stop, Device *device);

// As outline_tokens_of, but worked out once.
const bool *lab_tokens_of(Lab *lab, const Outline *outline, Bits segments);

// Records a failure, and returns false.
bool lab_fail(Lab *lab, Verdict verdict, const char *format, ...) PRINTF_LIKE(3);
const char *lab_name(const Lab *lab, int node);
// "a > b > c".
const char *lab_path_name(const Lab *lab, const Ints *nodes);
// `wanted` if that is one of the switch's host ports, or else the next that is.
int lab_host_port(const Lab *lab, int node, int wanted);
static inline int lab_usual_port(const Lab *lab, int node) {
    return lab->setup_of[node]->host_ports.at[0];
}

// The segments that are finished as soon as the switch admits a packet.
static inline Bits lab_waived(const Lab *lab, int node) {
    return lab->network->switches[node].waived;
}

// The segments that are finished once the bundle's switch has seen a packet.
Bits lab_finished(const Lab *lab, int node, Bits before);
