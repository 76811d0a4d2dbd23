// A job together with the files that it names, so that it can be sent away or recognised later.
#pragma once

#include "base/base.h"
#include "base/json.h"

typedef struct {
    const Source *source; // the job's JSON
    const char *folder;   // where its file names start
    FileList files;       // those on the disk, under the names by which the job asks for them
    bool asks_controller; // so its files do not tell all
} Parcel;

// Refuses what is not a job in outline, so that no other file is sent in its place. A file that is
// missing is left out, for whoever runs the job to report with its place.
MUST_CHECK const Parcel *parcel_pack(Arena *arena, const Source *source, const char *folder,
                                     Diagnostics *diagnostics);
// A digest of the job, its files and this release of p4span, in hexadecimal.
const char *parcel_fingerprint(Arena *arena, const Parcel *parcel);

typedef VEC(json_t *) JsonValues;

// The strings in a job that can be names of files or folders.
JsonValues job_paths(Arena *arena, json_t *job);
// Whether the strings under this key of a job can be names of files.
bool key_names_files(const char *key);
