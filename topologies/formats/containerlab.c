// containerlab's topology definition files.
#include <ctype.h>
#include <strings.h>

#include "topologies/formats/draft.h"
#include "topologies/formats/formats.h"
#include "topologies/formats/yaml.h"
#include "topologies/values.h"

// The kinds that are containers of any software, not network systems.
static const char *const GENERAL_KINDS[] = {"linux",      "ext-container", "k8s-kind",
                                            "generic_vm", "host",          NULL};
static const char *const BRIDGE_KINDS[] = {"bridge", "ovs-bridge", NULL};
// What shows that such a container is a switch, in its image and in its name or group.
static const char *const SWITCH_IMAGES[] = {"bmv2",        "p4",   "stratum", "frr",  "quagga",
                                            "openvswitch", "bird", "sonic",   "vyos", NULL};
static const char *const SWITCH_NAMES[] = {"switch", "router", "leaf", "spine", NULL};
static const char *const HOST_NAMES[] = {"host", "client", "server", NULL};

// Ends that are not among the nodes: the lab's own machine, and what lies beyond it.
static const struct {
    const char *name, *role;
} OUTER_ENDS[] = {
    {"host", "host"},  {"macvlan", "host"},      {"mgmt-net", "management"},
    {"vxlan", "host"}, {"vxlan-stitch", "host"},
};

static bool is_among(const char *text, const char *const *words) {
    while (text && *words && strcasecmp(text, *words) != 0)
        words++;
    return text && *words;
}

static bool mentions(const char *text, const char *const *words) {
    while (text && *words && !strcasestr(text, *words))
        words++;
    return text && *words;
}

// A node inherits from its group, its kind and the defaults, in that order.
enum { OWN, GROUP, KIND, DEFAULTS, LAYER_COUNT };

typedef struct {
    const json_t *at[LAYER_COUNT];
} Layers;

static const char *setting(const Layers *layers, const char *key) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (text_at(layers->at[layer], key))
            return text_at(layers->at[layer], key);
    return NULL;
}

static Layers layers_of(const json_t *lab, const json_t *node) {
    Layers layers = {{[OWN] = node, [DEFAULTS] = json_object_get(lab, "defaults")}};
    const json_t *groups = json_object_get(lab, "groups"), *kinds = json_object_get(lab, "kinds");
    layers.at[GROUP] = json_object_get(groups, setting(&layers, "group"));
    layers.at[KIND] = json_object_get(kinds, setting(&layers, "kind"));
    // The kind may name the group, as the group may name the kind.
    layers.at[GROUP] = json_object_get(groups, setting(&layers, "group"));
    return layers;
}

static bool has_role_label(const Layers *layers) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (value_of(json_object_get(layers->at[layer], "labels"), "role"))
            return true;
    return false;
}

static bool is_named_as_host(const char *name, const Layers *layers) {
    return mentions(name, HOST_NAMES) || mentions(setting(layers, "group"), HOST_NAMES);
}

static bool looks_like_host(const char *name, const Layers *layers) {
    return is_among(setting(layers, "kind"), GENERAL_KINDS) &&
           (is_named_as_host(name, layers) ||
            !(mentions(setting(layers, "image"), SWITCH_IMAGES) || mentions(name, SWITCH_NAMES) ||
              mentions(setting(layers, "group"), SWITCH_NAMES)));
}

static bool add_node(Draft *draft, const json_t *lab, const char *name, const json_t *entry) {
    static const char *const facts[] = {"kind", "type", "image", "group"};
    Layers layers = layers_of(lab, entry);
    const char *kind = setting(&layers, "kind");
    for (const char *at = kind; at && *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '-')
            return DRAFT_FAIL(draft, entry, "'%s' is not a kind of node", kind);
    json_t *node = draft_node(draft, entry, name);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        record_inherit(node, json_object_get(layers.at[layer], "labels"));
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        record_set(node, facts[i], setting(&layers, facts[i]));
    if (!draft_check_size(draft, entry, json_object_size(node)))
        return false;
    if (has_role_label(&layers))
        return true;
    record_set(node, "role", looks_like_host(name, &layers) ? "host" : setting(&layers, "group"));
    if (is_among(kind, BRIDGE_KINDS) && !json_object_get(node, "programmable"))
        record_set(node, "passive", "true");
    return true;
}

static void declare_if_outer(Draft *draft, const json_t *origin, const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(OUTER_ENDS); i++)
        if (string_equal(name, OUTER_ENDS[i].name) && !draft_find(draft, name))
            record_set(draft_node(draft, origin, name), "role", OUTER_ENDS[i].role);
}

