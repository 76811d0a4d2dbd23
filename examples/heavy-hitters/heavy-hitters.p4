// Counts each sender's bytes towards a server in a count-min sketch whose two rows lie on
// different switches, and moves the senders that pass their zone's limit to the scavenger class.
// The controller starts a new period by resetting both rows.
#include <core.p4>
#include <v1model.p4>

const bit<32> COLUMNS = 4096;
const bit<6> SCAVENGER = 8;

struct metadata_t {
    bit<4> zone;
    bit<32> estimate;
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

// Adds the packet to one row, and lowers the estimate to that row's count.
control Row(in ipv4_t ipv4, inout bit<32> estimate)(HashAlgorithm algorithm) {
    register<bit<32>>(COLUMNS) bytes;

    apply {
        bit<32> column;
        bit<32> count;
        hash(column, algorithm, 32w0, {ipv4.source}, COLUMNS);
        @atomic {
            bytes.read(count, column);
            count = count |+| (bit<32>)ipv4.length;
            bytes.write(column, count);
        }
        if (count < estimate) {
            estimate = count;
        }
    }
}

control Police(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    action drop() { mark_to_drop(std); }
    action forward(bit<9> port) { std.egress_spec = port; }
    table route {
        key = { hdr.ethernet.destination: exact; }
        actions = { forward; drop; }
        default_action = drop();
    }

    // Only the first switch knows the sender's port, so the zone travels with the packet.
    action set_zone(bit<4> zone) { meta.zone = zone; }
    table zones {
        key = { std.ingress_port: exact; }
        actions = { set_zone; }
    }

    Row(HashAlgorithm.crc16) first_row;
    Row(HashAlgorithm.crc32) second_row;

    action demote() { hdr.ipv4.dscp = SCAVENGER; }
    table limits {
        key = { meta.zone: exact; meta.estimate: range; }
        actions = { demote; }
    }

    apply {
        route.apply();
        zones.apply();
        if (hdr.ports.isValid()) {
            // @!slice, 0!@ @!position, control-apply!@ @!stage, 3!@ @!memory, 4!@
            meta.estimate = 0xFFFFFFFF;
            first_row.apply(hdr.ipv4, meta.estimate);
            // @!end, 0!@

            // @!slice, 1!@ @!position, control-apply!@ @!stage, 3!@ @!memory, 4!@
            second_row.apply(hdr.ipv4, meta.estimate);
            // @!end, 1!@

            // @!slice, 2!@ @!position, control-apply!@ @!stage, 1!@ @!memory, 1!@
            limits.apply();
            // @!end, 2!@
        }
    }
}

control VerifyNothing(inout headers_t hdr, inout metadata_t meta) {
    apply {}
}

control NoEgress(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    apply {}
}

// The program changes no packet that has IPv4 options.
control UpdateChecksum(inout headers_t hdr, inout metadata_t meta) {
    apply {
        update_checksum(hdr.ipv4.isValid() && hdr.ipv4.words == 5,
                        {hdr.ipv4.version, hdr.ipv4.words, hdr.ipv4.dscp, hdr.ipv4.ecn,
                         hdr.ipv4.length, hdr.ipv4.id, hdr.ipv4.flags, hdr.ipv4.offset,
                         hdr.ipv4.ttl, hdr.ipv4.protocol, hdr.ipv4.source, hdr.ipv4.destination},
                        hdr.ipv4.checksum, HashAlgorithm.csum16);
    }
}

control Deparse(packet_out packet, in headers_t hdr) {
    apply {
        packet.emit(hdr);
    }
}

V1Switch(Parse(), VerifyNothing(), Police(), NoEgress(), UpdateChecksum(), Deparse()) main;
