// "program", and what only code generation needs: table entries and the switches' ports.
#include <stdlib.h>

#include "job/reader.h"

// Takes ["NAME", "NAME=VALUE"] or {"NAME": VALUE}.
static bool read_defines(const Reader *reader, Strings *defines) {
    Field field = field_top(reader, "defines");
    if (!json_is_object(field.value))
        return field_strings(reader, field, defines);
    const char *name;
    json_t *value;
    json_object_foreach (field.value, name, value) {
        const char *text = json_string_value(value);
        if (json_is_integer(value))
            text = string_format(reader->arena, "%lld", json_integer_value(value));
        if (!text)
            return field_mismatch(reader, field_of(field.value, name),
                                  "a string or a whole number");
        PUSH(reader->arena, defines, string_format(reader->arena, "%s=%s", name, text));
    }
    return true;
}

static void note_included_files(const Reader *reader, const P4Program *program) {
    const Source *previous = NULL;
    EACH (token, program->tokens) {
        if (token->in_library || !token->place.source || token->place.source == previous)
            continue;
        previous = token->place.source;
        PUSH(reader->arena, &reader->job->inputs, previous->name);
    }
}

static bool read_program(const Reader *reader) {
    Job *job = reader->job;
    P4Options options = {.files = &job->files};
    if (!field_strings(reader, field_top(reader, "include_dirs"), &options.include_folders) ||
        !read_defines(reader, &options.defines))
        return false;
    Field field = field_top(reader, "program");
    const Source *source = field_file(reader, field);
    const P4Program *program =
        source ? p4_read(reader->arena, source, &options, reader->diagnostics) : NULL;
    job->slicing = program ? slicer_slice(reader->arena, program, reader->diagnostics) : NULL;
    if (!job->slicing)
        return field_blame(reader, field);
    note_included_files(reader, program);
    job->segments = job->slicing->segments;
    return job->segments.count ||
           FIELD_FAIL(reader, field,
                      "'%s' has no segments, so there is nothing to place; mark each one from "
                      "// @!slice, N!@ to // @!end, N!@",
                      source->name);
}

static bool read_commands(const Reader *reader, Field files, P4Commands *commands) {
    for (size_t i = 0; i < field_count(files); i++) {
        const Source *source = field_file(reader, field_item(files, i));
        if (!source || !p4_read_commands(reader->arena, reader->job->slicing->program, source,
                                         commands, reader->diagnostics))
            return false;
    }
    return true;
}

static bool read_forwarding_of(const Reader *reader, Field files) {
    Job *job = reader->job;
    Ints nodes = {0};
    const char *why_none = topology_select(reader->arena, job->topology, files.key, &nodes);
    if (why_none)
        return FAIL(reader->diagnostics, json_key_place(job->document, files.object, files.key),
                    "%s", why_none);
    P4Commands commands = {0};
    if (!read_commands(reader, files, &commands))
        return false;
    EACH (node, nodes)
        EACH (command, commands)
            PUSH(reader->arena, &job->forwarding[*node], *command);
    return true;
}

static bool read_forwarding(const Reader *reader) {
    Job *job = reader->job;
    job->forwarding = NEW_ARRAY(reader->arena, P4Commands, job->topology->nodes.count);
    Field field = field_top(reader, "forwarding");
    if (field.value && !json_is_object(field.value))
        return field_mismatch(reader, field, "an object that maps switches to files of entries");
    const char *selector;
    json_t *files;
    json_object_foreach (field.value, selector, files)
        if (!read_forwarding_of(reader, (Field){files, field.value, selector}))
            return false;
    return true;
}

static bool add_port(const Reader *reader, const Link *link, int end) {
    Job *job = reader->job;
    FabricPort port = {link->ports[end], link->ends[!end], link->ports[!end],
                       link->port_assigned[end]};
    const char *id = job->topology->nodes.at[link->ends[end]].id;
    const char *peer = job->topology->nodes.at[port.peer].id;
    bool runs_p4 = !job->topology->nodes.at[link->ends[end]].is_passive;
    if (runs_p4 && port.port > MAX_PORT)
        return FIELD_FAIL(reader, field_top(reader, "topology"),
                          "'%s' reaches '%s' on port %d, but v1model's ports end at %d", id, peer,
                          port.port, MAX_PORT);
    if (runs_p4 && port.port == job->cpu_port)
        return FIELD_FAIL(
            reader, field_top(reader, "cpu_port"),
            "\"cpu_port\" cannot be %d: that is the port %son which '%s' reaches '%s'", port.port,
            port.is_assigned ? "(assigned by p4span) " : "", id, peer);
    PUSH(reader->arena, &job->ports[link->ends[end]], port);
    return true;
}

static bool add_ports(const Reader *reader, const Links *links) {
    EACH (link, *links)
        if (!add_port(reader, link, 0) || !add_port(reader, link, 1))
            return false;
    return true;
}

static int by_port(const void *a, const void *b) {
    return ((const FabricPort *)a)->port - ((const FabricPort *)b)->port;
}

static bool gather_ports(const Reader *reader) {
    Job *job = reader->job;
    job->ports = NEW_ARRAY(reader->arena, FabricPorts, job->topology->nodes.count);
    if (!add_ports(reader, &job->topology->links) || !add_ports(reader, &job->topology->down_links))
        return false;
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (job->ports[node].count)
            qsort(job->ports[node].at, job->ports[node].count, sizeof(FabricPort), by_port);
    return true;
}

bool read_software(const Reader *reader) {
    Job *job = reader->job;
    if (!read_program(reader) || !gather_ports(reader))
        return false;
    Software *software = NEW(reader->arena, Software);
    software->slicing = job->slicing;
    job->software = NEW_ARRAY(reader->arena, const Software *, job->topology->nodes.count);
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        job->software[node] = job->topology->nodes.at[node].is_passive ? NULL : software;
    return read_commands(reader, field_top(reader, "entries"), &software->entries) &&
           read_forwarding(reader);
}
