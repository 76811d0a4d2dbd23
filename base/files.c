#include "base/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_folder(Arena *arena, const char *path) {
    return dirname(arena_copy(arena, path, strlen(path) + 1));
}

const char *path_join(Arena *arena, const char *folder, const char *name) {
    if (name[0] == '/' || string_equal(folder, "."))
        return name;
    return string_format(arena, "%s/%s", folder, name);
}

const char *path_simplify(Arena *arena, const char *path) {
    Strings steps = {0};
    char *rest = arena_copy(arena, path, strlen(path) + 1);
    for (const char *step; (step = strsep(&rest, "/"));) {
        bool goes_up = string_equal(step, "..");
        if (goes_up && steps.count && !string_equal(LAST(steps), ".."))
            steps.count--;
        else if (*step && !string_equal(step, ".") && !(goes_up && path[0] == '/'))
            PUSH(arena, &steps, step);
    }
    if (!steps.count)
        return path[0] == '/' ? "/" : ".";
    Text simple = {.arena = arena};
    EACH (step, steps)
        text_printf(&simple, "%s%s", simple.length || path[0] == '/' ? "/" : "", *step);
    return text_string(&simple);
}

static const File *find_supplied(Arena *arena, const Files *files, const char *name) {
    int index = map_get_name(&files->index, path_simplify(arena, name));
    return index < 0 ? NULL : &files->supplied.at[index];
}

const File *files_supply(Arena *arena, Files *files, File file) {
    int next = (int)files->supplied.count;
    int first = map_intern_name(arena, &files->index, path_simplify(arena, file.name), next);
    if (first < next)
        return &files->supplied.at[first];
    PUSH(arena, &files->supplied, file);
    return NULL;
}

bool files_have(Arena *arena, const Files *files, const char *name) {
    return find_supplied(arena, files, name) ||
           (files->folder && access(path_join(arena, files->folder, name), F_OK) == 0);
}

// Returns 0 or an errno value. A pipe does not tell its size, so it is read up to the limit.
static int read_from_disk(Text *content, const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return errno;
    struct stat status;
    off_t expected = fstat(fileno(stream), &status) == 0 ? status.st_size : 0;
    int failure = expected > MAX_FILE_BYTES ? EFBIG : 0;
    text_reserve(content, failure ? 0 : expected);
    char chunk[1 << 16];
    for (size_t size; !failure && (size = fread(chunk, 1, sizeof chunk, stream));) {
        if (content->length + size > MAX_FILE_BYTES)
            failure = EFBIG;
        else
            text_append_bytes(content, chunk, size);
    }
    if (ferror(stream))
        failure = errno;
    fclose(stream);
    return failure;
}

static bool refuse_size(const char *name, Place named_at, Diagnostics *diagnostics) {
    return FAIL(diagnostics, named_at, "'%s' is larger than the limit of %d MiB", name,
                MAX_FILE_BYTES >> 20);
}

bool files_read_bytes(Arena *arena, const Files *files, const char *name, Place named_at,
                      File *file, Diagnostics *diagnostics) {
    const File *supplied = find_supplied(arena, files, name);
    if (supplied) {
        *file = *supplied;
        return file->length <= MAX_FILE_BYTES || refuse_size(file->name, named_at, diagnostics);
    }
    if (!files->folder)
        return FAIL(diagnostics, named_at, "'%s' is not among the job's \"files\"", name);
    Text content = {.arena = arena};
    const char *path = path_join(arena, files->folder, name);
    int failure = read_from_disk(&content, path);
    if (files->log)
        PUSH(files->log->arena, &files->log->names, string_format(files->log->arena, "%s", name));
    if (failure == EFBIG)
        return refuse_size(name, named_at, diagnostics);
    *file = (File){name, text_string(&content), content.length};
    return !failure || FAIL(diagnostics, named_at, "cannot read '%s': %s", path, strerror(failure));
}

static const Source *as_text(Arena *arena, File file, Place named_at, Diagnostics *diagnostics) {
    if (!memchr(file.bytes, '\0', file.length))
        return source_create(arena, file.name, file.bytes, file.length);
    report_error(diagnostics, named_at,
                 "'%s' is binary or UTF-16, not UTF-8 text; save it as UTF-8", file.name);
    return NULL;
}

const Source *files_read(Arena *arena, const Files *files, const char *name, Place named_at,
                         Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    File file;
    const Source *source = files_read_bytes(scratch, files, name, named_at, &file, diagnostics)
                               ? as_text(arena, file, named_at, diagnostics)
                               : NULL;
    arena_destroy(scratch);
    return source;
}
