// A tour of the grammar.
#include <core.p4>

error { Unwanted }
typedef bit<48> mac_t;
type bit<12> vlan_t;
enum Colour { red, green, }
enum bit<8> Kind { plain = 1, tagged = 1 + 1 }
const int WIDTH = 4 * 2;

header Link { mac_t to; Kind kind; bit<(WIDTH)> hops; }
header Tag { vlan_t id; bit<3> priority; bool is_last; }
header Options { varbit<64> bytes; }
header_union Either { Link link; Tag tag; }
struct Pair<A, B> { A first; B second; }
struct Headers { Link link; Tag[3] tags; Options options; Either either; }

extern Store<T> {
    Store(bit<32> size, @optional T initial);
    T get(in bit<32> index);
    T get();
    abstract T merge(in T old, in T fresh);
}

T pick<T>(in bool which, in T a, in T b) {
    if (which) { return a; }
    return b;
}

parser Tags(packet_in packet, inout Headers h)(bool strict) {
    state start {
        packet.extract(h.tags.next);
        verify(!strict || h.tags.lastIndex < 2, error.Unwanted);
        transition select(h.tags.last.is_last) { false: start; _: accept; }
    }
}

parser Read(packet_in packet, out Headers h) {
    value_set<bit<8>>(4) extra;
    Tags(strict = true) tags;
    state start {
        packet.extract(h.link);
        transition select(h.link.kind, h.link.hops) {
            (Kind.tagged, 1 .. 9): tagged;
            (_, 0x80 &&& 0xF0): options;
            default: other;
        }
    }
    state tagged { tags.apply(packet, h); transition accept; }
    state options { packet.extract(h.options, (bit<32>)packet.lookahead<bit<8>>()); }
    state other { transition select(h.link.hops) { extra: accept; } }
}

control Age(inout bit<8> hops, in bit<8> by = 1) {
    apply { hops |-|= by; }
}

control Work(inout Headers h) {
    Store<bit<16>>(8) store = {
        bit<16> merge(in bit<16> old, in bit<16> fresh) { return old + fresh + this.get(); }
    };
    action send(inout mac_t to, mac_t next) { to = next; }
    @pragma stage 2
    table route {
        key = { h.link.to: ternary @name("to"); h.link.isValid(): exact; }
        actions = { send(h.link.to); @defaultonly NoAction; }
        entries = { priority = 3: (1 &&& 1, true): send(h.link.to, 7); }
        const default_action = NoAction;
        size = 1 << 4;
    }
    apply {
        Pair<bit<8>, tuple<bool, int<4>>> pair = { first = 1, second = { true, -1 } };
        bit<16> stored = store.get(index = 2) >> 1;
        bit<8> picked = pick(pair.second[0], 3, h.link.hops);
        bit<12> joined = picked[3:0] ++ picked[0+:8];
        switch (route.apply().action_run) {
            send:
            NoAction: { Age.apply(h.link.hops); }
            default: { exit; }
        }
        for (bit<8> i = 0; i < 3; i += 1) { if (i == picked) break; else continue; }
        for (bit<8> i in 1 .. 2) h.tags.push_front(1);
        h.either.tag = { id = (vlan_t)joined, ... };
        h.link = {#};
    }
}

parser Reader<H>(packet_in packet, out H h);
control Worker<H>(inout H h);
package Device<H>(Reader<H> reader, Worker<H> worker);
Device(Read(), Work()) main;