// endpoint = "node:interface" | { node, interface }
static void set_end(Draft *draft, json_t *link, int end, const json_t *endpoint) {
    const char *node = text_at(endpoint, "node"), *port = text_at(endpoint, "interface");
    if (json_is_string(endpoint)) {
        const char *text = json_string_value(endpoint);
        size_t length = strcspn(text, ":");
        node = string_copy(draft->arena, text, length);
        port = text[length] ? text + length + 1 : NULL;
    }
    declare_if_outer(draft, endpoint, node);
    record_set(link, END_KEYS[end], node);
    record_set(link, PORT_NAME_KEYS[end], port);
}

// A link has two "endpoints", or one "endpoint" and a type that says what lies beyond it.
static bool add_link(Draft *draft, const json_t *entry) {
    const json_t *pair = json_object_get(entry, "endpoints");
    const json_t *single = json_object_get(entry, "endpoint");
    const char *type = text_at(entry, "type");
    if (type && string_equal(type, "dummy"))
        return true;
    if (json_array_size(pair) != 2 && !(single && type))
        return DRAFT_FAIL(draft, entry, "a link needs two \"endpoints\"");
    json_t *link = draft_link(draft, entry, NULL, NULL);
    set_end(draft, link, 0, single ? single : json_array_get(pair, 0));
    set_end(draft, link, 1, single ? json_object_get(entry, "type") : json_array_get(pair, 1));
    record_inherit(link, json_object_get(entry, "labels"));
    return draft_check_size(draft, entry, json_object_size(link));
}

// Only a guess makes a container a host, and a wrong one would cut the paths through it.
static bool check_hosts(const Draft *draft, const json_t *lab) {
    int *degrees = NEW_ARRAY(draft->arena, int, json_array_size(draft->nodes));
    size_t index;
    const json_t *link;
    json_array_foreach (draft->links, index, link)
        for (int end = 0; end < 2; end++) {
            const char *id = text_at(link, END_KEYS[end]);
            const json_t *entry = json_object_get(json_object_get(lab, "nodes"), id);
            if (!entry || ++degrees[map_get_name(&draft->node_by_id, id)] != 2)
                continue;
            Layers layers = layers_of(lab, entry);
            if (!has_role_label(&layers) && !is_named_as_host(id, &layers) &&
                looks_like_host(id, &layers))
                return DRAFT_FAIL(draft, entry,
                                  "'%s' has several links, and may be a host or a switch; say "
                                  "which with the label 'role: host' or 'role: switch'",
                                  id);
        }
    return true;
}

static Place locate(const void *document, const void *value) {
    return yaml_place(document, value);
}

bool containerlab_is(const char *text) {
    for (const char *at = text; (at = strstr(at, "topology")); at++) {
        const char *start = at - (at > text && strchr("\"'", at[-1]));
        const char *end = at + strlen("topology") + (start < at && at[strlen("topology")]);
        while (start > text && start[-1] == ' ')
            start--;
        if ((start == text || start[-1] == '\n') && end[strspn(end, " ")] == ':')
            return strstr(end, "nodes") != NULL;
    }
    return false;
}

static bool read_lab(Draft *draft, const json_t *lab) {
    json_t *entries = json_object_get(lab, "nodes"), *entry;
    if (!json_is_object(entries))
        return DRAFT_FAIL(draft, lab, "\"topology\" needs \"nodes\", a mapping from their names");
    if (!draft_check_list(draft, lab, "links"))
        return false;
    const char *name;
    json_object_foreach (entries, name, entry)
        if (!add_node(draft, lab, name, entry))
            return false;
    size_t index;
    json_array_foreach (json_object_get(lab, "links"), index, entry)
        if (!add_link(draft, entry))
            return false;
    return check_hosts(draft, lab);
}

// A misspelt or wrongly indented "links" would otherwise give a network without any.
static bool check_keys(const Draft *draft, const json_t *root) {
    static const char *const keys[] = {"nodes", "links", "kinds", "groups", "defaults"};
    if (json_object_get(root, "links"))
        return DRAFT_FAIL(draft, json_object_get(root, "links"),
                          "\"links\" belongs under \"topology\"; indent it");
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(root, "topology"), key, value) {
        const char *nearest = string_nearest(key, keys, COUNT_OF(keys));
        if (nearest && !string_equal(nearest, key))
            return DRAFT_FAIL(draft, value, "unknown key \"%s\"; did you mean \"%s\"?", key,
                              nearest);
    }
    return true;
}

Topology *containerlab_read(Arena *arena, Arena *scratch, const Source *source,
                            Diagnostics *diagnostics) {
    Draft *draft = draft_of_text(scratch, source, diagnostics);
    const YamlDocument *document = draft ? yaml_read(scratch, source, diagnostics) : NULL;
    if (!document)
        return NULL;
    draft->locate = locate;
    draft->input = document;
    bool is_read = check_keys(draft, document->root) &&
                   read_lab(draft, json_object_get(document->root, "topology"));
    return is_read ? draft_finish(arena, draft) : NULL;
}
