// The language, as the interpreter runs it.
#include "tests/p4lib/running.h"

static void assert_ingress(const char *locals, const char *ingress, const char *expected) {
    assert_gives(sketch_switch((Sketch){.locals = locals, .ingress = ingress}), "01020304",
                 expected);
}

static const char *hex_of(Bits value) {
    return string_format(test_arena, "%016llx%016llx", (unsigned long long)(value >> 64),
                         (unsigned long long)value);
}

static Bits random_operand(Random *random, int bits) {
    Bits value = (Bits)random_next(random) << 64 | random_next(random);
    Bits edges[] = {0, 1, ~(Bits)0, bit(bits - 1), bit(bits - 1) - 1, value & 63};
    return (random_below(random, 2) ? value : edges[random_below(random, COUNT_OF(edges))]) &
           bits_below(bits);
}

// The front end folds constants with code of its own, so it can judge the interpreter.
TEST(operators_agree_with_constant_folding_at_any_width) {
    const char *forms[] = {"x + y",           "x - y",
                           "x |+| y",         "x |-| y",
                           "x & y | ~x ^ y",  "-x",
                           "x << 3",          "x >> 65",
                           "x >> 1",          "x * (T)(bit<1>)1",
                           "x < y ? x : y",   "x >= y ? x : y",
                           "x == y ? x : ~y", "(int<127>)(x ++ 1w1)"};
    Random random = {1};
    for (int trial = 0; trial < 600; trial++) {
        int bits = 1 + random_below(&random, 125);
        const char *form = forms[trial % COUNT_OF(forms)];
        const char *type = string_format(test_arena, "typedef %s<%d> T;",
                                         random_below(&random, 2) ? "int" : "bit", bits);
        const char *x = hex_of(random_operand(&random, bits)),
                   *y = hex_of(random_operand(&random, bits));
        const P4Program *folded = read_text(string_format(
            test_arena, "%s const T x = 0x%s; const T y = 0x%s; const int z = (int)(%s);", type, x,
            y, form));
        const P4Expr *expected = LAST(folded->declarations)->value;
        assert_true(expected->is_constant);
        P4Switch *device = sketch_switch((Sketch){
            type, "bit<128> x; bit<128> y;",
            .ingress = string_format(
                test_arena,
                "T x = (T)h.data.x; T y = (T)h.data.y; h.data.x = (bit<128>)(int<128>)(%s);",
                form)});
        assert_gives(device, string_format(test_arena, "%s%s", x, y),
                     string_format(test_arena, "0:%s%s", hex_of(expected->constant), y));
    }
}

TEST(wide_numbers_multiply_and_divide) {
    P4Switch *device = sketch_switch(
        (Sketch){.fields = "bit<136> x; bit<136> y;",
                 .ingress = "h.data.x = h.data.x * h.data.x;"
                            "h.data.y = (h.data.y + 0x8000000000000000000000000000000000) / 16;"});
    assert_gives(device,
                 "00 0000000000000000 ffffffffffffffff  01 0000000000000000 0000000000000020",
                 "0:00 fffffffffffffffe 0000000000000001  08 1000000000000000 0000000000000002");
}

TEST(slices_read_and_write) {
    assert_ingress("", "h.data.a[7:4] = h.data.d[3:0]; h.data.b[6:1][5:4] = 3;", "0:41620304");
}

TEST(arguments_are_copied_in_and_out) {
    assert_ingress("action f(inout bit<8> x) { x = 9; h.data.b = h.data.a; }", "f(h.data.a);",
                   "0:09010304");
    assert_ingress("action f(out bit<4> x) { x = 15; exit; }", "f(h.data.a[7:4]); h.data.b = 0;",
                   "0:f1020304");
}

TEST(functions_and_controls_are_generic_and_run_in_order) {
    P4Switch *device = sketch_switch(
        (Sketch){"T same<T>(in T x) { T y = x; return y; }\n"
                 "bit<8> bump(inout bit<8> x) { x = x + 1; if (x > 1) { return x; } return 0; }\n"
                 "control Add(inout bit<8> x)(bit<8> step) { apply { x = x + step; } }",
                 .locals = "Add(16) sixteen; Add(32) more;",
                 .ingress = "h.data.b = h.data.a + bump(h.data.a) + same(h.data.a);"
                            "sixteen.apply(h.data.c); more.apply(h.data.d);"});
    assert_gives(device, "01020304", "0:02051324");
}

