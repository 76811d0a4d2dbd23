// Files of table entries, "forwarding" and "entries_format".
#include "job/read/software.h"
#include "p4lib/control_plane/room.h"

bool read_entries_format(const Reader *reader) {
    int is_p4runtime = false;
    bool is_read = field_choice(reader, field_top(reader, "entries_format"), "cli", "p4runtime",
                                &is_p4runtime);
    reader->job->writes_p4runtime = is_p4runtime;
    return is_read;
}

static bool check_entries_format(const Reader *reader) {
    const Job *job = reader->job;
    return !job->writes_p4runtime || job->slicing->architecture != ARCHITECTURE_TNA ||
           FAIL(reader->diagnostics, job_key_place(job, "entries_format"),
                "the P4 tutorials' P4Runtime JSON is only for BMv2; without "
                "\"entries_format\", a TNA program gets entries for BF Runtime");
}

bool read_commands(const Reader *reader, Field files, const P4Program *program,
                   P4Commands *commands) {
    for (size_t i = 0; i < field_count(files); i++) {
        const Source *source = field_file(reader, field_item(files, i));
        if (!source ||
            !p4_read_commands(reader->arena, program, source, commands, reader->diagnostics))
            return false;
    }
    return true;
}

// The files are read once for each kind of software among the nodes.
static bool read_forwarding_of(const Reader *reader, Field files) {
    Job *job = reader->job;
    Ints nodes = {0};
    if (!select_by_key(reader, files, &nodes))
        return false;
    Map by_software = {0};
    P4Commands *read = NEW_ARRAY(reader->arena, P4Commands, nodes.count);
    EACH (node, nodes) {
        const Software *software = job->software[*node];
        if (!software)
            continue;
        int fresh = (int)by_software.count;
        int index = map_intern(reader->arena, &by_software, &software, sizeof software, fresh);
        if (index == fresh &&
            !read_commands(reader, files, software->slicing->program, &read[index]))
            return false;
        EACH (command, read[index])
            PUSH(reader->arena, &job->forwarding[*node], *command);
    }
    return true;
}

// The CLI goes on after an entry for which there is no room, so the switch would open without it.
static bool check_room(const Reader *reader) {
    const Job *job = reader->job;
    Arena *scratch = arena_child(reader->arena);
    P4Usage *shared = NEW_ARRAY(scratch, P4Usage, job->topology->nodes.count);
    const int *firsts = job_first_with_software(scratch, job);
    bool fits = true;
    for (size_t node = 0; fits && node < job->topology->nodes.count; node++) {
        const Software *software = job->software[node];
        if (!software)
            continue;
        int first = firsts[node];
        P4Usage own = {.earlier = &shared[first]};
        fits = (first < (int)node || p4_count_entries(scratch, &software->entries, &shared[first],
                                                      reader->diagnostics)) &&
               p4_count_entries(scratch, &job->forwarding[node], &own, reader->diagnostics);
    }
    arena_destroy(scratch);
    return fits;
}

bool read_forwarding(const Reader *reader) {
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
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        if (job->software[node])
            p4_renumber_nodes(reader->arena, &job->software[node]->entries, &job->forwarding[node]);
    return check_entries_format(reader) && check_room(reader);
}
