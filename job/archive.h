// Bundles as .tar.gz files. libarchive is loaded on first use.
#pragma once

#include "base/base.h"

// Of an archive, and of its files together.
#define MAX_BUNDLE_BYTES ((size_t)2 << 30)

// The archive holds no time and no owner, so the same files give the same bytes.
MUST_CHECK bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics);
// All the files, with plan.json first. Refuses a name that leaves the folder.
MUST_CHECK bool archive_unpack(Arena *arena, File packed, FileList *bundle,
                               Diagnostics *diagnostics);
// Sets the bytes and length of the file that `wanted` names, if the archive has it.
MUST_CHECK bool archive_extract(Arena *arena, File packed, File *wanted, Diagnostics *diagnostics);
