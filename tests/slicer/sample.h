// Small programs for tests: snippets that frame.p4 includes.
#pragma once

#include "slicer/slicer.h"
#include "tests/support/test.h"

#define SEGMENT(id, code) "\n// @!S," #id "!@\n" code "\n// @!E," #id "!@\n"

typedef struct {
    const char *top, *locals, *ingress, *egress;
    const char *change[4]; // in pairs: replaces the first text with the second in the frame
    bool is_tna;           // the frame is tna_frame.p4
    Between between;
} Sample;

const P4Program *sample_read(Sample sample);
// The sample must be valid P4. Returns NULL if the slicer refuses it.
const Slicing *sample_try_slice(Sample sample);
const Slicing *sample_slice(Sample sample);
