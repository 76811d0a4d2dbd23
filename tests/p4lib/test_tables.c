// Look-ups in the interpreter.
#include "tests/p4lib/running.h"

static const char *table_of(const char *keys, const char *rest) {
    return string_format(test_arena,
                         "action to(bit<9> port) { s.egress_spec = port; }\n"
                         "table t { key = { %s } actions = { to; } size = 300; %s }",
                         keys, rest);
}

static P4Switch *table_switch(const char *keys, const char *rest, const char *entries) {
    return sketch_switch(
        (Sketch){.locals = table_of(keys, rest), .ingress = "t.apply();", .entries = entries});
}

typedef struct {
    int value, mask, low, high, priority;
} Rule;

enum { RULES = 300 };

// Entry i sends to port i + 1. The lowest priority wins, and then the earliest.
static void assert_agrees_with_a_scan(P4Switch *device, const Rule *rules, Random *random) {
    for (int trial = 0; trial < 2000; trial++) {
        int a = random_below(random, 256), b = random_below(random, 256), best = -1;
        for (int i = 0; i < RULES; i++)
            if (!((a ^ rules[i].value) & rules[i].mask) && b >= rules[i].low &&
                b <= rules[i].high && (best < 0 || rules[i].priority < rules[best].priority))
                best = i;
        const char *hex = string_format(test_arena, "%02x%02x0000", a, b);
        assert_gives(device, hex, string_format(test_arena, "%d:%s", best + 1, hex));
    }
}

TEST(ternary_and_range_keys_agree_with_a_scan) {
    Random random = {2};
    Rule rules[RULES];
    Text entries = {.arena = test_arena};
    for (int i = 0; i < RULES; i++) {
        int low = random_below(&random, 200);
        Rule rule = rules[i] =
            (Rule){random_below(&random, 256), 0x33 << random_below(&random, 3), low,
                   low + random_below(&random, 56), random_below(&random, 20)};
        text_printf(&entries, "table_add t to %d&&&%d %d->%d => %d %d\n", rule.value, rule.mask,
                    rule.low, rule.high, i + 1, rule.priority);
    }
    assert_agrees_with_a_scan(
        table_switch("h.data.a: ternary; h.data.b: range;", "", text_string(&entries)), rules,
        &random);
}

TEST(exact_and_lpm_keys_agree_with_a_scan) {
    Random random = {3};
    Rule rules[RULES];
    Text entries = {.arena = test_arena};
    for (int i = 0; i < RULES; i++) {
        int length = random_below(&random, 5), b = random_below(&random, 64);
        rules[i] = (Rule){random_below(&random, 256), 0xFF00 >> length & 0xFF, b, b, -length};
        text_printf(&entries, "table_add t to %d/%d %d => %d\n", rules[i].value, length, b, i + 1);
    }
    assert_agrees_with_a_scan(
        table_switch("h.data.a: lpm; h.data.b: exact;", "", text_string(&entries)), rules, &random);
}

TEST(a_programs_own_entries_go_in_order_or_by_prefix) {
    const char *entries =
        "const entries = { 0x10 &&& 0xF0: to(1); 0x12: to(2); } default_action = to(3);";
    assert_gives(table_switch("h.data.a: ternary;", entries, NULL), "12000000", "1:12000000");
    assert_gives(table_switch("h.data.a: lpm;", entries, NULL), "12000000", "2:12000000");
    assert_gives(table_switch("h.data.a: lpm;", entries, NULL), "22000000", "3:22000000");
}

TEST(defaults_are_set_and_reset) {
    const char *set = "table_add t to 1 => 9\ntable_clear t\ntable_set_default t to 4\n";
    assert_gives(table_switch("h.data.a: exact;", "default_action = to(3);", set), "01000000",
                 "4:01000000");
    assert_gives(table_switch("h.data.a: exact;", "default_action = to(3);",
                              string_format(test_arena, "%stable_reset_default t", set)),
                 "01000000", "3:01000000");
}

TEST(selectors_hash_over_a_groups_members) {
    P4Switch *device = table_switch(
        "h.data.a: exact; h.data.b: selector;",
        "@name(\"ways\") implementation = action_selector(HashAlgorithm.identity, 8, 8);",
        "act_prof_create_member ways to 5\nact_prof_create_member ways to 6\nact_prof_create_group "
        "ways\n"
        "act_prof_add_member_to_group ways 1 0\nact_prof_add_member_to_group ways 0 0\n"
        "table_indirect_add_with_group t 1 => 0\ntable_indirect_add t 2 => 1");
    assert_gives(device, "01020000", "5:01020000");
    assert_gives(device, "01030000", "6:01030000");
    assert_gives(device, "02020000", "6:02020000");
}

TEST(loading_more_leaves_other_copies_alone) {
    const P4Program *program = sketch_program(
        (Sketch){.locals = table_of("h.data.a: exact;", ""), .ingress = "t.apply();"});
    P4Switch *original = make_switch(program, "table_add t to 1 => 5"),
             *copy = p4_switch_copy(test_arena, original);
    assert_succeeds(try_load(copy, program, "table_add t to 2 => 6"));
    assert_gives(copy, "01000000", "5:01000000");
    assert_gives(copy, "02000000", "6:02000000");
    assert_gives(original, "02000000", "0:02000000");
}

TEST(each_instance_has_its_own_table) {
    P4Switch *device = sketch_switch(
        (Sketch){"control Map(inout bit<8> x) { action set(bit<8> y) { x = y; }\n"
                 "table t { key = { x: exact; } actions = { set; } } apply { t.apply(); } }",
                 .locals = "Map() one; @name(\"two\") Map() other;",
                 .ingress = "one.apply(h.data.a); other.apply(h.data.b);",
                 .entries = "table_add one.t one.set 0 => 1\ntable_add two.t two.set 0 => 2"});
    assert_gives(device, "00000000", "0:01020000");
}

TEST(what_a_switch_would_not_load_is_refused) {
    const P4Program *program = sketch_program(
        (Sketch){.locals = table_of("h.data.a ++ h.data.b: exact;", ""), .ingress = "t.apply();"});
    Text entries = {.arena = test_arena};
    for (int i = 0; i <= 300; i++)
        text_printf(&entries, "table_add t to %d => 1\n", i);
    assert_false(try_load(make_switch(program, NULL), program, text_string(&entries)));
    assert_error_says("entries.txt:301:1: error: table 'In.t' is full");
    test_diagnostics->error = NULL;
    assert_false(
        try_load(make_switch(program, NULL), program, "mc_mgrp_create 1\nmc_node_associate 1 0"));
    assert_error_says("there is no such multicast node");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(ternary_and_range_keys_agree_with_a_scan),
        CASE(exact_and_lpm_keys_agree_with_a_scan),
        CASE(a_programs_own_entries_go_in_order_or_by_prefix),
        CASE(defaults_are_set_and_reset),
        CASE(selectors_hash_over_a_groups_members),
        CASE(loading_more_leaves_other_copies_alone),
        CASE(each_instance_has_its_own_table),
        CASE(what_a_switch_would_not_load_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
