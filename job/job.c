// The job file's top level and its plain settings.

#include "base/base64.h"
#include "job/read/model_cut.h"

// Larger weights would drown the smaller terms of the cost in the solver's rounding.
static const double MAX_WEIGHT = 1e9;
static const double MAX_TIME_LIMIT = 1e9;

const char *const JOB_KEYS[] = {
    "program",      "segments",         "entries",   "forwarding", "include_dirs",
    "defines",      "cpu_port",         "topology",  "capacity",   "traffic",
    "min_switches", "unfinished",       "weights",   "time_limit", "gap",
    "files",        "switches",         "inventory", "model",      "base",
    "auto_slice",   "entries_format",   "verify",    "routing",    "paths",
    "max_hops",     "max_header_bytes", "latency",   "pin",        "bar",
    "programs",     "previous",         "survive",   "coverage",   NULL,
};

Place job_key_place(const Job *job, const char *key) {
    return json_key_place(job->document, job->document->root, key);
}

Strings job_input_paths(Arena *arena, const Job *job) {
    Strings paths = {0};
    PUSH(arena, &paths, job->document->source->name);
    EACH (name, job->inputs)
        PUSH(arena, &paths, path_join(arena, job->files.folder, *name));
    return paths;
}

const char *traffic_key(const Job *job) {
    json_t *root = job->document->root;
    if (job_lists_programs(job))
        return "programs";
    return !json_object_get(root, "traffic") && json_object_get(root, "paths") ? "paths"
                                                                               : "traffic";
}

const int *job_first_with_software(Arena *arena, const Job *job) {
    int *first = ints_filled(arena, job->topology->nodes.count, -1);
    Map by_software = {0};
    for (int node = 0; node < (int)job->topology->nodes.count; node++) {
        uintptr_t key = (uintptr_t)job->software[node];
        if (key)
            first[node] = map_intern(arena, &by_software, &key, sizeof key, node);
    }
    return first;
}

double job_reserved(const Job *job, const char *resource) {
    const Slicing *slicing = job->slicing;
    // Markers count memory in units of the user's own, but a Tofino's stages are real.
    if (slicing && string_equal(resource, "stage") &&
        (slicing->estimated || slicing->architecture == ARCHITECTURE_TNA))
        return HEADER_HANDLING.stages;
    return slicing && slicing->estimated && string_equal(resource, "memory")
               ? HEADER_HANDLING.memory
               : 0;
}

const char *unfinished_name(Unfinished unfinished) {
    return unfinished == UNFINISHED_DROP ? "drop" : "forward";
}

static bool read_weights(const Reader *reader) {
    static const char *const keys[] = {"copies", "resources", "hops", "latency", NULL};
    Field field = field_top(reader, "weights");
    Weights *weights = &reader->job->weights;
    return field_object(reader, field, keys) &&
           field_amount(reader, field_of(field.value, "copies"), MAX_WEIGHT, &weights->copies) &&
           field_amount(reader, field_of(field.value, "resources"), MAX_WEIGHT,
                        &weights->resources) &&
           field_amount(reader, field_of(field.value, "hops"), MAX_WEIGHT, &weights->hops) &&
           field_amount(reader, field_of(field.value, "latency"), MAX_WEIGHT, &weights->latency);
}

static bool read_limits(const Reader *reader) {
    Job *job = reader->job;
    Field time_limit = field_top(reader, "time_limit");
    if (!field_amount(reader, time_limit, MAX_TIME_LIMIT, &job->time_limit))
        return false;
    if (job->time_limit == 0)
        return FIELD_FAIL(reader, time_limit, "\"time_limit\" must be more than 0 seconds");
    return field_amount(reader, field_top(reader, "gap"), 1, &job->gap) &&
           field_integer(reader, field_top(reader, "max_hops"), 1, MAX_SWITCHES, &job->max_hops) &&
           field_integer(reader, field_top(reader, "max_header_bytes"), 1, UINT16_MAX,
                         &job->max_header_bytes) &&
           field_integer(reader, field_top(reader, "cpu_port"), 0, MAX_PORT, &job->cpu_port);
}

