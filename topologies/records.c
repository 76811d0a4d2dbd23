#include "topologies/records.h"

#include "topologies/builder.h"
#include "topologies/values.h"

static bool add_switch(Builder *builder, const json_t *record, const char *id) {
    Node node = {.id = string_copy(builder->arena, id, strlen(id))};
    Fault fault = node_describe(builder->arena, &node, record, builder->records->numbers_are_text);
    if (fault.message)
        return REFUSE(builder, fault.owner, fault.key, "%s", fault.message);
    const char *doubt = roles_add(&builder->roles, node.role);
    if (doubt)
        return REFUSE(builder, record, "role", "%s", doubt);
    Topology *topology = builder->topology;
    map_intern_name(builder->arena, &topology->node_by_id, id, (int)topology->nodes.count);
    PUSH(builder->arena, &topology->nodes, node);
    return true;
}

static DeviceKind kind_of(const json_t *record) {
    if (device_kind(json_string_value(value_of(record, "type"))) == DEVICE_HOST ||
        json_is_true(json_object_get(record, "isHost")))
        return DEVICE_HOST;
    return device_kind(json_string_value(value_of(record, "role")));
}

static bool add_node(Builder *builder, const json_t *record, int index) {
    const json_t *given = value_of(record, "id");
    const char *id = json_is_boolean(given) ? NULL : value_text(builder->scratch, given);
    if (!id)
        return REFUSE(builder, record, "id", "a node needs an \"id\" that is a string or a number");
    int first = map_intern_name(builder->scratch, &builder->record_by_id, id, index);
    if (first != index) {
        report_error(builder->diagnostics, builder_place(builder, record, "id"),
                     "two nodes have the id '%s'", id);
        report_note(builder->diagnostics,
                    builder_place(builder, json_array_get(builder->records->nodes, first), "id"),
                    "the first is here");
        return false;
    }
    Topology *topology = builder->topology;
    DeviceKind kind = kind_of(record);
    if (kind == DEVICE_SWITCH) {
        builder->node_of_record[index] = (int)topology->nodes.count;
        return check_node_keys(builder, record) && add_switch(builder, record, id);
    }
    builder->node_of_record[index] = kind == DEVICE_HOST ? HOST : MANAGEMENT;
    topology->host_count += kind == DEVICE_HOST;
    topology->management_count += kind == DEVICE_MANAGEMENT;
    return true;
}

static bool build(Builder *builder) {
    const Records *records = builder->records;
    if (!topology_fits(json_array_size(records->nodes), json_array_size(records->links), 0))
        return REFUSE(builder, records->nodes, NULL, PAST_THE_LIMIT);
    builder->node_of_record = NEW_ARRAY(builder->scratch, int, json_array_size(records->nodes));
    size_t index;
    const json_t *record;
    json_array_foreach (records->nodes, index, record)
        if (!add_node(builder, record, (int)index))
            return false;
    if ((!records->view_link && !check_link_keys(builder)) || !add_links(builder))
        return false;
    return builder->topology->nodes.count ||
           REFUSE(builder, records->nodes, NULL, "the topology is empty: it has no switches");
}

Topology *records_to_topology(Arena *arena, const Records *records, Diagnostics *diagnostics) {
    Builder builder = {arena, arena_child(arena), records, diagnostics,
                       .topology = NEW(arena, Topology)};
    builder.roles.arena = builder.scratch;
    bool succeeded = build(&builder);
    arena_destroy(builder.scratch);
    return succeeded ? builder.topology : NULL;
}
