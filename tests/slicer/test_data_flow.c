#include "tests/slicer/sample.h"

// As "1<0 2<0,1; tied 0; carried meta.x:8": each segment's predecessors, then the other findings.
static const char *summarise(const Slicing *slicing) {
    Text order = {.arena = test_arena}, tied = order, carried = order;
    EACH (segment, slicing->segments) {
        if (segment->after)
            text_printf(&order, "%s%d", order.length ? " " : "", segment->id);
        EACH_BIT (index, segment->after)
            text_printf(&order, "%s%d", index == bits_next(segment->after, 0) ? "<" : ",", index);
        if (segment->first_switch_only)
            text_printf(&tied, "%s %d", tied.length ? "" : "; tied", segment->id);
    }
    EACH (value, slicing->carried)
        text_printf(&carried, "%s %s:%d", carried.length ? "" : "; carried", value->name,
                    value->bits);
    return string_format(test_arena, "%s%s%s", text_string(&order), text_string(&tied),
                         text_string(&carried));
}

typedef struct {
    Sample sample;
    const char *expected;
} Example;

static void check(const Example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *found = summarise(sample_slice(examples[i].sample));
        if (!string_equal(found, examples[i].expected))
            fail_msg("expected \"%s\", found \"%s\" for\n%s", examples[i].expected, found,
                     examples[i].sample.ingress);
    }
}

#define SETTER "action set(bit<8> v) { meta.x = v; }"
#define COUNT_DOWN "hdr.data.ttl = hdr.data.ttl - 1;"

static const Example DEPENDENCIES[] = {
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;") SEGMENT(1, "hdr.data.b = 2;")}, ""},
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;") SEGMENT(1, "hdr.data.b = hdr.data.a;")}, "1<0"},
    {{.ingress = SEGMENT(0, "hdr.data.b = hdr.data.a;") SEGMENT(1, "hdr.data.a = 1;")}, "1<0"},
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;") SEGMENT(1, "hdr.data.a = 2;")}, "1<0"},
    {{.top = "control Sub(in bit<8> i, inout bit<8> o) { apply { o = i; } }",
      .locals = SETTER "table t { key = { hdr.data.a: exact; } actions = { set; } }",
      .ingress = SEGMENT(0, "t.apply();") SEGMENT(1, "Sub.apply(meta.x, hdr.data.b);")},
     "1<0; carried meta.x:8"},
    // A scratch variable that each segment sets before it reads passes nothing.
    {{.ingress = SEGMENT(0, "meta.x = hdr.data.a; hdr.data.a = meta.x + 1;")
          SEGMENT(1, "if (hdr.data.c > 1) meta.x = 1; else meta.x = 2; hdr.data.b = meta.x;")},
     ""},
    {{.ingress = SEGMENT(0, "bit<8> t = hdr.data.a;") SEGMENT(1, "hdr.data.b = t;")},
     "1<0; carried t:8"},
    {{.ingress = SEGMENT(0, "if (hdr.data.a == 1) exit;") SEGMENT(1, "hdr.data.b = 2;")},
     "1<0; carried an exit or return after line 3:1"},
    {{.ingress = SEGMENT(0, "meta.x = hdr.data.a;") "if (meta.x == 1) {" SEGMENT(
          1, "hdr.data.b = 1;") "} else {" SEGMENT(2, "hdr.data.c = 1;") "}"},
     "1<0 2<1; carried meta.x:8 the condition on line 5:1"},
};

TEST(dependencies_follow_the_code) {
    check(DEPENDENCIES, COUNT_OF(DEPENDENCIES));
}

