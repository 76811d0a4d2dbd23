#include "verify/bmv2/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SILENCE_MILLISECONDS = 60000, CANNOT_START = 127 };

bool program_is_on_path(Arena *arena, const char *name) {
    const char *path = getenv("PATH");
    char *rest = path ? arena_copy(arena, path, strlen(path) + 1) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (access(path_join(arena, *folder ? folder : ".", name), X_OK) == 0)
            return true;
    return false;
}

static bool write_setting(const char *path, const char *text) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor >= 0 && write(descriptor, text, strlen(text)) > 0;
}

// A user namespace comes with the right to make the other, so this needs no privilege.
static bool make_network(Arena *arena) {
    const char *user = string_format(arena, "0 %u 1", geteuid());
    const char *group = string_format(arena, "0 %u 1", getegid());
    if (unshare(CLONE_NEWNET) != 0 &&
        (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0 ||
         !write_setting("/proc/self/setgroups", "deny") ||
         !write_setting("/proc/self/uid_map", user) || !write_setting("/proc/self/gid_map", group)))
        return false;
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    return ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0;
}

static bool join_namespace(Arena *arena, pid_t owner, const char *kind) {
    const char *path = string_format(arena, "/proc/%d/ns/%s", owner, kind);
    return setns(open(path, O_RDONLY | O_CLOEXEC), 0) == 0;
}

static bool join_network(Arena *arena, pid_t owner) {
    return join_namespace(arena, owner, "net") ||
           (join_namespace(arena, owner, "user") && join_namespace(arena, owner, "net"));
}

__attribute__((noreturn)) static void become_child(Arena *arena, const ChildSetup *setup,
                                                   int socket, pid_t parent) {
    int output = setup->log ? open(setup->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : socket;
    dup2(socket, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    // Its own group takes in what it starts, as p4c does a preprocessor.
    setpgid(0, 0);
    if ((setup->has_own_network && !make_network(arena)) ||
        (setup->neighbour && !join_network(arena, setup->neighbour->id))) {
        perror("cannot have a network namespace, which takes root or unprivileged user namespaces");
    } else if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
        execvp(setup->arguments[0], (char *const *)setup->arguments);
        perror(setup->arguments[0]);
    }
    _exit(CANNOT_START);
}

static void end_child(void *object) {
    Child *child = object;
    if (child->id) {
        kill(-child->id, SIGKILL);
        child_wait(child);
    }
    close(child->socket);
}

Child *child_start(Arena *arena, const ChildSetup *setup) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    Child *child = NEW(arena, Child);
    child->socket = ends[0];
    arena_defer(arena, end_child, child);
    pid_t parent = getpid(), id = fork();
    if (id == 0)
        become_child(arena, setup, ends[1], parent);
    close(ends[1]);
    if (id < 0)
        return NULL;
    setpgid(id, id);
    child->id = id;
    return child;
}

bool child_wait(Child *child) {
    int status;
    bool has_ended = TEMP_FAILURE_RETRY(waitpid(child->id, &status, 0)) > 0;
    child->id = 0;
    return has_ended && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool child_is_running(Child *child) {
    if (child->id && waitpid(child->id, NULL, WNOHANG) != 0)
        child->id = 0;
    return child->id;
}

// Adds the times that the thread has gone to sleep.
static bool thread_sleeps(int threads, const char *name, uint64_t *activity) {
    static const char SLEEPS[] = "\nvoluntary_ctxt_switches:";
    char path[NAME_MAX + sizeof "/status"], status[8192];
    snprintf(path, sizeof path, "%s/status", name);
    int descriptor = openat(threads, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    ssize_t length = read(descriptor, status, sizeof status - 1);
    close(descriptor);
    status[MAX(length, 0)] = '\0';
    const char *sleeps = strstr(status, SLEEPS);
    *activity += sleeps ? strtoull(sleeps + strlen(SLEEPS), NULL, 10) : 0;
    return !strstr(status, "\nState:\tR") && !strstr(status, "\nState:\tD");
}

bool child_is_idle(const Child *child, uint64_t *activity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", child->id);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    uint64_t before = *activity;
    bool all_sleep = true;
    *activity = 1;
    for (struct dirent *entry; all_sleep && (entry = readdir(threads));)
        all_sleep =
            entry->d_name[0] == '.' || thread_sleeps(dirfd(threads), entry->d_name, activity);
    closedir(threads);
    *activity = all_sleep ? *activity : 0;
    return all_sleep && *activity == before;
}

bool socket_send(int socket, const void *bytes, size_t length) {
    return send(socket, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static ssize_t receive_some(int socket, void *bytes, size_t length, int milliseconds) {
    struct pollfd wanted = {.fd = socket, .events = POLLIN};
    return poll(&wanted, 1, milliseconds) > 0 ? recv(socket, bytes, length, 0) : -1;
}

bool socket_receive(int socket, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t got =
            receive_some(socket, (char *)bytes + done, length - done, SILENCE_MILLISECONDS);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool socket_receive_text(int socket, Text *text, const char *end) {
    size_t end_length = end ? strlen(end) : 0;
    while (!end || text->length < end_length ||
           !string_equal(text_string(text) + text->length - end_length, end)) {
        char chunk[4096];
        ssize_t got = receive_some(socket, chunk, sizeof chunk, end ? SILENCE_MILLISECONDS : -1);
        if (got <= 0)
            return !end && got == 0;
        text_append_bytes(text, chunk, (size_t)got);
    }
    return true;
}
