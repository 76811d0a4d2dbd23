// "program" or "model", merged with the bases and sliced: each switch's software.
#include "job/auto_slice.h"
#include "job/read_model.h"
#include "job/routers.h"
#include "job/software.h"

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

const P4Program *read_p4(const Reader *reader, Field field, const Source *source) {
    P4Options options = {.files = &reader->job->files};
    if (!source ||
        !field_strings(reader, field_top(reader, "include_dirs"), &options.include_folders) ||
        !read_defines(reader, &options.defines))
        return NULL;
    const P4Program *program = p4_read(reader->arena, source, &options, reader->diagnostics);
    if (program)
        note_included_files(reader, program);
    else
        field_blame(reader, field);
    return program;
}

// The service as the user wrote it, and the key that names it.
typedef struct {
    Field field;
    Service service;
    P4Commands entries;
    Between between;
} OwnProgram;

static bool read_own_program(const Reader *reader, OwnProgram *own) {
    const Source *source = NULL, *entries = NULL;
    own->field = field_top(reader, "program");
    if (own->field.value) {
        source = field_file(reader, own->field);
    } else {
        own->field = field_top(reader, "model");
        if (!read_model(reader, &source, &entries))
            return false;
    }
    own->service.program = read_p4(reader, own->field, source);
    if (own->service.program)
        own->service.program =
            slice_automatically(reader, own->field, own->service.program, own->between);
    if (!own->service.program ||
        (entries && !p4_read_commands(reader->arena, own->service.program, entries, &own->entries,
                                      reader->diagnostics)))
        return false;
    const char *slash = strrchr(source->name, '/'), *file = slash ? slash + 1 : source->name;
    own->service.name = string_copy(reader->arena, file, strcspn(file, "."));
    return true;
}

// Every program that a switch will run becomes a slicing here.
static const Slicing *slice_program(const Reader *reader, const OwnProgram *own,
                                    const P4Program *program) {
    const Slicing *slicing =
        slicer_slice_across(reader->arena, program, own->between, reader->diagnostics);
    if (!slicing)
        field_blame(reader, own->field);
    else if (!slicing->segments.count)
        (void)FIELD_FAIL(reader, own->field,
                         "'%s' has no segments, so there is nothing to place; mark each one from "
                         "// @!slice, N!@ to // @!end, N!@, or all from // @!auto!@ to // @!end!@",
                         LAST(own->service.program->tokens).place.source->name);
    return reader->diagnostics->error ? NULL : slicing;
}

static bool read_own_entries(const Reader *reader, OwnProgram *own) {
    return read_commands(reader, field_top(reader, "entries"), own->service.program, &own->entries);
}

static bool prepare_alone(const Reader *reader, OwnProgram *own, Software *software) {
    software->slicing = slice_program(reader, own, own->service.program);
    if (!software->slicing ||
        !compose_check_stands_alone(reader->arena, own->service.program, reader->diagnostics) ||
        !read_own_entries(reader, own))
        return false;
    software->entries = own->entries;
    return true;
}

void add_note(const Reader *reader, const char *note) {
    EACH (known, reader->job->notes)
        if (string_equal(*known, note))
            return;
    PUSH(reader->arena, &reader->job->notes, note);
}

static bool prepare_over_bases(const Reader *reader, OwnProgram *own, const Bases *bases,
                               Software *software) {
    Arena *arena = reader->arena;
    const Composition *compositions =
        compose(arena, &bases->programs, &(Services){&own->service, 1, 1}, reader->diagnostics);
    if (!compositions || !read_own_entries(reader, own))
        return false;
    for (size_t i = 0; i < bases->programs.count; i++) {
        software[i].slicing = slice_program(reader, own, compositions[i].program);
        if (!software[i].slicing)
            return false;
        EACH (note, compositions[i].notes)
            add_note(reader, *note);
        size_t skipped =
            compose_commands(arena, compositions[i].services, &own->entries, &software[i].entries);
        if (skipped)
            add_note(reader,
                     string_format(arena,
                                   "Entries for the tables that are left out are skipped (%zu).",
                                   skipped));
    }
    return check_bases_agree(reader, bases, compositions, software);
}

bool read_software(const Reader *reader) {
    Job *job = reader->job;
    OwnProgram own = {.between = job_between_switches(reader->arena, job)};
    Bases bases = {0};
    if (!read_own_program(reader, &own) || !read_bases(reader, own.service.program, &bases))
        return false;
    Software *software = NEW_ARRAY(reader->arena, Software, MAX(bases.programs.count, 1));
    if (!(bases.programs.count ? prepare_over_bases(reader, &own, &bases, software)
                               : prepare_alone(reader, &own, software)))
        return false;
    job->slicing = software->slicing;
    job->segments = job->slicing->segments;
    job->software = NEW_ARRAY(reader->arena, const Software *, job->topology->nodes.count);
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (!job->topology->nodes.at[node].is_passive)
            job->software[node] = &software[bases.by_node[node]];
    return gather_ports(reader) && read_forwarding(reader) && add_lab_entries(reader, &bases);
}
