#include "tests/topologies/networks.h"
#include "topologies/writers.h"

static const char TUTORIAL[] =
    "{`hosts`: {`h1`: {`ip`: `10.0.0.1/24`}}, `switches`: {`s1`: {}, `s2`: {}},\n"
    "`links`: [[`h1`, `s1-p1`], [`s1-p12`, `s2-p3`, `0`, 0.5]]}";

static const char P4APP[] =
    "{`topology`: {`hosts`: {`h1`: {}}, `routers`: {`r1`: {}},\n"
    "`switches`: {`s1`: {}, `s2`: {`cpu_port`: true}, `s10`: {}},\n"
    "`links`: [[`s1`, `s10`], [`s1`, `s2`, {`weight`: 5}], [`h1`, `s1`], [`s10`, `s2`],\n"
    "[`s1`, `r1`, {`port1`: 2}]]}}";

static const char LAB[] =
    "name: lab\ntopology:\n  defaults: {kind: nokia_srlinux}\n"
    "  groups:\n    edge: {kind: linux, image: 'p4lang/behavioral-model'}\n"
    "  nodes:\n"
    "    top: &big\n      labels: {role: spine, capacity_stage: 8}\n"
    "    twin: {<<: *big, type: ixr}\n"
    "    s1: {group: edge}\n"
    "    pc: {kind: linux}\n"
    "    hub: {kind: bridge}\n"
    "    alone:\n"
    "  links:\n"
    "    - endpoints: ['top:e1-3', 's1:eth2']\n"
    "    - endpoints: [{node: twin, interface: 1/1/c1/1}, {node: hub, interface: eth1}]\n"
    "      labels: {cost: 4}\n"
    "    - endpoints: ['pc:eth1', 's1:eth1']\n"
    "    - {type: mgmt-net, endpoint: {node: top, interface: e1-9}}\n"
    "    - endpoints: ['twin:e1-1', 'host:out']\n";

static const char CUMULUS[] =
    "// the fabric\ngraph dc {\n"
    " `leaf-1` [function=`leaf` os=`cumulus`]\n"
    " spine [function=spine] pc [function=host] oob [function=`oob-switch`]\n"
    " `leaf-1`:`swp49` -- spine:swp1; `leaf-1`:swp50s0 -- spine:swp2\n"
    " pc:eth1 -- `leaf-1`:swp1 /* management: */ oob:swp1 -- spine:eth0\n}";

static const char REPETITA[] = "NODES 3\nlabel x y\nOslo 10.7 59.9\nRome 0 0\nRome 0 0\n\n"
                               "EDGES 4\nlabel src dest weight bw delay\n"
                               "e0 0 1 20 100 1\ne1 1 2 5 100 1\ne2 1 0 20 100 1\ne3 2 1 5 100 1\n";

static const char ONOS[] =
    "{`devices`: [{`id`: `of:1`, `role`: `MASTER`, `available`: true,"
    " `annotations`: {`name`: `leaf`, `latitude`: `47`, `longitude`: `8`}},"
    " {`id`: `of:2`, `available`: true}, {`id`: `of:3`, `available`: false}]}\n"
    "{`links`: [\n"
    "{`src`: {`device`: `of:1`, `port`: `[a-eth4](4)`}, `dst`: {`device`: `of:2`, `port`: `1`}},\n"
    "{`src`: {`device`: `of:2`, `port`: `1`}, `dst`: {`device`: `of:1`, `port`: `[a-eth4](4)`}},\n"
    "{`src`: {`device`: `of:1`, `port`: `5`}, `dst`: {`device`: `of:2`, `port`: `2`}},\n"
    "{`src`: {`device`: `of:2`, `port`: `2`}, `dst`: {`device`: `of:1`, `port`: `5`},"
    " `state`: `INACTIVE`},\n"
    "{`src`: {`device`: `of:1`, `port`: `4`}, `dst`: {`device`: `of:2`, `port`: `9`},"
    " `state`: `INACTIVE`},\n"
    "{`src`: {`device`: `of:2`, `port`: `3`}, `dst`: {`device`: `of:3`, `port`: `1`}}]}\n"
    "{`hosts`: [{`id`: `a/None`, `locations`: [{`elementId`: `of:1`, `port`: `1`}]},"
    " {`id`: `b/None`, `locations`: [{`elementId`: `of:1`, `port`: `1`}]},"
    " {`id`: `c/None`, `locations`: [{`elementId`: `of:2`, `port`: `1`}]}]}";

