#include "base/segment.h"
#include "tests/support/test.h"

static Segments segments_after(const Bits *after, int count) {
    Segments segments = {0};
    for (int index = 0; index < count; index++)
        PUSH(test_arena, &segments, (Segment){.id = 10 * index, .after = after[index]});
    return segments;
}

TEST(a_switch_runs_all_that_it_can_in_any_order_of_ids) {
    Segments chain = segments_after((Bits[]){bit(1), bit(2), 0}, 3);
    assert_true(segments_run(&chain, bits_below(3), 0) == bits_below(3));
    assert_true(segments_run(&chain, bit(0) | bit(2), 0) == bit(2));
    assert_true(segments_run(&chain, bit(1), bit(2)) == (bit(1) | bit(2)));
    assert_true(segments_before(&chain, 0) == (bit(1) | bit(2)));
    assert_int_equal(segments_find(&chain, 20), 2);
    assert_int_equal(segments_find(&chain, 2), -1);
}

TEST(a_cycle_is_found_exactly_when_some_segment_cannot_run) {
    Random random = {1};
    for (int trial = 0; trial < 500; trial++) {
        Bits after[MAX_SEGMENTS] = {0};
        int count = 1 + random_below(&random, MAX_SEGMENTS);
        for (int left = count; left; left--)
            after[random_below(&random, count)] |= bit(random_below(&random, count));
        Segments segments = segments_after(after, count);
        Ints cycle = segments_find_cycle(test_arena, &segments);
        assert_int_equal(!cycle.count,
                         segments_run(&segments, bits_below(count), 0) == bits_below(count));
        for (size_t i = 0; i < cycle.count; i++)
            assert_true(bits_has(after[cycle.at[i]], cycle.at[(i + 1) % cycle.count]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_switch_runs_all_that_it_can_in_any_order_of_ids),
        CASE(a_cycle_is_found_exactly_when_some_segment_cannot_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
