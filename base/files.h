// The files that a job may read: those that it supplies inline and, where allowed, the disk's.
#pragma once

#include "base/diagnostics.h"
#include "base/map.h"

enum { MAX_FILE_BYTES = 256 << 20 };

typedef struct {
    const char *name;
    const char *bytes;
    size_t length;
} File;

typedef VEC(File) FileList;

// The names of the files that have been read from the disk, once for each time.
typedef struct {
    Arena *arena;
    Strings names;
} FileLog;

typedef struct {
    FileList supplied;  // these hide the disk's files of the same name
    Map index;          // from a simplified name to its place in `supplied`
    const char *folder; // where relative names start on disk; NULL keeps the disk out of reach
    // Without a folder, the only SDN controllers within reach, each as a job would name it.
    Strings controllers;
    FileLog *log; // optional
} Files;

// Adds an inline file and returns NULL, or returns the earlier one whose name leads to the same
// file.
const File *files_supply(Arena *arena, Files *files, File file);
bool files_have(Arena *arena, const Files *files, const char *name);
// Reads any file. An error points at `named_at`, where the user gave the name.
MUST_CHECK bool files_read_bytes(Arena *arena, const Files *files, const char *name, Place named_at,
                                 File *file, Diagnostics *diagnostics);
// The same for a text file.
MUST_CHECK const Source *files_read(Arena *arena, const Files *files, const char *name,
                                    Place named_at, Diagnostics *diagnostics);

// What comes before the last slash, or ".".
const char *path_folder(Arena *arena, const char *path);
// `name` as seen from `folder`.
const char *path_join(Arena *arena, const char *folder, const char *name);
// The path without "." steps, doubled slashes and "name/.." pairs.
const char *path_simplify(Arena *arena, const char *path);
