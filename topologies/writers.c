#include "topologies/writers.h"

#include "topologies/formats/draft.h"
#include "topologies/formats/references.h"
#include "topologies/values.h"

// Node-link JSON without nesting, and with the down links among the others.
typedef struct {
    json_t *nodes, *links;
} Flat;

static void flatten_node(Arena *arena, json_t *node) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(node, "capacity"), name, value)
        json_object_set(node, string_format(arena, "capacity_%s", name), value);
    json_object_set(node, "x", json_array_get(json_object_get(node, "pos"), 0));
    json_object_set(node, "y", json_array_get(json_object_get(node, "pos"), 1));
    Text ports = {.arena = arena};
    size_t index;
    json_array_foreach (json_object_get(node, "host_ports"), index, value)
        text_printf(&ports, "%s%s", index ? " " : "", value_text(arena, value));
    record_set(node, "host_ports", text_string(&ports));
    json_object_del(node, "capacity");
    json_object_del(node, "pos");
}

static Flat flatten(Arena *arena, const Topology *topology) {
    json_t *root = topology_to_json(arena, topology), *record;
    Flat flat = {json_object_get(root, "nodes"), json_object_get(root, "links")};
    size_t index;
    json_array_foreach (flat.nodes, index, record)
        flatten_node(arena, record);
    json_array_foreach (json_object_get(root, "down_links"), index, record) {
        json_object_set(record, "down", json_true());
        json_array_append(flat.links, record);
    }
    return flat;
}

static bool is_identity(const char *key, bool of_link) {
    return of_link ? string_equal(key, END_KEYS[0]) || string_equal(key, END_KEYS[1])
                   : string_equal(key, "id");
}

static void write_quoted(Text *out, const char *before, const char *text) {
    text_append(out, before);
    text_append(out, "\"");
    reference_encode(out, text);
    text_append(out, "\"");
}

static void write_dot_attributes(Text *out, json_t *record, bool of_link) {
    const char *key, *separator = " [";
    json_t *value;
    json_object_foreach (record, key, value) {
        if (is_identity(key, of_link))
            continue;
        write_quoted(out, separator, key);
        write_quoted(out, "=", value_text(out->arena, value));
        separator = ", ";
    }
    text_append(out, *separator == ',' ? "];\n" : ";\n");
}

bool topology_write_dot(Text *out, const Topology *topology,
                        Diagnostics *diagnostics __attribute__((unused))) {
    Flat flat = flatten(out->arena, topology);
    size_t index;
    json_t *record;
    text_append(out, "graph network {\n");
    json_array_foreach (flat.nodes, index, record) {
        write_quoted(out, "  ", text_at(record, "id"));
        write_dot_attributes(out, record, false);
    }
    json_array_foreach (flat.links, index, record) {
        write_quoted(out, "  ", text_at(record, END_KEYS[0]));
        write_quoted(out, " -- ", text_at(record, END_KEYS[1]));
        write_dot_attributes(out, record, true);
    }
    text_append(out, "}\n");
    return true;
}

static bool check_xml_text(const char *text, Diagnostics *diagnostics) {
    for (const char *at = text; at && *at; at++)
        if ((unsigned char)*at < ' ' && !strchr("\t\n\r", *at))
            return FAIL(diagnostics, (Place){0},
                        "GraphML cannot hold the control character in '%s'; use JSON or DOT", text);
    return true;
}

static const char *graphml_type(const char *key, const json_t *value) {
    if (string_equal(key, PORT_KEYS[0]) || string_equal(key, PORT_KEYS[1]))
        return "int";
    return json_is_number(value) ? "double" : json_is_boolean(value) ? "boolean" : "string";
}

// Declares each attribute, and numbers it in `keys`.
static bool write_keys(Text *out, json_t *records, bool of_link, Map *keys,
                       Diagnostics *diagnostics) {
    const char *domain = of_link ? "edge" : "node", *key;
    size_t index;
    json_t *record, *value;
    json_array_foreach (records, index, record)
        json_object_foreach (record, key, value) {
            if (!check_xml_text(key, diagnostics) ||
                !check_xml_text(json_string_value(value), diagnostics))
                return false;
            int next = (int)keys->count;
            if (is_identity(key, of_link) || map_intern_name(out->arena, keys, key, next) != next)
                continue;
            text_printf(out, "  <key id=\"%c%d\" for=\"%s\"", *domain, next, domain);
            write_quoted(out, " attr.name=", key);
            text_printf(out, " attr.type=\"%s\"/>\n", graphml_type(key, value));
        }
    return true;
}

static void write_element(Text *out, json_t *record, bool of_link, const Map *keys) {
    const char *tag = of_link ? "edge" : "node", *key;
    if (of_link) {
        write_quoted(out, "    <edge source=", text_at(record, END_KEYS[0]));
        write_quoted(out, " target=", text_at(record, END_KEYS[1]));
    } else {
        write_quoted(out, "    <node id=", text_at(record, "id"));
    }
    text_append(out, ">");
    json_t *value;
    json_object_foreach (record, key, value) {
        if (is_identity(key, of_link))
            continue;
        text_printf(out, "<data key=\"%c%d\">", *tag, map_get_name(keys, key));
        reference_encode(out, value_text(out->arena, value));
        text_append(out, "</data>");
    }
    text_printf(out, "</%s>\n", tag);
}

bool topology_write_graphml(Text *out, const Topology *topology, Diagnostics *diagnostics) {
    Flat flat = flatten(out->arena, topology);
    Text keys = {.arena = out->arena};
    Map node_keys = {0}, link_keys = {0};
    if (!write_keys(&keys, flat.nodes, false, &node_keys, diagnostics) ||
        !write_keys(&keys, flat.links, true, &link_keys, diagnostics))
        return false;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
                "%s  <graph edgedefault=\"undirected\">\n",
                text_string(&keys));
    size_t index;
    json_t *record;
    json_array_foreach (flat.nodes, index, record)
        write_element(out, record, false, &node_keys);
    json_array_foreach (flat.links, index, record)
        write_element(out, record, true, &link_keys);
    text_append(out, "  </graph>\n</graphml>\n");
    return true;
}
