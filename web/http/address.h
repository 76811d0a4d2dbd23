// "HOST" or "HOST:PORT", as in --listen and in a Host header. An IPv6 host is in brackets.
#pragma once

#include <sys/socket.h>

#include "base/base.h"
#include "base/url.h"

// Looks no name up.
bool host_is_numeric(Arena *arena, const char *host);

// Opens a listening socket on "HOST:PORT" and sets the `port` that it got, or returns -1.
MUST_CHECK int address_listen(Arena *arena, const char *address, const char **port,
                              Diagnostics *diagnostics);
// The IP address as text.
const char *address_of_peer(Arena *arena, const struct sockaddr *peer);
