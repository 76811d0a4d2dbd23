// What a route works with: a whole request in, a reply out.
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "base/json.h"
#include "web/http/library.h"
#include "web/work/crew.h"

// What all requests share.
typedef struct {
    const HttpOptions *options;
    Database *database;
    Crew *crew;
    struct Metrics *metrics;
    sem_t parses, errands;  // bound the requests that take much memory, or a process, at once
    atomic_bool is_closing; // no request may wait any longer
} Api;

typedef struct {
    Arena *arena;
    Api *api;
    struct MHD_Connection *connection;
    const char *method, *path;
    const char *id, *rest; // what {id} and {path} stand for in the route's pattern
    Text body;
    Session session;
} Request;

// A reply without a status is none yet: functions that check something return it for "go on".
typedef struct {
    int status;
    const char *type; // NULL if there is no body
    File body;
    const char *header, *header_value; // one more, if the reply needs it
} Reply;

// NULL if the request lacks it.
const char *request_header(const Request *request, const char *name);
const char *request_query(const Request *request, const char *name);
// Leaves `number` as it is if the query does not have it.
Reply request_number(const Request *request, const char *name, int least, int most, double *number);
File request_body(const Request *request);

// Has an event once the client has left.
struct pollfd request_hang_up(const Request *request);

// Waits for one of the `turns`, which ends when `scratch` is destroyed.
void take_turn(sem_t *turns, Arena *scratch);

Reply reply_file(const char *type, File body);
// These two release the value.
Reply reply_json(const Request *request, int status, json_t *value);
Reply reply_problem(const Request *request, json_t *problem);
Reply reply_error(const Request *request, int status, const char *format, ...) PRINTF_LIKE(3);
// The session's trouble or, if it has none, 404 for that kind of thing.
Reply reply_missing(const Request *request, const char *thing);
Reply with_header(Reply reply, const char *header, const char *value);

// Adds "type" and "title" to a problem, and returns it.
json_t *problem_with_title(json_t *problem);

// The page that the query asks for, with room for one more item to show whether another follows.
Reply request_page(const Request *request, Page *page);
// {KEY: items, "next": ...} for the items, each with an "id", that the page gave. Releases them.
Reply reply_page(const Request *request, Page page, const char *key, json_t *items);
