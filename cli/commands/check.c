#include "job/check/check.h"

#include "cli/inputs.h"
#include "topologies/names.h"

enum { DOWN, FAILURES, ONLY, JSON };
enum { MOST_LINES = 20, MOST_IN_A_LINE = 3 };

static const char *const FAULT_PHRASES[] = {
    [PAIR_UNFINISHED] = "exposed, with segments unfinished",
    [PAIR_LATE] = "finished only after \"max_hops\"",
    [PAIR_SPLIT_STATE] = "split between copies of per-pair state",
    [PAIR_UNROUTED] = "left without a route",
};

static const char *pair_phrase(Invocation *call, const Check *check, const FaultyPair *faulty,
                               bool shows_path) {
    Text text = {.arena = call->arena};
    text_append(&text, pair_name(call->arena, check->topology, faulty->pair.from, faulty->pair.to));
    for (size_t i = 1; shows_path && i + 1 < faulty->path.count; i++)
        text_printf(&text, "%s%s", i == 1 ? " by way of " : ", ",
                    switch_name(call->arena, check->topology, faulty->path.at[i]));
    if (check->job->programs.count > 1)
        text_printf(&text, " (%s)", check->job->programs.at[faulty->program].name);
    return text_string(&text);
}

static void say_rest(Invocation *call, size_t count) {
    if (count > MOST_LINES)
        say(call, "  and %s", counted(call->arena, (double)(count - MOST_LINES), "more", "more"));
}

static void say_today(Invocation *call, const Check *check) {
    say(call, "The plan is %s.", check_is_valid(check) ? "valid" : "not valid");
    for (size_t i = 0; i < MIN(check->flaws.count, MOST_LINES); i++)
        say_row(call, check->flaws.at[i].kind, "%s", check->flaws.at[i].detail);
    say_rest(call, check->flaws.count);
    for (int fault = 0; fault < PAIR_FAULT_COUNT; fault++) {
        size_t count = check->findings.counts[fault];
        if (count)
            say(call, "%s %s:", counted(call->arena, (double)count, "pair is", "pairs are"),
                FAULT_PHRASES[fault]);
        for (size_t i = 0; i < MIN(count, MOST_LINES); i++)
            say(call, "  %s", pair_phrase(call, check, &check->findings.listed[fault].at[i], true));
        say_rest(call, count);
    }
}

static void say_effect(Invocation *call, const Check *check, const FailureEffect *effect) {
    const char *label = failure_name(call->arena, check->topology, effect->failure);
    if (effect->meets_router)
        say_row(call, label, "traffic crosses a router that cannot pass the header on");
    for (int fault = 0; fault < PAIR_FAULT_COUNT; fault++) {
        size_t count = effect->findings.counts[fault];
        Strings pairs = {0};
        for (size_t i = 0; i < MIN(count, MOST_IN_A_LINE); i++)
            PUSH(call->arena, &pairs,
                 pair_phrase(call, check, &effect->findings.listed[fault].at[i], false));
        if (!count)
            continue;
        say_row(call, label, "%s %s: %s%s", counted(call->arena, (double)count, "pair", "pairs"),
                FAULT_PHRASES[fault], listed(call->arena, &pairs, MOST_IN_A_LINE),
                count > MOST_IN_A_LINE ? ", ..." : "");
        label = "";
    }
}

static void say_effects(Invocation *call, const Check *check, bool of_exposing) {
    size_t count = 0;
    EACH (effect, check->effects)
        if (effect_is_harmful(effect) == of_exposing && count++ < MOST_LINES)
            say_effect(call, check, effect);
    say_rest(call, count);
}

static void say_failures(Invocation *call, const Check *check) {
    Arena *arena = call->arena;
    size_t exposing = check->exposing_failures, cutting = check->effects.count - exposing;
    say_blank_line(call);
    say(call, "Tried the failure of each of %s and %s.",
        counted(arena, (double)check->links_tried, "link", "links"),
        counted(arena, (double)check->switches_tried, "switch", "switches"));
    if (exposing)
        say(call, "The plan does not survive %s:",
            counted(arena, (double)exposing, "failure", "failures"));
    else
        say(call, "None exposes a%s pair.", check_is_valid(check) ? "" : " further");
    say_effects(call, check, true);
    if (cutting)
        say(call, "%s routes, which no plan can help:",
            counted(arena, (double)cutting, "failure only cuts", "failures only cut"));
    say_effects(call, check, false);
}

static const Check *read_and_check(Invocation *call, const CheckOptions *options) {
    const StoredPlan *plan = read_named_plan(call, call->second_operand);
    const Job *job = plan ? read_operand_as_job(call, plan) : NULL;
    return job ? check_run(call->arena, job, plan, options, call->diagnostics) : NULL;
}

static ExitStatus run_check(Invocation *call) {
    CheckOptions options = {.down = call->values[DOWN]};
    const char *only = option_value(call, ONLY);
    bool tries_failures = only || option_value(call, FAILURES);
    if (tries_failures && !check_choose_failures(&options, only ? only : "all")) {
        report_error(call->diagnostics, (Place){0}, "--only takes link or switch, not '%s'", only);
        return EXIT_BAD_INPUT;
    }
    call->arena = json_scratch_create(call->arena); // parsing is most of a check's time
    const Check *check = read_and_check(call, &options);
    if (!check)
        return failure_status(call);
    if (option_value(call, JSON)) {
        say_json(call, check_to_json(check));
    } else {
        say_today(call, check);
        if (check->links_tried || check->switches_tried || tries_failures)
            say_failures(call, check);
    }
    return check_is_valid(check) && !check->exposing_failures ? EXIT_DONE : EXIT_FAULT;
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operand = "JOB.json",
    .second_operand = "PLAN.json",
    .usage = "[--down A:B]... [--failures [--only KIND]] [--json]",
    .summary = "Say whether a deployed plan is still valid, and after failures.",
    .details = "Checks the plan against the job as it is today: its paths, capacities, code and\n"
               "entries. Names the pairs that are exposed and the switches at fault. Exits 1 if\n"
               "the plan is not valid, or with --failures if one of those exposes a pair. A pair\n"
               "that only loses its route is listed, and does not count against the plan.",
    .example = "p4span check examples/classifier/job.json bundle/plan.json --failures",
    .options = {[DOWN] = {"down", 0, "A:B", "a link that is down, or a switch; repeatable"},
                [FAILURES] = {"failures", 0, NULL, "also try each single link and switch failure"},
                [ONLY] = {"only", 0, "KIND", "try only 'link' or only 'switch' failures"},
                [JSON] = {"json", 0, NULL, "print the result as JSON"}},
    .run = run_check,
};