static const char OPENDAYLIGHT[] =
    "{`network-topology`: {`topology`: [{`topology-id`: `ovsdb:1`, `node`: [{`node-id`: `x`}]},\n"
    "{`topology-id`: `flow:1`, `node`: [{`node-id`: `openflow:1`}, {`node-id`: `openflow:2`},"
    " {`node-id`: `host:aa`}], `link`: [\n"
    "{`source`: {`source-node`: `openflow:1`, `source-tp`: `openflow:1:2`},"
    " `destination`: {`dest-node`: `openflow:2`, `dest-tp`: `openflow:2:7`}},\n"
    "{`source`: {`source-node`: `openflow:2`, `source-tp`: `openflow:2:7`},"
    " `destination`: {`dest-node`: `openflow:1`, `dest-tp`: `openflow:1:2`}},\n"
    "{`source`: {`source-node`: `host:aa`, `source-tp`: `host:aa`},"
    " `destination`: {`dest-node`: `openflow:2`, `dest-tp`: `openflow:2:1`}}]}]}}";

static const char CSV[] =
    "source,target,source_port,target_port,cost,target_role\n"
    "a,Zürich,1,swp2,2.5,\nZürich,a,swp2,1,2.5,\n`b, c`,a,,,,\na,pc,2,,,host\n";

static const char *const SAMPLES[] = {TUTORIAL, P4APP, LAB,          CUMULUS,
                                      REPETITA, ONOS,  OPENDAYLIGHT, CSV};

TEST(tutorial_links_carry_their_ports) {
    const Topology *topology = network(TUTORIAL);
    assert_links(topology, "s1:12-s2:3");
    assert_selects(topology, "role:host-facing", "s1");
    assert_refused("{`switches`: {`s1`: {}}, `links`: [\n[`s1-p1`, `s9-p1`]]}",
                   "net:2:1: error: the link's target 's9' is not a declared node");
    assert_refused("{`switches`: {`s1`: {}}, `links`: [[`s1`]]}", "starts with its two ends");
}

TEST(p4_utils_numbers_ports_in_sorted_order) {
    const Topology *topology = network(P4APP);
    assert_links(topology, "s1:4-s10:1 s1:3-s2:1=5 s10:2-s2:3 s1:2-r1:1");
    assert_selects(topology, "programmable:no", "r1");
    assert_selects(topology, "*", "s1 s2 s10");
}

TEST(containerlab_tells_switches_from_the_rest) {
    const Topology *topology = network(LAB);
    assert_links(topology, "top:3-s1:2 twin:2*-hub:1=4");
    assert_selects(topology, "*", "top twin s1 alone");
    assert_selects(topology, "role:host-facing", "twin s1");
    assert_selects(topology, "capacity_stage:8", "top twin");
    assert_selects(topology, "role:edge", "s1");
    assert_int_equal(topology->management_count, 1);
}

TEST(doubtful_labs_are_refused) {
    assert_refused("topology:\n  nodes: {a: {}}\n  links:\n  - endpoints: [a:e1, b:e1]",
                   "net:4:5: error: the link's target 'b'");
    assert_refused("topology:\n  nodes:\n    a: {}\n    a: {}",
                   "net:4:5: error: 'a' is given twice");
    assert_refused("topology:\n  nodes: {a: {kind: linux.}}", "not a kind of node");
    assert_refused("topology:\n  nodes: {a: {}}\nlinks: []", "indent it");
    assert_refused("topology:\n  nodes: {a: {}}\n  Links: []", "did you mean \"links\"");
    assert_refused("topology:\n  nodes: {a: [}", "net:2:15: error: this is not valid YAML");
#define TWO_LINKS "  links:\n  - endpoints: [a:e1, r:e1]\n  - endpoints: [a:e2, r:e2]"
    assert_refused("topology:\n  nodes: {a: {}, r: {kind: linux}}\n" TWO_LINKS,
                   "'r' has several links");
    network("topology:\n  kinds: {linux: {labels: {role: host}}}\n"
            "  nodes: {a: {}, r: {kind: linux}}\n" TWO_LINKS);
}

