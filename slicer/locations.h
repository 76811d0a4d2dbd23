// The places where a program keeps values. Each is a tree, and data flow is between the leaves.
#pragma once

#include "slicer/cut.h"

typedef enum {
    STORAGE_PACKET,   // the program's headers
    STORAGE_STANDARD, // the architecture's metadata
    STORAGE_PRIVATE,  // the program's metadata and variables, which each switch starts afresh
    STORAGE_STATE,    // an extern instance, which outlasts the packet
} Storage;

typedef struct Location {
    const char *step;   // from the parent, ".ttl" or "[2]"; a root's name
    const P4Type *type; // NULL for a leaf that no variable stands for
    const P4Decl *decl; // of an extern instance
    Storage storage;
    bool is_validity;
    struct Location *parent;
    VEC(struct Location *) children; // a header's last one is its validity
    int first_leaf, leaf_count;
} Location;

typedef VEC(Location *) Locations;

// What the names in scope stand for, innermost first.
typedef struct Binding {
    const P4Decl *decl;
    Location *location; // NULL marks the start of a control's or parser's own names
    bool is_writable;
    int depth; // how many there are, with the outer ones
    const struct Binding *outer;
} Binding;

enum { MAX_LEAVES = 1 << 20 };

// Appends the new tree's leaves to `leaves`. Past MAX_LEAVES, trees are cut short.
Location *location_create(Arena *arena, Locations *leaves, const char *name, const P4Type *type,
                          Storage storage);
// The field of that name, or NULL.
Location *location_field(const Location *location, const char *name);
// The header's field of type bit<bits> that starts at that bit, or NULL.
const Location *location_field_at(const Location *header, int offset, int bits);
// The header that the location is or lies in, or NULL.
const Location *location_header(const Location *location);
bool location_contains(const Location *outer, const Location *inner);
// The steps from `ancestor` down to the location; from its root's name if that is NULL.
const char *location_path(Arena *arena, const Location *location, const Location *ancestor);
// How code in that scope names the location, or NULL if it cannot, or cannot write it.
const char *location_spell(Arena *arena, const Location *location, const Binding *scope,
                           bool to_write);
// Whether the innermost control has a variable, parameter or instance of that name.
bool scope_has_name(const Binding *scope, const char *name);
