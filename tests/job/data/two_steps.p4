// Two segments that sort packets and count them. A macro makes the second one do more:
// DROPS, CHANGES (the packet) or STEERS (which ties it to the first switch). SORTS_FIRST is
// the key of an unmarked table for the segments, whose result ROUTES_BY_KIND uses too.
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
    bit<8> kind;
}

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t standard) {
    state start {
        packet.extract(hdr.ethernet);
        transition accept;
    }
}

control Verify(inout headers_t hdr, inout metadata_t meta) {
    apply {}
}

control Sort(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t standard) {
    action send(bit<9> port) {
        standard.egress_spec = port;
    }

    table route {
        key = { hdr.ethernet.destination: exact; }
        actions = { send; }
    }

    action set_kind(bit<8> kind) {
        meta.kind = kind;
    }

    table sort {
        key = { hdr.ethernet.ether_type: exact; }
        actions = { set_kind; }
    }

    counter(256, CounterType.packets) seen;

#ifdef SORTS_FIRST
    table early {
        key = { SORTS_FIRST: exact; }
        actions = { set_kind; }
    }
#endif

    apply {
        route.apply();
#ifdef SORTS_FIRST
        early.apply();
#endif
#ifdef ROUTES_BY_KIND
        standard.egress_spec = (bit<9>) meta.kind;
#endif

        // @!slice, 0!@ @!stage, 1!@
        sort.apply();
        // @!end, 0!@

        // @!slice, 1!@ @!stage, 1!@
        seen.count((bit<32>) meta.kind);
#if defined(DROPS)
        if (meta.kind == 1) {
            mark_to_drop(standard);
        }
#elif defined(CHANGES)
        hdr.ethernet.source = (bit<48>) meta.kind;
#elif defined(STEERS)
        standard.egress_spec = (bit<9>) meta.kind;
#endif
        // @!end, 1!@
    }
}

control Leave(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t standard) {
    apply {}
}

control Update(inout headers_t hdr, inout metadata_t meta) {
    apply {}
}

control Deparse(packet_out packet, in headers_t hdr) {
    apply {
        packet.emit(hdr.ethernet);
    }
}

V1Switch(Parse(), Verify(), Sort(), Leave(), Update(), Deparse()) main;
