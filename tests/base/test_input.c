#include "base/json.h"
#include "base/json_size.h"
#include "base/resources.h"
#include "base/url.h"
#include "tests/support/test.h"

static const Source *source_of(const char *text) {
    return source_create(test_arena, "in", text, strlen(text));
}

TEST(sources_lose_their_mark_and_carriage_returns) {
    const Source *source = source_of("\xEF\xBB\xBFx\r\nüy\rz\r");
    assert_string_equal(source->text, "x\nüy\nz\n");
    Place place = {source, 4};
    assert_int_equal(place_position(place).column, 2);
    assert_string_equal(place_line(test_arena, place), "üy");
    assert_string_equal(place_name(test_arena, place), "in:2");
}

TEST(the_first_error_shows_with_its_caret_and_notes) {
    const Source *source = source_of("one\n\tü\x1B bad\n");
    report_error(test_diagnostics, (Place){source, 9}, "no %s", "good\n");
    report_note(test_diagnostics, (Place){source, WHOLE_FILE}, "see this");
    report_fault(test_diagnostics, "later");
    report_note(test_diagnostics, (Place){0}, "of the later one");
    assert_false(test_diagnostics->is_fault);
    assert_string_equal(diagnostic_render(test_arena, test_diagnostics->error),
                        "in:2:5: error: no good?\n  \tü? bad\n  \t   ^\nin: note: see this\n");
}

TEST(a_long_line_is_cut_around_the_caret) {
    const Source *source = source_of(string_format(test_arena, "%5000s%5000s", "here", "far"));
    report_error(test_diagnostics, (Place){source, 4996}, "bad");
    const char *shown = diagnostic_render(test_arena, test_diagnostics->error);
    assert_contains(shown, "here");
    assert_true(strlen(shown) < 400);
}

TEST(errors_do_not_repeat_the_secrets_of_urls) {
    const Source *source = source_of("[\"odl+http://me:a/b@c@host/x\", \"me@host?\"]");
    report_error(test_diagnostics, (Place){source, 1}, "https://host/?token=abc is down");
    assert_string_equal(diagnostic_render(test_arena, test_diagnostics->error),
                        "in:1:2: error: https://host/?********* is down\n"
                        "  [\"odl+http://********@host/x\", \"me@host?\"]\n   ^\n");
    const char *plain = "onos+http://[::1]:8181/onos";
    assert_string_equal(urls_without_secrets(test_arena, plain), plain);
}

TEST(strings_are_made_printable_and_matched_loosely) {
    static const char *const words[] = {"capacity", "traffic"};
    assert_string_equal(string_printable(test_arena, "é\x7F\xC2\x9B."), "é??.");
    assert_string_equal(string_printable(test_arena, "a\u202Ex\u202C \u2067y\u2069\u200F\u061C"),
                        "a?x? ?y???");
    assert_string_equal(string_printable(test_arena, "שלום…\u202F\xE2\x80"), "שלום…\u202F\xE2\x80");
    assert_string_equal(string_nearest("Trafic", words, COUNT_OF(words)), "traffic");
    assert_null(string_nearest("program", words, COUNT_OF(words)));
}

TEST(paths_are_split_joined_and_simplified) {
    assert_string_equal(path_folder(test_arena, "job.json"), ".");
    assert_string_equal(path_join(test_arena, "a", "b"), "a/b");
    assert_string_equal(path_join(test_arena, "a", "/b"), "/b");
    assert_string_equal(path_simplify(test_arena, "./a//b/../../../c"), "../c");
    assert_string_equal(path_simplify(test_arena, "/a/./b"), "/a/b");
    assert_string_equal(path_simplify(test_arena, "/a/.."), "/");
    assert_string_equal(path_simplify(test_arena, "/../a"), "/a");
    assert_string_equal(path_simplify(test_arena, "a/.."), ".");
}

static const Source *read_file(const Files *files, const char *name) {
    test_diagnostics = diagnostics_create(test_arena);
    return files_read(test_arena, files, name, (Place){0}, test_diagnostics);
}

TEST(the_disk_is_read_only_where_allowed) {
    Files files = {0};
    assert_false(files_have(test_arena, &files, "CMakeLists.txt"));
    assert_null(read_file(&files, "CMakeLists.txt"));
    files.folder = ".";
    assert_contains(read_file(&files, "CMakeLists.txt")->text, "p4span_tests");
    files_supply(test_arena, &files, (File){"./CMakeLists.txt", "mine", 4});
    assert_string_equal(read_file(&files, "CMakeLists.txt")->text, "mine");
    assert_null(read_file(&files, "missing"));
    assert_error_says("cannot read 'missing'");
    files_supply(test_arena, &files, (File){"wide", "a\0b\0", 4});
    assert_null(read_file(&files, "wide"));
    assert_error_says("save it as UTF-8");
}

