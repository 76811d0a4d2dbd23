// Verifies a job's bundle, from memory or from a folder.
#pragma once

#include "job/job.h"
#include "verify/verify.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Files *files;
    const JsonDocument *plan;
    VEC(const Source *) sources; // those that have been read
    Map source_index;
} BundleReader;

// Sets the switch's `program` and `commands`.
MUST_CHECK bool bundle_read_switch(BundleReader *reader, const char *id, SwitchUnderTest *into);

// What the job means and what the bundle runs. A caller may change single switches afterwards.
MUST_CHECK NetworkUnderTest *verification_prepare(Arena *arena, const Job *job, const Files *bundle,
                                                  Diagnostics *diagnostics);

// For real switches, give the options an emulator from verify/bmv2/bmv2.h.
MUST_CHECK const Verification *verify_bundle(Arena *arena, const Job *job, const FileList *bundle,
                                             const VerifyOptions *options,
                                             Diagnostics *diagnostics);

// "summary", "passed" and the figures. The arena owns it.
json_t *verification_to_json(Arena *arena, const Verification *verification);
// Reports a failed check as a fault, with its details as notes.
void verification_report(const Verification *verification, Diagnostics *diagnostics);
