// Drops the senders that a table lists, and marks the rest. By itself it is a reflector.
#include <core.p4>
#include <tna.p4>

header ethernet_h { bit<48> to; bit<48> from; bit<16> type; }
header ipv4_h { bit<8> start; bit<8> tos; bit<64> middle; bit<16> sum; bit<32> from; bit<32> to; }
header vlan_h { bit<16> tag; bit<16> type; }
struct header_t { ethernet_h ethernet; vlan_h vlan; ipv4_h ipv4; }
struct metadata_t { bit<8> class; }

parser Arrival(packet_in pkt, out ingress_intrinsic_metadata_t md) {
    state start { pkt.extract(md); pkt.advance(PORT_METADATA_SIZE); transition accept; }
}

parser InParser(packet_in pkt, out header_t hdr, out metadata_t meta,
                out ingress_intrinsic_metadata_t md) {
    Arrival() arrival;
    state start { arrival.apply(pkt, md); meta.class = 0; transition ethernet; }
    state ethernet {
        pkt.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) {
            0x0800: ipv4;
#ifdef VLAN
            0x8100: vlan;
#endif
            default: reject;
        }
    }
    state vlan { pkt.extract(hdr.vlan); transition ipv4; }
    state ipv4 { pkt.extract(hdr.ipv4); transition accept; }
}

control In(inout header_t hdr, inout metadata_t meta, in ingress_intrinsic_metadata_t md,
           in ingress_intrinsic_metadata_from_parser_t parser_md,
           inout ingress_intrinsic_metadata_for_deparser_t deparser_md,
           inout ingress_intrinsic_metadata_for_tm_t tm_md) {
    action drop() { deparser_md.drop_ctl = 1; }
    action classify(bit<8> class) { meta.class = class; }
    table senders { key = { hdr.ipv4.from: exact; } actions = { classify; drop; } }
    apply {
        if (hdr.ipv4.isValid()) {
            // @!slice, 0!@ @!stage, 1!@
            senders.apply();
            // @!end, 0!@
            // @!slice, 1!@ @!stage, 1!@
            hdr.ipv4.tos = meta.class;
            // @!end, 1!@
        }
        tm_md.ucast_egress_port = md.ingress_port;
    }
}

control InDeparser(packet_out pkt, inout header_t hdr, in metadata_t meta,
                   in ingress_intrinsic_metadata_for_deparser_t deparser_md) {
    Checksum() summer;
    apply {
#ifdef VLAN
        if (hdr.ipv4.isValid()) {
            hdr.ipv4.sum = summer.update({hdr.ipv4.start, hdr.ipv4.tos, hdr.ipv4.middle, hdr.ipv4.from, hdr.ipv4.to});
        }
#endif
        pkt.emit(hdr);
    }
}

parser OutParser(packet_in pkt, out header_t hdr, out metadata_t meta,
                 out egress_intrinsic_metadata_t md) {
    state start { pkt.extract(md); transition accept; }
}
control Out(inout header_t hdr, inout metadata_t meta, in egress_intrinsic_metadata_t md) {
    apply {}
}
control OutDeparser(packet_out pkt, inout header_t hdr, in metadata_t meta) {
    apply { pkt.emit(hdr); }
}

Pipeline(InParser(), In(), InDeparser(), OutParser(), Out(), OutDeparser()) pipe;
Switch(pipe) main;
