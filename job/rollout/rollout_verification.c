#include "job/rollout/rollout_verification.h"

#include "job/bundle.h"
#include "job/rollout/rollout.h"
#include "job/rollout/transition.h"
#include "slicer/cut.h"

// A larger wave is tried with this many random parts of it new.
enum { LARGEST_WAVE_IN_FULL = 4, SAMPLES_OF_A_WAVE = 14 };

#define ADDED_TABLES " p4span_"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Job *job;
    const VerifyOptions *options;
    const Transition *transition;
    const NetworkUnderTest *finished;
    SwitchUnderTest *switches[AGES]; // by node
    bool *is_new;                    // by node
    VEC(Ints) waves;
    size_t sent, delivered;
    RolloutVerification *verification;
} Rehearsal;

static const Release *read_release(const Rehearsal *rehearsal, const Files *bundle) {
    Arena *arena = rehearsal->arena;
    const Source *source = files_read(arena, bundle, PLAN_FILE, (Place){0}, rehearsal->diagnostics);
    const StoredPlan *plan =
        source ? stored_plan_read(arena, source, rehearsal->diagnostics) : NULL;
    return plan ? release_read(arena, plan) : NULL;
}

static bool check_comparable(const Rehearsal *rehearsal, const Release *old, const Release *new) {
    if (releases_share_source(old, new) && !releases_edited(old, new) &&
        old->plan->segments.count == new->plan->segments.count)
        return true;
    return FAIL(rehearsal->diagnostics, (Place){old->plan->document->source, WHOLE_FILE},
                "this plan was made from another program or other entries for its segments, so a "
                "half-finished rollout has no one program to be compared with; verify each bundle "
                "against its own job");
}

static bool read_waves(Rehearsal *rehearsal, const JsonDocument *plan) {
    const Topology *topology = rehearsal->job->topology;
    const json_t *waves = json_object_get(json_object_get(plan->root, ROLLOUT_KEY), "waves");
    if (!json_is_array(waves))
        return FAIL(rehearsal->diagnostics, (Place){plan->source, WHOLE_FILE},
                    "this plan has no \"rollout\": give the job \"previous\", and plan it again");
    bool *is_listed = NEW_ARRAY(rehearsal->arena, bool, topology->nodes.count);
    for (size_t i = 0; i < json_array_size(waves); i++) {
        const json_t *wave = json_array_get(waves, i);
        PUSH(rehearsal->arena, &rehearsal->waves, (Ints){0});
        for (size_t j = 0; j < json_array_size(wave); j++) {
            const char *id = json_string_value(json_array_get(wave, j));
            int node = id ? map_get_name(&topology->node_by_id, id) : -1;
            if (node < 0 || is_listed[node])
                return FAIL(rehearsal->diagnostics, json_place(plan, json_array_get(wave, j)),
                            "the waves list switches of the job, each once");
            is_listed[node] = true;
            PUSH(rehearsal->arena, &LAST(rehearsal->waves), node);
        }
    }
    for (size_t node = 0; node < topology->nodes.count; node++)
        if (rehearsal->transition->changes[node] != CHANGE_NONE && !is_listed[node])
            return FAIL(rehearsal->diagnostics, json_key_place(plan, plan->root, ROLLOUT_KEY),
                        "'%s' changes but is in no wave, so this rollout starts from another plan",
                        topology->nodes.at[node].id);
    return true;
}

static bool is_roaming(const Software *software, const P4Decl *target) {
    EACH (decl, software->slicing->cut->roaming)
        if (*decl == target)
            return true;
    return false;
}

// The reference's switch forwards as the old one does: it has the entries of the segments that
// roam, and the rest of the old switch's own.
static bool read_old_entries(const Rehearsal *rehearsal, const Software *software,
                             SwitchUnderTest *old) {
    Arena *arena = rehearsal->arena;
    Text text = {.arena = arena};
    for (const char *at = old->commands->text; *at;) {
        size_t length = strcspn(at, "\n");
        if (strncmp(at + strcspn(at, " \n"), ADDED_TABLES, strlen(ADDED_TABLES)) != 0)
            text_append_bytes(&text, at, length);
        text_append(&text, "\n");
        at += length + (at[length] == '\n');
    }
    P4Commands all = {0}, *entries = NEW(arena, P4Commands), *own = NEW(arena, P4Commands);
    if (!p4_read_commands(
            arena, old->original,
            source_create(arena, old->commands->name, text_string(&text), text.length), &all,
            rehearsal->diagnostics))
        return false;
    EACH (command, software->entries)
        if (is_roaming(software, command->target))
            PUSH(arena, entries, *command);
    EACH (command, all)
        if (!is_roaming(software, command->target))
            PUSH(arena, own, *command);
    old->entries = entries;
    old->forwarding = own;
    return true;
}

// A switch that had no program is taken as new from the start, since no path through it is owed.
static bool read_old_switch(Rehearsal *rehearsal, BundleReader *reader, int node) {
    const Transition *transition = rehearsal->transition;
    const Release *release = transition->releases[AGE_OLD];
    const Role *role = &transition->roles[AGE_OLD][node];
    SwitchUnderTest *new = &rehearsal->switches[AGE_NEW][node];
    new->past = digest_set(digest_number(role->admits, role->is_absent), role->held);
    new->past += transition->new_ports[node].count ? 1 + node : 0;
    SwitchUnderTest *old = &rehearsal->switches[AGE_OLD][node];
    *old = *new;
    if (transition->changes[node] == CHANGE_NONE || !new->original || role->is_absent ||
        role->is_passive)
        return true;
    old->waived = role->admits ? release_waived(release, role->admits) : 0;
    old->required = release->required;
    return bundle_read_switch(reader, rehearsal->job->topology->nodes.at[node].id, old) &&
           read_old_entries(rehearsal, rehearsal->job->software[node], old);
}