TEST(cumulus_dot_leaves_out_hosts_and_management) {
    const Topology *topology = network(CUMULUS);
    assert_links(topology, "leaf-1:49-spine:1 leaf-1:2*-spine:2");
    assert_string_equal(topology->links.at[1].port_names[0], "swp50s0");
    assert_selects(topology, "role:host-facing", "leaf-1");
    assert_selects(topology, "role:spine", "spine");
    assert_false(topology_check_named_ports(topology, test_diagnostics));
    assert_error_says("port 'swp50s0' of 'leaf-1' does not say which number");
    topology = network("graph { a:swp1 -- b; a:swp50s0 -- b [source_port=9] }");
    assert_links(topology, "a:1-b:1* a:9-b:2*");
    assert_true(topology_check_named_ports(topology, test_diagnostics));
    assert_refused("graph { a [function=leaf]\n a -- b }", "net:2:7: error: the link's end 'b'");
    assert_refused("graph { a:swp1 -- b\n a:swp1 -- c }", "port swp1 of 'a' is used twice");
}

TEST(dot_has_chains_subgraphs_and_defaults) {
    assert_links(network("strict Graph { rankdir=LR; edge [cost=2] a -- {b c b} -- d:ne [cost=3]\n"
                         "subgraph s { edge [cost=7] `x\\`` + `y` -- <z> } a -- a }"),
                 "a:1*-b:1*=3 a:2*-c:1*=3 b:2*-d:1*=3 c:2*-d:2*=3 x\"y:1*-z:1*=7 a:3*-a:4*=2");
    assert_links(network("digraph { a -> b; b -> a }"), "a:1*-b:1*");
    assert_links(network("graph { a:p1 -- b:p2; b:p2 -- a:p1; b -- a }"), "a:1-b:2 b:1*-a:2*");
    assert_refused("graph {\nleaf-a -- b }", "net:2:5: error: expected a node");
    assert_refused("graph { a -- `b }", "never closed");
    assert_refused("graph { a } graph { b }", "one graph");
}

TEST(repetita_weights_are_costs) {
    const Topology *topology = network(REPETITA);
    assert_links(topology, "0:1*-1:1*=20 1:2*-2:1*=5");
    assert_selects(topology, "Oslo", "0");
    assert_true(topology->nodes.at[0].has_position && !topology->nodes.at[1].has_position);
    assert_refused("NODES 2\na 0 0\nEDGES 0\n", "this says 2 NODES, but 1 follow");
    assert_refused("NODES 1\na 0 0\nEDGES 1\ne 0 1 1 1 1", "net:4:1: error: the link's target '1'");
}

TEST(onos_keeps_what_is_down_out_of_routing) {
    Topology *topology = network(ONOS);
    assert_links(topology, "of:1:4-of:2:1");
    assert_selects(topology, "role:host-facing", "of:1");
    assert_selects(topology, "down:true", "of:3");
    const Node *leaf = &topology->nodes.at[0];
    assert_true(!leaf->role && string_equal(leaf->label, "leaf") && leaf->x == 8);
    topology->links = topology->down_links;
    assert_links(topology, "of:1:5-of:2:2 of:2:3-of:3:1");
    assert_refused("{`links`: []}", "the topology is empty");
    assert_refused("{`devices`: [{`id`: `of:1`}]}", "but not its links");
}

// Each link is four characters: a switch and its port, twice.
static const char *onos_links(const char *links) {
    Text text = {.arena = test_arena};
    for (const char *at = links; *at; at += 4 + strspn(at + 4, " "))
        text_printf(
            &text,
            "%s{`src`: {`device`: `%c`, `port`: `%c`}, `dst`: {`device`: `%c`, `port`: `%c`}}",
            text.length ? ", " : "", at[0], at[1], at[2], at[3]);
    return string_format(test_arena, "{`links`: [%s]}", text_string(&text));
}

