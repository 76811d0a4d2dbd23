#include "tests/topologies/networks.h"

static const char GRAPHML[] =
    "<?xml version='1.0' encoding='utf-8'?>\n"
    "<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>\n"
    "<key id='r' for='node' attr.name='role' attr.type='string'><default>edge</default></key>\n"
    "<key id='l' for='node' attr.name='label'/>\n"
    "<key id='i' for='node' attr.name='id' attr.type='integer'/>\n"
    "<key id='s' for='node' attr.name='capacity_stage' attr.type='integer'/>\n"
    "<key id='x' for='node' attr.name='Longitude' attr.type='double'/>\n"
    "<key id='y' for='node' attr.name='Latitude' attr.type='double'/>\n"
    "<key id='c' for='edge' attr.name='cost' attr.type='long'/>\n"
    "<key id='d' for='edge' attr.name='cost' attr.type='double'/>\n"
    "<key id='p' for='edge' attr.name='source_port' attr.type='int'/>\n"
    "<graph edgedefault='undirected'><!-- <node id='0'/> -->\n"
    "<node id='0'><data key='l'>A&B &amp; Z&#252;rich</data><data key='i'>9</data>\n"
    " <data key='s'> 4 </data><data key='x'>8.5</data><data key='y'>47</data></node>\n"
    "<edge source='1' target='0'><data key='c'>2</data><data key='p'>7</data></edge>\n"
    "<edge target='1' source='0'><data key='d'>0.5</data></edge>\n"
    "<node id='1'><data key='r'>core</data></node><edge source='1' target='1'/>\n"
    "</graph></graphml>\n";

static const char GML[] =
    "# a comment [\nCreator `a test`\ngraph [\n directed 0\n"
    " node [ id 0 role `edge` label `A&B &amp; Z&#252;rich` capacity [ stage 4 ]\n"
    "  graphics [ x 8.5 y 47 ] ]\n"
    " edge [ source 1 target 0 cost 2 source_port 7 ]\n"
    " edge [ target 1 source 0 cost 0.5 ]\n"
    " node [ id 1 role `core` ] edge [ source 1 target 1 ]\n]\n";

static void assert_is_the_example(const Topology *topology) {
    const Node *nodes = topology->nodes.at;
    assert_int_equal(topology->nodes.count, 2);
    assert_string_equal(nodes[0].label, "A&B & Zürich");
    assert_string_equal(nodes[0].role, "edge");
    assert_string_equal(nodes[1].role, "core");
    assert_true(resources_amount(&nodes[0].capacity, "stage") == 4);
    assert_true(nodes[0].x == 8.5 && nodes[0].y == 47);
    assert_true(!nodes[1].capacity.count && !nodes[1].has_position && !nodes[1].label);
    assert_links(topology, "1:7-0:1*=2 0:2*-1:1*=0.5 1:2*-1:3*");
}

TEST(graphml_keeps_attributes_and_the_order_of_ends) {
    assert_is_the_example(network(GRAPHML));
}

TEST(gml_keeps_attributes_and_the_order_of_ends) {
    assert_is_the_example(network(GML));
}

static const char *graphml(const char *elements) {
    return string_format(test_arena,
                         "<graphml><key id='c' for='edge' attr.name='cost' attr.type='int'/>"
                         "<graph edgedefault='directed'><node id='a'/>\n%s</graph></graphml>",
                         elements);
}

static const char *gml(const char *lists) {
    return string_format(test_arena, "graph [ directed 1 node [ id 1 ]\n%s ]", lists);
}

TEST(directed_files_join_the_directions_of_a_link) {
    assert_links(network(graphml("<node id='R&amp;D'/><edge source='a' target='R&amp;D'/>"
                                 "<edge source='R&amp;D' target='a'/>")),
                 "a:1*-R&D:1*");
    assert_links(
        network(gml("node [ id 2 ] edge [ source 1 target 2 ] edge [ source 2 target 1 ]")),
        "1:1*-2:1*");
}

TEST(assigned_ports_do_not_depend_on_the_order_of_links) {
    static const char *const edges[] = {"edge [ source 1 target 2 ]", "edge [ source 3 target 1 ]",
                                        "edge [ source 2 target 3 ]"};
    for (int first = 0; first < 3; first++)
        assert_links(network(gml(string_format(test_arena, "node [ id 2 ] node [ id 3 ] %s %s %s",
                                               edges[first], edges[(first + 1) % 3],
                                               edges[(first + 2) % 3]))),
                     "1:1*-2:1* 3:1*-1:2* 2:2*-3:2*");
}

TEST(graphml_edges_have_ports_and_directions_of_their_own) {
    assert_links(
        network("<graphml><graph edgedefault='undirected'><node id='a'/><node id='b'/>"
                "<edge source='a' target='b' sourceport='3' targetport='swp7' directed='true'/>"
                "<edge source='b' target='a' directed='true'/></graph></graphml>"),
        "a:3-b:7");
}

TEST(bad_graphml_has_a_place_and_a_cause) {
    assert_refused(graphml("<node id='a'/>"), "net:2:1: error: two nodes have the id 'a'");
    assert_refused(graphml("<edge source='a' target='b'/>"),
                   "net:2:26: error: the link's target 'b'");
    assert_refused(graphml("<edge source='a' target='a'><data key='c'>low</data></edge>"),
                   "net:2:1: error: a link's cost");
    assert_refused(graphml("<node id='b'><graph/></node>"),
                   "net:2:14: error: a topology is one graph");
    assert_refused(graphml("<node id='b'>"), "this is not valid GraphML");
    assert_refused("<graphml><graph><node id='a'/>", "ends before </graphml>");
    assert_refused("<graphml><graph/></graphml>", "the topology is empty");
}

TEST(bad_gml_has_a_place_and_a_cause) {
    assert_refused(gml("node [ id 1 ]"), "net:2:1: error: two nodes have the id '1'");
    assert_refused(gml("edge [ source 1 target 2 ]"), "net:2:24: error: the link's target '2'");
    assert_refused(gml("node [ id 2 capacity [ stage -1 ] ]"), "net:2:1: error: in the capacity");
    assert_refused(gml("node [ id 2.5 ]"), "net:2:1: error: this is not valid GML");
    assert_refused(gml("node [ id 2 label `Z\xFCrich` ]"), "save it as UTF-8");
    assert_refused(gml("node [ id 2"), "never closed");
    assert_refused("graph [ ]", "the topology is empty");
}

TEST(damaged_files_are_read_or_refused_with_a_reason) {
    assert_survives_damage(GML);
    assert_survives_damage(GRAPHML);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(graphml_keeps_attributes_and_the_order_of_ends),
        CASE(gml_keeps_attributes_and_the_order_of_ends),
        CASE(directed_files_join_the_directions_of_a_link),
        CASE(assigned_ports_do_not_depend_on_the_order_of_links),
        CASE(graphml_edges_have_ports_and_directions_of_their_own),
        CASE(bad_graphml_has_a_place_and_a_cause),
        CASE(bad_gml_has_a_place_and_a_cause),
        CASE(damaged_files_are_read_or_refused_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
