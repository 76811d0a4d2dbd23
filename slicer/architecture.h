// What the slicer must know of each P4 architecture.
#pragma once

#include "slicer/cut.h"

typedef enum {
    STAGE_PARSER,
    STAGE_VERIFY,
    STAGE_INGRESS,
    STAGE_EGRESS,
    STAGE_CHECKSUM,
    STAGE_DEPARSER,
    STAGE_COUNT,
} Stage;

// The blocks that a packet meets from a parser to a deparser. A stage that it lacks is NULL.
typedef struct {
    const P4Decl *at[STAGE_COUNT];
} Blocks;

enum { MOST_FIELDS = 3 };

// Strings name fields of the architecture's own metadata. A list ends early with NULL.
typedef struct {
    ArchitectureKind kind;
    const char *package;
    // `second` stays empty unless the packet is parsed again for egress.
    bool (*find_blocks)(const P4Program *program, Blocks *first, Blocks *second,
                        Diagnostics *diagnostics);
    const char *chosen_port;
    const char *drop_field; // a value that `drops` accepts drops the packet
    bool (*drops)(int64_t value);
    const char *ports[MOST_FIELDS];
    const char *group_fields[MOST_FIELDS]; // they make copies of the packet
    bool groups_override_drops;
    const char *bypass_field;   // it skips egress; may be NULL
    const char *resubmit_field; // always 0, since resubmitting is refused; may be NULL
    int port_metadata_bits;     // they come before the frame
} Architecture;

// Refuses a program for any other architecture, at `fallback` if it has no `main`.
MUST_CHECK const Architecture *architecture_of(const P4Program *program, Place fallback,
                                               Diagnostics *diagnostics);
