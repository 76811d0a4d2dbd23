// "topology" and "capacity".
#include "job/read/switches.h"

// Larger needs would drown the smaller terms of the cost, or overflow it.
static const double MAX_NEED = 1e15;
// Each need is compared with each of them.
enum { MAX_STATED_RESOURCES = 1024 };

static bool read_topology(const Reader *reader) {
    Job *job = reader->job;
    Field field = field_top(reader, "topology");
    Topology *topology;
    if (json_is_object(field.value)) {
        topology =
            topology_from_json(reader->arena, job->document, field.value, reader->diagnostics);
    } else if (json_is_string(field.value)) {
        const char *source = json_string_value(field.value);
        PUSH(reader->arena, &job->inputs, source);
        topology = topology_load(reader->arena, &job->files, source, field_place(reader, field),
                                 reader->diagnostics);
    } else {
        return field_mismatch(reader, field, "a file name, a generator or node-link JSON");
    }
    return topology && read_switches(reader, topology);
}

static Resources overridden(Arena *arena, const Resources *common, const Resources *own) {
    if (!own->count)
        return *common;
    Resources merged = {0};
    EACH (resource, *own)
        PUSH(arena, &merged, *resource);
    EACH (resource, *common)
        if (!resources_find(own, resource->name))
            PUSH(arena, &merged, *resource);
    return merged;
}

static bool read_capacity(const Reader *reader) {
    Job *job = reader->job;
    Resources common = {0};
    if (!field_resources(reader, field_top(reader, "capacity"), &common))
        return false;
    job->capacity = NEW_ARRAY(reader->arena, Resources, job->topology->nodes.count);
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        job->capacity[node] =
            overridden(reader->arena, &common, &job->topology->nodes.at[node].capacity);
    return true;
}

// The resources that some switch states, each once.
static Strings stated_resources(const Reader *reader) {
    const Job *job = reader->job;
    Strings names = {0};
    Map seen = {0};
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        EACH (resource, job->capacity[node])
            if (map_intern_name(reader->arena, &seen, resource->name, (int)names.count) ==
                (int)names.count)
                PUSH(reader->arena, &names, resource->name);
    return names;
}

static bool report_unstated(const Reader *reader, const Strings *stated, const Segment *segment,
                            const char *name) {
    const char *nearest = string_nearest(name, stated->at, stated->count);
    report_error(reader->diagnostics, segment->place,
                 "segment %d needs \"%s\", which no switch has%s", segment->id, name,
                 nearest ? string_format(reader->arena, "; did you mean \"%s\"?", nearest) : "");
    report_note(reader->diagnostics, job_key_place(reader->job, "capacity"),
                "the job's \"capacity\" says what each switch has free");
    return false;
}

// A node's "Stage" does not override the job's "stage", which is hardly what its author meant.
static bool check_one_spelling(const Reader *reader, const Strings *stated, const char *name) {
    EACH (other, *stated)
        if (strcasecmp(*other, name) == 0 && !string_equal(*other, name))
            return FAIL(
                reader->diagnostics, job_key_place(reader->job, "capacity"),
                "the capacities have both \"%s\" and \"%s\"; give the resource one spelling "
                "in every \"capacity\"",
                name, *other);
    return true;
}

// Markers may be in any letter case, so a need from a marker takes the capacity's spelling.
static bool match_need(const Reader *reader, const Strings *stated, const Segment *segment,
                       Resource *need) {
    if (need->amount > MAX_NEED)
        return FAIL(reader->diagnostics, segment->place,
                    "segment %d needs %g of \"%s\"; a need can be at most %g", segment->id,
                    need->amount, need->name, MAX_NEED);
    bool is_from_marker = reader->job->slicing;
    EACH (name, *stated)
        if ((is_from_marker ? strcasecmp(*name, need->name) : strcmp(*name, need->name)) == 0) {
            need->name = *name;
            return check_one_spelling(reader, stated, *name);
        }
    return need->amount == 0 || report_unstated(reader, stated, segment, need->name);
}

bool match_needs(const Reader *reader) {
    Strings stated = stated_resources(reader);
    if (stated.count > MAX_STATED_RESOURCES)
        return FIELD_FAIL(reader, field_top(reader, "topology"),
                          "the switches have %zu different resources, and the limit is %d",
                          stated.count, MAX_STATED_RESOURCES);
    EACH (segment, reader->job->segments)
        EACH (need, segment->needs)
            if (!match_need(reader, &stated, segment, need))
                return false;
    return true;
}

bool read_network(const Reader *reader) {
    return read_topology(reader) && read_capacity(reader);
}
