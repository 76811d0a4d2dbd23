// Merges services into a base program, source to source. The result is an ordinary marked program
// whose places point into the users' own files. See docs/bases.md.
#pragma once

#include "p4lib/control_plane/names.h"
#include "p4lib/entries.h"

typedef VEC(const P4Program *) Programs;

typedef struct {
    const char *name; // any text; the names that merging adds are made from it
    const P4Program *program;
    bool is_generated; // so no note tells of the code that is left out
    // Its segments' ids get `segment_offset` added, in place of following on from those before
    // them. A base must then have none.
    bool has_offset;
    int segment_offset;
} Service;

typedef VEC(Service) Services;

// A table, action or extern of a service, by its control-plane names.
typedef struct {
    const P4Object *own;
    const P4Object *merged; // NULL if only code that is left out uses it
} MergedObject;

typedef struct {
    Ints segment_ids;   // in the merged program, ascending
    int segment_offset; // what was added to the service's own ids
    VEC(MergedObject) objects;
} MergedService;

// A field of the base, and the first bits of a service's headers that lie in it.
typedef struct {
    const char *path, *meaning;
} SharedField;

typedef struct {
    const P4Program *program;
    MergedService *services; // in the order given
    Strings notes;           // sentences on what was left out or renamed
    VEC(SharedField) shared_fields;
} Composition;

// Returns a composition for each base, in which the services run in order. They are made so that
// their slicings can agree. With no bases there is one, whose base is the first service.
MUST_CHECK const Composition *compose(Arena *arena, const Programs *bases, const Services *services,
                                      Diagnostics *diagnostics);

// Appends commands that were read against a service alone, as the merged program takes them.
// Returns how many it skipped because their target is left out.
size_t compose_commands(Arena *arena, const MergedService *service, const P4Commands *own,
                        P4Commands *merged);
// For a variable such as "hdr.ipv4.ttl": a text that is the same under every base.
const char *compose_meaning(const Composition *composition, const char *variable);
// Refuses a program that sends every packet back where it came from, as only a base can carry it.
MUST_CHECK bool compose_check_stands_alone(Arena *arena, const P4Program *program,
                                           Diagnostics *diagnostics);

// The shipped base of that name ("l2") for the program's architecture. The error for an
// unknown name has no place.
MUST_CHECK const P4Program *compose_builtin_base(Arena *arena, const char *name,
                                                 const P4Program *service,
                                                 Diagnostics *diagnostics);
