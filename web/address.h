// Addresses on this machine's loopback interface, the only ones that the server answers on.
#pragma once

#include "base/base.h"

// Whether "HOST" or "HOST:PORT" is localhost, 127.x.x.x or [::1]. Looks no name up.
bool address_is_loopback(Arena *arena, const char *address);
// Opens a listening socket on "HOST:PORT" and sets its `url`, or returns -1.
MUST_CHECK int address_listen(Arena *arena, const char *address, const char **url,
                              Diagnostics *diagnostics);
