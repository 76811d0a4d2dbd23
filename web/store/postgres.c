#include <endian.h>
#include <libpq-fe.h>
#include <stdlib.h>

#include "base/lazy_library.h"
#include "web/store/driver.h"

// clang-format off
#define LIBPQ_FUNCTIONS(X)                                                                         \
    X(PQclear) X(PQconnectdbParams) X(PQconsumeInput) X(PQerrorMessage) X(PQexec) X(PQexecParams)  \
    X(PQfinish) X(PQfreemem) X(PQftype) X(PQgetisnull) X(PQgetlength) X(PQgetvalue) X(PQnfields)   \
    X(PQnotifies) X(PQntuples) X(PQresultErrorField) X(PQresultStatus) X(PQsetNoticeProcessor)     \
    X(PQsocket) X(PQstatus) X(PQtransactionStatus) X(PQconninfoParse) X(PQconninfoFree)
// clang-format on
LAZY_LIBRARY(Libpq, pq_load, "libpq.so.5", LIBPQ_FUNCTIONS)

static Libpq pq;

// libpq's own message would repeat the URL, with any password in it.
static const char *check_url(const char *url) {
    PQconninfoOption *options = pq.PQconninfoParse(url, NULL);
    const char *objection =
        options ? NULL : "--database takes a URL such as postgresql://user@host/name";
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (option->val && *option->dispchar == '*')
            objection = "every user of the machine can see a command line, so put the password in "
                        "~/.pgpass or PGPASSWORD";
    pq.PQconninfoFree(options);
    return objection;
}

static const char *load(Arena *arena, const char *url) {
    // libpq would fall back to clear text without a word. A URL or a service file overrides this,
    // and a Unix socket ignores it.
    setenv("PGSSLMODE", "require", false);
    const char *failure = pq_load(arena, &pq);
    return failure ? failure : check_url(url);
}

enum { OID_BYTEA = 17, OID_INT8 = 20, OID_TEXT = 25, BINARY_FORMAT = 1 };

// A host that freezes in mid-transaction must not keep its rows locked.
static const char SETTINGS[] = "SET client_min_messages = error; SET statement_timeout = '60s';"
                               "SET idle_in_transaction_session_timeout = '60s';"
                               "SET default_transaction_isolation = 'read committed'";

// By SQLSTATE. The classes are a lost connection, a deadlock, a lack of resources and a shutdown;
// 25006 is a primary that has become a standby.
static Trouble classify(const char *code) {
    static const char *const passing[] = {"08", "40", "53", "57", "25006"};
    if (!code)
        return TROUBLE_UNAVAILABLE;
    if (string_equal(code, "53100"))
        return TROUBLE_DISK_FULL;
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        if (string_starts_with(code, passing[i]))
            return TROUBLE_UNAVAILABLE;
    return TROUBLE_OTHER;
}

static void check_result(Session *session, const PGresult *result) {
    if (pq.PQresultStatus(result) != PGRES_COMMAND_OK &&
        pq.PQresultStatus(result) != PGRES_TUPLES_OK)
        session_fail(session, classify(pq.PQresultErrorField(result, PG_DIAG_SQLSTATE)),
                     pq.PQerrorMessage(session->connection));
}

static void run_script(Session *session, const char *sql) {
    PGresult *result = pq.PQexec(session->connection, sql);
    check_result(session, result);
    pq.PQclear(result);
}

static void ignore_notice(void *context __attribute__((unused)),
                          const char *message __attribute__((unused))) {
}

static void *open_connection(Session *session, const char *url) {
    // What the URL says overrides the settings before it.
    const char *keys[] = {"connect_timeout",
                          "tcp_user_timeout",
                          "keepalives_idle",
                          "application_name",
                          "dbname",
                          "client_encoding",
                          NULL};
    const char *values[] = {"5", "15000", "10", "p4span", url, "UTF8", NULL};
    PGconn *connection = pq.PQconnectdbParams(keys, values, true);
    if (pq.PQstatus(connection) != CONNECTION_OK) {
        session_fail(session, TROUBLE_UNAVAILABLE, pq.PQerrorMessage(connection));
        pq.PQfinish(connection);
        return NULL;
    }
    pq.PQsetNoticeProcessor(connection, ignore_notice, NULL);
    session->connection = connection;
    run_script(session, SETTINGS);
    if (!session->trouble)
        return connection;
    pq.PQfinish(connection);
    return NULL;
}

