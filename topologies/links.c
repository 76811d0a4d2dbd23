// Link records become links: the two directions are joined, and each port is checked and numbered.
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

#include "topologies/builder.h"
#include "topologies/directions.h"
#include "topologies/junctions.h"
#include "topologies/ports.h"
#include "topologies/values.h"

static const double MAX_COST = 1e15;

// Until it has a number, a port that has only a name has a code of its own from here down.
enum { FIRST_NAME_CODE = NO_PORT - 1 };

// In the order in which they claim their ports.
typedef enum { USE_FABRIC, USE_DOWN, USE_HOST, USE_MANAGEMENT, USE_NONE } Use;

typedef struct {
    Builder *builder;
    // Both have an item for each link record.
    Link *arcs;
    Use *uses;
    int count;
    Map name_indices, taken_ports;
    Strings names;
    bool has_shared_ports;
} Wiring;

// NULL for an attribute with no meaning.
static const json_t **field_named(LinkFields *fields, const char *key) {
    for (int end = 0; end < 2; end++) {
        if (tolower((unsigned char)*key) != *END_KEYS[end])
            continue;
        if (!strcasecmp(key, END_KEYS[end]))
            return &fields->ends[end];
        if (!strcasecmp(key, PORT_KEYS[end]))
            return &fields->ports[end];
        if (!strcasecmp(key, PORT_NAME_KEYS[end]))
            return &fields->port_names[end];
        if (!strcasecmp(key, ASSIGNED_KEYS[end]))
            return &fields->assigned[end];
    }
    if (!strcasecmp(key, "cost"))
        return &fields->cost;
    if (!strcasecmp(key, "reverse_cost"))
        return &fields->reverse_cost;
    if (!strcasecmp(key, "down"))
        return &fields->down;
    for (size_t i = 0; i < COUNT_OF(STATUS_KEYS); i++)
        if (!strcasecmp(key, STATUS_KEYS[i]))
            return &fields->statuses[i];
    return NULL;
}

bool link_key_has_meaning(const char *key) {
    return field_named(&(LinkFields){0}, key) != NULL;
}

static LinkFields fields_of(const json_t *record) {
    LinkFields fields = {.record = record};
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value) {
        const json_t **field = field_named(&fields, key);
        if (field && !json_is_null(value) && (!*field || islower((unsigned char)*key)))
            *field = value;
    }
    return fields;
}

static const json_t *record_at(const Wiring *wiring, int index) {
    return json_array_get(wiring->builder->records->links, index);
}

// Switches share a few names, so each is kept once.
static int intern_name(Wiring *wiring, const char *name) {
    Builder *builder = wiring->builder;
    int next = (int)wiring->names.count;
    int index = map_intern_name(builder->scratch, &wiring->name_indices, name, next);
    if (index == next)
        PUSH(builder->scratch, &wiring->names, string_copy(builder->arena, name, strlen(name)));
    return index;
}

// "1.5" and "-1" are bad numbers, not names.
static bool is_port_name(const json_t *value) {
    const char *text = json_string_value(value);
    return text && text[strspn(text, "0123456789+-., ")];
}

// OpenFlow controllers call port 2 of "openflow:1" "openflow:1:2".
static bool is_qualified_port(const json_t *value, const json_t *id, int *port) {
    const char *text = json_string_value(value);
    size_t length = json_string_length(id);
    if (!text || !length || strncmp(text, json_string_value(id), length) != 0 ||
        text[length] != ':' || !isdigit((unsigned char)text[length + 1]))
        return false;
    *port = ports_number_in_name(text + length + 1);
    return *port != NO_PORT;
}

static bool read_port(Wiring *wiring, const LinkFields *fields, int end, Link *link) {
    Builder *builder = wiring->builder;
    const json_t *given = fields->ports[end], *name = fields->port_names[end];
    if (is_qualified_port(given, fields->ends[end], &link->ports[end]))
        return true;
    if (is_port_name(given)) {
        name = given;
        given = NULL;
    }
    if (json_string_length(name)) {
        int index = intern_name(wiring, json_string_value(name));
        link->port_names[end] = wiring->names.at[index];
        link->ports[end] = FIRST_NAME_CODE - index;
    }
    if (!given)
        return true;
    double port = value_number(given, true);
    if (!(port >= 0 && port <= INT_MAX && port == floor(port)))
        return REFUSE(builder, fields->record, PORT_KEYS[end],
                      "\"%s\" must be a whole number from 0 to %d, or a name such as \"swp1\"%s",
                      PORT_KEYS[end], INT_MAX, value_aside(builder->scratch, given));
    link->ports[end] = (int)port;
    link->port_assigned[end] =
        text_truth(value_text(builder->scratch, fields->assigned[end])) == TRUTH_TRUE;
    return true;
}

