// An L2 switch. It forwards by destination address, and neither learns nor floods.
#include <core.p4>
#include <v1model.p4>

header l2_ethernet_t {
    bit<48> destination;
    bit<48> source;
    bit<16> ether_type;
}

struct l2_headers_t {
    l2_ethernet_t ethernet;
}

struct l2_metadata_t {
}

parser L2Parser(packet_in packet, out l2_headers_t hdr, inout l2_metadata_t meta,
                inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.ethernet);
        transition accept;
    }
}

control L2VerifyChecksum(inout l2_headers_t hdr, inout l2_metadata_t meta) {
    apply {
    }
}

control L2Switch(inout l2_headers_t hdr, inout l2_metadata_t meta, inout standard_metadata_t std) {
    action l2_forward(bit<9> port) {
        std.egress_spec = port;
    }
    action l2_discard() {
        mark_to_drop(std);
    }
    table l2_stations {
        key = { hdr.ethernet.destination: exact; }
        actions = { l2_forward; l2_discard; }
        default_action = l2_discard();
        size = 4096;
    }

    apply {
        // @!service!@ runs here, before forwarding
        l2_stations.apply();
        // @!service!@ runs here if it uses the egress port
    }
}

control L2Egress(inout l2_headers_t hdr, inout l2_metadata_t meta, inout standard_metadata_t std) {
    apply {
    }
}

control L2ComputeChecksum(inout l2_headers_t hdr, inout l2_metadata_t meta) {
    apply {
    }
}

control L2Deparser(packet_out packet, in l2_headers_t hdr) {
    apply {
        packet.emit(hdr.ethernet);
    }
}

V1Switch(L2Parser(), L2VerifyChecksum(), L2Switch(), L2Egress(), L2ComputeChecksum(),
         L2Deparser()) main;
