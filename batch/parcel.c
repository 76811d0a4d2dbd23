#include "batch/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "job/disk.h"
#include "job/read/reader.h"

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
    json_t *job;
    Files known; // the job's own "files", and those packed so far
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

static void add_names(Arena *arena, json_t *job, size_t row, JsonValues *names) {
    add_own_names(arena, job, row, names);
    Field programs = field_of(job, "programs");
    for (size_t i = 0; i < field_count(programs); i++)
        add_own_names(arena, field_item(programs, i).value, row, names);
}

static void add_include_dirs(Arena *arena, json_t *job, JsonValues *folders) {
    add_strings(arena, field_of(job, "include_dirs"), folders);
    Field programs = field_of(job, "programs");
    for (size_t i = 0; i < field_count(programs); i++)
        add_strings(arena, field_of(field_item(programs, i).value, "include_dirs"), folders);
}

JsonValues job_paths(Arena *arena, json_t *job) {
    JsonValues paths = {0};
    for (size_t row = 0; row < COUNT_OF(FILE_KEYS); row++)
        add_names(arena, job, row, &paths);
    add_include_dirs(arena, job, &paths);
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

// Returns whether the job has a file of that name.
static bool pack_file(Packer *packer, const char *name) {
    if (files_have(packer->arena, &packer->known, name))
        return true;
    const char *path = path_join(packer->arena, packer->parcel->folder, name);
    struct stat status;
    File file;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !read_bytes(packer, path, status.st_size, &file))
        return false;
    file.name = path_simplify(packer->arena, name);
    files_supply(packer->arena, &packer->known, file);
    PUSH(packer->arena, &packer->parcel->files, file);
    return true;
}

static void pack_named(Packer *packer, bool is_p4) {
    JsonValues names = {0};
    for (size_t row = 0; row < COUNT_OF(FILE_KEYS); row++)
        if (FILE_KEYS[row].is_p4 == is_p4)
            add_names(packer->arena, packer->job, row, &names);
    EACH (name, names)
        pack_file(packer, json_string_value(*name));
}

// Looks where the preprocessor does. `written` starts at the opening quote or bracket.
static void pack_included(Packer *packer, const char *includer, const char *written) {
    Arena *arena = packer->arena;
    const char *name = string_copy(arena, written + 1, strcspn(written + 1, "\">\n"));
    if (*written == '"' && pack_file(packer, path_join(arena, path_folder(arena, includer), name)))
        return;
    JsonValues folders = {0};
    add_include_dirs(arena, packer->job, &folders);
    // Programs may each have their own file of that name.
    bool takes_all = json_object_get(packer->job, "programs");
    EACH (folder, folders)
        if (pack_file(packer, path_join(arena, json_string_value(*folder), name)) && !takes_all)
            return;
}

// Reading the text, rather than preprocessing it, also serves a program that has errors. A
// #define counts too, since an #include may name its file by a macro.
static const char *after_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n");
        const char *end = string_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (!end)
            return at;
        at = end + 2;
    }
}

static void pack_includes_of(Packer *packer, File file) {
    const char *text = source_create(packer->arena, file.name, file.bytes, file.length)->text;
    for (const char *line = text; *line; line += strcspn(line, "\n")) {
        line = after_blanks_and_comments(line);
        if (*line != '#')
            continue;
        const char *directive = line + 1 + strspn(line + 1, " \t");
        const char *written = line + strcspn(line, "\"<\n");
        if ((*written == '"' || *written == '<') &&
            (string_starts_with(directive, "include") || string_starts_with(directive, "define")))
            pack_included(packer, file.name, written);
    }
}

static void note_inline_files(Packer *packer) {
    const char *name;
    json_t *text;
    json_object_foreach (json_object_get(packer->job, "files"), name, text)
        if (json_is_string(text))
            files_supply(packer->arena, &packer->known,
                         (File){name, json_string_value(text), json_string_length(text)});
}

const Parcel *parcel_pack(Arena *arena, const Source *source, const char *folder,
                          Diagnostics *diagnostics) {
    const JsonDocument *document = json_document_parse(arena, source, diagnostics);
    if (!document)
        return NULL;
    Packer packer = {arena, diagnostics, NEW(arena, Parcel), .job = document->root};
    *packer.parcel = (Parcel){source, .folder = folder};
    note_inline_files(&packer);
    pack_named(&packer, true);
    // The list grows as includes are found.
    for (size_t i = 0; i < packer.known.supplied.count; i++)
        pack_includes_of(&packer, packer.known.supplied.at[i]);
    pack_named(&packer, false);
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
