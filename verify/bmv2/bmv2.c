#include "verify/bmv2/bmv2.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "verify/bmv2/child.h"
#include "verify/bmv2/simple_switch.h"
#include "verify/bmv2/steering.h"

#define COMPILER "p4c-bm2-ss"

enum { MOST_SWITCHES = 24, MOST_COMPILERS = 8, MOST_COMPILER_LINES = 20 };

typedef struct Bmv2 Bmv2;

struct RealSwitch {
    Bmv2 *bmv2;
    Arena *arena; // NULL once it has been stopped
    SimpleSwitch *device;
    int program;
    bool is_leased;
};

struct Bmv2 {
    Emulator emulator;
    Arena *owner; // the parent of `arena`: a lease may end as late as this does
    Arena *arena;
    Diagnostics *diagnostics;
    const volatile sig_atomic_t *is_cancelled;
    const char *folder;
    Map programs, warned; // by text
    VEC(RealSwitch *) switches;
};

const char *bmv2_missing_tool(Arena *arena) {
    static const char *const tools[] = {COMPILER, "simple_switch", "simple_switch_CLI"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (!program_is_on_path(arena, tools[i]))
            return tools[i];
    return NULL;
}

static bool may_go_on(const Bmv2 *bmv2) {
    if (!bmv2->is_cancelled || !*bmv2->is_cancelled)
        return true;
    report_fault(bmv2->diagnostics, "interrupted");
    return false;
}

static const char *program_path(const Bmv2 *bmv2, int program, const char *extension) {
    return string_format(bmv2->arena, "%s/program%d.%s", bmv2->folder, program, extension);
}

static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool is_written = fputs(text, file) != EOF;
    return fclose(file) == 0 && is_written;
}

typedef struct {
    const char *name;
    Child *compiler;
} Compilation;

static Child *start_compiler(Bmv2 *bmv2, const char *text, int program) {
    const char *source = program_path(bmv2, program, "p4");
    const char *arguments[] = {
        COMPILER, "--Wdisable", source, "-o", program_path(bmv2, program, "json"), NULL};
    Child *compiler = write_text(source, text)
                          ? child_start(bmv2->arena, &(ChildSetup){.arguments = arguments})
                          : NULL;
    if (!compiler)
        report_fault(bmv2->diagnostics, "cannot compile '%s': %s", source, strerror(errno));
    return compiler;
}

static bool await_compiler(Bmv2 *bmv2, Compilation compilation) {
    Text output = {.arena = bmv2->arena};
    if (socket_receive_text(compilation.compiler->socket, &output, NULL) &&
        child_wait(compilation.compiler))
        return true;
    if (!may_go_on(bmv2))
        return false;
    report_fault(bmv2->diagnostics, COMPILER " refuses %s", compilation.name);
    char *rest = output.bytes;
    for (int i = 0; i < MOST_COMPILER_LINES && rest && *rest; i++)
        report_note(bmv2->diagnostics, (Place){0}, "%s", strsep(&rest, "\n"));
    return false;
}

static bool prepare(const Emulator *emulator, const RealPrograms *programs) {
    Bmv2 *bmv2 = (Bmv2 *)emulator;
    size_t most = (size_t)MIN(get_nprocs(), MOST_COMPILERS), done = 0;
    VEC(Compilation) started = {0};
    EACH (program, *programs) {
        int next = (int)bmv2->programs.count;
        if (map_intern_name(bmv2->arena, &bmv2->programs, program->text, next) < next)
            continue;
        if (started.count && started.count - done >= most &&
            !await_compiler(bmv2, started.at[done++]))
            return false;
        Child *compiler = may_go_on(bmv2) ? start_compiler(bmv2, program->text, next) : NULL;
        if (!compiler)
            return false;
        PUSH(bmv2->arena, &started, (Compilation){program->name, compiler});
    }
    while (done < started.count)
        if (!await_compiler(bmv2, started.at[done++]))
            return false;
    return may_go_on(bmv2);
}

// Keeps the number of processes down, by stopping one that has another program.
static void make_room(Bmv2 *bmv2) {
    size_t running = 0;
    for (size_t i = bmv2->switches.count; i-- > 0;) {
        RealSwitch *other = bmv2->switches.at[i];
        if (other->arena && ++running >= 2 * MOST_SWITCHES && !other->is_leased) {
            arena_destroy(other->arena);
            other->arena = NULL;
        }
    }
}

