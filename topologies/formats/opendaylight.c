// OpenDaylight's network-topology model, as RESTCONF gives it.
#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"

// The module's name is optional before a key.
static const json_t *member(const json_t *object, const char *prefixed_key) {
    const json_t *value = json_object_get(object, prefixed_key);
    return value ? value : json_object_get(object, strchr(prefixed_key, ':') + 1);
}

static const json_t *topology_list(const json_t *value) {
    const json_t *container = member(value, "network-topology:network-topology");
    return member(container ? container : value, "network-topology:topology");
}

bool opendaylight_is(const json_t *value) {
    return json_is_array(topology_list(value)) ||
           member(value, "network-topology:network-topology");
}

// OpenFlow's topology, or else the only one that has nodes. NULL is an empty network.
static bool choose(const Draft *draft, const json_t *list, const json_t **chosen) {
    size_t index, candidates = 0;
    const json_t *topology;
    json_array_foreach (list, index, topology) {
        const char *id = text_at(topology, "topology-id");
        bool is_openflow = id && string_equal(id, "flow:1");
        if (!is_openflow && !json_object_get(topology, "node"))
            continue;
        *chosen = topology;
        candidates++;
        if (is_openflow)
            return true;
    }
    return candidates <= 1 ||
           DRAFT_FAIL(draft, list, "there are %zu topologies here; save only the one to plan on",
                      candidates);
}

static LinkFields view_link(const json_t *link) {
    const json_t *source = json_object_get(link, "source");
    const json_t *target = json_object_get(link, "destination");
    return (LinkFields){
        link,
        .ends = {json_object_get(source, "source-node"), json_object_get(target, "dest-node")},
        .ports = {json_object_get(source, "source-tp"), json_object_get(target, "dest-tp")},
    };
}

Topology *opendaylight_read(Arena *arena, Arena *scratch, const JsonDocument *document,
                            const json_t *value, Diagnostics *diagnostics) {
    Draft *draft = draft_of_json(scratch, document, diagnostics);
    draft->is_directed = draft->is_discovered = true;
    const json_t *topology = NULL, *item;
    if (!choose(draft, topology_list(value), &topology) ||
        !draft_check_list(draft, topology, "node") || !draft_check_list(draft, topology, "link"))
        return NULL;
    size_t index;
    json_array_foreach (json_object_get(topology, "node"), index, item) {
        const char *id = text_at(item, "node-id");
        json_t *node = draft_node(draft, item, id);
        if (id && string_starts_with(id, "host:"))
            record_set(node, "role", "host");
    }
    draft->links = json_object_get(topology, "link");
    draft->view_link = view_link;
    return draft_finish(arena, draft);
}