static bool read_end(Wiring *wiring, const LinkFields *fields, int end, Link *link) {
    Builder *builder = wiring->builder;
    const char *key = END_KEYS[end], *id = value_text(builder->scratch, fields->ends[end]);
    if (!id)
        return REFUSE(builder, fields->record, key, "a link needs a \"%s\" that is a node's id",
                      key);
    int declared = map_get_name(&builder->record_by_id, id);
    if (declared < 0)
        return REFUSE(builder, fields->record, key, "the link's %s '%s' is not a declared node",
                      key, id);
    link->ends[end] = builder->node_of_record[declared];
    link->ports[end] = NO_PORT;
    return link->ends[end] < 0 || read_port(wiring, fields, end, link);
}

static Use use_of(const Topology *topology, const Link *link, bool is_down) {
    int low = MIN(link->ends[0], link->ends[1]), high = MAX(link->ends[0], link->ends[1]);
    if (high < 0)
        return USE_NONE;
    if (low < 0)
        return low == HOST ? USE_HOST : USE_MANAGEMENT;
    return is_down || topology->nodes.at[low].is_down || topology->nodes.at[high].is_down
               ? USE_DOWN
               : USE_FABRIC;
}

static bool read_cost(const Builder *builder, const json_t *record, const char *key,
                      const json_t *value, double *cost) {
    if (!value)
        return true;
    *cost = value_number(value, builder->records->numbers_are_text);
    return (*cost > 0 && *cost <= MAX_COST) ||
           REFUSE(builder, record, key, "a link's %s must be a positive number, at most %g%s", key,
                  MAX_COST, value_aside(builder->scratch, value));
}