static bool read_promises(const Reader *reader) {
    static const FailureKind kinds[] = {FAILURE_LINK, FAILURE_SWITCH};
    int kind = -1, is_best_effort = false;
    if (!field_choice(reader, field_top(reader, "survive"), "link", "switch", &kind) ||
        !field_choice(reader, field_top(reader, "coverage"), "all", "max", &is_best_effort))
        return false;
    reader->job->survives = kind < 0 ? NULL : &kinds[kind];
    reader->job->is_best_effort = is_best_effort;
    return true;
}

static bool read_supplied_files(const Reader *reader) {
    Field files = field_top(reader, "files");
    if (files.value && !json_is_object(files.value))
        return field_mismatch(reader, files, "an object that maps file names to their text");
    const char *name;
    json_t *text;
    json_object_foreach (files.value, name, text) {
        Field file = {text, files.value, name};
        File content = {name, json_string_value(text), json_string_length(text)};
        const char *encoded = json_string_value(json_object_get(text, "base64"));
        if (!content.bytes && !encoded)
            return field_mismatch(reader, file, "the file's text, as a string");
        if (encoded && !base64_decode(reader->arena, encoded, &content))
            return FIELD_FAIL(reader, file, "the content of \"%s\" is not base64", name);
        const File *twin = files_supply(reader->arena, &reader->job->files, content);
        if (twin)
            return FIELD_FAIL(reader, file, "\"%s\" and \"%s\" name the same file", twin->name,
                              name);
    }
    return true;
}

static bool read_outline(const Reader *reader) {
    const JsonDocument *document = reader->job->document;
    if (!json_is_object(document->root))
        return FAIL(reader->diagnostics, json_place(document, document->root),
                    "a job is a JSON object, not a list");
    return field_object(reader, (Field){.value = document->root}, JOB_KEYS) &&
           read_programs(reader) &&
           field_require(reader, field_top(reader, "topology"),
                         "give a file, a generator such as \"fat-tree:4\", or node-link JSON") &&
           field_keeps_no_secret(reader, field_top(reader, "topology")) && read_weights(reader) &&
           read_limits(reader) && read_promises(reader) &&
           field_boolean(reader, field_top(reader, "verify"), &reader->job->verifies) &&
           read_entries_format(reader) && read_supplied_files(reader);
}

Job *job_read_outline(Arena *arena, const JsonDocument *document, Diagnostics *diagnostics) {
    Job *job = NEW(arena, Job);
    *job = (Job){
        .document = document,
        .weights = {.copies = 1, .resources = 1, .hops = 1, .latency = 1},
        .time_limit = 10,
        .gap = 1e-4,
        .cpu_port = NO_CPU_PORT,
    };
    return read_outline(&(Reader){arena, diagnostics, .job = job}) ? job : NULL;
}

static bool read_segments_and_rules(const Reader *reader) {
    Reader first = reader_for(reader, reader->job->programs.at);
    return (field_top(&first, "segments").value ? read_segments(reader) : read_software(reader)) &&
           settle_estimates(reader) && settle_programs(reader) && match_needs(reader) &&
           read_rules(reader);
}

const Job *job_read(Arena *arena, const Source *source, const char *folder, Strings controllers,
                    Diagnostics *diagnostics) {
    return job_read_deployed(arena, source, folder, controllers, NULL, diagnostics);
}

const Job *job_read_deployed(Arena *arena, const Source *source, const char *folder,
                             Strings controllers, const StoredPlan *deployed,
                             Diagnostics *diagnostics) {
    const JsonDocument *document = json_document_parse(arena, source, diagnostics);
    Job *job = document ? job_read_outline(arena, document, diagnostics) : NULL;
    if (!job)
        return NULL;
    job->deployed = deployed;
    job->files.folder = folder;
    job->files.controllers = controllers;
    Reader reader = {arena, diagnostics, .job = job};
    return read_network(&reader) && read_traffic(&reader)
               ? read_with_fitting_cut(&reader, read_segments_and_rules)
               : NULL;
}