static const Example FIRST_SWITCH_VALUES[] = {
    {{.ingress = "meta.x = hdr.data.a + 1;" SEGMENT(0, "hdr.data.b = meta.x;")}, ""},
    {{.ingress = SEGMENT(0, "hdr.data.b = hdr.data.ttl;") COUNT_DOWN}, "; carried hdr.data.ttl:8"},
    {{.ingress = "meta.w0 = std.packet_length;" SEGMENT(0, "hdr.data.b = meta.w0[7:0];")},
     "; carried meta.w0:32"},
    {{.ingress = "if (route.apply().hit) {" SEGMENT(0, "hdr.data.b = 1;") "}"},
     "; carried whether the packet reached line 3:1"},
    {{.ingress = SEGMENT(0, "meta.wide = 1; meta.offset = -1; meta.flag = true;"
                            "meta.colour = Colour.blue;")
          SEGMENT(1, "if (meta.wide == 1 && meta.offset < 0 && meta.flag &&"
                     "meta.colour == Colour.red) drop();")},
     "1<0; carried meta.wide:65 meta.offset:12 meta.flag:1 meta.colour:2"},
    {{.ingress = "hdr.tag.setInvalid();" SEGMENT(0, "if (hdr.data.a == 1) drop();")},
     "; carried hdr.data.a:8 hdr.data.isValid():1"},
};

TEST(only_what_a_later_switch_cannot_recompute_is_carried) {
    check(FIRST_SWITCH_VALUES, COUNT_OF(FIRST_SWITCH_VALUES));
}

static const Example TIES[] = {
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;"),
      .change = {"state data {",
                 "state data { verify(packet.lookahead<data_t>().ttl > 0, error.NoMatch);"}},
     ""},
    {{.ingress = COUNT_DOWN SEGMENT(0, "meta.x = hdr.data.a;") "if (meta.x == 1) {" SEGMENT(
          1, "hdr.data.ttl = 9;") "}"},
     "; tied 0 1"},
    {{.ingress = "if (route.apply().hit) {" SEGMENT(0, "drop();") "exit; }"}, "; tied 0"},
    {{.ingress = "if (route.apply().hit) {" SEGMENT(0, "bit<8> t = hdr.data.a;")
          SEGMENT(1, "hdr.data.b = t;") "}"},
     "1<0; carried t:8 whether the packet reached line 3:1 whether the packet reached line 7:1"},
    {{.locals = "register<bit<8>>(1) serial;",
      .ingress = SEGMENT(
          0, "if (hdr.data.a == 1) { drop(); exit; }") "serial.read(meta.x, 0); serial.write(0, "
                                                       "meta.x + 1);" SEGMENT(
                                                           1, "hdr.data.b = meta.x;")},
     "; tied 0; carried meta.x:8"},
    {{.ingress = "hdr.ethernet.setInvalid();" SEGMENT(0, "drop();")}, "; tied 0"},
    {{.locals = SETTER "table t { key = { hdr.data.a: exact; } actions = { set; } }",
      .ingress = "if (hdr.data.b == 1) {" SEGMENT(0, "t.apply();") "} else {" SEGMENT(
          0, "t.apply();") "}"},
     "; tied 0"},
    {{.ingress = SEGMENT(0, "meta.x = 1;") SEGMENT(1, "meta.y = meta.x;") "hdr.data.a = meta.y;"},
     "1<0; tied 0 1"},
    {{.ingress = COUNT_DOWN SEGMENT(0, "hdr.data.ttl = 9;")}, "; tied 0"},
    {{.ingress = SEGMENT(0, "route.apply();")}, "; tied 0"},
    {{.ingress = SEGMENT(0, "hdr.data.kind = 1;")}, "; tied 0"},
    {{.ingress = SEGMENT(0, "hdr.tag.setValid();")}, "; tied 0"},
    {{.ingress = SEGMENT(0, "drop();") "route.apply();"}, "; tied 0"},
    {{.ingress = "route.apply();" SEGMENT(0, "drop();")}, ""},
    {{.ingress = SEGMENT(0, "if (hdr.data.a == 1) { drop(); exit; }") "route.apply();"}, ""},
    {{.ingress = "if (hdr.data.isValid()) {" SEGMENT(0, "drop();") "} else route.apply();"}, ""},
    {{.ingress = SEGMENT(0, "if (hdr.data.a == 1) return;") "route.apply();"}, "; tied 0"},
    {{.ingress = "if (!route.apply().hit) exit;" SEGMENT(0, "hdr.data.a = 1;")}, "; tied 0"},
    {{.locals = SETTER "table t { key = { std.ingress_port: exact; } actions = { set; } }",
      .ingress = SEGMENT(0, "t.apply();") SEGMENT(1, "hdr.data.a = meta.x;")},
     "1<0; tied 0; carried meta.x:8"},
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;") "hdr.data.c = hdr.data.sum[7:0];"}, "; tied 0"},
    {{.ingress = SEGMENT(0, "hdr.data.a = 1;"), .change = {"packet.emit(hdr.tag);", ""}},
     "; tied 0"},
    {{.ingress = SEGMENT(0, "hdr.data.ttl = 1;") SEGMENT(1, "hdr.data.a = 1;"),
      .change = {"state data {", "state data { meta.z = packet.lookahead<bit<16>>()[7:0];"},
      .egress = "hdr.data.d = meta.z;"},
     "; tied 0"},
};