TEST(controller_links_that_share_ports_meet_at_a_junction) {
    const Topology *topology = network(onos_links("a1b2 b2a1 c4d1 d1c4 a1c3 c3a1 c3b2 b2c3"));
    assert_links(topology,
                 "a:1-junction:a:1:1=0.5 b:2-junction:a:1:2=0.5 c:3-junction:a:1:3=0.5 c:4-d:1");
    assert_selects(topology, "*", "a b c d");
    assert_selects(topology, "passive:true", "junction:a:1");
    assert_links(network(onos_links("a1b1 a2b1")),
                 "b:1-junction:b:1:1=0.5 a:1-junction:b:1:2=0.5 a:2-junction:b:1:3=0.5");
    assert_refused(onos_links("a1b2 a1c3"), "none joins port 2 of 'b' and port 3 of 'c'");
}

TEST(opendaylight_gives_its_openflow_topology) {
    const Topology *topology = network(OPENDAYLIGHT);
    assert_links(topology, "openflow:1:2-openflow:2:7");
    assert_selects(topology, "role:host-facing", "openflow:2");
    assert_refused("{`topology`: [{`node`: [], `link`: [\n{`source`: {`source-node`: `x`}}]}]}",
                   "net:2:1: error: the link's source 'x'");
    assert_refused("{`network-topology:topology`: [{`topology-id`: `flow:1`}]}", "is empty");
}

TEST(csv_reads_alike_however_it_is_saved) {
    static const char expected[] = "a:1-Zürich:2=2.5 b, c:1*-a:3*";
    assert_links(network(CSV), expected);
    assert_links(
        network("\xEF\xBB\xBFOur links;;\r\n\r\nFrom; TO ;Src Port;DST-PORT;Metric;To Role;\r\n"
                "a;Zürich;1;swp2;2,5\r\n;;;\r\nb, c;a\r\na;pc;2;;;Host;\r\n"),
        expected);
    assert_refused("source,target\na,b,c", "net:2:1: error: this row has 3 cells");
    assert_refused("source,target\na,b\n`a,c\nb,c", "net:3:1: error: a quote in this row");
    assert_refused("source;target;cost\na;b;1,000", "no thousands separator");
    assert_refused("source;target;cost\na;b;1.200", "write 1200, or 1.2000");
    assert_refused("source,target\na,", "net:2:1: error: this row has no target");
    assert_refused("source,target\nZ\xFCrich,b", "net:2:1: error: this line is not UTF-8");
    assert_refused("source,target\n", "the topology is empty");
}

TEST(csv_loses_no_link_and_no_port) {
    assert_links(
        network("Source,Source Interface,Destination,Destination Interface\na,eth5,b,eth6"),
        "a:5-b:6");
    assert_links(network("src,sport,dst,dport\na,5,b,6"), "a:5-b:6");
    assert_links(network("source,target\na,b\n\xEF\xBB\xBFSource,Target\nb,c"),
                 "a:1*-b:1* b:2*-c:1*");
    assert_links(network("From;To;Metric;Reverse Metric\na;b;2;3,5"), "a:1*-b:1*=2/3.5");
    assert_refused("from;to;Reverse Cost\na;b;1.200", "is ambiguous");
    assert_refused("A,B\nB,C\n", "net:1:1: error: 'B' is a switch, so this row may be a link");
    assert_refused("node1,node2\nnode1,node2\nnode2,node3\n", "'node2' is a switch");
    assert_links(network("src,dst\nsrc,s1\n"), "src:1*-s1:1*");
}

TEST(columns_that_bear_on_routing_are_used_or_refused) {
    assert_links(network("from,to,status\na,b,Admin Down\na,c,planned\na,d,failed\na,e,UP"),
                 "a:1*-e:1*");
    assert_links(network("from,to,enabled\na,b,no\na,c,yes"), "a:1*-c:1*");
    assert_links(network("from,to,enabled,status\na,b,no,up\na,c,yes,up"), "a:1*-c:1*");
    assert_links(network("from,to,state,down\na,b,Ohio,no"), "a:1*-b:1*");
    assert_refused("from,to,status\na,b,up\na,c,flapping", "net:3:1: error: a link whose status");
    assert_refused("from,to,OSPF cost\na,b,10\nb,c,5", "would ignore \"OSPF cost\"");
    assert_refused("from,to,cost\na,b,10\nb,a,", "no cost, but its way back costs 10");
    assert_refused("from,to,near port\na,b,10", "\"near port\" would be ignored");
    assert_refused("from,to\ns1,s2\nS1,s3", "'s1' and 'S1' look like one switch");
    assert_links(network("graph { a -- b [tailport=5, headport=ne] }"), "a:5-b:1*");
}

