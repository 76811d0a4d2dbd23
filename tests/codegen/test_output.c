#include "tests/codegen/chain.h"

static const Generated *generate(Sample sample) {
    const Slicing *slicing = sample_slice(sample);
    Deployment deployment = chain_deployment(slicing);
    return chain_generate(&deployment);
}

static P4Commands read_commands(const Slicing *slicing, const char *text) {
    P4Commands commands = {0};
    const Source *source = source_create(test_arena, "entries.txt", text, strlen(text));
    assert_succeeds(
        p4_read_commands(test_arena, slicing->program, source, &commands, test_diagnostics));
    return commands;
}

static const Sample RELAY = {
    .ingress = SEGMENT(0, "meta.w0 = (bit<32>)hdr.data.a;") SEGMENT(1, "meta.w1 = meta.w0 * 3;")
        SEGMENT(2, "meta.w2 = meta.w1 * 5;") SEGMENT(3, "hdr.data.b = meta.w2[7:0];")};

TEST(values_that_are_never_live_together_share_a_word) {
    const Generated *generated = generate(RELAY);
    assert_int_equal(generated->fields.count, 3);
    assert_int_equal(generated->metadata_words, 1);
    assert_int_equal(generated->header_bytes, 14);
}

TEST(values_that_stay_on_one_switch_take_no_room) {
    const Slicing *slicing = sample_slice(RELAY);
    Deployment deployment = {.cpu_port = NO_CPU_PORT};
    PUSH(test_arena, &deployment.switches, (SwitchSetup){.held = 15, .is_ingress = true});
    chain_install(&deployment, (Software){.slicing = slicing});
    assert_int_equal(chain_generate(&deployment)->header_bytes, 10);
}

TEST(the_bitmap_grows_past_32_segments) {
    Text code = {.arena = test_arena};
    for (int id = 0; id < 33; id++)
        text_printf(&code, "/* @!S,%d!@ */ hdr.data.a = hdr.data.a + 1; /* @!E!@ */\n", id);
    assert_int_equal(generate((Sample){.ingress = text_string(&code)})->bitmap_words, 2);
}

static const Sample TABLES = {
    .top = "control Tree(inout bit<8> v) { action set(bit<8> n) { v = n; }\n"
           "table leaves { key = { v: exact; } actions = { set; } } apply { leaves.apply(); } }",
    .locals = "// Keep this comment.\nregister<bit<8>>(4) memory; Tree() left; Tree() right;",
    .ingress = "route.apply();" SEGMENT(0, "left.apply(hdr.data.a);")
        SEGMENT(1, "right.apply(hdr.data.b); memory.write(0, 1);")};

TEST(a_switch_keeps_only_what_it_uses) {
    const Generated *generated = generate(TABLES);
    assert_contains(chain_program(generated, 0), "// Keep this comment.");
    assert_contains(chain_program(generated, 0), "Tree() left;");
    assert_null(strstr(chain_program(generated, 0), "memory"));
    assert_null(strstr(chain_program(generated, 1), "left"));
    assert_null(strstr(chain_program(generated, 2), "leaves"));
    assert_contains(chain_program(generated, 2), "table route");
}

TEST(entries_go_where_their_table_is) {
    const Slicing *slicing = sample_slice(TABLES);
    Deployment deployment = chain_deployment(slicing);
    P4Commands entries = read_commands(slicing, "table_add left.leaves left.set 1 => 2\n"
                                                "table_add right.leaves right.set 3 => 4\n"
                                                "register_write memory 0 5\n");
    chain_install(&deployment, (Software){slicing, entries});
    deployment.switches.at[0].forwarding = read_commands(slicing, "table_add route forward 1 => 7");
    deployment.cpu_port = 255;
    PUSH(test_arena, &deployment.switches.at[0].fabric_ports, 7);
    const Generated *generated = chain_generate(&deployment);
    assert_string_equal(generated->switches[0].entries,
                        "table_add left.leaves left.set 1 => 2\n"
                        "table_add route forward 1 => 7\n"
                        "table_add p4span_egress_ports p4span_to_fabric 7 =>\n"
                        "table_add p4span_egress_ports p4span_to_cpu 255 =>\n"
                        "table_add p4span_ingress_ports p4span_from_fabric 7 =>\n"
                        "table_add p4span_ingress_ports p4span_from_cpu 255 =>\n"
                        "table_set_default p4span_ingress_ports p4span_from_host\n");
    assert_contains(generated->switches[1].entries, "3 => 4\nregister_write memory 0 5\n");
    assert_null(strstr(generated->switches[1].entries, "left"));
}

TEST(a_roaming_table_cannot_have_entries_by_switch) {
    const Slicing *slicing = sample_slice(TABLES);
    Deployment deployment = chain_deployment(slicing);
    deployment.switches.at[0].forwarding =
        read_commands(slicing, "table_add left.leaves left.set 1 => 2");
    assert_null(codegen_generate(test_arena, &deployment, test_diagnostics));
    assert_error_says("entries.txt:1:1: error: 'leaves' belongs to a segment");
}

