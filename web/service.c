// Starts the service's parts, and stops them in order.
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "web/http/server.h"
#include "web/log.h"
#include "web/web.h"

// Within the 30 seconds that Kubernetes allows between SIGTERM and SIGKILL.
enum { DRAIN_SECONDS = 25 };
enum { THREAD_STACK_BYTES = 1 << 20 }; // enough for the deepest JSON

static sigset_t ending_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

// There may be two thousand threads, and the usual 8 MiB each would pass a limit on address space.
static void shrink_stacks(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

// This comes before any thread starts, since threads inherit the signal mask.
static void prepare_process(void) {
    sigset_t endings = ending_signals();
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGCHLD, SIG_DFL); // if the parent ignored it, runners' exit statuses would be lost
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(S_IRWXG | S_IRWXO);           // the store holds users' programs and networks
    mallopt(M_MMAP_THRESHOLD, 1 << 20); // a large request's memory goes back to the system
    shrink_stacks();
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
}

static bool is_told_to_end(long within_milliseconds) {
    sigset_t endings = ending_signals();
    return sigtimedwait(&endings, NULL, &(struct timespec){0, within_milliseconds * 1000000}) > 0;
}

// A second signal ends the wait.
static void drain(Crew *crew) {
    log_event("draining", "seconds=%d detail=\"a second signal stops the running jobs\"",
              DRAIN_SECONDS);
    crew_stop_taking_jobs(crew);
    double deadline = clock_seconds() + DRAIN_SECONDS;
    while (crew_is_working(crew) && clock_seconds() < deadline && !is_told_to_end(10))
        continue;
}

static void say_ready(const WorkOptions *work, const Server *server) {
    if (server)
        printf("Listening on %s\n", server_url(server));
    printf("Jobs are kept in %s; %d run here at once.\n",
           work->database_url ? "PostgreSQL" : work->data_folder, work->workers);
    fflush(stdout);
}

bool service_run(Arena *arena, const WorkOptions *work, const HttpOptions *http,
                 Diagnostics *diagnostics) {
    prepare_process();
    Server *server = http ? server_bind(arena, http, diagnostics) : NULL;
    if (http && !server)
        return false;
    Database *database = database_open(arena, work, diagnostics);
    Crew *crew = database ? crew_start(arena, database, work, diagnostics) : NULL;
    if (!crew)
        return false;
    if (server && !server_start(server, database, crew, diagnostics)) {
        crew_stop(crew);
        return false;
    }
    say_ready(work, server);
    while (!is_told_to_end(500))
        if (server)
            server_drop_slow_clients(server);
    drain(crew);
    crew_stop(crew);
    if (server)
        server_stop(server);
    return true;
}
