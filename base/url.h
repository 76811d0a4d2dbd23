// What a URL gives away, and where it leads.
#pragma once

#include "base/arena.h"

// The text with '*' for each byte of the login and the query of each URL in it.
const char *urls_without_secrets(Arena *arena, const char *text);
bool urls_have_secrets(Arena *arena, const char *text);
// Whether it is localhost, 127.x.x.x or [::1]. Looks no name up.
bool host_is_loopback(const char *host);
