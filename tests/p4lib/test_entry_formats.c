// Entries as the tutorials' P4Runtime JSON and for BF Runtime. JSON has ' in place of " here.
#include "p4lib/control_plane/export.h"
#include "tests/p4lib/reading.h"

static const char *with_quotes(const char *text) {
    char *copy = arena_copy(test_arena, text, strlen(text) + 1);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static bool try_commands(const P4Program *program, const char *text, P4Commands *commands) {
    const Source *source = source_create(test_arena, "entries", with_quotes(text), strlen(text));
    return p4_read_commands(test_arena, program, source, commands, test_diagnostics);
}

static P4Commands commands_of(const char *text) {
    P4Commands commands = {0};
    assert_succeeds(try_commands(read_program("switch.p4"), text, &commands));
    return commands;
}

static const char *lines_of(P4Commands commands) {
    Text lines = {.arena = test_arena};
    EACH (command, commands)
        text_printf(&lines, "%s\n", command->text);
    return text_string(&lines);
}

static const char *try_export(const P4ExportFormat *format, const char *text) {
    const P4Program *program =
        read_program(format == &P4_EXPORT_BFRT ? "tofino_objects.p4" : "switch.p4");
    P4Commands commands = {0};
    assert_succeeds(try_commands(program, text, &commands));
    P4Exporter *exporter =
        p4_exporter_create(test_arena, format, program, "name", &commands, test_diagnostics);
    return exporter ? p4_export(test_arena, exporter, &(P4Commands){0}, "") : NULL;
}

static const char *exported(const P4ExportFormat *format, const char *text) {
    const char *json = try_export(format, text);
    assert_succeeds(json);
    return json;
}

static void assert_has_json(const char *text, const char *part) {
    assert_contains(text, with_quotes(part));
}

TEST(json_entries_become_commands) {
    P4Commands commands = commands_of(
        "\xEF\xBB\xBF {'target': 'bmv2', 'table_entries': [\r\n"
        "{'table': 'In.route', 'default_action': true, 'action_name': 'discard'},\r\n"
        "{'action_params': {'port': -2, 'mac': ['08:00:00:00:01:11']}, 'action_name': 'In.forward',"
        " 'match': {'h.p.ip': ['10.0.1.0', 24]}, 'table': 'In.route'},\r\n"
        "{'table': 'filter', 'match': {'h.p.rest': [1, 3]}, 'action_name': 'discard', "
        "'priority': 7},\r\n"
        "{'table': 'first.marks', 'match': {'h.p.ip6': 36893488147419103232}, "
        "'action_name': 'first.mark', 'action_params': {'rest': 1}}]}");
    assert_string_equal(lines_of(commands),
                        "table_set_default In.route discard\n"
                        "table_add In.route In.forward 10.0.1.0/24 => 08:00:00:00:01:11 0x1fe\n"
                        "table_add filter discard 0->0x1ff 1&&&3 => 2147483640\n"
                        "table_add first.marks first.mark 36893488147419103232 => 1\n");
    for (size_t i = 0; i < commands.count; i++)
        assert_int_equal(place_position(commands.at[i].place).line, i + 2);
}

TEST(multicast_nodes_count_on_from_earlier_commands) {
    P4Commands earlier = commands_of("mc_node_create 0 1\nmc_node_create 0 2\nmc_node_destroy 0");
    P4Commands commands =
        commands_of("{'multicast_group_entries': [{'multicast_group_id': 5, 'replicas': ["
                    "{'egress_port': 3, 'instance': 1}, {'egress_port': 4, 'instance': 2}]}]}");
    assert_string_equal(commands.at[4].text, "mc_node_associate 5 1");
    p4_renumber_nodes(test_arena, &earlier, &commands);
    assert_string_equal(lines_of(commands), "mc_mgrp_create 5\nmc_node_create 1 3\n"
                                            "mc_node_associate 5 0\nmc_node_create 2 4\n"
                                            "mc_node_associate 5 2\n");
    assert_int_equal(commands.at[4].numbers.at[1], 2);
}

TEST(mistakes_in_json_are_placed) {
    static const Refusal entries[] = {
        {"{'table': `'In.rout', 'action_name': 'discard'}", "did you mean 'In.route'"},
        {"`{'table': 'route'}", "\"action_name\" is missing"},
        {"{'table': 'route', `'prio': 1}", "has no \"prio\""},
        {"{'table': 'route', 'action_name': 'discard', 'match': {`'ip': [1, 8]}}", "\"h.p.ip\""},
        {"{'table': 'route', 'action_name': 'discard', 'match': {'h.p.ip': `1}}",
         "[value, length]"},
        {"{'table': 'route', 'action_name': 'discard', 'match': {'h.p.ip': `[1.5, 8]}}", "bad key"},
        {"{'table': 'route', 'action_name': 'discard', 'match': {'h.p.ip': `['1\\n2', 8]}}", "bad"},
        {"{'table': 'route', 'action_name': 'discard', 'priority': `1}", "only entries with"},
        {"{'table': 'route', 'action_name': 'forward', `'action_params': {'mac': 1}}", "\"port\""},
        {"{'table': 'route', 'action_name': 'forward', 'action_params': {'mac': 1, 'port': `-257}}",
         "does not fit"},
        {"`{'table': 'filter', 'action_name': 'discard'}", "needs a \"priority\""},
        {"{'table': `'filter', 'action_name': 'discard', 'default_action': true}", "is const"},
        {"{'table': 'route', 'default_action': true, `'match': {'h.p.ip': [1, 8]}}", "has no"},
        {"`null", "must be a JSON object"},
        {"{'table': 'route',`}", "not valid JSON"}};
    const P4Program *program = read_program("switch.p4");
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *text = string_format(
            test_arena, "{'table_entries': [{'table': 'route', 'action_name': 'discard'},\n%s]}",
            entries[i].text);
        assert_false(try_commands(program, without_mark(text), &(P4Commands){0}));
        assert_refused((Refusal){text, entries[i].message});
    }
}

