#include "topologies/records.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "topologies/directions.h"
#include "topologies/ports.h"

static const double MAX_COST = 1e15;
static const char *const PORT_KEYS[] = {"source_port", "target_port"};

// An end of a link is a switch's index, or this.
enum { HOST = -1 };

typedef struct {
    Arena *arena, *scratch;
    const Records *records;
    Diagnostics *diagnostics;
    Topology *topology;
    Map record_by_id;
    Map node_by_loose_role, known_roles;
    int *node_of_record; // a switch's index, or HOST
    VEC(Link) arcs;      // one for each link record
    Map taken_ports;
} Builder;

static Place locate(const Builder *builder, const json_t *record, const char *key) {
    return builder->records->locate(builder->records->input, record, key);
}

#define REFUSE(builder, record, key, ...)                                                          \
    FAIL((builder)->diagnostics, locate(builder, record, key), __VA_ARGS__)

// The attribute in any letter case, or NULL if it is missing or null.
static json_t *attribute(const json_t *record, const char *name) {
    json_t *found = NULL, *value;
    const char *key;
    json_object_foreach ((json_t *)record, key, value)
        if (!strcasecmp(key, name) && (!found || string_equal(key, name)))
            found = value;
    return json_is_null(found) ? NULL : found;
}

// NULL unless the value is a number or a string that is not empty.
static const char *as_text(Builder *builder, const json_t *value) {
    if (json_is_integer(value))
        return string_format(builder->scratch, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return string_format(builder->scratch, "%.15g", json_real_value(value));
    return json_string_length(value) ? json_string_value(value) : NULL;
}

static const char *kept_text(Builder *builder, const json_t *value) {
    const char *text = as_text(builder, value);
    return text ? string_copy(builder->arena, text, strlen(text)) : NULL;
}

// NaN unless the value is a number.
static double as_number(const json_t *value, bool may_be_text) {
    if (json_is_number(value))
        return json_number_value(value);
    if (!may_be_text || !json_string_length(value))
        return NAN;
    char *end;
    double number = strtod(json_string_value(value), &end);
    return *end ? NAN : number;
}

static bool says(const json_t *record, const char *name, const char *word) {
    const char *text = json_string_value(attribute(record, name));
    return text && !strcasecmp(text, word);
}

static void read_position(const json_t *record, Node *node) {
    static const char *const names[][2] = {
        {"longitude", "latitude"}, {"lon", "lat"}, {"x", "y"}, {"graphics_x", "graphics_y"}};
    const json_t *pair = attribute(record, "pos");
    double x = as_number(json_array_get(pair, 0), true);
    double y = as_number(json_array_get(pair, 1), true);
    for (size_t i = 0; i < COUNT_OF(names) && !isfinite(x + y); i++) {
        x = as_number(attribute(record, names[i][0]), true);
        y = as_number(attribute(record, names[i][1]), true);
    }
    node->has_position = isfinite(x + y);
    node->x = node->has_position ? x : 0;
    node->y = node->has_position ? y : 0;
}

static bool add_capacity(Builder *builder, const json_t *owner, const char *key, const char *name,
                         Node *node) {
    double amount = as_number(json_object_get(owner, key), builder->records->numbers_are_text);
    const char *fault = resources_amount_fault(builder->scratch, name, amount);
    if (!fault && resources_find(&node->capacity, name))
        fault = string_format(builder->scratch, "'%s' is given twice", name);
    if (fault)
        return REFUSE(builder, owner, key, "in the capacity of '%s', %s", node->id, fault);
    resources_add(builder->arena, &node->capacity, string_copy(builder->arena, name, strlen(name)),
                  amount);
    return true;
}

// Formats without nesting write {"capacity": {"stage": 5}} as capacity_stage or capacity.stage.
static bool read_capacity(Builder *builder, const json_t *record, Node *node) {
    json_t *amounts = attribute(record, "capacity"), *value;
    if (amounts && !json_is_object(amounts))
        return REFUSE(builder, record, "capacity",
                      "the capacity of '%s' must name its resources, as in %s", node->id,
                      builder->records->numbers_are_text ? "an attribute 'capacity_stage'"
                                                         : "{\"stage\": 5}");
    const char *key;
    json_object_foreach (amounts, key, value)
        if (!add_capacity(builder, amounts, key, key, node))
            return false;
    size_t length = strlen("capacity_");
    json_object_foreach ((json_t *)record, key, value) {
        bool is_flat =
            !strncasecmp(key, "capacity_", length) || !strncasecmp(key, "capacity.", length);
        if (is_flat && !json_is_null(value) &&
            !add_capacity(builder, record, key, key + length, node))
            return false;
    }
    return true;
}

// "role:edge" would pass over a switch whose role was typed as "Edge " without a word.
static void warn_of_lookalike_role(Builder *builder, const json_t *record, const char *role) {
    int node = (int)builder->topology->nodes.count;
    if (map_intern_name(builder->scratch, &builder->known_roles, role, node) != node)
        return;
    Text loose = {.arena = builder->scratch};
    for (const char *at = role; *at; at++)
        if (*at != ' ' && *at != '.')
            text_printf(&loose, "%c", tolower((unsigned char)*at));
    int first =
        map_intern_name(builder->scratch, &builder->node_by_loose_role, text_string(&loose), node);
    if (first != node)
        report_warning(builder->diagnostics, locate(builder, record, "role"),
                       "'%s' and '%s' are different roles; spell them alike if they are one",
                       builder->topology->nodes.at[first].role, role);
}

static bool read_switch(Builder *builder, const json_t *record, const char *id) {
    const json_t *role = attribute(record, "role"), *label = attribute(record, "label");
    if (role && !json_is_string(role) && !json_is_number(role))
        return REFUSE(builder, record, "role", "the role of '%s' must be a string", id);
    Node node = {
        .id = id,
        .role = kept_text(builder, role),
        .label = kept_text(builder, label ? label : attribute(record, "name")),
        .has_hosts = json_is_true(attribute(record, "has_hosts")),
    };
    node.is_passive = node.is_legacy = json_is_false(attribute(record, "programmable"));
    if (node.role)
        warn_of_lookalike_role(builder, record, node.role);
    read_position(record, &node);
    if (!read_capacity(builder, record, &node))
        return false;
    Topology *topology = builder->topology;
    map_intern_name(builder->arena, &topology->node_by_id, id, (int)topology->nodes.count);
    PUSH(builder->arena, &topology->nodes, node);
    return true;
}

static bool read_node(Builder *builder, const json_t *record, int index) {
    const char *id = kept_text(builder, attribute(record, "id"));
    if (!id)
        return REFUSE(builder, record, "id", "a node needs an \"id\" that is a string or a number");
    int first = map_intern_name(builder->scratch, &builder->record_by_id, id, index);
    if (first != index) {
        report_error(builder->diagnostics, locate(builder, record, "id"),
                     "two nodes have the id '%s'", id);
        report_note(builder->diagnostics,
                    locate(builder, json_array_get(builder->records->nodes, first), "id"),
                    "the first is here");
        return false;
    }
    bool is_host = says(record, "role", "host") || says(record, "type", "host");
    builder->node_of_record[index] = is_host ? HOST : (int)builder->topology->nodes.count;
    builder->topology->host_count += is_host;
    return is_host || read_switch(builder, record, id);
}

static bool read_end(Builder *builder, const json_t *record, int end, Link *link) {
    const char *key = END_KEYS[end], *id = as_text(builder, attribute(record, key));
    if (!id)
        return REFUSE(builder, record, key, "a link needs a \"%s\" that is a node's id", key);
    int declared = map_get_name(&builder->record_by_id, id);
    if (declared < 0)
        return REFUSE(builder, record, key, "the link's %s '%s' is not a declared node", key, id);
    link->ends[end] = builder->node_of_record[declared];
    link->ports[end] = NO_PORT;
    const json_t *given = attribute(record, PORT_KEYS[end]);
    if (!given || link->ends[end] == HOST)
        return true;
    double port = as_number(given, true);
    if (!(port >= 0 && port <= INT_MAX && port == floor(port)))
        return REFUSE(builder, record, PORT_KEYS[end], "\"%s\" must be a whole number from 0 to %d",
                      PORT_KEYS[end], INT_MAX);
    link->ports[end] = (int)port;
    return true;
}

static bool read_link(Builder *builder, const json_t *record) {
    const json_t *cost = attribute(record, "cost");
    Link link = {.cost = cost ? as_number(cost, builder->records->numbers_are_text) : 1};
    if (!read_end(builder, record, 0, &link) || !read_end(builder, record, 1, &link))
        return false;
    if (!(link.cost > 0 && link.cost <= MAX_COST))
        return REFUSE(builder, record, "cost",
                      "a link's cost must be a positive number, at most %g", MAX_COST);
    PUSH(builder->scratch, &builder->arcs, link);
    return true;
}

static const json_t *link_record(const Builder *builder, int index) {
    return json_array_get(builder->records->links, index);
}

// Planning on the wrong paths would look no different, so say when a likely metric goes unused.
static void warn_of_unused_metric(Builder *builder) {
    static const char *const names[] = {"weight", "metric"};
    EACH (arc, builder->arcs) {
        const json_t *record = link_record(builder, (int)(arc - builder->arcs.at));
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const json_t *metric = attribute(record, names[i]);
            if (!metric || as_number(metric, true) == 1 || attribute(record, "cost"))
                continue;
            report_warning(builder->diagnostics, locate(builder, record, names[i]),
                           "routing ignores \"%s\"; call it \"cost\" to route by it", names[i]);
            return;
        }
    }
}

