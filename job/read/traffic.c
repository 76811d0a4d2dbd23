// "traffic", "routing" and "paths".
#include "job/read/software.h"
#include "topologies/adjacency.h"

enum { MAX_K_SHORTEST = 1000, MAX_HOP_LIMIT = 1000 };
static const double MAX_DEMAND = 1e18;

// Packets get and lose the header only on switches that run P4.
static bool select_ends(const Reader *reader, Field field, Ints *ends) {
    Ints nodes = {0};
    if (!select_switches(reader, field, &nodes))
        return false;
    EACH (index, nodes) {
        const Node *node = &reader->job->topology->nodes.at[*index];
        if (!node->is_passive)
            PUSH(reader->arena, ends, *index);
        else if (node->is_legacy && node->has_hosts)
            add_note(reader, string_format(reader->arena,
                                           "'%s' is not programmable, so the traffic of its own "
                                           "hosts is outside the plan.",
                                           node->id));
    }
    return ends->count ||
           FIELD_FAIL(reader, field,
                      "\"%s\" names only passive nodes; name the switches next to them", field.key);
}

static bool read_flow(const Reader *reader, Field item) {
    static const char *const keys[] = {"from", "to", "demand", NULL};
    Field from = field_of(item.value, "from"), to = field_of(item.value, "to");
    Field demand = field_of(item.value, "demand");
    Flow flow = {.has_demand = demand.value};
    if (!field_object(reader, item, keys) ||
        !field_require(reader, from, "name the switches where this traffic enters") ||
        !field_require(reader, to, "name the switches where this traffic leaves") ||
        !select_ends(reader, from, &flow.from) || !select_ends(reader, to, &flow.to) ||
        !field_amount(reader, demand, MAX_DEMAND, &flow.demand))
        return false;
    PUSH(reader->arena, &reader->program->traffic.flows, flow);
    return true;
}

static bool read_routing(const Reader *reader) {
    static const char *const keys[] = {"k_shortest", "hop_limit", NULL};
    Routing *routing = &reader->job->traffic.routing;
    Field field = field_top(reader, "routing");
    const char *name = json_string_value(field.value);
    if (!field.value || (name && strcasecmp(name, "ecmp") == 0))
        return true;
    if (json_is_object(field.value) && !field_object(reader, field, keys))
        return false;
    if (json_object_size(field.value) != 1)
        return FIELD_FAIL(reader, field,
                          "\"routing\" is \"ecmp\", {\"k_shortest\": PATHS} or "
                          "{\"hop_limit\": SWITCHES}");
    Field k = field_of(field.value, "k_shortest");
    routing->kind = k.value ? ROUTING_K_SHORTEST : ROUTING_HOP_LIMIT;
    return field_integer(reader, k, 1, MAX_K_SHORTEST, &routing->limit) &&
           field_integer(reader, field_of(field.value, "hop_limit"), 1, MAX_HOP_LIMIT,
                         &routing->limit);
}

static bool extend_path(const Reader *reader, const Adjacency *links, Field hop, Ints *path) {
    const Node *nodes = reader->job->topology->nodes.at;
    Ints named = {0};
    if (!select_switches(reader, hop, &named))
        return false;
    if (named.count != 1)
        return FIELD_FAIL(reader, hop, "each step of a path is one switch, but this names %zu",
                          named.count);
    int node = named.at[0];
    if (ints_contain(path, node))
        return FIELD_FAIL(reader, hop, "this path crosses '%s' twice", nodes[node].id);
    if (path->count && !adjacency_joins(reader->arena, links, LAST(*path), node))
        return FIELD_FAIL(reader, hop, "no link that is up joins '%s' to '%s'",
                          nodes[LAST(*path)].id, nodes[node].id);
    PUSH(reader->arena, path, node);
    return true;
}

static bool read_path(const Reader *reader, const Adjacency *links, Field item) {
    Traffic *traffic = &reader->job->traffic;
    Ints path = {0};
    if (!json_array_size(item.value))
        return FIELD_FAIL(reader, item,
                          "\"paths\" is a list of paths, each a list of its switches in order, as "
                          "in [[\"a\", \"b\"], [\"b\", \"a\"]]");
    for (size_t i = 0; i < field_count(item); i++)
        if (!extend_path(reader, links, field_item(item, i), &path))
            return false;
    const Node *nodes = reader->job->topology->nodes.at;
    if (!path.count || nodes[path.at[0]].is_passive || nodes[LAST(path)].is_passive)
        return FIELD_FAIL(reader, item, "a path cannot start or end at a passive node");
    PUSH(reader->arena, &traffic->routing.listed, path);
    return true;
}

static bool read_paths(const Reader *reader) {
    Field list = field_top(reader, "paths");
    if (!list.value)
        return true;
    Adjacency links = adjacency_create(reader->arena, reader->job->topology);
    for (size_t i = 0; i < field_count(list); i++)
        if (!read_path(reader, &links, field_item(list, i)))
            return false;
    return true;
}

// A program without traffic of its own has the job's, of which listed paths are a part.
static bool read_own_traffic(const Reader *reader) {
    Traffic *traffic = &reader->program->traffic;
    Field list = field_top(reader, "traffic");
    traffic->routing = reader->job->traffic.routing;
    for (size_t i = 0; i < field_count(list); i++)
        if (!read_flow(reader, field_item(list, i)))
            return false;
    for (size_t i = 0; list.object != reader->program->json && i < traffic->routing.listed.count;
         i++) {
        const Ints *path = &traffic->routing.listed.at[i];
        PUSH(reader->arena, &traffic->flows,
             (Flow){.from = {path->at, 1, 1}, .to = {&LAST(*path), 1, 1}});
    }
    Field empty = list.value ? list : field_top(reader, "paths");
    return traffic->flows.count ||
           FIELD_FAIL(reader, empty, "\"%s\" is empty, so there is no path to plan for", empty.key);
}

bool read_traffic(const Reader *reader) {
    Traffic *all = &reader->job->traffic;
    if (!read_routing(reader) || !read_paths(reader))
        return false;
    all->min_switches = reader->job->programs.at->traffic.min_switches;
    EACH (program, reader->job->programs) {
        Reader own = reader_for(reader, program);
        if (!read_own_traffic(&own))
            return false;
        all->min_switches = MIN(all->min_switches, program->traffic.min_switches);
        EACH (flow, program->traffic.flows)
            PUSH(reader->arena, &all->flows, *flow);
    }
    return true;
}
