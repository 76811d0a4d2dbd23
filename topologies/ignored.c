// A record may have any attributes, so one that is misspelt or misnamed would pass without a word,
// and the plan would be for other capacities, paths or ports than the network's.
#include <math.h>
#include <regex.h>

#include "topologies/builder.h"
#include "topologies/values.h"

// "src_port", "port1" and "Local Interface", but not "transport" or "port_speed".
static const char PORT_PATTERN[] =
    "(^[sdab]?|[^a-z]|src|dst|source|target|from|to|local|remote)(port|intf|iface|interface)s?"
    "[^a-z0-9]?(name|no|num|number|id)?[^a-z0-9]?([12abz]|src|dst|source|target)?$";

static bool check_spelling(const Builder *builder, const json_t *record, const char *key,
                           const char *typed, const char *name) {
    return !is_slip_for(typed, name) || value_of(record, name) ||
           REFUSE(builder, record, key, "\"%s\" would be ignored; did you mean \"%s%s\"?", key,
                  name, key + strlen(typed));
}

bool check_node_keys(const Builder *builder, const json_t *record) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value) {
        const char *first_word = string_copy(builder->scratch, key, strcspn(key, "_."));
        if (!check_spelling(builder, record, key, first_word, "capacity") ||
            !check_spelling(builder, record, key, key, "programmable"))
            return false;
    }
    return true;
}

// A weight that all links share gives the same paths as none.
static bool check_metric(const Builder *builder, const char *key) {
    const json_t *links = builder->records->links, *record, *weighted = NULL;
    double least = INFINITY, most = -INFINITY;
    size_t index;
    json_array_foreach (links, index, record) {
        double weight = value_number(json_object_get(record, key), true);
        if (isnan(weight) || value_of(record, "cost"))
            weight = 1;
        if (!weighted && weight != 1)
            weighted = record;
        least = MIN(least, weight);
        most = MAX(most, weight);
    }
    return least == most ||
           REFUSE(builder, weighted, key,
                  "routing would ignore \"%s\"; rename it \"cost\" to route by it, or else remove "
                  "it or give the links a \"cost\"",
                  key);
}

static bool names_port(const char *key) {
    regex_t pattern;
    if (regcomp(&pattern, PORT_PATTERN, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&pattern, key, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

static bool check_link_key(const Builder *builder, const json_t *record, const char *key) {
    const char *const names[] = {"cost", "reverse_cost", PORT_KEYS[0], PORT_KEYS[1]};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!check_spelling(builder, record, key, key, names[i]))
            return false;
    // Controllers route by hops, whatever a link's annotations say.
    if (!builder->records->is_discovered &&
        (strcasestr(key, "weight") || strcasestr(key, "metric") || strcasestr(key, "cost")))
        return check_metric(builder, key);
    return (value_of(record, PORT_KEYS[0]) && value_of(record, PORT_KEYS[1])) || !names_port(key) ||
           REFUSE(builder, record, key,
                  "\"%s\" would be ignored; a link's ports are \"source_port\" and \"target_port\"",
                  key);
}

bool check_link_keys(const Builder *builder) {
    Map seen = {0};
    size_t index;
    const char *key;
    json_t *record, *value;
    json_array_foreach (builder->records->links, index, record)
        json_object_foreach (record, key, value) {
            if (!map_add_name(builder->scratch, &seen, key) || link_key_has_meaning(key))
                continue;
            if (seen.count > MAX_ATTRIBUTES)
                return REFUSE(builder, record, key, "the links are past the limit of %d attributes",
                              MAX_ATTRIBUTES);
            if (!check_link_key(builder, record, key))
                return false;
        }
    return true;
}
