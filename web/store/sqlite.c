#include <errno.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "base/lazy_library.h"
#include "web/log.h"
#include "web/store/driver.h"

// clang-format off
#define SQLITE_FUNCTIONS(X)                                                                        \
    X(sqlite3_bind_blob64) X(sqlite3_bind_int64) X(sqlite3_bind_parameter_name)                    \
    X(sqlite3_bind_text64) X(sqlite3_busy_timeout) X(sqlite3_close) X(sqlite3_column_blob)         \
    X(sqlite3_column_bytes) X(sqlite3_column_count) X(sqlite3_column_int64) X(sqlite3_column_type) \
    X(sqlite3_create_function) X(sqlite3_errcode) X(sqlite3_errmsg) X(sqlite3_errstr)              \
    X(sqlite3_exec) X(sqlite3_finalize) X(sqlite3_get_autocommit) X(sqlite3_open_v2)               \
    X(sqlite3_prepare_v2) X(sqlite3_reset) X(sqlite3_result_int64) X(sqlite3_step)
// clang-format on
LAZY_LIBRARY(Sqlite, sqlite_load, "libsqlite3.so.0", SQLITE_FUNCTIONS)

static Sqlite sqlite;

static const char *load(Arena *arena, const char *path __attribute__((unused))) {
    return sqlite_load(arena, &sqlite);
}

enum { BUSY_MILLISECONDS = 5000 };

// With the write-ahead log, a commit is one append and one flush, and readers never wait.
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA journal_size_limit = 16000000; PRAGMA foreign_keys = ON;"
                               "PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY;"
                               "PRAGMA secure_delete = ON;";

typedef struct {
    Arena *arena;
    sqlite3 *handle;
    VEC(sqlite3_stmt *) statements;
    Map statement_by_sql;
    bool skips_flush;
} Connection;

static void fail(Session *session, const Connection *connection) {
    int code = sqlite.sqlite3_errcode(connection->handle);
    int cause = errno;
    bool has_no_room =
        code == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG);
    if (code == SQLITE_FULL || has_no_room)
        session_fail(session, TROUBLE_DISK_FULL, sqlite.sqlite3_errstr(SQLITE_FULL));
    else
        session_fail(session, code == SQLITE_BUSY ? TROUBLE_UNAVAILABLE : TROUBLE_OTHER,
                     sqlite.sqlite3_errmsg(connection->handle));
}

static void give_time(sqlite3_context *call, int count __attribute__((unused)),
                      sqlite3_value **arguments __attribute__((unused))) {
    sqlite.sqlite3_result_int64(call, time_in_milliseconds());
}

static void close_connection(void *object) {
    Connection *connection = object;
    EACH (statement, connection->statements)
        sqlite.sqlite3_finalize(*statement);
    sqlite.sqlite3_close(connection->handle);
    arena_destroy(connection->arena);
}

// SQLite does not wait by itself when two processes turn a new file to WAL at once.
static bool apply_settings(sqlite3 *handle) {
    double deadline = clock_seconds() + BUSY_MILLISECONDS / 1000.0;
    int code;
    while ((code = sqlite.sqlite3_exec(handle, SETTINGS, NULL, NULL, NULL)) == SQLITE_BUSY &&
           clock_seconds() < deadline)
        watch_wait(NULL, NULL, 0.01);
    return code == SQLITE_OK;
}

static void *open_connection(Session *session, const char *path) {
    Arena *arena = arena_create();
    Connection *connection = NEW(arena, Connection);
    connection->arena = arena;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite.sqlite3_open_v2(path, &connection->handle, flags, NULL) == SQLITE_OK &&
        sqlite.sqlite3_busy_timeout(connection->handle, BUSY_MILLISECONDS) == SQLITE_OK &&
        sqlite.sqlite3_create_function(connection->handle, "p4span_now", 0, SQLITE_UTF8, NULL,
                                       give_time, NULL, NULL) == SQLITE_OK &&
        apply_settings(connection->handle))
        return connection;
    fail(session, connection);
    close_connection(connection);
    return NULL;
}

