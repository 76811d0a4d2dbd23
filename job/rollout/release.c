#include "job/rollout/release.h"

#include <inttypes.h>
#include <stdlib.h>

#include "job/to_json.h"

#define VERSION_KEY "header_version"
#define REQUIRED_KEY "dropped_unless_finished"
#define DIGESTS_KEY "digests"

// What every header had while plans did not state a version.
enum { UNSTATED_VERSION = 1 };

static json_t *digest_to_json(Digest digest) {
    return json_sprintf("%016" PRIx64, digest);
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

static json_t *switch_digests(const Topology *topology, const Generated *generated) {
    json_t *object = json_object();
    EACH (node, topology->nodes) {
        const SwitchCode *code = &generated->switches[node - topology->nodes.at];
        if (!code->entries)
            continue;
        json_t *id = text_to_json(node->id);
        json_object_set_new(object, json_string_value(id),
                            json_pack("{si so}", "program", code->program, "entries",
                                      digest_to_json(digest_text(0, code->entries))));
        json_decref(id);
    }
    return object;
}

void release_record(Outcome *outcome, Bits required) {
    const Job *job = outcome->job;
    const Generated *generated = outcome->generated;
    json_t *segments = json_array();
    for (size_t index = 0; index < job->segments.count; index++)
        json_array_append_new(segments, digest_to_json(generated->segment_digests[index]));
    json_object_set_new(outcome->members, VERSION_KEY, json_integer(generated->version));
    json_object_set_new(outcome->members, REQUIRED_KEY,
                        segment_ids_to_json(&job->segments, required));
    json_object_set_new(outcome->members, DIGESTS_KEY,
                        json_pack("{so so so so so so}", "form", digest_to_json(generated->form),
                                  "source", digest_to_json(generated->source), "unmarked",
                                  digest_to_json(generated->unmarked), "segments", segments,
                                  "programs", program_digests(generated), "switches",
                                  switch_digests(job->topology, generated)));
}

static Bits read_segment_ids(const Segments *segments, const json_t *ids) {
    Bits set = 0;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        int index = segments_find(segments, (int)json_number_value(json_array_get(ids, i)));
        set |= index < 0 ? 0 : bit(index);
    }
    return set;
}

Bits plan_required_segments(const json_t *plan, const Segments *segments) {
    const json_t *required = json_object_get(plan, REQUIRED_KEY);
    if (required)
        return read_segment_ids(segments, required);
    const char *choice = json_string_value(json_object_get(plan, "unfinished"));
    bool drops = choice && string_equal(choice, unfinished_name(UNFINISHED_DROP));
    return drops ? bits_below((int)segments->count) : 0;
}

static void read_program(Release *release, const json_t *program) {
    const StoredPlan *plan = release->plan;
    double id = json_number_value(json_object_get(program, "id"));
    if (id < 1 || id > MAX_PROGRAMS)
        return;
    int index = (int)id - 1;
    release->program_segments[index] =
        read_segment_ids(&plan->segments, json_object_get(program, "segments"));
    const json_t *ingress = json_object_get(program, "ingress");
    for (size_t i = 0; i < json_array_size(ingress); i++) {
        const char *name = json_string_value(json_array_get(ingress, i));
        const StoredSwitch *stored = name ? stored_switch(plan, name) : NULL;
        if (stored)
            release->admits[stored - plan->switches.at] |= 1 << index;
    }
}

static void read_programs(Release *release) {
    const StoredPlan *plan = release->plan;
    const json_t *programs = json_object_get(plan->document->root, "programs");
    for (size_t i = 0; i < json_array_size(programs); i++)
        read_program(release, json_array_get(programs, i));
    if (programs)
        return;
    release->program_segments[0] = bits_below((int)plan->segments.count);
    EACH (stored, plan->switches)
        release->admits[stored - plan->switches.at] = stored->is_ingress;
}

const Release *release_read(Arena *arena, const StoredPlan *plan) {
    const json_t *root = plan->document->root;
    Release *release = NEW(arena, Release);
    *release = (Release){.plan = plan, .admits = NEW_ARRAY(arena, int, plan->switches.count)};
    read_programs(release);
    if (!plan->has_code)
        return release;
    release->digests = json_object_get(root, DIGESTS_KEY);
    double version = json_number_value(json_object_get(root, VERSION_KEY));
    const char *form = json_string_value(json_object_get(release->digests, "form"));
    bool is_stated = version >= 1 && version <= UINT8_MAX;
    release->version = is_stated ? (int)version : UNSTATED_VERSION;
    release->form = is_stated && form ? strtoull(form, NULL, 16) : 0;
    release->required = plan_required_segments(root, &plan->segments);
    return release;
}

// json_equal is false where either is missing.
static bool have_equal(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static const json_t *digests_of_switch(const Release *release, const char *id) {
    return json_object_get(json_object_get(release->digests, "switches"), id);
}

static const json_t *digests_of_program(const Release *release, const char *id) {
    const json_t *index = json_object_get(digests_of_switch(release, id), "program");
    const json_t *programs = json_object_get(release->digests, "programs");
    double at = json_is_number(index) ? json_number_value(index) : -1;
    return at >= 0 && at < (double)json_array_size(programs) ? json_array_get(programs, (size_t)at)
                                                             : NULL;
}

json_t *release_registers(const Release *release, const char *id) {
    json_t *registers = json_object_get(digests_of_program(release, id), "registers");
    return json_is_array(registers) ? registers : NULL;
}

bool release_has_program(const Release *release, const StoredSwitch *stored) {
    return !release->plan->has_code || stored->program || digests_of_switch(release, stored->id);
}

int release_admits(const Release *release, const StoredSwitch *stored) {
    return release->admits[stored - release->plan->switches.at];
}

Bits release_waived(const Release *release, int admits) {
    Bits waived = 0;
    for (int index = 0; index < MAX_PROGRAMS; index++)
        waived |= bits_has(admits, index) ? 0 : release->program_segments[index];
    return waived;
}

static bool bitmaps_agree(const Release *old, const Release *new) {
    const Segments *ours = &old->plan->segments, *theirs = &new->plan->segments;
    if (ours->count != theirs->count ||
        memcmp(old->program_segments, new->program_segments, sizeof old->program_segments) != 0)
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
           (old->version == new->version &&have_equal(old->digests, new->digests, "form") &&
            fields_agree(&old->plan->header, &new->plan->header));
}

bool releases_share_source(const Release *old, const Release *new) {
    return have_equal(old->digests, new->digests, "source");
}

Bits releases_edited(const Release *old, const Release *new) {
    const json_t *before = json_object_get(old->digests, "segments");
    const json_t *after = json_object_get(new->digests, "segments");
    Bits edited = 0;
    for (int index = 0; new->plan->has_code &&index < (int)new->plan->segments.count; index++) {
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
                       release_admits(old, before) == release_admits(new, after);
        return is_same ? CHANGE_NONE : CHANGE_RELOAD;
    }
    if (!release_has_program(old, before) && !release_has_program(new, after))
        return CHANGE_NONE;
    // One that has left stays in the plan, without a program, for its neighbours' ports.
    if (!release_has_program(new, after))
        return CHANGE_REMOVED;
    if (!have_equal(digests_of_program(old, id), digests_of_program(new, id), "digest"))
        return CHANGE_RELOAD;
    return have_equal(digests_of_switch(old, id), digests_of_switch(new, id), "entries")
               ? CHANGE_NONE
               : CHANGE_ENTRIES;
}
