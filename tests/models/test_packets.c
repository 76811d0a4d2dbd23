// What a model's switch does to packets, for each target.
#include "p4lib/interpreter.h"
#include "tests/models/compiling.h"

enum { IN_PORT = 3, OUT_PORT = 7, IPV4 = 14, DROPPED = -1, TCP = 6, UDP = 17, ICMP = 1 };

static const char *target;

typedef struct {
    const P4Program *program;
    P4Switch *device;
    uint64_t now;
} Switch;

static void load(const Switch *s, const char *entries) {
    load_entries(s->program, s->device, entries);
}

static const CompiledModel *compile_for_target(const Model *model, const char *options) {
    return compile(model, string_format(test_arena, "'target': '%s', %s", target, options));
}

static Switch start(const Model *model, const char *options) {
    const CompiledModel *compiled = compile_for_target(model, options);
    Switch s = {.program = model_read_program(test_arena, compiled, test_diagnostics)};
    assert_succeeds(s.program);
    s.device = p4_switch_create(test_arena, s.program, test_diagnostics);
    assert_succeeds(s.device);
    load(&s, compiled->entries);
    load(&s, "table_add route forward 2 => 7");
    return s;
}

static P4Packet send_bytes(const Switch *s, const uint8_t *bytes, size_t length) {
    P4Packets out = {0};
    assert_succeeds(p4_switch_process(test_arena, s->device, (P4Packet){IN_PORT, bytes, length},
                                      &(P4Run){.timestamp = s->now}, &out, test_diagnostics));
    return out.count ? out.at[0] : (P4Packet){.port = DROPPED};
}

typedef struct {
    uint8_t protocol, length, source_port, option_words;
} Ipv4;

// Returns the DSCP that leaves, having checked the checksum.
static int send_ipv4(const Switch *s, Ipv4 fields) {
    uint8_t bytes[100] = {[5] = 2, [12] = 0x08}, *ip = bytes + IPV4;
    int header = 20 + 4 * fields.option_words;
    ip[0] = 0x45 + fields.option_words;
    ip[3] = fields.length;
    ip[9] = fields.protocol;
    memset(ip + 20, 1, header - 20);
    ip[header + 1] = fields.source_port;
    P4Packet out = send_bytes(s, bytes, sizeof bytes);
    if (out.port == DROPPED)
        return DROPPED;
    assert_int_equal(out.port, OUT_PORT);
    int sum = 0;
    for (int i = 0; i < header; i += 2)
        sum += out.bytes[IPV4 + i] << 8 | out.bytes[IPV4 + i + 1];
    assert_int_equal(sum % 0xFFFF, 0);
    return out.bytes[IPV4 + 1] >> 2;
}

// One feature: "low", with a probability of 0.9, up to the threshold; then "high", with 0.6.
static const Model *stump(int threshold) {
    return model_text(string_format(
        test_arena,
        "'type': 'trees', 'features': ['size'], 'classes': ['low', 'high'], "
        "'probabilities': 'scores', 'trees': [{'left': [1, -1, -1], 'right': [2, -1, -1], "
        "'feature': [0, 0, 0], 'threshold': [%d, 0, 0], 'value': [[0, 0], [0.9, 0.1], [0.4, "
        "0.6]]}]",
        threshold));
}

TEST(features_come_from_fields_and_the_class_goes_into_one) {
    Switch s = start(stump(99), "'features': {'size': 'ports.source'}, 'values': {'high': 46}");
    assert_int_equal(send_ipv4(&s, (Ipv4){UDP, .source_port = 99}), 0);
    assert_int_equal(send_ipv4(&s, (Ipv4){TCP, .source_port = 100}), 46);
    assert_int_equal(send_ipv4(&s, (Ipv4){TCP, .source_port = 100, .option_words = 2}), 46);
    assert_int_equal(send_ipv4(&s, (Ipv4){ICMP, .source_port = 100}), 0);
}

static int tagged_class(P4Packet out) {
    return out.bytes ? out.bytes[19] >> 2 : DROPPED;
}

TEST(tagged_packets_are_classified_unless_vlan_is_off) {
    uint8_t bytes[60] = {[5] = 2, [12] = 0x81, [16] = 0x08, [18] = 0x45, [21] = 100};
    Switch s = start(stump(99), "'features': 'ipv4.length'");
    assert_int_equal(tagged_class(send_bytes(&s, bytes, sizeof bytes)), 1);
    s = start(stump(99), "'features': 'ipv4.length', 'vlan': false");
    assert_int_equal(tagged_class(send_bytes(&s, bytes, sizeof bytes)), 0);
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 100}), 1);
    assert_refused(try_compile(stump(99), "'features': 'vlan.id', 'vlan': false"), "'vlan.id'");
}

TEST(a_class_can_be_dropped_unless_the_answer_is_unsure) {
    Switch s = start(stump(99), "'features': 'ipv4.length', 'drop': 'high', 'threshold': 0.5");
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 99}), 0);
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 100}), DROPPED);
    load(&s, "table_set_default threshold threshold_set 61");
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 99}), 0);
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 100}), 63);
}

TEST(a_switch_that_starts_on_a_later_version_has_the_threshold) {
    Switch s =
        start(stump(99), "'features': 'ipv4.length', 'threshold': 0.7, 'bounds': {}, 'version': 1");
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 99}), 0);
    assert_int_equal(send_ipv4(&s, (Ipv4){.length = 100}), 63);
}

