// What a URL gives away, and where it leads.
#pragma once

#include "base/arena.h"

// The text with '*' for each byte of the login and the query of each URL in it.
const char *urls_without_secrets(Arena *arena, const char *text);
// Of "HOST" or "HOST:PORT". An IPv6 host keeps its brackets.
const char *address_host(Arena *arena, const char *address);
// Whether it is localhost, 127.x.x.x or [::1]. Looks no name up.
bool host_is_loopback(const char *host);
