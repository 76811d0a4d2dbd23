#include "slicer/footprint.h"

#include <math.h>
#include <strings.h>

enum {
    SRAM_WORDS = 1024,
    SRAM_BITS = 128,
    TCAM_WORDS = 512,
    TCAM_BITS = 44,
    DEFAULT_SIZE = 512,
    HASHED_BITS = 10,    // of an exact key, these pick the word and are not stored
    VERSION_BITS = 4,    // stored with each exact entry
    IMMEDIATE_BITS = 32, // action data up to this size lies in the entry itself
    MOST_PER_WORD = 5,
    HASH_WAYS = 4,    // each takes a block at least
    GROUP_BYTES = 16, // of an exact key, that one hash takes
    COUNT_BITS = 64,  // of packets or of bytes, where the program does not say
    METER_BITS = 128,
};

static double size_of(const P4Table *table) {
    int64_t size;
    EACH (property, table->properties)
        if (string_equal(property->name, "size") && p4_constant(property->value, &size))
            return (double)MAX(size, 1);
    return table->entries_are_const ? (double)MAX(table->entries.count, 1) : DEFAULT_SIZE;
}

static int widest_action_data(const P4Table *table) {
    int widest = 0;
    EACH (use, table->actions) {
        int bits = 0;
        EACH (parameter, use->call->decl->parameters)
            if ((*parameter)->direction == P4_DIRECTIONLESS)
                bits += MAX(p4_type_bits((*parameter)->type), 0);
        widest = MAX(widest, bits);
    }
    return widest;
}

static double blocks_for(double entries, double bits, double most_per_word) {
    double per_word = fmin(floor(SRAM_BITS / bits), most_per_word);
    return per_word >= 1 ? ceil(entries / per_word / SRAM_WORDS)
                         : ceil(bits / SRAM_BITS) * ceil(entries / SRAM_WORDS);
}

static double to_power_of_two(double bits) {
    return exp2(ceil(log2(fmax(bits, 8))));
}

static bool is_kind(const P4Decl *instance, const char *kind) {
    return strcasestr(instance->type->decl->name, kind);
}

static int cell_bits(const P4Decl *instance) {
    const P4Type *type = instance->type;
    int first = type->arguments.count ? MAX(p4_type_bits(type->arguments.at[0]), 1) : 0;
    if (is_kind(instance, "register") && first)
        return first;
    if (!is_kind(instance, "counter"))
        return METER_BITS;
    // v1model's type argument is the index, and TNA's the width.
    int bits = first && !string_equal(type->decl->name, "counter") ? first : COUNT_BITS;
    EACH (argument, instance->value->arguments)
        if (*argument && (*argument)->kind == P4_EXPR_TYPE_MEMBER &&
            strcasecmp((*argument)->name, "packets_and_bytes") == 0)
            bits *= 2;
    return bits;
}

// It keeps a spare block for updates.
static Footprint cells_footprint(const P4Decl *instance, double cells) {
    int bits = cell_bits(instance);
    double blocks = 1 + blocks_for(cells, bits == 1 ? 1 : to_power_of_two(bits), INFINITY);
    bool counts = is_kind(instance, "counter");
    return (Footprint){.sram = blocks, .live_sram = blocks, .alus = !counts, .counters = counts};
}

static bool is_direct(const P4Decl *decl) {
    return decl && decl->kind == P4_DECL_INSTANCE && is_kind(decl, "direct");
}

typedef struct {
    int bits;  // as stored, where a range takes twice its field's
    int bytes; // as they come in
    bool is_exact;
} Key;

static Key key_of(const P4Table *table) {
    Key whole = {.is_exact = true};
    EACH (key, table->keys) {
        if (string_equal(key->match_kind, "selector"))
            continue;
        int bits = MAX(p4_type_bits(key->value->type), 1);
        bits *= string_equal(key->match_kind, "range") ? 2 : 1;
        whole.bits += bits;
        whole.bytes += (bits + 7) / 8;
        whole.is_exact &= string_equal(key->match_kind, "exact");
    }
    return whole;
}

Inputs footprint_inputs(const P4Table *table) {
    Key key = key_of(table);
    int groups = (key.bytes + GROUP_BYTES - 1) / GROUP_BYTES;
    return key.is_exact ? (Inputs){.hash_ways = groups * (key.bits > HASHED_BITS ? HASH_WAYS : 1)}
                        : (Inputs){.ternary_bytes = key.bytes};
}

static Footprint table_footprint(const P4Table *table) {
    Key key = key_of(table);
    int data_bits = widest_action_data(table);
    double size = key.bits ? size_of(table) : 1;
    bool is_immediate = data_bits <= IMMEDIATE_BITS;
    double overhead = ceil(log2((double)table->actions.count + 1)) + (is_immediate ? data_bits : 0);
    Footprint used = {
        .sram = is_immediate ? 0 : blocks_for(size, to_power_of_two(data_bits), INFINITY)};
    if (!key.is_exact) {
        used.tcam = ceil((double)key.bits / TCAM_BITS) * ceil(size / TCAM_WORDS);
        used.sram += blocks_for(size, to_power_of_two(overhead), INFINITY);
    } else if (key.bits) {
        double bits = MAX(key.bits - HASHED_BITS, 0) + VERSION_BITS + overhead;
        double ways = key.bits > HASHED_BITS ? HASH_WAYS * ceil(bits / SRAM_BITS) : 1;
        used.sram += fmax(blocks_for(size, bits, MOST_PER_WORD), ways);
    }
    EACH (property, table->properties)
        if (property->value && is_direct(property->value->decl))
            used = footprint_add(used, 1, cells_footprint(property->value->decl, size));
    return used;
}

static Footprint state_footprint(const P4Decl *instance) {
    int64_t cells;
    const P4Exprs *arguments = &instance->value->arguments;
    if (is_direct(instance))
        return (Footprint){0};
    if (!arguments->count || !arguments->at[0] || arguments->at[0]->type->kind == P4_TYPE_ENUM ||
        !p4_constant(arguments->at[0], &cells))
        cells = DEFAULT_SIZE;
    return cells_footprint(instance, (double)cells);
}

Footprint footprint_of(const P4Decl *decl) {
    return decl->table ? table_footprint(decl->table) : state_footprint(decl);
}
