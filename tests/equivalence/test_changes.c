// Random programs that are shared between two sets of packets, or planned again.
//
//   equivalence_changes [COUNT [FIRST_SEED]]
#include <stdio.h>
#include <stdlib.h>

#include "job/bundle.h"
#include "job/deployment.h"
#include "job/rollout/rollout.h"
#include "job/rollout/rollout_verification.h"
#include "job/to_json.h"
#include "tests/equivalence/random_job.h"
#include "tests/support/test.h"

static long count = 50, first_seed = 1;

static const char *job_for(long seed) {
    return random_job(test_arena, (uint64_t)seed,
                      seed % 3 ? ARCHITECTURE_V1MODEL : ARCHITECTURE_TNA, seed % 2);
}

static const Outcome *plan(const char *text) {
    JobRequest request = {.source = source_create(test_arena, "job.json", text, strlen(text)),
                          .started = clock_seconds()};
    const Outcome *outcome = job_run(test_arena, &request, test_diagnostics);
    assert_succeeds(outcome);
    return outcome;
}

static void assert_not_wrong(const Verification *verification, long seed) {
    assert_succeeds(verification);
    if (verification->verdict != VERDICT_WRONG)
        return;
    verification_report(verification, test_diagnostics);
    fail_msg("seed %ld: %s", seed, diagnostic_render(test_arena, test_diagnostics->error));
}

// The job with the `waived` segments in a second program, which has no traffic.
static const Job *job_waiving(const Job *whole, Bits waived) {
    Job *job = arena_copy(test_arena, whole, sizeof(Job));
    EACH (segment, job->segments) {
        segment->program = bits_has(waived, (int)(segment - job->segments.at));
        segment->after = segments_before(&job->segments, (int)(segment - job->segments.at));
    }
    job->programs.at->segments &= ~waived;
    PUSH(test_arena, &job->programs,
         (JobProgram){
             .name = "other", .id = 5, .segments = waived, .unfinished = UNFINISHED_FORWARD});
    return job;
}

TEST(a_switch_runs_only_the_programs_that_it_is_an_ingress_of) {
    long tried = 0;
    for (long seed = first_seed; seed < first_seed + count; seed++) {
        Outcome outcome = *plan(job_for(seed));
        int segments = (int)outcome.job->segments.count;
        Bits first_half = bits_below(segments / 2);
        outcome.job = job_waiving(outcome.job,
                                  seed % 4 < 2 ? first_half : bits_below(segments) & ~first_half);
        if (!outcome.job->programs.at->segments)
            continue;
        Deployment deployment = job_deployment(test_arena, outcome.job, outcome.plan, 0);
        Diagnostics *refusal = diagnostics_create(test_arena);
        outcome.generated = codegen_generate(test_arena, &deployment, refusal);
        if (!outcome.generated) {
            assert_contains(refusal->error->message, "whose program is not given the same packets");
            continue;
        }
        tried++;
        assert_succeeds(bundle_assemble(test_arena, &outcome, test_diagnostics));
        assert_not_wrong(verify_bundle(test_arena, outcome.job, &outcome.bundle,
                                       &(VerifyOptions){0}, test_diagnostics),
                         seed);
    }
    printf("%ld of %ld programs could be parted\n", tried, count);
    assert_true(tried >= count / 4);
}

// The job again, with a busy switch's room given to the others.
static const char *job_after(const Outcome *old, long seed) {
    Random random = {(uint64_t)seed};
    json_t *job = json_deep_copy(old->job->document->root), *node;
    json_t *nodes = json_object_get(json_object_get(job, "topology"), "nodes");
    size_t emptied = 1 + random_below(&random, (int)json_array_size(nodes) - 1), i;
    while (emptied > 1 && !old->plan->held[emptied])
        emptied--;
    json_array_foreach (nodes, i, node) {
        json_t *stages = json_object_get(json_object_get(node, "capacity"), "stage");
        json_integer_set(stages, i == emptied ? 0
                                              : json_integer_value(stages) +
                                                    (i ? random_below(&random, 3) : 0));
    }
    json_object_set_new(json_object_get(job, "files"), "old.json",
                        json_string(old->bundle.at->bytes));
    json_object_set_new(job, "previous", json_string("old.json"));
    Text text = {.arena = test_arena};
    text_append_json(&text, job, 0);
    return text_string(&text);
}

static Files *files_of(const Outcome *outcome) {
    Files *files = NEW(test_arena, Files);
    EACH (file, outcome->bundle)
        files_supply(test_arena, files, *file);
    return files;
}

TEST(each_step_of_a_safe_rollout_behaves_as_the_program) {
    size_t safe = 0, steps = 0, unsafe = 0, caught = 0;
    for (long seed = first_seed; seed < first_seed + count; seed++) {
        const Outcome *old = plan(job_for(seed)), *new = plan(job_after(old, seed));
        if (!new->generated)
            continue;
        RolloutVerification verification;
        assert_succeeds(verify_rollout(test_arena, new->job, files_of(old), files_of(new),
                                       &(VerifyOptions){0}, &verification, test_diagnostics));
        if (json_object_get(json_object_get(new->members, ROLLOUT_KEY), "reason")) {
            unsafe += verification.result->verdict != VERDICT_UNTESTED;
            caught += verification.updated.count > 0;
            continue;
        }
        assert_not_wrong(verification.result, seed);
        safe++;
        steps += verification.steps;
    }
    printf("%zu safe rollouts with %zu steps; %zu others, of which %zu fail at a step\n", safe,
           steps, unsafe, caught);
    assert_true(steps >= safe / 4 && safe >= (size_t)count / 2);
}

int main(int argc, char **argv) {
    count = argc > 1 ? strtol(argv[1], NULL, 10) : count;
    first_seed = argc > 2 ? strtol(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {
        CASE(a_switch_runs_only_the_programs_that_it_is_an_ingress_of),
        CASE(each_step_of_a_safe_rollout_behaves_as_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
