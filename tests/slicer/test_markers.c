#include "tests/slicer/sample.h"

TEST(both_spellings_in_any_case_amid_prose) {
    const Slicing *slicing = sample_slice(
        (Sample){.locals = "// tables m-@!slice, 7!@ @! POSITION , Control !@ @!memory, 2!@\n"
                           "action nothing() {}\n// @!end,7!@\n",
                 .ingress = "/* first @!s,3!@ @!pre,None!@ @!p,control-apply!@\n @!STAGE,1.5!@ */\n"
                            "meta.x = 1; // @!e,3!@\n"
                            "// @!slice,7!@ @!previous, 3!@ @!Memory, 1!@ @!metadata_in !@\n"
                            "// @!metadata_out, bit<8>, y!@ @!TCAM, 4!@\n"
                            "meta.y = 2;\n// @!end, 7!@\n"});
    const Segment *segments = slicing->segments.at;
    assert_int_equal(slicing->segments.count, 2);
    assert_int_equal(segments[0].id, 3);
    assert_true(resources_amount(&segments[0].needs, "stage") == 1.5);
    assert_true(resources_amount(&segments[1].needs, "memory") == 3);
    assert_true(resources_amount(&segments[1].needs, "TCAM") == 4);
    assert_true(segments[0].after == 0 && segments[1].after == bit(0));
}

TEST(a_program_without_markers_has_no_segments) {
    assert_int_equal(sample_slice((Sample){.ingress = "// mail me @! home\n"})->segments.count, 0);
}

TEST(markers_in_code_that_is_left_out_do_not_count) {
    const Slicing *slicing = sample_slice(
        (Sample){.ingress = "#if 0" SEGMENT(0, "meta.x = 1;") "#endif" SEGMENT(1, "meta.x = 2;")});
    assert_int_equal(slicing->segments.count, 1);
    assert_int_equal(slicing->segments.at[0].id, 1);
}

TEST(an_end_with_the_wrong_number_closes_with_a_warning) {
    sample_slice((Sample){.ingress = "// @!S,0!@\nmeta.x = 1;\n// @!E,4!@\n"});
    assert_int_equal(test_diagnostics->warnings.count, 1);
    assert_contains(diagnostic_render(test_arena, test_diagnostics->warnings.at[0]),
                    "ingress.p4:3:4: warning: this names segment 4");
}

static const struct {
    Sample sample;
    const char *error;
} REFUSED[] = {
    {{.ingress = "// @!S,0!@\nmeta.x = 1;"}, "ingress.p4:1:4: error: segment 0 is not closed"},
    {{.ingress = "// @!S,0!@\n// @!S,1!@\n"}, "ingress.p4:2:4: note: the next region"},
    {{.ingress = "// @!E,0!@\n"}, "no segment is open"},
    {{.ingress = "// @!S,zero!@\n"}, "needs a segment number"},
    {{.ingress = "// @!S,0!@ @!stage,3! @!memory,1!@\n"},
     "1:12: error: this marker has no closing"},
    {{.ingress = SEGMENT(0, "// @!stage,-1!@")}, "an amount of 0 or more"},
    {{.ingress = SEGMENT(0, "// @!Pre,5!@")}, "after segment 5, which no marker opens"},
    {{.ingress = SEGMENT(0, "// @!prev,0!@")}, "write @!previous, 0!@"},
    {{.ingress = SEGMENT(0, "// @!Previus,0!@")}, "write @!previous, 0!@"},
    {{.ingress = SEGMENT(0, "// @!header-counts!@")}, "declaration of a counter or meter"},
    {{.ingress = SEGMENT(0, "// @!state,shared!@")}, "'global', 'per-pair' or 'local'"},
    {{.ingress = "// @!state,local!@" SEGMENT(0, "meta.x = 1;")}, "a state marker belongs"},
    {{.ingress = SEGMENT(0, "// @!P,control!@\nmeta.x = 1;")}, "its position is 'control-apply'"},
    {{.locals = SEGMENT(0, "action a() {}")}, "has only declarations"},
    {{.locals = "action a() {" SEGMENT(0, "meta.x = 1;") "}"}, "cannot start inside 'a'"},
    {{.ingress = SEGMENT(0, "if (meta.flag) { meta.x = 1;") "}"}, "whole statements"},
    {{.ingress = SEGMENT(0, "// @!Pre,1!@\nmeta.x = 1;") SEGMENT(1, "hdr.data.c = meta.x;")},
     "segment 1 runs after segment 0, as it reads meta.x"},
    {{.top = "control Sub(inout bit<8> v) { apply {" SEGMENT(0, "v = v + 1;") "} }",
      .ingress = "Sub.apply(meta.x); Sub.apply(meta.y);"},
     "applied more than once"},
    {{.ingress = "for (bit<8> i = 0; i < 2; i = i + 1) {" SEGMENT(0, "meta.x = i;") "}"},
     "in a loop"},
    {{.ingress = "clone(CloneType.I2E, 1);" SEGMENT(0, "")},
     "ingress.p4:1:1: error: p4span cannot"},
    {{.ingress = "truncate(64);" SEGMENT(0, "")}, "truncates"},
    {{.ingress = "bit<8> p4span_x;" SEGMENT(0, "")}, "kept for generated code"},
    {{.ingress = "digest(1, meta);" SEGMENT(0, "")}, "cannot be used as one value"},
    {{.ingress = SEGMENT(0, ""), .change = {"extract(hdr.ethernet)", "extract(hdr.tag)"}},
     "one Ethernet header"},
    {{.ingress = SEGMENT(0, ""), .change = {"packet.emit(hdr.ethernet);", ""}}, "must emit"},
    {{.ingress = SEGMENT(0, ""),
      .change = {"state start {", "state start { meta.w0 = std.packet_length;"}},
     "packet_length counts"},
    {{.top = "action leave() { exit; }", .ingress = SEGMENT(0, ""), .egress = "leave();"},
     "top.p4:1:18: error: this exit"},
};

TEST(what_cannot_be_distributed_is_refused_with_its_place) {
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        const Slicing *slicing = sample_try_slice(REFUSED[i].sample);
        assert_error_says(REFUSED[i].error);
        assert_null(slicing);
    }
}

TEST(bytes_are_counted_on_the_first_switch_unless_the_header_may_count) {
    static const struct {
        const char *declaration, *rest;
    } uses[] = {
        {"meter(4, MeterType.bytes) m;", "action use() { m.execute_meter(0, meta.x); }"},
        {"counter(4, CounterType.packets_and_bytes) c;", "action use() { c.count(0); }"},
        {"direct_counter(CounterType.bytes) d;",
         "table t { key = { hdr.data.a: exact; } actions = { NoAction; } counters = d; }"},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        for (int may_count = 0; may_count < 2; may_count++) {
            Sample sample = {.locals = string_format(test_arena, "%s %s %s",
                                                     may_count ? "/* @!header-counts!@ */" : "",
                                                     uses[i].declaration, uses[i].rest),
                             .ingress = strstr(uses[i].rest, "table") ? SEGMENT(0, "t.apply();")
                                                                      : SEGMENT(0, "use();")};
            assert_int_equal(sample_slice(sample)->segments.at[0].first_switch_only, !may_count);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(both_spellings_in_any_case_amid_prose),
        CASE(a_program_without_markers_has_no_segments),
        CASE(markers_in_code_that_is_left_out_do_not_count),
        CASE(an_end_with_the_wrong_number_closes_with_a_warning),
        CASE(what_cannot_be_distributed_is_refused_with_its_place),
        CASE(bytes_are_counted_on_the_first_switch_unless_the_header_may_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
