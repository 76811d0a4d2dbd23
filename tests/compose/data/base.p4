// An operator's router. Tests fill in the words that start with '$'.
#include <core.p4>
#include <v1model.p4>

#define TYPE_IPV4 0x0800
typedef bit<9> port_t;

header ethernet_t { bit<48> dstAddr; bit<48> srcAddr; bit<16> etherType; }
header vlan_t { bit<16> tag; bit<16> etherType; }
header ipv4_t {
    bit<8> versionIhl; bit<8> diffserv; bit<16> totalLen; bit<16> identification;
    bit<3> flags; bit<13> fragOffset; bit<8> ttl; bit<8> protocol; bit<16> hdrChecksum;
    bit<24> srcNet; bit<8> srcHost; bit<32> dstAddr;
}
header tcp_t { bit<16> srcPort; bit<16> dstPort; bit<128> rest; }
header udp_t { bit<32> ports; bit<32> rest; }

struct headers { ethernet_t ethernet; vlan_t[2] vlan; ipv4_t ipv4; tcp_t tcp; udp_t udp; }
struct metadata { bit<8> tmp; }
error { Malformed }

parser MyParser(packet_in pkt, out headers h, inout metadata m, inout standard_metadata_t sm) {
    state start {
        pkt.extract(h.ethernet);
        transition select(h.ethernet.etherType) {
            0x8100: parse_vlan;
            TYPE_IPV4: parse_ipv4;
            default: accept;
        }
    }
    state parse_vlan {
        pkt.extract(h.vlan.next);
        transition select(h.vlan.last.etherType) {
            0x8100: parse_vlan;
            TYPE_IPV4: parse_ipv4;
        }
    }
    state parse_ipv4 {
        pkt.extract(h.ipv4);
        transition select(h.ipv4.protocol) { 6: parse_tcp; 17: parse_udp; }
    }
    state parse_tcp { pkt.extract(h.tcp); transition accept; }
    state parse_udp { pkt.extract(h.udp); transition accept; }
}

control MyVerify(inout headers h, inout metadata m) { apply {} }

control MyIngress(inout headers h, inout metadata m, inout standard_metadata_t sm) {
    action drop() { mark_to_drop(sm); }
    action forward(port_t port) { sm.egress_spec = port; }
    table route {
        key = { h.ethernet.dstAddr: exact; }
        actions = { forward; drop; }
        default_action = forward(5);
    }
    apply {
        $before
        route.apply();
        if (h.ipv4.isValid()) { h.ipv4.ttl = h.ipv4.ttl - 1; }
        if (h.udp.isValid()) { sm.egress_spec = 6; }
        $after
    }
}

control MyEgress(inout headers h, inout metadata m, inout standard_metadata_t sm) { apply {} }
control MyChecksum(inout headers h, inout metadata m) { apply {} }
control MyDeparser(packet_out pkt, in headers h) { apply { pkt.emit(h); } }

V1Switch(MyParser(), MyVerify(), MyIngress(), MyEgress(), MyChecksum(), MyDeparser()) main;
