// A merged program must do what the service and then the base would do, as two switches in a row.
#include "tests/compose/parts.h"

static const char ENTRIES[] = "table_add classes classify 1 => 9\ntable_add classes drop 2 =>\n";

// `alone` is the service as it should run: without the code that the base leaves out.
static void check(Parts parts, const char *alone) {
    const P4Program *base = program_of("base.p4", base_text(parts));
    const P4Program *service = program_of("service.p4", service_text(parts));
    const Composition *composition = merged(base, service);
    assert_succeeds(composition);
    bool has_entries = strstr(parts.ingress, "classes");
    P4Commands own = commands_of(service, has_entries ? ENTRIES : ""), commands = {0};
    compose_commands(test_arena, composition->services, &own, &commands);
    parts.ingress = alone ? alone : parts.ingress;
    const P4Program *expected = program_of("alone.p4", service_text(parts));
    own = commands_of(expected, has_entries ? ENTRIES : "");
    P4Switch *first = switch_of(expected, &own), *second = switch_of(base, NULL);
    P4Switch *both = switch_of(composition->program, &commands);
    P4Packets packets = assorted_packets();
    int affected = 0;
    EACH (packet, packets) {
        P4Packet served = pass(first, *packet), wanted = pass(second, served),
                 found = pass(both, *packet);
        assert_string_equal(packet_text(found), packet_text(wanted));
        assert_int_equal(found.port, wanted.port);
        affected += !string_equal(packet_text(served), packet_text(*packet));
    }
    assert_in_range(affected, 1, packets.count);
}

static void check_marked(const char *code) {
    check((Parts){.ingress = string_format(test_arena, MARKED("%s"), code)}, NULL);
}

TEST(fields_are_matched_by_their_bits) {
    check_marked("if (hdr.ip.isValid()) hdr.eth.note = hdr.ip.from + (bit<32>)hdr.ip.dscp;");
    check_marked(
        "if (hdr.ip.isValid() && hdr.ip.protocol == port_t.UDP) hdr.eth.vendor = hdr.ip.fragment;");
    check_marked("hdr.ip.ecn = 3; hdr.ip.from = 0x01020304; hdr.ip.fragment[13:2] = 77;");
    check_marked("if (hdr.ip.isValid()) hash(hdr.ip.from, HashAlgorithm.crc32, 32w0, {hdr.ip.to}, "
                 "32w99999);");
}

TEST(a_header_may_lie_in_several_of_the_bases) {
    check_marked("if (hdr.ports.isValid()) hdr.eth.note = hdr.ports.from ++ meta.port;");
    check_marked("hdr.ports.from = 7;");
    check_marked("if (hdr.trailer.isValid()) hdr.trailer.value = hdr.trailer.type + 1;");
}

TEST(a_header_is_valid_only_where_the_services_parser_finds_it) {
    const char *report = MARKED(
        "hdr.eth.vendor = (hdr.ip.isValid() ? 16w1 : 0) + (hdr.ports.isValid() ? 16w2 : 0);");
    check((Parts){.ingress = report}, NULL);
    check((Parts){.ingress = report, .parsing = "verify(hdr.ip.ecn != 1, error.Odd);"}, NULL);
}

TEST(the_base_sees_only_its_own_parser_errors) {
    check((Parts){.ingress =
                      MARKED("if (hdr.ports.isValid() && !hdr.tag.isValid()) hdr.eth.note = 1;"),
                  .parsing = "verify(hdr.ip.ecn != 1, error.Odd);",
                  .before = SERVICE_HERE,
                  .after = "if (sm.parser_error != error.NoError) sm.egress_spec = 9;"},
          NULL);
}

TEST(the_parser_may_look_into_the_bases_headers) {
    check((Parts){.ingress = MARKED("hdr.eth.vendor = (bit<16>)meta.tmp;"),
                  .parsing = "meta.tmp = packet.lookahead<bit<8>>();"},
          NULL);
}

TEST(a_header_that_the_service_adds_goes_in_its_place) {
    const char *add = MARKED(
        "if (!hdr.tag.isValid()) { hdr.tag.setValid(); hdr.tag.value = 1; hdr.tag.type = 2; }");
    const P4Program *base = program_of("base.p4", base_text((Parts){0}));
    const Composition *composition =
        merged(base, program_of("service.p4", service_text((Parts){.ingress = add})));
    assert_succeeds(composition);
    P4Packet packet = assorted_packets().at[0];
    const char *routed = packet_text(pass(switch_of(base, NULL), packet));
    assert_string_equal(packet_text(pass(switch_of(composition->program, NULL), packet)),
                        string_format(test_arena, "%.28s00010002%s", routed, routed + 28));
}

