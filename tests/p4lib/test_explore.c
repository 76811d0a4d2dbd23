// Making up packets.
#include "tests/p4lib/running.h"

static P4Probes explore(const P4Switch *device, size_t most) {
    P4Probes probes = {0};
    assert_succeeds(p4_switch_explore(test_arena, device, &(P4Run){0}, (P4Search){1, .most = most},
                                      &probes, test_diagnostics));
    return probes;
}

static void cross_off(void *context, const P4Event *event) {
    P4Events *left = context;
    for (size_t i = left->count; i-- > 0;) {
        const P4Event *other = &left->at[i];
        if (other->kind == event->kind && other->decl == event->decl && other->arm == event->arm &&
            other->command == event->command &&
            (event->decl || other->statement == event->statement))
            left->at[i] = left->at[--left->count];
    }
}

// How many states, branches and entries the packets leave out, apart from tables' misses.
static int unreached(P4Switch *device) {
    P4Events left = p4_switch_coverable(test_arena, device, &(P4Run){0});
    assert_true(left.count > 1);
    P4Probes probes = explore(device, 1000);
    EACH (probe, probes) {
        assert_true(probe->packet.length >= 60);
        outcome_of(p4_switch_copy(test_arena, device),
                   &(P4Run){.presets = probe->presets, .observe = cross_off, .context = &left},
                   probe->packet);
    }
    int count = 0;
    EACH (event, left)
        count += event->kind != P4_EVENT_LOOKUP || event->command || event->arm >= 0;
    return count;
}

TEST(every_parser_state_is_reached) {
    assert_int_equal(unreached(make_switch(read_program("shapes.p4"), "pvs_add also_short 7")),
                     1); // no packet is too short
    assert_int_equal(
        unreached(make_switch(read_program("tofino.p4"), "table_add known count 9 =>")), 0);
}

TEST(conditions_are_worked_back) {
    const char *conditions[] = {"x == 0x12345678 && y == 0x9abcdef0",
                                "x > 1000 && x < 1003",
                                "x + 77 == y && y == 5",
                                "(x & 0xFFFFFF) == 0xabcdef && x[31:24] == 7",
                                "(int<32>)x < -2147483000",
                                "(x ^ 0x5555) >> 4 == 0x123456",
                                "h.data.wide == 0x20010db8000000000000000000000001",
                                "h.data.wide[79:48] ++ x == 0x1122334455667788",
                                "s.packet_length == 777",
                                "h.data.far == 0x12345678"};
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (unreached(sketch_switch((Sketch){
                .fields = "bit<32> x; bit<32> y; bit<128> wide; bit<800> gap; bit<32> far;",
                .ingress = string_format(test_arena,
                                         "bit<32> x = h.data.x; bit<32> y = h.data.y; if (%s) {}",
                                         conditions[i])})))
            fail_msg("not reached: %s", conditions[i]);
}

TEST(branches_behind_registers_and_meters_are_reached) {
    assert_int_equal(
        unreached(sketch_switch((Sketch){
            .locals = "register<bit<32>>(256) seen; meter(4, MeterType.packets) rate;",
            .ingress = "bit<32> count; bit<2> colour; seen.read(count, (bit<32>)h.data.a);"
                       "seen.write((bit<32>)h.data.a, count + 1); rate.execute_meter(0, colour);"
                       "if (count + 1 == 1000000) { if (h.data.b == 77 && colour == 2) {} }"})),
        0);
}

TEST(what_cannot_happen_stays_unreached) {
    assert_int_equal(
        unreached(sketch_switch((Sketch){.ingress = "if (h.data.a > 5 && h.data.a < 6) {}"})), 1);
}

// Three features become codes, pairs of codes become votes, and the votes a class.
static P4Switch *classifier(void) {
    Text locals = {.arena = test_arena}, entries = {.arena = test_arena};
    for (int i = 0; i < 3; i++) {
        text_printf(&locals,
                    "action code%d(bit<8> c) { m.c%d = c; }\ntable f%d { key = { h.data.x%d: "
                    "range; } actions = { code%d; } }\n",
                    i, i, i, i, i);
        for (int code = 0; code < 16; code++)
            text_printf(&entries, "table_add f%d code%d %d->%d => %d 1\n", i, i, 1000 * code,
                        1000 * code + 9, code * 17);
    }
    for (int i = 0; i < 2; i++) {
        text_printf(&locals,
                    "action vote%d(bit<8> v) { m.v%d = v; }\ntable t%d { key = { m.c%d[3:0]: "
                    "exact; m.c%d[7:4]: exact; } actions = { vote%d; } }\n",
                    i, i, i, i, i + 1, i);
        for (int pair = 0; pair < 256; pair++)
            text_printf(&entries, "table_add t%d vote%d %d %d => %d\n", i, i, pair / 16, pair % 16,
                        pair);
    }
    text_append(&locals,
                "table class { key = { m.v0: exact; m.v1: exact; } actions = { NoAction; } }");
    for (int pair = 0; pair < 256; pair += 3)
        text_printf(&entries, "table_add class NoAction %d %d =>\n", pair,
                    pair % 16 * 16 + pair % 7);
    return sketch_switch((Sketch){
        .fields = "bit<32> x0; bit<32> x1; bit<32> x2;",
        .metadata = "bit<8> c0; bit<8> c1; bit<8> c2; bit<8> v0; bit<8> v1;",
        .locals = text_string(&locals),
        .entries = text_string(&entries),
        .ingress = "f0.apply(); f1.apply(); f2.apply(); t0.apply(); t1.apply(); class.apply();"});
}

TEST(keys_are_worked_back_through_earlier_tables) {
    assert_int_equal(unreached(classifier()), 0);
}

TEST(a_later_search_leaves_out_what_large_tables_have_had) {
    P4Switch *device = classifier();
    Map reached = {0};
    P4Probes probes[2] = {0};
    for (int port = 0; port < 2; port++)
        assert_succeeds(p4_switch_explore(test_arena, device, &(P4Run){0},
                                          (P4Search){port, 1000, &reached}, &probes[port],
                                          test_diagnostics));
    assert_int_equal(reached.count, 2 * 256);
    assert_true(probes[0].count >= 256 && probes[1].count < 128);
}

TEST(the_same_arguments_give_the_same_packets) {
    P4Switch *device = classifier();
    P4Probes first = explore(device, 20), second = explore(device, 20);
    assert_int_equal(first.count, 20);
    assert_int_equal(second.count, 20);
    for (size_t i = 0; i < first.count; i++)
        assert_string_equal(outcome_of(device, NULL, first.at[i].packet),
                            outcome_of(device, NULL, second.at[i].packet));
}

TEST(exploring_leaves_the_state_alone) {
    P4Switch *device = make_switch(read_program("tofino.p4"), NULL);
    explore(device, 100);
    assert_int_equal(cell_of(device, "by_op", 2), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_parser_state_is_reached),
        CASE(conditions_are_worked_back),
        CASE(branches_behind_registers_and_meters_are_reached),
        CASE(what_cannot_happen_stays_unreached),
        CASE(keys_are_worked_back_through_earlier_tables),
        CASE(a_later_search_leaves_out_what_large_tables_have_had),
        CASE(the_same_arguments_give_the_same_packets),
        CASE(exploring_leaves_the_state_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
