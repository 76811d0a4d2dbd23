// Writes the TTL that a packet had at the first switch into its traffic class.
#include <core.p4>
#include <v1model.p4>

header ethernet_t { bit<48> dst; bit<48> src; bit<16> type; }
header ipv4_t {
    bit<8> kind; bit<8> class; bit<16> length; bit<32> fragment;
    bit<8> ttl; bit<8> protocol; bit<16> checksum; bit<64> addresses;
}
header ipv6_t {
    bit<4> version; bit<8> class; bit<20> flow; bit<16> length; bit<8> next; bit<8> ttl;
    bit<64> network; bit<64> host; bit<128> dst;
}
struct headers_t { ethernet_t ethernet; ipv4_t ipv4; ipv6_t ipv6; }
struct metadata_t { bit<8> seen; }

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) {
            0x0800: ipv4;
#ifdef IPV6
            0x86DD: ipv6;
#endif
            default: accept;
        }
    }
    state ipv4 { packet.extract(hdr.ipv4); transition accept; }
    state ipv6 { packet.extract(hdr.ipv6); transition accept; }
}

control In(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    apply {
        std.egress_spec = std.ingress_port == 1 ? 9w2 : 9w1;
        // @!slice, 0!@ @!first, 1!@
        meta.seen = 1;
        // @!end, 0!@
        // @!slice, 1!@ @!last, 1!@
        if (hdr.ipv4.isValid()) { hdr.ipv4.class = hdr.ipv4.ttl + meta.seen; }
#ifdef IPV6
        if (hdr.ipv6.isValid()) { hdr.ipv6.class = hdr.ipv6.ttl + meta.seen; }
#endif
        // @!end, 1!@
    }
}

control Out(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) { apply {} }
control Verify(inout headers_t hdr, inout metadata_t meta) { apply {} }
control Update(inout headers_t hdr, inout metadata_t meta) {
    apply {
        update_checksum(hdr.ipv4.isValid() && hdr.ipv4.kind == 0x45,
                        {hdr.ipv4.kind, hdr.ipv4.class, hdr.ipv4.length, hdr.ipv4.fragment,
                         hdr.ipv4.ttl, hdr.ipv4.protocol, hdr.ipv4.addresses},
                        hdr.ipv4.checksum, HashAlgorithm.csum16);
    }
}
control Deparse(packet_out packet, in headers_t hdr) { apply { packet.emit(hdr); } }

V1Switch(Parse(), Verify(), In(), Out(), Update(), Deparse()) main;
