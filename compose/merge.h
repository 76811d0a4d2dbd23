// What the steps of merging one service into one base share. They are listed in merge.c.
#pragma once

#include "compose/compose.h"
#include "compose/effects.h"
#include "compose/printer.h"
#include "p4lib/markers.h"

typedef struct {
    Outline outline;
    Tracer tracer;
    Printer printer;
} Side;

// Code between a `slice` or `auto` marker and its `end`.
typedef struct {
    P4Range range;
    Place place;
} Region;

typedef VEC(Region) Regions;

// A statement of the service that stays, or the condition of one.
typedef struct {
    BlockRole role;
    const P4Stmt *statement;
    const Region *region; // NULL if it is unmarked
    Effects effects;
} Kept;

// A field of the merged headers, and where it lies from the start of a service's header.
typedef struct {
    const char *header; // a path without its "hdr"
    const char *field;
    const P4Type *type;
    int start, bits;
} Cell;

// One way in which the merged parser may store a header of the service.
typedef struct {
    const char *key; // tells placements apart
    VEC(Cell) cells;
    const char *witness; // the last header that holds a part of it
    const P4Type *witness_type;
    bool is_own; // the witness is of the service's type, and holds all of it
    // The field of the service's metadata that says that the header is here. NULL if the witness's
    // validity says so.
    const char *flag;
    P4Range extracted_at; // in the base
} Placement;

// A header, stack or union in the service's headers.
typedef struct {
    const char *path;
    const P4Type *type;
    P4Range declared_at;
    VEC(Placement *) placements;
    Strings added_fields; // declarations for the merged headers: it, or what the base leaves of it
    Strings added_names;
    Strings parsed_after; // the base's headers that the parser may take before those
} Instance;

// What one way through the parser has found of the service's headers, latest first.
typedef struct Found {
    const Instance *instance;
    const Placement *placement;
    int start; // in bits from the Ethernet header; -1 if unknown
    const struct Found *earlier;
} Found;

// A parameter of the service's that is given one of its headers.
typedef struct {
    const P4Decl *parameter;
    Instance *instance;         // NULL if the parameter keeps its type
    const Placement *placement; // within the parameter, which then has the base's type
} Loan;

// Fields of a service that its bases treat differently. Every base is made to rewrite those, so
// that they travel in the header, or tie a segment, under all the bases alike.
typedef struct {
    PathSet used;             // some base uses it on every hop
    PathSet summed, unsummed; // under some base, a checksum follows a change to it; or none does
} Pins;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Side base, service;
    const char *prefix;     // of the names that merging adds
    bool is_generated;      // as the service says
    bool is_last;           // no service follows
    bool base_is_a_service; // so it needs no marker
    Place earlier_drop;     // where an earlier service drops, if one does
    const Pins *pins;
    Map taken_names;
    Strings notes;

    Regions regions;
    P4Markers spots;               // the base's `service` markers
    P4Markers declaration_markers; // the service's, each about the declaration after it
    int segment_offset;            // negative to follow on from the base's ids

    VEC(Kept) kept;
    Effects kept_effects[BLOCK_COUNT];
    bool runs[BLOCK_COUNT]; // the service's block has code that stays

    const char *metadata_field; // of the base's metadata, which holds the service's
    VEC(Instance) instances;
    VEC(Loan) loans;
    Strings added_types; // declarations of headers
    Strings flags;       // for the service's metadata
    VEC(SharedField) shared_fields;
} Merge;

#define REFUSE(merge, side, range, ...)                                                            \
    FAIL((merge)->diagnostics, p4_place((merge)->side.outline.program, range), __VA_ARGS__)
// Adds a second place to the refusal just made. Its value is false.
#define EXPLAIN(merge, side, range, ...)                                                           \
    (report_note((merge)->diagnostics, p4_place((merge)->side.outline.program, range),             \
                 __VA_ARGS__),                                                                     \
     false)

// `moved` gets where the base's tokens and the service's are in the result.
MUST_CHECK const P4Program *merge_run(Merge *merge, const P4Program *base, const Service *service,
                                      int *moved[2]);

// markers.c
MUST_CHECK bool read_markers(Merge *merge);
// The ids that the program's markers give to segments, ascending.
Ints list_segment_ids(Arena *arena, const P4Program *program);
// Leaves its first word as prose, and those of the comment's others of its kind.
void remove_marker(Printer *printer, const P4Marker *marker);

// selection.c
MUST_CHECK bool select_service_code(Merge *merge);
// The first access of that kind and path in the service's code that stays, or NULL.
const Access *find_kept(const Merge *merge, AccessKind kind, const char *path);
// pruning.c
MUST_CHECK bool remove_unused_declarations(Merge *merge);

// names.c
MUST_CHECK bool choose_names(Merge *merge);
// A name like `wanted` that neither program has, and that no earlier call gave.
const char *fresh_name(Merge *merge, const char *wanted);
// The same for the service's name, an underscore and `suffix`.
const char *prefixed_name(Merge *merge, const char *suffix);
const char *type_text(const Merge *merge, const Side *side, const P4Type *type);

// joint_parser.c
MUST_CHECK bool merge_parsers(Merge *merge);
// deparser.c
MUST_CHECK bool add_headers(Merge *merge);
// calls.c
MUST_CHECK bool call_service(Merge *merge);
// drops.c
// Makes the service's exits leave only the service, where code follows it.
MUST_CHECK bool confine_exits(Merge *merge, BlockRole role, bool is_followed);
// The first drop of the service's block that make_drops_final cannot reach, or NULL.
const Access *find_remote_drop(const Merge *merge, BlockRole role);
// Makes a region that has dropped the packet exit at its end.
void make_drops_final(Merge *merge, BlockRole role);

// instances.c
void list_instances(Merge *merge);
// The instance that a path is or lies in, or NULL.
Instance *instance_at(const Merge *merge, const char *path);
// The path that effects give to a header that is spelled like ".vlan[1]".
const char *header_path(Arena *arena, const char *header);
// Adds the instance to the merged headers as it is, unless that has been done.
Placement *own_placement(Merge *merge, Instance *instance);
// Appends a header's fields, the first of which lies at `start`.
void add_cells(Merge *merge, Placement *placement, const char *header, const P4Type *type,
               int start);
// Adds to the placement a new header for the instance's bits from `start` on.
void add_remainder(Merge *merge, Instance *instance, Placement *placement, int start);
// Makes the parser note in the service's metadata that the header has this placement.
void require_flag(Merge *merge, const Instance *instance, Placement *placement);
// `base` has the effects of each of the base's own blocks.
void find_pins(Merge *merge, const Effects *base, Pins *pins);
// Statements that make the pinned fields count as rewritten, for the block's `headers`.
const char *pin_statements(Merge *merge, const char *headers);
void list_shared_fields(Merge *merge);
