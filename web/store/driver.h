// What differs between the kinds of database.
#pragma once

#include "web/store/database.h"

typedef struct {
    int max_connections;
    bool has_one_writer;     // so threads take turns, which is quicker than the database's waiting
    const char *begin;       // starts a transaction that writes
    const char *lock_schema; // in such a transaction, keeps out others who would change the tables
    const char *skip_locked;

    // Loads the library before any other call. Returns NULL, or why the address cannot be used.
    const char *(*load)(Arena *arena, const char *address);
    // These report trouble in the session.
    void *(*connect)(Session *session, const char *address);
    Rows (*query)(Session *session, const char *sql, const Value *parameters, size_t count);
    void (*run_script)(Session *session, const char *sql);

    // Whether the connection is alive, and in no transaction.
    bool (*is_ready)(void *connection);
    void (*disconnect)(void *connection);
    // Optional. The bytes that the store can still take; it may stop counting at `enough`.
    double (*measure_room)(Session *session, const char *address, double enough);
    // Optional. Announces other processes' events until the connection fails or `stop` is ready.
    void (*listen)(Session *session, const struct pollfd *stop);
} Driver;

extern const Driver SQLITE_DRIVER, POSTGRES_DRIVER;

// Keeps the first trouble only.
void session_fail(Session *session, Trouble trouble, const char *cause);
// Brings the tables to this release's version.
void schema_upgrade(Session *session, const Driver *driver);
