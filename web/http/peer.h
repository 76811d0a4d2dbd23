// Who is at the other end of a connection within this machine.
#pragma once

#include <stdbool.h>

// Whether the peer of a TCP socket belongs to this process's user, or to root. False if the kernel
// does not say.
bool peer_is_own_user(int connection);
