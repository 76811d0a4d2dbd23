#include "slicer/footprint.h"

#include <math.h>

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
    HASH_WAYS = 4,  // each takes a block at least
    CELL_BITS = 64, // of a counter's or meter's cell, at most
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
    Footprint used = {is_immediate ? 0 : blocks_for(size, to_power_of_two(data_bits), INFINITY), 0};
    if (!is_exact) {
        used.tcam = ceil((double)key_bits / TCAM_BITS) * ceil(size / TCAM_WORDS);
        used.sram += blocks_for(size, to_power_of_two(overhead), INFINITY);
    } else if (key_bits) {
        double bits = MAX(key_bits - HASHED_BITS, 0) + VERSION_BITS + overhead;
        double ways = key_bits > HASHED_BITS ? HASH_WAYS * ceil(bits / SRAM_BITS) : 1;
        used.sram += fmax(blocks_for(size, bits, MOST_PER_WORD), ways);
    }
    return used;
}

// It keeps a spare block for updates.
static Footprint state_footprint(const P4Decl *instance) {
    int64_t cells;
    const P4Exprs *arguments = &instance->value->arguments;
    if (!arguments->count || !arguments->at[0] || arguments->at[0]->type->kind == P4_TYPE_ENUM ||
        !p4_constant(arguments->at[0], &cells))
        cells = DEFAULT_SIZE;
    bool is_register =
        strcasestr(instance->type->decl->name, "register") && instance->type->arguments.count;
    int bits = is_register ? MAX(p4_type_bits(instance->type->arguments.at[0]), 1) : CELL_BITS;
    return (Footprint){
        1 + blocks_for((double)cells, bits == 1 ? 1 : to_power_of_two(bits), INFINITY), 0};
}

Footprint footprint_of(const P4Decl *decl) {
    return decl->table ? table_footprint(decl->table) : state_footprint(decl);
}
