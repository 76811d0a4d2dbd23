#include "job/rollout/release.h"

#include "job/to_json.h"

#define VERSION_KEY "header_version"
#define REQUIRED_KEY "dropped_unless_finished"
#define DIGESTS_KEY "digests"

static Digest digest_commands(const P4Commands *commands) {
    Digest digest = 0;
    EACH (command, *commands)
        digest = digest_text(digest, command->text);
    return digest;
}

const SwitchInputs *job_switch_inputs(Arena *arena, const Job *job) {
    SwitchInputs *inputs = NEW_ARRAY(arena, SwitchInputs, job->topology->nodes.count);
    const int *firsts = job_first_with_software(arena, job);
    for (int node = 0; node < (int)job->topology->nodes.count; node++) {
        const Software *software = job->software[node];
        if (!software)
            continue;
        int first = firsts[node];
        inputs[node] = first < node
                           ? inputs[first]
                           : (SwitchInputs){digest_program(software->slicing->program),
                                            .entries = digest_commands(&software->entries)};
        inputs[node].forwarding = digest_commands(&job->forwarding[node]);
    }
    return inputs;
}

static json_t *program_digests(const Generated *generated) {
    json_t *list = json_array();
    EACH (program, generated->programs) {
        json_t *registers = json_array();
        EACH (name, program->registers)
            json_array_append_new(registers, text_to_json(*name));
        json_array_append_new(list, json_pack("{so so}", "digest",
                                              digest_to_json(digest_text(0, program->text)),
                                              "registers", registers));
    }
    return list;
}

// What switches share goes to their program's item of `programs`.
static json_t *switch_digests(Arena *arena, const Outcome *outcome, const json_t *programs) {
    const Topology *topology = outcome->job->topology;
    const SwitchInputs *inputs = job_switch_inputs(arena, outcome->job);
    Digest *entries = NEW_ARRAY(arena, Digest, topology->nodes.count);
    json_t *object = json_object();
    for (size_t node = 0; node < topology->nodes.count; node++) {
        const SwitchCode *code = &outcome->generated->switches[node];
        if (!code->entries)
            continue;
        if ((size_t)code->twin == node)
            entries[node] = digest_text(0, code->entries);
        json_t *program = json_array_get(programs, code->program);
        if (!json_object_get(program, "source")) {
            json_object_set_new(program, "source", digest_to_json(inputs[node].source));
            json_object_set_new(program, "entries", digest_to_json(inputs[node].entries));
        }
        json_t *id = text_to_json(topology->nodes.at[node].id);
        Digest forwarding = inputs[node].forwarding;
        json_object_set_new(object, json_string_value(id),
                            json_pack("{si so so*}", "program", code->program, "entries",
                                      digest_to_json(entries[code->twin]), "forwarding",
                                      forwarding ? digest_to_json(forwarding) : NULL));
        json_decref(id);
    }
    return object;
}

void release_record(Arena *arena, Outcome *outcome, Bits required) {
    const Job *job = outcome->job;
    const Generated *generated = outcome->generated;
    json_t *segments = json_array(), *programs = program_digests(generated);
    for (size_t index = 0; index < job->segments.count; index++)
        json_array_append_new(segments, digest_to_json(generated->segment_digests[index]));
    json_object_set_new(outcome->members, VERSION_KEY, json_integer(generated->version));
    json_object_set_new(outcome->members, REQUIRED_KEY,
                        segment_ids_to_json(&job->segments, required));
    json_object_set_new(outcome->members, DIGESTS_KEY,
                        json_pack("{so so so so so so}", "form", digest_to_json(generated->form),
                                  "source", digest_to_json(generated->source), "unmarked",
                                  digest_to_json(generated->unmarked), "segments", segments,
                                  "programs", programs, "switches",
                                  switch_digests(arena, outcome, programs)));
}

Bits plan_required_segments(const json_t *plan, const Segments *segments) {
    const json_t *ids = json_object_get(plan, REQUIRED_KEY);
    Bits set = 0;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        int index = segments_find(segments, (int)json_number_value(json_array_get(ids, i)));
        set |= index < 0 ? 0 : bit(index);
    }
    return set;
}

const Release *release_read(Arena *arena, const StoredPlan *plan) {
    const json_t *root = plan->document->root;
    Release *release = NEW(arena, Release);
    release->plan = plan;
    if (!plan->has_code)
        return release;
    release->digests = json_object_get(root, DIGESTS_KEY);
    double version = json_number_value(json_object_get(root, VERSION_KEY));
    if (version >= 1 && version <= UINT8_MAX) {
        release->version = (int)version;
        release->form = digest_from_json(json_object_get(release->digests, "form"));
    }
    release->required = plan_required_segments(root, &plan->segments);
    return release;
}

