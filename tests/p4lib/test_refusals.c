// Programs that must fail, each with its message and place.
#include "tests/p4lib/reading.h"

static const Refusal declarations[] = {
    {"header H { bit<8> a` }", "expected ';' after 'a'"},
    {"header H { bit<8> a; bit<8> `a; }", "'a' is declared twice"},
    {"struct S {} header `S {}", "'S' is declared twice"},
    {"typedef bit<8> port_t; struct S { `prot_t p; }",
     "unknown type 'prot_t'; did you mean 'port_t'?"},
    {"struct S { `S inner; }", "used inside itself"},
    {"const bit<8> a = `16w1;", "expected bit<8>, but this is bit<16>"},
    {"const bit<8> a = `0xZ;", "'0xZ' is not a number"},
    {"const bit<`-1> a = 0;", "a width must be from 0"},
    {"const int a = 1 / `0;", "division by zero"},
    {"const string s = `“a”;", "is not ASCII"},
    {"const string s = `\"open;\n", "not closed"},
    {"enum E { a } const E e = E.`b;", "E has no member 'b'"},
    {"struct S { bool a; bool b; } const S s = `{ true };", "too few values"},
    {"action a() { `a(); }", "no recursion"},
    {"action a() { `b(); } action b() { a(); }", "unknown name 'b'"},
    {"bool f() { return `f(); }", "no recursion"},
    {"void f() {} void f() {} action a() { `f(); }", "declared twice"},
    {"control C() { apply { `C.apply(); } }", "no recursion"},
    {"parser P() { state start { transition `nxt; } state next {} }", "did you mean 'next'?"},
    {"parser `P() { state begin {} }", "no state 'start'"},
    {"parser P(in bit<8> a) { state start { transition select(a, a) { `1: accept; } } }",
     "expected 2 keys"},
    {"control T(in bool a); package K(T t); control C() { apply {} } K(`C()) main;",
     "do not match"},
    {"control C(in bit<8> a) { table t { key = { a: `exakt; } actions = {} } apply {} }",
     "did you mean 'exact'?"},
    {"action a() {} control C() { table t { actions = {} default_action = `a; } apply {} }",
     "not among the actions"},
    {"control C() { table `t { size = 1; } apply {} }", "has no 'actions'"},
    {"control C() { apply { `}", "the program ends here"},
    {"`header_type ethernet_t { fields { a : 8; } }", "this is P4-14"},
};

TEST(mistakes_in_declarations) {
    assert_programs_refused("#include <core.p4>\n", declarations, COUNT_OF(declarations), "");
}

static const Refusal statements[] = {
    {"h.`tll = 1;", "H has no field 'tll'; did you mean 'ttl'?"},
    {"`hh.ttl = 1;", "unknown name 'hh'; did you mean 'h'?"},
    {"h.ttl = `h.port;", "cast it with (bit<8>)"},
    {"h.ttl = `true;", "expected bit<8>, but this is bool"},
    {"h.ttl = h.ttl + `h.port;", "differ in type: bit<8> and bit<16>"},
    {"if (`h.ttl) {}", "a condition must be bool"},
    {"if (h.`isValid) {}", "call it with ()"},
    {"`set();", "'set' takes 1 argument, not 0: 'to' is missing"},
    {"`set(1, 2);", "'set' takes 1 argument, not 2"},
    {"`set(too = 1);", "has no parameter 'too'"},
    {"`fixed = 1;", "not an out or inout parameter"},
    {"h.ttl[`8:1] = 0;", "bit<8> has no bit 8"},
    {"h.ttl[`0:7] = 0;", "[high:low]"},
    {"H[2] s; s[`2].ttl = 0;", "H[2] has no element 2"},
    {"bool b; bool `b;", "declared twice"},
    {"{ bool inner; } `inner = true;", "unknown name 'inner'"},
    {"`h.ttl();", "cannot be called"},
    {"`break;", "outside any loop"},
    {"`else {}", "expected a statement"},
};

TEST(mistakes_in_statements) {
    assert_programs_refused("header H { bit<8> ttl; bit<16> port; }\n"
                            "control C(inout H h, in bit<8> fixed) {\n"
                            "action set(bit<8> to) { h.ttl = to; }\napply {\n",
                            statements, COUNT_OF(statements), "\n} }");
}

TEST(an_error_shows_its_line_and_a_caret) {
    assert_null(try_read("const int a = 1;\nconst int b = c;\n", (P4Options){0}));
    assert_error_says(
        "main.p4:2:15: error: unknown name 'c'\n  const int b = c;\n                ^\n");
}

static void assert_past_limit(const char *text) {
    assert_null(try_read(text, (P4Options){0}));
    assert_error_says("than the limit of");
    test_diagnostics->error = NULL;
}

TEST(deep_nesting_is_refused) {
    const char *const shapes[][2] = {{"const int a = ", "("},
                                     {"const int a = ", "- "},
                                     {"const int a = 1", " + 1"},
                                     {"action a() ", "{"},
                                     {"action a() {", "if (true) {} else "},
                                     {"typedef ", "tuple<"},
                                     {"typedef bit", "[1]"},
                                     {"const int a = ", "{"},
                                     {"#if ", "("}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_past_limit(string_format(test_arena, "%s%s", shapes[i][0],
                                        repeat(shapes[i][1], 2 * P4_MAX_DEPTH)));
}

TEST(long_call_chains_and_doubling_types_are_refused) {
    Text calls = {.arena = test_arena}, types = {.arena = test_arena};
    text_append(&calls, "action a0() {}");
    text_append(&types, "struct s0 {}");
    for (int i = 0; i < P4_MAX_DEPTH; i++) {
        text_printf(&calls, "action a%d() { a%d(); }", i + 1, i);
        text_printf(&types, "struct s%d { s%d a; s%d b; }", i + 1, i, i);
    }
    assert_past_limit(text_string(&calls));
    assert_past_limit(text_string(&types));
}

TEST(too_many_macro_uses_includes_and_overloads_are_refused) {
    assert_past_limit(string_format(test_arena, "#define F(x) x\n%s1%s",
                                    repeat("F(", P4_MAX_MACRO_DEPTH + 1),
                                    repeat(")", P4_MAX_MACRO_DEPTH + 1)));
    assert_past_limit(repeat("#include <core.p4>\n", P4_MAX_INCLUDES + 1));
    assert_past_limit(repeat("extern void f();", 101));
}

TEST(a_damaged_program_is_read_or_refused_with_a_place) {
    const P4Program *original = read_program("language.p4");
    Random random = {1};
    for (int round = 0; round < 300; round++) {
        const P4Token *tokens = original->tokens.at;
        P4Span cut = tokens[random_below(&random, (int)original->tokens.count)].span;
        const char *put = tokens[random_below(&random, (int)original->tokens.count)].text;
        const char *text = string_format(test_arena, "%.*s %s %s", (int)cut.start, original->text,
                                         put, original->text + cut.end);
        const P4Program *program = try_read(text, (P4Options){0});
        assert_true(program ? !test_diagnostics->error : !!test_diagnostics->error->place.source);
        test_diagnostics->error = NULL;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(mistakes_in_declarations),
        CASE(mistakes_in_statements),
        CASE(an_error_shows_its_line_and_a_caret),
        CASE(deep_nesting_is_refused),
        CASE(long_call_chains_and_doubling_types_are_refused),
        CASE(too_many_macro_uses_includes_and_overloads_are_refused),
        CASE(a_damaged_program_is_read_or_refused_with_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
