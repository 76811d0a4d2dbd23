#include <stdlib.h>

#include "tests/topologies/networks.h"

#define AB "`nodes`: [{`id`: `a`}, {`id`: `b`}]"
#define A_TO_B(attributes) "{`source`: `a`, `target`: `b`" attributes "}"
#define B_TO_A(attributes) "{`source`: `b`, `target`: `a`" attributes "}"

static const char DETAILED[] =
    "{`nodes`: [{`id`: 7, `role`: `edge`, `name`: `Zürich`, `pos`: [8.5, 47.25],"
    " `capacity`: {`stage`: 4}}, {`id`: `b`, `name`: `Zürich`}, {`id`: `alone`}],"
    " `edges`: [{`source`: `7`, `target`: `b`, `cost`: 2.5},"
    " {`source`: 7, `target`: `b`, `source_port`: 1}, {`source`: `b`, `target`: `b`}]}";

TEST(nothing_is_lost_or_merged) {
    const Topology *topology = network(DETAILED);
    const Node *node = &topology->nodes.at[0];
    assert_int_equal(topology->nodes.count, 3);
    assert_string_equal(node->role, "edge");
    assert_string_equal(node->label, "Zürich");
    assert_true(node->has_position && node->x == 8.5 && node->y == 47.25);
    assert_true(resources_amount(&node->capacity, "stage") == 4);
    assert_links(topology, "7:2*-b:1*=2.5 7:1-b:2* b:3*-b:4*");
}

TEST(written_json_reads_back) {
    const json_t *written = topology_to_json(test_arena, network(DETAILED));
    char *text = json_dumps(written, 0);
    arena_defer(test_arena, free, text);
    const Topology *again = network(text);
    assert_links(again, "7:2*-b:1*=2.5 7:1-b:2* b:3*-b:4*");
    assert_true(json_equal(written, topology_to_json(test_arena, again)));
}

TEST(hosts_are_not_switches_and_keep_their_ports) {
    const Topology *topology = network(
        "{`nodes`: [{`id`: `h`, `type`: `Host`}, {`id`: `a`}, {`id`: `b`}], `links`: [" A_TO_B(
            "") ", {`source`: `h`, `target`: `a`, `source_port`: `eth0`, `target_port`: 1}]}");
    assert_int_equal(topology->host_count, 1);
    assert_true(topology->nodes.at[0].has_hosts && !topology->nodes.at[1].has_hosts);
    assert_links(topology, "a:2*-b:1*");
    assert_selects(network("{`nodes`: [{`id`: `h`, `isHost`: true}, {`id`: `a`}], `links`: []}"),
                   "*", "a");
}

static const Topology *directed(const char *first, const char *second, const char *third) {
    return network(string_format(test_arena, "{`directed`: true, " AB ", `links`: [%s, %s, %s]}",
                                 first, second, third));
}

TEST(the_directions_of_a_link_are_joined) {
    assert_links(network("{`directed`: 1, " AB ", `links`: [" A_TO_B("") ", " B_TO_A("") "]}"),
                 "a:1*-b:1*");
    assert_links(directed(A_TO_B(""), A_TO_B(""), B_TO_A("")), "a:1*-b:1* a:2*-b:2*");
    assert_links(directed(B_TO_A(", `source_port`: 5"), A_TO_B(", `source_port`: 6"), A_TO_B("")),
                 "b:5-a:6 a:1*-b:1*");
    assert_links(directed(A_TO_B(", `source_port`: 1"), A_TO_B(", `source_port`: 2"),
                          B_TO_A(", `target_port`: 2")),
                 "a:1-b:1* a:2-b:2*");
}

TEST(each_direction_keeps_its_cost) {
    assert_links(directed(A_TO_B(", `cost`: 3"), B_TO_A(", `cost`: 2"), A_TO_B("")),
                 "a:1*-b:1*=3/2 a:2*-b:2*");
    const Topology *stated = network("source,target,cost,reverse_cost\na,b,1,5\nb,c,2,2\n");
    assert_links(stated, "a:1*-b:1*=1/5 b:2*-c:1*=2");
    char *text = json_dumps(topology_to_json(test_arena, stated), 0);
    arena_defer(test_arena, free, text);
    assert_links(network(text), "a:1*-b:1*=1/5 b:2*-c:1*=2");
    assert_refused("source,target,cost,reverse_cost\na,b,1,5\nb,a,2,\n", "is 5, but its way back");
    assert_refused("source,target,reverse_cost\na,b,0\n", "reverse_cost must be a positive");
}

TEST(lookalike_roles_are_refused) {
    assert_refused(
        "{`nodes`: [{`id`: 1, `role`: `edge`}, {`id`: 2, `role`: `Edge `}], `links`: []}",
        "'edge' and 'Edge '");
    network("{`nodes`: [{`id`: 1, `role`: `1.1`}, {`id`: 2, `role`: `11`}], `links`: []}");
}

static void assert_node_refused(const char *node, const char *message) {
    assert_refused(string_format(test_arena, "{`links`: [], `nodes`: [{`id`: 1},\n%s]}", node),
                   message);
}

