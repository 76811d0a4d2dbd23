#include <math.h>

#include "slicer/auto/auto.h"
#include "tests/slicer/sample.h"

#define AUTO(code) "// @!auto!@\n" code "// @!end!@\n"
#define CHAIN "meta.x = hdr.data.a;\nmeta.y = meta.x;\nmeta.z = meta.y;\nhdr.data.b = meta.z;\n"

static Cutter *try_cutter(Sample sample, const char *control) {
    AutoRequest request = {.program = sample_read(sample), .control = control};
    Cutter *cutter;
    return cutter_create(test_arena, &request, &cutter, test_diagnostics) ? cutter : NULL;
}

static const char *marked(const char *ingress, const char *control, int stages, MarkerStyle style) {
    Cutter *cutter = try_cutter((Sample){.ingress = ingress}, control);
    assert_succeeds(cutter);
    Cuts cuts = cutter_fit(test_arena, cutter, (Estimate){stages, INFINITY});
    FileList files = cutter_write(test_arena, cutter, &cuts, style);
    assert_int_equal(files.count, 1);
    const Slicing *written = sample_slice((Sample){.ingress = files.at[0].bytes});
    assert_int_equal(written->segments.count,
                     cutter_slice(test_arena, cutter, &cuts, test_diagnostics)->segments.count);
    return files.at[0].bytes;
}

TEST(segments_fit_the_room) {
    assert_string_equal(marked(AUTO(CHAIN), NULL, 2, MARKERS_ON_OWN_LINES),
                        "// @!slice, 0!@ @!position, control-apply!@\n"
                        "meta.x = hdr.data.a;\nmeta.y = meta.x;\n"
                        "// @!end, 0!@\n"
                        "// @!slice, 1!@ @!position, control-apply!@\n"
                        "meta.z = meta.y;\nhdr.data.b = meta.z;\n"
                        "// @!end, 1!@\n");
}

TEST(of_equal_cuts_the_one_that_carries_least_wins) {
    const char *text = marked(
        AUTO("meta.w0 = (bit<32>)hdr.data.a;\nmeta.x = meta.w0[7:0];\nhdr.data.b = meta.x;\n"),
        NULL, 2, MARKERS_INLINE);
    assert_contains(text, "/* @!S,1!@ */ hdr.data.b = meta.x; /* @!E,1!@ */\n");
    text = marked(
        AUTO("meta.x = hdr.data.a;\nmeta.w0 = (bit<32>)meta.x;\nhdr.data.b = meta.w0[7:0];\n"),
        NULL, 2, MARKERS_INLINE);
    assert_contains(text, "/* @!S,0!@ */ meta.x = hdr.data.a; /* @!E,0!@ */\n");
}

TEST(a_condition_is_cut_open_only_where_it_must_be) {
    const char *code = AUTO("if (hdr.data.isValid()) {\n" CHAIN "}\n");
    assert_contains(marked(code, NULL, 4, MARKERS_INLINE), "/* @!S,0!@ */ if (");
    assert_contains(marked(code, NULL, 2, MARKERS_INLINE), "{\n/* @!S,0!@ */ meta.x");
}

TEST(new_segments_follow_the_users_own) {
    assert_contains(marked(SEGMENT(7, "hdr.data.c = 1;") AUTO(CHAIN), NULL, 4, MARKERS_INLINE),
                    "@!S,8!@");
}

TEST(a_macro_stays_whole) {
    const char *text = marked(
        "#define BOTH meta.x = hdr.data.a; meta.y = meta.x;\n" AUTO("BOTH\nhdr.data.b = meta.y;\n"),
        NULL, 1, MARKERS_INLINE);
    assert_contains(text, "/* @!S,0!@ */ BOTH /* @!E,0!@ */");
}

TEST(a_whole_control_keeps_its_forwarding_unmarked) {
    const char *text =
        marked("hdr.ethernet.dst = 1;\nhdr.data.a = 2;\nroute.apply();\n", "In", 4, MARKERS_INLINE);
    assert_string_equal(
        text,
        "hdr.ethernet.dst = 1;\n/* @!S,0!@ */ hdr.data.a = 2; /* @!E,0!@ */\nroute.apply();\n");
}

