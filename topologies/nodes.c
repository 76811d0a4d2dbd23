#include "topologies/nodes.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "topologies/values.h"

typedef struct {
    const char *name;
    size_t offset; // of a bool in Node
    bool is_inverted;
} Flag;

// A later row overrides an earlier one. The first two are the Topology Zoo's.
static const Flag FLAGS[] = {
    {"hyperedge", offsetof(Node, is_passive), false},
    {"internal", offsetof(Node, is_outside), true},
    {"passive", offsetof(Node, is_passive), false},
    {"outside", offsetof(Node, is_outside), false},
    {"down", offsetof(Node, is_down), false},
    {"has_hosts", offsetof(Node, has_hosts), false},
    {"programmable", offsetof(Node, is_legacy), true},
};

static const char *const POSITION_KEYS[][2] = {
    {"longitude", "latitude"}, {"lon", "lat"}, {"x", "y"}, {"graphics_x", "graphics_y"}};

DeviceKind device_kind(const char *role) {
    static const char *const management[] = {"management", "oob-switch", "oob-server"};
    for (size_t i = 0; role && i < COUNT_OF(management); i++)
        if (!strcasecmp(role, management[i]))
            return DEVICE_MANAGEMENT;
    return role && !strcasecmp(role, "host") ? DEVICE_HOST : DEVICE_SWITCH;
}

const char *roles_add(Roles *roles, const char *role) {
    int next = (int)roles->names.count;
    if (!role || map_intern_name(roles->arena, &roles->seen, role, next) != next)
        return NULL;
    PUSH(roles->arena, &roles->names, role);
    Text loose = {.arena = roles->arena};
    for (const char *at = string_lower(roles->arena, role); *at; at++)
        text_append_bytes(&loose, at, *at != ' ' && (*at != '.' || at[1]));
    int first =
        map_intern_name(roles->arena, &roles->index_by_loose_name, text_string(&loose), next);
    if (first == next)
        return NULL;
    return string_format(
        roles->arena, "the roles '%s' and '%s' look like one; spell them alike, or further apart",
        roles->names.at[first], role);
}

static const Flag *find_flag(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        if (!strcasecmp(FLAGS[i].name, name))
            return &FLAGS[i];
    return NULL;
}

bool attribute_is_flag(const char *name) {
    return find_flag(name) != NULL;
}

const char *capacity_resource(const char *key) {
    size_t length = strlen("capacity");
    bool is_flat =
        !strncasecmp(key, "capacity", length) && key[length] && strchr("_.- ", key[length]);
    return is_flat ? key + length + 1 : NULL;
}

typedef struct {
    Arena *arena;
    Node *node;
    const json_t *record;
    bool numbers_are_text;
    Resources stated;
    Fault fault;
} Description;

#define REFUSE(description, owner, key, ...)                                                       \
    ((description)->fault = (Fault){string_format((description)->arena, __VA_ARGS__), owner, key}, \
     false)

static const char *kept_text(Arena *arena, const json_t *value) {
    const char *text = value_text(arena, value);
    return text ? string_copy(arena, text, strlen(text)) : NULL;
}

static bool read_names(Description *description) {
    Node *node = description->node;
    const json_t *record = description->record, *role = value_of(record, "role");
    if (role && !json_is_string(role) && !json_is_number(role))
        return REFUSE(description, record, "role", "the role of '%s' must be a string", node->id);
    if (role)
        node->role = kept_text(description->arena, role);
    const json_t *label = value_of(record, "label");
    if (label || !node->label)
        node->label = kept_text(description->arena, label ? label : value_of(record, "name"));
    return true;
}

static bool read_flags(Description *description) {
    Node *node = description->node;
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        const json_t *value = value_of(description->record, flag->name);
        if (!value)
            continue;
        Truth truth = text_truth(value_text(description->arena, value));
        if (truth == TRUTH_UNCLEAR)
            return REFUSE(description, description->record, flag->name,
                          "\"%s\" of '%s' must be true or false%s", flag->name, node->id,
                          value_aside(description->arena, value));
        bool was_legacy = node->is_legacy;
        *(bool *)((char *)node + flag->offset) = truth != flag->is_inverted;
        if (was_legacy || node->is_legacy)
            node->is_passive = node->is_legacy;
    }
    return true;
}

// "pos" is a list, or Graphviz's "x,y".
static void read_pair(const json_t *pair, double *x, double *y) {
    *x = value_number(json_array_get(pair, 0), true);
    *y = value_number(json_array_get(pair, 1), true);
    if (!json_is_string(pair))
        return;
    char *comma;
    *x = strtod(json_string_value(pair), &comma);
    if (*comma == ',')
        *y = strtod(comma + 1, NULL);
}

static void read_position(const json_t *record, Node *node) {
    double x, y;
    read_pair(value_of(record, "pos"), &x, &y);
    for (size_t i = 0; i < COUNT_OF(POSITION_KEYS) && !isfinite(x + y); i++) {
        x = value_number(value_of(record, POSITION_KEYS[i][0]), true);
        y = value_number(value_of(record, POSITION_KEYS[i][1]), true);
    }
    if (!isfinite(x + y))
        return;
    node->has_position = true;
    node->x = x;
    node->y = y;
}