// Whether the old plan serves the path. Its switches take a new link's ports for hosts'.
static bool is_owed(const void *context, int program_id, const Ints *path) {
    const Transition *transition = context;
    Probe probe = {0};
    EACH (node, *path) {
        if (transition->roles[AGE_OLD][*node].is_passive ||
            (node > path->at && transition_links(transition, node[-1], *node) != bit(LINK_KNOWN)))
            return false;
        probe = probe_hop(transition, program_id, probe, (Hop){*node, LINK_KNOWN}, AGE_OLD);
    }
    return probe_leave(transition, program_id, probe) == FATE_SERVED;
}

// Returns false if the step fails, or cannot be run.
static bool verify_step(Rehearsal *rehearsal) {
    const Topology *topology = rehearsal->job->topology;
    RolloutVerification *verification = rehearsal->verification;
    Arena *scratch = arena_child(rehearsal->arena);
    SwitchUnderTest *switches = NEW_ARRAY(scratch, SwitchUnderTest, topology->nodes.count);
    for (size_t node = 0; node < topology->nodes.count; node++)
        switches[node] = rehearsal->switches[rehearsal->is_new[node]][node];
    NetworkUnderTest network = *rehearsal->finished;
    network.switches = switches;
    network.is_owed = is_owed;
    network.context = rehearsal->transition;
    network.header_bytes =
        MAX(network.header_bytes, rehearsal->transition->releases[AGE_OLD]->plan->header.bytes);
    const Verification *result =
        verify_network(scratch, &network, rehearsal->options, rehearsal->diagnostics);
    verification->steps++;
    if (!result || result->failure) {
        verification->result = result;
        for (size_t node = 0; node < topology->nodes.count; node++)
            if (rehearsal->is_new[node])
                PUSH(rehearsal->arena, &verification->updated, topology->nodes.at[node].id);
        return false;
    }
    rehearsal->sent += result->sent;
    rehearsal->delivered += result->delivered;
    arena_destroy(scratch);
    return true;
}

static bool verify_wave(Rehearsal *rehearsal, const Ints *wave) {
    bool is_small = wave->count <= LARGEST_WAVE_IN_FULL;
    int parts = is_small ? (1 << wave->count) - 2 : SAMPLES_OF_A_WAVE;
    Random random = {wave->count};
    for (int part = 1; part <= parts; part++) {
        for (size_t i = 0; i < wave->count; i++)
            rehearsal->is_new[wave->at[i]] =
                is_small ? part >> i & 1 : random_below(&random, parts + 1) < part;
        if (!verify_step(rehearsal))
            return false;
    }
    EACH (node, *wave)
        rehearsal->is_new[*node] = true;
    return wave == &LAST(rehearsal->waves) || verify_step(rehearsal);
}

static bool prepare(Rehearsal *rehearsal, const Files *old_bundle, const Files *new_bundle) {
    Arena *arena = rehearsal->arena;
    const Job *job = rehearsal->job;
    size_t count = job->topology->nodes.count;
    rehearsal->finished = verification_prepare(arena, job, new_bundle, rehearsal->diagnostics);
    const Release *new = rehearsal->finished ? read_release(rehearsal, new_bundle) : NULL;
    const Release *old = new ? read_release(rehearsal, old_bundle) : NULL;
    if (!old || !check_comparable(rehearsal, old, new))
        return false;
    rehearsal->transition = transition_create(arena, job, NULL, old, new);
    rehearsal->is_new = NEW_ARRAY(arena, bool, count);
    rehearsal->switches[AGE_OLD] = NEW_ARRAY(arena, SwitchUnderTest, count);
    rehearsal->switches[AGE_NEW] =
        arena_copy(arena, rehearsal->finished->switches, count * sizeof(SwitchUnderTest));
    if (!read_waves(rehearsal, new->plan->document))
        return false;
    BundleReader reader = {.arena = arena,
                           .diagnostics = rehearsal->diagnostics,
                           .files = old_bundle,
                           .plan = old->plan->document};
    for (int node = 0; node < (int)count; node++)
        if (!read_old_switch(rehearsal, &reader, node))
            return false;
    return true;
}

bool verify_rollout(Arena *arena, const Job *job, const Files *old_bundle, const Files *new_bundle,
                    const VerifyOptions *options, RolloutVerification *verification,
                    Diagnostics *diagnostics) {
    Rehearsal rehearsal = {.arena = arena,
                           .diagnostics = diagnostics,
                           .job = job,
                           .options = options,
                           .verification = verification};
    if (!prepare(&rehearsal, old_bundle, new_bundle))
        return false;
    *verification = (RolloutVerification){
        .result = verify_network(arena, rehearsal.finished, options, diagnostics),
        .waves = rehearsal.waves.count};
    if (!verification->result || verification->result->failure)
        return verification->result;
    EACH (wave, rehearsal.waves)
        if (!verify_wave(&rehearsal, wave))
            return verification->result;
    Verification *total = arena_copy(arena, verification->result, sizeof(Verification));
    total->sent += rehearsal.sent;
    total->delivered += rehearsal.delivered;
    verification->result = total;
    return true;
}
