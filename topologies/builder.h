// What the parts of records_to_topology share: records.c adds nodes, links.c links, and ignored.c
// checks the attributes that neither reads.
#pragma once

#include "topologies/nodes.h"
#include "topologies/records.h"

// In place of a switch's index, for a device that is none.
enum { HOST = -1, MANAGEMENT = -2 };

typedef struct {
    Arena *arena, *scratch;
    const Records *records;
    Diagnostics *diagnostics;
    Topology *topology;
    Roles roles;
    Map record_by_id;
    int *node_of_record; // a switch's index, HOST or MANAGEMENT
} Builder;

static inline Place builder_place(const Builder *builder, const json_t *record, const char *key) {
    return builder->records->locate(builder->records->input, record, key);
}

#define REFUSE(builder, record, key, ...)                                                          \
    FAIL((builder)->diagnostics, builder_place(builder, record, key), __VA_ARGS__)

MUST_CHECK bool add_links(Builder *builder);
bool link_key_has_meaning(const char *key);

// These refuse an attribute that looks meant to count, and would not.
MUST_CHECK bool check_node_keys(const Builder *builder, const json_t *record);
MUST_CHECK bool check_link_keys(const Builder *builder);
