// The switches that a job's selectors name.
#include "job/read/reader.h"

// Each "*" takes time and memory for every switch.
enum { MAX_SELECTED = 20000000 };

// Returns NULL, or what is wrong with the selector.
static const char *select_counted(const Reader *reader, const char *selector, Ints *nodes) {
    Job *job = reader->job;
    size_t before = nodes->count;
    const char *why_none = topology_select(reader->arena, job->topology, selector, nodes);
    job->selected_count += nodes->count - before;
    if (job->selected_count <= MAX_SELECTED)
        return why_none;
    return string_format(reader->arena,
                         "the job's selectors name more than the limit of %d switches in all",
                         MAX_SELECTED);
}

bool select_by_key(const Reader *reader, Field field, Ints *nodes) {
    const char *fault = select_counted(reader, field.key, nodes);
    return !fault || FAIL(reader->diagnostics, field_key_place(reader, field), "%s", fault);
}

bool select_switches(const Reader *reader, Field field, Ints *nodes) {
    if (json_is_array(field.value)) {
        for (size_t i = 0; i < field_count(field); i++)
            if (!select_switches(reader, field_item(field, i), nodes))
                return false;
        ints_sort_unique(nodes);
        return nodes->count || FIELD_FAIL(reader, field, "\"%s\" names no switch", field.key);
    }
    const char *selector = json_string_value(field.value);
    if (json_is_integer(field.value))
        selector = string_format(reader->arena, "%lld", json_integer_value(field.value));
    if (!selector)
        return field_mismatch(reader, field, "a switch's id, \"role:NAME\" or \"*\"");
    const char *fault = select_counted(reader, selector, nodes);
    return !fault || FIELD_FAIL(reader, field, "%s", fault);
}
