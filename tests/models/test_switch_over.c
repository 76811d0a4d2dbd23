// Retraining in a network, by the steps in docs/models.md, with packets in flight.
#include "p4lib/interpreter.h"
#include "tests/cli/command.h"
#include "tests/models/compiling.h"

enum { HOPS = 3, UP_PORT = 1, DOWN_PORT = 2, FEATURES = 14, VERDICT = 19, ROWS = 12 };

static const char *const MODELS[] = {"xgboost3-8.json", "lightgbm3-8.txt"};

typedef struct {
    const char *id;
    int in_port, out_port;
    const P4Program *program;
    P4Switch *device;
} Hop;

// Returns the bundle's folder.
static const char *plan_version(const char *folder, int version) {
    write_file(folder, "job.json",
               string_format(
                   test_arena,
                   "{\"model\": {\"file\": \"" PROJECT_FOLDER "/tests/models/fixtures/%s\", "
                   "\"bits\": 8, \"bounds\": {\"trees\": 10, \"depth\": 3}, \"version\": %d, "
                   "\"standby\": %s}, \"topology\": \"clos:1,1,1\", \"unfinished\": \"forward\", "
                   "\"capacity\": {\"stage\": 9, \"memory\": 8}, "
                   "\"traffic\": [{\"from\": \"role:edge\", \"to\": \"role:core\"}]}",
                   MODELS[version % 2], version, version ? "true" : "false"));
    p4span(folder, 0, string_format(test_arena, "plan job.json -o v%d", version));
    return string_format(test_arena, "%s/v%d", folder, version);
}

static const char *file_of(const char *bundle, const Hop *hop, const char *key) {
    json_t *plan = json_owned_by(
        test_arena, json_load_file(path_join(test_arena, bundle, "plan.json"), 0, NULL));
    const char *path = string_format(test_arena, "switches/%s/%s", hop->id, key);
    return read_file(bundle, json_string_value(json_at(plan, path)));
}

static void start(Hop *hop, const char *bundle) {
    CompiledModel files = {.program = file_of(bundle, hop, "program")};
    hop->program = model_read_program(test_arena, &files, test_diagnostics);
    assert_succeeds(hop->program);
    hop->device = p4_switch_create(test_arena, hop->program, test_diagnostics);
    assert_succeeds(hop->device);
    load_entries(hop->program, hop->device, file_of(bundle, hop, "entries"));
}

static P4Packet cross(const Hop *hops, int first, int end, P4Packet packet) {
    for (const Hop *hop = hops + first; hop < hops + end; hop++) {
        P4Packets out = {0};
        packet.port = hop->in_port;
        assert_succeeds(p4_switch_process(
            test_arena, hop->device, packet,
            &(P4Run){.is_steered = true, .steered_port = hop->out_port}, &out, test_diagnostics));
        assert_int_equal(out.count, 1);
        packet = out.at[0];
    }
    return packet;
}

static P4Packet packet_of(const ModelRow *row) {
    uint8_t bytes[60] = {[12] = 0x88, 0xB6};
    for (int i = 0; i < 4; i++)
        bytes[FEATURES + i] = (uint8_t)row->features[i];
    return (P4Packet){0, arena_copy(test_arena, bytes, sizeof bytes), sizeof bytes};
}

static int class_of(const Model *model, const ModelRow *row) {
    return model_decide(model, scores_of(model, row, 8));
}

// Loads the entries while each row waits on a link. All must get the class that `model` gives.
static void load_in_flight(const Hop *hops, const Hop *hop, const char *entries,
                           const ModelRow *rows, const Model *model) {
    P4Packet waiting[ROWS];
    for (int i = 0; i < ROWS; i++)
        waiting[i] = cross(hops, 0, 1 + i % 2, packet_of(&rows[i]));
    load_entries(hop->program, hop->device, entries);
    for (int i = 0; i < ROWS; i++)
        assert_int_equal(cross(hops, 1 + i % 2, HOPS, waiting[i]).bytes[VERDICT],
                         class_of(model, &rows[i]));
}

static const char *lines_with(const char *text, const char *part) {
    Text lines = {.arena = test_arena};
    for (; *text; text = strchr(text, '\n') + 1) {
        const char *line = string_copy(test_arena, text, strcspn(text, "\n") + 1);
        text_append(&lines, strstr(line, part) ? line : "");
    }
    assert_true(lines.length);
    return text_string(&lines);
}

TEST(no_packet_meets_two_versions_along_its_path) {
    const Model *models[] = {fixture(MODELS[0]), fixture(MODELS[1])};
    ModelRows rows = fixture_rows(MODELS[0], models[0], "'bits': 8");
    ModelRow *differing = NEW_ARRAY(test_arena, ModelRow, rows.count);
    int count = 0;
    EACH (row, rows)
        if (class_of(models[0], row) != class_of(models[1], row))
            differing[count++] = *row;
    assert_true(count >= ROWS);
    const char *folder = scratch_folder(), *first = plan_version(folder, 0);
    Hop hops[HOPS] = {{.id = "edge0", DOWN_PORT, UP_PORT},
                      {.id = "agg0", DOWN_PORT, UP_PORT},
                      {.id = "core0", UP_PORT, DOWN_PORT}};
    for (Hop *hop = hops; hop < hops + HOPS; hop++)
        start(hop, first);
    for (int version = 1; version <= 3; version++) {
        const char *bundle = plan_version(folder, version);
        const Model *old = models[(version - 1) % 2];
        for (const Hop *hop = hops; hop < hops + HOPS; hop++) {
            assert_string_equal(file_of(bundle, hop, "program"), file_of(first, hop, "program"));
            const char *entries = file_of(bundle, hop, "entries");
            load_in_flight(hops, hop, lines_with(entries, version % 2 ? "_odd" : "_even"),
                           differing, old);
        }
        const char *flip = string_format(
            test_arena, "table_set_default active_version active_version_set %d", version % 2);
        load_in_flight(hops, hops, flip, differing, old);
        load_in_flight(hops, hops, flip, differing, models[version % 2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(no_packet_meets_two_versions_along_its_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
