// Puts one job together from its own keys, the batch's common ones and its place in the matrix.
#include <limits.h>
#include <stdlib.h>

#include "batch/batch.h"
#include "job/to_json.h"

typedef struct {
    Arena *arena;
    const char *batch_folder; // absolute; NULL if the job's names start there too
} Composer;

json_t *batch_choices(Arena *arena, const Batch *batch, const BatchJob *job) {
    json_t *choices = json_owned_by(arena, json_object());
    EACH (axis, batch->axes)
        json_object_set(choices, axis->key, axis_choice(axis, job)->value);
    return choices;
}

// A copy of keys from the batch file. Their names start at that file, also when they go into a job
// that lies elsewhere. What has a colon and is no file is a generator or an address.
static json_t *adopted(const Composer *composer, json_t *keys) {
    Arena *arena = composer->arena;
    json_t *copy = json_owned_by(arena, keys ? json_deep_copy(keys) : json_object());
    if (!composer->batch_folder)
        return copy;
    JsonValues paths = job_paths(arena, copy);
    EACH (path, paths) {
        const char *name = json_string_value(*path);
        if (!strchr(name, ':') ||
            files_have(arena, &(Files){.folder = composer->batch_folder}, name))
            json_string_set(*path, path_join(arena, composer->batch_folder, name));
    }
    return copy;
}

static const char *absolute(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? string_format(arena, "%s", resolved) : path;
}

static const Source *compose(Arena *arena, const Batch *batch, const BatchJob *job, json_t *own,
                             const char *folder) {
    const char *batch_folder = absolute(arena, batch->folder);
    Composer composer = {arena,
                         string_equal(batch_folder, absolute(arena, folder)) ? NULL : batch_folder};
    json_t *whole = adopted(&composer, batch->common), *value;
    json_object_update(whole, own);
    if (job->written && json_is_string(json_object_get(own, NAME_KEY)))
        json_object_del(whole, NAME_KEY);
    json_object_update(whole, adopted(&composer, batch_choices(arena, batch, job)));
    const char *key;
    void *next;
    json_object_foreach_safe(whole, next, key, value) {
        if (json_is_null(value))
            json_object_del(whole, key);
    }
    Text text = {.arena = arena};
    text_append_json(&text, json_incref(whole), 0);
    return source_create(arena, COMPOSED_JOB, text.bytes, text.length);
}

const Parcel *batch_parcel(Arena *arena, const Batch *batch, const BatchJob *job,
                           Diagnostics *diagnostics) {
    if (!job->file)
        return parcel_pack(arena, compose(arena, batch, job, job->written, batch->folder),
                           batch->folder, diagnostics);
    const char *folder = path_folder(arena, job->file);
    const Source *source =
        files_read(arena, &(Files){.folder = "."}, job->file, (Place){0}, diagnostics);
    if (source && (batch->common || batch->axes.count)) {
        const JsonDocument *own = json_document_parse(arena, source, diagnostics);
        if (!own)
            return NULL;
        if (json_is_object(own->root))
            source = compose(arena, batch, job, own->root, folder);
    }
    return source ? parcel_pack(arena, source, folder, diagnostics) : NULL;
}
