// Random programs, cuts and networks: every bundle must behave as the program does.
//
//   equivalence_random [COUNT [FIRST_SEED]]        checks with the interpreter
//   equivalence_random bmv2 [COUNT [FIRST_SEED]]   checks on real switches
//   equivalence_random show SEED                   prints that seed's job
#include <stdio.h>
#include <stdlib.h>

#include "job/pipeline.h"
#include "job/verification.h"
#include "tests/equivalence/random_job.h"
#include "tests/support/test.h"
#include "verify/bmv2/bmv2.h"

static long count = 150, first_seed = 1;
static bool uses_bmv2;

typedef struct {
    long split, untested, wrong;
    size_t delivered;
} Tally;

// Real switches are v1model and cannot be steered.
static const char *job_for(Arena *arena, long seed) {
    return random_job(arena, (uint64_t)seed,
                      uses_bmv2 || seed % 3 ? ARCHITECTURE_V1MODEL : ARCHITECTURE_TNA,
                      uses_bmv2 || seed % 4);
}

static const Verification *plan_and_verify(Arena *arena, long seed, Tally *tally,
                                           Diagnostics *diagnostics) {
    const char *text = job_for(arena, seed);
    JobRequest request = {.source = source_create(arena, "job.json", text, strlen(text)),
                          .started = clock_seconds()};
    const Outcome *outcome = job_run(arena, &request, diagnostics);
    VerifyOptions options = {.emulator = uses_bmv2 ? bmv2_create(arena, NULL, diagnostics) : NULL};
    if (diagnostics->error || !outcome->generated)
        return NULL;
    tally->split += outcome->plan->switches_used > 1;
    return verify_bundle(arena, outcome->job, &outcome->bundle, &options, diagnostics);
}

static void check_seed(Arena *arena, long seed, Tally *tally) {
    Diagnostics *diagnostics = diagnostics_create(arena);
    const Verification *verification = plan_and_verify(arena, seed, tally, diagnostics);
    if (verification) {
        tally->delivered += verification->delivered;
        tally->untested += verification->verdict == VERDICT_UNTESTED;
        if (verification->verdict != VERDICT_WRONG)
            return;
        verification_report(verification, diagnostics);
    }
    tally->wrong++;
    printf("seed %ld: %s\n", seed,
           diagnostics->error ? diagnostic_render(arena, diagnostics->error) : "no plan");
}

TEST(bundles_behave_as_their_programs) {
    Tally tally = {0};
    for (long seed = first_seed; seed < first_seed + count; seed++) {
        Arena *arena = arena_child(test_arena);
        check_seed(arena, seed, &tally);
        arena_destroy(arena);
    }
    printf("%ld jobs, %ld on several switches, %ld with a segment that no packet reached, %zu "
           "packets delivered, %ld wrong\n",
           count, tally.split, tally.untested, tally.delivered, tally.wrong);
    assert_int_equal(tally.wrong, 0);
    assert_true(tally.split >= count / 2 && tally.untested <= count / 2);
}

int main(int argc, char **argv) {
    if (argc == 3 && string_equal(argv[1], "show")) {
        test_set_up(NULL);
        puts(job_for(test_arena, strtol(argv[2], NULL, 10)));
        return test_tear_down(NULL);
    }
    uses_bmv2 = argc > 1 && string_equal(argv[1], "bmv2");
    count = argc > 1 + uses_bmv2 ? strtol(argv[1 + uses_bmv2], NULL, 10) : count;
    first_seed = argc > 2 + uses_bmv2 ? strtol(argv[2 + uses_bmv2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {CASE(bundles_behave_as_their_programs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
