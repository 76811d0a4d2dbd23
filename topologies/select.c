#include <fnmatch.h>
#include <strings.h>

#include "topologies/nodes.h"
#include "topologies/values.h"

static const char ROLE_PREFIX[] = "role:";

// Nodes whose attribute matches a glob. With no attribute, the id or the label must match.
typedef struct {
    Arena *arena;
    const Topology *topology;
    const char *attribute, *glob;
} Query;

static const char *with_suggestion(Arena *arena, const char *message, const char *word,
                                   Strings known) {
    const char *nearest = string_nearest(word, known.at, known.count);
    if (!nearest)
        return message;
    // Combining accents start with this byte, and make names differ that look the same.
    bool has_other_accents = !strchr(word, 0xCC) != !strchr(nearest, 0xCC);
    return string_format(arena, "%s; did you mean '%s'%s?", message, nearest,
                         has_other_accents ? ", whose accents are encoded differently" : "");
}

static Strings values_of(const Query *query) {
    Strings values = {0};
    EACH (node, query->topology->nodes) {
        const char *value = node_attribute(query->arena, node, query->attribute);
        if (value)
            PUSH(query->arena, &values, value);
    }
    return values;
}

static const char *explain_unknown_name(Arena *arena, const Topology *topology, const char *name) {
    Strings names = {0};
    EACH (node, topology->nodes) {
        if (node->role && string_equal(node->role, name))
            return string_format(arena, "no switch is called '%s'; did you mean '%s%s'?", name,
                                 ROLE_PREFIX, name);
        PUSH(arena, &names, node->id);
        if (node->label)
            PUSH(arena, &names, node->label);
    }
    const char *message = string_format(arena, "no switch is called '%s'", name);
    return with_suggestion(arena, message, name, names);
}

static bool wants_hosts(const Query *query) {
    return query->attribute && !strcasecmp(query->attribute, "role") &&
           string_equal(query->glob, "host-facing");
}

static const char *explain_no_match(const Query *query) {
    if (wants_hosts(query))
        return "no switch is host-facing: the topology shows no hosts";
    if (!query->attribute)
        return explain_unknown_name(query->arena, query->topology, query->glob);
    Strings values = values_of(query);
    const char *message =
        string_format(query->arena, "no switch has the %s '%s'%s", query->attribute, query->glob,
                      values.count ? "" : ": the topology gives no roles");
    return with_suggestion(query->arena, message, query->glob, values);
}

static bool glob_matches(const char *glob, const char *text) {
    return text && (string_equal(glob, text) || fnmatch(glob, text, 0) == 0);
}

static bool matches(const Query *query, const Node *node) {
    if (!query->attribute)
        return glob_matches(query->glob, node->id) || glob_matches(query->glob, node->label);
    const char *value = node_attribute(query->arena, node, query->attribute);
    if (attribute_is_flag(query->attribute))
        return text_truth(query->glob) == text_truth(value);
    return glob_matches(query->glob, value) || (wants_hosts(query) && node->has_hosts);
}

// Junctions and outside nodes are left out, unless they are all that matches.
static const char *select_matches(const Query *query, Ints *nodes) {
    size_t count_before = nodes->count;
    for (int takes_any = 0; takes_any < 2 && nodes->count == count_before; takes_any++)
        EACH (node, query->topology->nodes) {
            bool is_own = !node->is_outside && (!node->is_passive || node->is_legacy);
            if ((is_own || takes_any) && matches(query, node))
                PUSH(query->arena, nodes, (int)(node - query->topology->nodes.at));
        }
    return nodes->count > count_before ? NULL : explain_no_match(query);
}

static const char *select_all(Arena *arena, const Topology *topology, Ints *nodes) {
    size_t count_before = nodes->count;
    EACH (node, topology->nodes)
        if (!node->is_passive && !node->is_outside)
            PUSH(arena, nodes, (int)(node - topology->nodes.at));
    return nodes->count > count_before ? NULL : "every node is passive or outside the network";
}

static Query query_of(Arena *arena, const Topology *topology, const char *selector) {
    size_t length = strcspn(selector, ":=");
    Query query = {arena, topology, string_copy(arena, selector, length), selector + length + 1};
    if (selector[length] && (string_equal(query.attribute, "role") || values_of(&query).count))
        return query;
    return (Query){arena, topology, NULL, selector};
}

static const Node *next_labelled(const Topology *topology, const Node *from, const char *label) {
    for (; from < topology->nodes.at + topology->nodes.count; from++)
        if (from->label && string_equal(from->label, label))
            return from;
    return NULL;
}

const char *topology_select(Arena *arena, const Topology *topology, const char *selector,
                            Ints *nodes) {
    if (string_equal(selector, "*"))
        return select_all(arena, topology, nodes);
    int node = map_get_name(&topology->node_by_id, selector);
    const Node *named = node >= 0 ? &topology->nodes.at[node]
                                  : next_labelled(topology, topology->nodes.at, selector);
    if (!named || string_starts_with(selector, ROLE_PREFIX)) {
        Query query = query_of(arena, topology, selector);
        return select_matches(&query, nodes);
    }
    const Node *twin = node >= 0 ? NULL : next_labelled(topology, named + 1, selector);
    if (twin)
        return string_format(arena, "switches '%s' and '%s' both have the label '%s'; use an id",
                             named->id, twin->id, selector);
    PUSH(arena, nodes, (int)(named - topology->nodes.at));
    return NULL;
}
