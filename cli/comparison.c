#include "cli/comparison.h"

#include "cli/inputs.h"
#include "job/rollout/rollout_verification.h"
#include "job/to_json.h"
#include "verify/capture.h"

enum { MOST_NAMES = 12 };

const NetworkUnderTest *read_job_and_bundle(Invocation *call) {
    const Job *job = read_job_of_bundle(call);
    Files bundle = {.folder = call->second_operand};
    return job ? verification_prepare(call->arena, job, &bundle, call->diagnostics) : NULL;
}

static void say_coverage(Invocation *call, const char *label, const Coverage *coverage) {
    const Strings *missed = &coverage->missed;
    say_row(call, label, "%zu of %zu%s%s%s", coverage->reached, coverage->total,
            missed->count ? "; not reached: " : "", listed(call->arena, missed, missed->count),
            coverage->has_more_missed ? ", ..." : "");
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

static bool read_capture(Invocation *call, VerifyOptions *options) {
    const char *capture = option_value(call, OPTION_PCAP);
    if (!capture)
        return true;
    P4Packets *packets = NEW(call->arena, P4Packets);
    options->packets = packets;
    return capture_read(call->arena, capture, packets, call->diagnostics);
}

ExitStatus run_comparison(Invocation *call, const NetworkUnderTest *network,
                          const struct Emulator *emulator) {
    VerifyOptions options = {.emulator = emulator};
    if (!read_capture(call, &options))
        return failure_status(call);
    const Verification *result = verify_network(call->arena, network, &options, call->diagnostics);
    if (!result)
        return failure_status(call);
    if (option_value(call, OPTION_JSON))
        say_json(call, json_incref(verification_to_json(call->arena, result)));
    else
        say_result(call, result, emulator);
    return result->failure ? EXIT_FAULT : EXIT_DONE;
}

static json_t *rollout_to_json(Arena *arena, const RolloutVerification *rollout) {
    json_t *updated = rollout->updated.count ? json_array() : NULL;
    EACH (id, rollout->updated)
        json_array_append_new(updated, text_to_json(*id));
    json_t *object = verification_to_json(arena, rollout->result);
    json_object_set_new(object, "rollout",
                        json_pack("{sI sI so*}", "waves", (json_int_t)rollout->waves, "steps",
                                  (json_int_t)rollout->steps, "failed_with_new", updated));
    return json_incref(object);
}

static void say_rollout(Invocation *call, const RolloutVerification *rollout) {
    Arena *arena = call->arena;
    if (rollout->updated.count)
        say(call, "In mid-rollout, with only these switches new: %s.",
            listed(arena, &rollout->updated, MOST_NAMES));
    say_result(call, rollout->result, false);
    if (!rollout->result->failure)
        say_row(
            call, "rollout", "%s of %s",
            counted(arena, (double)rollout->steps, "half-finished state", "half-finished states"),
            counted(arena, (double)rollout->waves, "wave", "waves"));
}

ExitStatus run_rollout_comparison(Invocation *call, const char *old_folder) {
    const Job *job = read_job_of_bundle(call);
    VerifyOptions options = {0};
    RolloutVerification rollout;
    if (!job || !read_capture(call, &options) ||
        !verify_rollout(call->arena, job, &(Files){.folder = old_folder},
                        &(Files){.folder = call->second_operand}, &options, &rollout,
                        call->diagnostics))
        return failure_status(call);
    if (option_value(call, OPTION_JSON))
        say_json(call, rollout_to_json(call->arena, &rollout));
    else
        say_rollout(call, &rollout);
    return rollout.result->failure ? EXIT_FAULT : EXIT_DONE;
}
