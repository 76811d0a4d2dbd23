// A network on its way from one plan to the next, in which each switch is still old or already new,
// and what becomes of a packet in it.
#pragma once

#include "job/rollout/release.h"
#include "verify/wiring.h"

typedef enum { AGE_OLD, AGE_NEW, AGES } Age;

typedef struct {
    bool is_absent, is_passive;
    Bits held;
    int admits; // as in a StoredSwitch
} Role;

typedef struct {
    const Job *job;
    const Generated *generated; // if NULL, its header is taken to carry whatever is needed
    const Release *releases[AGES];
    bool shares_layout;
    Bits edited;             // the segments whose code or entries change
    Bits edited_with_inputs; // those that must have the first switch's age
    // By node.
    Role *roles[AGES];
    Change *changes;
    bool *matters;   // its age can decide a packet's fate
    Ints *new_ports; // the fabric ports that the old switch takes for host ports
    Wiring *wiring;
} Transition;

const Transition *transition_create(Arena *arena, const Job *job, const Generated *generated,
                                    const Release *old, const Release *new);

// Which ends of a link are among their switch's `new_ports`.
typedef enum { LINK_KNOWN = 0, LINK_NEW_TO_SENDER = 1, LINK_NEW_TO_RECEIVER = 2 } LinkKind;

// The LinkKind of each cheapest link between two switches, as a set.
Bits transition_links(const Transition *transition, int sender, int receiver);

// A switch on a path, and the link that leads to it.
typedef struct {
    int node;
    LinkKind link;
} Hop;

typedef enum {
    FATE_UNSENT,
    FATE_TRAVELLING, // with the header
    FATE_SERVED,     // it has lost the header, with its program finished
    FATE_UNPROCESSED,
    FATE_DROPPED,
    FATE_REPEATED, // it is admitted a second time
    FATE_MISREAD,  // a value is lost, or passes between the old and the new code of its segments
} Fate;

// It has no padding, so it can be a map's key. A zeroed one is yet to be sent.
typedef struct {
    Bits finished;
    Bits edited_run[AGES]; // the edited segments that ran, by the age of their switch
    uint64_t first_ages;   // a set: the first switch's, or none if that does not matter
    uint32_t fate, age;    // the age is that of the last switch
} Probe;

// For a packet of the traffic of the program with that id.
Probe probe_hop(const Transition *transition, int program_id, Probe probe, Hop hop, Age age);
Fate probe_leave(const Transition *transition, int program_id, Probe probe);

// A path that one of the two plans does not serve is owed nothing, but never may be misread.
static inline bool fate_is_safe(Fate fate, bool is_owed) {
    return fate == FATE_SERVED || (!is_owed && fate != FATE_MISREAD);
}
