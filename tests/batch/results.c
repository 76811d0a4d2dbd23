#include "tests/batch/results.h"

#include <unistd.h>

void write_batch(const char *folder, const char *text) {
    char *json = arena_copy(test_arena, text, strlen(text) + 1);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    write_file(folder, "batch.json", json);
}

json_t *read_records(const char *folder) {
    json_t *records = json_owned_by(test_arena, json_object());
    const char *text = read_file(folder, "out/summary.jsonl");
    for (const char *end; text && (end = strchr(text, '\n')); text = end + 1) {
        json_t *record = parse_json(string_copy(test_arena, text, end - text));
        const char *name = json_string_value(json_object_get(record, "name"));
        assert_null(json_object_get(records, name));
        json_object_set(records, name, record);
    }
    return records;
}

const char *names_of(json_t *records) {
    Text names = {.arena = test_arena};
    const char *name;
    json_t *record;
    json_object_foreach (records, name, record)
        text_printf(&names, "%s%s", names.length ? " " : "", name);
    return text_string(&names);
}

void wait_for_records(const char *folder, size_t count) {
    while (json_object_size(read_records(folder)) < count)
        usleep(10000);
}
