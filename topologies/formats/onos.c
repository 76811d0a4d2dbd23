// ONOS's replies to /onos/v1/devices, /links and /hosts, as one object.
#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"
#include "topologies/values.h"

static const char *const SIDES[] = {"src", "dst"};

bool onos_is(const json_t *value) {
    const json_t *links = json_object_get(value, "links");
    if (json_is_array(links) && !json_array_size(links) && json_object_size(value) == 1)
        return true;
    return json_object_get(value, "devices") || json_object_get(json_array_get(links, 0), "src");
}

bool onos_is_whole(const json_t *value) {
    return json_object_get(value, "devices") && json_object_get(value, "links") &&
           json_object_get(value, "hosts");
}

// port = number | '[' name ']' [ '(' number ')' ]
static void set_port(Draft *draft, json_t *link, int end, const json_t *point) {
    const char *port = value_text(draft->arena, json_object_get(point, "port"));
    const char *bracket = port && *port == '[' ? strrchr(port, ']') : NULL;
    if (!bracket) {
        record_set(link, PORT_KEYS[end], port);
        return;
    }
    record_set(link, PORT_NAME_KEYS[end], string_copy(draft->arena, port + 1, bracket - port - 1));
    if (bracket[1] == '(')
        record_set(link, PORT_KEYS[end],
                   string_copy(draft->arena, bracket + 2, strcspn(bracket + 2, ")")));
}

// The device's "role" is its mastership, not its place in the network.
static void add_device(Draft *draft, const json_t *device) {
    static const char *const facts[] = {"type", "mfr", "hw", "sw", "serial", "driver"};
    json_t *node = draft_node(draft, device, text_at(device, "id"));
    const json_t *annotations = json_object_get(device, "annotations");
    if (json_is_false(json_object_get(device, "available")))
        record_set(node, "down", "true");
    record_set(node, "x", text_at(annotations, "gridX"));
    record_set(node, "y", text_at(annotations, "gridY"));
    record_inherit(node, annotations);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        record_set(node, facts[i], text_at(device, facts[i]));
}

static void add_link(Draft *draft, const json_t *entry, bool declares_ends) {
    const json_t *points[] = {json_object_get(entry, SIDES[0]), json_object_get(entry, SIDES[1])};
    const char *ids[] = {text_at(points[0], "device"), text_at(points[1], "device")};
    json_t *link = draft_link(draft, entry, ids[0], ids[1]);
    for (int end = 0; end < 2; end++) {
        set_port(draft, link, end, points[end]);
        if (declares_ends && ids[end])
            draft_mention(draft, entry, ids[end]);
    }
    const char *state = text_at(entry, "state");
    if (state && !string_equal(state, "ACTIVE"))
        record_set(link, "down", "true");
    record_inherit(link, json_object_get(entry, "annotations"));
}

static void attach(Draft *draft, const char *host, const json_t *location) {
    set_port(draft, draft_link(draft, location, host, text_at(location, "elementId")), 1, location);
}

static void add_host(Draft *draft, const json_t *host) {
    const char *id = text_at(host, "id");
    record_set(draft_node(draft, host, id), "role", "host");
    size_t index;
    const json_t *location;
    json_array_foreach (json_object_get(host, "locations"), index, location)
        attach(draft, id, location);
    if (json_object_get(host, "location")) // before ONOS 1.11
        attach(draft, id, json_object_get(host, "location"));
}

Topology *onos_read(Arena *arena, Arena *scratch, const JsonDocument *document, const json_t *value,
                    Diagnostics *diagnostics) {
    Draft *draft = draft_of_json(scratch, document, diagnostics);
    draft->is_directed = draft->is_discovered = true;
    if (!draft_check_list(draft, value, "devices") || !draft_check_list(draft, value, "links") ||
        !draft_check_list(draft, value, "hosts"))
        return NULL;
    const json_t *devices = json_object_get(value, "devices"), *item;
    if (!json_object_get(value, "links") && json_array_size(devices)) {
        report_error(diagnostics, draft_place(draft, NULL),
                     "this has ONOS's devices but not its links; save the replies to /devices, "
                     "/links and /hosts in one file");
        return NULL;
    }
    size_t index;
    json_array_foreach (devices, index, item)
        add_device(draft, item);
    json_array_foreach (json_object_get(value, "links"), index, item)
        add_link(draft, item, !devices);
    json_array_foreach (json_object_get(value, "hosts"), index, item)
        add_host(draft, item);
    return draft_finish(arena, draft);
}
