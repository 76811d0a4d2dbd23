// The memory that tables and state take on a switch built like Tofino.
#pragma once

#include "p4lib/p4lib.h"

// An SRAM block has 1,024 words of 128 bits, and a TCAM block 512 of 44.
typedef struct {
    double sram, tcam;
    double live_sram; // of `sram`, the blocks that packets update
    double alus;      // one for each register or meter
    double counters;
} Footprint;

static const Footprint STAGE_MEMORY = {
    .sram = 80, .tcam = 24, .live_sram = 35, .alus = 4, .counters = 4};

// The ways into a stage's memory. A table needs all of its own in each stage that it lies in.
typedef struct {
    int tables, ternary_tables;
    int hash_ways; // of exact keys: four in each of eight groups of 16 bytes
    int ternary_bytes;
    int hash_results; // 16 bits each
} Inputs;

enum { TABLES_PER_STAGE = 16 };
static const Inputs STAGE_INPUTS = {.tables = TABLES_PER_STAGE,
                                    .ternary_tables = 8,
                                    .hash_ways = 32,
                                    .ternary_bytes = 66,
                                    .hash_results = 6};

// a + factor * b
static inline Footprint footprint_add(Footprint a, double factor, Footprint b) {
    return (Footprint){a.sram + factor * b.sram, a.tcam + factor * b.tcam,
                       a.live_sram + factor * b.live_sram, a.alus + factor * b.alus,
                       a.counters + factor * b.counters};
}

// Of a table with its direct state, or of any other register, counter or meter.
Footprint footprint_of(const P4Decl *decl);
// What its key takes.
Inputs footprint_inputs(const P4Table *table);
