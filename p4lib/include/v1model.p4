// p4span's description of the v1model architecture: only the names and types that programs rely on.
#ifndef _V1_MODEL_P4_
#define _V1_MODEL_P4_

#include <core.p4>

#ifndef V1MODEL_VERSION
#define V1MODEL_VERSION 20180101
#endif
const bit<32> __v1model_version = V1MODEL_VERSION;

// From this version on, ports have a named type and the program chooses the type of each index.
#if V1MODEL_VERSION >= 20200408
typedef bit<9> PortId_t;
#define P4SPAN_PORT PortId_t
#define P4SPAN_INDEX I
#define P4SPAN_INDEXED(name) name<I>
#define P4SPAN_INDEXED_CELLS(name) name<T, I>
#else
#define P4SPAN_PORT bit<9>
#define P4SPAN_INDEX bit<32>
#define P4SPAN_INDEXED(name) name
#define P4SPAN_INDEXED_CELLS(name) name<T>
#endif

// ---- The pipeline. H is the program's headers and M its metadata. ----

struct standard_metadata_t {
    P4SPAN_PORT ingress_port;
    P4SPAN_PORT egress_spec; // the port that ingress asks for
    P4SPAN_PORT egress_port; // the port that egress runs for
    bit<32> instance_type;   // tells originals from clones and repeats
    bit<32> packet_length;

    // Filled in by the queue, so meaningful in egress only.
    bit<32> enq_timestamp;
    bit<19> enq_qdepth;
    bit<32> deq_timedelta;
    bit<19> deq_qdepth;

    bit<48> ingress_global_timestamp;
    bit<48> egress_global_timestamp;
    bit<16> mcast_grp; // any group but 0 overrides egress_spec
    bit<16> egress_rid;
    bit<1> checksum_error;
    error parser_error;
    bit<3> priority;
}

parser Parser<H, M>(
    packet_in b, out H parsedHdr, inout M meta, inout standard_metadata_t standard_metadata);
control VerifyChecksum<H, M>(inout H hdr, inout M meta);
control Ingress<H, M>(inout H hdr, inout M meta, inout standard_metadata_t standard_metadata);
control Egress<H, M>(inout H hdr, inout M meta, inout standard_metadata_t standard_metadata);
control ComputeChecksum<H, M>(inout H hdr, inout M meta);
control Deparser<H>(packet_out b, in H hdr);

package V1Switch<H, M>(
    Parser<H, M> p, VerifyChecksum<H, M> vr, Ingress<H, M> ig,
    Egress<H, M> eg, ComputeChecksum<H, M> ck, Deparser<H> dep);

// ---- A packet's fate. ----

enum CloneType { I2E, E2E }

extern void mark_to_drop(inout standard_metadata_t standard_metadata);
extern void truncate(in bit<32> length);
extern void clone(in CloneType type, in bit<32> session);

// `index` picks the metadata to keep: the fields whose @field_list names it.
extern void clone_preserving_field_list(in CloneType type, in bit<32> session, bit<8> index);
extern void recirculate_preserving_field_list(bit<8> index);
extern void resubmit_preserving_field_list(bit<8> index);

// ---- Hashes, checksums and chance. ----

enum HashAlgorithm { crc32, crc32_custom, crc16, crc16_custom, random, identity, csum16, xor16 }

// result = base + the hash of data modulo max.
extern void hash<O, T, D, M>(out O result, in HashAlgorithm algo, in T base, in D data, in M max);
// Both bounds can come up.
extern void random<T>(out T result, in T lo, in T hi);

// A mismatch sets checksum_error.
extern void verify_checksum<T, O>(
    in bool condition, in T data, in O checksum, HashAlgorithm algo);
extern void verify_checksum_with_payload<T, O>(
    in bool condition, in T data, in O checksum, HashAlgorithm algo);
extern void update_checksum<T, O>(
    in bool condition, in T data, inout O checksum, HashAlgorithm algo);
extern void update_checksum_with_payload<T, O>(
    in bool condition, in T data, inout O checksum, HashAlgorithm algo);

// ---- State that outlives a packet. A direct_ object has a cell for each entry of one table. ----

enum CounterType { packets, bytes, packets_and_bytes }
enum MeterType { packets, bytes }

#define V1MODEL_METER_COLOR_GREEN 0
#define V1MODEL_METER_COLOR_YELLOW 1
#define V1MODEL_METER_COLOR_RED 2

extern P4SPAN_INDEXED_CELLS(register) {
    register(bit<32> size);
    void read(out T result, in P4SPAN_INDEX index);
    void write(in P4SPAN_INDEX index, in T value);
}

extern P4SPAN_INDEXED(counter) {
    counter(bit<32> size, CounterType type);
    void count(in P4SPAN_INDEX index);
}

extern P4SPAN_INDEXED(meter) {
    meter(bit<32> size, MeterType type);
    void execute_meter<T>(in P4SPAN_INDEX index, out T result);
}

extern direct_counter { direct_counter(CounterType type); void count(); }
extern direct_meter<T> { direct_meter(MeterType type); void read(out T result); }

// ---- Tables. ----

match_kind { range, optional, selector }

// Values for a table's `implementation`, whose entries then share actions.
extern action_profile { action_profile(bit<32> size); }
extern action_selector {
    action_selector(HashAlgorithm algorithm, bit<32> size, bit<32> outputWidth);
}

// ---- Reports to the controller and the log. ----

extern void digest<T>(in bit<32> receiver, in T data);
extern void log_msg(string msg);
extern void log_msg<T>(string msg, in T data);
extern void assert(in bool check);
extern void assume(in bool check);

// ---- Deprecated, but still compiled. ----

extern void mark_to_drop();
extern void clone3<T>(in CloneType type, in bit<32> session, in T data);
extern void recirculate<T>(in T data);
extern void resubmit<T>(in T data);
extern Checksum16 { Checksum16(); bit<16> get<D>(in D data); }

#undef P4SPAN_PORT
#undef P4SPAN_INDEX
#undef P4SPAN_INDEXED
#undef P4SPAN_INDEXED_CELLS

#endif
