#include "tests/p4lib/reading.h"

// An annotation can hold any tokens, so it shows what a macro expands to.
static void assert_expands(const char *definitions, const char *use, const char *expected) {
    const char *text = string_format(test_arena, "%s\n@a(%s) const int x = 0;", definitions, use);
    assert_string_equal(user_tokens(read_text(text)),
                        string_format(test_arena, "@ a ( %s ) const int x = 0 ;", expected));
}

static void supply(Files *files, const char *name, const char *text) {
    files_supply(test_arena, files, (File){name, text, strlen(text)});
}

TEST(macros_expand_as_in_c) {
    assert_expands("#define A B + A\n#define B A", "A", "A + A");
    assert_expands("#define F(x) [x]\n#define G F", "G(1) G F(F(2))", "[ 1 ] F [ [ 2 ] ]");
    assert_expands("#define J(a, b) a ## b\n#define N 8", "J(N, w1) J(, 2) J(3,)", "Nw1 2 3");
    assert_expands("#define S(x) #x", "S(a  + \"b\")", "\"a + \\\"b\\\"\"");
    assert_expands("#define V(a, ...) f(a, ## __VA_ARGS__)", "V(1) V(1, 2, 3)",
                   "f ( 1 ) f ( 1 , 2 , 3 )");
    assert_expands("#define LONG 1 \\\n 2 // three\n#define GONE\n#undef GONE", "LO\\\nNG GONE",
                   "1 2 GONE");
    assert_expands("#define P (x) x", "P", "( x ) x");
}

TEST(conditions_follow_c) {
    const char *truths[] = {"1 + 2 * 3 == 7",   "defined A && !defined(B)",
                            "A >> 1 == 2",      "-1 < 0",
                            "-1 > 0u",          "1 || 1 / 0",
                            "UNKNOWN == 0",     "(1 | 2 == 2) == 1",
                            "0 ? 0 : 010 == 8", "defined __TARGET_BMV2__"};
    for (size_t i = 0; i < COUNT_OF(truths); i++)
        assert_expands(string_format(test_arena,
                                     "#define A 4\n#if 0\n#if 1\n#error no\n#endif\n#elif "
                                     "%s\n#define R yes\n#else\n#define R no\n#endif",
                                     truths[i]),
                       "R", "yes");
}

TEST(includes_flatten_to_a_text_that_reads_the_same) {
    Files files = {0};
    supply(&files, "parts/a.p4", "#pragma once\n#include \"b.p4\" // why\nconst int a = b;");
    supply(&files, "parts/b.p4", "#include <c.p4>\nconst int b = c; // no line end");
    supply(&files, "lib/c.p4", "#include \"core.p4\"\nconst int c = SIZE;\n");
    P4Options options = {.files = &files};
    PUSH(test_arena, &options.include_folders, "lib");
    PUSH(test_arena, &options.defines, "SIZE=3");
    const P4Program *program =
        try_read("#include \"parts/a.p4\"\n#include \"parts/a.p4\"\n", options);
    assert_succeeds(program);
    assert_string_equal(user_tokens(program),
                        "const int c = 3 ; const int b = c ; const int a = b ;");
    assert_string_equal(user_tokens(read_text(program->text)), user_tokens(program));
    assert_int_equal(program->directives.count, 2);
    assert_string_equal(span_text(program, program->directives.at[0]), "#define SIZE 3");
    assert_string_equal(span_text(program, program->directives.at[1]), "#include \"core.p4\"");
    assert_string_equal(span_text(program, program->comments.at[1].span), "// why");
    assert_string_equal(p4_place(program, LAST(program->declarations)->range).source->name,
                        "parts/a.p4");
}

TEST(a_library_in_an_include_folder_wins_and_is_not_flattened) {
    Files files = {0};
    supply(&files, "lib/core.p4", "const int mine = 1;");
    P4Options options = {.files = &files};
    PUSH(test_arena, &options.include_folders, "lib");
    const P4Program *program = try_read("#include <core.p4>\nconst int a = mine;\n", options);
    assert_succeeds(program);
    assert_true(program->tokens.at[0].in_library);
    assert_string_equal(program->text, "#include <core.p4>\nconst int a = mine;\n");
}

TEST(tokens_of_a_macro_use_span_the_use) {
    const P4Program *program =
        read_text("#define C(n) const int n\n#if 0\n// out\n#endif\nC( a ) /* in */ = 1;");
    assert_string_equal(span_text(program, program->tokens.at[0].span), "C( a )");
    assert_string_equal(span_text(program, program->tokens.at[2].span), "C( a )");
    assert_string_equal(span_text(program, program->tokens.at[3].span), "=");
    assert_int_equal(program->comments.count, 1);
    assert_int_equal(program->comments.at[0].next_token, 3);
}

