// What cannot be merged soundly is refused, at the users' own lines.
#include "tests/compose/parts.h"

// Each of `says` must be in the error, as the terminal shows it.
static void check_texts(const char *base, const char *service, const char *const *says) {
    assert_null(merged(program_of("base.p4", base), program_of("service.p4", service)));
    for (; *says; says++)
        assert_error_says(*says);
}

#define REFUSED(parts, ...)                                                                        \
    check_texts(base_text(parts), service_text(parts), (const char *[]){__VA_ARGS__, NULL})

static const char *replaced(const char *text, const char *part, const char *replacement) {
    const char *at = strstr(text, part);
    assert_non_null(at);
    return string_format(test_arena, "%.*s%s%s", (int)(at - text), text, replacement,
                         at + strlen(part));
}

static const Parts PLAIN = {.ingress = MARKED("hdr.eth.note = 1;")};

TEST(a_base_needs_a_marker_between_statements) {
    REFUSED(((Parts){.ingress = PLAIN.ingress, .before = ""}), "base.p4:56:11",
            "put // @!service!@");
    REFUSED(((Parts){.ingress = PLAIN.ingress, .before = "if (true) " SERVICE_HERE " m.tmp = 1;"}),
            "between two statements");
}

TEST(unmarked_code_is_not_left_out_if_the_service_needs_it) {
    REFUSED(((Parts){.ingress = "classes.apply();" MARKED("hdr.eth.note = (bit<32>)meta.class;")}),
            "marked code depends on this", "its result is used here", "action drop()");
    REFUSED(((Parts){.ingress = "if (route.apply().hit) {" MARKED("hdr.eth.note = 1;") "}"}),
            "split it in two");
    REFUSED(((Parts){.ingress = MARKED("meta.class = 1;") "if (meta.class == 1) drop();"}),
            "acts on a result of marked code");
    REFUSED(((Parts){.ingress = MARKED("hdr.ip.dscp = 1;") "if (hdr.ip.dscp == 1) drop();"}),
            "acts on a result of marked code");
    REFUSED(((Parts){.ingress = "hdr.tag.setValid();" MARKED("hdr.tag.value = 1;")}),
            "adds or removes a header for marked code");
}

TEST(no_region_is_lost) {
    REFUSED(((Parts){.controls = "control Unused() { apply { bit x;" MARKED("x = 1;") "} }",
                     .ingress = THEN("meta.tmp = 1;")}),
            "whole statements");
    REFUSED(((Parts){.ingress = "/* @!slice, 0!@ */ meta.tmp = 1;"}), "not closed");
}

TEST(the_base_may_not_undo_what_the_service_decides) {
    REFUSED(((Parts){.ingress = MARKED("forward(1);")}), "service.p4:51", "uses the egress port",
            "base.p4:");
    REFUSED(((Parts){.controls = "action discard(inout standard_metadata_t s) { mark_to_drop(s); }",
                     .ingress = MARKED("discard(std);")}),
            "could undo this drop", "base.p4:");
    REFUSED(((Parts){.locals = "action leave() { exit; }", .ingress = MARKED("leave();")}),
            "would skip the code that follows");
}

TEST(the_service_may_not_change_how_the_base_parses) {
    REFUSED(((Parts){.ingress = PLAIN.ingress, .parsing = "hdr.ip.ttl = 1;"}), "for the base too",
            "pkt.extract(h.ipv4)");
    REFUSED(((Parts){.ingress = PLAIN.ingress, .parsing = "packet.advance(32);"}), "service.p4:32");
    check_texts(replaced(base_text((Parts){.before = SERVICE_HERE "if (failed(sm)) exit;"}),
                         "control MyIngress",
                         "bool failed(in standard_metadata_t s) { return s.parser_error != "
                         "error.NoError; } control MyIngress"),
                service_text(PLAIN), (const char *[]){"would see that error", NULL});
    check_texts(base_text(PLAIN),
                replaced(service_text(PLAIN), "packet.emit(hdr);", "packet.emit(hdr.eth);"),
                (const char *[]){"does not put it back", NULL});
}

