#include "batch/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "job/bundle.h"
#include "job/disk.h"
#include "job/read/software.h"
#include "topologies/controllers.h"

#define EVERY_MEMBER "*"

// Each key's value is a name or a list of names. If it can be an object, `member` has those.
static const struct {
    const char *key, *member;
    bool is_p4;
} FILE_KEYS[] = {
    {"program", NULL, true},    {"base", EVERY_MEMBER, true},        {"model", "file", false},
    {"entries", NULL, false},   {"forwarding", EVERY_MEMBER, false}, {"topology", NULL, false},
    {"inventory", NULL, false}, {"previous", NULL, false},
};

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Parcel *parcel;
    Job *job; // its outline
    Map packed;
} Packer;

bool key_names_files(const char *key) {
    for (size_t i = 0; i < COUNT_OF(FILE_KEYS); i++)
        if (string_equal(key, FILE_KEYS[i].key))
            return true;
    return false;
}

static void add_strings(Arena *arena, Field field, JsonValues *strings) {
    for (size_t i = 0; i < field_count(field); i++)
        if (json_is_string(field_item(field, i).value))
            PUSH(arena, strings, field_item(field, i).value);
}

static void add_own_names(Arena *arena, json_t *job, size_t row, JsonValues *names) {
    Field field = field_of(job, FILE_KEYS[row].key);
    const char *wanted = FILE_KEYS[row].member, *key;
    json_t *member;
    add_strings(arena, field, names);
    json_object_foreach (field.value, key, member)
        if (wanted && (string_equal(wanted, EVERY_MEMBER) || string_equal(wanted, key)))
            add_strings(arena, (Field){member, field.value, key}, names);
}

static void add_own_paths(Arena *arena, json_t *job, JsonValues *paths) {
    for (size_t row = 0; row < COUNT_OF(FILE_KEYS); row++)
        add_own_names(arena, job, row, paths);
    add_strings(arena, field_of(job, "include_dirs"), paths);
}

JsonValues job_paths(Arena *arena, json_t *job) {
    JsonValues paths = {0};
    add_own_paths(arena, job, &paths);
    Field programs = field_of(job, "programs");
    for (size_t i = 0; i < field_count(programs); i++)
        add_own_paths(arena, field_item(programs, i).value, &paths);
    return paths;
}

static bool read_bytes(Packer *packer, const char *path, off_t size, File *file) {
    if (size > MAX_FILE_BYTES)
        return FAIL(packer->diagnostics, (Place){0}, "'%s' is larger than the limit of %d MiB",
                    path, MAX_FILE_BYTES >> 20);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && disk_read_all(packer->arena, descriptor, file);
    if (!is_read)
        report_error(packer->diagnostics, (Place){0}, "cannot read '%s': %s", path,
                     strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

static void pack_file(Packer *packer, const char *name) {
    Arena *arena = packer->arena;
    const char *path = path_join(arena, packer->parcel->folder, name);
    const char *simple = path_simplify(arena, name);
    struct stat status;
    File file;
    if (map_get_name(&packer->job->files.index, simple) >= 0 ||
        !map_add_name(packer->arena, &packer->packed, simple) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || !read_bytes(packer, path, status.st_size, &file))
        return;
    file.name = simple;
    PUSH(arena, &packer->parcel->files, file);
}

// Only the preprocessor knows what is included. If the program has an error, whoever runs the job
// stops at the same place.
static void pack_includes(Packer *packer, JobProgram *program, json_t *name) {
    Arena *scratch = arena_child(packer->arena);
    FileLog log = {.arena = scratch};
    Job job = *packer->job;
    job.files.folder = packer->parcel->folder;
    job.files.log = &log;
    Reader reader = {scratch, diagnostics_create(scratch), &job, program};
    Field field = {name, job.document->root, "program"};
    (void)!read_p4(&reader, field, field_file(&reader, field));
    EACH (read, log.names)
        pack_file(packer, *read);
    arena_destroy(scratch);
}

static void pack_named(Packer *packer, size_t row, JobProgram *program) {
    Map seen = {0}; // many switches may name one base
    JsonValues names = {0};
    add_own_names(packer->arena, program ? program->json : packer->job->document->root, row,
                  &names);
    EACH (name, names) {
        pack_file(packer, json_string_value(*name));
        if (string_equal(FILE_KEYS[row].key, "previous")) // it may name the bundle
            pack_file(packer, path_join(packer->arena, json_string_value(*name), PLAN_FILE));
        if (FILE_KEYS[row].is_p4 && map_add_name(packer->arena, &seen, json_string_value(*name)))
            pack_includes(packer, program, *name);
    }
}

const Parcel *parcel_pack(Arena *arena, const Source *source, const char *folder,
                          Diagnostics *diagnostics) {
    const JsonDocument *document = json_document_parse(arena, source, diagnostics);
    Job *job = document ? job_read_outline(arena, document, diagnostics) : NULL;
    if (!job)
        return NULL;
    Packer packer = {arena, diagnostics, NEW(arena, Parcel), .job = job};
    const char *topology = json_string_value(json_object_get(document->root, "topology"));
    *packer.parcel =
        (Parcel){source, folder, .asks_controller = topology && controller_is_named(topology)};
    for (size_t row = 0; row < COUNT_OF(FILE_KEYS); row++) {
        pack_named(&packer, row, NULL);
        EACH (program, job->programs)
            pack_named(&packer, row, program);
    }
    return diagnostics->error ? NULL : packer.parcel;
}

static uint64_t digest(uint64_t state, const char *bytes, size_t length) {
    for (size_t at = 0; at < length; at += sizeof state) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, MIN(sizeof word, length - at));
        state = random_mix(state ^ word);
    }
    return random_mix(state + length);
}

const char *parcel_fingerprint(Arena *arena, const Parcel *parcel) {
    uint64_t state = digest(0, P4SPAN_VERSION, strlen(P4SPAN_VERSION));
    state = digest(state, parcel->source->text, parcel->source->length);
    EACH (file, parcel->files)
        state = digest(digest(state, file->name, strlen(file->name)), file->bytes, file->length);
    return string_format(arena, "%016" PRIx64, state);
}
