// Digests, which tell whether a text or a piece of code has changed between two plans. Plans store
// them, so they must be the same on every machine and in every release.
#pragma once

#include "p4lib/entries.h"
#include "slicer/slicer.h"

typedef uint64_t Digest;

// Each returns the digest of what `digest` stands for, followed by more. Start from 0.
Digest digest_number(Digest digest, uint64_t number);
Digest digest_set(Digest digest, Bits set);
Digest digest_text(Digest digest, const char *text);

// Of the program's tokens, so that comments and layout do not count.
Digest digest_program(const P4Program *program);
// Of a segment's statements, the actions, tables and constants that they use, and their entries.
Digest digest_segment(Arena *arena, const Slicing *slicing, const P4Commands *entries, int segment);
// The same of the code outside the segments.
Digest digest_unmarked(Arena *arena, const Slicing *slicing, const P4Commands *entries);
