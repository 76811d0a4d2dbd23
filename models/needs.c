// Estimates a segment's stages and memory on a switch like Tofino.
#include <math.h>

#include "models/pipeline.h"

enum {
    SRAM_BLOCKS = 80,
    SRAM_BLOCK_BITS = 1024 * 128,
    TCAM_BLOCKS = 24,
    TCAM_ROWS = 512,
    TCAM_ROW_BITS = 44,
    MEMORY_STEPS = 64,
};

typedef struct {
    double sram, tcam;
} Blocks;

static void add_table(Blocks *blocks, const Table *table) {
    double key_bits = 0, data_bits = 0, size = (double)table_size(table);
    EACH (key, table->keys)
        key_bits += key->bits;
    EACH (action, table->actions) {
        double bits = 0;
        EACH (parameter, (*action)->parameters)
            bits += parameter->bits;
        data_bits = fmax(data_bits, bits);
    }
    int copies = table->has_versions ? 2 : 1;
    if (table->is_ternary)
        blocks->tcam += copies * ceil(key_bits / TCAM_ROW_BITS) * ceil(size / TCAM_ROWS);
    else
        data_bits += key_bits;
    blocks->sram += copies * ceil(size * data_bits / SRAM_BLOCK_BITS);
}

static double in_stages(Blocks blocks) {
    return fmax(blocks.sram / SRAM_BLOCKS, blocks.tcam / TCAM_BLOCKS);
}

SegmentNeeds estimate_needs(const Stages *stages) {
    SegmentNeeds needs = {0};
    Blocks all = {0};
    EACH (stage, *stages) {
        Blocks blocks = {.sram = ceil((double)stage->register_bits / SRAM_BLOCK_BITS)};
        EACH (table, stage->tables)
            add_table(&blocks, *table);
        needs.stages += (int)fmax(1, ceil(in_stages(blocks)));
        all = (Blocks){all.sram + blocks.sram, all.tcam + blocks.tcam};
    }
    needs.memory = ceil(in_stages(all) * MEMORY_STEPS) / MEMORY_STEPS;
    return needs;
}
