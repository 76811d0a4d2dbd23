#include "web/work/crew.h"

#include <stdatomic.h>

#include "web/log.h"
#include "web/work/runner.h"

// A job that keeps losing its worker may be what kills them.
enum { MAX_LOSSES = 10 };
// Other processes announce nothing through SQLite, so their jobs are found by looking.
static const double SECONDS_BETWEEN_LOOKS = 0.25;
static const double SECONDS_BETWEEN_RENEWALS = 0.5, SECONDS_BETWEEN_SWEEPS = 1;

struct Crew {
    Database *database;
    const WorkOptions *options;
    VEC(pthread_t) threads;
    atomic_int present_workers;
    atomic_bool is_stopped;
    pthread_mutex_t lock; // guards the status
    CrewStatus status;
};

#define UPDATE_STATUS(crew, change)                                                                \
    (pthread_mutex_lock(&(crew)->lock), (crew)->status.change, pthread_mutex_unlock(&(crew)->lock))

CrewStatus crew_status(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    CrewStatus status = crew->status;
    pthread_mutex_unlock(&crew->lock);
    return status;
}

// One worker's try at one job.
typedef struct {
    Crew *crew;
    const JobRecord *claim;
    Watch watch;
    Run run;
} Attempt;

static Session new_session(const Crew *crew) {
    return (Session){.arena = arena_create(), .database = crew->database};
}

// While the database is away the work goes on: the claim is checked when the result is stored.
static bool is_still_wanted(const Attempt *attempt, const char *progress) {
    Session session = new_session(attempt->crew);
    bool is_wanted = jobs_renew(&session, attempt->claim, progress) || session.trouble;
    arena_destroy(session.arena);
    return is_wanted && !attempt->crew->is_stopped;
}

static void log_attempt(const Attempt *attempt, const char *outcome) {
    log_event("job", "id=%s outcome=%s attempt=%d ms=%.1f", attempt->claim->id, outcome,
              (int)attempt->claim->attempts, (clock_seconds() - attempt->run.started) * 1000);
}

// This changes nothing if the job was cancelled or is another worker's by now.
static void give_up(const Attempt *attempt) {
    bool is_loss = attempt->run.state == RUN_LOST;
    Session session = new_session(attempt->crew);
    runner_stop(attempt->run.runner);
    jobs_give_back(&session, attempt->claim, is_loss);
    arena_destroy(session.arena);
    UPDATE_STATUS(attempt->crew, lost += is_loss);
    log_attempt(attempt, is_loss ? "lost" : "stopped");
}

static Trouble try_storing(Attempt *attempt) {
    Run *run = &attempt->run;
    JobState state = run->state == RUN_DONE ? JOB_DONE : JOB_FAILED;
    Session session = new_session(attempt->crew);
    if (jobs_finish(&session, attempt->claim, state, run->report, &run->parts)) {
        UPDATE_STATUS(attempt->crew, done += state == JOB_DONE);
        UPDATE_STATUS(attempt->crew, failed += state == JOB_FAILED);
        log_attempt(attempt, job_state_name(state));
    } else if (session.trouble) {
        log_event("store", "id=%s error=%s", attempt->claim->id,
                  log_quote(session.arena, session.cause));
    }
    if (session.trouble == TROUBLE_OTHER && state == JOB_DONE)
        run_fail(run, string_format(run->arena, "cannot store the result: %s", session.cause));
    arena_destroy(session.arena);
    return session.trouble;
}

// The result outlasts a database that restarts and a disk that is full for a time.
static void store_result(Attempt *attempt) {
    while (try_storing(attempt)) {
        watch_wait(&attempt->watch, NULL, 2 * SECONDS_BETWEEN_RENEWALS);
        if (!is_still_wanted(attempt, "{\"phase\":\"storing\"}")) {
            give_up(attempt);
            return;
        }
    }
}

static void see_through(Attempt *attempt) {
    Run *run = &attempt->run;
    do
        run_follow(run, &attempt->watch, SECONDS_BETWEEN_RENEWALS);
    while (run->state == RUN_GOING && is_still_wanted(attempt, run->report));
    if (run->state == RUN_DONE || run->state == RUN_FAILED)
        store_result(attempt);
    else
        give_up(attempt);
    if (run->state == RUN_LOST) // the machine may be short of memory or processes
        watch_wait(NULL, NULL, SECONDS_BETWEEN_LOOKS);
}

