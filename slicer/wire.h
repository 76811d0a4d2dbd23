// What a program's parser and deparser do to the bytes between switches.
#pragma once

#include "slicer/trace.h"

typedef struct {
    Ethernet ethernet;
    bool *is_parsed; // by leaf: the parser fills it from the packet
    bool *is_sent;   // by leaf: the deparser emits it, in or after the Ethernet header
    bool *is_peeked; // by leaf: a lookahead sees its bytes
    // Where the deparser does not simply put back what the parser took; NULL if it does.
    const P4Expr *mismatch;
} Wire;

// Refuses a program that leaves no place for the header between switches.
MUST_CHECK bool wire_describe(Arena *arena, const Trace *trace, Wire *wire,
                              Diagnostics *diagnostics);
