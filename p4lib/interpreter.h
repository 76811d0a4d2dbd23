// Executes a program on packets: v1model as BMv2's simple_switch does, and a subset of TNA.
#pragma once

#include "p4lib/entries.h"

typedef struct {
    int port;
    const uint8_t *bytes;
    size_t length;
} P4Packet;

typedef VEC(P4Packet) P4Packets;

// A program with its table entries, registers and counters.
typedef struct P4Switch P4Switch;

typedef enum {
    P4_EVENT_STATE,  // the parser entered the state `decl`
    P4_EVENT_BRANCH, // `statement`, an `if` or `switch`, took `arm`: 0 is `then`, or the first
                     // case; the number of cases if none fits
    P4_EVENT_LOOKUP, // the table `decl`, called `name`, matched `command`; or its own entry number
                     // `arm`; or nothing, with `arm` -1 and `command` NULL
    P4_EVENT_WRITE,  // `statement`, under an apply block, left `value` in the variable `name`
    P4_EVENT_DROP,   // `statement` marked the packet to be dropped
    P4_EVENT_STEP,   // `statement`, a call, `exit` or `return` in an apply block, starts
    P4_EVENT_COUNT,  // the counter `name` counted the packet at the index `arm`
} P4EventKind;

typedef struct {
    P4EventKind kind;
    const P4Decl *decl;
    const P4Stmt *statement;
    // Of a write: a path such as "hdr.ipv4.ttl" or "hdr.tag.isValid()", from the ingress control's
    // parameter or a variable's declaration, whatever parameters it was passed through. It lasts as
    // long as the switch.
    const char *name;
    P4Value value; // valid during the call
    int arm;
    const P4Command *command;
    // The innermost statement that is running in an apply block, or NULL. For an event in an
    // action, it is the one that applied the table.
    const P4Stmt *caller;
    bool is_marked; // it happens within one of the run's `marked` statements
} P4Event;

typedef VEC(P4Event) P4Events;

// State that might take many packets to build up: one field of all of a register's cells that no
// packet has written, or the colour that a meter gives.
typedef struct {
    const char *name; // of the register or meter, as the control plane knows it
    int word;         // where the field lies in a cell
    uint64_t value;
} P4Preset;

typedef VEC(P4Preset) P4Presets;

typedef struct {
    // Optional, by token: the statements that start there are marked, and so is all that they call.
    const bool *marked;
    bool skips_marked; // leave those out, except that their variables are declared
    // Stands in for forwarding entries. A packet that marked code does not drop in ingress goes to
    // `steered_port`, whatever unmarked code chose there. Any drop in egress still counts.
    bool is_steered;
    int steered_port;
    uint64_t timestamp; // microseconds, for the standard metadata's times
    uint64_t seed;      // `random` is a function of this, the words of its call and its bounds
    P4Presets presets;
    void (*observe)(void *context, const P4Event *event); // optional
    void *context;
} P4Run;

// Refuses a program whose architecture or features the interpreter lacks, by name.
MUST_CHECK P4Switch *p4_switch_create(Arena *arena, const P4Program *program,
                                      Diagnostics *diagnostics);
// Another switch with the same program and entries, and state as it was when they were loaded. It
// costs far less than creating one, whatever the sizes of the registers.
P4Switch *p4_switch_copy(Arena *arena, const P4Switch *original);
// Adds to the commands loaded before, and undoes what packets have done to the state. Other copies
// do not change. The commands must outlive the switch.
MUST_CHECK bool p4_switch_load(P4Switch *device, const P4Commands *commands,
                               Diagnostics *diagnostics);
// Appends the packets that leave, allocated in `arena`.
MUST_CHECK bool p4_switch_process(Arena *arena, P4Switch *device, P4Packet packet, const P4Run *run,
                                  P4Packets *out, Diagnostics *diagnostics);

// Every STATE, BRANCH and LOOKUP event that the switch has, once each, whether or not a packet can
// reach it. Only the run's `marked` is used.
P4Events p4_switch_coverable(Arena *arena, const P4Switch *device, const P4Run *run);

typedef struct {
    P4Packet packet;
    P4Presets presets; // that its run needs; mostly none
} P4Probe;

typedef VEC(P4Probe) P4Probes;

typedef struct {
    int port;
    size_t most;
    // Optional, and grows in the caller's arena: the entries of large tables that searches have
    // reached. They are not aimed at again.
    Map *reached;
} P4Search;

// Makes up at most `most` packets, of 60 bytes or more, that arrive on `port` and between them
// reach as many of the switch's parser states, branches and table entries as can be found. The same
// arguments give the same packets. It leaves the switch's state as it was.
MUST_CHECK bool p4_switch_explore(Arena *arena, const P4Switch *device, const P4Run *run,
                                  P4Search wanted, P4Probes *probes, Diagnostics *diagnostics);
