// The batch file: which jobs there are, and what each is called.
#include <glob.h>
#include <sys/stat.h>

#include "base/url.h"
#include "batch/names.h"
#include "job/disk.h"
#include "job/read/reader.h"
#include "job/to_json.h"

static const char *const BATCH_KEYS[] = {"jobs", "common", "matrix", NULL};

typedef struct {
    Reader fields; // the job reader's checks, turned on the batch file
    Batch *batch;
    size_t combinations;
    Map identities; // of the jobs so far, to how often each has come up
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

static bool refuse_size(const BatchReader *reader, Field field) {
    return FAIL(reader->fields.diagnostics,
                field.object ? field_place(&reader->fields, field) : (Place){0},
                "a batch can have at most %d jobs", MAX_BATCH_JOBS);
}

static Digest digest_value(Arena *arena, Digest digest, json_t *value) {
    Text text = {.arena = arena_child(arena)};
    text_append_json(&text, json_incref(value), JSON_SORT_KEYS);
    digest = digest_text(digest, text.bytes);
    arena_destroy(text.arena);
    return digest;
}

static bool add_axis(BatchReader *reader, Field list) {
    Arena *arena = reader->fields.arena;
    json_t *values = read_list(reader, list, key_names_files(list.key)), *value;
    if (!values)
        return false;
    reader->combinations *= json_array_size(values);
    if (reader->combinations > MAX_BATCH_JOBS)
        return refuse_size(reader, list);
    Axis axis = {.key = list.key, .stride = 1};
    size_t index;
    json_array_foreach (values, index, value) {
        // Choices go into the names of bundles, and into the summary.
        if (!field_keeps_no_secret(&reader->fields, (Field){value, list.object, list.key}))
            return false;
        PUSH(arena, &axis.choices,
             (Choice){value, choice_title(arena, list.key, value),
                      digest_value(arena, digest_text(0, list.key), value)});
    }
    EACH (earlier, reader->batch->axes)
        earlier->stride *= axis.choices.count;
    PUSH(arena, &reader->batch->axes, axis);
    return true;
}

static bool read_matrix(BatchReader *reader, Field matrix) {
    if (matrix.value && !json_is_object(matrix.value))
        return field_mismatch(&reader->fields, matrix, "an object that maps job keys to lists");
    if (!field_object(&reader->fields, matrix, JOB_KEYS))
        return false;
    const char *key;
    json_t *list;
    json_object_foreach (matrix.value, key, list)
        if (!add_axis(reader, field_of(matrix.value, key)))
            return false;
    return true;
}

static void add_job(BatchReader *reader, BatchJob job, const char *title) {
    Arena *arena = reader->fields.arena, *scratch = arena_child(arena);
    Strings titles = {0};
    PUSH(scratch, &titles, title);
    EACH (axis, reader->batch->axes) {
        PUSH(scratch, &titles, axis_choice(axis, &job)->title);
        job.identity += axis_choice(axis, &job)->identity;
    }
    int twins = map_intern(arena, &reader->identities, &job.identity, sizeof(Digest), 0);
    map_set(arena, &reader->identities, &job.identity, sizeof(Digest), twins + 1);
    job.identity = digest_number(job.identity, twins);
    job.name = string_format(arena, "%s", name_from_titles(scratch, &titles));
    PUSH(arena, &reader->batch->jobs, job);
    arena_destroy(scratch);
}

// Adds the job once for each combination of the matrix.
static void add_jobs(BatchReader *reader, BatchJob job, const char *title) {
    for (; job.combination < reader->combinations; job.combination++)
        add_job(reader, job, title);
}

// `name` starts at the batch's folder, so that it is the same wherever p4span is run.
static void add_job_file(BatchReader *reader, const char *name) {
    Arena *arena = reader->fields.arena;
    BatchJob job = {.file = path_join(arena, reader->batch->folder, name),
                    .identity = digest_text(0, path_simplify(arena, name))};
    add_jobs(reader, job, job_file_title(arena, job.file));
}

static void add_written_job(BatchReader *reader, json_t *written) {
    Arena *arena = reader->fields.arena;
    json_t *name = json_object_get(written, NAME_KEY);
    BatchJob job = {.written = written, .identity = digest_value(arena, 0, name ? name : written)};
    add_jobs(reader, job, written_job_title(arena, written));
}

static bool read_jobs(BatchReader *reader, Field list) {
    if (!list.value) {
        add_written_job(reader, json_owned_by(reader->fields.arena, json_object()));
        return true;
    }
    json_t *items = read_list(reader, list, true), *item;
    if (json_array_size(items) * reader->combinations > MAX_BATCH_JOBS)
        return refuse_size(reader, list);
    size_t index;
    json_array_foreach (items, index, item) {
        if (json_is_string(item))
            add_job_file(reader, json_string_value(item));
        else if (json_is_object(item))
            add_written_job(reader, item);
        else
            return field_mismatch(&reader->fields, (Field){item, list.object, list.key},
                                  "a job or the name of a job file");
    }
    return items;
}

static bool read_batch_file(BatchReader *reader, json_t *root) {
    Field common = field_of(root, "common");
    reader->batch->common = common.value;
    return field_object(&reader->fields, (Field){.value = root}, BATCH_KEYS) &&
           field_object(&reader->fields, common, JOB_KEYS) &&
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
static bool may_be_job(Arena *arena, const char *path) {
    Arena *scratch = json_scratch_create(arena);
    const JsonDocument *document = disk_read_json(scratch, path, diagnostics_create(scratch));
    bool may_be = !document || json_object_get(document->root, "topology") ||
                  json_object_get(document->root, "traffic");
    arena_destroy(scratch);
    return may_be;
}

static bool read_folder(BatchReader *reader, const char *folder) {
    Arena *arena = reader->fields.arena;
    reader->batch->folder = path_simplify(arena, folder);
    json_t *names = json_owned_by(arena, json_array()), *name;
    append_matches(arena, folder, "*.[jJ][sS][oO][nN]", names);
    append_matches(arena, folder, "*/job.json", names);
    size_t index;
    json_array_foreach (names, index, name) {
        if (may_be_job(arena, path_join(arena, folder, json_string_value(name))))
            add_job_file(reader, json_string_value(name));
        if (reader->batch->jobs.count > MAX_BATCH_JOBS)
            return refuse_size(reader, (Field){0});
    }
    return reader->batch->jobs.count ||
           FAIL(reader->fields.diagnostics, (Place){0},
                "'%s' has no jobs: they are called NAME.json or NAME/job.json", folder);
}

static bool read_file(BatchReader *reader, const char *path) {
    Arena *arena = reader->fields.arena;
    Diagnostics *diagnostics = reader->fields.diagnostics;
    const JsonDocument *document = disk_read_json(arena, path, diagnostics);
    if (!document)
        return false;
    reader->fields.job->document = document;
    if (!json_is_object(document->root))
        return FAIL(diagnostics, json_place(document, document->root),
                    "a batch is a JSON object; put this list under \"jobs\"");
    reader->batch->folder = path_folder(arena, path);
    if (is_batch_file(document))
        return read_batch_file(reader, document->root);
    add_job_file(reader, basename(path));
    return true;
}

const Batch *batch_read(Arena *arena, const char *path, Diagnostics *diagnostics) {
    BatchReader reader = {
        {arena, diagnostics, .job = NEW(arena, Job)}, NEW(arena, Batch), .combinations = 1};
    bool is_folder = exists(path_join(arena, path, "."));
    return (is_folder ? read_folder(&reader, path) : read_file(&reader, path)) ? reader.batch
                                                                               : NULL;
}