TEST(switches_that_hold_the_same_share_a_program) {
    const Slicing *slicing = sample_slice(RELAY);
    Deployment deployment = chain_deployment(slicing);
    PUSH(test_arena, &deployment.switches,
         (SwitchSetup){.software = deployment.switches.at[0].software, .held = bit(1)});
    const Generated *generated = chain_generate(&deployment);
    assert_int_equal(generated->programs.count, 5);
    assert_int_equal(generated->switches[5].program, generated->switches[1].program);
}

TEST(an_edit_inside_a_macro_is_refused) {
    const Slicing *slicing = sample_slice(
        (Sample){.ingress = SEGMENT(0, "meta.x = 1;"),
                 .change = {"    apply { packet.emit(hdr.ethernet);",
                            "#define EMIT packet.emit(hdr.ethernet); ;\n    apply { EMIT"}});
    Deployment deployment = chain_deployment(slicing);
    assert_null(codegen_generate(test_arena, &deployment, test_diagnostics));
    assert_error_says("comes from a macro");
}

static const Sample ON_TOFINO = {
    .is_tna = true,
    .locals = "action set(bit<3> v) { meta.small = v; }\n"
              "@pragma stage 4\ntable first { key = { hdr.data.a: exact; } actions = { set; } }\n"
              "@stage(5) table second { key = { meta.small: exact; } actions = { NoAction; } }",
    .ingress = SEGMENT(0, "first.apply(); meta.x = 1;")
        SEGMENT(1, "second.apply(); hdr.data.b = meta.x;")};

TEST(a_table_leaves_its_stage_behind) {
    const Generated *generated = generate(ON_TOFINO);
    assert_contains(chain_program(generated, 0), "table first");
    assert_contains(chain_program(generated, 1), "table second");
    assert_null(strstr(chain_program(generated, 0), "stage 4"));
    assert_null(strstr(chain_program(generated, 1), "@stage"));
}

TEST(on_tofino_an_odd_field_that_is_summed_stays_out_of_the_header) {
    Sample sample = ON_TOFINO;
    assert_contains(chain_program(generate(sample), 0), "small\", \"meta.small\")");
    sample.ingress = SEGMENT(0, "meta.small = meta.small + 1;") SEGMENT(1, "second.apply();");
    assert_null(strstr(chain_program(generate(sample), 0), "@pa_alias"));
    assert_contains(chain_program(generate(sample), 0),
                    "@pa_solitary(\"ingress\", \"meta.small\")");
}

TEST(on_tofino_each_value_ends_bytes_of_its_own) {
    const Generated *generated = generate(ON_TOFINO);
    assert_int_equal(generated->fields.count, 2);
    EACH (field, generated->fields)
        assert_int_equal(field->offset + field->value.bits, 8 * (field - generated->fields.at + 1));
}

TEST(on_tofino_a_small_result_of_a_table_has_its_own_container) {
    const Generated *generated =
        generate((Sample){.locals = "action set(bit<8> v) { meta.x = v; } table t { key = { "
                                    "hdr.data.a: exact; } actions = { set; } }",
                          .ingress = SEGMENT(0, "t.apply(); meta.y = 1;"),
                          .is_tna = true});
    assert_contains(chain_program(generated, 0), "@pa_solitary(\"ingress\", \"meta.x\")");
    assert_null(strstr(chain_program(generated, 0), "\"meta.y\""));
}

TEST(the_header_and_tofinos_bitmap_have_their_limits) {
    Text segments = {.arena = test_arena};
    for (int id = 0; id < 33; id++)
        text_printf(&segments, "/* @!S,%d!@ */ meta.x = 1; /* @!E!@ */\n", id);
    const struct {
        Sample sample;
        const char *error;
    } past[] = {
        {{.ingress = text_string(&segments), .is_tna = true}, "at most 32 segments"},
        {{.locals = "bit<3905> big;",
          .ingress = SEGMENT(0, "big = 1;") SEGMENT(1, "hdr.data.a = big[7:0];")},
         "more than 500 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(past); i++) {
        Deployment deployment = chain_deployment(sample_slice(past[i].sample));
        assert_null(codegen_generate(test_arena, &deployment, test_diagnostics));
        assert_error_says(past[i].error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(values_that_are_never_live_together_share_a_word),
        CASE(values_that_stay_on_one_switch_take_no_room),
        CASE(the_bitmap_grows_past_32_segments),
        CASE(a_switch_keeps_only_what_it_uses),
        CASE(entries_go_where_their_table_is),
        CASE(a_roaming_table_cannot_have_entries_by_switch),
        CASE(switches_that_hold_the_same_share_a_program),
        CASE(an_edit_inside_a_macro_is_refused),
        CASE(a_table_leaves_its_stage_behind),
        CASE(on_tofino_an_odd_field_that_is_summed_stays_out_of_the_header),
        CASE(on_tofino_each_value_ends_bytes_of_its_own),
        CASE(on_tofino_a_small_result_of_a_table_has_its_own_container),
        CASE(the_header_and_tofinos_bitmap_have_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
