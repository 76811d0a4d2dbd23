// NetworkX's node-link JSON.
#include <limits.h>

#include "topologies/formats/formats.h"
#include "topologies/records.h"
#include "topologies/values.h"

static Place locate(const void *document, const json_t *record, const char *key) {
    return json_key_place(document, record, key);
}

static bool check_list(const JsonDocument *document, const json_t *graph, const char *key,
                       Diagnostics *diagnostics) {
    const json_t *list = json_object_get(graph, key), *item;
    if (!json_is_array(list))
        return FAIL(diagnostics, json_key_place(document, graph, key),
                    "a node-link topology needs a list \"%s\"", key);
    size_t index;
    json_array_foreach (list, index, item)
        if (!json_is_object(item))
            return FAIL(diagnostics, json_key_place(document, graph, key),
                        "item %zu of \"%s\" must be an object", index + 1, key);
    return true;
}

// The devices that were left out when the topology was written.
static int unlisted(const json_t *value, const char *key) {
    json_int_t count = json_integer_value(json_object_get(json_object_get(value, "graph"), key));
    return count > 0 && count < INT_MAX / 2 ? (int)count : 0;
}

Topology *node_link_read(Arena *arena, Arena *scratch, const JsonDocument *document,
                         const json_t *value, Diagnostics *diagnostics) {
    const char *links_key = json_object_get(value, "edges") ? "edges" : "links";
    if (json_object_get(value, "edges") && json_object_get(value, "links")) {
        report_error(diagnostics, json_key_place(document, value, "edges"),
                     "a topology has \"links\" or \"edges\", not both");
        return NULL;
    }
    json_t *down_links = json_object_get(value, "down_links");
    if (!check_list(document, value, "nodes", diagnostics) ||
        !check_list(document, value, links_key, diagnostics) ||
        (down_links && !check_list(document, value, "down_links", diagnostics)))
        return NULL;
    json_t *links = json_owned_by(scratch, json_copy(json_object_get(value, links_key)));
    json_array_extend(links, down_links);
    Records records = {
        .nodes = json_object_get(value, "nodes"),
        .links = links,
        .down_link_count = json_array_size(down_links),
        .is_directed =
            text_truth(value_text(scratch, json_object_get(value, "directed"))) == TRUTH_TRUE,
        .is_simple = json_is_false(json_object_get(value, "multigraph")),
        .locate = locate,
        .input = document,
    };
    Topology *topology = records_to_topology(arena, &records, diagnostics);
    if (topology) {
        topology->host_count += unlisted(value, "unlisted_hosts");
        topology->management_count += unlisted(value, "unlisted_management");
    }
    return topology;
}

static void set_if(bool condition, json_t *object, const char *key, json_t *value) {
    if (condition)
        json_object_set_new(object, key, value);
    else
        json_decref(value);
}

static json_t *node_to_json(const Node *node) {
    json_t *capacity = json_object(), *host_ports = json_array();
    EACH (resource, node->capacity)
        json_object_set_new(capacity, resource->name, number_to_json(resource->amount));
    EACH (port, node->host_ports)
        json_array_append_new(host_ports, json_integer(*port));
    json_t *object =
        json_pack("{ss ss* ss*}", "id", node->id, "label", node->label, "role", node->role);
    set_if(node->capacity.count, object, "capacity", capacity);
    set_if(node->has_position, object, "pos", json_pack("[ff]", node->x, node->y));
    set_if(node->has_hosts, object, "has_hosts", json_true());
    set_if(node->host_ports.count, object, "host_ports", host_ports);
    set_if(node->is_passive, object, "passive", json_true());
    set_if(node->is_legacy, object, "programmable", json_false());
    set_if(node->is_outside, object, "outside", json_true());
    set_if(node->is_down, object, "down", json_true());
    EACH (attribute, node->attributes)
        json_object_set_new(object, attribute->name, json_string(attribute->value));
    return object;
}

static json_t *link_to_json(const Topology *topology, const Link *link) {
    const Node *nodes = topology->nodes.at;
    json_t *object =
        json_pack("{ss ss si si so*}", END_KEYS[0], nodes[link->ends[0]].id, END_KEYS[1],
                  nodes[link->ends[1]].id, PORT_KEYS[0], link->ports[0], PORT_KEYS[1],
                  link->ports[1], "cost", link->cost == 1 ? NULL : number_to_json(link->cost));
    if (link->reverse_cost)
        json_object_set_new(object, "reverse_cost", number_to_json(link->reverse_cost));
    for (int end = 0; end < 2; end++) {
        set_if(link->port_names[end], object, PORT_NAME_KEYS[end],
               json_string(link->port_names[end]));
        set_if(link->port_assigned[end], object, ASSIGNED_KEYS[end], json_true());
    }
    return object;
}

static json_t *links_to_json(const Topology *topology, const Links *links) {
    json_t *list = json_array();
    EACH (link, *links)
        json_array_append_new(list, link_to_json(topology, link));
    return list;
}

json_t *topology_to_json(Arena *arena, const Topology *topology) {
    json_t *nodes = json_array(), *graph = json_object();
    EACH (node, topology->nodes)
        json_array_append_new(nodes, node_to_json(node));
    set_if(topology->host_count, graph, "unlisted_hosts", json_integer(topology->host_count));
    set_if(topology->management_count, graph, "unlisted_management",
           json_integer(topology->management_count));
    json_t *root =
        json_pack("{sb sb so so so}", "directed", false, "multigraph", true, "graph", graph,
                  "nodes", nodes, "links", links_to_json(topology, &topology->links));
    // They stand apart so that other tools do not route over them.
    set_if(topology->down_links.count, root, "down_links",
           links_to_json(topology, &topology->down_links));
    return json_owned_by(arena, root);
}
