// The web page's files, and the examples that it offers, as embedded in the binary.
#pragma once

#include "base/files.h"

// The file at a URL's path, or NULL. "/" gives index.html.
const File *page_find(const char *path);
// The file's Content-Type.
const char *page_media_type(const File *file);
