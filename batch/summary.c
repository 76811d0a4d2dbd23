#include "batch/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "batch/names.h"
#include "job/disk.h"
#include "job/to_json.h"

#define JOURNAL "summary.jsonl"
#define NAMES "names.json"

static bool fail_to_write(const Summary *summary, const char *name) {
    report_fault(summary->diagnostics, "cannot write '%s': %s",
                 path_join(summary->arena, summary->folder, name), strerror(errno));
    return false;
}

static bool refuse(const Summary *summary, const char *why) {
    return FAIL(summary->diagnostics, (Place){0}, "cannot put the batch in '%s': %s",
                summary->folder, why);
}

// A last line that a kill or a full disk cut short is no record, so its job runs again.
static bool take_records(Summary *summary, const char *text) {
    Map by_name = {0};
    EACH (job, summary->batch->jobs)
        map_intern_name(summary->arena, &by_name, job->name, job - summary->batch->jobs.at);
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        json_t *record = json_loadb(text, end - text, 0, NULL);
        int format = 0;
        const char *name = "";
        json_unpack(record, "{si ss}", "format", &format, "name", &name);
        int job = map_get_name(&by_name, name);
        json_decref(record);
        if (format != SUMMARY_FORMAT)
            return refuse(summary, "its " JOURNAL " is another program's, or a later release's");
        if (job >= 0)
            summary->earlier[job] = string_copy(summary->arena, text, end - text);
    }
    return true;
}

// Reads the journal, or starts one in a folder that is empty.
static bool read_journal(const Summary *summary, File *file) {
    int journal = openat(summary->lock, JOURNAL, O_RDONLY | O_CLOEXEC);
    if (journal < 0) {
        if (errno != ENOENT)
            return refuse(summary, strerror(errno));
        if (!disk_is_empty_folder(summary->folder))
            return refuse(summary, "it is not empty and is not a batch's; name a new folder");
        return mknodat(summary->lock, JOURNAL, S_IFREG | 0666, 0) == 0 ||
               fail_to_write(summary, JOURNAL);
    }
    bool is_read = disk_read_all(summary->arena, journal, file) || refuse(summary, strerror(errno));
    close(journal);
    return is_read;
}

static bool settle_names(Summary *summary) {
    const char *path = path_join(summary->arena, summary->folder, NAMES);
    json_t *earlier = NULL;
    if (access(path, F_OK) == 0) {
        const JsonDocument *document = disk_read_json(summary->arena, path, summary->diagnostics);
        if (!document)
            return false;
        earlier = json_object_get(document->root, "names");
    }
    summary->names = names_settle(summary->arena, summary->batch, earlier);
    return true;
}

static void unlock(void *summary) {
    close(((Summary *)summary)->lock);
}

static bool lock_folder(Summary *summary) {
    if (!disk_make_folders(summary->arena, summary->folder) ||
        (summary->lock = open(summary->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return refuse(summary, strerror(errno));
    arena_defer(summary->arena, unlock, summary);
    // Some network file systems cannot lock a folder, which is no reason to refuse them.
    return flock(summary->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           refuse(summary, "another batch is running there");
}

Summary *summary_open(Arena *arena, const Batch *batch, const char *folder,
                      Diagnostics *diagnostics) {
    Summary *summary = NEW(arena, Summary);
    *summary = (Summary){arena,
                         diagnostics,
                         batch,
                         folder,
                         .earlier = NEW_ARRAY(arena, const char *, batch->jobs.count),
                         .rows = NEW_ARRAY(arena, Row, batch->jobs.count)};
    File journal = {.bytes = ""};
    bool is_open = lock_folder(summary) && read_journal(summary, &journal) &&
                   settle_names(summary) && take_records(summary, journal.bytes);
    return is_open ? summary : NULL;
}

static bool put_text(const Summary *summary, const char *name, int flags, const char *text) {
    int descriptor = openat(summary->lock, name, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return false;
    bool is_written = disk_write_all(descriptor, text, strlen(text));
    return close(descriptor) == 0 && is_written;
}

void summary_keep(Summary *summary, size_t job, json_t *record) {
    Arena *scratch = arena_child(summary->arena);
    Text json = {.arena = scratch}, csv = {.arena = scratch};
    text_append_json(&json, json_incref(record), 0);
    text_append(&json, "\n");
    csv_append_row(&csv, summary->batch, record);
    summary->rows[job] = (Row){string_copy(summary->arena, json.bytes, json.length),
                               string_copy(summary->arena, csv.bytes, csv.length)};
    arena_destroy(scratch);
}

bool summary_add(Summary *summary, size_t job, json_t *record) {
    summary_keep(summary, job, record);
    return put_text(summary, JOURNAL, O_APPEND, summary->rows[job].json) ||
           fail_to_write(summary, JOURNAL);
}

static bool replace_file(const Summary *summary, const char *name, const Text *text) {
    static const char draft[] = ".summary.new";
    return (put_text(summary, draft, O_TRUNC, text_string(text)) &&
            renameat(summary->lock, draft, summary->lock, name) == 0) ||
           fail_to_write(summary, name);
}

bool summary_write(const Summary *summary) {
    Arena *scratch = arena_child(summary->arena);
    Text journal = {.arena = scratch}, csv = {.arena = scratch}, names = {.arena = scratch};
    csv_append_headings(&csv, summary->batch);
    for (size_t job = 0; job < summary->batch->jobs.count; job++) {
        if (!summary->rows[job].json)
            continue;
        text_append(&journal, summary->rows[job].json);
        text_append(&csv, summary->rows[job].csv);
    }
    text_append_json(&names,
                     json_pack("{si sO}", "format", SUMMARY_FORMAT, "names", summary->names),
                     JSON_INDENT(1));
    bool is_written = replace_file(summary, JOURNAL, &journal) &&
                      replace_file(summary, NAMES, &names) &&
                      replace_file(summary, "summary.csv", &csv);
    arena_destroy(scratch);
    return is_written;
}
