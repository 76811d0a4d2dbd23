// Registers, counters and meters. Only the cells that have been written take memory.
#include "p4lib/interpret/machine.h"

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

void vm_read_cell(Machine *machine, const Object *object, Word index, Slot into) {
    const Word *cell = switch_cell(machine->device, object, index);
    if (cell)
        memcpy(machine->memory + into.at, cell,
               MIN(into.words, object->initial.words) * sizeof(Word));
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

int vm_meter(Machine *machine, const Object *meter, Word index) {
    const Cells *rates = &machine->device->settings->contents[meter->index].cells;
    Word *cell = cells_find(rates, index) || cells_find(rates, ALL_CELLS)
                     ? own_cell(machine, meter, index)
                     : NULL;
    if (!cell)
        return 0;
    Bucket buckets[2];
    memcpy(buckets, cell, sizeof buckets);
    Word wanted = meter->by_packet ? 1 : machine->frame_length;
    int colour = 2;
    while (colour && take_tokens(&buckets[colour - 1], machine->run->timestamp, wanted))
        colour--;
    memcpy(cell, buckets, sizeof buckets);
    return colour;
}

Word vm_random(const Machine *machine, const Call *call) {
    return random_mix(random_mix(machine->run->seed) + call->salt);
}
