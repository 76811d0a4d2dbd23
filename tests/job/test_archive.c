#include <stdio.h>

#include "job/archive.h"
#include "tests/support/test.h"

static File packed_with(const char *first, const char *second) {
    FileList files = {(File[]){{first, "one", 3}, {second, "two", 3}}, 2, 2};
    Text packed = {.arena = test_arena};
    assert_succeeds(archive_pack(&files, &packed, test_diagnostics));
    return (File){NULL, packed.bytes, packed.length};
}

static bool unpacks(File packed) {
    test_diagnostics = diagnostics_create(test_arena);
    return archive_unpack(test_arena, packed, &(FileList){0}, test_diagnostics);
}

TEST(files_come_back_together_or_alone) {
    File packed = packed_with("plan.json", "p/é.p4"), wanted = {.name = "p/é.p4"};
    FileList files = {0};
    assert_succeeds(archive_unpack(test_arena, packed, &files, test_diagnostics));
    assert_int_equal(files.count, 2);
    assert_succeeds(archive_extract(test_arena, packed, &wanted, test_diagnostics));
    assert_string_equal(wanted.bytes, "two");
}

TEST(what_is_not_a_whole_bundle_is_refused) {
    assert_false(unpacks(packed_with("plan.json", "p/../../a")));
    assert_error_says("other than a bundle's files");
    assert_false(unpacks(packed_with("a", "plan.json")));
    assert_error_says("does not start with plan.json");
    File cut = packed_with("plan.json", "a");
    cut.length /= 2;
    assert_false(unpacks(cut));
}

TEST(a_file_past_the_limit_is_refused_unread) {
    enum { SIZE_AT = 124, CHECKSUM_AT = 148, TYPE_AT = 156 };
    char tar[1024] = "plan.json";
    snprintf(tar + SIZE_AT, 12, "%011zo", MAX_BUNDLE_BYTES + 1);
    memset(tar + CHECKSUM_AT, ' ', 8);
    tar[TYPE_AT] = '0';
    unsigned checksum = 0;
    for (size_t i = 0; i < sizeof tar; i++)
        checksum += (unsigned char)tar[i];
    snprintf(tar + CHECKSUM_AT, 8, "%06o", checksum & 0777777);
    assert_false(unpacks((File){NULL, tar, sizeof tar}));
    assert_error_says("larger than the limit of 2 GiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(files_come_back_together_or_alone),
        CASE(what_is_not_a_whole_bundle_is_refused),
        CASE(a_file_past_the_limit_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
