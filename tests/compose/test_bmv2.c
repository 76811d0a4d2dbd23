// Merged programs on real BMv2 switches.
#include <stdio.h>

#include "tests/compose/network.h"
#include "verify/bmv2/bmv2.h"

static const Emulator *real_switches(void) {
    const Emulator *emulator = bmv2_create(test_arena, NULL, test_diagnostics);
    assert_succeeds(emulator);
    return emulator;
}

TEST(the_firewall_passes_only_replies_whichever_spine_they_take) {
    check_firewall(real_switches());
}

TEST(two_services_share_the_switches) {
    const Outcome *outcome = planned(two_services_job(NULL));
    assert_verifies(outcome, real_switches());
}

// Keys that are parts of fields, choices among headers and copies are what p4c might take
// otherwise.
TEST(rewritten_fields_mean_what_they_do_in_the_interpreter) {
    const Parts parts = {
        .locals = "action stamp() { hdr.ports.from = 7; hdr.ip.from = hdr.ip.from + 1; }"
                  "table others { key = { hdr.ports.isValid(): exact; hdr.ports.to: exact; "
                  "hdr.ip.from: ternary; }"
                  "               actions = { stamp; } }",
        .ingress =
            MARKED("if (hdr.ip.isValid()) classes.apply(); if (hdr.ports.isValid()) others.apply();"
                   "hdr.eth.vendor = (bit<16>)meta.class;"),
        .checksum = "update_checksum(hdr.ip.isValid(), {hdr.ip.dscp, hdr.ip.ecn, hdr.ip.protocol, "
                    "hdr.ip.from},"
                    "hdr.ip.sum, HashAlgorithm.csum16);",
        .before = SERVICE_HERE,
        .after = "if (sm.parser_error != error.NoError) h.ethernet.dstAddr = 9;",
        .parsing = "verify(hdr.ip.ecn != 1, error.Odd);"};
    const P4Program *service = program_of("service.p4", service_text(parts));
    const Composition *composition = merged(program_of("base.p4", base_text(parts)), service);
    assert_succeeds(composition);
    P4Commands commands = {0},
               own = commands_of(service,
                                 "table_add classes classify 1 => 9\ntable_add classes drop 2 =>\n"
                                 "table_add others stamp 1 53 1&&&1 => 1\n");
    compose_commands(test_arena, composition->services, &own, &commands);
    const Emulator *emulator = real_switches();
    RealSwitch *real =
        emulator->acquire(emulator, test_arena,
                          &(RealSetup){{"merged", composition->program->text}, &commands, false});
    assert_succeeds(real);
    P4Switch *interpreted = switch_of(composition->program, &commands);
    P4Packets packets = assorted_packets();
    packets.count /= 3;
    EACH (packet, packets) {
        P4Packets out = {0};
        assert_succeeds(emulator->process(test_arena, real, *packet, &out));
        assert_string_equal(packet_text(out.count ? out.at[0] : (P4Packet){0}),
                            packet_text(pass(interpreted, *packet)));
    }
}

int main(void) {
    Arena *arena = arena_create();
    const char *missing = bmv2_missing_tool(arena);
    if (missing)
        printf("skipped: %s is not on PATH\n", missing);
    arena_destroy(arena);
    const struct CMUnitTest tests[] = {
        CASE(the_firewall_passes_only_replies_whichever_spine_they_take),
        CASE(two_services_share_the_switches),
        CASE(rewritten_fields_mean_what_they_do_in_the_interpreter),
    };
    return missing ? TEST_SKIPPED : cmocka_run_group_tests(tests, NULL, NULL);
}
