// Reading and writing packets: the externs of the core library.
#include "p4lib/interpret/explore/trace.h"
#include "p4lib/interpret/machine.h"

int vm_error_number(const Code *code, const char *name) {
    for (size_t i = 0; i < code->errors.count; i++)
        if (string_equal(code->errors.at[i], name))
            return (int)i;
    return 0;
}

void vm_parse(Machine *machine, int start, P4Packet input, size_t prefix_bytes) {
    machine->input = input;
    machine->prefix_bytes = prefix_bytes;
    machine->frame_length = input.length - prefix_bytes;
    machine->cursor = 0;

    machine->parser_error = 0;
    vm_run(machine, start);
}

P4Packet vm_payload(const Machine *machine) {
    size_t parsed = (machine->cursor + 7) / 8;
    return (P4Packet){0, machine->input.bytes + parsed, machine->input.length - parsed};
}

static bool reject(Machine *machine, int error) {
    machine->parser_error = error;
    machine->is_halted = true;
    return false;
}

static bool reject_with(Machine *machine, const char *error) {
    return reject(machine, vm_error_number(machine->code, error));
}

void vm_reject(Machine *machine, const Call *call) {
    reject(machine, (int)vm_argument(machine, call, 0));
}

static bool has_bits(Machine *machine, size_t bits) {
    if (machine->cursor + bits <= machine->input.length * 8)
        return true;
    if (machine->trace)
        trace_shortage(machine->trace, (machine->cursor + bits + 7) / 8 - machine->input.length);
    return reject_with(machine, "PacketTooShort");
}

// Fills the call's data, and returns the cursor after it.
static size_t read_pieces(Machine *machine, const Call *call) {
    size_t variable = vm_argument(machine, call, 0), total = 0, cursor = machine->cursor;
    bool is_too_long = false;
    EACH (piece, call->data) {
        total += piece->is_varbit ? variable : (size_t)piece->bits;
        is_too_long |= piece->is_varbit && variable > (size_t)piece->bits;
    }
    if ((variable % 8 && !reject_with(machine, "ParserInvalidArgument")) ||
        !has_bits(machine, total) || (is_too_long && !reject_with(machine, "HeaderTooShort")))
        return cursor;
    EACH (piece, call->data) {
        int at = piece->at, bits = piece->is_varbit ? (int)variable : piece->bits;
        if (piece->is_varbit) {
            machine->memory[at++] = variable;
            vm_clear(machine, at, words_for(piece->bits));
        }
        words_from_bytes(machine->memory + at, machine->input.bytes, cursor, bits);
        if (machine->trace)
            trace_input(machine->trace, machine, at, cursor, bits);
        cursor += bits;
    }
    return cursor;
}

void vm_extract(Machine *machine, const Call *call) {
    machine->cursor = read_pieces(machine, call);
}

void vm_lookahead(Machine *machine, const Call *call) {
    read_pieces(machine, call);
}

void vm_advance(Machine *machine, const Call *call) {
    size_t bits = vm_argument(machine, call, 0);
    if (bits % 8)
        reject_with(machine, "ParserInvalidArgument");
    else if (has_bits(machine, bits))
        machine->cursor += bits;
}

void vm_length(Machine *machine, const Call *call) {
    vm_set(machine, call->result, machine->frame_length);
}

// Returns where the new bits start.
static size_t extend(Machine *machine, BitString *string, size_t bits) {
    size_t start = string->bits, old = (start + 7) / 8, end = (start + bits + 7) / 8;
    while (string->bytes.capacity <= end)
        string->bytes.at = vec_make_room(machine->device->arena, string->bytes.at,
                                         string->bytes.capacity, &string->bytes.capacity, 1);
    if (end > old)
        string->bytes.at[end - 1] = 0;
    string->bits += bits;
    return start;
}

void bits_append(Machine *machine, BitString *string, const Word *value, int bits) {
    size_t start = extend(machine, string, bits);
    words_to_bytes(string->bytes.at, start, value, bits);
}

void bits_append_pieces(Machine *machine, BitString *string, const Pieces *pieces) {
    EACH (piece, *pieces) {
        const Word *value = machine->memory + piece->at;
        if (machine->memory[piece->valid_at])
            bits_append(machine, string, value + piece->is_varbit,
                        piece->is_varbit ? (int)*value : piece->bits);
    }
}

void bits_append_bytes(Machine *machine, BitString *string, P4Packet bytes) {
    string->bits = (string->bits + 7) / 8 * 8;
    size_t start = extend(machine, string, bytes.length * 8);
    if (bytes.length)
        memcpy(string->bytes.at + start / 8, bytes.bytes, bytes.length);
}

void vm_emit(Machine *machine, const Call *call) {
    bits_append_pieces(machine, &machine->device->output, &call->data);
}

P4Packet vm_deparse(Machine *machine, int start, P4Packet payload) {
    BitString *output = &machine->device->output;
    output->bits = 0;
    vm_run(machine, start);
    bits_append_bytes(machine, output, payload);
    return (P4Packet){0, output->bytes.at, output->bits / 8};
}

P4Packet vm_keep(Machine *machine, P4Packet packet) {
    packet.bytes = arena_copy(machine->arena, packet.bytes, packet.length);
    return packet;
}

void vm_send(Machine *machine, P4Packet packet, int port) {
    packet.port = port;
    PUSH(machine->arena, machine->out, vm_keep(machine, packet));
}

Word vm_hash(Machine *machine, const Hash *hash, const Pieces *data, P4Packet payload) {
    BitString *string = &machine->device->scratch;
    string->bits = 0;
    if (hash->kind == HASH_LOW_BITS) {
        int bits = 0;
        EACH (piece, *data)
            bits += machine->memory[piece->valid_at] ? piece->bits : 0;
        bits_append(machine, string, &machine->memory[ZERO_AT], (8 - bits % 8) % 8);
    }
    bits_append_pieces(machine, string, data);
    bits_append_bytes(machine, string, payload);
    return hash_compute(hash, string->bytes.at, string->bits / 8);
}
