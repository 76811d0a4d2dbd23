#include "tests/job/fixtures.h"

#include <stdio.h>
#include <stdlib.h>

#include "job/disk.h"
#include "job/to_json.h"

// Any switch can hold the whole program, so a plan is easy to find. The best one is a smallest set
// of switches that every long path meets.
const char SLOW_SEARCH[] =
    "'topology': 'isp:1', 'traffic': [{'from': '*', 'to': '*'}], 'min_switches': 4, 'gap': 0,"
    "'time_limit': 500, 'capacity': {'stage': 12}, 'segments': [{'id': 0, 'needs': {'stage': 3}},"
    "{'id': 1, 'after': [0], 'needs': {'stage': 4}},"
    "{'id': 2, 'after': [1], 'needs': {'stage': 5}}]";

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY, &error);
    if (!value)
        fail_msg("%s in:\n%s", error.text, text);
    return json_owned_by(test_arena, value);
}

static json_t *parse_single_quoted(const char *text) {
    char *copy = arena_copy(test_arena, text, strlen(text) + 1);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return parse_json(copy);
}

static const char *json_text(json_t *value, size_t flags) {
    Text text = {.arena = test_arena};
    text_append_json(&text, json_incref(value), flags);
    return text_string(&text);
}

static json_t *changed_job(const char *own, const char *changes) {
    json_t *job = parse_single_quoted(string_format(
        test_arena,
        "{%s, 'capacity': {'stage': 1}, 'traffic': [{'from': 'a', 'to': 'c'}], 'topology': {"
        "'nodes': [{'id': 'a', 'role': 'edge'}, {'id': 'b', 'role': 'core'},"
        "          {'id': 'c', 'role': 'edge'}],"
        "'links': [{'source': 'a', 'source_port': 7, 'target': 'b', 'target_port': 8},"
        "          {'source': 'b', 'target': 'c'}]}}",
        own));
    json_t *members = parse_single_quoted(string_format(test_arena, "{%s}", changes)), *value;
    const char *key;
    json_object_foreach (members, key, value) {
        if (json_is_null(value))
            json_object_del(job, key);
        else
            json_object_set(job, key, value);
    }
    return job;
}

const char *segments_job(const char *changes) {
    return json_text(changed_job("'segments': [{'id': 0, 'needs': {'stage': 1}},"
                                 "{'id': 1, 'after': [0], 'needs': {'stage': 1}}]",
                                 changes),
                     JSON_INDENT(1));
}

const char *program_job(const char *changes) {
    json_t *job = changed_job("'program': 'two_steps.p4', 'files': {}", changes);
    json_object_set_new(json_object_get(job, "files"), "two_steps.p4",
                        json_string(read_file(".", SAMPLE_PROGRAM)));
    return json_text(job, JSON_INDENT(1));
}

const Outcome *run_job(const char *text) {
    test_diagnostics = diagnostics_create(test_arena);
    JobRequest request = {.source = source_create(test_arena, "job.json", text, strlen(text)),
                          .started = clock_seconds()};
    return job_run(test_arena, &request, test_diagnostics);
}

const char *bundle_file(const Outcome *outcome, const char *name) {
    assert_succeeds(outcome);
    EACH (file, outcome->bundle)
        if (string_equal(file->name, name))
            return file->bytes;
    fail_msg("the bundle has no %s", name);
    return "";
}

json_t *json_at(json_t *root, const char *path) {
    char *rest = arena_copy(test_arena, path, strlen(path) + 1);
    for (const char *step; (step = strsep(&rest, "/")) && *step;)
        root = json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10))
                                   : json_object_get(root, step);
    return root;
}

void assert_json(json_t *root, const char *path, const char *expected) {
    json_t *found = json_at(root, path);
    if (!json_equal(found, parse_single_quoted(expected)))
        fail_msg("expected %s at \"%s\" in:\n%s", expected, path, json_text(root, 0));
}

static void remove_scratch(void *folder) {
    Arena *arena = arena_create();
    disk_remove_folder(arena, folder);
    arena_destroy(arena);
}

const char *scratch_folder(void) {
    char *folder = mkdtemp((char *)string_format(test_arena, "%s/p4span-test-XXXXXX", P_tmpdir));
    assert_non_null(folder);
    arena_defer(test_arena, remove_scratch, folder);
    return folder;
}

const char *write_file(const char *folder, const char *name, const char *text) {
    const char *path = path_join(test_arena, folder, name);
    remove(path);
    assert_true(disk_make_folders(test_arena, path_folder(test_arena, path)));
    assert_true(disk_create_file(path, text, strlen(text)));
    return path;
}

const char *read_file(const char *folder, const char *name) {
    const Source *source = files_read(test_arena, &(Files){.folder = folder}, name, (Place){0},
                                      diagnostics_create(test_arena));
    return source ? source->text : NULL;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const DiskEntry *)a)->name, ((const DiskEntry *)b)->name);
}

const char *list_folder(const char *folder) {
    DiskEntries entries = {0};
    assert_true(disk_list(test_arena, folder, &entries));
    if (entries.count)
        qsort(entries.at, entries.count, sizeof(DiskEntry), by_name);
    Text names = {.arena = test_arena};
    EACH (entry, entries)
        text_printf(&names, "%s%s", names.length ? " " : "", entry->name);
    return text_string(&names);
}