TEST(next_hop_addresses_and_the_ttl_are_forwarding_too) {
    static const char hop[] = "meta.x = 1;\nhdr.ethernet.src = (bit<48>)meta.x;\n"
                              "if (hdr.data.ttl == 0) { drop(); }\n"
                              "hdr.data.ttl = hdr.data.ttl - 1;\n";
    const char *code = string_format(test_arena, "%shdr.data.a = hdr.data.ttl;", hop);
    assert_string_equal(
        marked(code, "In", 4, MARKERS_INLINE),
        string_format(test_arena, "%s/* @!S,0!@ */ hdr.data.a = hdr.data.ttl; /* @!E,0!@ */", hop));
}

TEST(a_continued_remark_does_not_swallow_a_marker) {
    assert_contains(marked(AUTO("meta.x = 1; // one \\\n two\nmeta.y = meta.x;\n"), NULL, 1,
                           MARKERS_ON_OWN_LINES),
                    "// one \\\n two\n");
}

TEST(a_file_that_is_included_twice_gets_no_markers) {
    assert_null(try_cutter(
        (Sample){.ingress = AUTO("#include \"egress.p4\"\n"), .egress = "meta.x = 1;"}, NULL));
    assert_error_says("included twice");
}

TEST(long_code_still_gets_the_fewest_segments) {
    Text code = {.arena = test_arena};
    for (int i = 0; i < 1000; i++)
        text_printf(&code, "if (hdr.data.a == %d) { meta.w0 = %d; }\n", i % 256, i);
    Cutter *cutter = try_cutter((Sample){.ingress = text_string(&code)}, "In");
    assert_succeeds(cutter);
    assert_int_equal(cutter_fit(test_arena, cutter, (Estimate){250, INFINITY}).count, 4);
}

TEST(mistakes_are_named) {
    static const struct {
        const char *ingress, *control, *error;
    } mistakes[] = {
        {"// @!auto!@\nmeta.x = 1;", NULL, "ingress.p4:1:4: error: this auto region is not closed"},
        {AUTO("// @!stage, 2!@\nmeta.x = 1;\n"), NULL, "takes no 'stage' marker"},
        {"if (true) {\n" AUTO("meta.x = 1; }\n"), NULL, "whole statements of one block"},
        {"meta.x = 1;", "Inn", "did you mean 'In'?"},
        {"if (hdr.data.a == 1) { forward(1); }\nhdr.data.a = 2;", "In",
         "2:1: error: this writes hdr.data.a, which forwarding uses"},
        {"route.apply();", "In", "nothing is left to slice"},
        {SEGMENT(0, "meta.x = 1;"), "In", "take the markers out"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_null(try_cutter((Sample){.ingress = mistakes[i].ingress}, mistakes[i].control));
        assert_error_says(mistakes[i].error);
    }
}

TEST(a_ttl_is_known_by_its_place_in_ipv4) {
    Cutter *cutter =
        try_cutter((Sample){.ingress = "hdr.tag.life = hdr.tag.life - 1;\nhdr.data.a = 1;",
                            .change = {"bit<8> mark;", "bit<64> head; bit<8> life; bit<88> tail;"}},
                   "In");
    assert_succeeds(cutter);
    assert_int_equal(cutter_forwarding_lines(cutter)->count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(segments_fit_the_room),
        CASE(of_equal_cuts_the_one_that_carries_least_wins),
        CASE(a_condition_is_cut_open_only_where_it_must_be),
        CASE(new_segments_follow_the_users_own),
        CASE(a_macro_stays_whole),
        CASE(a_whole_control_keeps_its_forwarding_unmarked),
        CASE(next_hop_addresses_and_the_ttl_are_forwarding_too),
        CASE(a_continued_remark_does_not_swallow_a_marker),
        CASE(a_file_that_is_included_twice_gets_no_markers),
        CASE(long_code_still_gets_the_fewest_segments),
        CASE(mistakes_are_named),
        CASE(a_ttl_is_known_by_its_place_in_ipv4),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
