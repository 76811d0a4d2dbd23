// The HTTP server. It runs on threads of its own.
#pragma once

#include "web/work/crew.h"

typedef struct Server Server;

// Takes the address, and answers nothing yet.
MUST_CHECK Server *server_bind(Arena *arena, const HttpOptions *options, Diagnostics *diagnostics);
MUST_CHECK bool server_start(Server *server, Database *database, Crew *crew,
                             Diagnostics *diagnostics);
// "http://127.0.0.1:8080".
const char *server_url(const Server *server);
// Call this about every second.
void server_drop_slow_clients(Server *server);
// Those who wait for a job first get it as it stands.
void server_stop(Server *server);
