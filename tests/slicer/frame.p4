// The program around each test's snippets.
#include <core.p4>
#include <v1model.p4>

header ethernet_t { bit<48> dst; bit<48> src; bit<16> type; }
header data_t { bit<8> kind; bit<8> ttl; bit<8> a; bit<8> b; bit<8> c; bit<8> d; bit<16> sum; }
header tag_t { bit<8> mark; }
struct headers_t { ethernet_t ethernet; data_t data; tag_t tag; }

enum Colour { red, green, blue }
struct metadata_t {
    bit<8> x; bit<8> y; bit<8> z;
    bit<32> w0; bit<32> w1; bit<32> w2;
    bit<65> wide; int<12> offset; bool flag; Colour colour;
}

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) { 0x1234: data; default: accept; }
    }
    state data {
        packet.extract(hdr.data);
        transition select(hdr.data.kind) { 1: tag; default: accept; }
    }
    state tag { packet.extract(hdr.tag); transition accept; }
}

#include "top.p4"

control In(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    action drop() { mark_to_drop(std); }
    action forward(bit<9> port) { std.egress_spec = port; }
    table route { key = { hdr.ethernet.dst: exact; } actions = { forward; drop; } }
#include "locals.p4"
    apply {
#include "ingress.p4"
    }
}

control Out(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    apply {
#include "egress.p4"
    }
}

control Verify(inout headers_t hdr, inout metadata_t meta) { apply {} }
control Update(inout headers_t hdr, inout metadata_t meta) {
    apply {
        update_checksum(hdr.data.isValid(), {hdr.data.a, hdr.data.b}, hdr.data.sum,
                        HashAlgorithm.csum16);
    }
}
control Deparse(packet_out packet, in headers_t hdr) {
    apply { packet.emit(hdr.ethernet); packet.emit(hdr.data); packet.emit(hdr.tag); }
}

V1Switch(Parse(), Verify(), In(), Out(), Update(), Deparse()) main;
