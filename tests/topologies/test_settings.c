// Selectors, and what an inventory or a job says about switches.
#include <stdlib.h>

#include "job/job.h"
#include "tests/topologies/networks.h"

static const char ZOO[] =
    "graph [\n"
    "node [ id 0 label `New York` Country `US` Internal 1 ]\n"
    "node [ id 1 label `Newark` Country `US` Internal 1 ]\n"
    "node [ id 2 label `New` Country `US` Internal 1 hyperedge 1 ]\n"
    "node [ id 3 label `Newport` Country `UK` Internal 0 ]\n"
    "node [ id 4 label `Oslo` Country `NO` capacity_stage 2 capacity_tcam 1 ]\n"
    "edge [ source 0 target 2 ] edge [ source 2 target 1 ]\n"
    "edge [ source 1 target 3 ] edge [ source 1 target 4 ] ]";

TEST(patterns_pass_over_junctions_and_outside_nodes) {
    const Topology *zoo = network(ZOO);
    assert_selects(zoo, "*", "0 1 4");
    assert_selects(zoo, "New*", "0 1");
    assert_selects(zoo, "country:U?", "0 1");
    assert_selects(zoo, "Country=NO", "4");
    assert_selects(zoo, "Newport", "3");
    assert_selects(zoo, "Internal:0", "3");
    assert_selects(zoo, "hyperedge:1", "2");
    assert_contains(topology_select(test_arena, zoo, "Country:USA", &(Ints){0}), "mean 'US'?");
    assert_contains(topology_select(test_arena, zoo, "Rom*", &(Ints){0}), "no switch is called");
}

TEST(an_id_may_look_like_a_pattern) {
    const Topology *topology = network("source,target\nof:1,of:2\ns[1],s1");
    assert_selects(topology, "of:1", "of:1");
    assert_selects(topology, "of:*", "of:1 of:2");
    assert_selects(topology, "s[1]", "s[1]");
}

static const Job *job_if_valid(const char *inventory, const char *switches) {
    json_t *root = json_pack("{ss ss s{ss ss}}", "topology", "zoo", "inventory", "csv", "files",
                             "zoo", with_quotes(ZOO), "csv", inventory);
    char *members = json_dumps(json_owned_by(test_arena, root), JSON_EMBED);
    arena_defer(test_arena, free, members);
    const char *text = string_format(
        test_arena, "{%s,\n%s, %s}", members,
        with_quotes(string_format(test_arena, "`switches`: %s", switches)),
        with_quotes("`segments`: [{`id`: 0, `needs`: {`stage`: 1}}], `capacity`: {`stage`: 5},"
                    " `traffic`: [{`from`: 0, `to`: 1}]"));
    test_diagnostics = diagnostics_create(test_arena);
    return job_read(test_arena, source_create(test_arena, "job", text, strlen(text)), NULL,
                    (Strings){0}, test_diagnostics);
}

static const Job *job_with(const char *inventory, const char *switches) {
    const Job *job = job_if_valid(inventory, switches);
    assert_succeeds(job != NULL);
    return job;
}

static void assert_job_refused(const char *inventory, const char *switches, const char *message) {
    assert_null(job_if_valid(inventory, switches));
    assert_error_says(message);
}

TEST(settings_override_the_inventory_which_overrides_the_topology) {
    const Job *job =
        job_with("Inventory, 2026\nSwitch;STAGE;Role;Rack\nOslo;3;edge;r7\n1;4;edge;\n",
                 "{`role:edge`: {`capacity`: {`sram`: 6}},"
                 " `Rack:r7`: {`capacity`: {`stage`: 9}, `role`: `far`}}");
    const double stages[] = {5, 4, 5, 5, 9};
    for (size_t node = 0; node < COUNT_OF(stages); node++)
        assert_true(resources_amount(&job->capacity[node], "stage") == stages[node]);
    assert_true(resources_amount(&job->capacity[4], "tcam") == 1);
    assert_selects(job->topology, "capacity_sram:6", "1 4");
    assert_selects(job->topology, "role:far", "4");
}

TEST(switches_can_be_marked_as_running_no_p4) {
    assert_selects(job_with("id,programmable\n4,No", "{}")->topology, "*", "0 1");
    const Job *job =
        job_with("id,role\n", "{`*`: {`programmable`: false}, `New*`: {`programmable`: true}}");
    assert_selects(job->topology, "programmable:false", "4");
    const Node *nodes = job->topology->nodes.at;
    assert_true(nodes[4].is_passive && nodes[2].is_passive && !nodes[2].is_legacy);
    assert_selects(job->topology, "*", "0 1");
}

TEST(a_switch_can_become_a_host_or_go_down) {
    const Topology *topology = job_with("id,role\n4,host", "{`3`: {`down`: true}}")->topology;
    assert_int_equal(topology->nodes.count, 4);
    assert_selects(topology, "role:host-facing", "1");
    assert_links(topology, "0:1*-2:1* 2:2*-1:1*");
    assert_int_equal(topology->down_links.count, 1);
}

TEST(bad_settings_have_a_place_and_a_cause) {
    assert_job_refused("id,stage\nOlso,1", "{}", "csv:2:1: error: no switch is called 'Olso'");
    assert_job_refused("id,stage\nOslo,1\n4,2", "{}", "csv:3:1: error: two rows describe '4'");
    assert_job_refused("id,stage\n4,many", "{}", "must be a number (not 'many')");
    assert_job_refused("id,programmable\n4,maybe", "{}", "must be true or false");
    assert_job_refused("what,stage\n4,1", "{}", "no row is a header");
    assert_job_refused("id,role", "{`role:x`: {}}", "job:2:14: error: no switch has the role");
    assert_job_refused("id,role", "{`*`: {`capacty`: {}}}", "did you mean \"capacity\"");
    assert_job_refused("id,role", "{`*`: {`capacity`: {`stage`: -1}}}", "is negative");
    assert_job_refused("id,role", "[]", "must be an object");
    assert_job_refused("id,role\n0,edge\n1,Edge", "{}",
                       "csv:3:1: error: the roles 'edge' and 'Edge'");
    assert_job_refused("id,stages\n4,1", "{}", "did you mean 'stage'?");
    job_with("id,state\n4,Ohio", "{}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(patterns_pass_over_junctions_and_outside_nodes),
        CASE(an_id_may_look_like_a_pattern),
        CASE(settings_override_the_inventory_which_overrides_the_topology),
        CASE(switches_can_be_marked_as_running_no_p4),
        CASE(a_switch_can_become_a_host_or_go_down),
        CASE(bad_settings_have_a_place_and_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