TEST(shared_headers_keep_the_bases_shape) {
    REFUSED(((Parts){.ingress = MARKED("hdr.ports.setInvalid();")}), "cannot add or remove it",
            "base.p4:");
    REFUSED(((Parts){.ingress = MARKED("ipv4_t copy = hdr.ip;")}), "name its fields");
    check_texts(base_text(PLAIN),
                replaced(service_text((Parts){.ingress = MARKED("hdr.trailer.setValid();")}),
                         "53: trailer;", ""),
                (const char *[]){"would lie inside this one", NULL});
    const char *options =
        replaced(replaced(replaced(base_text(PLAIN), "header udp_t",
                                   "header options_t { varbit<320> all; } header udp_t"),
                          "udp_t udp;", "udp_t udp; options_t options;"),
                 "pkt.extract(h.ipv4);", "pkt.extract(h.ipv4); pkt.extract(h.options, 32);");
    check_texts(options, service_text(PLAIN),
                (const char *[]){"packet.extract(hdr.ports)", "not extract a header of fixed size",
                                 "h.options", NULL});
}

TEST(both_must_be_for_one_architecture) {
    check_texts(base_text(PLAIN), filled("tna_service.p4", NULL),
                (const char *[]){"is for tna", "is for v1model", NULL});
    check_texts("const bit x = 1;", service_text(PLAIN),
                (const char *[]){"base.p4", "needs a 'main'", NULL});
}

TEST(an_unmarked_filter_is_not_left_out) {
    static const char *const filters[] = {"classes.apply();", "if (hdr.ports.to == 23) drop();",
                                          "meta.tmp = hdr.ip.ttl; if (meta.tmp == 1) drop();"};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        REFUSED(((Parts){.ingress = string_format(test_arena, "%s%s", filters[i], PLAIN.ingress)}),
                "this filters packets", "according to this");
    Parts forwarding = {
        .ingress = MARKED("hdr.eth.note = 1;") "if (hdr.eth.type != TYPE_IPV4 || hdr.ip.ttl == 0) "
                                               "drop(); else if (!route.apply().hit) drop();"};
    assert_succeeds(merged(program_of("base.p4", base_text(forwarding)),
                           program_of("service.p4", service_text(forwarding))));
}

TEST(a_cast_in_a_select_adds_no_states) {
    const P4Program *base = program_of("base.p4", base_text(PLAIN));
    const char *plain = service_text(PLAIN);
    const char *cast =
        replaced(plain, "select(hdr.eth.type)", "select((bit<16>)(bit<32>)hdr.eth.type)");
    const Composition *results[] = {merged(base, program_of("service.p4", plain)),
                                    merged(base, program_of("service.p4", cast))};
    int states[2] = {0};
    for (int i = 0; i < 2; i++) {
        assert_succeeds(results[i]);
        EACH (token, results[i]->program->tokens)
            states[i] += token->kind == P4_TOKEN_STATE;
    }
    assert_int_equal(states[0], states[1]);
}

TEST(parsers_that_go_together_for_too_long) {
    Text states = {.arena = test_arena};
    text_append(&states, "state start { transition s0; }");
    for (int i = 0; i < 300; i++)
        text_printf(&states, "state s%d { transition s%d; }", i, i + 1);
    text_append(&states, "state s300");
    check_texts(
        base_text(PLAIN), replaced(service_text(PLAIN), "state start", text_string(&states)),
        (const char *[]){"more than 256 transitions on one way", "this is the base's", NULL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_base_needs_a_marker_between_statements),
        CASE(unmarked_code_is_not_left_out_if_the_service_needs_it),
        CASE(no_region_is_lost),
        CASE(the_base_may_not_undo_what_the_service_decides),
        CASE(the_service_may_not_change_how_the_base_parses),
        CASE(shared_headers_keep_the_bases_shape),
        CASE(both_must_be_for_one_architecture),
        CASE(an_unmarked_filter_is_not_left_out),
        CASE(a_cast_in_a_select_adds_no_states),
        CASE(parsers_that_go_together_for_too_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
