// NetworkX's node-link JSON.
#include "topologies/formats/formats.h"
#include "topologies/records.h"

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

Topology *topology_from_json(Arena *arena, const JsonDocument *document, const json_t *value,
                             Diagnostics *diagnostics) {
    const char *links_key = json_object_get(value, "edges") ? "edges" : "links";
    if (json_object_get(value, "edges") && json_object_get(value, "links")) {
        report_error(diagnostics, json_key_place(document, value, "edges"),
                     "a topology has \"links\" or \"edges\", not both");
        return NULL;
    }
    if (!check_list(document, value, "nodes", diagnostics) ||
        !check_list(document, value, links_key, diagnostics))
        return NULL;
    Records records = {
        .nodes = json_object_get(value, "nodes"),
        .links = json_object_get(value, links_key),
        .is_directed = json_is_true(json_object_get(value, "directed")),
        .locate = locate,
        .input = document,
    };
    return records_to_topology(arena, &records, diagnostics);
}

Topology *node_link_read(Arena *arena, Arena *scratch, const Source *source,
                         Diagnostics *diagnostics) {
    const JsonDocument *document = json_document_parse(scratch, source, diagnostics);
    return document ? topology_from_json(arena, document, document->root, diagnostics) : NULL;
}

static json_t *node_to_json(const Node *node) {
    json_t *capacity = node->capacity.count ? json_object() : NULL;
    EACH (resource, node->capacity)
        json_object_set_new(capacity, resource->name, number_to_json(resource->amount));
    json_t *position = node->has_position ? json_pack("[ff]", node->x, node->y) : NULL;
    return json_pack("{ss ss* ss* so* so* so* so*}", "id", node->id, "label", node->label, "role",
                     node->role, "capacity", capacity, "pos", position, "has_hosts",
                     node->has_hosts ? json_true() : NULL, "programmable",
                     node->is_legacy ? json_false() : NULL);
}

static json_t *link_to_json(const Topology *topology, const Link *link) {
    const Node *nodes = topology->nodes.at;
    return json_pack("{ss ss si si so*}", "source", nodes[link->ends[0]].id, "target",
                     nodes[link->ends[1]].id, "source_port", link->ports[0], "target_port",
                     link->ports[1], "cost", link->cost == 1 ? NULL : number_to_json(link->cost));
}

json_t *topology_to_json(Arena *arena, const Topology *topology) {
    json_t *nodes = json_array(), *links = json_array();
    EACH (node, topology->nodes)
        json_array_append_new(nodes, node_to_json(node));
    EACH (link, topology->links)
        json_array_append_new(links, link_to_json(topology, link));
    return json_owned_by(arena, json_pack("{sb sb so so}", "directed", false, "multigraph", true,
                                          "nodes", nodes, "links", links));
}
