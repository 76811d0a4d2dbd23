// "inventory" and "switches": what the job says about switches, over what the topology says.
#include "job/read/switches.h"

#include "job/read/previous.h"
#include "topologies/inventory.h"
#include "topologies/nodes.h"

static void add_names(Arena *arena, Strings *names, const Resources *resources) {
    EACH (resource, *resources)
        PUSH(arena, names, resource->name);
}

static bool read_inventory(const Reader *reader, Topology *topology) {
    Field field = field_top(reader, "inventory");
    if (!field.value)
        return true;
    Resources common = {0};
    const Source *source = field_file(reader, field);
    if (!source || !field_resources(reader, field_top(reader, "capacity"), &common))
        return false;
    // The first spelling of a resource counts, and markers take theirs from the capacity.
    Strings resources = {0};
    add_names(reader->arena, &resources, &common);
    EACH (segment, reader->job->segments)
        add_names(reader->arena, &resources, &segment->needs);
    return inventory_apply(reader->arena, topology, source, resources, reader->diagnostics);
}

static bool read_setting(const Reader *reader, Topology *topology, Field field) {
    static const char *const keys[] = {"capacity", "role",    "programmable", "has_hosts",
                                       "passive",  "outside", "down",         NULL};
    const JsonDocument *document = reader->job->document;
    if (!field_object(reader, field, keys))
        return false;
    // Here "*" also takes in the switches that run no P4, so that a setting can change that.
    Field selector = string_equal(field.key, "*") ? (Field){.key = "id:*"} : field;
    Ints nodes = {0};
    if (!select_by_key(reader, selector, &nodes))
        return false;
    EACH (node, nodes) {
        Fault fault = node_describe(reader->arena, &topology->nodes.at[*node], field.value, false);
        if (fault.message)
            return FAIL(reader->diagnostics, json_key_place(document, fault.owner, fault.key), "%s",
                        fault.message);
    }
    return true;
}

static bool read_settings(const Reader *reader, Topology *topology) {
    Field field = field_top(reader, "switches");
    if (field.value && !json_is_object(field.value))
        return field_mismatch(reader, field,
                              "an object such as {\"role:edge\": {\"capacity\": {\"stage\": 4}}}");
    const char *selector;
    json_t *settings;
    json_object_foreach (field.value, selector, settings)
        if (!read_setting(reader, topology, (Field){settings, field.value, selector}))
            return false;
    return true;
}

bool read_switches(const Reader *reader, Topology *topology) {
    reader->job->topology = topology;
    if (!read_inventory(reader, topology) || !read_settings(reader, topology))
        return false;
    reader->job->topology = topology =
        topology_settle(reader->arena, topology, reader->diagnostics);
    return topology ? read_previous(reader, topology)
                    : field_blame(reader, field_top(reader, "topology"));
}
