#include "tests/topologies/networks.h"

static void assert_size(const char *name, size_t switches, size_t links) {
    const Topology *topology = generated(name);
    assert_int_equal(topology->nodes.count, switches);
    assert_int_equal(topology->links.count, links);
    Map pairs = {0};
    EACH (link, topology->links) {
        int pair[] = {MIN(link->ends[0], link->ends[1]), MAX(link->ends[0], link->ends[1])};
        assert_int_not_equal(pair[0], pair[1]);
        map_set(test_arena, &pairs, pair, sizeof pair, 0);
    }
    assert_int_equal(pairs.count, links);
}

TEST(shapes_have_their_sizes_and_no_parallel_links) {
    assert_size("clos:2,3,4", 9, 18);
    assert_size("fat-tree:8", 80, 256);
    assert_size("leaf-spine:4, 6", 10, 24);
    assert_size("tree:3,3", 13, 12);
    assert_size("tree:1,5", 1, 0);
    assert_size("isp:1", 1008, 3001);
}

TEST(small_shapes_are_wired_as_documented) {
    assert_links(generated("clos:1,1,2"), "core0:1*-agg0:1* agg0:2*-edge0:1* agg0:3*-edge1:1*");
    assert_links(generated("tree:3,1"), "core0:1*-agg0:1* agg0:2*-edge0:1*");
    assert_links(generated("fat-tree:2"),
                 "core0:1*-agg0:1* agg0:2*-edge0:1* core0:2*-agg1:1* agg1:2*-edge1:1*");
}

static void assert_not_generated(const char *name, const char *message) {
    test_diagnostics = diagnostics_create(test_arena);
    assert_null(topology_load(test_arena, &(Files){0}, name, (Place){0}, test_diagnostics));
    assert_error_says(message);
}

TEST(bad_sizes_are_refused) {
    assert_not_generated("fat-tree:3", "K must be even");
    assert_not_generated("clos:1,2", "write clos:CORE,AGG,EDGE");
    assert_not_generated("isp:0", "whole numbers from 1");
    assert_not_generated("tree:99,99", "past the limit");
    assert_not_generated("fat-tree:99999999999999999998", "past the limit");
    assert_not_generated("fattree:4", "the generators are clos:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(shapes_have_their_sizes_and_no_parallel_links),
        CASE(small_shapes_are_wired_as_documented),
        CASE(bad_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