static bool add_capacity(Description *description, const json_t *owner, const char *key,
                         const char *name) {
    Arena *arena = description->arena;
    Node *node = description->node;
    const json_t *value = json_object_get(owner, key);
    double amount = value_number(value, description->numbers_are_text);
    const char *fault = resources_amount_fault(arena, name, amount);
    if (fault)
        return REFUSE(description, owner, key, "in the capacity of '%s', %s%s", node->id, fault,
                      description->numbers_are_text ? value_aside(arena, value) : "");
    if (resources_find(&description->stated, name))
        return REFUSE(description, owner, key, "the capacity of '%s' gives '%s' twice", node->id,
                      name);
    PUSH(arena, &description->stated, (Resource){name, amount});
    Resource *earlier = resources_find(&node->capacity, name);
    if (earlier)
        earlier->amount = amount;
    else
        PUSH(arena, &node->capacity, (Resource){string_copy(arena, name, strlen(name)), amount});
    return true;
}

static bool read_capacity(Description *description) {
    const json_t *record = description->record;
    json_t *amounts = value_of(record, "capacity"), *value;
    if (amounts && !json_is_object(amounts))
        return REFUSE(
            description, record, "capacity",
            "the capacity of '%s' must name its resources, as in %s", description->node->id,
            description->numbers_are_text ? "an attribute 'capacity_stage'" : "{\"stage\": 5}");
    const char *key;
    json_object_foreach (amounts, key, value)
        if (!add_capacity(description, amounts, key, key))
            return false;
    json_object_foreach ((json_t *)record, key, value)
        if (capacity_resource(key) && !json_is_null(value) &&
            !add_capacity(description, record, key, capacity_resource(key)))
            return false;
    return true;
}

// A list, or numbers with spaces between them.
static bool read_host_ports(Description *description) {
    const json_t *ports = value_of(description->record, "host_ports"), *item;
    Text words = {.arena = description->arena};
    size_t index;
    json_array_foreach (ports, index, item)
        text_printf(&words, "%.15g ", value_number(item, false));
    const char *at = value_text(description->arena, ports);
    for (at = at ? at : text_string(&words); *(at += strspn(at, " "));) {
        char *end;
        long port = strtol(at, &end, 10);
        if (end == at || port < 0 || port > INT_MAX)
            return REFUSE(description, description->record, "host_ports",
                          "the \"host_ports\" of '%s' must be whole numbers from 0",
                          description->node->id);
        PUSH(description->arena, &description->node->host_ports, (int)port);
        description->node->has_hosts = true;
        at = end;
    }
    return true;
}

static bool has_meaning(const char *key) {
    static const char *const keys[] = {"id", "role", "label", "capacity", "pos", "host_ports"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!strcasecmp(key, keys[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(POSITION_KEYS); i++)
        if (!strcasecmp(key, POSITION_KEYS[i][0]) || !strcasecmp(key, POSITION_KEYS[i][1]))
            return true;
    return capacity_resource(key) || attribute_is_flag(key);
}

static NodeAttribute *find_attribute(const Node *node, const char *name) {
    EACH (attribute, node->attributes)
        if (!strcasecmp(attribute->name, name))
            return attribute;
    return NULL;
}

static void keep_other_attributes(Arena *arena, const json_t *record, Node *node) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value) {
        const char *text = !*key || has_meaning(key) ? NULL : kept_text(arena, value);
        if (!text || (!strcasecmp(key, "name") && node->label && string_equal(text, node->label)))
            continue;
        NodeAttribute *earlier = find_attribute(node, key);
        if (earlier)
            earlier->value = text;
        else
            PUSH(arena, &node->attributes,
                 (NodeAttribute){string_copy(arena, key, strlen(key)), text});
    }
}

static bool describe(Description *description) {
    const json_t *record = description->record;
    Node *node = description->node;
    if (json_object_size(record) + json_object_size(value_of(record, "capacity")) > MAX_ATTRIBUTES)
        return REFUSE(description, record, NULL, "'%s' is past the limit of %d attributes",
                      node->id, MAX_ATTRIBUTES);
    if (!read_names(description) || !read_flags(description) || !read_capacity(description) ||
        !read_host_ports(description))
        return false;
    read_position(record, node);
    keep_other_attributes(description->arena, record, node);
    return true;
}

Fault node_describe(Arena *arena, Node *node, const json_t *record, bool numbers_are_text) {
    Description description = {arena, node, record, .numbers_are_text = numbers_are_text};
    return describe(&description) ? (Fault){0} : description.fault;
}

const char *node_attribute(Arena *arena, const Node *node, const char *name) {
    const NodeAttribute *attribute = find_attribute(node, name);
    if (attribute)
        return attribute->value;
    if (!strcasecmp(name, "id"))
        return node->id;
    if (!strcasecmp(name, "role"))
        return node->role;
    if (!strcasecmp(name, "label") || !strcasecmp(name, "name"))
        return node->label;
    const Flag *flag = find_flag(name);
    if (flag)
        return *(const bool *)((const char *)node + flag->offset) != flag->is_inverted ? "true"
                                                                                       : "false";
    const char *resource = capacity_resource(name);
    const Resource *stated = resource ? resources_find(&node->capacity, resource) : NULL;
    return stated ? string_format(arena, "%.15g", stated->amount) : NULL;
}
