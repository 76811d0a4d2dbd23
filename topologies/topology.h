// A network of switches, and the ways to read or generate one.
#pragma once

#include "base/base.h"
#include "base/json.h"
#include "base/resources.h"

enum {
    MAX_SWITCHES = 1000000,
    MAX_LINKS = 1 << 20,
    MAX_ATTRIBUTES = 256,      // of one node, and of all links together
    MAX_FILE_VALUES = 8000000, // in a file, with all that defaults and empty cells add
};

static inline bool topology_fits(size_t nodes, size_t links, size_t values) {
    return nodes <= MAX_SWITCHES && links <= MAX_LINKS && values <= MAX_FILE_VALUES;
}

// A format and its arguments, for one that does not.
#define PAST_THE_LIMIT                                                                             \
    "the topology is past the limit of %d nodes, %d links or %d values", MAX_SWITCHES, MAX_LINKS,  \
        MAX_FILE_VALUES

typedef struct {
    const char *name, *value;
} NodeAttribute;

typedef struct {
    const char *id;
    const char *role;   // NULL if it has none
    Resources capacity; // what the topology states; the job's "capacity" gives the rest
    bool has_hosts;     // the topology shows hosts on it
    const char *label;  // NULL if it has none; labels may repeat
    bool has_position;
    double x, y; // longitude and latitude, where the position is on a map
    // A junction, or a device that runs no P4: it holds nothing, gets no program, and passes
    // frames as they are.
    bool is_passive;
    bool is_legacy;  // passive, but a real switch or router, which may forward only IP
    bool is_outside; // it belongs to another network, so only its own name selects it
    bool is_down;    // its links are among the topology's `down_links`
    Ints host_ports; // those that the topology gives for its hosts, ascending
    VEC(NodeAttribute) attributes; // those with no meaning of their own, for selectors
} Node;

// Links carry traffic both ways.
typedef struct {
    int ends[2];               // indices of nodes
    int ports[2];              // at each end
    bool port_assigned[2];     // the topology gave none, so p4span chose it
    double cost;               // from the first end to the second
    double reverse_cost;       // of the way back; 0 if that is the same
    const char *port_names[2]; // such as "swp1"; NULL where the topology gives none
} Link;

typedef VEC(Link) Links;

static inline double link_cost_from(const Link *link, int end) {
    return end && link->reverse_cost ? link->reverse_cost : link->cost;
}

typedef struct {
    VEC(Node) nodes;
    Links links;
    Links down_links; // no route takes these, but their ports are fabric ports
    Map node_by_id;
    int host_count, management_count; // these devices are not among the nodes
} Topology;

// Loads a generator ("fat-tree:8"), a controller's network ("onos+http://host:8181") or a file in
// any known format. One thread at a time may load GraphML or GML, since igraph's state is global.
MUST_CHECK Topology *topology_load(Arena *arena, const Files *files, const char *source,
                                   Place named_at, Diagnostics *diagnostics);
// Reads any of the JSON formats from a value inside a larger document.
MUST_CHECK Topology *topology_from_json(Arena *arena, const JsonDocument *document,
                                        const json_t *value, Diagnostics *diagnostics);
// Node-link JSON, which reads back as the same topology. The arena owns it.
json_t *topology_to_json(Arena *arena, const Topology *topology);

// A cable is already in a named port, so a program cannot use a number that was assigned to it.
MUST_CHECK bool topology_check_named_ports(const Topology *topology, Diagnostics *diagnostics);

// Appends the nodes that a selector names: an id, a label that only one node has, "*",
// "role:host-facing", "ATTRIBUTE:GLOB" or a glob. Returns NULL, or why it names none.
MUST_CHECK const char *topology_select(Arena *arena, const Topology *topology, const char *selector,
                                       Ints *nodes);
