#include <errno.h>
#include <unistd.h>
#include <utime.h>

#include "job/destination.h"
#include "tests/job/fixtures.h"

// A bundle whose one switch has the program `name`.
static FileList bundle_with(const char *name) {
    const char *plan = string_format(test_arena,
                                     "{\"format\": 1, \"status\": \"optimal\", \"segments\": [], "
                                     "\"switches\": {\"a\": {\"program\": \"%s\"}}}",
                                     name);
    FileList bundle = {0};
    PUSH(test_arena, &bundle, (File){"plan.json", plan, strlen(plan)});
    PUSH(test_arena, &bundle, (File){name, "code", 4});
    return bundle;
}

static bool write_bundle(const char *folder, const char *name, FileList bundle, Strings inputs) {
    test_diagnostics = diagnostics_create(test_arena);
    const Destination *destination =
        destination_open(test_arena, path_join(test_arena, folder, name), test_diagnostics);
    return destination &&
           destination_write(test_arena, destination, &bundle, &inputs, test_diagnostics);
}

static bool write_out(const char *folder, const char *program) {
    return write_bundle(folder, "out", bundle_with(program), (Strings){0});
}

TEST(missing_folders_are_made) {
    const char *folder = scratch_folder();
    assert_succeeds(write_bundle(folder, "x/y/", bundle_with("p/a.p4"), (Strings){0}));
    assert_string_equal(list_folder(folder), "x x/y x/y/p x/y/p/a.p4 x/y/plan.json");
}

TEST(a_new_bundle_leaves_nothing_of_the_old) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "old/a.p4") && write_out(folder, "b.p4"));
    assert_string_equal(list_folder(folder), "out out/b.p4 out/plan.json");
}

// In place of the system's: a disk that fails.
int syncfs(int fd __attribute__((unused))) {
    errno = EIO;
    return -1;
}

TEST(a_bundle_that_is_on_the_disk_stays_until_its_successor_is) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "a.p4"));
    const char *plan = path_join(test_arena, folder, "out/plan.json");
    assert_int_equal(utime(plan, &(struct utimbuf){.modtime = time(NULL) - 3600}), 0);
    assert_false(write_out(folder, "b.p4"));
    assert_error_says("Input/output error");
    assert_string_equal(list_folder(folder), "out out/a.p4 out/plan.json");
}

TEST(a_link_to_a_bundle_stays_a_link) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "a.p4"));
    assert_int_equal(symlink("out", path_join(test_arena, folder, "link")), 0);
    assert_succeeds(write_bundle(folder, "link", bundle_with("b.p4"), (Strings){0}));
    assert_string_equal(list_folder(folder), "link out out/b.p4 out/plan.json");
}

TEST(what_is_not_a_bundle_is_never_replaced) {
    static const char *const names[] = {"out", "out/notes.txt", "out/plan.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *folder = scratch_folder();
        write_file(folder, names[i], "{\"format\": 1}");
        assert_false(write_out(folder, "a.p4"));
        assert_error_says(i ? "not a bundle" : "not a folder");
        assert_string_equal(read_file(folder, names[i]), "{\"format\": 1}");
    }
}

TEST(a_users_files_in_a_bundle_stay) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "p/a.p4"));
    write_file(folder, "out/p/a.json", "compiled");
    write_file(folder, "out/mine/notes.txt", "notes");
    assert_succeeds(write_out(folder, "b.p4"));
    assert_int_equal(test_diagnostics->warnings.count, 1);
    assert_string_equal(list_folder(folder), "out out/b.p4 out/mine out/mine/notes.txt out/p "
                                             "out/p/a.json out/plan.json");
    assert_string_equal(read_file(folder, "out/p/a.json"), "compiled");
}

TEST(a_users_file_is_not_overwritten) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "a.p4"));
    write_file(folder, "out/b.p4", "mine");
    assert_false(write_out(folder, "b.p4"));
    assert_error_says("your file 'b.p4'");
    assert_string_equal(list_folder(folder), "out out/a.p4 out/b.p4 out/plan.json");
    assert_string_equal(read_file(folder, "out/b.p4"), "mine");
}

TEST(the_jobs_inputs_are_not_replaced) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "a.p4"));
    Strings inputs = {0};
    PUSH(test_arena, &inputs, path_join(test_arena, folder, "out/../out/a.p4"));
    assert_false(write_bundle(folder, "out", bundle_with("b.p4"), inputs));
    assert_error_says("which the job reads");
    assert_string_equal(list_folder(folder), "out out/a.p4 out/plan.json");
}

TEST(a_write_that_fails_halfway_changes_nothing) {
    const char *folder = scratch_folder();
    assert_succeeds(write_out(folder, "a.p4"));
    assert_false(write_out(folder, string_format(test_arena, "%0300d.p4", 0)));
    assert_string_equal(list_folder(folder), "out out/a.p4 out/plan.json");
    assert_contains(read_file(folder, "out/plan.json"), "a.p4");
}

TEST(a_new_folder_is_where_the_system_would_look_for_it) {
    const char *folder = scratch_folder();
    write_file(folder, "deep/in/mine", "");
    assert_int_equal(symlink("deep/in", path_join(test_arena, folder, "link")), 0);
    assert_succeeds(write_bundle(folder, "link/../out", bundle_with("a.p4"), (Strings){0}));
    assert_non_null(read_file(folder, "link/../out/plan.json"));
    assert_false(write_bundle(folder, "missing/../link", bundle_with("a.p4"), (Strings){0}));
    assert_error_says("not a bundle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(missing_folders_are_made),
        CASE(a_new_bundle_leaves_nothing_of_the_old),
        CASE(a_bundle_that_is_on_the_disk_stays_until_its_successor_is),
        CASE(a_link_to_a_bundle_stays_a_link),
        CASE(what_is_not_a_bundle_is_never_replaced),
        CASE(a_users_files_in_a_bundle_stay),
        CASE(a_users_file_is_not_overwritten),
        CASE(the_jobs_inputs_are_not_replaced),
        CASE(a_write_that_fails_halfway_changes_nothing),
        CASE(a_new_folder_is_where_the_system_would_look_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