TEST(a_shared_header_can_be_passed_to_a_control) {
    check((Parts){.controls = "control Stamp(inout ethernet_t eth, inout metadata meta) {"
                              "  apply { " MARKED("eth.note = (bit<32>)meta.port;") "} }",
                  .ingress = "Stamp.apply(hdr.eth, meta);"},
          NULL);
}

TEST(checksums_over_what_the_service_writes_stay) {
    const Parts parts = {.ingress = MARKED("hdr.eth.note = 1;"),
                         .checksum =
                             "update_checksum(hdr.tag.isValid(), {hdr.eth.vendor, hdr.eth.note},"
                             "hdr.tag.value, HashAlgorithm.csum16);"};
    check(parts, NULL);
    check((Parts){.ingress = MARKED("hdr.ip.dscp = 1;"),
                  .checksum = "update_checksum(hdr.ip.isValid(), {hdr.ip.dscp, hdr.ip.ecn, "
                              "hdr.ip.protocol, hdr.ip.from},"
                              "hdr.ip.sum, HashAlgorithm.csum16);"},
          NULL);
}

TEST(a_drop_survives_the_bases_forwarding) {
    check_marked("if (hdr.ip.isValid()) classes.apply();");
    check_marked("if (meta.port == 53) { drop(); exit; }");
    check_marked("if (meta.port == 53) std.egress_spec = 511; if (hdr.ip.isValid()) return; "
                 "hdr.eth.note = 0;");
    check((Parts){.ingress = "if (hdr.ip.isValid())" MARKED("classes.apply();")}, NULL);
}

TEST(the_rest_of_a_region_runs_after_its_drop) {
    check((Parts){.locals = "register<bit<32>>(1) seen;",
                  .ingress = MARKED("if (meta.port == 53) drop(); seen.read(hdr.eth.note, 0);"
                                    "seen.write(0, hdr.eth.note + 1);")},
          NULL);
}

TEST(an_exit_leaves_only_the_service) {
    check_marked("if (meta.port == 53) exit; hdr.eth.note = 1;");
    check(
        (Parts){.ingress = "if (!hdr.ip.isValid()) { drop(); exit; }" MARKED("hdr.eth.note = 1;")},
        "if (hdr.ip.isValid()) hdr.eth.note = 1;");
}

TEST(forwarding_is_left_out_and_what_marked_code_needs_stays) {
    check((Parts){.ingress =
                      "route.apply(); bit<8> twice = (bit<8>)meta.port * 2; meta.tmp = twice;"
                      "if (hdr.ip.isValid()) { hdr.ip.ttl = 0;" MARKED(
                          "hdr.eth.note = (bit<32>)meta.tmp;") "} else drop(); meta.tmp = 0; "
                                                               "forward(std.ingress_port);"},
          "if (hdr.ip.isValid()) hdr.eth.note = (bit<32>)((bit<8>)meta.port * 2);");
}

TEST(an_unmarked_update_of_a_register_that_marked_code_reads_stays) {
    check((Parts){.locals = "register<bit<32>>(1) last;",
                  .ingress =
                      MARKED("last.read(hdr.eth.note, 0);") "last.write(0, (bit<32>)meta.port);"},
          NULL);
}

TEST(egress_code_runs_in_the_bases_egress) {
    check((Parts){.ingress = MARKED("meta.class = 3;"),
                  .egress = THEN("hdr.eth.note = (bit<32>)meta.class;")},
          NULL);
}

TEST(a_service_that_steers_takes_the_marker_after_forwarding) {
    Parts parts = {.ingress = MARKED("std.egress_spec = std.egress_spec + 10;"),
                   .before = SERVICE_HERE,
                   .after = SERVICE_HERE};
    const Composition *composition = merged(program_of("base.p4", base_text(parts)),
                                            program_of("service.p4", service_text(parts)));
    assert_succeeds(composition);
    assert_int_equal(pass(switch_of(composition->program, NULL), assorted_packets().at[3]).port,
                     15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(fields_are_matched_by_their_bits),
        CASE(a_header_may_lie_in_several_of_the_bases),
        CASE(a_header_is_valid_only_where_the_services_parser_finds_it),
        CASE(the_base_sees_only_its_own_parser_errors),
        CASE(the_parser_may_look_into_the_bases_headers),
        CASE(a_header_that_the_service_adds_goes_in_its_place),
        CASE(a_shared_header_can_be_passed_to_a_control),
        CASE(checksums_over_what_the_service_writes_stay),
        CASE(a_drop_survives_the_bases_forwarding),
        CASE(the_rest_of_a_region_runs_after_its_drop),
        CASE(an_exit_leaves_only_the_service),
        CASE(forwarding_is_left_out_and_what_marked_code_needs_stays),
        CASE(an_unmarked_update_of_a_register_that_marked_code_reads_stays),
        CASE(egress_code_runs_in_the_bases_egress),
        CASE(a_service_that_steers_takes_the_marker_after_forwarding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