static Truth means_up(const char *status) {
    static const char *const words[][2] = {
        {"down", "up"},        {"inactive", "active"},        {"disabled", "enabled"},
        {"offline", "online"}, {"disconnected", "connected"}, {"failed", "ok"},
        {"planned", "live"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        for (Truth truth = TRUTH_FALSE; truth <= TRUTH_TRUE; truth++)
            if (!strcasecmp(status, words[i][truth]))
                return truth;
    return strcasestr(status, "down") ? TRUTH_FALSE : text_truth(status);
}

static bool read_is_down(const Builder *builder, const LinkFields *fields, bool *is_down) {
    Truth down =
        fields->down ? text_truth(value_text(builder->scratch, fields->down)) : TRUTH_FALSE;
    if (down == TRUTH_UNCLEAR)
        return REFUSE(builder, fields->record, "down", "a link's \"down\" must be true or false");
    *is_down |= down == TRUTH_TRUE;
    for (size_t i = 0; i < COUNT_OF(STATUS_KEYS); i++) {
        const char *status = value_text(builder->scratch, fields->statuses[i]);
        Truth is_up = status ? means_up(status) : TRUTH_TRUE;
        if (is_up == TRUTH_UNCLEAR && !fields->down)
            return REFUSE(builder, fields->record, STATUS_KEYS[i],
                          "a link whose %s is '%.40s' may be up or down; write one of those, or "
                          "give it a \"down\" of true or false",
                          STATUS_KEYS[i], status);
        *is_down |= is_up == TRUTH_FALSE;
    }
    return true;
}

static bool read_arc(Wiring *wiring, int index) {
    Builder *builder = wiring->builder;
    const Records *records = builder->records;
    LinkFields fields =
        (records->view_link ? records->view_link : fields_of)(record_at(wiring, index));
    Link *link = &wiring->arcs[index];
    link->cost = 1;
    if (!read_end(wiring, &fields, 0, link) || !read_end(wiring, &fields, 1, link) ||
        !read_cost(builder, fields.record, "cost", fields.cost, &link->cost) ||
        !read_cost(builder, fields.record, "reverse_cost", fields.reverse_cost,
                   &link->reverse_cost))
        return false;
    bool is_down = (size_t)(wiring->count - index) <= records->down_link_count;
    if (!read_is_down(builder, &fields, &is_down))
        return false;
    wiring->uses[index] = use_of(builder->topology, link, is_down);
    return true;
}

static void join(Link *there, const Link *back) {
    there->reverse_cost = back->cost;
    for (int end = 0; end < 2; end++) {
        if (there->ports[end] != NO_PORT)
            continue;
        there->ports[end] = back->ports[1 - end];
        there->port_names[end] = back->port_names[1 - end];
    }
}

// Someone who gives a cost in only one of a link's two rows may well mean it for both.
static bool check_costs_agree(const Wiring *wiring, int index, int back) {
    const json_t *record = record_at(wiring, index);
    const Link *other = &wiring->arcs[back];
    double stated = wiring->arcs[index].reverse_cost;
    if (stated && stated != other->cost)
        return REFUSE(
            wiring->builder, record, "reverse_cost",
            "this link's \"reverse_cost\" is %g, but its way back is also listed, and costs %g",
            stated, other->cost);
    return other->cost == 1 || other->reverse_cost || stated || value_of(record, "cost") ||
           REFUSE(wiring->builder, record, NULL,
                  "this link has no cost, but its way back costs %g; give each direction its cost",
                  other->cost);
}

static bool is_listed(const Wiring *wiring, Map *listed, int from, int to) {
    for (int index = listed->count ? wiring->count : 0; index < wiring->count; index++)
        map_set(wiring->builder->scratch, listed, wiring->arcs[index].ends, sizeof(int[2]), index);
    return map_get(listed, (int[]){from, to}, sizeof(int[2])) >= 0;
}

// Where other links are listed both ways, this one may really carry traffic one way only. Routes
// back over it would then take the place of the real ones.
static bool check_ways_back(const Wiring *wiring, const int *way_back) {
    const Builder *builder = wiring->builder;
    bool has_pairs = false;
    for (int index = 0; index < wiring->count; index++)
        has_pairs |= wiring->uses[index] == USE_FABRIC && way_back[index] >= 0;
    Map listed = {0};
    for (int index = 0; has_pairs && index < wiring->count; index++) {
        const Link *arc = &wiring->arcs[index];
        if (wiring->uses[index] == USE_FABRIC && way_back[index] < 0 && !arc->reverse_cost &&
            !is_listed(wiring, &listed, arc->ends[1], arc->ends[0]))
            return REFUSE(builder, record_at(wiring, index), NULL,
                          "other links are listed both ways, but that from '%s' to '%s' is not, "
                          "and p4span has no one-way links; list its way back, or mark it down",
                          builder->topology->nodes.at[arc->ends[0]].id,
                          builder->topology->nodes.at[arc->ends[1]].id);
    }
    return true;
}

// The file's own tools would merge the two, and a second link would seem to survive the first.
static bool check_no_repeats(const Wiring *wiring) {
    Map seen = {0};
    for (int index = 0; index < wiring->count; index++) {
        const Link *link = &wiring->arcs[index];
        int ends[] = {MIN(link->ends[0], link->ends[1]), MAX(link->ends[0], link->ends[1])};
        if (wiring->uses[index] == USE_FABRIC &&
            map_intern(wiring->builder->scratch, &seen, ends, sizeof ends, index) != index &&
            link->ports[0] == NO_PORT && link->ports[1] == NO_PORT)
            return REFUSE(wiring->builder, record_at(wiring, index), NULL,
                          "this link is listed twice, in a graph that is strict or no multigraph; "
                          "remove it, or give its ports if it is a second cable");
    }
    return true;
}

static bool join_directions(Wiring *wiring) {
    const Records *records = wiring->builder->records;
    const int *way_back = directions_pair(wiring->builder->scratch, wiring->arcs, wiring->count,
                                          records->is_directed);
    if (records->is_directed && !records->lists_cables && !check_ways_back(wiring, way_back))
        return false;
    for (int index = 0; index < wiring->count; index++) {
        int back = way_back[index];
        if (back < index)
            continue;
        if (!check_costs_agree(wiring, index, back) || !check_costs_agree(wiring, back, index))
            return false;
        join(&wiring->arcs[index], &wiring->arcs[back]);
        wiring->uses[index] = MAX(wiring->uses[index], wiring->uses[back]);
        wiring->uses[back] = USE_NONE;
    }
    return !records->is_simple || check_no_repeats(wiring);
}

// A user of a port is an end of a link record: twice the record's index, plus the end.
static bool refuse_shared_port(const Wiring *wiring, int user, int first) {
    const Builder *builder = wiring->builder;
    const Link *link = &wiring->arcs[user / 2];
    int end = user % 2;
    const char *name = link->port_names[end];
    report_error(builder->diagnostics,
                 builder_place(builder, record_at(wiring, user / 2), PORT_KEYS[end]),
                 "port %s of '%s' is used twice",
                 name ? name : string_format(builder->scratch, "%d", link->ports[end]),
                 builder->topology->nodes.at[link->ends[end]].id);
    report_note(builder->diagnostics,
                builder_place(builder, record_at(wiring, first / 2), PORT_KEYS[first % 2]),
                "it is first used here");
    return false;
}

// A controller may remember a cable that has since been moved, or see hosts through a link.
static bool is_stale(const Wiring *wiring, int index) {
    const Link *link = &wiring->arcs[index];
    if (!wiring->builder->records->is_discovered || wiring->uses[index] == USE_FABRIC)
        return false;
    for (int end = 0; end < 2; end++) {
        int user = ports_user(&wiring->taken_ports, link->ends[end], link->ports[end]);
        if (user >= 0 && wiring->uses[user / 2] != USE_HOST)
            return true;
    }
    return false;
}

static bool take_ports_of(Wiring *wiring, int index) {
    const Link *link = &wiring->arcs[index];
    for (int end = 0; end < 2; end++) {
        if (link->ports[end] == NO_PORT)
            continue;
        int user = 2 * index + end;
        int first = ports_take(wiring->builder->scratch, &wiring->taken_ports, link->ends[end],
                               link->ports[end], user);
        // Several hosts may sit behind one port.
        if (first == user || wiring->uses[first / 2] >= USE_HOST)
            continue;
        if (!wiring->builder->records->is_discovered || link->ports[end] < 0 || first / 2 == index)
            return refuse_shared_port(wiring, user, first);
        wiring->has_shared_ports = true;
    }
    return true;
}

static bool take_ports(Wiring *wiring) {
    for (Use use = USE_FABRIC; use < USE_NONE; use++)
        for (int index = 0; index < wiring->count; index++) {
            if (wiring->uses[index] != use)
                continue;
            if (is_stale(wiring, index))
                wiring->uses[index] = USE_NONE;
            else if (!take_ports_of(wiring, index))
                return false;
        }
    return true;
}

static bool take_listed_host_ports(Wiring *wiring) {
    const Builder *builder = wiring->builder;
    const Node *nodes = builder->topology->nodes.at;
    EACH (node, builder->topology->nodes)
        EACH (port, node->host_ports) {
            int user = ports_take(builder->scratch, &wiring->taken_ports, (int)(node - nodes),
                                  *port, INT_MAX);
            if (user != INT_MAX && wiring->uses[user / 2] < USE_HOST)
                return REFUSE(builder, record_at(wiring, user / 2), PORT_KEYS[user % 2],
                              "port %d of '%s' is also among its \"host_ports\"", *port, node->id);
        }
    return true;
}

// A name keeps its number unless another port of the switch has it. A management port is not one
// of the pipeline's.
static void number_named_ports(Wiring *wiring, int index) {
    Link *link = &wiring->arcs[index];
    for (int end = 0; end < 2; end++) {
        if (link->ports[end] > FIRST_NAME_CODE)
            continue;
        int port = ports_number_in_name(link->port_names[end]), user = 2 * index + end;
        bool is_free = port != NO_PORT && ports_take(wiring->builder->scratch, &wiring->taken_ports,
                                                     link->ends[end], port, user) == user;
        link->ports[end] = is_free ? port : NO_PORT;
    }
}

static void add_link(const Wiring *wiring, int index) {
    Arena *arena = wiring->builder->arena;
    Topology *topology = wiring->builder->topology;
    Link *link = &wiring->arcs[index];
    if (wiring->uses[index] != USE_HOST) {
        if (link->reverse_cost == link->cost)
            link->reverse_cost = 0;
        PUSH(arena, wiring->uses[index] == USE_DOWN ? &topology->down_links : &topology->links,
             *link);
        return;
    }
    int end = link->ends[0] == HOST;
    Node *node = &topology->nodes.at[link->ends[end]];
    node->has_hosts = true;
    if (link->ports[end] != NO_PORT)
        PUSH(arena, &node->host_ports, link->ports[end]);
}

bool add_links(Builder *builder) {
    int count = (int)json_array_size(builder->records->links);
    Wiring wiring = {builder, NEW_ARRAY(builder->scratch, Link, count),
                     NEW_ARRAY(builder->scratch, Use, count), .count = count};
    for (int index = 0; index < count; index++)
        if (!read_arc(&wiring, index))
            return false;
    if (!join_directions(&wiring) || !take_ports(&wiring) || !take_listed_host_ports(&wiring))
        return false;
    for (int index = 0; index < count; index++)
        if (wiring.uses[index] <= USE_HOST) {
            number_named_ports(&wiring, index);
            add_link(&wiring, index);
        }
    EACH (node, builder->topology->nodes)
        ints_sort_unique(&node->host_ports);
    const char *fault = wiring.has_shared_ports
                            ? junctions_insert(builder->arena, builder->scratch, builder->topology)
                            : NULL;
    if (fault)
        return REFUSE(builder, builder->records->links, NULL, "%s", fault);
    if (builder->records->has_no_link_order)
        ports_sort_links(builder->scratch, &builder->topology->links);
    ports_assign(builder->scratch, builder->topology, &wiring.taken_ports);
    return true;
}
