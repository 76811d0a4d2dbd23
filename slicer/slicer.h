// Cuts a marked P4 program into segments, and works out what passes between them.
#pragma once

#include "base/segment.h"
#include "p4lib/p4lib.h"

// Why a segment comes after another.
typedef struct {
    int after;          // the other's index
    bool is_declared;   // by a marker; otherwise the slicer added it
    const char *reason; // for one that was added: "reads meta.class, which segment 0 writes"
} Dependency;

// What code needs of a pipeline built like Tofino's. A unit of memory is one stage's.
typedef struct {
    int stages;
    double memory;
} Estimate;

// What handling the header takes on each switch, besides its segments.
static const Estimate HEADER_HANDLING = {.stages = 1, .memory = 0.25};

// What the slicer found out about a segment, for people to read.
typedef struct {
    Strings reads, writes, tables, state;
    VEC(Dependency) dependencies;
    Estimate estimate;
    const Diagnostic *tie; // what ties it to the first switch, and the fix; NULL if nothing does
} SegmentFacts;

// A value that travels in the header if a link lies between where it is made and where it is used.
typedef struct {
    const char *name;
    int bits;
    bool from_first_switch; // it starts as the value that the first switch saw
    Bits writers, readers;
} CarriedValue;

static inline bool stays_in_segment(const CarriedValue *value) {
    return !value->from_first_switch && bits_count(value->writers | value->readers) == 1;
}

// A table whose entries count only where a packet enters the network: it lies in a tied segment,
// or it is unmarked and only marked code uses its result.
typedef struct {
    const P4Decl *decl;
    Place place;   // where it is applied
    Bits segments; // that depend on it
    int port_key;  // the index of the ingress port among an entry's keys, or -1
} EntryTable;

typedef enum { ARCHITECTURE_V1MODEL, ARCHITECTURE_TNA } ArchitectureKind;

typedef struct {
    const P4Program *program;
    ArchitectureKind architecture;
    Segments segments;   // empty for a program without markers
    SegmentFacts *facts; // by segment
    Bits estimated;      // the segments that have no resource marker, and so need their estimate
    Estimate unsliced;   // of all the marked code on one switch
    VEC(CarriedValue) carried;
    VEC(EntryTable) entry_tables;
    Bits dropping, changing; // the segments that can drop packets, and change them
    const struct Cut *cut;   // how to rewrite the program: see slicer/cut.h
} Slicing;

// What lies between the switches.
typedef enum { BETWEEN_LINKS, BETWEEN_ROUTERS } Between;

// Refuses a program that cannot be distributed correctly, with the lines at fault.
MUST_CHECK const Slicing *slicer_slice_across(Arena *arena, const P4Program *program,
                                              Between between, Diagnostics *diagnostics);

MUST_CHECK static inline const Slicing *slicer_slice(Arena *arena, const P4Program *program,
                                                     Diagnostics *diagnostics) {
    return slicer_slice_across(arena, program, BETWEEN_LINKS, diagnostics);
}
