// An L2 switch. It forwards by destination address, and neither learns nor floods.
#include <core.p4>
#include <tna.p4>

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

parser L2Parser(packet_in packet, out l2_headers_t hdr, out l2_metadata_t meta,
                out ingress_intrinsic_metadata_t arrival) {
    state start {
        packet.extract(arrival);
        packet.advance(PORT_METADATA_SIZE);
        transition l2_ethernet;
    }
    state l2_ethernet {
        packet.extract(hdr.ethernet);
        transition accept;
    }
}

control L2Switch(inout l2_headers_t hdr, inout l2_metadata_t meta,
                 in ingress_intrinsic_metadata_t arrival,
                 in ingress_intrinsic_metadata_from_parser_t from_parser,
                 inout ingress_intrinsic_metadata_for_deparser_t for_deparser,
                 inout ingress_intrinsic_metadata_for_tm_t for_tm) {
    action l2_forward(PortId_t port) {
        for_tm.ucast_egress_port = port;
    }
    action l2_discard() {
        for_deparser.drop_ctl = 1;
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

control L2Deparser(packet_out packet, inout l2_headers_t hdr, in l2_metadata_t meta,
                   in ingress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply {
        packet.emit(hdr.ethernet);
    }
}

// Egress passes packets on as they are.
struct l2_egress_headers_t {
}

struct l2_egress_metadata_t {
}

parser L2EgressParser(packet_in packet, out l2_egress_headers_t hdr,
                      out l2_egress_metadata_t meta, out egress_intrinsic_metadata_t departure) {
    state start {
        packet.extract(departure);
        transition accept;
    }
}

control L2Egress(inout l2_egress_headers_t hdr, inout l2_egress_metadata_t meta,
                 in egress_intrinsic_metadata_t departure,
                 in egress_intrinsic_metadata_from_parser_t from_parser,
                 inout egress_intrinsic_metadata_for_deparser_t for_deparser,
                 inout egress_intrinsic_metadata_for_output_port_t for_port) {
    apply {
    }
}

control L2EgressDeparser(packet_out packet, inout l2_egress_headers_t hdr,
                         in l2_egress_metadata_t meta,
                         in egress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply {
    }
}

Pipeline(L2Parser(), L2Switch(), L2Deparser(), L2EgressParser(), L2Egress(),
         L2EgressDeparser()) pipe;
Switch(pipe) main;
