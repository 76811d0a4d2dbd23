#include "cli/comparison.h"

enum { FROM = COMPARISON_OPTIONS };

static ExitStatus run_verify(Invocation *call) {
    if (option_value(call, FROM))
        return run_rollout_comparison(call, option_value(call, FROM));
    const NetworkUnderTest *network = read_job_and_bundle(call);
    return network ? run_comparison(call, network, NULL) : failure_status(call);
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .operand = "JOB.json",
    .second_operand = "DIR",
    .usage = "[--from OLD_DIR] [--pcap FILE] [--json]",
    .summary = "Execute a bundle's P4 against the original program.",
    .details = "Sends packets through the programs and entries of the bundle in DIR, and through\n"
               "a network whose first switch runs the whole original program. Exits 1 if hosts\n"
               "would see a difference, if no packet is delivered or if a segment never runs.\n"
               "It needs no P4 toolchain.",
    .example = "p4span verify examples/classifier/job.json bundle",
    .options =
        {COMPARISON_OPTION_ROWS, [FROM] =
                                     {"from", 0, "OLD_DIR",
                                      "also verify each step of the rollout from this bundle"}},
    .run = run_verify,
};
