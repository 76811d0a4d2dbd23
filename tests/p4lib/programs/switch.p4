// A v1model program with one of each thing that the control plane can set.
#include <core.p4>
#include <v1model.p4>

header Packet { bit<48> mac; bit<32> ip; bit<128> ip6; bit<9> port; bit<7> rest; }
struct Headers { Packet p; }
struct Metadata {}

register<bit<8>>(4) shared;

parser Read(packet_in packet, out Headers h, inout Metadata m, inout standard_metadata_t s) {
    value_set<bit<9>>(2) ports;
    state start {
        packet.extract(h.p);
        transition select(h.p.port) { ports: accept; default: reject; }
    }
}

control Mark(inout Headers h) {
    action mark(bit<7> rest) { h.p.rest = rest; shared.write(0, 1); }
    table marks { key = { h.p.ip6: exact; } actions = { mark; } }
    apply { marks.apply(); }
}

control In(inout Headers h, inout Metadata m, inout standard_metadata_t s) {
    Mark() first;
    @name("last") Mark() second;
    meter(8, MeterType.packets) rates;
    direct_counter(CounterType.packets) hits;
    action_profile(4) pool;

    action forward(bit<48> mac, bit<9> port) { h.p.mac = mac; s.egress_spec = port; }
    @name(".discard") action drop() { mark_to_drop(s); }

    table route { key = { h.p.ip: lpm; } actions = { forward; drop; } counters = hits; }
    table filter {
        key = { h.p.port: range; h.p.rest: ternary; }
        actions = { drop; NoAction; }
        const default_action = NoAction();
    }
    table balance { key = { h.p.rest: exact; } actions = { forward; } implementation = pool; }
    table idle { key = { h.p.rest: exact; } actions = { drop; } }

    apply {
        first.apply(h);
        second.apply(h);
        rates.execute_meter(0, h.p.rest);
        route.apply();
        filter.apply();
        balance.apply();
    }
}

control Out(inout Headers h, inout Metadata m, inout standard_metadata_t s) {
    apply { Mark.apply(h); }
}

control Sums(inout Headers h, inout Metadata m) { apply {} }
control Write(packet_out packet, in Headers h) { apply { packet.emit(h); } }

V1Switch(Read(), Sums(), In(), Out(), Sums(), Write()) main;
