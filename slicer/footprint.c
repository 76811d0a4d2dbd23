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
    HASH_WAYS = 4,   // each takes a block at least
    COUNT_BITS = 64, // of packets or of bytes, where the program does not say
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
    return (Footprint){.sram = blocks, .live_sram = blocks, .alus = !is_kind(instance, "counter")};
}

static bool is_direct(const P4Decl *decl) {
    return decl && decl->kind == P4_DECL_INSTANCE && is_kind(decl, "direct");
}

static Footprint table_footprint(const P4Table *table) {
    int key_bits = 0, data_bits = widest_action_data(table);
    bool is_exact = true;
    EACH (key, table->keys) {
        bool is_range = string_equal(key->match_kind, "range");
        if (string_equal(key->match_kind, "selector"))
            continue;
        key_bits += MAX(p4_type_bits(key->value->type), 1) * (is_range ? 2 : 1);
        is_exact &= string_equal(key->match_kind, "exact");
    }
    double size = key_bits ? size_of(table) : 1;
    bool is_immediate = data_bits <= IMMEDIATE_BITS;
    double overhead = ceil(log2((double)table->actions.count + 1)) + (is_immediate ? data_bits : 0);
    Footprint used = {
        .sram = is_immediate ? 0 : blocks_for(size, to_power_of_two(data_bits), INFINITY)};
    if (!is_exact) {
        used.tcam = ceil((double)key_bits / TCAM_BITS) * ceil(size / TCAM_WORDS);
        used.sram += blocks_for(size, to_power_of_two(overhead), INFINITY);
    } else if (key_bits) {
        double bits = MAX(key_bits - HASHED_BITS, 0) + VERSION_BITS + overhead;
        double ways = key_bits > HASHED_BITS ? HASH_WAYS * ceil(bits / SRAM_BITS) : 1;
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
