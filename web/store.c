// A store of plain files. Each job is a folder, jobs/ID.STATE, and changes state by being renamed
// once its files are written. A list of the jobs is kept in memory.
#include "web/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "job/disk.h"

// An id is the time in microseconds, and then random digits.
enum { ID_TIME_DIGITS = 14 };

static const char *const PART_NAMES[] = {"job.json", "report.json", "plan.json", "bundle.tar.gz"};
// In place of a state, this marks a folder that is being made or removed.
static const char PARTIAL[] = "partial";

struct Store {
    Arena *arena;
    const char *folder;
    JobRecords records; // in order of id
    size_t queued_count;
    size_t first_queued; // no record before this one is queued
    uint64_t latest_time;
};

const char *job_state_name(JobState state) {
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[state];
}

static const char *job_folder(Arena *arena, const Store *store, const char *id,
                              const char *suffix) {
    return string_format(arena, "%s/%s.%s", store->folder, id, suffix);
}

// A running job is still queued on disk, so that it runs again if the server dies.
static const char *record_folder(Arena *arena, const Store *store, const JobRecord *record) {
    return job_folder(arena, store, record->id,
                      job_state_name(record->state == JOB_RUNNING ? JOB_QUEUED : record->state));
}

static size_t count_before(const Store *store, const char *id) {
    size_t low = 0;
    for (size_t high = store->records.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(store->records.at[middle].id, id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static JobRecord *find_record(const Store *store, const char *id) {
    size_t index = count_before(store, id);
    if (index < store->records.count && string_equal(store->records.at[index].id, id))
        return &store->records.at[index];
    errno = ENOENT;
    return NULL;
}

static void load_record(Store *store, const char *name) {
    if (strspn(name, "0123456789abcdef") != JOB_ID_LENGTH || name[JOB_ID_LENGTH] != '.')
        return;
    const char *suffix = name + JOB_ID_LENGTH + 1;
    if (string_equal(suffix, PARTIAL))
        disk_remove_folder(store->arena, path_join(store->arena, store->folder, name));
    JobRecord record = {0};
    memcpy(record.id, name, JOB_ID_LENGTH);
    for (record.state = JOB_QUEUED; record.state <= JOB_CANCELLED; record.state++)
        if (string_equal(suffix, job_state_name(record.state))) {
            PUSH(store->arena, &store->records, record);
            store->queued_count += record.state == JOB_QUEUED;
        }
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const JobRecord *)a)->id, ((const JobRecord *)b)->id);
}

static void close_folder(void *folder) {
    closedir(folder);
}

Store *store_open(Arena *arena, const char *folder, Diagnostics *diagnostics) {
    Store *store = NEW(arena, Store);
    store->arena = arena_child(arena);
    store->folder = path_join(arena, folder, "jobs");
    DIR *listing = disk_make_folders(arena, store->folder) ? opendir(store->folder) : NULL;
    if (listing)
        arena_defer(arena, close_folder, listing);
    if (!listing || flock(dirfd(listing), LOCK_EX | LOCK_NB) != 0) {
        report_error(diagnostics, (Place){0}, "cannot keep jobs in '%s': %s", folder,
                     errno == EWOULDBLOCK ? "another server is using it" : strerror(errno));
        return NULL;
    }
    for (struct dirent *entry; (entry = readdir(listing));)
        load_record(store, entry->d_name);
    if (store->records.count) {
        qsort(store->records.at, store->records.count, sizeof(JobRecord), by_id);
        store->latest_time =
            strtoull(string_copy(arena, LAST(store->records).id, ID_TIME_DIGITS), NULL, 16);
    }
    return store;
}

static JobRecord new_record(Store *store) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t microseconds = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
    store->latest_time = MAX(microseconds, store->latest_time + 1);
    JobRecord record = {.state = JOB_QUEUED};
    snprintf(record.id, sizeof record.id, "%014llx%08x%02x",
             (unsigned long long)store->latest_time & 0xFFFFFFFFFFFFFFU, arc4random(),
             arc4random() & 0xFF);
    return record;
}

