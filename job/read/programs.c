// "programs", or the one program of a job without: what each is, and which segments are its own.
#include <limits.h>

#include "job/read/estimates.h"
#include "job/read/reader.h"
#include "topologies/symmetry.h"

static const char *const PROGRAM_KEYS[] = {"name",       "id",      "program",      "model",
                                           "segments",   "entries", "include_dirs", "defines",
                                           "auto_slice", "traffic", "min_switches", "unfinished",
                                           "share",      "pin",     "bar",          NULL};
static const char *const SUBJECTS[] = {"program", "model", "segments"};
static const char *const CODE_KEYS[] = {
    "entries", "forwarding", "include_dirs",   "defines", "cpu_port",
    "base",    "auto_slice", "entries_format", "verify",  "max_header_bytes"};
static const char *const SINGLE_KEYS[] = {"program", "model", "segments", "entries", "auto_slice"};

// The field under a key that the program cannot take from the top level.
static Field own_field(const Reader *reader, const char *key) {
    return reader->program->json ? field_of(reader->program->json, key) : field_top(reader, key);
}

static bool check_subject(const Reader *reader) {
    const char *given = NULL;
    for (size_t i = 0; i < COUNT_OF(SUBJECTS); i++) {
        Field field = field_top(reader, SUBJECTS[i]);
        if (field.value && given)
            return FAIL(reader->diagnostics, field_key_place(reader, field),
                        "a %s has \"%s\" or \"%s\", not both",
                        reader->program->json ? "program" : "job", given, field.key);
        given = field.value ? field.key : given;
    }
    if (!given)
        return field_require(reader, own_field(reader, "program"),
                             "name a P4 file, or give a \"model\" or \"segments\" in its place");
    bool has_code = !string_equal(given, "segments");
    Reader first = reader_for(reader, reader->job->programs.at);
    if (has_code != !field_top(&first, "segments").value)
        return FAIL(reader->diagnostics, field_key_place(reader, field_top(reader, given)),
                    "either all programs have \"segments\", which generate no code, or none has");
    for (size_t i = 0; !has_code && i < COUNT_OF(CODE_KEYS); i++)
        if (field_top(reader, CODE_KEYS[i]).value)
            return FAIL(reader->diagnostics,
                        field_key_place(reader, field_top(reader, CODE_KEYS[i])),
                        "\"%s\" needs a \"program\": a job with \"segments\" generates no code",
                        CODE_KEYS[i]);
    return true;
}

static bool read_identity(const Reader *reader) {
    JobProgram *program = reader->program;
    Field name = own_field(reader, "name"), id = own_field(reader, "id");
    if (!field_require(reader, name, "each program has one of its own") ||
        !field_string(reader, name, &program->name) ||
        !field_integer(reader, id, 1, MAX_PROGRAMS, &program->id))
        return false;
    program->segment_offset = SEGMENT_IDS_PER_PROGRAM * (program->id - 1);
    for (const JobProgram *other = reader->job->programs.at; other < program; other++) {
        if (string_equal(other->name, program->name))
            return FIELD_FAIL(reader, name, "two programs are called '%s'", program->name);
        if (other->id == program->id)
            return FIELD_FAIL(reader, id,
                              "'%s' and '%s' both have the id %d; one without an \"id\" has its "
                              "position in the list",
                              other->name, program->name, program->id);
    }
    return true;
}

static bool read_share(const Reader *reader) {
    Field share = own_field(reader, "share");
    if (!field_resources(reader, share, &reader->program->share))
        return false;
    EACH (resource, reader->program->share)
        if (resource->amount > 1)
            return FIELD_FAIL(reader, field_of(share.value, resource->name),
                              "a share is a fraction of each switch, from 0 to 1, not %.15g",
                              resource->amount);
    return true;
}

static bool read_settings(const Reader *reader) {
    JobProgram *program = reader->program;
    int forwards = -1;
    if (!check_subject(reader) ||
        !(field_top(reader, "traffic").value || field_top(reader, "paths").value ||
          field_require(reader, own_field(reader, "traffic"),
                        "say where packets enter and leave, as in "
                        "[{\"from\": \"role:edge\", \"to\": \"role:core\"}]")) ||
        !field_integer(reader, field_top(reader, "min_switches"), 1, INT_MAX,
                       &program->traffic.min_switches) ||
        !field_choice(reader, field_top(reader, "unfinished"), "drop", "forward", &forwards))
        return false;
    if (forwards >= 0)
        program->unfinished = forwards ? UNFINISHED_FORWARD : UNFINISHED_DROP;
    return true;
}

