// Reading, writing, listing and removing files. Functions that return bool leave the cause in
// errno.
#pragma once

#include <sys/stat.h>

#include "base/base.h"
#include "base/json.h"

typedef struct {
    const char *name; // relative to the folder that was listed
    struct stat status;
} DiskEntry;

typedef VEC(DiskEntry) DiskEntries;

MUST_CHECK const JsonDocument *disk_read_json(Arena *arena, const char *path,
                                              Diagnostics *diagnostics);
// Reads a regular file from its start, and puts a NUL after the bytes.
MUST_CHECK bool disk_read_all(Arena *arena, int descriptor, File *file);
MUST_CHECK bool disk_write_all(int descriptor, const char *bytes, size_t length);
// Fails if the file exists.
MUST_CHECK bool disk_create_file(const char *path, const char *bytes, size_t length);
// Writes out the whole file system that the folder is on, which is far quicker than file by file.
MUST_CHECK bool disk_flush(const char *folder);
// Makes the folder and those above it, as far as they are missing.
MUST_CHECK bool disk_make_folders(Arena *arena, const char *path);
// Whether the path leads to the same file as one of the others.
bool disk_is_among(const char *path, const Strings *others);
bool disk_is_empty_folder(const char *path);
// Everything under a folder, each folder before its contents. Follows no symbolic link.
MUST_CHECK bool disk_list(Arena *arena, const char *folder, DiskEntries *entries);
// Removes the entries, and the folder if that empties it, as far as it can.
void disk_remove_listed(Arena *arena, const char *folder, const DiskEntries *entries);
void disk_remove_folder(Arena *arena, const char *folder);
