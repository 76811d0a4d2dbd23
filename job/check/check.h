// Whether a deployed plan is still valid for a job as it stands today, and after single failures.
#pragma once

#include "job/job.h"
#include "planner/audit.h"

typedef struct {
    Strings down; // links as "A:B", and switches
    bool tries_links, tries_switches;
} CheckOptions;

// What is wrong with the deployment, whatever paths the traffic takes.
typedef struct {
    const char *kind;   // as docs/operating.md lists them
    const char *at;     // a switch's id, or NULL
    const char *detail; // a sentence without its full stop
} Flaw;

typedef VEC(Flaw) Flaws;

typedef struct {
    Failure failure;
    Findings findings;
    bool meets_router; // it sends the header to one that cannot pass it on
} FailureEffect;

static inline bool effect_is_harmful(const FailureEffect *effect) {
    return effect->meets_router || findings_expose(&effect->findings);
}

typedef struct {
    const Job *job;
    const Topology *topology; // without what is down
    FailureList down;         // in the job's topology
    Flaws flaws;
    Findings findings;
    size_t links_tried, switches_tried;
    VEC(FailureEffect) effects; // of the failures that have any
    size_t exposing_failures;
} Check;

// Also tries the failures that the job's "survive" speaks of.
MUST_CHECK const Check *check_run(Arena *arena, const Job *job, const StoredPlan *plan,
                                  const CheckOptions *asked, Diagnostics *diagnostics);
// Sets what the options try from "link", "switch" or "all". Returns false for any other word.
MUST_CHECK bool check_choose_failures(CheckOptions *options, const char *word);

static inline bool check_is_valid(const Check *check) {
    return !check->flaws.count && !findings_expose(&check->findings);
}

// Returns a new reference.
json_t *check_to_json(const Check *check);