static void assert_link_refused(const char *link, const char *message) {
    assert_refused(string_format(test_arena, "{" AB ", `links`: [%s,\n%s]}",
                                 A_TO_B(", `source_port`: 1"), link),
                   message);
}

TEST(bad_input_has_a_place_and_a_cause) {
    assert_node_refused("{`id`: `1`}", "net:2:2: error: two nodes have the id '1'");
    assert_node_refused("{}", "net:2:1: error: a node needs an \"id\"");
    assert_node_refused(
        "{`id`: 2, `capacity`: {`stage`: -1}}",
        "net:2:24: error: in the capacity of '2', the amount of 'stage' is negative");
    assert_node_refused("{`id`: 2, `capacity`: {`stage`: `5`}}", "'stage' must be a number");
    assert_node_refused("{`id`: 2, `capacity`: 5}", "must name its resources");
    assert_link_refused("{`source`: `a`, `target`: `c`}", "net:2:17: error: the link's target 'c'");
    assert_link_refused(A_TO_B(", `cost`: 0"), "net:2:32: error: a link's cost must be a positive");
    assert_link_refused(B_TO_A(", `target_port`: 1"), "port 1 of 'a' is used twice");
    assert_link_refused(B_TO_A(", `target_port`: 1.5"), "must be a whole number");
    assert_refused("{`nodes`: [], `links`: []}", "the topology is empty");
    assert_refused("{" AB "}", "needs a list \"links\"");
    assert_refused(" \n", "the topology is empty");
    assert_refused("a network", "not a topology in a known format");
}

TEST(selectors_name_switches_or_say_why_not) {
    const Topology *tree = generated("tree:2,2"), *labelled = network(DETAILED);
    Ints nodes = {0};
    assert_null(topology_select(test_arena, tree, "role:edge", &nodes));
    assert_null(topology_select(test_arena, tree, "edge0", &nodes));
    assert_null(topology_select(test_arena, tree, "*", &nodes));
    assert_null(topology_select(test_arena,
                                network("{`nodes`: [{`id`: 1, `label`: `Oslo`}], `links`: []}"),
                                "Oslo", &nodes));
    assert_contains(topology_select(test_arena, tree, "role:egde", &nodes), "mean 'edge'?");
    assert_contains(topology_select(test_arena, tree, "core1", &nodes), "mean 'core0'?");
    assert_contains(topology_select(test_arena, tree, "edge", &nodes), "mean 'role:edge'?");
    assert_contains(topology_select(test_arena, tree, "role:host-facing", &nodes), "no hosts");
    assert_contains(topology_select(test_arena, labelled, "Zürich", &nodes), "'7' and 'b' both");
    const int expected[] = {1, 2, 1, 0, 1, 2, 0};
    assert_int_equal(nodes.count, COUNT_OF(expected));
    assert_memory_equal(nodes.at, expected, sizeof expected);
}

TEST(misspelt_attributes_are_refused) {
    assert_node_refused("{`id`: 2, `capacty`: {}}",
                        "net:2:11: error: \"capacty\" would be ignored");
    assert_node_refused("{`id`: 2, `capcity_stage`: 1}", "did you mean \"capacity_stage\"");
    assert_node_refused("{`id`: 2, `programable`: false}", "did you mean \"programmable\"");
    assert_link_refused(A_TO_B(", `cots`: 3"), "did you mean \"cost\"");
    assert_link_refused(A_TO_B(", `targetPort`: 4"), "did you mean \"target_port\"");
    network("{`nodes`: [{`id`: 1, `category`: 1}], `links`: [{`source`: 1, `target`: 1, "
            "`color`: 1, `code`: 3, `cos`: 2, `transport`: 4, `port_speed`: 100}]}");
}

TEST(links_that_may_not_be_what_they_seem_are_refused) {
    assert_link_refused(A_TO_B(", `weight`: 9"),
                        "net:2:32: error: routing would ignore \"weight\"");
    network("{" AB ", `links`: [" A_TO_B(", `weight`: 9") ", " A_TO_B(", `weight`: 9") "]}");
    assert_refused("{`multigraph`: false, " AB ", `links`: [" A_TO_B("") ", " B_TO_A("") "]}",
                   "listed twice");
    assert_refused("strict graph { a -- b -- a }", "listed twice");
    assert_refused("digraph { a -> b -> a -> c }", "that from 'a' to 'c' is not");
    assert_links(network("digraph { a -> b -> c }"), "a:1*-b:1* b:2*-c:1*");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_lost_or_merged),
        CASE(written_json_reads_back),
        CASE(hosts_are_not_switches_and_keep_their_ports),
        CASE(the_directions_of_a_link_are_joined),
        CASE(each_direction_keeps_its_cost),
        CASE(lookalike_roles_are_refused),
        CASE(bad_input_has_a_place_and_a_cause),
        CASE(selectors_name_switches_or_say_why_not),
        CASE(misspelt_attributes_are_refused),
        CASE(links_that_may_not_be_what_they_seem_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
