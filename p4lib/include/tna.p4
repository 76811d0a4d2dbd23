// p4span's description of the Tofino Native Architecture (Tofino 1): only the names and types that
// programs rely on.
#ifndef P4SPAN_TNA
#define P4SPAN_TNA

#include <core.p4>

#define PORT_ID_WIDTH 9
#define QUEUE_ID_WIDTH 5
#define MIRROR_ID_WIDTH 10

typedef bit<PORT_ID_WIDTH> PortId_t;
typedef bit<QUEUE_ID_WIDTH> QueueId_t;
typedef bit<MIRROR_ID_WIDTH> MirrorId_t;
typedef bit<3> DigestType_t;
typedef bit<3> MirrorType_t;
typedef bit<3> ResubmitType_t;
typedef bit<9> L2ExclusionId_t;
typedef bit<16> L1ExclusionId_t;
typedef bit<16> MulticastGroupId_t;
typedef bit<16> ReplicationId_t;
typedef error ParserError_t;

// ---- Ingress. Its parser meets these 64 bits, then the port's 64, then the frame. ----

header ingress_intrinsic_metadata_t {
    bit<1> resubmit_flag;
    bit<1> _pad1;
    bit<2> packet_version;
    bit<3> _pad2;
    PortId_t ingress_port;
    bit<48> ingress_mac_tstamp;
}

const bit<32> PORT_METADATA_SIZE = 64;
extern T port_metadata_unpack<T>(packet_in pkt);

struct ingress_intrinsic_metadata_from_parser_t {
    bit<48> global_tstamp;
    bit<32> global_ver;
    bit<16> parser_err; // a sum of the PARSER_ERROR bits
}

struct ingress_intrinsic_metadata_for_deparser_t {
    bit<3> drop_ctl; // the lowest bit drops the packet
    DigestType_t digest_type;
    ResubmitType_t resubmit_type;
    MirrorType_t mirror_type;
}

struct ingress_intrinsic_metadata_for_tm_t {
    PortId_t ucast_egress_port; // a packet for which it was never set goes nowhere
    bit<1> bypass_egress;

    // Queueing.
    bit<1> deflect_on_drop;
    bit<3> ingress_cos;
    QueueId_t qid;
    bit<3> icos_for_copy_to_cpu;
    bit<1> copy_to_cpu;
    bit<2> packet_color;
    bit<1> disable_ucast_cutthru;
    bit<1> enable_mcast_cutthru;

    // Replication.
    MulticastGroupId_t mcast_grp_a;
    MulticastGroupId_t mcast_grp_b;
    bit<13> level1_mcast_hash;
    bit<13> level2_mcast_hash;
    L1ExclusionId_t level1_exclusion_id;
    L2ExclusionId_t level2_exclusion_id;
    bit<16> rid;
}

// ---- Egress. Its parser meets this header, then what the ingress deparser wrote. ----

header egress_intrinsic_metadata_t {
    bit<7> _pad0;  PortId_t egress_port;
    bit<5> _pad1;  bit<19> enq_qdepth;
    bit<6> _pad2;  bit<2> enq_congest_stat;
    bit<14> _pad3; bit<18> enq_tstamp;
    bit<5> _pad4;  bit<19> deq_qdepth;
    bit<6> _pad5;  bit<2> deq_congest_stat;
    bit<8> app_pool_congest_stat;
    bit<14> _pad6; bit<18> deq_timedelta;
    bit<16> egress_rid;
    bit<7> _pad7;  bit<1> egress_rid_first;
    bit<3> _pad8;  QueueId_t egress_qid;
    bit<5> _pad9;  bit<3> egress_cos;
    bit<7> _pad10; bit<1> deflection_flag;
    bit<16> pkt_length;
}

struct egress_intrinsic_metadata_from_parser_t {
    bit<48> global_tstamp;
    bit<32> global_ver;
    bit<16> parser_err;
}

struct egress_intrinsic_metadata_for_deparser_t {
    bit<3> drop_ctl;
    MirrorType_t mirror_type;
    bit<1> coalesce_flush;
    bit<7> coalesce_length;
}

struct egress_intrinsic_metadata_for_output_port_t {
    bit<1> capture_tstamp_on_tx;
    bit<1> update_delay_on_tx;
}

// ---- The pipeline. H is a gress's headers and M its metadata. ----

parser IngressParserT<H, M>(
    packet_in pkt, out H hdr, out M ig_md,
    @optional out ingress_intrinsic_metadata_t ig_intr_md,
    @optional out ingress_intrinsic_metadata_for_tm_t ig_intr_md_for_tm,
    @optional out ingress_intrinsic_metadata_from_parser_t ig_intr_md_from_prsr);
control IngressT<H, M>(
    inout H hdr, inout M ig_md,
    @optional in ingress_intrinsic_metadata_t ig_intr_md,
    @optional in ingress_intrinsic_metadata_from_parser_t ig_intr_md_from_prsr,
    @optional inout ingress_intrinsic_metadata_for_deparser_t ig_intr_md_for_dprsr,
    @optional inout ingress_intrinsic_metadata_for_tm_t ig_intr_md_for_tm);
