// Bundles as .tar.gz files. libarchive is loaded on first use.
#pragma once

#include "base/base.h"

// The archive holds no time and no owner, so the same files give the same bytes.
MUST_CHECK bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics);
// Appends the regular files to `files`: all of them, or with a `name` only that one.
MUST_CHECK bool archive_unpack(Arena *arena, File packed, const char *name, FileList *files,
                               Diagnostics *diagnostics);
