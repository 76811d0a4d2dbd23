#include "codegen/layout.h"

#include <stdlib.h>

#include "codegen/version.h"
#include "slicer/ip.h"

enum {
    FIXED_BYTES = 6,        // the added EtherType, version, program id and the two counts
    MAX_HEADER_BYTES = 500, // BMv2 lets a packet grow by 512 bytes at most
    MAX_BITMAPS = 4096,     // past this many, values do not share bits
};

typedef struct {
    VEC(Bits) sets;
    Map seen;
    bool is_partial; // there are too many to list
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

// The bitmaps that a link can carry. A waived segment is finished in them without having run.
static void list_bitmaps(Arena *arena, const Segments *segments, const Deployment *deployment,
                         BitsSet *bitmaps) {
    BitsSet holdings = {0};
    EACH (setup, deployment->switches) {
        add_set(arena, &holdings, runnable_segments(segments, setup->held, false));
        if (setup->is_ingress)
            add_set(arena, bitmaps,
                    segments_run(segments, setup->held,
                                 admission_at(deployment, segments, setup).waived));
    }
    for (size_t i = 0; i < bitmaps->sets.count && bitmaps->sets.count <= MAX_BITMAPS; i++)
        EACH (held, holdings.sets)
            add_set(arena, bitmaps, segments_run(segments, *held, bitmaps->sets.at[i]));
    bitmaps->is_partial = bitmaps->sets.count > MAX_BITMAPS;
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

static bool spans_overlap(int offset, int bits, int other_offset, int other_bits) {
    return offset < other_offset + other_bits && other_offset < offset + bits;
}

static bool overlaps(const Slot *slots, const Candidate *a, const Candidate *b) {
    return spans_overlap(slots[a->value].offset, a->bits, slots[b->value].offset, b->bits);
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

typedef VEC(Candidate) Candidates;

// The values that can cross a link.
static Candidates list_candidates(Arena *arena, const Slicing *slicing,
                                  const Deployment *deployment) {
    const Cut *cut = slicing->cut;
    BitsSet bitmaps = {0};
    list_bitmaps(arena, &slicing->segments, deployment, &bitmaps);
    Candidates candidates = {0};
    for (int value = 0; value < (int)cut->values.count; value++) {
        Candidate candidate = {value, cut->values.at[value].bits, {bitmaps.is_partial}};
        for (size_t i = 0; !bitmaps.is_partial && i < bitmaps.sets.count; i++)
            if (is_live(&cut->values.at[value], bitmaps.sets.at[i]))
                candidate.live_on[i / 64] |= (uint64_t)1 << (i % 64);
        if (interfere(&candidate, &candidate))
            PUSH(arena, &candidates, candidate);
    }
    return candidates;
}

// Returns the words that the values take in all.
static int pack_values(Candidates candidates, bool keeps_values_apart, Slot *slots) {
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

static Slot *empty_slots(Arena *arena, const Cut *cut) {
    Slot *slots = NEW_ARRAY(arena, Slot, cut->values.count);
    for (size_t value = 0; value < cut->values.count; value++)
        slots[value].offset = NONE;
    return slots;
}

static bool values_equal(const CarriedValue *a, const CarriedValue *b) {
    return string_equal(a->name, b->name) && a->bits == b->bits && a->writers == b->writers &&
           a->readers == b->readers && a->from_first_switch == b->from_first_switch;
}

static bool fields_overlap(const HeaderField *a, const HeaderField *b) {
    return a != b && spans_overlap(a->offset, a->value.bits, b->offset, b->value.bits);
}

// The slots that the header gives the values, or NULL if one of its fields is not among them.
static Slot *slots_under(Arena *arena, const Cut *cut, const HeaderLayout *header) {
    Slot *slots = empty_slots(arena, cut);
    size_t value = 0;
    EACH (field, header->fields) {
        while (value < cut->values.count && !values_equal(&cut->values.at[value], &field->value))
            value++;
        if (value == cut->values.count ||
            field->offset > header->metadata_words * WORD_BITS - field->value.bits)
            return NULL;
        slots[value].offset = field->offset;
        EACH (other, header->fields)
            slots[value].shares_bits |= fields_overlap(field, other);
        value++;
    }
    return slots;
}

static bool slots_suit(const Slot *slots, const Candidates *candidates) {
    EACH (candidate, *candidates) {
        if (slots[candidate->value].offset == NONE)
            return false;
        for (const Candidate *other = candidates->at; other < candidate; other++)
            if (overlaps(slots, other, candidate) && interfere(other, candidate))
                return false;
    }
    return true;
}

static int bytes_with(const Layout *layout, int metadata_words) {
    return FIXED_BYTES + (layout->bitmap_words + metadata_words) * WORD_BITS / 8;
}

static bool keep_previous(Arena *arena, const Deployment *deployment, const Candidates *candidates,
                          Layout *layout) {
    const HeaderLayout *previous = deployment->previous;
    int most = deployment->max_header_bytes ? deployment->max_header_bytes : MAX_HEADER_BYTES;
    if (!previous || previous->form != layout->header.form ||
        previous->metadata_words > MAX_HEADER_BYTES ||
        bytes_with(layout, previous->metadata_words) + (layout->cut->ip ? MOST_IP_BYTES : 0) > most)
        return false;
    layout->slots = slots_under(arena, layout->cut, previous);
    if (!layout->slots || !slots_suit(layout->slots, candidates))
        return false;
    layout->header = *previous;
    return true;
}

static void lay_out_anew(Arena *arena, Candidates candidates, bool keeps_values_apart,
                         Layout *layout) {
    const Cut *cut = layout->cut;
    layout->slots = empty_slots(arena, cut);
    layout->header.metadata_words = pack_values(candidates, keeps_values_apart, layout->slots);
    EACH (value, cut->values) {
        int offset = layout->slots[value - cut->values.at].offset;
        if (offset != NONE)
            PUSH(arena, &layout->header.fields, (HeaderField){*value, offset});
    }
}

bool layout_plan(Arena *arena, const Slicing *slicing, const Deployment *deployment,
                 bool keeps_values_apart, Layout *layout, Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    *layout = (Layout){.cut = slicing->cut,
                       .header.form = version_form(slicing, deployment),
                       .bitmap_words = words_for((int)slicing->segments.count)};
    Candidates candidates = list_candidates(scratch, slicing, deployment);
    if (!keep_previous(arena, deployment, &candidates, layout)) {
        lay_out_anew(arena, candidates, keeps_values_apart, layout);
        layout->header.version = version_choose(slicing, &layout->header, deployment->previous);
    }
    arena_destroy(scratch);
    layout->header_bytes = bytes_with(layout, layout->header.metadata_words);
    if (layout->header_bytes > MAX_HEADER_BYTES)
        return FAIL(diagnostics, slicing->segments.at[0].place,
                    "the values that pass between switches need a header of more than %d bytes: "
                    "cut the program where less passes ('p4span slice' lists them)",
                    MAX_HEADER_BYTES);
    return true;
}

bool codegen_header_carries(const Generated *generated, Bits finished) {
    const Layout *layout = generated->layout;
    EACH (value, layout->cut->values)
        if (is_live(value, finished) &&
            layout->slots[value - layout->cut->values.at].offset == NONE)
            return false;
    EACH (field, layout->header.fields)
        EACH (other, layout->header.fields)
            if (fields_overlap(field, other) && is_live(&field->value, finished) &&
                is_live(&other->value, finished))
                return false;
    return true;
}
