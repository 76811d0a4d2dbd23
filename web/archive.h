#pragma once

#include "base/base.h"

// The files as a .tar.gz that holds no time and no owner, so the same files give the same bytes.
MUST_CHECK bool archive_pack(const FileList *files, Text *packed, Diagnostics *diagnostics);