static Value read_cell(Arena *arena, const PGresult *result, int row, int column) {
    if (pq.PQgetisnull(result, row, column))
        return (Value){0};
    const char *bytes = pq.PQgetvalue(result, row, column);
    if (pq.PQftype(result, column) == OID_INT8) {
        uint64_t big_endian;
        memcpy(&big_endian, bytes, sizeof big_endian);
        return integer_value((int64_t)be64toh(big_endian));
    }
    size_t length = pq.PQgetlength(result, row, column);
    return (Value){.bytes = string_copy(arena, bytes, length), .length = length};
}

static PGresult *send_query(Session *session, const char *sql, const Value *parameters,
                            size_t count) {
    static const Oid oids[] = {
        [VALUE_TEXT] = OID_TEXT, [VALUE_BLOB] = OID_BYTEA, [VALUE_INTEGER] = OID_INT8};
    Arena *arena = session->arena;
    Oid *types = NEW_ARRAY(arena, Oid, count);
    const char **values = NEW_ARRAY(arena, const char *, count);
    int *lengths = NEW_ARRAY(arena, int, count);
    for (size_t i = 0; i < count; i++) {
        bool is_integer = parameters[i].type == VALUE_INTEGER;
        uint64_t big_endian = htobe64((uint64_t)parameters[i].integer);
        types[i] = oids[parameters[i].type];
        lengths[i] = (int)(is_integer ? sizeof big_endian : parameters[i].length);
        values[i] = is_integer ? arena_copy(arena, &big_endian, lengths[i]) : parameters[i].bytes;
    }
    return pq.PQexecParams(session->connection, sql, (int)count, types, values, lengths,
                           ints_filled(arena, count, BINARY_FORMAT), BINARY_FORMAT);
}

static Rows query(Session *session, const char *sql, const Value *parameters, size_t count) {
    PGresult *result = send_query(session, sql, parameters, count);
    check_result(session, result);
    Rows rows = {0};
    for (int row = 0; row < pq.PQntuples(result); row++) {
        Value *cells = NEW_ARRAY(session->arena, Value, pq.PQnfields(result));
        for (int column = 0; column < pq.PQnfields(result); column++)
            cells[column] = read_cell(session->arena, result, row, column);
        PUSH(session->arena, &rows, cells);
    }
    pq.PQclear(result);
    return rows;
}

// The server sends nothing to an idle connection but its farewell.
static bool is_ready(void *connection) {
    return pq.PQtransactionStatus(connection) == PQTRANS_IDLE &&
           poll(&(struct pollfd){.fd = pq.PQsocket(connection), .events = POLLIN}, 1, 0) == 0;
}

static void close_connection(void *connection) {
    pq.PQfinish(connection);
}

static void listen_for_notifications(Session *session, const struct pollfd *stop) {
    PGconn *connection = session->connection;
    run_script(session, "LISTEN p4span");
    struct pollfd polled[] = {*stop, {.fd = pq.PQsocket(connection), .events = POLLIN}};
    while (!session->trouble && poll(polled, COUNT_OF(polled), -1) > 0 && !polled[0].revents &&
           pq.PQconsumeInput(connection))
        for (PGnotify *notification; (notification = pq.PQnotifies(connection));) {
            events_announce(database_events(session->database), notification->extra);
            pq.PQfreemem(notification);
        }
}

const Driver POSTGRES_DRIVER = {
    .max_connections = 8,
    .begin = "BEGIN",
    .lock_schema = "SELECT pg_advisory_xact_lock(hashtext('p4span_schema'))",
    .skip_locked = "FOR UPDATE SKIP LOCKED",
    .load = load,
    .connect = open_connection,
    .query = query,
    .run_script = run_script,
    .is_ready = is_ready,
    .disconnect = close_connection,
    .listen = listen_for_notifications,
};
