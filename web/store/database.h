// One way to run SQL on SQLite and on PostgreSQL, from any number of threads.
#pragma once

#include "web/store/events.h"
#include "web/web.h"

typedef struct Database Database;

// Creates the tables or brings them up to date. The database closes with the arena.
MUST_CHECK Database *database_open(Arena *arena, const WorkOptions *options,
                                   Diagnostics *diagnostics);
Events *database_events(Database *database);

typedef enum {
    TROUBLE_NONE,
    TROUBLE_UNAVAILABLE, // it may pass, as when the database restarts
    TROUBLE_DISK_FULL,
    TROUBLE_OTHER,
} Trouble;

// One thread's use of the database: `Session session = {.arena = arena, .database = database}`.
// After the first trouble statements do nothing and give no rows, so one check at the end will do.
typedef struct {
    Arena *arena;
    Database *database;
    void *connection; // held during a transaction
    // What is being written matters only while its writer lives. SQLite then skips the flush to
    // disk, since a loss of power ends all its writers too.
    bool is_fleeting;
    Trouble trouble;
    const char *cause;
} Session;

// A parameter or a cell. NULL has no `bytes`, and reads as the integer 0.
typedef struct {
    enum { VALUE_TEXT, VALUE_BLOB, VALUE_INTEGER } type;
    const char *bytes; // those of a cell are followed by a NUL
    size_t length;
    int64_t integer;
} Value;

typedef VEC(const Value *) Rows;

static inline Value text_value(const char *text) {
    return (Value){.type = VALUE_TEXT, .bytes = text, .length = text ? strlen(text) : 0};
}

static inline Value blob_value(File file) {
    return (Value){
        .type = VALUE_BLOB, .bytes = file.length ? file.bytes : "", .length = file.length};
}

static inline Value integer_value(int64_t integer) {
    return (Value){.type = VALUE_INTEGER, .integer = integer};
}

// Runs a statement whose parameters are $1, $2 and so on. In it, p4span_now() is the database's
// time in milliseconds since 1970.
Rows session_query(Session *session, const char *sql, const Value *parameters, size_t count);
#define QUERY(session, sql, ...)                                                                   \
    session_query(session, sql, (Value[]){__VA_ARGS__},                                            \
                  sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))

// What ends a SELECT so that it takes only rows that no one else is changing.
const char *session_skip_locked(const Session *session);

// Has TROUBLE_DISK_FULL unless this share of `min_free_mib` is free. On a disk that is quite full,
// nothing could even be deleted.
void session_require_room(Session *session, double share);

void session_begin(Session *session);
// Commits to disk or, after trouble, rolls back. Returns whether it committed.
bool session_end(Session *session);
