// What a program's parser and deparser do to the bytes between switches.
#pragma once

#include "slicer/trace.h"

typedef struct {
    Ethernet ethernet;
    const Location *ethernet_header;
    bool *is_parsed; // by leaf: the parser fills it from the packet
    bool *is_sent;   // by leaf: the deparser emits it, in or after the Ethernet header
    bool *is_peeked; // by leaf: a lookahead sees its bytes
    // Where the deparser does not simply put back what the parser took; NULL if it does.
    const P4Expr *mismatch;
    // A step after which the packet may go to another switch without starting with its Ethernet
    // header, or NULL.
    const Step *unframing;
    P4Exprs cpu_ports; // constants that the program treats as only the CPU's port may be treated
} Wire;

// Refuses a program that leaves no place for the header between switches.
MUST_CHECK bool wire_describe(Arena *arena, const Trace *trace, Wire *wire,
                              Diagnostics *diagnostics);