// json_equal is false where either is missing.
static bool have_equal(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static json_t *digests_of_switch(const json_t *digests, const char *id) {
    return json_object_get(json_object_get(digests, "switches"), id);
}

static const json_t *digests_of_program(const json_t *digests, const char *id) {
    const json_t *index = json_object_get(digests_of_switch(digests, id), "program");
    const json_t *programs = json_object_get(digests, "programs");
    double at = json_is_number(index) ? json_number_value(index) : -1;
    return at >= 0 && at < (double)json_array_size(programs) ? json_array_get(programs, (size_t)at)
                                                             : NULL;
}

void release_record_file(const Outcome *outcome, const char *id, const char *key, Digest digest) {
    json_object_set_new(digests_of_switch(json_object_get(outcome->members, DIGESTS_KEY), id), key,
                        digest_to_json(digest));
}

Digest plan_file_digest(const json_t *plan, const char *id, const char *key) {
    const json_t *digests = json_object_get(plan, DIGESTS_KEY);
    return digest_from_json(string_equal(key, "program")
                                ? json_object_get(digests_of_program(digests, id), "digest")
                                : json_object_get(digests_of_switch(digests, id), key));
}

SwitchInputs release_inputs(const Release *release, const char *id) {
    const json_t *shared = digests_of_program(release->digests, id);
    return (SwitchInputs){
        digest_from_json(json_object_get(shared, "source")),
        digest_from_json(json_object_get(shared, "entries")),
        digest_from_json(json_object_get(digests_of_switch(release->digests, id), "forwarding"))};
}

json_t *release_registers(const Release *release, const char *id) {
    json_t *registers = json_object_get(digests_of_program(release->digests, id), "registers");
    return json_is_array(registers) ? registers : NULL;
}

bool release_has_program(const Release *release, const StoredSwitch *stored) {
    return !release->plan->has_code || stored->program ||
           digests_of_switch(release->digests, stored->id);
}

Bits release_waived(const Release *release, int admits) {
    Bits waived = 0;
    for (int index = 0; index < MAX_PROGRAMS; index++)
        waived |= bits_has(admits, index) ? 0 : release->plan->program_segments[index];
    return waived;
}

static bool bitmaps_agree(const Release *old, const Release *new) {
    const Segments *ours = &old->plan->segments, *theirs = &new->plan->segments;
    if (ours->count != theirs->count ||
        memcmp(old->plan->program_segments, new->plan->program_segments,
               sizeof old->plan->program_segments) != 0)
        return false;
    for (size_t i = 0; i < ours->count; i++) {
        const Segment *a = &ours->at[i], *b = &theirs->at[i];
        if (a->id != b->id || a->after != b->after || a->first_switch_only != b->first_switch_only)
            return false;
    }
    return true;
}

static bool fields_agree(const StoredHeader *ours, const StoredHeader *theirs) {
    if (ours->metadata_words != theirs->metadata_words ||
        ours->fields.count != theirs->fields.count)
        return false;
    for (size_t i = 0; i < ours->fields.count; i++) {
        const StoredField *a = &ours->fields.at[i], *b = &theirs->fields.at[i];
        if (!string_equal(a->name, b->name) || a->offset != b->offset || a->bits != b->bits)
            return false;
    }
    return true;
}

bool releases_share_layout(const Release *old, const Release *new) {
    if (old->plan->has_code != new->plan->has_code || !bitmaps_agree(old, new))
        return false;
    return !new->plan->has_code ||
           (new->version == old->version &&have_equal(old->digests, new->digests, "form") &&
            fields_agree(&old->plan->header, &new->plan->header));
}

bool releases_share_source(const Release *old, const Release *new) {
    return have_equal(old->digests, new->digests, "source");
}

Bits releases_edited(const Release *old, const Release *new) {
    const json_t *before = json_object_get(old->digests, "segments");
    const json_t *after = json_object_get(new->digests, "segments");
    Bits edited = 0;
    int count = new->plan->has_code ? (int)new->plan->segments.count : 0;
    for (int index = 0; index < count; index++) {
        int was = segments_find(&old->plan->segments, new->plan->segments.at[index].id);
        if (was < 0 || !json_equal(json_array_get(before, was), json_array_get(after, index)))
            edited |= bit(index);
    }
    return edited;
}

Bits releases_edited_with_inputs(const Release *old, const Release *new) {
    Bits readers = 0;
    EACH (field, new->plan->header.fields)
        readers |= field->from_first_switch ? field->readers : 0;
    return have_equal(old->digests, new->digests, "unmarked") ? 0
                                                              : readers & releases_edited(old, new);
}

Change release_change(const Release *old, const Release *new, const char *id) {
    const StoredSwitch *before = stored_switch(old->plan, id),
                       *after = stored_switch(new->plan, id);
    if (!before || !after)
        return before ? CHANGE_REMOVED : CHANGE_ADDED;
    if (!old->plan->has_code && !new->plan->has_code) {
        bool is_same = before->held == after->held && bitmaps_agree(old, new) &&
                       before->admits == after->admits;
        return is_same ? CHANGE_NONE : CHANGE_RELOAD;
    }
    if (!release_has_program(old, before) && !release_has_program(new, after))
        return CHANGE_NONE;
    // One that has left stays in the plan, without a program, for its neighbours' ports.
    if (!release_has_program(new, after))
        return CHANGE_REMOVED;
    if (!have_equal(digests_of_program(old->digests, id), digests_of_program(new->digests, id),
                    "digest"))
        return CHANGE_RELOAD;
    return have_equal(digests_of_switch(old->digests, id), digests_of_switch(new->digests, id),
                      "entries")
               ? CHANGE_NONE
               : CHANGE_ENTRIES;
}
