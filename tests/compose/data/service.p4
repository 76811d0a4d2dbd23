// A service whose names clash with base.p4's. Tests fill in the words that start with '$'.
#include <core.p4>
#include <v1model.p4>

const bit<16> TYPE_IPV4 = 0x0800;
enum bit<8> port_t { TCP = 6, UDP = 17 }

header ethernet_t { bit<48> to; bit<16> vendor; bit<32> note; bit<16> type; }
header ipv4_t {
    bit<4> version; bit<4> words; bit<6> dscp; bit<2> ecn; bit<16> length; bit<16> id;
    bit<16> fragment; bit<8> ttl; port_t protocol; bit<16> sum; bit<32> from; bit<32> to;
}
header ports_t { bit<16> from; bit<16> to; }
header tag_t { bit<16> value; bit<16> type; }

struct headers { ethernet_t eth; tag_t tag; ipv4_t ip; ports_t ports; tag_t trailer; }
struct metadata { bit<8> tmp; bit<16> port; bit<8> class; }
error { Malformed, Odd }

parser MyParser(packet_in packet, out headers hdr, inout metadata meta,
                inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.eth);
        transition select(hdr.eth.type) { TYPE_IPV4: parse_ipv4; 0x1234: tag; default: accept; }
    }
    state tag {
        packet.extract(hdr.tag);
        transition select(hdr.tag.type) { TYPE_IPV4: parse_ipv4; default: accept; }
    }
    state parse_ipv4 {
        packet.extract(hdr.ip);
        $parsing
        transition select(hdr.ip.words, hdr.ip.protocol) {
            (5, port_t.TCP): ports;
            (5, port_t.UDP): ports;
            default: accept;
        }
    }
    state ports {
        packet.extract(hdr.ports);
        meta.port = hdr.ports.to;
        transition select(hdr.ports.to) { 53: trailer; default: accept; }
    }
    state trailer { packet.extract(hdr.trailer); transition accept; }
}

control MyVerify(inout headers hdr, inout metadata meta) { apply {} }
$controls
control MyIngress(inout headers hdr, inout metadata meta, inout standard_metadata_t std) {
    action drop() { mark_to_drop(std); }
    action forward(bit<9> port) { std.egress_spec = port; }
    table route { key = { hdr.eth.to: exact; } actions = { forward; drop; } }
    action classify(bit<8> class) { meta.class = class; }
    table classes { key = { hdr.ip.dscp: exact; } actions = { classify; drop; } }
    $locals
    apply {
        $ingress
    }
}

control MyEgress(inout headers hdr, inout metadata meta, inout standard_metadata_t std) {
    apply { $egress }
}
control MyChecksum(inout headers hdr, inout metadata meta) { apply { $checksum } }
control MyDeparser(packet_out packet, in headers hdr) { apply { packet.emit(hdr); } }

V1Switch(MyParser(), MyVerify(), MyIngress(), MyEgress(), MyChecksum(), MyDeparser()) main;
