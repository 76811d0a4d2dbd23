// A TNA program with one of each thing that BF Runtime can set.
#include <core.p4>
#include <tna.p4>

header ethernet_t { bit<48> to; bit<48> from; bit<16> kind; }
header tag_t { bit<16> id; bit<16> kind; }
struct headers_t { ethernet_t ethernet; tag_t[2] tags; }
struct metadata_t { bit<16> seen; }
struct none_t {}

parser Read(packet_in packet, out headers_t hdr, out metadata_t meta,
            out ingress_intrinsic_metadata_t arrival) {
    value_set<bit<16>>(2) tag_kinds;
    state start {
        packet.extract(arrival);
        packet.advance(PORT_METADATA_SIZE);
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.kind) { tag_kinds: tag; default: accept; }
    }
    state tag { packet.extract(hdr.tags[0]); transition accept; }
}

control In(inout headers_t hdr, inout metadata_t meta, in ingress_intrinsic_metadata_t arrival,
           in ingress_intrinsic_metadata_from_parser_t from_parser,
           inout ingress_intrinsic_metadata_for_deparser_t for_deparser,
           inout ingress_intrinsic_metadata_for_tm_t for_tm) {
    Register<bit<16>, bit<8>>(16) cells;
    RegisterAction<bit<16>, bit<8>, bit<16>>(cells) look = {
        void apply(inout bit<16> cell, out bit<16> result) { result = cell; }
    };
    ActionProfile(16) pool;
    ActionProfile(64) hops;
    Hash<bit<16>>(HashAlgorithm_t.CRC16) hash;
    ActionSelector(hops, hash, SelectorMode_t.FAIR, 8, 4) spread;
    Hash<bit<16>>(HashAlgorithm_t.CRC16) other_hash;
    ActionSelector(64, other_hash, SelectorMode_t.FAIR) sized;

    action send(PortId_t port) { for_tm.ucast_egress_port = port; }
    action mark(@name("address") bit<48> mac) { hdr.ethernet.from = mac; }

    table filter {
        key = {
            hdr.tags[0].isValid(): exact;
            hdr.tags[0].id: range;
            hdr.ethernet.to[47:40]: ternary;
            hdr.ethernet.kind & 0x0FF0: ternary;
        }
        actions = { send; }
    }
    table route { key = { hdr.ethernet.to: lpm @name("to"); } actions = { send; } }
    table pooled { key = { hdr.ethernet.to: exact; } actions = { mark; } implementation = pool; }
    table balance {
        key = { meta.seen: exact; hdr.ethernet.from: selector; }
        actions = { send; }
        implementation = spread;
    }
    table shuffle {
        key = { hdr.ethernet.kind: exact; hdr.ethernet.from: selector; }
        actions = { send; }
        implementation = sized;
    }

    apply {
        meta.seen = look.execute(0);
        filter.apply();
        route.apply();
        pooled.apply();
        balance.apply();
        shuffle.apply();
    }
}

control Write(packet_out packet, inout headers_t hdr, in metadata_t meta,
              in ingress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply { packet.emit(hdr); }
}

parser ReadAgain(packet_in packet, out none_t hdr, out none_t meta,
                 out egress_intrinsic_metadata_t departure) {
    state start { packet.extract(departure); transition accept; }
}

control Out(inout none_t hdr, inout none_t meta, in egress_intrinsic_metadata_t departure,
            in egress_intrinsic_metadata_from_parser_t from_parser,
            inout egress_intrinsic_metadata_for_deparser_t for_deparser,
            inout egress_intrinsic_metadata_for_output_port_t for_port) {
    apply {}
}

control WriteAgain(packet_out packet, inout none_t hdr, in none_t meta,
                   in egress_intrinsic_metadata_for_deparser_t for_deparser) {
    apply {}
}

Pipeline(Read(), In(), Write(), ReadAgain(), Out(), WriteAgain()) left;
Switch(left) main;