control IngressDeparserT<H, M>(
    packet_out pkt, inout H hdr, in M metadata,
    @optional in ingress_intrinsic_metadata_for_deparser_t ig_intr_md_for_dprsr,
    @optional in ingress_intrinsic_metadata_t ig_intr_md);

parser EgressParserT<H, M>(
    packet_in pkt, out H hdr, out M eg_md,
    @optional out egress_intrinsic_metadata_t eg_intr_md,
    @optional out egress_intrinsic_metadata_from_parser_t eg_intr_md_from_prsr,
    @optional out egress_intrinsic_metadata_for_deparser_t eg_intr_md_for_dprsr);
control EgressT<H, M>(
    inout H hdr, inout M eg_md,
    @optional in egress_intrinsic_metadata_t eg_intr_md,
    @optional in egress_intrinsic_metadata_from_parser_t eg_intr_md_from_prsr,
    @optional inout egress_intrinsic_metadata_for_deparser_t eg_intr_md_for_dprsr,
    @optional inout egress_intrinsic_metadata_for_output_port_t eg_intr_md_for_oport);
control EgressDeparserT<H, M>(
    packet_out pkt, inout H hdr, in M metadata,
    @optional in egress_intrinsic_metadata_for_deparser_t eg_intr_md_for_dprsr,
    @optional in egress_intrinsic_metadata_t eg_intr_md,
    @optional in egress_intrinsic_metadata_from_parser_t eg_intr_md_from_prsr);

package Pipeline<IH, IM, EH, EM>(
    IngressParserT<IH, IM> ingress_parser, IngressT<IH, IM> ingress,
    IngressDeparserT<IH, IM> ingress_deparser, EgressParserT<EH, EM> egress_parser,
    EgressT<EH, EM> egress, EgressDeparserT<EH, EM> egress_deparser);

package Switch<IH0, IM0, EH0, EM0, IH1, IM1, EH1, EM1, IH2, IM2, EH2, EM2, IH3, IM3, EH3, EM3>(
    Pipeline<IH0, IM0, EH0, EM0> pipe0, @optional Pipeline<IH1, IM1, EH1, EM1> pipe1,
    @optional Pipeline<IH2, IM2, EH2, EM2> pipe2, @optional Pipeline<IH3, IM3, EH3, EM3> pipe3);

// ---- Parsing. ----

const bit<16> PARSER_ERROR_OK = 0;
const bit<16> PARSER_ERROR_NO_MATCH = 1 << 0;
const bit<16> PARSER_ERROR_PARTIAL_HDR = 1 << 1;
const bit<16> PARSER_ERROR_CTR_RANGE = 1 << 2;
const bit<16> PARSER_ERROR_TIMEOUT_USER = 1 << 3;
const bit<16> PARSER_ERROR_TIMEOUT_HW = 1 << 4;
const bit<16> PARSER_ERROR_SRC_EXT = 1 << 5;
const bit<16> PARSER_ERROR_DST_CONT = 1 << 6;
const bit<16> PARSER_ERROR_PHV_OWNER = 1 << 7;
const bit<16> PARSER_ERROR_MULTIWRITE = 1 << 8;
const bit<16> PARSER_ERROR_ARAM_MBE = 1 << 10;
const bit<16> PARSER_ERROR_FCS = 1 << 11;

error { CounterRange, Timeout, PhvOwner, MultiWrite, IbufOverflow, IbufUnderflow }

extern ParserCounter {
    ParserCounter();
    void set<T>(in T value);
    void set<T>(in T field, in bit<8> max, in bit<8> rotate, in bit<3> mask, in bit<8> add);
    void increment(in bit<8> value);
    void decrement(in bit<8> value);
    bool is_negative();
    bool is_zero();
}

extern ParserPriority {
    ParserPriority();
    void set(in bit<3> prio);
}

// A ones' complement sum. A deparser calls `update`, and a parser the rest.
extern Checksum {
    Checksum();
    bit<16> update<T>(in T data, @optional in bool zeros_as_ones);
    void add<T>(in T data);
    void subtract<T>(in T data);
    void subtract_all_and_deposit<T>(out T residual);
    bit<16> get();
    bool verify();
}

// ---- Functions without state. ----

enum HashAlgorithm_t { IDENTITY, RANDOM, XOR8, XOR16, XOR32, CRC8, CRC16, CRC32, CRC64, CUSTOM }

extern CRCPolynomial<T> {
    CRCPolynomial(T coeff, bool reversed, bool msb, bool extended, T init, T xor);
}

extern Hash<W> {
    Hash(HashAlgorithm_t algo);
    Hash(HashAlgorithm_t algo, CRCPolynomial<_> poly);
    W get<D>(in D data);
}

