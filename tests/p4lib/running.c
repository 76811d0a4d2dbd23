#include "tests/p4lib/running.h"

#include "p4lib/control_plane/names.h"
#include "p4lib/interpret/machine.h"

#include <stdlib.h>

static const char *or_else(const char *text, const char *otherwise) {
    return text ? text : otherwise;
}

const P4Program *sketch_program(Sketch sketch) {
    return read_text(string_format(
        test_arena,
        "#include <v1model.p4>\n%s\n"
        "header data_t { %s }\nstruct H { data_t data; }\nstruct M { %s }\n"
        "parser P(packet_in p, out H h, inout M m, inout standard_metadata_t s) {\n"
        "    state start { p.extract(h.data); transition accept; } }\n"
        "control In(inout H h, inout M m, inout standard_metadata_t s) {\n%s\napply {\n%s\n} }\n"
        "control Out(inout H h, inout M m, inout standard_metadata_t s) { apply {\n%s\n} }\n"
        "control Sum(inout H h, inout M m) { apply {} }\n"
        "control D(packet_out p, in H h) { apply { p.emit(h); } }\n"
        "V1Switch(P(), Sum(), In(), Out(), Sum(), D()) main;\n",
        or_else(sketch.top, ""), or_else(sketch.fields, "bit<8> a; bit<8> b; bit<8> c; bit<8> d;"),
        or_else(sketch.metadata, ""), or_else(sketch.locals, ""), or_else(sketch.ingress, ""),
        or_else(sketch.egress, "")));
}

bool try_load(P4Switch *device, const P4Program *program, const char *entries) {
    const Source *source = source_create(test_arena, "entries.txt", entries, strlen(entries));
    P4Commands *commands = NEW(test_arena, P4Commands);
    return p4_read_commands(test_arena, program, source, commands, test_diagnostics) &&
           p4_switch_load(device, commands, test_diagnostics);
}

P4Switch *make_switch(const P4Program *program, const char *entries) {
    P4Switch *device = p4_switch_create(test_arena, program, test_diagnostics);
    assert_succeeds(device && try_load(device, program, or_else(entries, "")));
    return device;
}

P4Switch *sketch_switch(Sketch sketch) {
    return make_switch(sketch_program(sketch), sketch.entries);
}

static const char *without_spaces(const char *text) {
    Text packed = {.arena = test_arena};
    for (; *text; text++)
        text_append_bytes(&packed, text, *text != ' ');
    return text_string(&packed);
}

P4Packet packet_of(int port, const char *hex) {
    hex = without_spaces(hex);
    size_t length = strlen(hex) / 2;
    uint8_t *bytes = NEW_ARRAY(test_arena, uint8_t, length);
    for (size_t i = 0; i < length; i++)
        bytes[i] = strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return (P4Packet){port, bytes, length};
}

const char *outcome_of(P4Switch *device, const P4Run *run, P4Packet packet) {
    P4Packets out = {0};
    assert_succeeds(p4_switch_process(test_arena, device, packet, run ? run : &(P4Run){0}, &out,
                                      test_diagnostics));
    Text text = {.arena = test_arena};
    EACH (each, out) {
        text_printf(&text, "%s%d:", text.length ? "," : "", each->port);
        for (size_t i = 0; i < each->length; i++)
            text_printf(&text, "%02x", each->bytes[i]);
    }
    return text_string(&text);
}

void assert_gives(P4Switch *device, const char *hex, const char *expected) {
    assert_string_equal(outcome_of(device, NULL, packet_of(1, hex)), without_spaces(expected));
}

const uint64_t *find_cell(const P4Switch *device, const char *name, uint64_t index) {
    EACH (object, device->code->objects)
        if (p4_name_ends_with((*object)->name, name))
            return switch_cell(device, *object, index);
    return NULL;
}

uint64_t cell_of(const P4Switch *device, const char *name, uint64_t index) {
    const uint64_t *cell = find_cell(device, name, index);
    assert_non_null(cell);
    return *cell;
}
