// The API's routes: a whole request in, a reply out.
#pragma once

#include <microhttpd.h>

#include "web/queue.h"

typedef struct {
    Arena *arena;
    struct MHD_Connection *connection;
    Queue *queue;
    const char *method, *path;
    Text body;
} Request;

typedef struct {
    int status;
    const char *type; // NULL if there is no body
    File body;
    const char *header, *header_value; // one more, if the reply needs it
} Reply;

Reply route_request(Request *request);
Reply reply_problem(Arena *arena, int status, const char *format, ...) PRINTF_LIKE(3);
