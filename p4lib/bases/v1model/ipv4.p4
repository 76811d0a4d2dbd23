// An IPv4 router with ECMP. A route leads to a group of next hops, and a hash of the flow picks one.
// It drops what is not IPv4, has options or has run out of hops.
#include <core.p4>
#include <v1model.p4>

header router_ethernet_t {
    bit<48> destination;
    bit<48> source;
    bit<16> ether_type;
}

header router_ipv4_t {
    bit<4> version;
    bit<4> ihl;
    bit<6> dscp;
    bit<2> ecn;
    bit<16> total_length;
    bit<16> identification;
    bit<3> flags;
    bit<13> fragment_offset;
    bit<8> ttl;
    bit<8> protocol;
    bit<16> checksum;
    bit<32> source;
    bit<32> destination;
}

struct router_headers_t {
    router_ethernet_t ethernet;
    router_ipv4_t ipv4;
}

struct router_metadata_t {
    bit<32> ports; // of TCP and UDP; 0 for a fragment, so that all of a datagram takes one path
    bit<16> group; // of next hops; 0 for none
    bit<8> bucket; // the flow's hash
}

parser RouterParser(packet_in packet, out router_headers_t hdr, inout router_metadata_t meta,
                    inout standard_metadata_t std) {
    state start {
        meta.ports = 0;
        meta.group = 0;
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.ether_type) {
            0x0800: router_ipv4;
            default: accept;
        }
    }
    state router_ipv4 {
        packet.extract(hdr.ipv4);
        transition select(hdr.ipv4.flags, hdr.ipv4.fragment_offset, hdr.ipv4.protocol) {
            (0 &&& 1, 0, 6): router_ports;
            (0 &&& 1, 0, 17): router_ports;
            default: accept;
        }
    }
    // It only looks, which leaves the transport header to a service.
    state router_ports {
        meta.ports = packet.lookahead<bit<32>>();
        transition accept;
    }
}

control RouterVerifyChecksum(inout router_headers_t hdr, inout router_metadata_t meta) {
    apply {
    }
}

control Router(inout router_headers_t hdr, inout router_metadata_t meta,
               inout standard_metadata_t std) {
    action ipv4_use_group(bit<16> group) {
        meta.group = group;
    }
    table ipv4_routes {
        key = { hdr.ipv4.destination: lpm; }
        actions = { ipv4_use_group; }
        default_action = ipv4_use_group(0);
        size = 4096;
    }

    action ipv4_send(bit<9> port, bit<48> source, bit<48> destination) {
        std.egress_spec = port;
        hdr.ethernet.source = source;
        hdr.ethernet.destination = destination;
        hdr.ipv4.ttl = hdr.ipv4.ttl - 1;
    }
    action ipv4_discard() {
        mark_to_drop(std);
    }
    table ipv4_next_hops {
        key = {
            meta.group: exact;
            meta.bucket: range;
        }
        actions = { ipv4_send; ipv4_discard; }
        default_action = ipv4_discard();
        size = 4096;
    }

    apply {
        // @!service!@ runs here, before forwarding
        hash(meta.bucket, HashAlgorithm.crc32, 8w0,
             {hdr.ipv4.source, hdr.ipv4.destination, hdr.ipv4.protocol, meta.ports}, 9w256);
        if (hdr.ipv4.isValid() && hdr.ipv4.ihl == 5 && hdr.ipv4.ttl > 1) {
            ipv4_routes.apply();
        }
        ipv4_next_hops.apply();
        // @!service!@ runs here if it uses the egress port
    }
}

control RouterEgress(inout router_headers_t hdr, inout router_metadata_t meta,
                     inout standard_metadata_t std) {
    apply {
    }
}

control RouterComputeChecksum(inout router_headers_t hdr, inout router_metadata_t meta) {
    apply {
        update_checksum(
            hdr.ipv4.isValid(),
            {hdr.ipv4.version, hdr.ipv4.ihl, hdr.ipv4.dscp, hdr.ipv4.ecn, hdr.ipv4.total_length,
             hdr.ipv4.identification, hdr.ipv4.flags, hdr.ipv4.fragment_offset, hdr.ipv4.ttl,
             hdr.ipv4.protocol, hdr.ipv4.source, hdr.ipv4.destination},
            hdr.ipv4.checksum, HashAlgorithm.csum16);
    }
}

control RouterDeparser(packet_out packet, in router_headers_t hdr) {
    apply {
        packet.emit(hdr.ethernet);
        packet.emit(hdr.ipv4);
    }
}

V1Switch(RouterParser(), RouterVerifyChecksum(), Router(), RouterEgress(), RouterComputeChecksum(),
         RouterDeparser()) main;