TEST(banners_are_skipped) {
    const P4Program *program =
        read_text("#####\n# it's \"prose\n#\n  # see dir/*.p4\nconst int a = 1;\n");
    assert_string_equal(user_tokens(program), "const int a = 1 ;");
    assert_string_equal(program->text,
                        "#####\n# it's \"prose\n#\n  // # see dir/*.p4\nconst int a = 1;\n");
}

TEST(both_versions_of_v1model_are_described) {
    read_text("#include <v1model.p4>\nregister<bit<8>>(1) r;");
    read_text("#define V1MODEL_VERSION 20200408\n#include <v1model.p4>\nregister<bit<8>, "
              "PortId_t>(1) r;");
}

static const Refusal refusals[] = {
    {"`#include \"gone.p4\"", "cannot find 'gone.p4'"},
    {"`#include gone", "expected \"file\" or <file>"},
    {"`#ifdef A\n", "no #endif"},
    {"`#endif", "no #if before it"},
    {"#if 1\n#else\n`#elif 1\n#endif", "comes after #else"},
    {"`#if 1 +\n#endif", "expected a value"},
    {"`#if 1 / 0\n#endif", "division by zero"},
    {"`#error too old", "#error too old"},
    {"`#define 1", "expected a macro name"},
    {"#define F(a, b) a\n`F(1)", "takes 2 arguments, not 1"},
    {"#define F(a) a\n`F(1", "never closed"},
    {"const int a = 1; `/* open", "never closed"},
    {"#define BODY /* `@!slice, 0!@ */ \\\n t.apply();", "inside a macro's definition"},
    {"#define BODY t.apply(); \\\n // `@!end, 0!@\n", "inside a macro's definition"},
    {"#define F(a) a\nF(const int a = 1; // `@!end!@\n)", "inside a macro's arguments"},
};

TEST(mistakes_are_placed) {
    assert_programs_refused("", refusals, COUNT_OF(refusals), "");
}

TEST(a_marker_may_follow_a_macro) {
    assert_int_equal(read_text("#define F(a) a\n// @!slice, 0!@\nF(const int a = 1;) // @!end!@")
                         ->comments.count,
                     2);
}

TEST(a_job_without_a_folder_is_told_where_includes_go) {
    assert_null(try_read("#include \"headers.p4\"", (P4Options){.files = NEW(test_arena, Files)}));
    assert_error_says("in its \"files\"");
}

TEST(runaway_includes_and_macros_are_refused) {
    Files files = {0};
    supply(&files, "loop.p4", "#include \"loop.p4\"");
    assert_null(try_read("#include \"loop.p4\"", (P4Options){.files = &files}));
    assert_error_says("does a file include itself?");
    test_diagnostics->error = NULL;
    assert_null(try_read(
        string_format(test_arena, "#define D(x) x x x x\n%s1%s", repeat("D(", 20), repeat(")", 20)),
        (P4Options){0}));
    assert_error_says("macros expand to more than the limit");
}

TEST(a_tofino_program_has_its_compilers_macros_from_the_start) {
    const P4Program *program = read_text("#warning once\n"
                                         "#if __TARGET_TOFINO__ == 1 && !defined __TARGET_BMV2__\n"
                                         "const int a = 1;\n#endif\n#include <tna.p4>\n");
    assert_string_equal(user_tokens(program), "const int a = 1 ;");
    assert_int_equal(test_diagnostics->warnings.count, 1);
    const char *versioned = "#include <tna.p4>\n#if `__p4c_major__ > 8\n#endif\n";
    assert_programs_refused("", &(Refusal){versioned, "cannot know your compiler's"}, 1, "");
    read_text(string_format(test_arena, "#define __p4c_major__ 9\n%s", without_mark(versioned)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_tofino_program_has_its_compilers_macros_from_the_start),
        CASE(macros_expand_as_in_c),
        CASE(conditions_follow_c),
        CASE(includes_flatten_to_a_text_that_reads_the_same),
        CASE(a_library_in_an_include_folder_wins_and_is_not_flattened),
        CASE(tokens_of_a_macro_use_span_the_use),
        CASE(banners_are_skipped),
        CASE(both_versions_of_v1model_are_described),
        CASE(mistakes_are_placed),
        CASE(a_marker_may_follow_a_macro),
        CASE(a_job_without_a_folder_is_told_where_includes_go),
        CASE(runaway_includes_and_macros_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
