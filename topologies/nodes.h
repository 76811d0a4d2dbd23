// What a node's attributes mean, whether they come from a topology, an inventory or a job.
#pragma once

#include "topologies/topology.h"

typedef enum { DEVICE_SWITCH, DEVICE_HOST, DEVICE_MANAGEMENT } DeviceKind;

// Accepts NULL.
DeviceKind device_kind(const char *role);

// The roles seen so far. Start with `Roles roles = {.arena = arena}`.
typedef struct {
    Arena *arena;
    Map seen, index_by_loose_name;
    Strings names;
} Roles;

// "role:edge" would pass over a switch whose role was typed as "Edge " without a word. Returns
// the error for such a role, and otherwise NULL. Accepts NULL.
const char *roles_add(Roles *roles, const char *role);

// What is wrong with `owner[key]`. There is no fault while `message` is NULL.
typedef struct {
    const char *message;
    const json_t *owner;
    const char *key;
} Fault;

// Sets what the record states and leaves the rest, so a later record overrides an earlier one.
// The node keeps no pointer into the record.
MUST_CHECK Fault node_describe(Arena *arena, Node *node, const json_t *record,
                               bool numbers_are_text);
// "stage" for the key "capacity_stage", also with '.', '-' or ' ' in place of '_', and otherwise
// NULL.
const char *capacity_resource(const char *key);

// The attribute in any letter case, as text; NULL if the node lacks it.
const char *node_attribute(Arena *arena, const Node *node, const char *name);
// Whether the attribute is one that p4span reads as true or false.
bool attribute_is_flag(const char *name);
