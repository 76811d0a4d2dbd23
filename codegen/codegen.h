// Writes each switch's P4 program and table entries.
#pragma once

#include "p4lib/entries.h"
#include "slicer/slicer.h"

// BMv2's ports have nine bits, and it drops on the last one.
enum { MAX_PORT = 510, NO_CPU_PORT = -1 };

// A program, with the entries for every switch that has their table. Switches with different base
// programs have different software, whose slicings agree in their segments and Cut.values.
typedef struct {
    const Slicing *slicing;
    P4Commands entries;
} Software;

typedef struct {
    const Software *software; // NULL for a node that runs no P4
    Bits held;
    bool is_ingress;
    Ints fabric_ports;     // ascending, none above MAX_PORT
    P4Commands forwarding; // entries for this switch alone
} SwitchSetup;

typedef struct {
    VEC(SwitchSetup) switches;
    int cpu_port;
    bool drop_unfinished;
} Deployment;

typedef struct {
    const char *name; // distinct and safe as a file name, without ".p4": "ingress-0-1", "transit"
    const char *text;
} SwitchProgram;

typedef struct {
    int program;         // an index into `programs`
    const char *entries; // NULL for a node that runs no P4
} SwitchCode;

// Where a carried value lies among the header's metadata bits, counted from the first on the wire.
typedef struct {
    CarriedValue value;
    int offset;
} HeaderField;

typedef struct {
    VEC(SwitchProgram) programs;
    SwitchCode *switches; // in the deployment's order
    bool is_inside_ip;
    int header_bytes; // the most that a frame grows by
    int bitmap_words, metadata_words;
    VEC(HeaderField) fields;
} Generated;

MUST_CHECK const Generated *codegen_generate(Arena *arena, const Deployment *deployment,
                                             Diagnostics *diagnostics);
