// Jobs that have a "base".
#include "job/bundle.h"
#include "tests/compose/network.h"

static const Parts SPREAD = {
    .ingress = "route.apply(); if (hdr.ports.isValid()) {" MARKED("classes.apply();")
        THEN("hdr.eth.note = (bit<8>)hdr.ports.to ++ hdr.ip.ttl ++ (bit<16>)meta.class;") "}"};
static const char ENTRIES[] = "table_add route forward 1 => 2\ntable_add classes drop 2 =>\n"
                              "table_add MyIngress.classes classify 1 => 9\n";

static const char *job_of(Parts parts, const char *changes) {
    return job_with(
        string_format(test_arena, "'program': 'service.p4', 'unfinished': 'drop', %s", changes),
        (const char *[]){"service.p4", service_text(parts), "base.p4", base_text(parts),
                         "entries.txt", ENTRIES, "routes.txt", "table_add route drop 1 =>\n",
                         "tna.p4", filled("tna_service.p4", NULL), "tna.txt",
                         "table_add senders classify 1 => 2\ntable_add senders drop 10.0.1.2 =>\n",
                         NULL});
}

static void check_refused(Parts parts, const char *changes, const char *says) {
    run_job(job_of(parts, changes));
    assert_error_says(says);
}

TEST(names_stay_and_entries_follow_those_that_change) {
    const Outcome *outcome = planned(job_of(
        SPREAD, "'base': 'base.p4', 'entries': 'entries.txt', 'forwarding': {'*': 'routes.txt'}"));
    const char *entries = bundle_file(outcome, "switches/a.txt"),
               *plan = bundle_file(outcome, PLAN_FILE);
    assert_contains(entries, "table_add route drop 1 =>\n");
    assert_contains(entries, "table_add classes MyIngress.service_drop 2 =>\n");
    assert_contains(entries, "table_add MyIngress.classes classify 1 => 9\n");
    assert_null(strstr(entries, "route forward"));
    assert_contains(plan, "unmarked forwarding is left out (service.p4:57)");
    assert_contains(plan, "'MyIngress.drop' is called");
    assert_contains(plan, "are skipped (1)");
}

TEST(a_drop_ties_no_segment_and_ties_are_told_in_the_users_lines) {
    const Outcome *outcome = planned(job_of(SPREAD, "'base': 'base.p4', 'entries': 'entries.txt'"));
    const Slicing *slicing = outcome->job->slicing;
    assert_verifies(outcome, NULL);
    for (size_t i = 0; i < slicing->segments.count; i++)
        if (slicing->facts[i].tie)
            fail_msg("%s", diagnostic_render(test_arena, slicing->facts[i].tie));
    const Job *job =
        planned(job_of((Parts){.ingress = MARKED("hdr.ip.ttl = 9;")}, "'base': 'base.p4'"))->job;
    const char *tie = diagnostic_render(test_arena, job->slicing->facts[0].tie);
    assert_contains(tie, "service.p4:57:");
    assert_contains(tie, "base.p4:59:");
}

TEST(the_slicers_refusals_point_into_the_service) {
    check_refused((Parts){.ingress = MARKED("\ntruncate(64);")}, "'base': 'builtin:l2'",
                  "service.p4:58:1: error");
    check_refused((Parts){.ingress = MARKED("\n/* @!previous, 7!@ */ meta.tmp = 1;")},
                  "'base': 'builtin:l2'", "service.p4:58:4: error");
}

TEST(what_any_base_rewrites_travels_under_all) {
    const Parts reads = {
        .ingress = MARKED("meta.tmp = 1;")
            THEN("if (hdr.tag.isValid()) hdr.tag.value = meta.tmp ++ hdr.eth.to[7:0];")};
    const Outcome *outcome = planned(
        job_of(reads, "'base': {'*': 'builtin:l2', 'role:edge': 'builtin:ipv4', 'c': 'base.p4'}"));
    for (int node = 0; node < 3; node++) {
        const Slicing *slicing = outcome->job->software[node]->slicing;
        assert_int_equal(slicing->carried.count, 2);
        assert_contains(string_format(test_arena, "%s %s", slicing->carried.at[0].name,
                                      slicing->carried.at[1].name),
                        ".ethernet.d");
    }
    assert_verifies(outcome, NULL);
}

TEST(bases_that_would_need_different_headers_are_refused) {
    check_refused((Parts){.ingress = SPREAD.ingress,
                          .before = "if (sm.ingress_port != 3) {" SERVICE_HERE "}"},
                  "'base': {'*': 'builtin:l2', 'b': 'base.p4'}", "cannot share this service");
}

TEST(mistakes_in_the_key_are_explained) {
    check_refused(SPREAD, "'base': 'builtin:l3'", "p4span has \"builtin:ipv4\" and \"builtin:l2\"");
    check_refused(SPREAD, "'base': {'a': 'builtin:l2'}", "gives none for 'b'");
    check_refused(SPREAD, "'base': {'role:egde': 'builtin:l2'}", "edge");
    check_refused(SPREAD, "'base': ['builtin:l2']", "maps switches");
    check_refused(SPREAD, "'base': 'absent.p4'", "absent.p4");
    check_refused(SPREAD, "'base': 'builtin:l2', 'routing': {'k_shortest': 2}",
                  "\"forwarding\": {} for none");
}

TEST(a_reflector_needs_a_base) {
    check_refused((Parts){.ingress = MARKED("meta.tmp = 1;") "forward(std.ingress_port);"},
                  "'gap': 0", "\"base\": \"builtin:l2\"");
    check_refused(SPREAD, "'program': 'tna.p4'", "back where it came from");
}