TEST(effects_that_cannot_wait_tie_a_segment) {
    check(TIES, COUNT_OF(TIES));
}

TEST(a_tie_names_both_lines_and_the_fix) {
    const Slicing *slicing = sample_slice(
        (Sample){.ingress = SEGMENT(0, "meta.x = 1;"), .egress = "hdr.data.a = meta.x;"});
    const char *tie = diagnostic_render(test_arena, slicing->facts[0].tie);
    assert_contains(tie, "ingress.p4:3:1: note: segment 0 must run on the first switch");
    assert_contains(tie, "egress.p4:1:1: note: unmarked code uses that here; to free the segment");
}

TEST(segments_that_share_a_register_stay_together) {
    const Slicing *slicing = sample_slice((Sample){
        .locals = "register<bit<8>>(4) shared; counter(4, CounterType.packets) seen;\n"
                  "// @!state, local!@\nregister<bit<8>>(4) own;",
        .ingress = SEGMENT(0, "// @!state, per-pair!@\nshared.read(meta.x, 0); seen.count(0);")
            SEGMENT(1, "meta.y = meta.x + 1;") SEGMENT(2, "shared.write(0, meta.y);")
                SEGMENT(3, "seen.count(1); own.write(0, 1);")});
    const Segment *segments = slicing->segments.at;
    assert_true(segments[0].together == (bit(1) | bit(2)) && segments[3].together == 0);
    assert_int_equal(segments[1].scope, SCOPE_PER_PAIR);
    assert_int_equal(segments[3].scope, SCOPE_LOCAL);
}

TEST(each_instance_of_a_control_has_its_own_global_state) {
    const Slicing *slicing = sample_slice(
        (Sample){.top = "control Row() { register<bit<8>>(4) r; apply { r.write(0, 1); } }",
                 .locals = "Row() one; Row() two;",
                 .ingress = SEGMENT(0, "one.apply();") SEGMENT(1, "two.apply();")});
    assert_true(slicing->segments.at[0].together == 0);
    assert_int_equal(slicing->segments.at[1].scope, SCOPE_GLOBAL);
}

#define PARSES_AGAIN                                                                               \
    { "packet.extract(departure);", "packet.extract(departure); packet.extract(hdr.ethernet);" }
#define CELLS "Register<bit<8>, bit<8>>(4) cells;"
#define CELL_ACTION(name, code)                                                                    \
    "RegisterAction<bit<8>, bit<8>, bit<8>>(cells) " name                                          \
    " = { void apply(inout bit<8> cell, out bit<8> old) { " code " } };"

