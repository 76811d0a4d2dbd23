#include "job/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

const JsonDocument *disk_read_json(Arena *arena, const char *path, Diagnostics *diagnostics) {
    const Source *source =
        files_read(arena, &(Files){.folder = "."}, path, (Place){0}, diagnostics);
    return source ? json_document_parse(arena, source, diagnostics) : NULL;
}

bool disk_read_all(Arena *arena, int descriptor, File *file) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    char *bytes = arena_allocate(arena, status.st_size + 1, 1);
    off_t done = 0;
    for (ssize_t got = 1; got > 0 && done < status.st_size; done += got) {
        got = TEMP_FAILURE_RETRY(pread(descriptor, bytes + done, status.st_size - done, done));
        if (got < 0)
            return false;
    }
    *file = (File){.bytes = bytes, .length = done};
    return true;
}

bool disk_write_all(int descriptor, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes + done, length - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool disk_create_file(const char *path, const char *bytes, size_t length) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    bool is_written = disk_write_all(descriptor, bytes, length);
    return close(descriptor) == 0 && is_written;
}

bool disk_flush(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_flushed = syncfs(descriptor) == 0;
    return close(descriptor) == 0 && is_flushed;
}

bool disk_make_folders(Arena *arena, const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    const char *parent = path_folder(arena, path);
    return errno == ENOENT && !string_equal(parent, path) && disk_make_folders(arena, parent) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST);
}

bool disk_is_among(const char *path, const Strings *others) {
    struct stat own, status;
    if (stat(path, &own) != 0)
        return false;
    EACH (other, *others)
        if (stat(*other, &status) == 0 && status.st_dev == own.st_dev &&
            status.st_ino == own.st_ino)
            return true;
    return false;
}

bool disk_is_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    struct dirent *entry;
    while ((entry = readdir(folder)) &&
           (string_equal(entry->d_name, ".") || string_equal(entry->d_name, "..")))
        ;
    closedir(folder);
    return !entry;
}

bool disk_list(Arena *arena, const char *folder, DiskEntries *entries) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return false;
    int failure = 0;
    for (FTSENT *entry; !failure && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            failure = entry->fts_errno;
        else if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_info != FTS_DP)
            PUSH(arena, entries,
                 (DiskEntry){string_format(arena, "%s", entry->fts_path + strlen(folder) + 1),
                             *entry->fts_statp});
    }
    fts_close(walk);
    errno = failure;
    return !failure;
}

void disk_remove_listed(Arena *arena, const char *folder, const DiskEntries *entries) {
    for (size_t i = entries->count; i-- > 0;)
        remove(path_join(arena, folder, entries->at[i].name));
    rmdir(folder);
}

void disk_remove_folder(Arena *arena, const char *folder) {
    DiskEntries entries = {0};
    if (disk_list(arena, folder, &entries))
        disk_remove_listed(arena, folder, &entries);
}
