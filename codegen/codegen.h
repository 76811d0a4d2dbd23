// Writes each switch's P4 program and table entries.
#pragma once

#include "codegen/digest.h"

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
    ProgramSet left_out;   // of an ingress switch: the programs that it is not an ingress of
    Ints fabric_ports;     // ascending, none above MAX_PORT
    P4Commands forwarding; // entries for this switch alone
} SwitchSetup;

// Where a carried value lies among the header's metadata bits, counted from the first on the wire.
typedef struct {
    CarriedValue value;
    int offset;
} HeaderField;

typedef VEC(HeaderField) HeaderFields;

// A layout of the header, and the version that stands for it on the wire.
typedef struct {
    int version;
    Digest form; // of what the layout means, apart from its fields
    int metadata_words;
    HeaderFields fields;
} HeaderLayout;

typedef struct {
    VEC(SwitchSetup) switches;
    int cpu_port;
    // By Segment.program; may be empty for one program, whose id is then 1. A segment that follows
    // another program's must itself follow all that comes before that one.
    Ints program_ids;
    Bits required; // a packet that would reach a host with one of these unfinished is dropped
    // Optional. The header that the network has now, which is kept if it suits these switches and
    // has no more than `max_header_bytes`, where that is not 0.
    const HeaderLayout *previous;
    int max_header_bytes;
} Deployment;

typedef struct {
    const char *name; // distinct and safe as a file name, without ".p4": "ingress-0-1", "transit"
    const char *text;
    Strings registers; // by their control-plane names
} SwitchProgram;

typedef struct {
    int program;         // an index into `programs`
    const char *entries; // NULL for a node that runs no P4
    int twin; // the first switch with this program and these entries, which may be itself
} SwitchCode;

typedef struct {
    VEC(SwitchProgram) programs;
    SwitchCode *switches; // in the deployment's order
    bool is_inside_ip;
    int header_bytes; // the most that a frame grows by
    int bitmap_words, metadata_words;
    HeaderFields fields;
    int version;
    Digest form;             // as in a HeaderLayout
    Digest source;           // of the programs that the switches' were made from
    Digest unmarked;         // of their unmarked code, with its entries for all switches
    Digest *segment_digests; // by segment
    const struct Layout *layout;
} Generated;

MUST_CHECK const Generated *codegen_generate(Arena *arena, const Deployment *deployment,
                                             Diagnostics *diagnostics);

// Whether the header holds every value that a packet with these segments finished still needs. It
// does under the deployment's own switches, but maybe not where they mix with another's.
bool codegen_header_carries(const Generated *generated, Bits finished);
