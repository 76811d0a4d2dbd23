// What a plan puts on its switches, as far as plan.json tells: enough to compare two plans without
// their bundles. Where a plan lacks a digest, what that stands for counts as changed.
#pragma once

#include "job/pipeline.h"

typedef struct {
    const StoredPlan *plan;
    // The rest is unset for a plan without code.
    int version;
    Digest form;
    Bits required; // as in a Deployment
    const json_t *digests;
} Release;

// Adds to the outcome's members what release_read needs of its generated code.
void release_record(Arena *arena, Outcome *outcome, Bits required);
// Adds the digest of one more file of a switch, which plan.json names under `key`.
void release_record_file(const Outcome *outcome, const char *id, const char *key, Digest digest);
// The digest of the file that the plan names under a switch's `key`, or 0.
Digest plan_file_digest(const json_t *plan, const char *id, const char *key);
const Release *release_read(Arena *arena, const StoredPlan *plan);
// The segments without which the plan's switches let no packet reach a host.
Bits plan_required_segments(const json_t *plan, const Segments *segments);

// What the job says that a switch runs, apart from where the segments are.
typedef struct {
    Digest source;     // its P4, marked or not
    Digest entries;    // those for all switches
    Digest forwarding; // and its own
} SwitchInputs;

// By node.
const SwitchInputs *job_switch_inputs(Arena *arena, const Job *job);
// Those that the switch's files were made from.
SwitchInputs release_inputs(const Release *release, const char *id);

typedef enum {
    CHANGE_NONE,
    CHANGE_ENTRIES,
    CHANGE_RELOAD,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_KINDS,
} Change;

// What becomes of a switch that at least one of them has.
Change release_change(const Release *old, const Release *new, const char *id);
// Whether the switches of each read the other's header.
bool releases_share_layout(const Release *old, const Release *new);
// Whether both were made from the same P4, whatever their entries.
bool releases_share_source(const Release *old, const Release *new);
// The new one's segments whose code or entries are not the old one's.
Bits releases_edited(const Release *old, const Release *new);
// Those of them that read the first switch's values, if unmarked code, which makes those, differs
// too.
Bits releases_edited_with_inputs(const Release *old, const Release *new);

bool release_has_program(const Release *release, const StoredSwitch *stored);
// The segments that a switch marks finished if it gives packets that program id.
Bits release_waived(const Release *release, int admits);
// The names of the registers in the switch's program: a list that the plan owns, or NULL.
json_t *release_registers(const Release *release, const char *id);
