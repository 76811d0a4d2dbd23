// A stateful firewall for TCP, written as a service: it does no forwarding of its own. A connection
// may only be opened from the inside, which address prefixes define. Other protocols pass, unless
// their sender is blocked.
#include <core.p4>
#include <v1model.p4>

const bit<32> CONNECTION_SLOTS = 65536;

header ethernet_t {
    bit<96> addresses;
    bit<16> type;
}

// Only the fields that the firewall needs have names. The base's header lends them their bits.
header ipv4_t {
    bit<4> version;
    bit<4> words;
    bit<43> before_offset;
    bit<13> offset;
    bit<8> ttl;
    bit<8> protocol;
    bit<16> checksum;
    bit<32> source;
    bit<32> destination;
}

header tcp_t {
    bit<16> source;
    bit<16> destination;
    bit<75> before_ack;
    bit<1> ack;
    bit<2> before_syn;
    bit<1> syn;
    bit<1> fin;
}

struct headers_t {
    ethernet_t ethernet;
    ipv4_t ipv4;
    tcp_t tcp;
}

struct metadata_t {
    bool is_from_inside;
    bool is_to_inside;
}

parser Parse(packet_in packet, out headers_t hdr, inout metadata_t meta,
             inout standard_metadata_t std) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) {
            0x0800: ipv4;
            default: accept;
        }
    }
    state ipv4 {
        packet.extract(hdr.ipv4);
        transition select(hdr.ipv4.words, hdr.ipv4.offset, hdr.ipv4.protocol) {
            (5, 0, 6): tcp;
            default: accept;
        }
    }
    state tcp {
        packet.extract(hdr.tcp);
        transition accept;
    }
}

control Firewall(inout headers_t hdr, inout metadata_t meta, inout standard_metadata_t std) {
    action drop() { mark_to_drop(std); }
    table blocked_senders {
        key = { hdr.ipv4.source: lpm; }
        actions = { drop; NoAction; }
        size = 16384;
    }

    action from_inside() { meta.is_from_inside = true; }
    table inside_sources {
        key = { hdr.ipv4.source: lpm; }
        actions = { from_inside; NoAction; }
    }
    action to_inside() { meta.is_to_inside = true; }
    table inside_destinations {
        key = { hdr.ipv4.destination: lpm; }
        actions = { to_inside; NoAction; }
    }

    // A slot holds the fingerprint of the last connection that was opened in it.
    register<bit<16>>(CONNECTION_SLOTS) connections;
    bit<32> slot;
    bit<16> fingerprint;
    action identify(in bit<48> inside, in bit<48> outside) {
        hash(slot, HashAlgorithm.crc16, 32w0, {inside, outside}, CONNECTION_SLOTS);
        hash(fingerprint, HashAlgorithm.crc32, 32w1, {inside, outside}, 32w65535);
    }

    apply {
        if (hdr.ipv4.isValid()) {
            // @!slice, 0!@ @!stage, 1!@ @!memory, 1!@
            meta.is_from_inside = false;
            meta.is_to_inside = false;
            inside_sources.apply();
            inside_destinations.apply();
            // @!end, 0!@

            // The register is global, so both directions meet it whichever spine they take.
            // @!slice, 1!@ @!stage, 3!@ @!memory, 2!@
            bit<48> sender = hdr.ipv4.source ++ hdr.tcp.source;
            bit<48> receiver = hdr.ipv4.destination ++ hdr.tcp.destination;
            if (hdr.ipv4.protocol == 6 && meta.is_to_inside && !meta.is_from_inside) {
                bit<16> known;
                identify(receiver, sender);
                connections.read(known, slot);
                if (!hdr.tcp.isValid() || known != fingerprint) {
                    drop();
                }
            } else if (hdr.tcp.isValid() && meta.is_from_inside && hdr.tcp.syn == 1 &&
                       hdr.tcp.ack == 0) {
                identify(sender, receiver);
                connections.write(slot, fingerprint);
            }
            // @!end, 1!@

            // @!slice, 2!@ @!stage, 1!@ @!memory, 6!@
            blocked_senders.apply();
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
