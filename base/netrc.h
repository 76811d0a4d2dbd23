// Logins from $NETRC or ~/.netrc. libcurl's own reader would also offer the "default" login to
// whatever host a URL names, and URLs come from other people's job files.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *user, *password; // NULL where netrc has none
} Login;

Login netrc_find(Arena *arena, const char *host);
