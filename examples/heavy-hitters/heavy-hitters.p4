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

#include "../switch.p4"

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

V1Switch(Parse(), VerifyNothing(), Police(), NoEgress(), UpdateChecksum(), Deparse()) main;
