#include "p4lib/entries.h"
#include "tests/p4lib/reading.h"

static bool try_commands(const char *text, P4Commands *commands) {
    const Source *source = source_create(test_arena, "entries.txt", text, strlen(text));
    return p4_read_commands(test_arena, read_program("switch.p4"), source, commands,
                            test_diagnostics);
}

static P4Command read_command(const char *text) {
    P4Commands commands = {0};
    assert_succeeds(try_commands(text, &commands));
    assert_int_equal(commands.count, 1);
    return commands.at[0];
}

TEST(an_entry_becomes_values) {
    P4Command command = read_command(
        "# routes\r\n\r\n table_add\troute  forward 10.0.1.0/24 => 00:00:0a:0:1:ff 0x101 # up\r\n");
    assert_string_equal(command.text,
                        "table_add route forward 10.0.1.0/24 => 00:00:0a:0:1:ff 0x101");
    assert_int_equal(place_position(command.place).line, 3);
    assert_string_equal(command.target_name, "In.route");
    assert_string_equal(command.action->name, "forward");
    assert_memory_equal(command.keys.at[0].value.bytes, "\x0a\0\x01\0", 4);
    assert_int_equal(command.keys.at[0].prefix_length, 24);
    assert_memory_equal(command.parameters.at[0].bytes, "\0\0\x0a\0\x01\xff", 6);
    assert_memory_equal(command.parameters.at[1].bytes, "\x01\x01", 2);
}

TEST(masks_and_ranges_may_fill_their_bytes) {
    P4Command command = read_command("table_add filter discard 3->0x200 1&&&0xff => 7");
    assert_memory_equal(command.keys.at[0].other.bytes, "\x01\xff", 2);
    assert_memory_equal(command.keys.at[1].other.bytes, "\x7f", 1);
    assert_int_equal(command.priority, 7);
}

TEST(names_are_those_of_p4c) {
    assert_string_equal(read_command("table_add first.marks first.mark ::1 => 1").target_name,
                        "In.first.marks");
    assert_string_equal(read_command("table_clear last.marks").target_name, "In.last.marks");
    assert_string_equal(read_command("table_set_default Mark.marks NoAction").target_name,
                        "Out.Mark.marks");
    assert_string_equal(read_command("register_write shared 3 255").target_name, "shared");
    assert_string_equal(read_command("pvs_add ports 80").target_name, "Read.ports");
}

TEST(a_command_goes_with_what_it_sets) {
    assert_string_equal(read_command("act_prof_create_member pool forward 1 2").target->name,
                        "balance");
    assert_string_equal(read_command("table_indirect_add balance 1 => 0").target->name, "balance");
    assert_string_equal(read_command("meter_set_rates rates 7 0.5:1 1:2").target->name, "rates");
    assert_null(read_command("set_queue_rate 100").target);
    P4Command node = read_command("mc_node_create 0 1 2 | 3");
    assert_null(node.target);
    assert_int_equal(node.numbers.count, 3);
}

TEST(decimal_values_round_trip) {
    Random random = {3};
    for (int round = 0; round < 30; round++) {
        unsigned long long mac = random_next(&random) >> 16;
        P4Command command =
            read_command(string_format(test_arena, "table_set_default route forward %llu 0", mac));
        for (int i = 0; i < 6; i++)
            assert_int_equal(command.parameters.at[0].bytes[i], (uint8_t)(mac >> (40 - 8 * i)));
    }
}

static const Refusal refusals[] = {
    {"`tabel_add route", "did you mean 'table_add'?"},
    {"`table_delete route 0", "handles differ"},
    {"`table_dump route", "only reads state"},
    {"table_clear `rout", "did you mean 'route'?"},
    {"table_clear `idle", "uses no table 'idle'"},
    {"table_clear `marks", "write the name in full"},
    {"table_clear route `now", "unexpected 'now'"},
    {"table_add route`", "ends too soon"},
    {"table_add route `drop 0/0 =>", "no action 'drop'"},
    {"table_add filter `forward 0->1 0&&&0 => 1", "has no action 'forward'"},
    {"table_add route discard 0/0`", "expected ' => '"},
    {"table_add route discard `0/0 1 =>", "takes 1 key, not 2"},
    {"table_add route discard `10.0.0.1 =>", "VALUE/LENGTH"},
    {"table_add route discard `10.0.0.256/8 =>", "not an IPv4 address"},
    {"table_add route discard `0/33 =>", "from 0 to 32"},
    {"table_add route forward 0/0 => `1", "takes 2 parameters"},
    {"table_add route forward 0/0 => 1 `512", "does not fit in 9 bits"},
    {"table_add route forward 0/0 => 1 `-1", "no negative numbers"},
    {"table_add route forward 0/0 => 1 `010", "cannot start with 0"},
    {"table_add filter discard 1->2 0&&&0 =>`", "needs a priority"},
    {"table_add filter discard `2->1 0&&&0 => 1", "ends before it starts"},
    {"table_add `balance forward 1 => 1 1", "table_indirect"},
    {"table_set_default `filter discard", "is const"},
    {"register_write shared `4 0", "from 0 to 3"},
    {"register_write shared 0 `256", "from 0 to 255"},
    {"counter_write hits `0 1 1", "entry handles"},
    {"meter_array_set_rates rates `5 1:1", "RATE:BURST"},
};

TEST(mistakes_are_placed) {
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        P4Commands commands = {0};
        assert_false(try_commands(without_mark(refusals[i].text), &commands));
        assert_refused(refusals[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_entry_becomes_values),   CASE(masks_and_ranges_may_fill_their_bytes),
        CASE(names_are_those_of_p4c),    CASE(a_command_goes_with_what_it_sets),
        CASE(decimal_values_round_trip), CASE(mistakes_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
