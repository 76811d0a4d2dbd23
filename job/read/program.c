// "program" or "model", merged with the bases and sliced: each switch's software.
#include "job/read/auto_slice.h"
#include "job/read/model.h"
#include "job/read/routers.h"
#include "job/read/software.h"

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
    Reader reader;
    Field field;
    Service service;
    P4Commands entries;
    Between between;
} OwnProgram;

typedef VEC(OwnProgram) OwnPrograms;

static bool read_own_program(OwnProgram *own) {
    const Reader *reader = &own->reader;
    const Source *source = NULL, *entries = NULL;
    const char *model = NULL;
    own->field = field_top(reader, "program");
    if (own->field.value) {
        source = field_file(reader, own->field);
    } else {
        own->field = field_top(reader, "model");
        if (!read_model(reader, &model, &source, &entries))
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
    const char *path = model ? model : source->name;
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const JobProgram *program = reader->program;
    own->service.name =
        program->json ? program->name : string_copy(reader->arena, file, strcspn(file, "."));
    own->service.is_generated = model;
    own->service.has_offset = program->json;
    own->service.segment_offset = program->segment_offset;
    return true;
}

static bool refuse_unmarked(const OwnProgram *own) {
    return FIELD_FAIL(&own->reader, own->field,
                      "'%s' has no segments, so there is nothing to place; mark each one from "
                      "// @!slice, N!@ to // @!end, N!@, or all from // @!auto!@ to // @!end!@",
                      LAST(own->service.program->tokens).place.source->name);
}

// Every program that a switch will run becomes a slicing here.
static const Slicing *slice_program(const OwnProgram *own, const P4Program *program) {
    const Reader *reader = &own->reader;
    const Slicing *slicing =
        slicer_slice_across(reader->arena, program, own->between, reader->diagnostics);
    if (!slicing)
        field_blame(reader, own->field);
    return slicing && (slicing->segments.count || refuse_unmarked(own)) ? slicing : NULL;
}

static bool read_own_entries(OwnProgram *own) {
    return read_commands(&own->reader, field_top(&own->reader, "entries"), own->service.program,
                         &own->entries);
}

static bool prepare_alone(OwnProgram *own, Software *software) {
    const Reader *reader = &own->reader;
    software->slicing = slice_program(own, own->service.program);
    if (!software->slicing ||
        !compose_check_stands_alone(reader->arena, own->service.program, reader->diagnostics) ||
        !read_own_entries(own))
        return false;
    software->entries = own->entries;
    return check_own_segment_id(reader, LAST(software->slicing->segments).id);
}

void add_note(const Reader *reader, const char *note) {
    EACH (known, reader->job->notes)
        if (string_equal(*known, note))
            return;
    PUSH(reader->arena, &reader->job->notes, note);
}

// Checks a program's segments, and adds its entries as the merged program takes them.
static bool adopt_service(OwnProgram *own, const MergedService *merged, Software *software) {
    const Reader *reader = &own->reader;
    const Ints *ids = &merged->segment_ids;
    if (reader->program->json &&
        !(ids->count ? check_own_segment_id(reader, LAST(*ids) - merged->segment_offset)
                     : refuse_unmarked(own)))
        return false;
    P4Commands entries = {0};
    size_t skipped = compose_commands(reader->arena, merged, &own->entries, &entries);
    if (skipped)
        add_note(reader,
                 string_format(reader->arena,
                               "Entries for the tables that are left out are skipped (%zu).",
                               skipped));
    p4_renumber_nodes(reader->arena, &software->entries, &entries);
    EACH (command, entries)
        PUSH(reader->arena, &software->entries, *command);
    return true;
}

static bool prepare_merged(const Reader *reader, OwnPrograms *programs, const Bases *bases,
                           Software *software) {
    if (!bases->programs.count &&
        !compose_check_stands_alone(reader->arena, programs->at->service.program,
                                    reader->diagnostics))
        return false;
    Services services = {0};
    EACH (own, *programs)
        PUSH(reader->arena, &services, own->service);
    const Composition *compositions =
        compose(reader->arena, &bases->programs, &services, reader->diagnostics);
    if (!compositions)
        return false;
    EACH (own, *programs)
        if (!read_own_entries(own))
            return false;
    Job *job = reader->job;
    Map notes = {0}; // there is one for each object that is renamed, so there may be many
    for (size_t i = 0; i < MAX(bases->programs.count, 1); i++) {
        EACH (note, compositions[i].notes)
            if (map_add_name(reader->arena, &notes, *note))
                PUSH(reader->arena, &job->notes, *note);
        EACH (own, *programs)
            if (!adopt_service(own, &compositions[i].services[own - programs->at], &software[i]))
                return false;
        software[i].slicing = slice_program(programs->at, compositions[i].program);
        if (!software[i].slicing)
            return false;
        deal_segments(job, &software[i].slicing->segments);
    }
    return check_bases_agree(reader, bases, compositions, software);
}

static bool read_own_programs(const Reader *reader, OwnPrograms *programs) {
    Job *job = reader->job;
    if (job->programs.at->id != 1 && !field_top(reader, "base").value)
        return FIELD_FAIL(
            reader, field_of(job->programs.at->json, "id"),
            "without a \"base\", the first program forwards for all and has the id 1");
    Between between = job_between_switches(reader->arena, job);
    EACH (program, job->programs) {
        PUSH(reader->arena, programs,
             (OwnProgram){.reader = reader_for(reader, program), .between = between});
        if (!read_own_program(&LAST(*programs)))
            return false;
    }
    return programs->count;
}

bool read_software(const Reader *reader) {
    Job *job = reader->job;
    OwnPrograms programs = {0};
    Bases bases = {0};
    if (!read_own_programs(reader, &programs) ||
        !read_bases(reader, programs.at->service.program, &bases))
        return false;
    Software *software = NEW_ARRAY(reader->arena, Software, MAX(bases.programs.count, 1));
    if (!(bases.programs.count || programs.count > 1
              ? prepare_merged(reader, &programs, &bases, software)
              : prepare_alone(programs.at, software)))
        return false;
    job->slicing = software->slicing;
    job->segments = job->slicing->segments;
    job->software = NEW_ARRAY(reader->arena, const Software *, job->topology->nodes.count);
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (!job->topology->nodes.at[node].is_passive)
            job->software[node] = &software[bases.by_node[node]];
    return gather_ports(reader) && read_forwarding(reader) && check_no_idle_entries(reader) &&
           add_lab_entries(reader, &bases);
}
