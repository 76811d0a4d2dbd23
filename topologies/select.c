#include "topologies/topology.h"

static const char ROLE_PREFIX[] = "role:";

static const char *with_suggestion(Arena *arena, const char *message, const char *word,
                                   Strings known) {
    const char *nearest = string_nearest(word, known.at, known.count);
    return nearest ? string_format(arena, "%s; did you mean '%s'?", message, nearest) : message;
}

static const char *explain_unknown_role(Arena *arena, const Topology *topology, const char *role) {
    Strings roles = {0};
    EACH (node, topology->nodes)
        if (node->role)
            PUSH(arena, &roles, node->role);
    const char *message = string_format(arena, "no switch has the role '%s'%s", role,
                                        roles.count ? "" : ": the topology gives no roles");
    return with_suggestion(arena, message, role, roles);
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

static const char *select_role(Arena *arena, const Topology *topology, const char *role,
                               Ints *nodes) {
    size_t count_before = nodes->count;
    bool wants_hosts = string_equal(role, "host-facing");
    EACH (node, topology->nodes)
        if ((wants_hosts && node->has_hosts) || (node->role && string_equal(node->role, role)))
            PUSH(arena, nodes, (int)(node - topology->nodes.at));
    if (nodes->count > count_before)
        return NULL;
    return wants_hosts ? "no switch is host-facing: the topology shows no hosts"
                       : explain_unknown_role(arena, topology, role);
}

static const char *select_label(Arena *arena, const Topology *topology, const char *label,
                                Ints *nodes) {
    const Node *found = NULL;
    EACH (node, topology->nodes) {
        if (!node->label || !string_equal(node->label, label))
            continue;
        if (found)
            return string_format(arena,
                                 "switches '%s' and '%s' both have the label '%s'; use an id",
                                 found->id, node->id, label);
        found = node;
    }
    if (!found)
        return explain_unknown_name(arena, topology, label);
    PUSH(arena, nodes, (int)(found - topology->nodes.at));
    return NULL;
}

const char *topology_select(Arena *arena, const Topology *topology, const char *selector,
                            Ints *nodes) {
    if (string_equal(selector, "*")) {
        for (int node = 0; node < (int)topology->nodes.count; node++)
            PUSH(arena, nodes, node);
        return NULL;
    }
    if (string_starts_with(selector, ROLE_PREFIX))
        return select_role(arena, topology, selector + strlen(ROLE_PREFIX), nodes);
    int node = map_get_name(&topology->node_by_id, selector);
    if (node < 0)
        return select_label(arena, topology, selector, nodes);
    PUSH(arena, nodes, node);
    return NULL;
}