static sqlite3_stmt *prepare(Connection *connection, const char *sql) {
    int index = map_get_name(&connection->statement_by_sql, sql);
    if (index >= 0)
        return connection->statements.at[index];
    sqlite3_stmt *statement;
    if (sqlite.sqlite3_prepare_v2(connection->handle, sql, -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    map_intern_name(connection->arena, &connection->statement_by_sql, sql,
                    (int)connection->statements.count);
    PUSH(connection->arena, &connection->statements, statement);
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, Value value) {
    if (value.type == VALUE_INTEGER)
        return sqlite.sqlite3_bind_int64(statement, index, value.integer);
    if (value.type == VALUE_BLOB)
        return sqlite.sqlite3_bind_blob64(statement, index, value.bytes, value.length, NULL);
    return sqlite.sqlite3_bind_text64(statement, index, value.bytes, value.length, NULL,
                                      SQLITE_UTF8);
}

// To SQLite "$2" is a name, and the names are numbered in the order in which they first appear.
static bool bind_all(sqlite3_stmt *statement, const Value *parameters, size_t count) {
    for (int index = 1; index <= (int)count; index++) {
        long number = strtol(sqlite.sqlite3_bind_parameter_name(statement, index) + 1, NULL, 10);
        if (bind_value(statement, index, parameters[number - 1]) != SQLITE_OK)
            return false;
    }
    return true;
}

static const Value *read_row(Arena *arena, sqlite3_stmt *statement) {
    int width = sqlite.sqlite3_column_count(statement);
    Value *row = NEW_ARRAY(arena, Value, width);
    for (int column = 0; column < width; column++) {
        int type = sqlite.sqlite3_column_type(statement, column);
        if (type == SQLITE_INTEGER) {
            row[column] = integer_value(sqlite.sqlite3_column_int64(statement, column));
        } else if (type != SQLITE_NULL) {
            const char *bytes = sqlite.sqlite3_column_blob(statement, column);
            row[column].length = sqlite.sqlite3_column_bytes(statement, column);
            row[column].bytes = string_copy(arena, bytes ? bytes : "", row[column].length);
        }
    }
    return row;
}

static void run_script(Session *session, const char *sql) {
    const Connection *connection = session->connection;
    if (sqlite.sqlite3_exec(connection->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(session, connection);
}

static bool choose_flushing(Session *session) {
    Connection *connection = session->connection;
    if (connection->skips_flush == session->is_fleeting)
        return true;
    run_script(session,
               session->is_fleeting ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
    if (!session->trouble)
        connection->skips_flush = session->is_fleeting;
    return !session->trouble;
}

static Rows query(Session *session, const char *sql, const Value *parameters, size_t count) {
    if (!choose_flushing(session))
        return (Rows){0};
    sqlite3_stmt *statement = prepare(session->connection, sql);
    Rows rows = {0};
    int code = SQLITE_ERROR;
    if (statement && bind_all(statement, parameters, count))
        while ((code = sqlite.sqlite3_step(statement)) == SQLITE_ROW)
            PUSH(session->arena, &rows, read_row(session->arena, statement));
    if (code != SQLITE_DONE)
        fail(session, session->connection);
    sqlite.sqlite3_reset(statement);
    return rows;
}

static bool is_ready(void *connection) {
    return sqlite.sqlite3_get_autocommit(((Connection *)connection)->handle);
}

// The file does not shrink, but the pages of deleted jobs are used again.
static double measure_room(Session *session, const char *path, double enough) {
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || !disk.f_blocks)
        return INFINITY;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (room >= enough)
        return room;
    Rows unused = session_query(
        session, "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size",
        NULL, 0);
    return room + (unused.count ? (double)unused.at[0][0].integer : 0);
}

const Driver SQLITE_DRIVER = {
    .max_connections = 8,
    .has_one_writer = true,
    .begin = "BEGIN IMMEDIATE",
    .skip_locked = "",
    .load = load,
    .connect = open_connection,
    .query = query,
    .run_script = run_script,
    .is_ready = is_ready,
    .disconnect = close_connection,
    .measure_room = measure_room,
};