static const Example ON_TOFINO[] = {
    {{.is_tna = true,
      .ingress = SEGMENT(0, "hdr.data.a = hdr.data.b;"),
      .change =
          {"packet.advance(",
           "transition select(arrival.resubmit_flag) { 1: again; 0: once; } }"
           "state again { packet.advance(8); transition reject; } state once { packet.advance("}},
     ""},
    {{.is_tna = true,
      .ingress = SEGMENT(0, "hdr.data.a = 1;") "queueing.bypass_egress = 1;",
      .change = {"packet.extract(departure);",
                 "packet.extract(departure); packet.extract(hdr.ethernet); meta.x = 1;"}},
     ""},
    {{.is_tna = true, .ingress = SEGMENT(0, "hdr.data.a = 1; fate.drop_ctl = 1;") "route.apply();"},
     ""},
    {{.is_tna = true, .ingress = SEGMENT(0, "fate.drop_ctl = 1;") "fate.drop_ctl = 0;"},
     "; tied 0"},
    {{.is_tna = true, .ingress = SEGMENT(0, "queueing.qid = 1;")}, "; tied 0"},
    {{.is_tna = true,
      .locals = CELLS CELL_ACTION("add", "cell = cell + meta.x;"),
      .ingress = SEGMENT(0, "meta.x = hdr.data.a;") SEGMENT(1, "add.execute(0);")},
     "1<0; carried meta.x:8"},
    {{.is_tna = true,
      .locals = CELLS CELL_ACTION("add", "cell = cell + 1;") CELL_ACTION("get", "old = cell;"),
      .ingress = "if (hdr.data.b == 0) { add.execute(0); } else {" SEGMENT(
          0, "hdr.data.a = get.execute(0);") "}"},
     "; tied 0"},
    {{.is_tna = true, .ingress = SEGMENT(0, "hdr.data.a = 1;"), .change = PARSES_AGAIN}, ""},
    {{.is_tna = true,
      .ingress = SEGMENT(0, "hdr.data.a = 1;"),
      .egress = "hdr.ethernet.src = 1;",
      .change = PARSES_AGAIN},
     "; tied 0"},
};

TEST(tna_has_its_own_drops_registers_and_egress) {
    check(ON_TOFINO, COUNT_OF(ON_TOFINO));
    const Slicing *slicing = sample_slice((Sample){
        .is_tna = true, .ingress = SEGMENT(0, "meta.w0 = (bit<32>)arrival.ingress_port;")});
    assert_contains(diagnostic_render(test_arena, slicing->facts[0].tie), "copy that to metadata");
}

TEST(tna_that_leaves_no_place_for_the_header_is_refused) {
    static const struct {
        Sample sample;
        const char *error;
    } refused[] = {
        {{.egress = SEGMENT(0, "meta.x = 1;")}, "only ingress code can be marked"},
        {{.ingress = SEGMENT(0, "meta.x = 1;") "queueing.bypass_egress = 1;",
          .egress = "fate.drop_ctl = 1;"},
         "only an egress that does nothing"},
        {{.ingress = SEGMENT(0, "meta.x = 1;") "queueing.bypass_egress = 1;",
          .change =
              {"packet.extract(departure);",
               "packet.extract(departure); packet.extract(hdr.ethernet); packet.advance(8);"}},
         "only an egress that does nothing"},
        {{.ingress = SEGMENT(0, "meta.x = 1;"), .change = {"packet.extract(departure);", ""}},
         "must extract its intrinsic metadata"},
        {{.ingress = SEGMENT(0, "meta.x = 1;"), .egress = "hdr.data.setValid();"},
         "may not start with its Ethernet header"},
        {{.ingress = SEGMENT(0, "meta.x = 1;"),
          .change = {"Checksum() sum;\n    apply {",
                     "Checksum() sum; Mirror() copy; apply { copy.emit(1);"}},
         "mirrors"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        Sample sample = refused[i].sample;
        sample.is_tna = true;
        assert_null(sample_try_slice(sample));
        assert_error_says(refused[i].error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(dependencies_follow_the_code),
        CASE(only_what_a_later_switch_cannot_recompute_is_carried),
        CASE(effects_that_cannot_wait_tie_a_segment),
        CASE(a_tie_names_both_lines_and_the_fix),
        CASE(segments_that_share_a_register_stay_together),
        CASE(each_instance_of_a_control_has_its_own_global_state),
        CASE(tna_has_its_own_drops_registers_and_egress),
        CASE(tna_that_leaves_no_place_for_the_header_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
