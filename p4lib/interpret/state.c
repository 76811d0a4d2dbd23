// Registers, counters and meters. Only the cells that have been written take memory.
#include "p4lib/interpret/explore/trace.h"
#include "p4lib/interpret/machine.h"

enum { GREEN, YELLOW, RED, COLOUR_BITS = 2 };

const Word *switch_cell(const P4Switch *device, const Object *object, Word index) {
    if (index >= object->size)
        return NULL;
    const Cells *loaded = &device->settings->contents[object->index].cells;
    const Word *cell = device->cells ? cells_find(&device->cells[object->index], index) : NULL;
    cell = cell ? cell : cells_find(loaded, index);
    cell = cell ? cell : cells_find(loaded, ALL_CELLS);
    return cell ? cell : device->code->image.at + object->initial.at;
}

static Word *own_cell(Machine *machine, const Object *object, Word index) {
    P4Switch *device = machine->device;
    Cells *cells = &device->cells[object->index];
    Word *cell = cells_find(cells, index);
    if (cell || index >= object->size)
        return cell;
    return cells_add(device->arena, cells, index, switch_cell(device, object, index),
                     object->initial.words);
}

static Word preset_or(const Machine *machine, const Object *object, int word, Word otherwise) {
    EACH (preset, machine->run->presets)
        if (preset->word == word && string_equal(preset->name, object->name))
            return preset->value;
    return otherwise;
}

void vm_read_cell(Machine *machine, const Object *object, Word index, Slot into) {
    const Word *cell = switch_cell(machine->device, object, index);
    if (!cell)
        return;
    memcpy(machine->memory + into.at, cell, MIN(into.words, object->initial.words) * sizeof(Word));
    if (cells_find(&machine->device->cells[object->index], index))
        return;
    EACH (field, object->fields) {
        int word = field->at - object->initial.at;
        if (word >= into.words || field->is_varbit)
            continue;
        machine->memory[into.at + word] = preset_or(machine, object, word, cell[word]);
        if (machine->trace)
            trace_state(machine->trace, machine, object, word, into.at + word,
                        MIN(field->bits, WORD_BITS));
    }
}

void vm_write_cell(Machine *machine, const Object *object, Word index, Slot from) {
    Word *cell = own_cell(machine, object, index);
    if (cell)
        memcpy(cell, machine->memory + from.at,
               MIN(from.words, object->initial.words) * sizeof(Word));
}

void vm_count(Machine *machine, const Object *counter, Word index) {
    Word *cell = own_cell(machine, counter, index);
    if (cell) {
        cell[COUNTER_PACKETS]++;
        cell[COUNTER_BYTES] += machine->frame_length;
        if (machine->run->observe)
            vm_report(machine, NULL,
                      (P4Event){P4_EVENT_COUNT, .name = counter->name, .arm = (int)index});
    }
}

static bool take_tokens(Bucket *bucket, uint64_t now, Word wanted) {
    Word granted = (Word)MIN((double)now * bucket->rate, (double)INT64_MAX);
    if (granted > bucket->granted) {
        bucket->spent -= MIN(bucket->spent, granted - bucket->granted);
        bucket->granted = granted;
    }
    bool has_enough = bucket->burst - bucket->spent >= wanted;
    bucket->spent += has_enough ? wanted : 0;
    return has_enough;
}

static int take_colour(Machine *machine, const Object *meter, Word index) {
    const Cells *rates = &machine->device->settings->contents[meter->index].cells;
    Word *cell = cells_find(rates, index) || cells_find(rates, ALL_CELLS)
                     ? own_cell(machine, meter, index)
                     : NULL;
    if (!cell)
        return GREEN;
    Bucket buckets[2];
    memcpy(buckets, cell, sizeof buckets);
    Word wanted = meter->by_packet ? 1 : machine->frame_length;
    int colour = RED;
    while (colour && take_tokens(&buckets[colour - 1], machine->run->timestamp, wanted))
        colour--;
    memcpy(cell, buckets, sizeof buckets);
    return colour;
}

void vm_meter(Machine *machine, const Object *meter, Word index, Slot into, Word red) {
    Word colour = preset_or(machine, meter, 0, take_colour(machine, meter, index));
    vm_set(machine, into, colour > YELLOW ? red : colour);
    if (machine->trace && into.words)
        trace_state(machine->trace, machine, meter, 0, into.at, COLOUR_BITS);
}

Word vm_random(const Machine *machine, const Call *call) {
    return random_mix(random_mix(machine->run->seed) + call->salt);
}
