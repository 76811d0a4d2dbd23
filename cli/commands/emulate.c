#include <errno.h>

#include "cli/comparison.h"
#include "job/disk.h"
#include "verify/bmv2/bmv2.h"
#include "verify/bmv2/mininet.h"

enum { EXPORT = COMPARISON_OPTIONS, OUTPUT };

#define MININET "mininet"

// A signal handler has no other way to reach the emulator, which must clean up.
static volatile sig_atomic_t is_cancelled;

static void cancel(int signal_number __attribute__((unused))) {
    is_cancelled = true;
}

static ExitStatus emulate(Invocation *call, const NetworkUnderTest *network) {
    signal(SIGINT, cancel);
    signal(SIGTERM, cancel);
    const Emulator *emulator = bmv2_create(call->arena, &is_cancelled, call->diagnostics);
    ExitStatus status = emulator ? run_comparison(call, network, emulator) : failure_status(call);
    if (is_cancelled && call->diagnostics->error)
        *call->diagnostics->error = (Diagnostic){.message = "interrupted"};
    return status;
}

static bool write_folder(Invocation *call, const char *folder, const FileList *files) {
    DiskEntries present = {0};
    bool is_written = disk_make_folders(call->arena, folder) &&
                      disk_list(call->arena, path_join(call->arena, folder, "."), &present);
    if (present.count)
        return FAIL(call->diagnostics, (Place){0},
                    "'%s' is not empty; remove it, or name another folder with -o", folder);
    EACH (file, *files)
        is_written = is_written && disk_create_file(path_join(call->arena, folder, file->name),
                                                    file->bytes, file->length);
    return is_written ||
           FAIL(call->diagnostics, (Place){0}, "cannot write to '%s': %s", folder, strerror(errno));
}

static ExitStatus export_network(Invocation *call, const NetworkUnderTest *network) {
    const char *folder = option_value(call, OUTPUT) ? option_value(call, OUTPUT) : MININET;
    FileList files = {0};
    if (!mininet_export(call->arena, network, &files, call->diagnostics) ||
        !write_folder(call, folder, &files))
        return failure_status(call);
    say(call, "Wrote %s to %s", counted(call->arena, (double)files.count, "file", "files"), folder);
    say(call, "Start it there with: make run TUTORIALS=<a clone of p4lang/tutorials>");
    return EXIT_DONE;
}

static bool check_options(Invocation *call) {
    const char *format = option_value(call, EXPORT);
    if (!format)
        return !option_value(call, OUTPUT) ||
               FAIL(call->diagnostics, (Place){0}, "-o goes with --export " MININET);
    if (!string_equal(format, MININET))
        return FAIL(call->diagnostics, (Place){0},
                    "--export takes '" MININET "', not '%s'; name the folder with -o", format);
    return !(option_value(call, OPTION_PCAP) || option_value(call, OPTION_JSON)) ||
           FAIL(call->diagnostics, (Place){0},
                "--export sends no packets, so it takes neither --pcap nor --json");
}

static ExitStatus run_emulate(Invocation *call) {
    const NetworkUnderTest *network = check_options(call) ? read_job_and_bundle(call) : NULL;
    if (!network)
        return failure_status(call);
    return option_value(call, EXPORT) ? export_network(call, network) : emulate(call, network);
}

const Command EMULATE_COMMAND = {
    .name = "emulate",
    .operand = "JOB.json",
    .second_operand = "DIR",
    .usage = "[--pcap FILE] [--json] [--export mininet [-o FOLDER]]",
    .summary = "Make the same comparison as verify on real p4c and simple_switch.",
    .details = "Compiles the bundle in DIR and the original program with p4c-bm2-ss, and sends\n"
               "the same packets through both on simple_switch. The switches run in network\n"
               "namespaces of their own, and end with the command. With --export, it writes the\n"
               "network as an exercise for the P4 tutorials' tooling instead.",
    .example = "p4span emulate examples/classifier/job.json bundle",
    .options = {COMPARISON_OPTION_ROWS,
                [EXPORT] = {"export", 0, MININET, "write a folder for Mininet, and run nothing"},
                [OUTPUT] = {"output", 'o', "FOLDER", "where that goes (default: " MININET ")"}},
    .run = run_emulate,
};
