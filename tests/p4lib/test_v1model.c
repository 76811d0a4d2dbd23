// The v1model pipeline and externs, and what a run can ask for.
#include "tests/p4lib/running.h"

TEST(multicast_makes_a_copy_for_each_port) {
    P4Switch *device = sketch_switch(
        (Sketch){"counter(1, CounterType.bytes) sent;", .ingress = "s.mcast_grp = 7;",
                 .egress = "sent.count(0); h.data.a = (bit<8>)s.egress_rid; if (s.egress_port == "
                           "3) { mark_to_drop(s); }",
                 .entries = "mc_mgrp_create 7\nmc_node_create 1 4 3 2\nmc_node_create 2 "
                            "2\nmc_node_associate 7 0\nmc_node_associate 7 1"});
    assert_gives(device, "00000000ff", "2:01000000ff, 4:01000000ff, 2:02000000ff");
    assert_int_equal(find_cell(device, "sent", 0)[1], 20);
}

TEST(a_clone_has_the_original_headers_and_the_listed_metadata) {
    P4Switch *device = sketch_switch((Sketch){
        "enum bit<8> Lists { kept = 3 }", .metadata = "@field_list(Lists.kept) bit<8> x; bit<8> y;",
        .ingress =
            "m.x = 5; m.y = 6; h.data.a = 9; clone_preserving_field_list(CloneType.I2E, 8, 3);",
        .egress = "h.data.b = m.x; h.data.c = m.y; h.data.d = (bit<8>)s.instance_type;",
        .entries = "mirroring_add 8 4"});
    assert_gives(device, "01000000", "4:01050001, 0:09050600");
}

TEST(packets_go_round_again) {
    P4Switch *device = sketch_switch(
        (Sketch){.metadata = "@field_list(1) bit<8> trips;",
                 .ingress = "m.trips = m.trips + 1; h.data.a = h.data.a + 1; if (m.trips == 1) { "
                            "resubmit_preserving_field_list(1); }",
                 .egress = "h.data.b = m.trips; if (m.trips == 2) { "
                           "recirculate_preserving_field_list(1); } else { truncate(3); }"});
    assert_gives(device, "00000000ff", "0:020300");
}

