#include "codegen/layout.h"

#include <stdlib.h>

enum {
    FIXED_BYTES = 6,        // the added EtherType, version, program id and the two counts
    MAX_HEADER_BYTES = 500, // BMv2 lets a packet grow by 512 bytes at most
    MAX_BITMAPS = 4096,     // past this many, values do not share bits
};

typedef struct {
    VEC(Bits) sets;
    Map seen;
} BitsSet;

static void add_set(Arena *arena, BitsSet *all, Bits set) {
    int next = (int)all->sets.count;
    if (map_intern(arena, &all->seen, &set, sizeof set, next) == next)
        PUSH(arena, &all->sets, set);
}

Bits runnable_segments(const Segments *segments, Bits held, bool is_first) {
    EACH_BIT (index, held)
        if (segments->at[index].first_switch_only && !is_first)
            held &= ~bit(index);
    return held;
}

// The bitmaps that a link can carry. Returns false if there are too many to list.
static bool list_bitmaps(Arena *arena, const Segments *segments, const Deployment *deployment,
                         BitsSet *bitmaps) {
    BitsSet holdings = {0};
    EACH (setup, deployment->switches) {
        add_set(arena, &holdings, runnable_segments(segments, setup->held, false));
        if (setup->is_ingress)
            add_set(arena, bitmaps, segments_run(segments, setup->held, 0));
    }
    for (size_t i = 0; i < bitmaps->sets.count && bitmaps->sets.count <= MAX_BITMAPS; i++)
        EACH (held, holdings.sets)
            add_set(arena, bitmaps, segments_run(segments, *held, bitmaps->sets.at[i]));
    return bitmaps->sets.count <= MAX_BITMAPS;
}

static bool is_live(const CarriedValue *value, Bits finished) {
    return (value->from_first_switch || (value->writers & finished)) &&
           !bits_include(finished, value->readers);
}

typedef struct {
    int value, bits;
    uint64_t live_on[MAX_BITMAPS / 64]; // by bitmap
} Candidate;

static bool interfere(const Candidate *a, const Candidate *b) {
    for (size_t i = 0; i < COUNT_OF(a->live_on); i++)
        if (a->live_on[i] & b->live_on[i])
            return true;
    return false;
}

static int compare_widest_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->bits != b->bits ? b->bits - a->bits : a->value - b->value;
}

static bool overlaps(const Slot *slots, const Candidate *a, const Candidate *b) {
    return slots[a->value].offset < slots[b->value].offset + b->bits &&
           slots[b->value].offset < slots[a->value].offset + a->bits;
}

// First fit, after the candidates before it. Returns where it ends.
static int place(Slot *slots, const Candidate *first, const Candidate *candidate) {
    Slot *slot = &slots[candidate->value];
    slot->offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (const Candidate *other = first; other < candidate; other++) {
            if (overlaps(slots, other, candidate) && interfere(other, candidate)) {
                slot->offset = slots[other->value].offset + other->bits;
                moved = true;
            }
        }
    }
    for (const Candidate *other = first; other < candidate; other++)
        if (overlaps(slots, other, candidate))
            slot->shares_bits = slots[other->value].shares_bits = true;
    return slot->offset + candidate->bits;
}

// Values that share bits need tests to pack and unpack, so they share only if that saves a word.
static void spread_out(Slot *slots, const Candidate *candidates, size_t count, int words) {
    int bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += candidates[i].bits;
    for (size_t i = count; i-- > 0 && bits <= words * WORD_BITS;) {
        bits -= candidates[i].bits;
        slots[candidates[i].value] = (Slot){bits, false};
    }
}

static int words_for(int bits) {
    return (bits + WORD_BITS - 1) / WORD_BITS;
}

// In order, each at the end of its own containers. Returns the words that they take.
static int place_apart(Slot *slots, const Candidate *candidates, size_t count) {
    int end = 0;
    for (size_t i = 0; i < count; i++) {
        int container = container_bits(candidates[i].bits);
        end += (candidates[i].bits + container - 1) / container * container;
        slots[candidates[i].value].offset = end - candidates[i].bits;
    }
    return words_for(end);
}

// Returns the words that the values take in all.
static int pack_values(Arena *arena, const Slicing *slicing, const Deployment *deployment,
                       bool keeps_values_apart, Slot *slots) {
    const Cut *cut = slicing->cut;
    BitsSet bitmaps = {0};
    bool is_listed = list_bitmaps(arena, &slicing->segments, deployment, &bitmaps);
    VEC(Candidate) candidates = {0};
    for (int value = 0; value < (int)cut->values.count; value++) {
        Candidate candidate = {value, cut->values.at[value].bits, {!is_listed}};
        for (size_t i = 0; is_listed && i < bitmaps.sets.count; i++)
            if (is_live(&cut->values.at[value], bitmaps.sets.at[i]))
                candidate.live_on[i / 64] |= (uint64_t)1 << (i % 64);
        slots[value].offset = NONE;
        if (interfere(&candidate, &candidate))
            PUSH(arena, &candidates, candidate);
    }
    if (keeps_values_apart)
        return place_apart(slots, candidates.at, candidates.count);
    if (candidates.count)
        qsort(candidates.at, candidates.count, sizeof(Candidate), compare_widest_first);
    int bits = 0;
    for (size_t i = 0; i < candidates.count && bits <= MAX_HEADER_BYTES * 8; i++) {
        int end = place(slots, candidates.at, &candidates.at[i]);
        bits = MAX(bits, end);
    }
    int words = words_for(bits);
    spread_out(slots, candidates.at, candidates.count, words);
    return words;
}

bool layout_plan(Arena *arena, const Slicing *slicing, const Deployment *deployment,
                 bool keeps_values_apart, Layout *layout, Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    layout->slots = NEW_ARRAY(arena, Slot, slicing->cut->values.count);
    layout->metadata_words =
        pack_values(scratch, slicing, deployment, keeps_values_apart, layout->slots);
    arena_destroy(scratch);
    layout->bitmap_words = words_for((int)slicing->segments.count);
    layout->header_bytes =
        FIXED_BYTES + (layout->bitmap_words + layout->metadata_words) * WORD_BITS / 8;
    if (layout->header_bytes > MAX_HEADER_BYTES)
        return FAIL(diagnostics, slicing->segments.at[0].place,
                    "the values that pass between switches need a header of more than %d bytes: "
                    "cut the program where less passes ('p4span slice' lists them)",
                    MAX_HEADER_BYTES);
    return true;
}
