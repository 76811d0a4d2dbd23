// What a generated switch does with the frames that hosts should not get past it.
#include "p4lib/interpreter.h"
#include "tests/codegen/chain.h"

enum { HOST_PORT = 1, FABRIC_PORT = 2, FRAME_BYTES = 80, TYPE_AT = 12 };

// What the switch at that position of the chain sends for a host's frame, which has these bytes
// from its EtherType on. NULL if it drops the frame.
static const uint8_t *passes(Sample sample, size_t position, const uint8_t *bytes, size_t length) {
    Deployment deployment = chain_deployment(sample_slice(sample));
    deployment.required = ~(Bits)0;
    PUSH(test_arena, &deployment.switches.at[position].fabric_ports, FABRIC_PORT);
    const Generated *generated = chain_generate(&deployment);
    const char *text = chain_program(generated, position),
               *entries = generated->switches[position].entries;
    const P4Program *program =
        p4_read(test_arena, source_create(test_arena, "switch.p4", text, strlen(text)),
                &(P4Options){0}, test_diagnostics);
    assert_succeeds(program);
    P4Commands commands = {0};
    assert_succeeds(p4_read_commands(
        test_arena, program, source_create(test_arena, "entries.txt", entries, strlen(entries)),
        &commands, test_diagnostics));
    P4Switch *device = p4_switch_create(test_arena, program, test_diagnostics);
    assert_succeeds(device && p4_switch_load(device, &commands, test_diagnostics));
    uint8_t frame[FRAME_BYTES] = {0};
    memcpy(frame + TYPE_AT, bytes, length);
    P4Packets out = {0};
    assert_succeeds(p4_switch_process(test_arena, device,
                                      (P4Packet){HOST_PORT, frame, sizeof frame}, &(P4Run){0}, &out,
                                      test_diagnostics));
    return out.count ? out.at[0].bytes : NULL;
}

#define PASSES(sample, position, ...)                                                              \
    passes(sample, position, (uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

#define TWO_SEGMENTS SEGMENT(0, "meta.x = 1;") SEGMENT(1, "meta.y = meta.x;")

TEST(past_routers_only_link_control_skips_the_program) {
    Sample sample = {.ingress = "std.egress_spec = 2;" TWO_SEGMENTS, .between = BETWEEN_ROUTERS};
    assert_non_null(PASSES(sample, 0, 0x08, 0x00, 0x45));
    assert_non_null(PASSES(sample, 0, 0x08, 0x06));
    assert_non_null(PASSES(sample, 0, 0x86, 0xdd, 0x60, [8] = 17, [26] = 0xff, 0x02));
    assert_non_null(
        PASSES(sample, 0, 0x86, 0xdd, 0x60, [8] = 58, 255, [26] = 0xfe, 0x80, [42] = 136));
    assert_null(PASSES(sample, 0, 0x81, 0x00, 0, 7, 0x08, 0x00, 0x45));
    assert_null(PASSES(sample, 0, 0x86, 0xdd, 0x60, [8] = 6, [26] = 0xfe, 0x80));
    assert_null(PASSES(sample, 0, 0x86, 0xdd, 0x60, [8] = 58, 255, [26] = 0xfe, 0x80, [42] = 128));
    assert_null(PASSES(sample, 0, 0x08, 0x00, 0x45, [11] = 253));
}

#define POP "if (hdr.data.isValid()) { hdr.ethernet.type = hdr.data.kind ++ hdr.data.ttl; }"

TEST(a_header_cannot_be_hidden_behind_a_tag_that_the_program_pops) {
    const Sample samples[] = {
        {.ingress = "std.egress_spec = 2;" POP TWO_SEGMENTS},
        {.ingress = "std.egress_spec = 2;" TWO_SEGMENTS, .egress = POP},
        {.ingress = "forward(2);" POP TWO_SEGMENTS, .is_tna = true},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_non_null(PASSES(samples[i], 1, 0x12, 0x34, 0x08, 0x00));
        assert_null(PASSES(samples[i], 1, 0x12, 0x34, 0x88, 0xb5));
        assert_null(PASSES(samples[i], 1, 0x88, 0xb5));
    }
}

TEST(routers_are_not_asked_for_ecn_marks) {
    Sample sample = {.ingress = "std.egress_spec = 2;" TWO_SEGMENTS, .between = BETWEEN_ROUTERS};
    assert_int_equal(PASSES(sample, 0, 0x08, 0x00, 0x45, 0xb9)[TYPE_AT + 3], 0xb8);
    assert_int_equal(PASSES(sample, 0, 0x86, 0xdd, 0x6b, 0x90)[TYPE_AT + 3], 0x80);
}

TEST(a_header_cannot_be_hidden_behind_a_shim_in_ip) {
    Sample sample = {
        .change = {"0x1234", "0x0800", "bit<16> sum;",
                   "bit<16> sum; bit<8> hops; bit<8> protocol; bit<16> check; bit<64> ends;"},
        .ingress = "std.egress_spec = 2; hdr.data.protocol = hdr.data.ttl;" TWO_SEGMENTS,
        .between = BETWEEN_ROUTERS};
    assert_non_null(PASSES(sample, 1, 0x08, 0x00, 0x45, 17));
    assert_null(PASSES(sample, 1, 0x08, 0x00, 0x45, 253));
    assert_non_null(PASSES(sample, 0, 0x08, 0x00, 0x45, 253));
}

TEST(without_a_type_field_no_tag_may_be_popped) {
    Sample sample = {
        .change = {"bit<16> type;", "", "hdr.ethernet.type", "packet.lookahead<bit<16>>()"},
        .ingress = "hdr.data.a = hdr.data.b; hdr.tag.setInvalid();" TWO_SEGMENTS};
    sample_slice(sample);
    static const char *const pops[] = {"hdr.data.setInvalid();" TWO_SEGMENTS,
                                       "hdr.data.ttl = hdr.data.b;" TWO_SEGMENTS};
    for (size_t i = 0; i < COUNT_OF(pops); i++) {
        sample.ingress = pops[i];
        assert_null(sample_try_slice(sample));
        assert_error_says("end the Ethernet header with the 16-bit type");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(past_routers_only_link_control_skips_the_program),
        CASE(a_header_cannot_be_hidden_behind_a_tag_that_the_program_pops),
        CASE(routers_are_not_asked_for_ecn_marks),
        CASE(a_header_cannot_be_hidden_behind_a_shim_in_ip),
        CASE(without_a_type_field_no_tag_may_be_popped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