TEST(p4runtime_is_canonical) {
    const char *json = exported(&P4_EXPORT_P4RUNTIME, "table_add route discard 10.0.1.9/24 =>\n"
                                                      "table_add route discard 10.0.0.0/0 =>\n"
                                                      "table_add filter discard 0->511 7&&&3 => 0");
    assert_has_json(json, "{'table': 'In.route', 'match': {'h.p.ip': ['10.0.1.0', 24]}, "
                          "'action_name': 'discard', 'action_params': {}}");
    assert_has_json(json, "'In.route', 'match': {},");
    assert_has_json(json, "'match': {'h.p.rest': [3, 3]}, 'priority': 2147483647,");
}

static void assert_same_values(P4Value a, P4Value b) {
    assert_int_equal(a.bits, b.bits);
    assert_memory_equal(a.bytes, b.bytes, (a.bits + 7) / 8);
}

TEST(random_entries_survive_p4runtime) {
    Random random = {1};
    Text text = {.arena = test_arena};
    for (int i = 0; i < 200; i++) {
        int low = (int)(random_next(&random) % 256), mask = (int)(random_next(&random) % 128);
        unsigned long long wide = random_next(&random);
        text_printf(&text, "table_add filter discard %d->%d %d&&&%d => %llu\n", low, low + 256,
                    low & mask, mask, wide >> 34);
        text_printf(&text, "table_add last.marks last.mark 0x%llx%llx => %d\n", wide, wide, mask);
    }
    P4Commands before = commands_of(text_string(&text));
    P4Commands after = commands_of(exported(&P4_EXPORT_P4RUNTIME, text_string(&text)));
    assert_int_equal(after.count, before.count);
    for (size_t i = 0; i < before.count; i++) {
        P4Command a = before.at[i], b = after.at[i];
        assert_string_equal(a.target_name, b.target_name);
        assert_int_equal(a.priority, b.priority);
        for (size_t key = 0; key < a.keys.count; key++) {
            assert_same_values(a.keys.at[key].value, b.keys.at[key].value);
            if (a.keys.at[key].kind != P4_MATCH_EXACT)
                assert_same_values(a.keys.at[key].other, b.keys.at[key].other);
        }
    }
}

TEST(only_what_is_left_in_the_end_is_written) {
    const char *json =
        exported(&P4_EXPORT_P4RUNTIME,
                 "table_set_default route forward 1 2\ntable_set_default route discard\n"
                 "table_add route discard 1.0.0.0/8 =>\ntable_clear route\n"
                 "table_add route discard 2.0.0.0/8 =>\n"
                 "table_set_default first.marks NoAction\ntable_reset_default first.marks\n"
                 "mc_mgrp_create 1\nmc_mgrp_create 2\nmc_node_create 7 1 2\nmc_node_associate 1 0\n"
                 "mc_mgrp_destroy 1\nmc_node_update 0 3\nmc_node_associate 2 0\nmirroring_add 4 9");
    assert_string_equal(lines_of(commands_of(json)),
                        "table_set_default In.route discard\n"
                        "table_add In.route discard 2.0.0.0/8 =>\n"
                        "mc_mgrp_create 2\nmc_node_create 7 3\nmc_node_associate 2 0\n"
                        "mirroring_add 4 9\n");
}

