// The program around the snippets of tests for Tofino.
#include <core.p4>
#include <tna.p4>

header ethernet_t { bit<48> dst; bit<48> src; bit<16> type; }
header data_t { bit<8> kind; bit<8> ttl; bit<8> a; bit<8> b; bit<16> sum; }
struct headers_t { ethernet_t ethernet; data_t data; }
struct metadata_t { bit<8> x; bit<8> y; bit<3> small; bit<32> w0; }

parser Parse(packet_in packet, out headers_t hdr, out metadata_t meta,
             out ingress_intrinsic_metadata_t arrival) {
    state start {
        packet.extract(arrival);
        packet.advance(PORT_METADATA_SIZE);
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) { 0x1234: data; default: accept; }
    }
    state data { packet.extract(hdr.data); transition accept; }
}

#include "top.p4"

control In(inout headers_t hdr, inout metadata_t meta, in ingress_intrinsic_metadata_t arrival,
           in ingress_intrinsic_metadata_from_parser_t parsing,
           inout ingress_intrinsic_metadata_for_deparser_t fate,
           inout ingress_intrinsic_metadata_for_tm_t queueing) {
    action forward(PortId_t port) { queueing.ucast_egress_port = port; }
    table route { key = { hdr.ethernet.dst: exact; } actions = { forward; } }
#include "locals.p4"
    apply {
#include "ingress.p4"
    }
}

control Deparse(packet_out packet, inout headers_t hdr, in metadata_t meta) {
    Checksum() sum;
    apply {
        hdr.data.sum = sum.update({hdr.data.a, hdr.data.b});
        packet.emit(hdr);
    }
}

parser ParseAgain(packet_in packet, out headers_t hdr, out metadata_t meta,
                  out egress_intrinsic_metadata_t departure) {
    state start { packet.extract(departure); transition accept; }
}

control Out(inout headers_t hdr, inout metadata_t meta, in egress_intrinsic_metadata_t departure,
            in egress_intrinsic_metadata_from_parser_t parsing,
            inout egress_intrinsic_metadata_for_deparser_t fate) {
    apply {
#include "egress.p4"
    }
}

control DeparseAgain(packet_out packet, inout headers_t hdr, in metadata_t meta) {
    apply { packet.emit(hdr); }
}

Switch(Pipeline(Parse(), In(), Deparse(), ParseAgain(), Out(), DeparseAgain())) main;