static RealSwitch *find_switch(Bmv2 *bmv2, int program) {
    EACH (idle, bmv2->switches)
        if ((*idle)->arena && (*idle)->program == program && !(*idle)->is_leased)
            return *idle;
    make_room(bmv2);
    RealSwitch *real = NEW(bmv2->owner, RealSwitch);
    *real = (RealSwitch){.bmv2 = bmv2, .arena = arena_child(bmv2->arena), .program = program};
    const char *stem = string_format(bmv2->arena, "%s/%zu", bmv2->folder, bmv2->switches.count);
    real->device = simple_switch_start(real->arena, program_path(bmv2, program, "json"), stem,
                                       bmv2->diagnostics);
    PUSH(bmv2->arena, &bmv2->switches, real);
    return real->device ? real : NULL;
}

// The line of the CLI's reply that is a complaint, or NULL.
static const char *find_complaint(Arena *arena, const char *reply) {
    char *rest = arena_copy(arena, reply, strlen(reply) + 1);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (string_starts_with(line, "Error") || string_starts_with(line, "Invalid") ||
            string_starts_with(line, "***"))
            return line;
    return NULL;
}

static bool load_command(Arena *arena, RealSwitch *real, const P4Command *command,
                         bool is_reference) {
    Bmv2 *bmv2 = real->bmv2;
    const char *reply = simple_switch_command(arena, real->device, command->text);
    const char *complaint = reply ? find_complaint(arena, reply) : NULL;
    if (!complaint)
        return reply;
    // p4c removes what a program cannot reach, as the reference's later switches cannot their
    // segments.
    if (!string_starts_with(complaint, "Error: Invalid") || !strstr(complaint, " name (")) {
        report_fault(bmv2->diagnostics, "simple_switch_CLI refuses '%s': %s", command->text,
                     complaint);
        return false;
    }
    if (!is_reference && map_add(bmv2->arena, &bmv2->warned, complaint, strlen(complaint)))
        report_warning(bmv2->diagnostics, (Place){0},
                       "p4c has left out what '%s' is for, so the CLI says \"%s\"", command->text,
                       complaint);
    return true;
}

static void end_lease(void *object) {
    ((RealSwitch *)object)->is_leased = false;
}

static RealSwitch *acquire(const Emulator *emulator, Arena *lease, const RealSetup *setup) {
    Bmv2 *bmv2 = (Bmv2 *)emulator;
    RealProgram program = setup->program;
    if (!prepare(emulator, &(RealPrograms){&program, 1, 1}))
        return NULL;
    RealSwitch *real = find_switch(bmv2, map_get_name(&bmv2->programs, program.text));
    if (!real || !simple_switch_command(lease, real->device, "reset_state"))
        return NULL;
    real->is_leased = true;
    arena_defer(lease, end_lease, real);
    EACH (command, *setup->commands)
        if (!load_command(lease, real, command, setup->is_reference))
            return NULL;
    return real;
}

static bool process(Arena *arena, RealSwitch *real, P4Packet packet, P4Packets *out) {
    return may_go_on(real->bmv2) && simple_switch_process(arena, real->device, packet, out);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int type __attribute__((unused)),
                        struct FTW *walk __attribute__((unused))) {
    remove(path);
    return 0;
}

static void remove_folder(void *folder) {
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const Emulator *bmv2_create(Arena *arena, const volatile sig_atomic_t *is_cancelled,
                            Diagnostics *diagnostics) {
    const char *missing = bmv2_missing_tool(arena);
    if (missing) {
        report_error(diagnostics, (Place){0},
                     "%s is not on PATH: emulation needs p4c and BMv2, both from p4.org", missing);
        report_note(diagnostics, (Place){0}, "'p4span verify' makes the comparison without them");
        return NULL;
    }
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char *folder = (char *)string_format(arena, "%s/p4span-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        report_fault(diagnostics, "cannot make a folder in '%s': %s", parent, strerror(errno));
        return NULL;
    }
    arena_defer(arena, remove_folder, folder);
    Bmv2 *bmv2 = NEW(arena, Bmv2);
    // The children of an arena go before its clean-ups run, so the processes end first.
    *bmv2 = (Bmv2){.emulator = {prepare, acquire, process, steering_commands, MOST_SWITCHES},
                   .owner = arena,
                   .arena = arena_child(arena),
                   .diagnostics = diagnostics,
                   .is_cancelled = is_cancelled,
                   .folder = folder};
    return &bmv2->emulator;
}