TEST(bfrt_has_the_compilers_names) {
    const char *json = exported(
        &P4_EXPORT_BFRT, "table_add filter send 1 3->9 7&&&3 0&&&0 => 300 5\n"
                         "table_add route send 0xffffffffffff/8 => 1\n"
                         "table_set_default route send 2\nregister_write cells 3 99\n"
                         "pvs_add tag_kinds 0x8100\npvs_add tag_kinds 7\npvs_remove tag_kinds 0x7");
    assert_has_json(json, "{'table': 'left.In.filter', 'key': {'hdr.tags$0.$valid': {'value': 1}, "
                          "'hdr.tags$0.id': {'low': 3, 'high': 9}, "
                          "'hdr.ethernet.to[47:40]': {'value': 3, 'mask': 3}, "
                          "'hdr.ethernet.kind & 0xff0': {'value': 0, 'mask': 0}, "
                          "'$MATCH_PRIORITY': {'value': 5}}, 'action': 'In.send', "
                          "'data': {'port': 300}}");
    assert_has_json(json, "{'to': {'value': 280375465082880, 'prefix_len': 8}}");
    assert_has_json(json, "{'table': 'left.In.route', 'action': 'In.send', 'data': {'port': 2}}");
    assert_has_json(json, "{'$REGISTER_INDEX': {'value': 3}}, 'data': {'In.cells.f1': 99}}");
    assert_has_json(json,
                    "'left.Read.tag_kinds', 'key': {'f1': {'value': 33024, 'mask': 65535}}}]");
    assert_has_json(exported(&P4_EXPORT_BFRT, "table_add filter send 1 3->9 0&&&0 0&&&0 => 1 "
                                              "2147483646"),
                    "'$MATCH_PRIORITY': {'value': 16777214}");
}

TEST(bfrt_makes_members_and_groups_first) {
    const char *json = exported(
        &P4_EXPORT_BFRT,
        "act_prof_create_group spread\ntable_indirect_add_with_group balance 4 => 0\n"
        "act_prof_create_member spread send 1\ntable_indirect_create_member balance send 2\n"
        "act_prof_add_member_to_group spread 1 0\nact_prof_create_group sized\n"
        "act_prof_create_member pool mark 6\ntable_indirect_set_default pooled 0\n"
        "mc_mgrp_create 9\nmc_node_create 7 4 5\nmc_node_associate 9 0");
    static const char *const in_order[] = {
        "'$MULTICAST_RID': 7, '$MULTICAST_LAG_ID': [], '$DEV_PORT': [4, 5]",
        "{'$MGID': {'value': 9}}, 'data': {'$MULTICAST_NODE_ID': [1],",
        "'left.In.hops', 'key': {'$ACTION_MEMBER_ID': {'value': 2}}, 'action': 'In.send'",
        "'action': 'In.mark', 'data': {'address': 6}",
        "{'$MAX_GROUP_SIZE': 8, '$ACTION_MEMBER_ID': [2], '$ACTION_MEMBER_STATUS': [true]}",
        "'left.In.sized_sel'",
        "{'meta.seen': {'value': 4}}, 'data': {'$SELECTOR_GROUP_ID': 1}",
        "{'table': 'left.In.pooled', 'data': {'$ACTION_MEMBER_ID': 1}}"};
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        assert_has_json(json, in_order[i]);
        json = strstr(json, with_quotes(in_order[i]));
    }
}

TEST(what_a_form_cannot_say_is_refused_by_line) {
    static const struct {
        const P4ExportFormat *format;
        Refusal refusal;
    } cases[] = {
        {&P4_EXPORT_P4RUNTIME, {"table_clear route\n`register_write shared 0 1", "register_write"}},
        {&P4_EXPORT_P4RUNTIME, {"`act_prof_create_group pool", "P4Runtime JSON"}},
        {&P4_EXPORT_P4RUNTIME, {"`table_add filter discard 0->1 0&&&0 => 2147483647", "priority"}},
        {&P4_EXPORT_P4RUNTIME, {"`mc_node_create 0 1 | 2", "link aggregation"}},
        {&P4_EXPORT_P4RUNTIME, {"mc_mgrp_create 1\n`mc_node_associate 1 0", "no such multicast"}},
        {&P4_EXPORT_BFRT, {"`set_queue_depth 4", "BF Runtime"}},
        {&P4_EXPORT_BFRT, {"`table_add filter send 1 3->9 0&&&0 0&&&0 => 1 9000000", "priority"}},
        {&P4_EXPORT_BFRT, {"`act_prof_create_group pool", "no selector"}},
        {&P4_EXPORT_BFRT, {"`act_prof_add_member_to_group spread 0 0", "no such member"}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(try_export(cases[i].format, without_mark(cases[i].refusal.text)));
        assert_refused(cases[i].refusal);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(json_entries_become_commands),
        CASE(multicast_nodes_count_on_from_earlier_commands),
        CASE(mistakes_in_json_are_placed),
        CASE(p4runtime_is_canonical),
        CASE(random_entries_survive_p4runtime),
        CASE(only_what_is_left_in_the_end_is_written),
        CASE(bfrt_has_the_compilers_names),
        CASE(bfrt_makes_members_and_groups_first),
        CASE(what_a_form_cannot_say_is_refused_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
