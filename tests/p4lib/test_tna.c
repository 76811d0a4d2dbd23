// The TNA pipeline and externs.
#include "tests/p4lib/running.h"

static P4Switch *tofino(const char *entries) {
    return make_switch(read_program("tofino.p4"), entries);
}

TEST(a_packet_needs_a_port_and_no_drop) {
    assert_gives(tofino(NULL), "00 00 0000 0000", "");
    assert_gives(tofino(NULL), "01 00 0000 0000", "");
    assert_gives(tofino(NULL), "07 00 0000 0000 ff", "2:07 00 0000 0000 ff");
    assert_string_equal(outcome_of(tofino(NULL), &(P4Run){.is_steered = true, .steered_port = 9},
                                   packet_of(1, "010000000000")),
                        "9:010000000000");
}

TEST(steering_does_not_undo_a_drop_in_egress) {
    const char *text = read_program("tofino.p4")->text,
               *place = strstr(text, "intrinsic) {\n    apply { h.data.value");
    const char *dropping =
        string_format(test_arena,
                      "%.*s intrinsic, in egress_intrinsic_metadata_from_parser_t parsed, inout "
                      "egress_intrinsic_metadata_for_deparser_t fate) { "
                      "apply { fate.drop_ctl = 1; %s",
                      (int)(place - text), text, strstr(place, "h.data.value"));
    assert_string_equal(outcome_of(make_switch(read_text(dropping), NULL),
                                   &(P4Run){.is_steered = true, .steered_port = 9},
                                   packet_of(1, "060000000000")),
                        "");
}

TEST(parser_errors_drop_and_reject_does_not) {
    assert_gives(tofino(NULL), "07 00", "");
    assert_gives(tofino(NULL), "0b 00 0000 0000", "");
    assert_gives(tofino(NULL), "0a 00 0000 0000", "2:0a 00 0000 0000");
}

TEST(a_program_that_reads_parser_errors_decides_for_itself) {
    const char *text = read_program("tofino.p4")->text, *place = strstr(text, "known.apply();");
    P4Switch *device =
        make_switch(read_text(string_format(test_arena, "%.*s h.data.value = parsed.parser_err; %s",
                                            (int)(place - text), text, place)),
                    NULL);
    assert_gives(device, "0b 00 0000 0000", "2:0b 00 0001 0000");
}

TEST(egress_runs_for_each_copy) {
    P4Switch *device = tofino("mc_mgrp_create 1\nmc_node_create 7 3 4\nmc_node_associate 1 0");
    assert_gives(device, "06 00 0000 0000 ff", "2:06 00 0002 0000 ff");
    assert_gives(device, "05 00 0000 0000", "3:05 00 0703 0000, 4:05 00 0704 0000");
}

TEST(registers_and_counters_keep_state) {
    P4Switch *device = tofino("table_add known count 9 =>\ntable_add known count 3 =>");
    assert_gives(device, "02 03 0005 0000", "2:02 03 0064 0000");
    assert_gives(device, "02 03 0001 0000", "2:02 03 0069 0000");
    assert_int_equal(cell_of(device, "totals", 3), 106);
    assert_int_equal(cell_of(device, "totals", 2), 100);
    assert_int_equal(cell_of(device, "by_op", 2), 2);
    assert_int_equal(cell_of(device, "hits", 1), 2);
}

TEST(hashes_and_checksums_compute) {
    assert_gives(tofino(NULL), "03 00 0000 0000", "2:03 00 bb3d 0000");
    assert_gives(tofino(NULL), "04 01 1234 e9ca", "2:04 01 0000 fbfe");
    assert_gives(tofino(NULL), "04 01 1234 e9cb", "2:04 01 0bad f052");
}

TEST(selectors_spread_packets) {
    P4Switch *device =
        tofino("act_prof_create_member uplinks send 5\nact_prof_create_member uplinks send 6\n"
               "act_prof_create_group uplinks\nact_prof_add_member_to_group uplinks 0 "
               "0\nact_prof_add_member_to_group uplinks 1 0\n"
               "table_indirect_add_with_group route 8 => 0");
    assert_gives(device, "08 02 0000 0000", "5:08 02 0000 0000");
    assert_gives(device, "08 03 0000 0000", "6:08 03 0000 0000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_packet_needs_a_port_and_no_drop),
        CASE(steering_does_not_undo_a_drop_in_egress),
        CASE(parser_errors_drop_and_reject_does_not),
        CASE(a_program_that_reads_parser_errors_decides_for_itself),
        CASE(egress_runs_for_each_copy),
        CASE(registers_and_counters_keep_state),
        CASE(hashes_and_checksums_compute),
        CASE(selectors_spread_packets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