TEST(a_sure_answer_returns_to_the_sender_and_the_rest_go_on) {
    Switch s = start(stump(99), "'bits': 8, 'result': 'reply', 'threshold': 0.7");
    uint8_t bytes[60] = {[5] = 2, [11] = 1, 0x88, 0xB6, 99};
    P4Packet out = send_bytes(&s, bytes, sizeof bytes);
    assert_int_equal(out.port, IN_PORT);
    assert_memory_equal(out.bytes, ((uint8_t[]){[5] = 1, [11] = 2, 0x88, 0xB6, 99, 0, 0, 0, 90}),
                        19);
    bytes[14] = 100;
    out = send_bytes(&s, bytes, sizeof bytes);
    assert_int_equal(out.port, OUT_PORT);
    assert_memory_equal(out.bytes,
                        ((uint8_t[]){[5] = 2, [11] = 1, 0x88, 0xB6, 100, 0xFF, 0xFF, 0, 60}), 19);
}

// Packets of 50, 90 and 60 bytes at 1, 2 and 10 ms. Only the last passes each threshold but one.
TEST(flow_features_follow_each_flow) {
    static const struct {
        const char *field;
        int threshold, second;
    } cases[] = {{"packets", 2, 0},
                 {"bytes", 199, 0},
                 {"largest", 89, 1},
                 {"gap", 7000, 0},
                 {"duration", 8500, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Switch s = start(stump(cases[i].threshold),
                         string_format(test_arena, "'features': 'flow.%s'", cases[i].field));
        s.now = 1000;
        assert_int_equal(send_ipv4(&s, (Ipv4){UDP, 50, .source_port = 1}), 0);
        s.now = 2000;
        assert_int_equal(send_ipv4(&s, (Ipv4){UDP, 90, .source_port = 1}), cases[i].second);
        s.now = 10000;
        assert_int_equal(send_ipv4(&s, (Ipv4){UDP, 60, .source_port = 2}), 0);
        assert_int_equal(send_ipv4(&s, (Ipv4){UDP, 60, .source_port = 1}), 1);
    }
}

TEST(flows_that_share_a_slot_do_not_share_counts) {
    Switch s = start(stump(1), "'features': 'flow.packets', 'flows': 16");
    for (uint8_t port = 0; port < 100; port++)
        assert_int_equal(send_ipv4(&s, (Ipv4){UDP, .source_port = port}), 0);
}

static void assert_classifies_as(const Switch *s, const Model *model, const ModelRows *rows) {
    EACH (row, *rows) {
        uint8_t bytes[60] = {[5] = 2, [12] = 0x88, 0xB6};
        for (int i = 0; i < 4; i++)
            bytes[14 + i] = (uint8_t)row->features[i];
        P4Packet out = send_bytes(s, bytes, sizeof bytes);
        assert_int_equal(out.port == DROPPED ? DROPPED : out.bytes[19],
                         model_decide(model, scores_of(model, row, 8)));
    }
}

static void check_updates(const char *first, const char *second, const char *options) {
    const Model *models[] = {fixture(first), fixture(second)};
    ModelRows rows = fixture_rows(first, models[0], "'bits': 8"), differing = {0};
    EACH (row, rows)
        if (differing.count < 4 && model_decide(models[0], scores_of(models[0], row, 8)) !=
                                       model_decide(models[1], scores_of(models[1], row, 8)))
            PUSH(test_arena, &differing, *row);
    assert_true(differing.count);
    Switch s = start(models[0], options);
    for (int version = 1; version <= 3; version++) {
        const CompiledModel *next = compile_for_target(
            models[version % 2], string_format(test_arena, "%s, 'version': %d", options, version));
        assert_string_equal(next->program, compile_for_target(models[0], options)->program);
        for (const char *line = next->entries; *line; line = strchr(line, '\n') + 1) {
            assert_classifies_as(&s, models[(version - 1) % 2], &differing);
            load(&s, string_copy(test_arena, line, strcspn(line, "\n")));
        }
        assert_classifies_as(&s, models[version % 2], &rows);
    }
}

TEST(an_update_changes_no_answer_until_its_last_command) {
    check_updates("xgboost3-8.json", "lightgbm3-8.txt",
                  "'bits': 8, 'bounds': {'trees': 10, 'depth': 3}");
    check_updates("forest3-8.json", "forest-thirds3-8.json",
                  "'bits': 8, 'bounds': {'trees': 6, 'depth': 8}, 'mapping': 'direct'");
    check_updates("logistic-8.json", "kmeans-8.json", "'bits': 8, 'bounds': {}, 'sum_bits': 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(features_come_from_fields_and_the_class_goes_into_one),
        CASE(tagged_packets_are_classified_unless_vlan_is_off),
        CASE(a_class_can_be_dropped_unless_the_answer_is_unsure),
        CASE(a_switch_that_starts_on_a_later_version_has_the_threshold),
        CASE(a_sure_answer_returns_to_the_sender_and_the_rest_go_on),
        CASE(flow_features_follow_each_flow),
        CASE(flows_that_share_a_slot_do_not_share_counts),
        CASE(an_update_changes_no_answer_until_its_last_command),
    };
    target = "v1model";
    int failures = cmocka_run_group_tests_name(target, tests, NULL, NULL);
    target = "tna";
    return failures + cmocka_run_group_tests_name(target, tests, NULL, NULL);
}
