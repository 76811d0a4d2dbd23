// Base64 (RFC 4648), for files that JSON cannot hold as text.
#pragma once

#include "base/files.h"

const char *base64_encode(Arena *arena, File file);
// Sets the file's bytes and length, or returns false if the text is not base64. Skips line ends.
MUST_CHECK bool base64_decode(Arena *arena, const char *text, File *file);
