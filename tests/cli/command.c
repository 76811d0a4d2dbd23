#include "tests/cli/command.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/disk.h"

static void discard(void *object) {
    Process *process = object;
    if (process->id) {
        kill(process->id, SIGKILL);
        waitpid(process->id, NULL, 0);
    }
    close(process->out);
    close(process->err);
}

Process *process_start(const char *folder, const char *line, const char *terminal) {
    VEC(char *) words = {0};
    char *command = (char *)string_format(test_arena, "p4span %s", line), *rest = NULL;
    for (char *word = command; (word = strtok_r(word, " ", &rest)); word = NULL)
        PUSH(test_arena, &words, word);
    PUSH(test_arena, &words, NULL);

    Process *process = NEW(test_arena, Process);
    *process = (Process){0, memfd_create("out", MFD_CLOEXEC), memfd_create("err", MFD_CLOEXEC)};
    arena_defer(test_arena, discard, process);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_adddup2(&actions, process->out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->err, STDERR_FILENO);
    if (terminal)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, terminal, O_WRONLY | O_NOCTTY, 0);
    int failure = posix_spawn(&process->id, P4SPAN_COMMAND, &actions, NULL, words.at, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(failure, 0);
    return process;
}

static const char *text_of(int descriptor) {
    File file = {0};
    assert_true(disk_read_all(test_arena, descriptor, &file));
    return file.bytes;
}

const char *process_output(const Process *process) {
    return text_of(process->out);
}

Ending process_wait(Process *process) {
    int status = 0;
    assert_int_equal(waitpid(process->id, &status, 0), process->id);
    process->id = 0;
    return (Ending){WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_of(process->out),
                    text_of(process->err)};
}

Ending p4span(const char *folder, int status, const char *line) {
    Ending ending = process_wait(process_start(folder, line, NULL));
    if (ending.status != status)
        fail_msg("'p4span %s' exited with %d, not %d:\n%s%s", line, ending.status, status,
                 ending.out, ending.err);
    return ending;
}
