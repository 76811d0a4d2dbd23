// A stateful firewall. Inside hosts may open any flow that the rules allow, and outside hosts may
// only answer, or reach a service that the rules publish. Other IPv4 traffic is dropped.
#include <core.p4>
#include <v1model.p4>

const bit<32> FLOW_SLOTS = 65536;

enum Verdict { deny, open_flow, needs_flow, allow }

struct metadata_t {
    Verdict verdict;
    bit<16> slot;        // of the flow, the same in both directions
    bit<12> fingerprint; // tells apart most flows that share a slot; never 0
}

const bit<16> TYPE_IPV4 = 0x0800;
const bit<8> PROTOCOL_TCP = 6;
const bit<8> PROTOCOL_UDP = 17;

header ethernet_t {
    bit<48> destination;
    bit<48> source;
    bit<16> type;
}

header ipv4_t {
    bit<4> version;
    bit<4> words;
    bit<6> dscp;
    bit<2> ecn;
    bit<16> length;
    bit<16> id;
    bit<3> flags;
    bit<13> offset;
    bit<8> ttl;
    bit<8> protocol;
    bit<16> checksum;
    bit<32> source;
    bit<32> destination;
}

// TCP and UDP start alike.
header ports_t {
    bit<16> source;
    bit<16> destination;
}

struct headers_t {
    ethernet_t ethernet;
    ipv4_t ipv4;
    ports_t ports;
}

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) {
            TYPE_IPV4: ipv4;
            default: accept;
        }
    }
    state ipv4 {
        packet.extract(hdr.ipv4);
        transition select(hdr.ipv4.words, hdr.ipv4.offset, hdr.ipv4.protocol) {
            (5, 0, PROTOCOL_TCP): ports;
            (5, 0, PROTOCOL_UDP): ports;
            default: accept;
        }
    }
    state ports {
        packet.extract(hdr.ports);
        transition accept;
    }
}

control Firewall(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    action drop() { mark_to_drop(std); }
    action forward(bit<9> port) { std.egress_spec = port; }
    table route {
        key = { hdr.ethernet.destination: exact; }
        actions = { forward; drop; }
        default_action = drop();
    }

    action deny() { meta.verdict = Verdict.deny; }
    action open_flow() { meta.verdict = Verdict.open_flow; }
    action needs_flow() { meta.verdict = Verdict.needs_flow; }
    action allow() { meta.verdict = Verdict.allow; }
    table rules {
        key = {
            hdr.ipv4.source: ternary;
            hdr.ipv4.destination: ternary;
            hdr.ports.destination: range;
        }
        actions = { deny; open_flow; needs_flow; allow; }
        default_action = deny();
    }

    action identify(in bit<48> inside, in bit<48> outside) {
        hash(meta.slot, HashAlgorithm.crc16, 32w0, {inside, outside, hdr.ipv4.protocol}, FLOW_SLOTS);
        hash(meta.fingerprint, HashAlgorithm.crc32, 32w1, {inside, outside, hdr.ipv4.protocol},
             32w4095);
    }

    register<bit<12>>(FLOW_SLOTS) flows;

    apply {
        route.apply();
        if (hdr.ipv4.isValid()) {
            // @!slice, 0!@ @!position, control-apply!@ @!stage, 2!@ @!memory, 3!@
            meta.verdict = Verdict.deny;
            if (hdr.ports.isValid()) {
                rules.apply();
            }
            if (meta.verdict == Verdict.deny) {
                drop();
            }
            // @!end, 0!@
        }
        if (hdr.ports.isValid()) {
            // @!slice, 1!@ @!position, control-apply!@ @!stage, 2!@ @!memory, 1!@
            bit<48> sender = hdr.ipv4.source ++ hdr.ports.source;
            bit<48> receiver = hdr.ipv4.destination ++ hdr.ports.destination;
            if (meta.verdict == Verdict.open_flow) {
                identify(sender, receiver);
            } else {
                identify(receiver, sender);
            }
            // @!end, 1!@

            // The register is global by default, so both directions meet the one copy.
            // @!slice, 2!@ @!position, control-apply!@ @!stage, 2!@ @!memory, 4!@
            if (meta.verdict == Verdict.open_flow) {
                flows.write((bit<32>)meta.slot, meta.fingerprint);
            } else if (meta.verdict == Verdict.needs_flow) {
                bit<12> known;
                flows.read(known, (bit<32>)meta.slot);
                if (known != meta.fingerprint) {
                    drop();
                }
            }
            // @!end, 2!@
        }
    }
}

control NoChecksum(inout headers_t hdr, inout metadata_t meta) {
    apply {}
}

control NoEgress(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    apply {}
}

control Deparse(packet_out packet, in headers_t hdr) {
    apply {
        packet.emit(hdr);
    }
}

V1Switch(Parse(), NoChecksum(), Firewall(), NoEgress(), NoChecksum(), Deparse()) main;
