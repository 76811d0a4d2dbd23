// The batch file: which jobs there are, and what each is called.
#include <glob.h>
#include <sys/stat.h>

#include "batch/batch.h"
#include "batch/names.h"
#include "job/read/reader.h"
#include "job/to_json.h"

static const char *const BATCH_KEYS[] = {"jobs", "common", "matrix", NULL};

typedef struct {
    Reader fields; // the job reader's checks, turned on the batch file
    Batch *batch;
    size_t combinations;
    Names names;
} BatchReader;

static bool exists(const char *path) {
    return stat(path, &(struct stat){0}) == 0;
}

static const char *glob_escaped(Arena *arena, const char *path) {
    Text escaped = {.arena = arena};
    for (; *path; path++)
        text_printf(&escaped, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
    return text_string(&escaped);
}

// Appends the names, as seen from `folder`, and returns whether there were any.
static bool append_matches(Arena *arena, const char *folder, const char *pattern, json_t *names) {
    size_t prefix = strlen(path_join(arena, folder, pattern)) - strlen(pattern);
    glob_t found = {0};
    int failure = glob(path_join(arena, glob_escaped(arena, folder), pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        json_array_append_new(names, text_to_json(found.gl_pathv[i] + prefix));
    globfree(&found);
    return !failure;
}

// Appends the item to `values` or, if it is a pattern, the names of the files that it matches.
static bool expand(const BatchReader *reader, Field item, json_t *values) {
    Arena *arena = reader->fields.arena;
    const char *pattern = json_string_value(item.value), *folder = reader->batch->folder;
    if (!pattern || !strpbrk(pattern, "*?[") || strstr(pattern, "://") ||
        exists(path_join(arena, folder, pattern)))
        return json_array_append(values, item.value) == 0;
    return append_matches(arena, folder, pattern, values) ||
           FIELD_FAIL(&reader->fields, item, "no file matches '%s'", pattern);
}

static json_t *read_list(const BatchReader *reader, Field list, bool has_files) {
    if (!json_array_size(list.value)) {
        report_error(reader->fields.diagnostics, field_place(&reader->fields, list),
                     "\"%s\" must be a list of at least one value", list.key);
        return NULL;
    }
    if (!has_files)
        return list.value;
    json_t *values = json_owned_by(reader->fields.arena, json_array());
    for (size_t i = 0; i < field_count(list); i++)
        if (!expand(reader, field_item(list, i), values))
            return NULL;
    return values;
}

static bool refuse_size(const BatchReader *reader) {
    return FAIL(reader->fields.diagnostics, (Place){0}, "a batch can have at most %d jobs",
                MAX_BATCH_JOBS);
}

static bool read_matrix(BatchReader *reader, Field matrix) {
    if (matrix.value && !json_is_object(matrix.value))
        return field_mismatch(&reader->fields, matrix, "an object that maps job keys to lists");
    const char *key;
    json_t *list;
    json_object_foreach (matrix.value, key, list) {
        Axis axis = {key, read_list(reader, field_of(matrix.value, key), key_names_files(key))};
        if (!axis.values)
            return false;
        PUSH(reader->fields.arena, &reader->batch->axes, axis);
        reader->combinations *= json_array_size(axis.values);
        if (reader->combinations > MAX_BATCH_JOBS)
            return refuse_size(reader);
    }
    return true;
}

// Adds the job once for each combination of the matrix.
static bool add_jobs(BatchReader *reader, BatchJob job, const char *title) {
    Batch *batch = reader->batch;
    if (batch->jobs.count + reader->combinations > MAX_BATCH_JOBS)
        return refuse_size(reader);
    for (; job.combination < reader->combinations; job.combination++) {
        Arena *scratch = arena_child(reader->fields.arena);
        job.name = names_take(&reader->names, title, batch_choices(scratch, batch, &job));
        PUSH(reader->fields.arena, &batch->jobs, job);
        arena_destroy(scratch);
    }
    return true;
}

static bool add_job_file(BatchReader *reader, const char *path) {
    return add_jobs(reader, (BatchJob){.file = path}, job_file_title(reader->fields.arena, path));
}

static bool read_jobs(BatchReader *reader, Field list) {
    Arena *arena = reader->fields.arena;
    if (!list.value)
        return add_jobs(reader, (BatchJob){.written = json_owned_by(arena, json_object())}, "");
    json_t *items = read_list(reader, list, true), *item;
    size_t index;
    json_array_foreach (items, index, item) {
        const char *name = json_string_value(item);
        if (!name && !json_is_object(item))
            return field_mismatch(&reader->fields, (Field){item, list.object, list.key},
                                  "a job or the name of a job file");
        if (!(name ? add_job_file(reader, path_join(arena, reader->batch->folder, name))
                   : add_jobs(reader, (BatchJob){.written = item}, written_job_title(arena, item))))
            return false;
    }
    return items;
}

static bool read_batch_file(BatchReader *reader, json_t *root) {
    Field common = field_of(root, "common");
    if (common.value && !json_is_object(common.value))
        return field_mismatch(&reader->fields, common, "an object of job keys");
    reader->batch->common = common.value;
    return field_object(&reader->fields, (Field){.value = root}, BATCH_KEYS) &&
           read_matrix(reader, field_of(root, "matrix")) &&
           read_jobs(reader, field_of(root, "jobs"));
}

static bool is_batch_file(const JsonDocument *document) {
    for (const char *const *key = BATCH_KEYS; *key; key++)
        if (json_object_get(document->root, *key))
            return true;
    return false;
}

// Topologies and models are JSON too. A file that cannot be parsed may be a job with a mistake.
static bool may_be_job(const char *path) {
    json_t *root = json_load_file(path, 0, NULL);
    bool may_be = !root || json_object_get(root, "topology") || json_object_get(root, "traffic");
    json_decref(root);
    return may_be;
}

static bool read_folder(BatchReader *reader, const char *folder) {
    Arena *arena = reader->fields.arena;
    json_t *paths = json_owned_by(arena, json_array()), *item;
    append_matches(arena, folder, "*.[jJ][sS][oO][nN]", paths);
    append_matches(arena, folder, "*/job.json", paths);
    size_t index;
    json_array_foreach (paths, index, item) {
        const char *path = path_simplify(arena, path_join(arena, folder, json_string_value(item)));
        if (may_be_job(path) && !add_job_file(reader, path))
            return false;
    }
    return reader->batch->jobs.count ||
           FAIL(reader->fields.diagnostics, (Place){0},
                "'%s' has no jobs: they are called NAME.json or NAME/job.json", folder);
}

static bool read_file(BatchReader *reader, const char *path) {
    Arena *arena = reader->fields.arena;
    Diagnostics *diagnostics = reader->fields.diagnostics;
    const Source *source =
        files_read(arena, &(Files){.folder = "."}, path, (Place){0}, diagnostics);
    const JsonDocument *document = source ? json_document_parse(arena, source, diagnostics) : NULL;
    if (!document)
        return false;
    reader->fields.job->document = document;
    if (!json_is_object(document->root))
        return FAIL(diagnostics, json_place(document, document->root),
                    "a batch is a JSON object; put this list under \"jobs\"");
    return is_batch_file(document) ? read_batch_file(reader, document->root)
                                   : add_job_file(reader, path);
}

const Batch *batch_read(Arena *arena, const char *path, Diagnostics *diagnostics) {
    BatchReader reader = {
        {arena, diagnostics, .job = NEW(arena, Job)}, NEW(arena, Batch), 1, .names.arena = arena};
    reader.batch->folder = path_folder(arena, path);
    bool is_folder = exists(path_join(arena, path, "."));
    return (is_folder ? read_folder(&reader, path) : read_file(&reader, path)) ? reader.batch
                                                                               : NULL;
}
