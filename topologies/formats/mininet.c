// The P4 tutorials' topology.json, and p4-utils' p4app.json, which has the same under "topology".
#include <ctype.h>
#include <stdlib.h>

#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"
#include "topologies/ports.h"
#include "topologies/values.h"

static const char *const PORT_OPTIONS[] = {"port1", "port2"};
static const char *const NAME_OPTIONS[] = {"intfName1", "intfName2"};

static const json_t *network_of(const json_t *value) {
    const json_t *inner = json_object_get(value, "topology");
    return json_is_object(inner) ? inner : value;
}

bool mininet_is(const json_t *value) {
    return json_object_get(network_of(value), "switches") != NULL;
}

// Devices are an object of their settings or, in older files, a list of names.
static void add_devices(Draft *draft, const json_t *devices, const char *key, const char *value) {
    const char *name;
    json_t *entry;
    size_t index;
    json_object_foreach ((json_t *)devices, name, entry) {
        json_t *node = draft_node(draft, entry, name);
        record_set(node, key, value);
        record_inherit(node, entry);
    }
    json_array_foreach (devices, index, entry)
        record_set(draft_node(draft, entry, json_string_value(entry)), key, value);
}

// end = name [ '-p' number ]
static void set_end(Draft *draft, json_t *link, int end, const char *text) {
    const char *dash = draft_find(draft, text) ? NULL : strrchr(text, '-');
    bool has_port = dash && dash[1] == 'p' && isdigit((unsigned char)dash[2]);
    record_set(link, END_KEYS[end], has_port ? string_copy(draft->arena, text, dash - text) : text);
    record_set(link, PORT_KEYS[end], has_port ? dash + 2 : NULL);
}

// link = '[' end ',' end [ ',' options | ',' latency [ ',' bandwidth ] ] ']'
static bool add_link(Draft *draft, const json_t *entry, const json_t *defaults) {
    const json_t *options = json_array_get(entry, 2);
    json_t *link = draft_link(draft, entry, NULL, NULL);
    for (int end = 0; end < 2; end++) {
        const char *text = json_string_value(json_array_get(entry, end));
        if (!text)
            return DRAFT_FAIL(draft, entry, "a link is a list that starts with its two ends");
        set_end(draft, link, end, text);
        record_set(link, PORT_KEYS[end],
                   value_text(draft->arena, json_object_get(options, PORT_OPTIONS[end])));
        record_set(link, PORT_NAME_KEYS[end], text_at(options, NAME_OPTIONS[end]));
    }
    const json_t *weight = json_object_get(options, "weight");
    record_set(link, "cost",
               value_text(draft->arena, weight ? weight : json_object_get(defaults, "weight")));
    return true;
}

typedef struct {
    const char *ends[2];
    json_t *record; // NULL for a link to the CPU
    size_t index;
} Cable;

// Runs of digits compare as numbers, so "s2" comes before "s10".
static int compare_naturally(const char *a, const char *b) {
    while (*a && *b) {
        bool a_is_digit = isdigit((unsigned char)*a), b_is_digit = isdigit((unsigned char)*b);
        if (a_is_digit && b_is_digit) {
            unsigned long left = strtoul(a, (char **)&a, 10), right = strtoul(b, (char **)&b, 10);
            if (left != right)
                return left < right ? -1 : 1;
        } else if (a_is_digit || b_is_digit) {
            return a_is_digit ? -1 : 1;
        } else if (*a++ != *b++) {
            return (unsigned char)a[-1] - (unsigned char)b[-1];
        }
    }
    return (*a != '\0') - (*b != '\0');
}

static int by_ends(const void *left, const void *right) {
    const Cable *a = left, *b = right;
    int order = compare_naturally(a->ends[0], b->ends[0]);
    order = order ? order : compare_naturally(a->ends[1], b->ends[1]);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

typedef VEC(Cable) Cables;

static Cables sorted_cables(const Draft *draft) {
    Cables cables = {0};
    size_t index;
    json_t *record;
    json_array_foreach (draft->links, index, record) {
        Cable cable = {{text_at(record, END_KEYS[0]), text_at(record, END_KEYS[1])}, record, index};
        if (cable.ends[0] && cable.ends[1])
            PUSH(draft->arena, &cables, cable);
    }
    json_array_foreach (draft->nodes, index, record)
        if (json_is_true(json_object_get(record, "cpu_port")) && text_at(record, "id"))
            PUSH(draft->arena, &cables, (Cable){{text_at(record, "id"), "sw-cpu"}, NULL, index});
    if (cables.count)
        qsort(cables.at, cables.count, sizeof(Cable), by_ends);
    return cables;
}

// p4-utils gives out the ports that are left out in sorted link order, each the lowest free one.
static void number_ports(Draft *draft) {
    Cables cables = sorted_cables(draft);
    Map taken = {0};
    EACH (cable, cables)
        for (int end = 0; end < 2; end++) {
            double port = value_number(json_object_get(cable->record, PORT_KEYS[end]), true);
            if (port >= 0 && port <= MAX_LINKS)
                ports_take(draft->arena, &taken, map_get_name(&draft->node_by_id, cable->ends[end]),
                           (int)port, 0);
        }
    int *latest_port = NEW_ARRAY(draft->arena, int, json_array_size(draft->nodes));
    EACH (cable, cables)
        for (int end = 0; end < 2; end++) {
            int node = map_get_name(&draft->node_by_id, cable->ends[end]);
            if (node < 0 || json_object_get(cable->record, PORT_KEYS[end]))
                continue;
            while (ports_user(&taken, node, ++latest_port[node]) >= 0)
                continue;
            json_object_set_new(cable->record, PORT_KEYS[end], json_integer(latest_port[node]));
        }
}

Topology *mininet_read(Arena *arena, Arena *scratch, const JsonDocument *document,
                       const json_t *value, Diagnostics *diagnostics) {
    Draft *draft = draft_of_json(scratch, document, diagnostics);
    const json_t *network = network_of(value), *entry;
    add_devices(draft, json_object_get(network, "switches"), "role", NULL);
    add_devices(draft, json_object_get(network, "routers"), "programmable", "false");
    add_devices(draft, json_object_get(network, "hosts"), "role", "host");
    if (!json_is_array(json_object_get(network, "links"))) {
        report_error(diagnostics, json_key_place(document, network, "links"),
                     "a topology with \"switches\" needs a list \"links\"");
        return NULL;
    }
    size_t index;
    json_array_foreach (json_object_get(network, "links"), index, entry)
        if (!add_link(draft, entry, json_object_get(network, "default")) ||
            !draft_check_size(draft, entry, 0))
            return NULL;
    if (network != value)
        number_ports(draft);
    return draft_finish(arena, draft);
}
