// What the files that generate for Tofino share.
//
// A Tofino stage reads what earlier stages wrote, so each step of the header's handling that waits
// for another costs one. Guards therefore test the bitmap as it arrived, and egress, whose stages
// run beside those of ingress, updates it and takes the header off.
#pragma once

#include "codegen/rewrite.h"

// schedule.c
const char *tna_guard(const Rewrite *rewrite, int segment, const char *state);
// The tables that set the bits of the segments that ran, and the statements that apply them.
void tna_write_finishing(const Rewrite *rewrite, Code *tables, Code *statements);

// support.c
const char *tna_types(const Rewrite *rewrite);
const char *tna_ingress_control(const Rewrite *rewrite);
const char *tna_egress_control(const Rewrite *rewrite);
// Copies this switch's results into the header.
const char *tna_pack(const Rewrite *rewrite, const char *metadata);