TEST(a_supplied_file_is_found_by_any_spelling_of_its_name) {
    Files files = {0};
    for (int i = 0; i < 1000; i++) {
        const char *name = string_format(test_arena, "routes/%d", i);
        assert_null(files_supply(test_arena, &files, (File){name, name, strlen(name)}));
    }
    const File *twin = files_supply(test_arena, &files, (File){"./routes//7", "other", 5});
    assert_string_equal(twin->name, "routes/7");
    assert_string_equal(read_file(&files, "x/../routes/7")->text, "routes/7");
    assert_false(files_have(test_arena, &files, "routes/1000"));
}

static const JsonDocument *parse(const char *text) {
    test_diagnostics = diagnostics_create(test_arena);
    return json_document_parse(test_arena, source_of(text), test_diagnostics);
}

TEST(json_values_are_traced_to_their_text) {
    const JsonDocument *document = parse("{\"a\\\"]\": [[], {}, \"}\\\\\", 1e3], \"b\": null}");
    const char *text = document->source->text;
    const json_t *number = json_array_get(json_object_get(document->root, "a\"]"), 3);
    assert_ptr_equal(text + json_place(document, number).offset, strstr(text, "1e3"));
    assert_ptr_equal(text + json_key_place(document, document->root, "b").offset,
                     strstr(text, "\"b\""));
    assert_int_equal(json_key_place(document, document->root, "missing").offset, 0);
    assert_null(parse("{\"a\": 1,\n\"a\": 2}"));
    assert_error_says("in:2:3: error: this is not valid JSON: duplicate");
    assert_null(parse("[1,\n]"));
    assert_error_says("in:2:1: error: this is not valid JSON: no comma may follow");
    assert_null(parse("{ // why\n}"));
    assert_error_says("cannot have comments");
}

static const JsonDocument *parse_nested(size_t depth) {
    char *text = arena_allocate(test_arena, 2 * depth + 1, 1);
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return parse(text);
}

TEST(deep_json_is_refused_with_the_limit) {
    assert_non_null(parse_nested(2048));
    assert_null(parse_nested(2049));
    assert_error_says("in:1:2049: error: this JSON is nested deeper than the limit of 2048");
}

TEST(values_are_counted_outside_strings) {
    const Source *source = source_of("[\"a,\\\",[{\", 2, 3]");
    assert_succeeds(json_check_size(source, 3, test_diagnostics));
    assert_false(json_check_size(source, 2, test_diagnostics));
    assert_error_says("in:1:14: error: this JSON is past the limit of 2 values");
}

static bool read_needs(const char *text, Resources *needs) {
    const JsonDocument *document = parse(text);
    return resources_from_json(test_arena, document, document->root, "needs", needs,
                               test_diagnostics);
}

TEST(resource_amounts_are_numbers_from_zero) {
    Resources needs = {0};
    assert_succeeds(read_needs("{}", &needs));
    assert_succeeds(read_needs("{\"needs\": {\"stage\": 2.5, \"memory\": 0}}", &needs));
    assert_int_equal(needs.count, 2);
    assert_true(resources_amount(&needs, "stage") == 2.5 && resources_amount(&needs, "other") == 0);
    assert_false(read_needs("{\"needs\": {\"stage\": -1}}", &needs));
    assert_error_says("in:1:12: error: in \"needs\", the amount of 'stage' is negative");
    assert_false(read_needs("{\"needs\": {\"stage\": true}}", &needs));
    assert_error_says("must be a number");
    assert_false(read_needs("{\"needs\": 3}", &needs));
    assert_error_says("an amount for each resource");
    Text many = {.arena = test_arena};
    for (int i = 0; i < 256; i++)
        text_printf(&many, "\"r%d\": 1, ", i);
    assert_false(
        read_needs(string_format(test_arena, "{\"needs\": {%s\"a\": 1}}", many.bytes), &needs));
    assert_error_says("more resources than the limit of 256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(sources_lose_their_mark_and_carriage_returns),
        CASE(the_first_error_shows_with_its_caret_and_notes),
        CASE(a_long_line_is_cut_around_the_caret),
        CASE(errors_do_not_repeat_the_secrets_of_urls),
        CASE(strings_are_made_printable_and_matched_loosely),
        CASE(paths_are_split_joined_and_simplified),
        CASE(the_disk_is_read_only_where_allowed),
        CASE(a_supplied_file_is_found_by_any_spelling_of_its_name),
        CASE(json_values_are_traced_to_their_text),
        CASE(deep_json_is_refused_with_the_limit),
        CASE(values_are_counted_outside_strings),
        CASE(resource_amounts_are_numbers_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
