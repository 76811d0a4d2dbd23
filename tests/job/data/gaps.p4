// Four segments that pass on at most 54 bits at a time, which first fit spreads over 75.
#include <core.p4>
#include <v1model.p4>

header ethernet_t {
    bit<48> destination;
    bit<48> source;
    bit<16> ether_type;
}

struct headers_t {
    ethernet_t ethernet;
}

struct metadata_t {
    bit<32> w;
    bit<32> x;
    bit<22> y;
    bit<21> z;
}

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t standard) {
    state start {
        packet.extract(hdr.ethernet);
        transition accept;
    }
}

control Steps(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t standard) {
    counter(256, CounterType.packets) seen;

    apply {
        // @!slice, 0!@ @!stage, 1!@
        meta.x = (bit<32>) hdr.ethernet.source;
        meta.y = (bit<22>) hdr.ethernet.destination;
        // @!end, 0!@

        // @!slice, 1!@ @!stage, 1!@
        meta.z = (bit<21>) meta.x;
        // @!end, 1!@

        // @!slice, 2!@ @!stage, 1!@ @!previous, 1!@
        meta.w = (bit<32>) meta.y;
        // @!end, 2!@

        // @!slice, 3!@ @!stage, 1!@
        seen.count(meta.w + (bit<32>) meta.z);
        // @!end, 3!@
    }
}

control Leave(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t standard) {
    apply {}
}

control Checksums(inout headers_t hdr, inout metadata_t meta) {
    apply {}
}

control Deparse(packet_out packet, in headers_t hdr) {
    apply {
        packet.emit(hdr.ethernet);
    }
}

V1Switch(Parse(), Checksums(), Steps(), Leave(), Checksums(), Deparse()) main;
