#include <stdalign.h>

#include "tests/support/test.h"

TEST(memory_is_zeroed_aligned_and_not_shared) {
    static const char zeros[40000];
    Random random = {1};
    for (int i = 0; i < 500; i++) {
        size_t size = random_below(&random, i % 10 ? 100 : sizeof zeros);
        char *memory = arena_allocate(test_arena, size, 1);
        assert_int_equal((uintptr_t)memory % alignof(max_align_t), 0);
        assert_memory_equal(memory, zeros, size);
        memset(memory, 0xFF, size);
    }
}

typedef struct {
    Text *log;
    const char *word;
} LogEntry;

static void write_entry(void *object) {
    const LogEntry *entry = object;
    text_append(entry->log, entry->word);
}

TEST(clean_ups_run_once_children_first_and_newest_first) {
    Text log = {.arena = test_arena};
    Arena *parent = arena_create();
    Arena *children[] = {arena_child(parent), arena_child(parent), arena_child(parent)};
    LogEntry entries[] = {{&log, "a"}, {&log, "b"}, {&log, "c"}, {&log, "1"}, {&log, "2"}};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        arena_defer(i < COUNT_OF(children) ? children[i] : parent, write_entry, &entries[i]);
    arena_destroy(children[1]);
    arena_destroy(parent);
    assert_string_equal(text_string(&log), "bca21");
}

static void allocate_pairs(void *count) {
    arena_allocate(test_arena, *(size_t *)count, 2);
}

TEST(a_guard_catches_an_impossible_allocation) {
    assert_false(arena_guard(allocate_pairs, &(size_t){SIZE_MAX}));
    assert_true(arena_guard(allocate_pairs, &(size_t){8}));
}

TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 600 };
    int expected[KEYS];
    memset(expected, -1, sizeof expected);
    Map map = {0};
    Random random = {1};
    for (int step = 0; step < 5000; step++) {
        int key = random_below(&random, KEYS);
        const char *name = key ? string_format(test_arena, "%*d", key % 20, key) : "";
        assert_int_equal(map_get_name(&map, name), expected[key]);
        if (step % 2)
            map_set(test_arena, &map, name, strlen(name), step);
        if (step % 2 || expected[key] < 0)
            expected[key] = step;
        assert_int_equal(map_intern_name(test_arena, &map, name, step), expected[key]);
    }
}

TEST(sorted_ints_and_bits_list_the_same_set) {
    Random random = {1};
    for (int size = 0; size < 300; size++) {
        Ints ints = {0}, distinct = {0};
        Bits set = 0;
        for (int i = 0; i < size; i++) {
            int member = random_below(&random, BITS_CAPACITY);
            assert_int_equal(ints_add(test_arena, &distinct, member), !bits_has(set, member));
            PUSH(test_arena, &ints, member);
            set |= bit(member);
        }
        ints_sort_unique(&ints);
        assert_int_equal(ints.count, bits_count(set));
        int member = -1;
        EACH (item, ints)
            assert_int_equal(*item, member = bits_next(set, member + 1));
        assert_int_equal(bits_next(set, member + 1), -1);
    }
}

TEST(a_vector_may_push_its_own_item) {
    Ints ints = {0};
    PUSH(test_arena, &ints, 0);
    for (int i = 0; i < 100; i++)
        PUSH(test_arena, &ints, LAST(ints) + 1);
    assert_int_equal(LAST(ints), 100);
}

TEST(random_numbers_are_splitmix64) {
    assert_int_equal(random_next(&(Random){0}), 0xE220A8397B1DCDAFU);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(memory_is_zeroed_aligned_and_not_shared),
        CASE(clean_ups_run_once_children_first_and_newest_first),
        CASE(a_guard_catches_an_impossible_allocation),
        CASE(a_map_agrees_with_an_array),
        CASE(sorted_ints_and_bits_list_the_same_set),
        CASE(a_vector_may_push_its_own_item),
        CASE(random_numbers_are_splitmix64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