// The CRCs' published check values are those of "123456789".
TEST(hashes_give_their_known_values) {
    const char *cases[][2] = {{"crc32", "cbf43926"},
                              {"crc16", "0000bb3d"},
                              {"csum16", "0000f62a"},
                              {"xor16", "00003908"},
                              {"identity", "35363738"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        P4Switch *device = sketch_switch((Sketch){
            .fields = "bit<72> text; bit<32> sum;",
            .ingress = string_format(
                test_arena, "hash(h.data.sum, HashAlgorithm.%s, 32w0, {h.data.text}, 64w1 << 32);",
                cases[i][0])});
        assert_gives(device, "313233343536373839 00000000",
                     string_format(test_arena, "0:313233343536373839%s", cases[i][1]));
    }
}

TEST(copies_start_from_the_loaded_state) {
    P4Switch *device = sketch_switch((Sketch){
        .locals =
            "register<bit<8>>(2000000000) cells; counter(2, CounterType.packets_and_bytes) seen;",
        .ingress = "cells.read(h.data.b, (bit<32>)h.data.a); cells.write((bit<32>)h.data.a, "
                   "h.data.b + 1); seen.count((bit<32>)h.data.a);",
        .entries = "register_write cells 1 7"});
    assert_gives(device, "01000000", "0:01070000");
    assert_gives(device, "01000000ff", "0:01080000ff");
    assert_gives(device, "02000000", "0:02000000");
    assert_gives(p4_switch_copy(test_arena, device), "01000000", "0:01070000");
    assert_int_equal(cell_of(device, "In.cells", 1), 9);
    assert_int_equal(cell_of(device, "seen", 1), 2);
    assert_int_equal(find_cell(device, "seen", 1)[1], 9);
    assert_null(find_cell(device, "seen", 2));
    assert_null(find_cell(device, "unseen", 0));
}

TEST(meters_spend_and_regain_tokens) {
    P4Switch *device =
        sketch_switch((Sketch){.locals = "meter(1, MeterType.packets) limit;",
                               .ingress = "limit.execute_meter(0, s.egress_spec);",
                               .entries = "meter_array_set_rates limit 0.1:1 0.2:2"});
    const char *colours = "0120";
    for (int i = 0; colours[i]; i++)
        assert_int_equal(
            *outcome_of(device, &(P4Run){.timestamp = i == 3 ? 10 : 0}, packet_of(1, "")),
            colours[i]);
}

TEST(random_numbers_follow_the_seed_wherever_the_call_is) {
    P4Switch *first = sketch_switch((Sketch){.ingress = "random(h.data.a, 0x10, 0x1F);"});
    P4Switch *moved = sketch_switch((Sketch){.egress = "random(h.data.a, 0x10, 0x1F);"});
    Bits digits = 0;
    for (P4Run run = {0}; run.seed < 200; run.seed++) {
        const char *outcome = outcome_of(first, &run, packet_of(1, "00000000"));
        assert_string_equal(outcome, outcome_of(moved, &run, packet_of(1, "00000000")));
        assert_int_equal(outcome[2], '1');
        digits |= bit(outcome[3]);
    }
    assert_int_equal(bits_count(digits), 16);
}

// Marks the statements that follow a comment.
static const bool *marks_of(const P4Program *program) {
    bool *marked = NEW_ARRAY(test_arena, bool, program->tokens.count);
    EACH (comment, program->comments)
        marked[comment->next_token] = true;
    return marked;
}

static void describe(void *text, const P4Event *event) {
    const char *kinds[] = {"state", "branch", "lookup", "write", "drop"};
    if (event->kind >= COUNT_OF(kinds))
        return;
    text_printf(text, "%s%s", event->is_marked ? "*" : "", kinds[event->kind]);
    if (event->kind == P4_EVENT_WRITE)
        text_printf(text, " %s=%d", event->name, event->value.bytes[(event->value.bits - 1) / 8]);
    else if (event->kind != P4_EVENT_DROP)
        text_printf(text, " %s %d", event->decl ? event->decl->name : "if", event->arm);
    text_append(text, "; ");
}

TEST(events_tell_what_happens) {
    const P4Program *program = sketch_program((Sketch){
        .fields = "bit<8> a;",
        .locals = "action set(inout bit<8> x) { x = 7; } table t { actions = { set(h.data.a); } "
                  "default_action = set(h.data.a); }",
        .ingress = "/**/ if (h.data.a == 1) { t.apply(); } bit<4> local = 2; mark_to_drop(s);"});
    Text text = {.arena = test_arena};
    P4Run run = {marks_of(program), .observe = describe, .context = &text};
    assert_string_equal(outcome_of(make_switch(program, NULL), &run, packet_of(1, "01")), "");
    assert_string_equal(text_string(&text),
                        "state start 0; *branch if 0; *lookup t -1; "
                        "*write h.data.a=7; write local=2; write s.egress_spec=255; drop; ");
}

TEST(marked_code_can_be_skipped_and_alone_drops_a_steered_packet) {
    const P4Program *program = sketch_program((Sketch){
        .ingress =
            "/**/ bit<8> x = 5; h.data.b = x; /**/ if (h.data.a == 1) { mark_to_drop(s); }"
            "if (h.data.a == 2) { mark_to_drop(s); } if (h.data.a == 3) { s.mcast_grp = 1; }"});
    P4Switch *device = make_switch(program, NULL);
    P4Run run = {marks_of(program), .is_steered = true, .steered_port = 6};
    assert_string_equal(outcome_of(device, &run, packet_of(1, "01000000")), "");
    assert_string_equal(outcome_of(device, &run, packet_of(1, "02000000")), "6:02050000");
    assert_string_equal(outcome_of(device, &run, packet_of(1, "03000000")), "6:03050000");
    run.skips_marked = true;
    assert_string_equal(outcome_of(device, &run, packet_of(1, "01090000")), "6:01000000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(multicast_makes_a_copy_for_each_port),
        CASE(a_clone_has_the_original_headers_and_the_listed_metadata),
        CASE(packets_go_round_again),
        CASE(hashes_give_their_known_values),
        CASE(copies_start_from_the_loaded_state),
        CASE(meters_spend_and_regain_tokens),
        CASE(random_numbers_follow_the_seed_wherever_the_call_is),
        CASE(events_tell_what_happens),
        CASE(marked_code_can_be_skipped_and_alone_drops_a_steered_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