// A record may have any attributes, so a misspelt one would otherwise pass without a word.
static void warn_of_misspelling(Builder *builder, const json_t *records, const char *name) {
    size_t index;
    json_t *record, *value;
    const char *key;
    json_array_foreach (records, index, record)
        json_object_foreach (record, key, value) {
            bool is_alike =
                !strncasecmp(key, name, 2) && abs((int)strlen(key) - (int)strlen(name)) <= 1;
            if (!is_alike || !strcasecmp(key, name) || attribute(record, name) ||
                !string_nearest(key, &name, 1))
                continue;
            report_warning(builder->diagnostics, locate(builder, record, key),
                           "\"%s\" is ignored; did you mean \"%s\"?", key, name);
            return;
        }
}

static bool take_port(Builder *builder, int index, int end, const Link *link) {
    int node = link->ends[end], port = link->ports[end], user = 2 * index + end;
    if (port == NO_PORT)
        return true;
    int first = ports_take(builder->scratch, &builder->taken_ports, node, port, user);
    if (first == user)
        return true;
    report_error(builder->diagnostics, locate(builder, link_record(builder, index), PORT_KEYS[end]),
                 "port %d of '%s' is used twice", port, builder->topology->nodes.at[node].id);
    report_note(builder->diagnostics,
                locate(builder, link_record(builder, first / 2), PORT_KEYS[first % 2]),
                "it is first used here");
    return false;
}