static void assert_reads_back(const Topology *topology, TopologyWriter *write) {
    Text text = {.arena = test_arena};
    assert_succeeds(write(&text, topology, test_diagnostics));
    assert_null(strchr(text_string(&text), '\x1B'));
    Topology *again = network(text_string(&text));
    again->host_count = topology->host_count;
    again->management_count = topology->management_count;
    assert_true(
        json_equal(topology_to_json(test_arena, topology), topology_to_json(test_arena, again)));
}

TEST(every_format_converts_without_loss) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        const Topology *topology = network(SAMPLES[i]);
        assert_reads_back(topology, topology_write_graphml);
        assert_reads_back(topology, topology_write_dot);
        JsonDocument document = {NULL, topology_to_json(test_arena, topology)};
        const Topology *again =
            topology_from_json(test_arena, &document, document.root, test_diagnostics);
        assert_true(json_equal(document.root, topology_to_json(test_arena, again)));
    }
}

TEST(names_stay_text) {
    const Topology *odd =
        network("{`nodes`: [{`id`: `../x \\`]; a -- b`, `label`: `</data>&amp;&#65;`},"
                " {`id`: `ends in \\\\`, `role`: `a\\nb`}, {`id`: `node`, `x\\`y`: `1`}],"
                " `links`: [{`source`: `node`, `target`: `ends in \\\\`}]}");
    assert_reads_back(odd, topology_write_graphml);
    assert_reads_back(odd, topology_write_dot);
    const Topology *escape = network("{`nodes`: [{`id`: `a\\u001b[2J`}], `links`: []}");
    assert_reads_back(escape, topology_write_dot);
    assert_false(topology_write_graphml(&(Text){.arena = test_arena}, escape, test_diagnostics));
    assert_error_says("control character in 'a?[2J'");
}

TEST(damaged_files_are_read_or_refused_with_a_reason) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++)
        assert_survives_damage(SAMPLES[i]);
}

static const char *repeated(const char *start, const char *part, int count) {
    Text text = {.arena = test_arena};
    text_append(&text, start);
    while (count--)
        text_append(&text, part);
    return text_string(&text);
}

TEST(a_file_past_a_limit_is_told_the_limit) {
    assert_refused(repeated("graph [ ", "a [ ", 33), "limit of 32");
    assert_refused(repeated("graph { ", "{", 33), "limit of 32");
    assert_refused(repeated("name: lab\ntopology:\n  nodes: ", "[", 33), "limit of 32");
    assert_refused(repeated("source,target\n", "a\n", MAX_LINKS + 1), "limit of 1048576 rows");
    assert_refused(repeated("{`nodes`: [", ",,,,,,,,,", MAX_FILE_VALUES / 8),
                   "limit of 8000000 values");
    Text keys = {.arena = test_arena};
    for (int i = 0; i <= MAX_ATTRIBUTES; i++)
        text_printf(&keys, "node [ id %d key%d 1 ]\n", i, i);
    assert_refused(string_format(test_arena, "graph [ %s ]", text_string(&keys)),
                   "net:257:1: error: the nodes or links are past the limit of 256 attributes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(tutorial_links_carry_their_ports),
        CASE(p4_utils_numbers_ports_in_sorted_order),
        CASE(containerlab_tells_switches_from_the_rest),
        CASE(doubtful_labs_are_refused),
        CASE(cumulus_dot_leaves_out_hosts_and_management),
        CASE(dot_has_chains_subgraphs_and_defaults),
        CASE(repetita_weights_are_costs),
        CASE(onos_keeps_what_is_down_out_of_routing),
        CASE(controller_links_that_share_ports_meet_at_a_junction),
        CASE(opendaylight_gives_its_openflow_topology),
        CASE(csv_reads_alike_however_it_is_saved),
        CASE(csv_loses_no_link_and_no_port),
        CASE(columns_that_bear_on_routing_are_used_or_refused),
        CASE(every_format_converts_without_loss),
        CASE(names_stay_text),
        CASE(a_file_past_a_limit_is_told_the_limit),
        CASE(damaged_files_are_read_or_refused_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
