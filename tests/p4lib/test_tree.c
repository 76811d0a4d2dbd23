// What the tree says about valid programs.
#include "tests/p4lib/reading.h"

static const char *type_of(const P4Expr *expr) {
    return p4_type_name(test_arena, expr->type);
}

static int64_t evaluate(const char *type, const char *expression) {
    const P4Program *program = read_text(
        string_format(test_arena,
                      "enum bit<4> E { a = 3, b = a + 1 } header H { bit<5> a; varbit<8> b; }\n"
                      "struct S { bit<8> a; bit<8> b; } const S s = { 1, 258 };\nconst %s v = %s;",
                      type, expression));
    int64_t value = 0;
    assert_true(p4_constant(LAST(program->declarations)->value, &value));
    return value;
}

TEST(constants_follow_p4) {
    assert_int_equal(evaluate("int", "1 + 2 * 3 << 1"), 14);
    assert_int_equal(evaluate("int", "010 + 0b1_1 + 0o10 + 0xf"), 36);
    assert_int_equal(evaluate("int", "(1 << 100) >> 98"), 4);
    assert_int_equal(evaluate("bool", "8w6 & 3 == 2"), 1);
    assert_int_equal(evaluate("bit<8>", "8w200 |+| 100"), 255);
    assert_int_equal(evaluate("int<8>", "(int<8>)8w200"), -56);
    assert_int_equal(evaluate("bit<8>", "16w0xABCD[7:4] ++ E.b"), 0xC4);
    assert_int_equal(evaluate("bit<8>", "false ? s.a : s.b"), 2);
    assert_int_equal(evaluate("int", "H.minSizeInBits() + H.maxSizeInBytes()"), 7);
}

TEST(a_constant_that_does_not_fit_is_not_cut_short) {
    int64_t value;
    assert_false(
        p4_constant(LAST(read_text("const int v = 1 << 64;")->declarations)->value, &value));
    assert_false(
        p4_constant(LAST(read_text("const bit<128> v = ~128w0;")->declarations)->value, &value));
}

TEST(byte_arithmetic_agrees_with_c) {
    Random random = {7};
    for (int round = 0; round < 100; round++) {
        int a = random_below(&random, 256), b = random_below(&random, 256),
            c = random_below(&random, 9);
        const char *text =
            string_format(test_arena, "(8w%d * %d - ~8w%d) >> %d ^ -8w%d", a, b, a, c, b);
        assert_int_equal(evaluate("bit<8>", text), (uint8_t)((uint8_t)(a * b - ~a) >> c ^ -b));
    }
}

TEST(types_have_names_and_sizes) {
    P4Decls all = read_program("language.p4")->declarations;
    assert_int_equal(p4_type_bits(find_decl(all, "Link")->type), 64);
    assert_int_equal(p4_type_bits(find_decl(all, "Headers")->type), 64 + 3 * 16 + 64 + 64);
    assert_int_equal(p4_type_bits(find_decl(all, "Colour")->type), -1);
    assert_string_equal(p4_type_name(test_arena, find_decl(all, "mac_t")->type), "bit<48>");
    assert_string_equal(p4_type_name(test_arena, find_decl(all, "main")->type), "Device<Headers>");
}

TEST(calls_are_resolved_and_inferred) {
    const P4Program *program = read_program("language.p4");
    const P4Decl *work = p4_block_of(program->main->value->arguments.at[1]);
    assert_string_equal(work->name, "Work");
    P4Stmt **body = work->body->block.at;
    assert_string_equal(type_of(body[0]->declaration->value), "Pair<bit<8>, tuple<bool, int<4>>>");
    const P4Expr *get = body[1]->declaration->value->operands.at[0];
    assert_string_equal(type_of(get), "bit<16>");
    assert_int_equal(get->decl->parameters.count, 1);
    assert_string_equal(type_of(body[2]->declaration->value), "bit<8>");
    assert_ptr_equal(body[4]->choice.subject->operands.at[0]->decl,
                     find_decl(work->members, "route"));
    assert_null(body[4]->choice.cases.at[0].body);
    const P4Expr *age = body[4]->choice.cases.at[1].body->block.at[0]->call;
    assert_ptr_equal(age->decl, find_decl(program->declarations, "Age"));
    assert_string_equal(age->arguments.at[1]->name, "1");
}

TEST(tables_and_states_are_resolved) {
    const P4Program *program = read_program("language.p4");
    P4Decls locals = find_decl(program->declarations, "Work")->members;
    const P4Decl *route = find_decl(locals, "route");
    const P4Expr *send = route->table->actions.at[0].call;
    assert_ptr_equal(program->tokens.at[send->range.first].refers, find_decl(locals, "send"));
    assert_null(send->arguments.at[1]);
    assert_int_equal(route->table->default_action->kind, P4_EXPR_CALL);
    assert_string_equal(program->tokens.at[route->range.first].text, "@pragma");
    assert_non_null(p4_annotation(&route->annotations, "stage"));
    P4Decls states = find_decl(program->declarations, "Read")->members;
    assert_ptr_equal(find_decl(states, "start")->transition->cases.at[0].state,
                     find_decl(states, "tagged"));
    assert_string_equal(find_decl(states, "options")->transition->cases.at[0].state->name,
                        "reject");
}

TEST(an_inner_name_hides_an_outer_one_from_its_declaration_on) {
    const P4Program *program =
        read_text("const bit<8> x = 1; action a() { bit<8> x = x; x = .x; }");
    P4Stmt **body = LAST(program->declarations)->body->block.at;
    assert_ptr_equal(body[0]->declaration->value->decl, program->declarations.at[0]);
    assert_ptr_equal(body[1]->assign.target->decl, body[0]->declaration);
    assert_ptr_equal(body[1]->assign.value->decl, program->declarations.at[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(constants_follow_p4),
        CASE(a_constant_that_does_not_fit_is_not_cut_short),
        CASE(byte_arithmetic_agrees_with_c),
        CASE(types_have_names_and_sizes),
        CASE(calls_are_resolved_and_inferred),
        CASE(tables_and_states_are_resolved),
        CASE(an_inner_name_hides_an_outer_one_from_its_declaration_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
