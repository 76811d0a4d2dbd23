// The pool of connections, and transactions.
#include <errno.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "job/disk.h"
#include "web/store/driver.h"

static const double SECONDS_BEFORE_LISTENING_AGAIN = 0.5;

struct Database {
    const Driver *driver;
    const char *address;
    int min_free_mib;
    Events events;
    sem_t vacancies;
    pthread_mutex_t writer, lock; // `lock` guards the idle connections
    void **idle;
    int idle_count;
    pthread_t listener;
    struct pollfd stop;
};

Events *database_events(Database *database) {
    return &database->events;
}

const char *session_skip_locked(const Session *session) {
    return session->database->driver->skip_locked;
}

void session_fail(Session *session, Trouble trouble, const char *cause) {
    if (session->trouble)
        return;
    session->trouble = trouble;
    session->cause = string_copy(session->arena, cause, strcspn(cause, "\n"));
}

static void *take_idle(Database *database) {
    pthread_mutex_lock(&database->lock);
    void *connection = database->idle_count ? database->idle[--database->idle_count] : NULL;
    pthread_mutex_unlock(&database->lock);
    return connection;
}

static void borrow_connection(Session *session, bool is_writing) {
    Database *database = session->database;
    const Driver *driver = database->driver;
    if (is_writing && driver->has_one_writer)
        pthread_mutex_lock(&database->writer);
    TEMP_FAILURE_RETRY(sem_wait(&database->vacancies));
    while ((session->connection = take_idle(database)) && !driver->is_ready(session->connection))
        driver->disconnect(session->connection);
    if (!session->connection)
        session->connection = driver->connect(session, database->address);
}

static void return_connection(Session *session, bool is_writing) {
    Database *database = session->database;
    pthread_mutex_lock(&database->lock);
    if (session->connection)
        database->idle[database->idle_count++] = session->connection;
    pthread_mutex_unlock(&database->lock);
    session->connection = NULL;
    sem_post(&database->vacancies);
    if (is_writing && database->driver->has_one_writer)
        pthread_mutex_unlock(&database->writer);
}

Rows session_query(Session *session, const char *sql, const Value *parameters, size_t count) {
    if (session->trouble)
        return (Rows){0};
    bool is_alone = !session->connection, is_writing = !string_starts_with(sql, "SELECT");
    if (is_alone)
        borrow_connection(session, is_writing);
    Rows rows = {0};
    if (session->connection)
        rows = session->database->driver->query(session, sql, parameters, count);
    if (is_alone)
        return_connection(session, is_writing);
    return session->trouble ? (Rows){0} : rows;
}

void session_require_room(Session *session, double share) {
    const Database *database = session->database;
    double needed = share * database->min_free_mib * (1 << 20);
    if (database->driver->measure_room &&
        database->driver->measure_room(session, database->address, needed) < needed)
        session_fail(session, TROUBLE_DISK_FULL, "the disk has less room than --min-free");
}

void session_begin(Session *session) {
    borrow_connection(session, true);
    session_query(session, session->database->driver->begin, NULL, 0);
}

bool session_end(Session *session) {
    const Driver *driver = session->database->driver;
    session_query(session, "COMMIT", NULL, 0);
    if (session->trouble && session->connection && !driver->is_ready(session->connection))
        driver->query(session, "ROLLBACK", NULL, 0);
    return_connection(session, true);
    return !session->trouble;
}

static void *listen_for_events(void *context) {
    Database *database = context;
    do {
        Session session = {.arena = arena_create(), .database = database};
        session.connection = database->driver->connect(&session, database->address);
        if (session.connection) {
            database->driver->listen(&session, &database->stop);
            database->driver->disconnect(session.connection);
        }
        arena_destroy(session.arena);
    } while (watch_wait(NULL, &database->stop, SECONDS_BEFORE_LISTENING_AGAIN) == WOKEN_BY_TIME);
    return NULL;
}

static void stop_listening(void *context) {
    Database *database = context;
    eventfd_write(database->stop.fd, 1);
    pthread_join(database->listener, NULL);
    close(database->stop.fd);
}

static bool start_listening(Arena *arena, Database *database, Diagnostics *diagnostics) {
    database->stop = (struct pollfd){.fd = eventfd(0, EFD_CLOEXEC), .events = POLLIN};
    int failure = database->stop.fd < 0
                      ? errno
                      : pthread_create(&database->listener, NULL, listen_for_events, database);
    if (failure)
        report_fault(diagnostics, "cannot listen to the database: %s", strerror(failure));
    else
        arena_defer(arena, stop_listening, database);
    return !failure;
}

static void close_connections(void *context) {
    Database *database = context;
    for (void *connection; (connection = take_idle(database));)
        database->driver->disconnect(connection);
}

Database *database_open(Arena *arena, const WorkOptions *options, Diagnostics *diagnostics) {
    const char *folder = options->data_folder, *url = options->database_url;
    const Driver *driver = url ? &POSTGRES_DRIVER : &SQLITE_DRIVER;
    Database *database = NEW(arena, Database);
    *database = (Database){
        .driver = driver,
        .address = url ? url : path_join(arena, folder, "p4span.sqlite"),
        .min_free_mib = options->min_free_mib,
        .events.lock = PTHREAD_MUTEX_INITIALIZER,
        .writer = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .idle = NEW_ARRAY(arena, void *, driver->max_connections),
    };
    sem_init(&database->vacancies, 0, driver->max_connections);
    arena_defer(arena, close_connections, database);
    Session session = {.arena = arena, .database = database};
    const char *failure = url || disk_make_folders(arena, folder)
                              ? driver->load(arena, database->address)
                              : strerror(errno);
    if (failure)
        session_fail(&session, TROUBLE_OTHER, failure);
    else
        schema_upgrade(&session, driver);
    if (session.trouble) {
        report_error(diagnostics, (Place){0}, "cannot keep jobs in %s: %s",
                     url ? "PostgreSQL" : string_format(arena, "'%s'", folder), session.cause);
        return NULL;
    }
    return !driver->listen || start_listening(arena, database, diagnostics) ? database : NULL;
}
