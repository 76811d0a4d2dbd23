#include "tests/topologies/networks.h"

Topology *generated(const char *name) {
    Topology *topology = topology_load(test_arena, &(Files){0}, name, (Place){0}, test_diagnostics);
    assert_succeeds(topology != NULL);
    return topology;
}

const char *with_quotes(const char *text) {
    char *bytes = arena_copy(test_arena, text, strlen(text) + 1);
    for (char *at = bytes; (at = strchr(at, '`'));)
        *at = '"';
    return bytes;
}

Topology *network_if_valid(const char *text) {
    const char *bytes = with_quotes(text);
    Files files = {0};
    files_supply(test_arena, &files, (File){"net", bytes, strlen(bytes)});
    test_diagnostics = diagnostics_create(test_arena);
    return topology_load(test_arena, &files, "net", (Place){0}, test_diagnostics);
}

Topology *network(const char *text) {
    Topology *topology = network_if_valid(text);
    assert_succeeds(topology != NULL);
    return topology;
}

void assert_refused(const char *text, const char *message) {
    assert_null(network_if_valid(text));
    assert_error_says(message);
}

void assert_links(const Topology *topology, const char *expected) {
    Text text = {.arena = test_arena};
    EACH (link, topology->links) {
        text_append(&text, text.length ? " " : "");
        for (int end = 0; end < 2; end++)
            text_printf(&text, "%s%s:%d%s", end ? "-" : "", topology->nodes.at[link->ends[end]].id,
                        link->ports[end], link->port_assigned[end] ? "*" : "");
        if (link->cost != 1 || link->reverse_cost)
            text_printf(&text, "=%g", link->cost);
        if (link->reverse_cost)
            text_printf(&text, "/%g", link->reverse_cost);
    }
    assert_string_equal(text_string(&text), expected);
}

void assert_selects(const Topology *topology, const char *selector, const char *ids) {
    Ints nodes = {0};
    const char *why_none = topology_select(test_arena, topology, selector, &nodes);
    Text text = {.arena = test_arena};
    EACH (node, nodes)
        text_printf(&text, "%s%s", text.length ? " " : "", topology->nodes.at[*node].id);
    assert_string_equal(why_none ? why_none : text_string(&text), ids);
}

void assert_survives_damage(const char *clean) {
    static const char bytes[] = "<>[]{}\"'&*#;:,- =\\/x0\n";
    Random random = {1};
    int length = (int)strlen(clean);
    for (int trial = 0; trial < 600; trial++) {
        char *text = arena_copy(test_arena, clean, length + 1);
        for (int damage = 0; damage <= trial % 2; damage++)
            text[random_below(&random, length)] = bytes[random_below(&random, sizeof bytes - 1)];
        text[trial % 5 ? length : random_below(&random, length)] = '\0';
        const Topology *topology = network_if_valid(text);
        assert_true((topology != NULL) == (test_diagnostics->error == NULL));
    }
}
