// Stacks, unions, varbit, value sets and parser errors. The first byte picks what follows, and
// comes back as the parser's error.
#include <v1model.p4>

error { Odd }

header kind_t { bit<8> kind; }
header label_t { bit<7> id; bit<1> is_last; }
header short_t { bit<8> value; }
header long_t { bit<16> value; }
header option_t { varbit<32> bytes; }
header_union either_t { short_t short; long_t long; }
struct H { kind_t first; label_t[3] labels; either_t either; option_t option; }
struct M {}

parser Labels(packet_in p, inout H h) {
    state start {
        p.extract(h.labels.next);
        transition select(h.labels.last.is_last) { 0: start; 1: accept; }
    }
}

parser P(packet_in p, out H h, inout M m, inout standard_metadata_t s) {
    value_set<bit<8>>(4) also_short;
    state start {
        p.extract(h.first);
        transition select(h.first.kind) {
            1: labels;
            2: short;
            also_short: short;
            0x10 &&& 0xF0: option;
            0x20 .. 0x2F: peek;
            default: accept;
        }
    }
    state labels { Labels.apply(p, h); transition accept; }
    state short { p.extract(h.either.short); transition accept; }
    state option { p.extract(h.option, (bit<32>)h.first.kind[3:0] * 8); transition accept; }
    state peek {
        verify(p.lookahead<bit<8>>()[0:0] == 0, error.Odd);
        transition select(p.lookahead<bit<8>>(), h.first.kind) { (0xAA, 0x2F): short; }
    }
}

control In(inout H h, inout M m, inout standard_metadata_t s) {
    apply {
        if (h.labels[0].isValid()) {
            h.labels.push_front(1);
            h.labels[0] = { 0x7F, 0 };
            h.labels[h.labels[1].id].id = 0x55;
        } else if (h.either.short.isValid()) {
            bit<8> value = h.either.short.value;
            h.either.long.setValid();
            h.either.long.value = value ++ value;
        }
        h.first.kind = 0;
        if (s.parser_error == error.PacketTooShort) { h.first.kind = 1; }
        if (s.parser_error == error.StackOutOfBounds) { h.first.kind = 2; }
        if (s.parser_error == error.HeaderTooShort) { h.first.kind = 3; }
        if (s.parser_error == error.Odd) { h.first.kind = 4; }
    }
}

control Out(inout H h, inout M m, inout standard_metadata_t s) { apply {} }
control Sum(inout H h, inout M m) { apply {} }
control D(packet_out p, in H h) { apply { p.emit(h); } }
V1Switch(P(), Sum(), In(), Out(), Sum(), D()) main;