extern Random<W> {
    Random();
    W get();
}

extern T min<T>(in T t1, in T t2);
extern T max<T>(in T t1, in T t2);
extern void funnel_shift_right<T>(inout T dst, in T src1, in T src2, int shift_amount);
extern bit<32> sizeInBits<H>(in H h);
extern bit<32> sizeInBytes<H>(in H h);

// Some intrinsic fields, the egress port among them, count only once they are set.
extern bool is_validated<T>(in T field);
extern void invalidate<T>(in T field);

// ---- State. I is the type of an index. A direct extern has a cell for each table entry. ----

enum CounterType_t { PACKETS, BYTES, PACKETS_AND_BYTES }

extern Counter<W, I> {
    Counter(bit<32> size, CounterType_t type);
    void count(in I index, @optional in bit<32> adjust_byte_count);
}

extern DirectCounter<W> {
    DirectCounter(CounterType_t type);
    void count(@optional in bit<32> adjust_byte_count);
}

enum MeterType_t { PACKETS, BYTES }
enum bit<8> MeterColor_t { GREEN = 0, YELLOW = 1, RED = 3 }

extern Meter<I> {
    Meter(bit<32> size, MeterType_t type);
    Meter(bit<32> size, MeterType_t type, bit<8> red, bit<8> yellow, bit<8> green);
    bit<8> execute(in I index, @optional in bit<32> adjust_byte_count);
    bit<8> execute(in I index, in MeterColor_t color, @optional in bit<32> adjust_byte_count);
}

extern DirectMeter {
    DirectMeter(MeterType_t type);
    DirectMeter(MeterType_t type, bit<8> red, bit<8> yellow, bit<8> green);
    bit<8> execute(@optional in bit<32> adjust_byte_count);
    bit<8> execute(in MeterColor_t color, @optional in bit<32> adjust_byte_count);
}

extern Lpf<T, I> {
    Lpf(bit<32> size);
    T execute(in T val, in I index);
}

extern DirectLpf<T> {
    DirectLpf();
    T execute(in T val);
}

extern Wred<T, I> {
    Wred(bit<32> size, bit<8> drop_value, bit<8> no_drop_value);
    bit<8> execute(in T val, in I index);
}

extern DirectWred<T> {
    DirectWred(bit<8> drop_value, bit<8> no_drop_value);
    bit<8> execute(in T val);
}

extern Register<T, I> {
    Register(bit<32> size);
    Register(bit<32> size, T initial_value);
    T read(in I index);
    T write(in I index, in T value);
}

extern DirectRegister<T> {
    DirectRegister();
    DirectRegister(T initial_value);
    T read();
    T write(in T value);
}

// A constant that the control plane can change.
extern RegisterParam<T> {
    RegisterParam(T initial_value);
    T read();
}

// `execute` runs the program's own `apply` on one cell, and returns what that leaves in `rv`.
extern RegisterAction<T, I, U> {
    RegisterAction(Register<_, _> reg);
    abstract void apply(inout T value, @optional out U rv);
    U execute(in I index);
    U execute_log();
    U predicate(@optional in bool cmplo, @optional in bool cmphi);
}

extern DirectRegisterAction<T, U> {
    DirectRegisterAction(DirectRegister<T> reg);
    abstract void apply(inout T value, @optional out U rv);
    U execute();
    U predicate(@optional in bool cmplo, @optional in bool cmphi);
}

enum MathOp_t { MUL, SQR, SQRT, DIV, RSQR, RSQRT }

extern MathUnit<T> {
    MathUnit(MathOp_t op, int factor);
    MathUnit(MathOp_t op, int A, int B);
    T execute(in T x);
}

// ---- Tables. ----

match_kind { range, selector, atcam_partition_index }

enum SelectorMode_t { FAIR, RESILIENT }

extern ActionProfile {
    ActionProfile(bit<32> size);
}

extern ActionSelector {
    ActionSelector(bit<32> size, Hash<_> hash, SelectorMode_t mode);
    ActionSelector(ActionProfile action_profile, Hash<_> hash, SelectorMode_t mode,
                   bit<32> max_group_size, bit<32> num_groups);
}

extern Alpm {
    Alpm(@optional bit<32> number_partitions, @optional bit<32> subtrees_per_partition,
         @optional bit<32> atcam_subset_width, @optional bit<32> shift_granularity);
}

extern Atcam {
    Atcam(@optional bit<32> number_partitions);
}

// ---- What a deparser can send besides the packet. ----

extern Digest<T> {
    Digest();
    Digest(DigestType_t digest_type);
    void pack(in T data);
}

extern Mirror {
    Mirror();
    Mirror(MirrorType_t mirror_type);
    void emit(in MirrorId_t session_id);
    void emit<T>(in MirrorId_t session_id, in T hdr);
}

extern Resubmit {
    Resubmit();
    Resubmit(ResubmitType_t resubmit_type);
    void emit();
    void emit<T>(in T hdr);
}

#endif
