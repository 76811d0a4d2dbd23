// Three segments for Tofino: one picks the port, so it stays on the first switch.
#include <core.p4>
#include <tna.p4>

header ethernet_t { bit<48> destination; bit<48> source; bit<16> type; }
struct headers_t { ethernet_t ethernet; }
struct metadata_t { bit<48> kind; }
struct no_headers_t {}
struct no_metadata_t {}

parser Parse(packet_in packet, out headers_t hdr, out metadata_t meta,
             out ingress_intrinsic_metadata_t intrinsic) {
    state start {
        packet.extract(intrinsic);
        packet.advance(PORT_METADATA_SIZE);
        packet.extract(hdr.ethernet);
        meta.kind = 0;
        transition accept;
    }
}

control Sort(inout headers_t hdr, inout metadata_t meta, in ingress_intrinsic_metadata_t intrinsic,
             in ingress_intrinsic_metadata_from_parser_t from_parser,
             inout ingress_intrinsic_metadata_for_deparser_t for_deparser,
             inout ingress_intrinsic_metadata_for_tm_t for_tm) {
    apply {
        // @!slice, 0!@ @!stage, 3!@
        for_tm.ucast_egress_port = 1;
        // @!end, 0!@
        // @!slice, 1!@ @!stage, 3!@ @!previous, 0!@
        meta.kind = hdr.ethernet.destination;
        // @!end, 1!@
        // @!slice, 2!@ @!stage, 3!@
        hdr.ethernet.source = meta.kind + 1;
        // @!end, 2!@
    }
}

control Deparse(packet_out packet, inout headers_t hdr, in metadata_t meta,
                in ingress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply { packet.emit(hdr.ethernet); }
}

parser ParseAgain(packet_in packet, out no_headers_t hdr, out no_metadata_t meta,
                  out egress_intrinsic_metadata_t intrinsic) {
    state start {
        packet.extract(intrinsic);
        transition accept;
    }
}

control Leave(inout no_headers_t hdr, inout no_metadata_t meta, in egress_intrinsic_metadata_t intrinsic,
              in egress_intrinsic_metadata_from_parser_t from_parser,
              inout egress_intrinsic_metadata_for_deparser_t for_deparser,
              inout egress_intrinsic_metadata_for_output_port_t for_port) {
    apply {}
}

control DeparseAgain(packet_out packet, inout no_headers_t hdr, in no_metadata_t meta,
                     in egress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply {}
}

Pipeline(Parse(), Sort(), Deparse(), ParseAgain(), Leave(), DeparseAgain()) pipe;
Switch(pipe) main;
