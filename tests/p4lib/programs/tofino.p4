// The byte `op` picks what the switch does.
#include <tna.p4>

header data_t { bit<8> op; bit<8> index; bit<16> value; bit<16> sum; }
struct H { data_t data; }
struct M { bool is_damaged; bit<16> rest; }

parser InParser(packet_in p, out H h, out M m, out ingress_intrinsic_metadata_t intrinsic) {
    Checksum() whole;
    Checksum() rest;
    state start {
        p.extract(intrinsic);
        p.advance(PORT_METADATA_SIZE);
        p.extract(h.data);
        whole.add(h.data);
        m.is_damaged = whole.verify();
        rest.subtract({ h.data.value, h.data.sum });
        m.rest = rest.get();
        transition select(h.data.op) { 0 .. 9: accept; 10: reject; }
    }
}

control In(inout H h, inout M m, in ingress_intrinsic_metadata_t intrinsic,
           in ingress_intrinsic_metadata_from_parser_t parsed,
           inout ingress_intrinsic_metadata_for_deparser_t deparser,
           inout ingress_intrinsic_metadata_for_tm_t manager) {
    Register<bit<16>, bit<8>>(4, 100) totals;
    RegisterAction<bit<16>, bit<8>, bit<16>>(totals) add = {
        void apply(inout bit<16> total, out bit<16> before) {
            before = total;
            total = total + h.data.value;
        }
    };
    Counter<bit<32>, bit<8>>(16, CounterType_t.PACKETS) by_op;
    DirectCounter<bit<32>>(CounterType_t.PACKETS) hits;
    Hash<bit<16>>(HashAlgorithm_t.CRC16) crc;
    Hash<bit<8>>(HashAlgorithm_t.IDENTITY) spreading;
    ActionSelector(16, spreading, SelectorMode_t.FAIR) uplinks;

    action send(PortId_t port) { manager.ucast_egress_port = port; }
    action count() { hits.count(); }
    table known { key = { h.data.index: exact; } actions = { count; } counters = hits; }
    table route {
        key = { h.data.op: exact; h.data.index: selector; }
        actions = { send; }
        implementation = uplinks;
    }

    apply {
        by_op.count(h.data.op);
        known.apply();
        if (h.data.op != 0) { send(intrinsic.ingress_port + 1); }
        route.apply();
        if (h.data.op == 1) { deparser.drop_ctl = 1; }
        if (h.data.op == 2) { h.data.value = add.execute(h.data.index); }
        if (h.data.op == 3) { h.data.value = crc.get({ 72w0x313233343536373839 }); }
        if (h.data.op == 4) { h.data.value = m.is_damaged ? 16w0xBAD : 16w0; }
        if (h.data.op == 5) { invalidate(manager.ucast_egress_port); manager.mcast_grp_a = 1; }
        if (h.data.op != 5 && h.data.op != 6) { manager.bypass_egress = 1; }
    }
}

control InDeparser(packet_out p, inout H h, in M m) {
    Checksum() sum;
    apply {
        if (h.data.op == 4) { h.data.sum = sum.update({ h.data.value, m.rest }); }
        p.emit(h);
    }
}

parser OutParser(packet_in p, out H h, out M m, out egress_intrinsic_metadata_t intrinsic) {
    state start { p.extract(intrinsic); p.extract(h.data); transition accept; }
}

control Out(inout H h, inout M m, in egress_intrinsic_metadata_t intrinsic) {
    apply { h.data.value = intrinsic.egress_rid[7:0] ++ intrinsic.egress_port[7:0]; }
}

control OutDeparser(packet_out p, inout H h, in M m) { apply { p.emit(h); } }

Pipeline(InParser(), In(), InDeparser(), OutParser(), Out(), OutDeparser()) pipe;
Switch(pipe) main;
