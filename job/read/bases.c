// "base".
#include "job/read/software.h"
#include "slicer/cut.h"

// A later selector takes its switches from an earlier one.
static bool assign_fields(const Reader *reader, Field field, Field *by_node) {
    const Job *job = reader->job;
    if (json_is_string(field.value)) {
        for (size_t node = 0; node < job->topology->nodes.count; node++)
            by_node[node] = field;
        return true;
    }
    if (!json_is_object(field.value))
        return field_mismatch(reader, field,
                              "\"builtin:l2\", \"builtin:ipv4\", a P4 file, or an object that maps "
                              "switches to those");
    const char *selector;
    json_t *name;
    json_object_foreach (field.value, selector, name) {
        Field choice = {name, field.value, selector};
        Ints nodes = {0};
        if (!select_by_key(reader, choice, &nodes))
            return false;
        if (!json_is_string(name))
            return field_mismatch(reader, choice, "\"builtin:l2\", \"builtin:ipv4\" or a P4 file");
        EACH (node, nodes)
            by_node[*node] = choice;
    }
    return true;
}

static const P4Program *read_base(const Reader *reader, Field field, const P4Program *service) {
    const char *name = json_string_value(field.value);
    if (!string_starts_with(name, BUILTIN_PREFIX))
        return read_p4(reader, field, field_file(reader, field));
    const P4Program *base = compose_builtin_base(reader->arena, name + strlen(BUILTIN_PREFIX),
                                                 service, reader->diagnostics);
    if (!base)
        field_blame(reader, field);
    return base;
}

bool read_bases(const Reader *reader, const P4Program *service, Bases *bases) {
    const Topology *topology = reader->job->topology;
    Field field = field_top(reader, "base");
    bases->by_node = NEW_ARRAY(reader->arena, int, topology->nodes.count);
    if (!field.value)
        return true;
    Field *fields = NEW_ARRAY(reader->arena, Field, topology->nodes.count);
    if (!assign_fields(reader, field, fields))
        return false;
    Map by_name = {0};
    for (size_t node = 0; node < topology->nodes.count; node++) {
        const char *name = json_string_value(fields[node].value);
        if (topology->nodes.at[node].is_passive)
            continue;
        if (!name)
            return FIELD_FAIL(reader, field,
                              "\"base\" gives none for '%s'; start with \"*\" for the switches "
                              "that the rest do not name",
                              topology->nodes.at[node].id);
        bases->by_node[node] =
            map_intern_name(reader->arena, &by_name, name, (int)bases->names.count);
        if (bases->by_node[node] < (int)bases->names.count)
            continue;
        PUSH(reader->arena, &bases->names, name);
        PUSH(reader->arena, &bases->programs, read_base(reader, fields[node], service));
        if (!LAST(bases->programs))
            return false;
    }
    return true;
}

// Agreement.

static const char *segment_difference(const Segment *a, const Segment *b) {
    if (a->first_switch_only != b->first_switch_only)
        return "is tied to the first switch under only one of them";
    return a->after != b->after || a->together != b->together || a->scope != b->scope
               ? "depends on other segments under each"
               : NULL;
}

static bool values_agree(const CarriedValue *a, const CarriedValue *b, const Composition *of_a,
                         const Composition *of_b) {
    return a->bits == b->bits && a->from_first_switch == b->from_first_switch &&
           a->writers == b->writers && a->readers == b->readers &&
           string_equal(compose_meaning(of_a, a->name), compose_meaning(of_b, b->name));
}

static bool check_segments_agree(const Reader *reader, const char *both, const Slicing *a,
                                 const Slicing *b) {
    if (a->segments.count != b->segments.count)
        return FIELD_FAIL(reader, field_top(reader, "base"), "%s: one has segments of its own",
                          both);
    for (size_t i = 0; i < a->segments.count; i++) {
        const char *difference = segment_difference(&a->segments.at[i], &b->segments.at[i]);
        if (!difference)
            continue;
        report_error(reader->diagnostics, a->segments.at[i].place, "%s: segment %d %s", both,
                     a->segments.at[i].id, difference);
        for (const Diagnostic *why = a->facts[i].tie ? a->facts[i].tie : b->facts[i].tie; why;
             why = why->note)
            report_note(reader->diagnostics, why->place, "%s", why->message);
        return false;
    }
    return true;
}

bool check_bases_agree(const Reader *reader, const Bases *bases, const Composition *compositions,
                       const Software *software) {
    const Slicing *first = software[0].slicing;
    for (size_t other = 1; other < bases->programs.count; other++) {
        const Slicing *slicing = software[other].slicing;
        const char *both =
            string_format(reader->arena, "the bases '%s' and '%s' cannot share this service",
                          bases->names.at[0], bases->names.at[other]);
        if (!check_segments_agree(reader, both, first, slicing))
            return false;
        for (size_t i = 0; i < MAX(first->cut->values.count, slicing->cut->values.count); i++) {
            const CarriedValue *a = i < first->cut->values.count ? &first->cut->values.at[i] : NULL;
            const CarriedValue *b =
                i < slicing->cut->values.count ? &slicing->cut->values.at[i] : NULL;
            if (!a || !b || !values_agree(a, b, &compositions[0], &compositions[other]))
                return FIELD_FAIL(
                    reader, field_top(reader, "base"),
                    "%s: where the header carries %s under the one, it carries %s under the other; "
                    "give the bases' headers the same fields, and their markers the same "
                    "conditions",
                    both, a ? a->name : "nothing", b ? b->name : "nothing");
        }
    }
    return true;
}
