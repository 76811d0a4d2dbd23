// Character references such as "&#252;", which GraphML, GML and DOT share.
#pragma once

#include "base/text.h"

// Appends the character, and returns the reference's length; 0 if none starts at `start`.
size_t reference_decode(Text *out, const char *start);
// Appends the string with references for quotes, backslashes, markup and control characters.
void reference_encode(Text *out, const char *string);
