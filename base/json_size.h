// jansson takes tens to hundreds of bytes for a value, so a small file can fill the memory.
#pragma once

#include "base/diagnostics.h"

// About how many values the text has, without parsing it. An empty list or object counts twice.
size_t json_count_values(const char *text, size_t length);
// Refuses text with more than `most` values, without parsing it.
MUST_CHECK bool json_check_size(const Source *source, int most, Diagnostics *diagnostics);
