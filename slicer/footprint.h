// The memory that tables and state take on a switch built like Tofino.
#pragma once

#include "p4lib/p4lib.h"

// An SRAM block has 1,024 words of 128 bits, and a TCAM block 512 of 44.
typedef struct {
    double sram, tcam;
    double live_sram; // of `sram`, the blocks that packets update
    double alus;      // one for each register or meter
} Footprint;

static const Footprint STAGE_MEMORY = {.sram = 80, .tcam = 24, .live_sram = 35, .alus = 4};

// a + factor * b
static inline Footprint footprint_add(Footprint a, double factor, Footprint b) {
    return (Footprint){a.sram + factor * b.sram, a.tcam + factor * b.tcam,
                       a.live_sram + factor * b.live_sram, a.alus + factor * b.alus};
}

// Of a table with its direct state, or of any other register, counter or meter.
Footprint footprint_of(const P4Decl *decl);