static bool write_part(Arena *arena, const char *folder, JobPart part, File file) {
    const char *path = path_join(arena, folder, PART_NAMES[part]);
    // An earlier run of the job may have been cut off here.
    unlink(path);
    return !file.bytes || disk_create_file(path, file.bytes, file.length);
}

static bool finish_with(Arena *scratch, bool succeeded) {
    int cause = errno;
    arena_destroy(scratch);
    errno = cause;
    return succeeded;
}

bool store_add(Store *store, File job, JobRecord *record) {
    Arena *scratch = arena_create();
    *record = new_record(store);
    const char *partial = job_folder(scratch, store, record->id, PARTIAL);
    if (mkdir(partial, 0777) != 0 || !write_part(scratch, partial, PART_JOB, job) ||
        rename(partial, record_folder(scratch, store, record)) != 0) {
        int cause = errno;
        disk_remove_folder(scratch, partial);
        errno = cause;
        return finish_with(scratch, false);
    }
    PUSH(store->arena, &store->records, *record);
    store->queued_count++;
    return finish_with(scratch, true);
}

bool store_claim(Store *store, JobRecord *record) {
    if (!store->queued_count)
        return false;
    while (store->records.at[store->first_queued].state != JOB_QUEUED)
        store->first_queued++;
    store->records.at[store->first_queued].state = JOB_RUNNING;
    store->queued_count--;
    *record = store->records.at[store->first_queued];
    return true;
}

bool store_end(Store *store, const char *id, const JobResult *result) {
    JobRecord *record = find_record(store, id);
    if (!record)
        return false;
    Arena *scratch = arena_create();
    const char *folder = record_folder(scratch, store, record);
    bool is_kept = true;
    for (JobPart part = PART_REPORT; part < PART_COUNT; part++)
        is_kept = is_kept && write_part(scratch, folder, part, result->parts[part]);
    is_kept = is_kept &&
              rename(folder, job_folder(scratch, store, id, job_state_name(result->state))) == 0;
    store->queued_count -= record->state == JOB_QUEUED;
    record->state = is_kept ? result->state : JOB_FAILED;
    return finish_with(scratch, is_kept);
}

bool store_remove(Store *store, const char *id) {
    JobRecord *record = find_record(store, id);
    if (!record)
        return false;
    Arena *scratch = arena_create();
    const char *partial = job_folder(scratch, store, id, PARTIAL);
    // A job whose result could not be kept is still queued on disk.
    if (rename(record_folder(scratch, store, record), partial) != 0 &&
        rename(job_folder(scratch, store, id, job_state_name(JOB_QUEUED)), partial) != 0)
        return finish_with(scratch, false);
    disk_remove_folder(scratch, partial);
    size_t index = record - store->records.at;
    memmove(record, record + 1, (--store->records.count - index) * sizeof *record);
    store->first_queued -= index < store->first_queued;
    return finish_with(scratch, true);
}

bool store_find(const Store *store, const char *id, JobRecord *record) {
    const JobRecord *found = find_record(store, id);
    if (found)
        *record = *found;
    return found;
}

bool store_read(Arena *arena, const Store *store, const char *id, JobPart part, File *file) {
    const JobRecord *record = find_record(store, id);
    if (!record)
        return false;
    const char *path = path_join(arena, record_folder(arena, store, record), PART_NAMES[part]);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = disk_read_all(arena, descriptor, file);
    close(descriptor);
    file->name = PART_NAMES[part];
    return is_read;
}

JobRecords store_list(Arena *arena, const Store *store, const char *after, size_t limit) {
    JobRecords page = {0};
    size_t end = after ? count_before(store, after) : store->records.count;
    while (end > 0 && page.count < limit)
        PUSH(arena, &page, store->records.at[--end]);
    return page;
}

size_t store_queued_count(const Store *store) {
    return store->queued_count;
}
