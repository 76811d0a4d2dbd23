// The memory that tables and state take on a switch built like Tofino.
#pragma once

#include "p4lib/p4lib.h"

// An SRAM block has 1,024 words of 128 bits, and a TCAM block 512 of 44.
typedef struct {
    double sram, tcam;
} Footprint;

static const Footprint STAGE_MEMORY = {.sram = 80, .tcam = 24};

// Of a table, or of an instance of a register, counter or meter.
Footprint footprint_of(const P4Decl *decl);
