// Bundles as .tar.gz files. libarchive is loaded on first use.
#pragma once

#include "base/base.h"

// The archive holds no time and no owner, so the same files give the same bytes.
MUST_CHECK bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics);
// Sets the bytes and length of the file that `wanted` names, if the archive has it.
MUST_CHECK bool archive_extract(Arena *arena, File packed, File *wanted, Diagnostics *diagnostics);
