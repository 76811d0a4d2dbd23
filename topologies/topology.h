// A network of switches, and the ways to read or generate one.
#pragma once

#include "base/base.h"
#include "base/json.h"
#include "base/resources.h"

typedef struct {
    const char *id;
    const char *role;   // NULL if it has none
    Resources capacity; // what the topology states; the job's "capacity" gives the rest
    bool has_hosts;     // the topology shows hosts on it
} Node;

// Links carry traffic both ways.
typedef struct {
    int ends[2];           // indices of nodes
    int ports[2];          // at each end
    bool port_assigned[2]; // the topology gave none, so p4span chose it
    double cost;
} Link;

typedef struct {
    VEC(Node) nodes;
    VEC(Link) links;
    Map node_by_id;
} Topology;

// Loads a generator ("fat-tree:8") or a file in any known format.
MUST_CHECK Topology *topology_load(Arena *arena, const Files *files, const char *source,
                                   Place named_at, Diagnostics *diagnostics);
// Reads node-link JSON that is a value inside a larger document.
MUST_CHECK Topology *topology_from_json(Arena *arena, const JsonDocument *document,
                                        const json_t *value, Diagnostics *diagnostics);
// Node-link JSON, with every port. The arena owns it.
json_t *topology_to_json(Arena *arena, const Topology *topology);

// Appends the nodes that a selector names: an id, "role:NAME" or "*". Returns NULL, or why it
// names none, with the nearest id or role.
MUST_CHECK const char *topology_select(Arena *arena, const Topology *topology, const char *selector,
                                       Ints *nodes);
