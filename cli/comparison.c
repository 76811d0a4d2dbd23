#include "cli/comparison.h"

#include "verify/capture.h"

const NetworkUnderTest *read_job_and_bundle(Invocation *call) {
    const Source *source = read_operand(call);
    const Job *job = source ? job_read(call->arena, source, path_folder(call->arena, call->operand),
                                       (Strings){0}, call->diagnostics)
                            : NULL;
    Files bundle = {.folder = call->second_operand};
    return job ? verification_prepare(call->arena, job, &bundle, call->diagnostics) : NULL;
}

static void say_coverage(Invocation *call, const char *label, const Coverage *coverage) {
    Strings missed = {0};
    EACH (place, coverage->missed)
        PUSH(call->arena, &missed, place_name(call->arena, *place));
    say_row(call, label, "%zu of %zu%s%s%s", coverage->reached, coverage->total,
            missed.count ? "; not reached: " : "", listed(call->arena, &missed, missed.count),
            coverage->reached + missed.count < coverage->total ? ", ..." : "");
}

static void say_figures(Invocation *call, const Verification *result) {
    Arena *arena = call->arena;
    say_row(call, "paths", "%s of switch programs",
            counted(arena, (double)result->sequences, "distinct sequence", "distinct sequences"));
    say_row(call, "packets", "%s, %s", counted(arena, (double)result->sent, "sent", "sent"),
            counted(arena, (double)result->delivered, "delivered", "delivered"));
    if (result->has_forwarding)
        say_row(call, "forwarding", "%s by the job's entries, and the rest steered along the paths",
                counted(arena, (double)result->forwarded, "delivered", "delivered"));
    else
        say_row(call, "forwarding",
                "the job has no \"forwarding\" entries, so packets were steered along the paths");
    say_coverage(call, "parser states", &result->coverage[GOAL_STATE]);
    say_coverage(call, "branches", &result->coverage[GOAL_BRANCH]);
    say_coverage(call, "table entries", &result->coverage[GOAL_ENTRY]);
}

static void say_result(Invocation *call, const Verification *result, bool is_emulated) {
    if (result->failure)
        say(call, "Failed: %s.", result->failure);
    else
        say(call, "Verified%s: hosts see what they would under the original program.",
            is_emulated ? " on simple_switch" : "");
    if (result->verdict != VERDICT_WRONG)
        say_figures(call, result);
    if (result->details.count)
        say_blank_line(call);
    EACH (line, result->details)
        say(call, "%s", *line);
}

ExitStatus run_comparison(Invocation *call, const NetworkUnderTest *network,
                          const struct Emulator *emulator) {
    const char *capture = option_value(call, OPTION_PCAP);
    P4Packets packets = {0};
    if (capture && !capture_read(call->arena, capture, &packets, call->diagnostics))
        return failure_status(call);
    VerifyOptions options = {capture ? &packets : NULL, emulator};
    const Verification *result = verify_network(call->arena, network, &options, call->diagnostics);
    if (!result)
        return failure_status(call);
    if (option_value(call, OPTION_JSON))
        say_json(call, json_incref(verification_to_json(call->arena, result)));
    else
        say_result(call, result, emulator);
    return result->failure ? EXIT_FAULT : EXIT_DONE;
}
