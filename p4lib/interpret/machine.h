// Running lowered code on one packet, and on the copies that come of it.
#pragma once

#include "p4lib/interpret/settings.h"

typedef struct Term Term;
typedef struct Trace Trace;

// Bits in network order.
typedef struct {
    VEC(uint8_t) bytes;
    size_t bits;
} BitString;

struct P4Switch {
    Arena *arena;
    const Code *code;
    const Settings *settings;
    // The rest is made for the first packet.
    Cells *cells; // by object: those that packets have changed
    Word *memory, *key;
    BitString output, scratch;
    Words saved;
};

struct Machine {
    Arena *arena; // the caller's, for the packets that leave
    Diagnostics *diagnostics;
    P4Switch *device;
    const Code *code;
    const P4Run *run;
    P4Packets *out;
    Trace *trace; // only while exploring
    Word *memory;
    void *pipeline; // the architecture's own
    const Site *site;
    size_t steps, passes;
    bool is_halted, has_failed;

    P4Packet input;
    size_t prefix_bytes; // that the architecture put before the frame
    size_t frame_length; // as it arrived, for counters and meters
    size_t cursor;       // in bits

    int parser_error;

    int entry;              // that the latest look-up found, or -1
    bool marked_code_drops; // for steering
};

// The instructions (machine.c).

// Runs the block that starts there.
void vm_run(Machine *machine, int start);
// Stops everything, with an error at the running statement.
void vm_fail(Machine *machine, const char *message);
// Counts one more trip through a pipeline. False if the run has failed or would never end.
MUST_CHECK bool vm_begin_pass(Machine *machine);
// Fills in where an event happens.
P4Event vm_locate(const P4Run *run, const Site *site, P4Event event);
// Only for a run that has an observer.
void vm_report(const Machine *machine, const Site *site, P4Event event);
P4Event vm_lookup_event(const Object *table, const Contents *contents, int entry);
// The program has written a field that decides whether the packet is dropped.
void vm_set_drop(Machine *machine, bool drops);
// These act on what belongs to the packet: its headers and metadata.
size_t vm_save(Machine *machine);
void vm_restore(Machine *machine, size_t saved, int at, int words);
void vm_clear(Machine *machine, int at, int words);
// Writes as much of the value as fits.
void vm_set(Machine *machine, Slot slot, Word value);

static inline Word vm_get(const Machine *machine, Slot slot) {
    return machine->memory[slot.at];
}

static inline Word vm_argument(const Machine *machine, const Call *call, int index) {
    return vm_get(machine, call->arguments[index]);
}

// Packets (packets.c).

void vm_parse(Machine *machine, int start, P4Packet input, size_t prefix_bytes);
// What the parser has left.
P4Packet vm_payload(const Machine *machine);
// The bytes stay until the next packet is deparsed.
P4Packet vm_deparse(Machine *machine, int start, P4Packet payload);
P4Packet vm_keep(Machine *machine, P4Packet packet);
// Appends a packet to those that leave.
void vm_send(Machine *machine, P4Packet packet, int port);
void bits_append(Machine *machine, BitString *string, const Word *value, int bits);
void bits_append_pieces(Machine *machine, BitString *string, const Pieces *pieces);
// Pads to a whole byte first.
void bits_append_bytes(Machine *machine, BitString *string, P4Packet bytes);
Word vm_hash(Machine *machine, const Hash *hash, const Pieces *data, P4Packet payload);
int vm_error_number(const Code *code, const char *name);
void vm_reject(Machine *machine, const Call *call);
void vm_extract(Machine *machine, const Call *call);
void vm_lookahead(Machine *machine, const Call *call);
void vm_advance(Machine *machine, const Call *call);
void vm_length(Machine *machine, const Call *call);
void vm_emit(Machine *machine, const Call *call);

// State (state.c). An index out of range reads nothing and writes nothing.

const Word *switch_cell(const P4Switch *device, const Object *object, Word index);
void vm_read_cell(Machine *machine, const Object *object, Word index, Slot into);
void vm_write_cell(Machine *machine, const Object *object, Word index, Slot from);
void vm_count(Machine *machine, const Object *counter, Word index);
// Gives 0 for green, 1 for yellow, or `red`.
void vm_meter(Machine *machine, const Object *meter, Word index, Slot into, Word red);
Word vm_random(const Machine *machine, const Call *call);

// The switch (switch.c). `trace` may be NULL.

MUST_CHECK bool switch_process(Arena *arena, P4Switch *device, P4Packet packet, const P4Run *run,
                               Trace *trace, P4Packets *out, Diagnostics *diagnostics);
