// "pin", "bar" and "latency": what depends on both the segment and the switch.
#include <limits.h>
#include <stdlib.h>

#include "job/read/reader.h"

static const double MAX_LATENCY = 1e12;

// The index of the segment whose id is the member's key, or -1. A program goes by its own ids.
static int segment_of_key(const Reader *reader, Field member) {
    char *end = NULL;
    long id = strtol(member.key, &end, 10);
    const JobProgram *program = reader->program;
    bool is_id = end != member.key && !*end && id >= 0 &&
                 id <= (program ? SEGMENT_IDS_PER_PROGRAM - 1 : INT_MAX);
    int index = is_id ? segments_find(&reader->job->segments,
                                      (int)id + (program ? program->segment_offset : 0))
                      : -1;
    if (index < 0)
        report_error(reader->diagnostics, field_key_place(reader, member),
                     "\"%s\" is not the id of a segment", member.key);
    return index;
}

static bool read_sites_of(const Reader *reader, Field member, bool is_pin) {
    Job *job = reader->job;
    int index = segment_of_key(reader, member), count = (int)job->topology->nodes.count;
    Ints nodes = {0};
    if (index < 0 || !select_switches(reader, member, &nodes))
        return false;
    if (!job->barred)
        job->barred = NEW_ARRAY(reader->arena, Bits, count);
    ints_sort_unique(&nodes);
    size_t next = 0;
    for (int node = 0; node < count; node++) {
        bool is_named = next < nodes.count && nodes.at[next] == node;
        next += is_named;
        job->barred[node] |= is_named != is_pin ? bit(index) : 0;
    }
    return true;
}

static bool read_sites(const Reader *reader, const char *key, bool is_pin) {
    Field field = reader->program ? field_of(reader->program->json, key) : field_top(reader, key);
    if (field.value && !json_is_object(field.value))
        return field_mismatch(
            reader, field,
            "an object from segment ids to switches, such as {\"0\": \"role:edge\"}");
    const char *id;
    json_t *selector;
    json_object_foreach (field.value, id, selector)
        if (!read_sites_of(reader, field_of(field.value, id), is_pin))
            return false;
    return true;
}

static bool set_latency(const Reader *reader, Field time, const Ints *nodes, Bits segments) {
    Job *job = reader->job;
    double amount = 0;
    if (!field_amount(reader, time, MAX_LATENCY, &amount))
        return false;
    EACH (node, *nodes)
        EACH_BIT (index, segments)
            job->latency[*node * job->segments.count + index] = amount;
    return true;
}

// A number for every segment, or an object from segment ids to numbers.
static bool read_latency_of(const Reader *reader, Field times) {
    Job *job = reader->job;
    Ints nodes = {0};
    if (!select_by_key(reader, times, &nodes))
        return false;
    if (!json_is_object(times.value))
        return set_latency(reader, times, &nodes, bits_below((int)job->segments.count));
    const char *id;
    json_t *time;
    json_object_foreach (times.value, id, time) {
        int index = segment_of_key(reader, field_of(times.value, id));
        if (index < 0 || !set_latency(reader, field_of(times.value, id), &nodes, bit(index)))
            return false;
    }
    return true;
}

static bool read_latency(const Reader *reader) {
    Job *job = reader->job;
    Field field = field_top(reader, "latency");
    if (!field.value)
        return true;
    if (!json_is_object(field.value))
        return field_mismatch(reader, field,
                              "an object from switches to times, such as {\"role:edge\": 0.4}");
    job->latency =
        NEW_ARRAY(reader->arena, double, job->topology->nodes.count * job->segments.count);
    const char *selector;
    json_t *times;
    json_object_foreach (field.value, selector, times)
        if (!read_latency_of(reader, field_of(field.value, selector)))
            return false;
    return true;
}

bool read_rules(const Reader *reader) {
    EACH (program, reader->job->programs) {
        Reader own = reader_for(reader, program);
        if (!read_sites(&own, "pin", true) || !read_sites(&own, "bar", false))
            return false;
    }
    return read_sites(reader, "pin", true) && read_sites(reader, "bar", false) &&
           read_latency(reader);
}