static void do_job(Arena *arena, Crew *crew, Runner *runner, const JobRecord *claim, File input) {
    Attempt attempt = {crew, claim, .run = {arena, runner, .started = clock_seconds()}};
    UPDATE_STATUS(crew, busy_workers++);
    watch_start(&attempt.watch, database_events(crew->database), claim->id);
    input.name = claim->kind;
    if (claim->losses < MAX_LOSSES)
        attempt.run = runner_begin(arena, runner, (FileList){&input, 1, 1});
    else
        run_fail(&attempt.run,
                 string_format(arena,
                               "the job's worker was killed %d times; the job may need more memory "
                               "than the machine has",
                               MAX_LOSSES));
    see_through(&attempt);
    watch_stop(&attempt.watch);
    UPDATE_STATUS(crew, job_seconds += clock_seconds() - attempt.run.started);
    UPDATE_STATUS(crew, busy_workers--);
}

static void *work(void *context) {
    Crew *crew = context;
    Runner runner = {.limits = &crew->options->limits};
    Watch queue;
    watch_start(&queue, database_events(crew->database), TOPIC_QUEUE);
    while (!crew_status(crew).is_draining) {
        Session session = new_session(crew);
        File input;
        const JobRecord *claim = jobs_claim(&session, &input);
        if (claim)
            do_job(session.arena, crew, &runner, claim, input);
        arena_destroy(session.arena);
        if (!claim)
            watch_wait(&queue, NULL, SECONDS_BETWEEN_LOOKS);
    }
    watch_stop(&queue);
    runner_stop(&runner);
    crew->present_workers--;
    return NULL;
}

// After an outage the workers get one round to renew their leases before any is taken from them.
static void sweep(Crew *crew, Session *session) {
    bool had_database = crew_status(crew).has_database;
    session_query(session, "SELECT version FROM p4span_schema", NULL, 0);
    UPDATE_STATUS(crew, has_database = !session->trouble);
    if (had_database && session->trouble)
        log_event("database", "state=down error=%s", log_quote(session->arena, session->cause));
    if (!had_database && !session->trouble)
        log_event("database", "state=up");
    if (!had_database)
        return;
    Strings lost = jobs_recover(session);
    EACH (id, lost)
        log_event("job", "id=%s outcome=lost", *id);
    UPDATE_STATUS(crew, lost += lost.count);
    if (crew->options->retention_days > 0)
        jobs_remove_older(session, crew->options->retention_days * 24 * 3600);
}

static void *keep_house(void *context) {
    Crew *crew = context;
    Watch stop;
    watch_start(&stop, database_events(crew->database), ""); // only what wakes everyone
    while (!crew->is_stopped) {
        Session session = new_session(crew);
        sweep(crew, &session);
        arena_destroy(session.arena);
        watch_wait(&stop, NULL, SECONDS_BETWEEN_SWEEPS);
    }
    watch_stop(&stop);
    return NULL;
}

Crew *crew_start(Arena *arena, Database *database, const WorkOptions *options,
                 Diagnostics *diagnostics) {
    Crew *crew = NEW(arena, Crew);
    *crew = (Crew){database, options, .present_workers = options->workers,
                   .lock = PTHREAD_MUTEX_INITIALIZER, .status = {options, .has_database = true}};
    for (int i = 0; i <= options->workers; i++) {
        pthread_t thread;
        int failure = pthread_create(&thread, NULL, i ? work : keep_house, crew);
        if (failure) {
            report_fault(diagnostics, "cannot start a worker: %s", strerror(failure));
            crew_stop(crew);
            return NULL;
        }
        PUSH(arena, &crew->threads, thread);
    }
    return crew;
}

void crew_stop_taking_jobs(Crew *crew) {
    UPDATE_STATUS(crew, is_draining = true);
    events_announce(database_events(crew->database), TOPIC_QUEUE);
}

bool crew_is_working(const Crew *crew) {
    return crew->present_workers > 0;
}

void crew_stop(Crew *crew) {
    crew_stop_taking_jobs(crew);
    crew->is_stopped = true;
    events_announce(database_events(crew->database), NULL);
    EACH (thread, crew->threads)
        pthread_join(*thread, NULL);
}
