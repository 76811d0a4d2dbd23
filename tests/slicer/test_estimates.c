#include "tests/slicer/sample.h"

#define TABLE(name, key, size, code)                                                               \
    "action " name "_run(bit<8> v) { " code " }\n"                                                 \
    "table " name " { key = { " key "; } actions = { " name "_run; } size = " #size "; }\n"

#define THREE_TABLES                                                                               \
    TABLE("first", "hdr.data.a: exact", 16, "meta.x = v;")                                         \
    TABLE("beside", "hdr.data.b: exact", 16, "meta.y = v;")                                        \
    TABLE("after", "meta.x: exact", 16, "hdr.data.c = v;")

static Estimate estimate(const char *locals, const char *code) {
    const char *ingress = string_format(test_arena, SEGMENT(0, "%s"), code);
    return sample_slice((Sample){.locals = locals, .ingress = ingress})->facts[0].estimate;
}

// The code is the two texts for each number below `count`, with that in place of each '#'.
static int stages_of_many(int count, const char *locals, const char *code) {
    Text texts[2] = {{.arena = test_arena}, {.arena = test_arena}};
    for (int n = 0; n < count; n++)
        for (int i = 0; i < 2; i++)
            for (const char *at = i ? code : locals; *at; at++)
                text_printf(&texts[i], *at == '#' ? "%d" : "%c", *at == '#' ? n : *at);
    return estimate(text_string(&texts[0]), text_string(&texts[1])).stages;
}

TEST(stages_follow_the_depth_of_dependencies) {
    static const struct {
        const char *code;
        int stages;
    } examples[] = {
        {"first.apply(); beside.apply();", 1},
        {"first.apply(); beside.apply(); after.apply();", 2},
        {"after.apply(); first.apply();", 1},
        {"if (first.apply().hit) { beside.apply(); }", 1},
        {"first.apply(); if (meta.x == 1) { beside.apply(); }", 2},
        {"meta.x = 0; first.apply();", 2},
        {"if (hdr.data.a == 1) { meta.x = meta.x + 1; } else { meta.x = meta.x - 1; }", 1},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        if (estimate(THREE_TABLES, examples[i].code).stages != examples[i].stages)
            fail_msg("expected %d stages for %s", examples[i].stages, examples[i].code);
}

TEST(a_large_table_spreads_over_stages) {
    Estimate exact =
        estimate(TABLE("big", "meta.w0: exact", 1000000, "meta.x = v;"), "big.apply();");
    assert_int_equal(exact.stages, 5);
    assert_true(exact.memory > 4 && exact.memory <= 5);
    Estimate ternary =
        estimate(TABLE("big", "hdr.ethernet.dst: ternary", 12288, "meta.x = v;"), "big.apply();");
    assert_int_equal(ternary.stages, 2);
    assert_true(ternary.memory == 2);
}

TEST(registers_take_memory) {
    double memory = estimate("register<bit<32>>(163840) cells;", "cells.write(0, 1);").memory;
    assert_true(memory > 0.5 && memory < 0.55);
}

TEST(a_stage_updates_four_registers) {
    const char *locals = "register<bit<8>>(4) a; register<bit<8>>(4) b; register<bit<8>>(4) c;"
                         "register<bit<8>>(4) d; register<bit<8>>(4) e;";
#define FOUR_WRITES "a.write(0, 1); b.write(0, 1); c.write(0, 1); d.write(0, 1);"
    assert_int_equal(estimate(locals, FOUR_WRITES).stages, 1);
    assert_int_equal(estimate(locals, FOUR_WRITES "e.write(0, 1);").stages, 2);
}

TEST(a_direct_counter_is_as_long_as_its_table) {
    Estimate counted = estimate("direct_counter(CounterType.packets_and_bytes) hits;"
                                "table big { key = { meta.w0: exact; } actions = { NoAction; }"
                                "counters = hits; size = 200000; }",
                                "big.apply();");
    assert_int_equal(counted.stages, 6);
    assert_true(counted.memory > 2.5);
}

TEST(only_a_segment_without_resource_markers_needs_its_estimate_which_is_never_zero) {
    const Slicing *slicing =
        sample_slice((Sample){.ingress = SEGMENT(0, ";") SEGMENT(1, "// @!slots, 2!@\n;")});
    assert_true(slicing->estimated == bit(0));
    assert_true(resources_amount(&slicing->segments.at[0].needs, "stage") == 1);
    assert_true(resources_amount(&slicing->segments.at[0].needs, "memory") > 0);
    assert_int_equal(slicing->segments.at[1].needs.count, 1);
}

TEST(copying_a_value_from_the_first_switch_costs_stages) {
    const Slicing *slicing = sample_slice(
        (Sample){.ingress = "hdr.data.ttl = 1;" SEGMENT(0, "hdr.data.a = hdr.data.ttl;")});
    assert_int_equal(slicing->facts[0].estimate.stages, 3);
}

TEST(a_stage_has_only_so_many_ways_in) {
    static const struct {
        const char *locals, *code;
        int most;
    } examples[] = {
        {"bit<32> k#;" TABLE("t#", "k#: exact", 16, ""), "t#.apply();", 8},
        {TABLE("t#", "meta.w0: exact", 16, ""), "t#.apply();", 15},
        {"bit<128> k#;" TABLE("t#", "k#: ternary", 16, ""), "t#.apply();", 4},
        {TABLE("t#", "meta.x: ternary", 16, ""), "t#.apply();", 8},
        {"counter(4, CounterType.packets) c#;", "c#.count(0);", 4},
        {"bit<32> h#;", "hash(h#, HashAlgorithm.crc32, 32w0, {meta.w0}, 32w65536);", 3},
        {"bit<8> v#;", "if (meta.x == #) { v# = 1; } else { v# = 2; }", 7},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        for (int more = 0; more < 2; more++)
            if (stages_of_many(examples[i].most + more, examples[i].locals, examples[i].code) !=
                1 + more)
                fail_msg("a stage should hold %d of %s", examples[i].most, examples[i].code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(stages_follow_the_depth_of_dependencies),
        CASE(a_large_table_spreads_over_stages),
        CASE(registers_take_memory),
        CASE(a_stage_updates_four_registers),
        CASE(a_direct_counter_is_as_long_as_its_table),
        CASE(only_a_segment_without_resource_markers_needs_its_estimate_which_is_never_zero),
        CASE(copying_a_value_from_the_first_switch_costs_stages),
        CASE(a_stage_has_only_so_many_ways_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
