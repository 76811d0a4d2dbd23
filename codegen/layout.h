// Where the carried values lie in the header.
#pragma once

#include "codegen/programs.h"
#include "slicer/cut.h"

enum { WORD_BITS = 32 };

typedef struct {
    int offset;       // among the metadata bits; NONE if the value never crosses a link
    bool shares_bits; // with a value that is never live on the same link
} Slot;

typedef struct Layout {
    const Cut *cut;
    Slot *slots; // by value
    HeaderLayout header;
    int bitmap_words, header_bytes;
} Layout;

// The size of the containers that hold a value of that many bits on Tofino.
static inline int container_bits(int bits) {
    return bits <= 8 ? 8 : bits <= 16 ? 16 : WORD_BITS;
}

// The segments that run on a switch, of those that it holds.
Bits runnable_segments(const Segments *segments, Bits held, bool is_first);

// Two values share bits unless a packet could need both on one link. That holds for any order of
// the deployment's switches, so a packet that strays from the job's paths is still read right.
// The deployment's previous layout is kept if that holds of it too.
MUST_CHECK bool layout_plan(Arena *arena, const Slicing *slicing, const Deployment *deployment,
                            bool keeps_values_apart, Layout *layout, Diagnostics *diagnostics);
