// What a reader hands over: an object of attributes for each node and link, named as in node-link
// JSON. Their meaning and their checks are then the same for every format.
#pragma once

#include "topologies/topology.h"

static const char *const END_KEYS[] = {"source", "target"};
static const char *const PORT_KEYS[] = {"source_port", "target_port"};
static const char *const PORT_NAME_KEYS[] = {"source_port_name", "target_port_name"};
static const char *const ASSIGNED_KEYS[] = {"source_port_assigned", "target_port_assigned"};
static const char *const STATUS_KEYS[] = {"status", "state", "enabled"};

// A link record's attributes.
typedef struct {
    const json_t *record, *ends[2], *ports[2], *port_names[2], *assigned[2];
    const json_t *cost, *reverse_cost, *down, *statuses[COUNT_OF(STATUS_KEYS)];
} LinkFields;

// Finds them in a link of another shape, which saves copying each into a record.
typedef LinkFields LinkView(const json_t *link);

typedef struct {
    const json_t *nodes, *links; // arrays
    LinkView *view_link;         // NULL if the links are records
    size_t down_link_count;      // this many links, at the end of the list, are down
    bool is_directed;            // a link may be listed once per direction
    bool lists_cables;      // in a directed file, a link that is listed one way works both ways
    bool is_simple;         // the file says that no two links join the same nodes
    bool numbers_are_text;  // the format does not tell 5 from "5"
    bool is_discovered;     // by a controller, which may remember what is no longer so
    bool has_no_link_order; // tools reorder the links, which must not change the assigned ports
    // Where the input has a record or, if `key` is not NULL, that attribute. Called only to report.
    Place (*locate)(const void *input, const json_t *record, const char *key);
    const void *input;
} Records;

// The topology keeps no pointer into the records.
MUST_CHECK Topology *records_to_topology(Arena *arena, const Records *records,
                                         Diagnostics *diagnostics);