TEST(a_tna_checksum_follows_its_header_to_each_place) {
    const Outcome *outcome =
        planned(job_of(SPREAD, "'program': 'tna.p4', 'entries': 'tna.txt', 'defines': ['VLAN'], "
                               "'base': 'builtin:ipv4', 'capacity': {'stage': 2}"));
    const char *first = strstr(outcome->job->slicing->program->text, "summer.update");
    assert_non_null(strstr(first + 1, "summer.update"));
    assert_verifies(outcome, NULL);
}

TEST(lab_entries_join_all_hosts_under_every_base) {
    static const char *const bases[] = {"'builtin:l2'", "'builtin:ipv4'",
                                        "{'*': 'builtin:l2', 'role:leaf': 'builtin:ipv4'}",
                                        "{'*': 'builtin:l2', 'role:spine': 'builtin:ipv4'}"};
    static const char *const programs[] = {"'program': 'tna.p4', 'entries': 'tna.txt'",
                                           "'program': 'service.p4'"};
    enum { SPINES = 2, LEAVES = 3, HOSTS = 2 * LEAVES };
    for (size_t i = 0; i < 2 * COUNT_OF(bases); i++) {
        const Outcome *outcome = planned(job_of(
            (Parts){.ingress = MARKED("meta.tmp = 1;") THEN("hdr.ip.ecn = (bit<2>)meta.tmp;")},
            string_format(
                test_arena,
                "%s, 'base': %s, 'topology': 'leaf-spine:2,3', 'unfinished': 'forward', "
                "'capacity': {'stage': %d},"
                "'traffic': [{'from': 'role:leaf', 'to': 'role:leaf'}], 'min_switches': 2",
                programs[i % 2], bases[i / 2], i % 2 ? 2 : 3)));
        assert_verifies(outcome, NULL);
        assert_contains(bundle_file(outcome, "plan.json"),
                        "{\"port\":4,\"mac\":\"02:00:00:00:05:02\",\"ip\":\"10.0.5.2\"}]}");
        Network network = network_of(outcome, NULL);
        for (int pair = 0; pair < LEAVES * HOSTS; pair++) {
            int from = pair / HOSTS, to = pair % HOSTS / 2, host = pair % 2 + 1;
            Trip trip = send_tcp(&network, (TcpSegment){.from = (SPINES + from + 1) << 8 | 1,
                                                        .to = (SPINES + to + 1) << 8 | host});
            assert_non_null(trip.packet.bytes);
            assert_contains(strrchr(trip.way, 'l'), string_format(test_arena, "leaf%d", to));
            assert_int_equal(trip.packet.port, SPINES + host);
        }
    }
}

TEST(the_firewall_keeps_state_over_the_router) {
    check_firewall(NULL);
}

TEST(services_get_segments_of_their_own) {
    static const char *const bases[] = {NULL, "l2", "ipv4"};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        const MergedService *services = two_services(bases[i])->services;
        assert_memory_equal(services[0].segment_ids.at, ((int[]){0, 1, 2}), 3 * sizeof(int));
        assert_memory_equal(services[1].segment_ids.at, ((int[]){3, 4, 5}), 3 * sizeof(int));
        EACH (object, services[1].objects)
            if (object->own->kind != P4_OBJECT_ACTION)
                assert_string_equal(object->merged->name, object->own->name);
        assert_verifies(planned(two_services_job(bases[i])), NULL);
    }
}

static const Composition *in_a_row(const char *first, const char *second, const P4Program *base) {
    Service services[] = {
        {"one", .program = program_of("one.p4", service_text((Parts){.ingress = first}))},
        {"two", .program = program_of("two.p4", service_text((Parts){.ingress = second}))}};
    test_diagnostics = diagnostics_create(test_arena);
    return compose(test_arena, &(Programs){&base, base != NULL, 1}, &(Services){services, 2, 2},
                   test_diagnostics);
}

TEST(services_run_in_the_listed_order) {
    const P4Program *base = program_of("base.p4", base_text((Parts){0}));
    for (int i = 0; i < 2; i++) {
        const Composition *composition =
            in_a_row(i ? MARKED("hdr.eth.note = 3;") : MARKED("hdr.eth.note = 3; exit;"),
                     MARKED("hdr.eth.note = hdr.eth.note * 5;"), i ? NULL : base);
        assert_succeeds(composition);
        assert_int_equal(
            pass(switch_of(composition->program, NULL), assorted_packets().at[0]).bytes[11], 15);
    }
    assert_null(in_a_row(MARKED("return;"), MARKED("meta.tmp = 1;"), NULL));
    assert_error_says("would skip a service");
    assert_null(in_a_row(MARKED("drop();"), MARKED("forward(1);"), NULL));
    assert_error_says("undo an earlier service's drop");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(names_stay_and_entries_follow_those_that_change),
        CASE(a_drop_ties_no_segment_and_ties_are_told_in_the_users_lines),
        CASE(the_slicers_refusals_point_into_the_service),
        CASE(what_any_base_rewrites_travels_under_all),
        CASE(bases_that_would_need_different_headers_are_refused),
        CASE(mistakes_in_the_key_are_explained),
        CASE(a_reflector_needs_a_base),
        CASE(a_tna_checksum_follows_its_header_to_each_place),
        CASE(lab_entries_join_all_hosts_under_every_base),
        CASE(the_firewall_keeps_state_over_the_router),
        CASE(services_get_segments_of_their_own),
        CASE(services_run_in_the_listed_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
