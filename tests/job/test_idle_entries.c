// Entries that differ by switch, in a table that counts only on a packet's first switch.
#include "tests/job/fixtures.h"

#define BOTH_WAYS "'traffic': [{'from': 'a', 'to': 'c'}, {'from': 'c', 'to': 'a'}], "
#define BY_TYPE "'defines': ['SORTS_FIRST=hdr.ethernet.ether_type'], "
#define BY_PORT "'defines': ['SORTS_FIRST=standard.ingress_port'], "

// Port 7 of 'a' leads to 'b', and its port 1 to hosts.
static const Outcome *run_with(const char *changes) {
    return run_job(program_job(string_format(
        test_arena,
        "'files': {'1': 'table_add early set_kind 1 => 1', '7': 'table_add early set_kind 7 => 1',"
        "'none': 'table_set_default early set_kind 0', 'route': 'table_add route send 1 => 1'}, %s",
        changes)));
}

TEST(entries_for_packets_that_pass_are_refused) {
    assert_null(run_with(BY_TYPE BOTH_WAYS "'forwarding': {'a': '1'}"));
    assert_error_says("1:1:1: error: this entry of a would not apply to the packets that come from "
                      "c: only marked code uses 'early'");
    assert_error_says("and c has none");
    assert_null(run_with(BY_TYPE "'forwarding': {'a': '1', 'b': '7'}"));
    assert_error_says("7:1:1: error: this entry of b");
    assert_null(run_with(BY_PORT BOTH_WAYS "'forwarding': {'a': ['1', '7'], 'c': 'none'}"));
    assert_error_says("7:1:1: error: this entry of a");
}

TEST(entries_for_the_hosts_of_a_switch_are_taken) {
    assert_succeeds(run_with(BY_TYPE "'forwarding': {'a': '1'}"));
    assert_succeeds(run_with(BY_TYPE "'forwarding': {'a': '1', 'c': '7'}"));
    assert_succeeds(run_with(BY_TYPE BOTH_WAYS "'forwarding': {'a': '1', 'c': 'none'}"));
    assert_succeeds(run_with(BY_PORT BOTH_WAYS "'forwarding': {'a': '1'}"));
    assert_succeeds(run_with(BY_PORT BOTH_WAYS "'forwarding': {'*': ['1', '7']}"));
}

TEST(a_table_that_forwarding_uses_too_may_differ_freely) {
    assert_succeeds(run_with(BY_TYPE BOTH_WAYS "'forwarding': {'b': 'route'}"));
    assert_succeeds(run_with("'defines': ['SORTS_FIRST=standard.ingress_port', 'ROUTES_BY_KIND'],"
                             "'forwarding': {'b': '7'}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(entries_for_packets_that_pass_are_refused),
        CASE(entries_for_the_hosts_of_a_switch_are_taken),
        CASE(a_table_that_forwarding_uses_too_may_differ_freely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
