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

// Returns 0 or an errno value.
static int read_from_disk(Text *content, const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return errno;
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && status.st_size <= MAX_FILE_BYTES)
        text_reserve(content, status.st_size);
    char chunk[1 << 16];
    size_t size;
    while (content->length <= MAX_FILE_BYTES && (size = fread(chunk, 1, sizeof chunk, stream)))
        text_append_bytes(content, chunk, size);
    int failure = ferror(stream) ? errno : 0;
    fclose(stream);
    return failure;
}

static const Source *as_text(Arena *arena, File file, Place named_at, Diagnostics *diagnostics) {
    if (file.length > MAX_FILE_BYTES)
        report_error(diagnostics, named_at, "'%s' is larger than the limit of %d MiB", file.name,
                     MAX_FILE_BYTES >> 20);
    else if (memchr(file.bytes, '\0', file.length))
        report_error(diagnostics, named_at,
                     "'%s' is binary or UTF-16, not UTF-8 text; save it as UTF-8", file.name);
    else
        return source_create(arena, file.name, file.bytes, file.length);
    return NULL;
}

const Source *files_read(Arena *arena, const Files *files, const char *name, Place named_at,
                         Diagnostics *diagnostics) {
    const File *supplied = find_supplied(arena, files, name);
    if (supplied)
        return as_text(arena, *supplied, named_at, diagnostics);
    if (!files->folder) {
        report_error(diagnostics, named_at, "'%s' is not among the job's \"files\"", name);
        return NULL;
    }
    Text content = {.arena = arena_child(arena)};
    const char *path = path_join(arena, files->folder, name);
    const Source *source = NULL;
    int failure = read_from_disk(&content, path);
    if (failure)
        report_error(diagnostics, named_at, "cannot read '%s': %s", path, strerror(failure));
    else
        source = as_text(arena, (File){name, text_string(&content), content.length}, named_at,
                         diagnostics);
    arena_destroy(content.arena);
    return source;
}