static bool check_list(const Reader *reader, Field list) {
    if (!json_is_array(list.value))
        return field_mismatch(reader, list, "a list of objects, each with a \"name\"");
    if (!field_count(list) || field_count(list) > MAX_PROGRAMS)
        return FIELD_FAIL(reader, list, "a job has from 1 to %d programs, not %zu", MAX_PROGRAMS,
                          field_count(list));
    for (size_t i = 0; i < COUNT_OF(SINGLE_KEYS); i++)
        if (field_top(reader, SINGLE_KEYS[i]).value)
            return FAIL(reader->diagnostics, job_key_place(reader->job, SINGLE_KEYS[i]),
                        "in a job with \"programs\", \"%s\" belongs to one of them",
                        SINGLE_KEYS[i]);
    if (field_count(list) > 1 && field_top(reader, "max_header_bytes").value)
        return FAIL(reader->diagnostics, job_key_place(reader->job, "max_header_bytes"),
                    "\"max_header_bytes\" cannot be planned for with several programs");
    for (size_t i = 0; i < field_count(list); i++)
        if (!field_object(reader, field_item(list, i), PROGRAM_KEYS))
            return false;
    return true;
}

bool read_programs(const Reader *reader) {
    Job *job = reader->job;
    Field list = field_top(reader, "programs");
    if (list.value && !check_list(reader, list))
        return false;
    for (size_t i = 0; i < MAX(field_count(list), 1); i++) {
        PUSH(reader->arena, &job->programs,
             (JobProgram){.json = field_item(list, i).value,
                          .name = "program",
                          .id = (int)i + 1,
                          .traffic.min_switches = 1});
        Reader own = reader_for(reader, &LAST(job->programs));
        if ((list.value && !(read_identity(&own) && read_share(&own))) || !read_settings(&own))
            return false;
    }
    return true;
}

bool check_own_segment_id(const Reader *reader, int id) {
    return !reader->program->json || id < SEGMENT_IDS_PER_PROGRAM ||
           FIELD_FAIL(reader, own_field(reader, "name"),
                      "'%s' has a segment %d, but those of \"programs\" have ids below %d",
                      reader->program->name, id, SEGMENT_IDS_PER_PROGRAM);
}

static bool check_share(const Reader *reader) {
    EACH (resource, reader->program->share)
        if (!job_states(reader->job, resource->name))
            return FAIL(
                reader->diagnostics,
                field_key_place(reader, field_of(own_field(reader, "share").value, resource->name)),
                "no switch has \"%s\" to share; spell it as \"capacity\" does", resource->name);
    return true;
}

void deal_segments(const Job *job, const Segments *segments) {
    EACH (program, job->programs)
        EACH (segment, *segments)
            if (job->programs.count == 1 ||
                segment->id / SEGMENT_IDS_PER_PROGRAM == program->id - 1)
                segment->program = (int)(program - job->programs.at);
    // A packet that is not admitted to another program has its segments finished from the start.
    // What came before those must still be waited for.
    EACH (segment, *segments) {
        Bits direct = segment->after;
        EACH_BIT (index, direct)
            if (segments->at[index].program != segment->program)
                segment->after |= segments_before(segments, index);
    }
}

static bool check_segment(const Reader *reader, const Segment *segment) {
    const Job *job = reader->job;
    const JobProgram *program = &job->programs.at[segment->program];
    if (!bits_include(program->segments, segment->together))
        return FAIL(reader->diagnostics, segment->place,
                    "segment %d of '%s' would have to stay together with one of another program",
                    segment->id, program->name);
    if (job->is_best_effort && segment->scope == SCOPE_PER_PAIR &&
        !routing_is_symmetric(&job->traffic.routing, job->topology))
        return FIELD_FAIL(reader, field_top(reader, "coverage"),
                          "segment %d has per-pair state, for which \"coverage\": \"max\" needs "
                          "ECMP routing without \"paths\", and links that cost the same both ways",
                          segment->id);
    return true;
}

bool settle_programs(const Reader *reader) {
    Job *job = reader->job;
    EACH (segment, job->segments)
        job->programs.at[segment->program].segments |= bit((int)(segment - job->segments.at));
    EACH (program, job->programs) {
        Reader own = reader_for(reader, program);
        if (!check_share(&own))
            return false;
    }
    EACH (segment, job->segments)
        if (!check_segment(reader, segment))
            return false;
    return true;
}