TEST(loops_and_switches_jump) {
    assert_ingress("",
                   "for (bit<8> i = 0; i < 9; i += 1) { if (i == 1) continue; if (i == 4) break; "
                   "h.data.a += i; }"
                   "for (bit<8> i in 254 .. 255) h.data.b += 1;"
                   "for (bit<8> i in {8w16, 8w32}) h.data.c += i;",
                   "0:06043304");
    assert_ingress("",
                   "switch (h.data.a) { 0: { h.data.d = 0; } 1: 2: { h.data.d = 7; } default: { "
                   "h.data.d = 8; } }",
                   "0:01020307");
}

TEST(invalid_headers_are_equal_and_not_emitted) {
    assert_ingress("data_t other;",
                   "other.a = 5; h.data.setInvalid(); s.egress_spec = other == h.data ? 9w2 : 9w3;",
                   "2:");
}

TEST(parsers_take_stacks_unions_and_varbits) {
    P4Switch *device =
        make_switch(read_program("shapes.p4"),
                    "pvs_add also_short 7\npvs_add also_short 8\npvs_remove also_short 8");
    assert_gives(device, "01 04 07 ff", "0:00 fe 04 ab ff");
    assert_gives(device, "01 0f", "0:00 fe 0f");
    assert_gives(device, "02 ab ff", "0:00 abab ff");
    assert_gives(device, "07 ab", "0:00 abab");
    assert_gives(device, "08 ab", "0:00 ab");
    assert_gives(device, "13 aabbcc ff", "0:00 aabbcc ff");
    assert_gives(device, "2f aa", "0:00 aaaa");
}

TEST(parser_errors_reach_ingress) {
    P4Switch *device = make_switch(read_program("shapes.p4"), NULL);
    assert_gives(device, "02", "0:01");
    assert_gives(device, "01 10 10 10 ff", "0:02 fe 10 10 ff");
    assert_gives(device, "15 0102030405", "0:03 0102030405");
    assert_gives(device, "20 01", "0:04 01");
    assert_gives(device, "20 02", "0:00 02"); // BMv2 has no error for a select that fails
}

TEST(what_it_lacks_is_named) {
    const struct {
        Sketch sketch;
        const char *message;
    } cases[] = {
        {{"extern void beep();", .ingress = "beep();"},
         "main.p4:11:1: error: the interpreter lacks the extern 'beep'"},
        {{.locals = "Checksum16() sum;", .ingress = "sum.get(h.data);"}, "the extern 'Checksum16'"},
        {{.ingress = "hash(h.data.a, HashAlgorithm.random, 8w0, {h.data.b}, 8w9);"},
         "the hash algorithm 'random'"},
        {{.metadata = "bit<70000> x;"}, "more than 65536 bits"},
        {{"header big { bit<8> x; }", .metadata = "big[1000000000] x;"}, "room for more than"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(
            p4_switch_create(test_arena, sketch_program(cases[i].sketch), test_diagnostics));
        assert_error_says(cases[i].message);
        test_diagnostics->error = NULL;
    }
    assert_null(p4_switch_create(test_arena, read_text("package Other(); Other() main;"),
                                 test_diagnostics));
    assert_error_says("the architecture of 'Other'");
}

TEST(packets_that_never_finish_are_errors) {
    const char *cases[][2] = {
        {"for (bit<8> i = 0; true; i += 1) {}", "goes round for more than"},
        {"resubmit_preserving_field_list(0);", "through the switch more than"},
        {"assert(h.data.a == 2);", "does not hold"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(p4_switch_process(test_arena, sketch_switch((Sketch){.ingress = cases[i][0]}),
                                       packet_of(1, "01020304"), &(P4Run){0}, &(P4Packets){0},
                                       test_diagnostics));
        assert_error_says(cases[i][1]);
        test_diagnostics->error = NULL;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(operators_agree_with_constant_folding_at_any_width),
        CASE(wide_numbers_multiply_and_divide),
        CASE(slices_read_and_write),
        CASE(arguments_are_copied_in_and_out),
        CASE(functions_and_controls_are_generic_and_run_in_order),
        CASE(loops_and_switches_jump),
        CASE(invalid_headers_are_equal_and_not_emitted),
        CASE(parsers_take_stacks_unions_and_varbits),
        CASE(parser_errors_reach_ingress),
        CASE(what_it_lacks_is_named),
        CASE(packets_that_never_finish_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
