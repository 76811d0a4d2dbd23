// A worker is sent the index of a job, and answers with one line of JSON.
#include "batch/worker.h"

#include <errno.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/disk.h"
#include "job/to_json.h"

#define ANSWER_FORM "[o b]" // the record, and whether the server is lost

enum { OWN_CHANNEL = STDERR_FILENO + 1, KEPT_HEAP_BYTES = 32 << 20 };

// A signal handler has no other way to reach the client.
static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int signal_number __attribute__((unused))) {
    is_interrupted = true;
}

// The parent alone decides what an interruption means.
static void set_signals(const BatchOptions *options) {
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, options->server ? note_interrupt : SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool answer(Attempt attempt) {
    Text line = {.arena = arena_create()};
    json_t *record = attempt_run(line.arena, &attempt);
    text_append_json(&line, json_pack(ANSWER_FORM, record, attempt.is_server_lost), 0);
    text_append(&line, "\n");
    bool is_sent = disk_write_all(OWN_CHANNEL, line.bytes, line.length);
    arena_destroy(line.arena);
    return is_sent;
}

typedef struct {
    const Batch *batch;
    const BatchOptions *options;
} Orders;

static void serve(void *context) {
    const Orders *orders = context;
    size_t job;
    while (recv(OWN_CHANNEL, &job, sizeof job, MSG_WAITALL) == sizeof job &&
           answer((Attempt){orders->batch, orders->options, &orders->batch->jobs.at[job],
                            .is_interrupted = &is_interrupted}))
        ;
}

static _Noreturn void be_worker(Orders orders, int channel) {
    dup2(channel, OWN_CHANNEL);
    closefrom(OWN_CHANNEL + 1);
    set_signals(orders.options);
    // Otherwise each small job gives its memory back to the system, and the next faults it in.
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES / 2);
    _exit(!arena_guard(serve, &orders));
}

bool worker_start(const Batch *batch, const BatchOptions *options, Worker *worker) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *worker = (Worker){fork(), ends[0]};
    if (worker->process == 0)
        be_worker((Orders){batch, options}, ends[1]);
    close(ends[1]);
    if (worker->process < 0)
        close(ends[0]);
    return worker->process > 0;
}

void worker_assign(Worker worker, size_t job) {
    send(worker.channel, &job, sizeof job, MSG_NOSIGNAL);
}

json_t *worker_take_record(Arena *arena, Worker worker, bool *is_server_lost) {
    Text line = {.arena = arena};
    char chunk[1 << 14];
    while (!line.length || line.bytes[line.length - 1] != '\n') {
        ssize_t size = TEMP_FAILURE_RETRY(read(worker.channel, chunk, sizeof chunk));
        if (size <= 0)
            return NULL;
        text_append_bytes(&line, chunk, size);
    }
    json_t *whole = json_owned_by(arena, json_loadb(line.bytes, line.length, 0, NULL)),
           *record = NULL;
    int is_lost = false;
    json_unpack(whole, ANSWER_FORM, &record, &is_lost);
    *is_server_lost = is_lost;
    return json_incref(record);
}

int worker_dismiss(Worker worker) {
    close(worker.channel);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(worker.process, &status, 0));
    return status;
}