static bool add_link(Builder *builder, int index, Link link) {
    if (!take_port(builder, index, 0, &link) || !take_port(builder, index, 1, &link))
        return false;
    if (link.ends[0] != HOST && link.ends[1] != HOST)
        PUSH(builder->arena, &builder->topology->links, link);
    else if (link.ends[0] != link.ends[1])
        builder->topology->nodes.at[MAX(link.ends[0], link.ends[1])].has_hosts = true;
    return true;
}

static bool add_links(Builder *builder) {
    const Link *arcs = builder->arcs.at;
    int count = (int)builder->arcs.count;
    const int *way_back =
        builder->records->is_directed ? directions_pair(builder->scratch, arcs, count) : NULL;
    bool has_warned = false;
    for (int index = 0; index < count; index++) {
        Link link = arcs[index];
        if (way_back && way_back[index] >= 0) {
            if (way_back[index] < index)
                continue;
            const Link *back = &arcs[way_back[index]];
            if (back->cost != link.cost && !has_warned)
                report_warning(builder->diagnostics,
                               locate(builder, link_record(builder, index), "cost"),
                               "this link costs %g one way and %g the other; every such link is "
                               "routed at its lower cost both ways",
                               link.cost, back->cost);
            has_warned |= back->cost != link.cost;
            link.cost = MIN(link.cost, back->cost);
            for (int end = 0; end < 2; end++)
                link.ports[end] = MAX(link.ports[end], back->ports[1 - end]);
        }
        if (!add_link(builder, index, link))
            return false;
    }
    return true;
}

static bool build(Builder *builder) {
    const Records *records = builder->records;
    if (json_array_size(records->nodes) > MAX_SWITCHES ||
        json_array_size(records->links) > MAX_LINKS)
        return REFUSE(builder, records->nodes, NULL,
                      "the topology is past the limit of %d nodes and %d links", MAX_SWITCHES,
                      MAX_LINKS);
    builder->node_of_record = NEW_ARRAY(builder->scratch, int, json_array_size(records->nodes));
    size_t index;
    const json_t *record;
    json_array_foreach (records->nodes, index, record)
        if (!read_node(builder, record, (int)index))
            return false;
    json_array_foreach (records->links, index, record)
        if (!read_link(builder, record))
            return false;
    if (!builder->topology->nodes.count)
        return REFUSE(builder, records->nodes, NULL, "the topology is empty: it has no switches");
    if (!add_links(builder))
        return false;
    warn_of_unused_metric(builder);
    warn_of_misspelling(builder, records->nodes, "capacity");
    warn_of_misspelling(builder, records->links, "cost");
    for (int end = 0; end < 2; end++)
        warn_of_misspelling(builder, records->links, PORT_KEYS[end]);
    ports_assign(builder->scratch, builder->topology, &builder->taken_ports);
    return true;
}

Topology *records_to_topology(Arena *arena, const Records *records, Diagnostics *diagnostics) {
    Builder builder = {arena, arena_child(arena), records, diagnostics,
                       .topology = NEW(arena, Topology)};
    bool succeeded = build(&builder);
    arena_destroy(builder.scratch);
    return succeeded ? builder.topology : NULL;
}
