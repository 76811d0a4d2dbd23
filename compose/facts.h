// What the selects on one way through a parser have shown of a packet's bits.
#pragma once

#include "p4lib/p4lib.h"

// Bits of the packet, from the start of its Ethernet header. There are none if `bits` is 0.
typedef struct {
    int start, bits;
} Window;

typedef struct Pattern Pattern;

// A zeroed one knows nothing. Copies share what they know.
typedef struct {
    const Pattern *matched, *missed;
} Facts;

typedef enum { MATCH_NEVER, MATCH_MAYBE, MATCH_ALWAYS } Verdict;

// The packets that a case of a select takes. `subjects` says where each subject lies, if known.
Pattern *pattern_of_case(Arena *arena, const Window *subjects, size_t count,
                         const P4SelectCase *item);
// It errs only towards MATCH_MAYBE.
Verdict facts_judge(Facts facts, const Pattern *pattern);
Facts facts_add(Arena *arena, Facts facts, const Pattern *pattern, bool matches);
