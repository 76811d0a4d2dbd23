#include "verify/explain.h"

#include "verify/frames.h"

enum { MOST_BYTES = 128, BYTES_PER_LINE = 32, MOST_VISITS = 40 };

// Marked code may run on any switch. Unmarked code must do the same on each.
static bool have_same_subject(const Note *a, const Note *b) {
    bool is_marked = a->owner >= 0;
    return a->is_lookup == b->is_lookup && is_marked == (b->owner >= 0) &&
           (is_marked || a->visit == b->visit) && string_equal(a->name, b->name);
}

static bool have_same_result(const Note *a, const Note *b) {
    if (a->is_lookup)
        return string_equal(a->entry, b->entry);
    return a->value.bits == b->value.bits &&
           memcmp(a->value.bytes, b->value.bytes, (a->value.bits + 7) / 8) == 0;
}

const Note *notes_find(const Journey *journey, const Note *wanted, const bool *taken,
                       size_t *from) {
    for (size_t tried = 0; tried < journey->notes.count; tried++) {
        size_t index = (*from + tried) % journey->notes.count;
        const Note *note = &journey->notes.at[index];
        if (!(taken && taken[index]) && have_same_subject(note, wanted) &&
            have_same_result(note, wanted)) {
            *from = index + 1;
            return note;
        }
    }
    return NULL;
}

const Note *notes_find_subject(const Journey *journey, const Note *wanted, const bool *taken) {
    for (size_t i = 0; i < journey->notes.count; i++)
        if (!(taken && taken[i]) && have_same_subject(&journey->notes.at[i], wanted))
            return &journey->notes.at[i];
    return NULL;
}

typedef struct {
    Lab *lab;
    Arena *arena;
    const Journey *reference, *bundle;
    const Note *wrong, *right; // the bundle's first wrong note, and the reference's in its place
} Explainer;

#define ADD_LINE(explainer, ...)                                                                   \
    PUSH((explainer)->arena, &(explainer)->lab->result.details,                                    \
         string_format((explainer)->arena, __VA_ARGS__))

// The reference's value for a carried one: the last that a segment has left in the variable, as
// far as the bundle has come. NULL if that is the same, or if no segment has written it.
static const Note *contradict_load(const Journey *reference, const Note *load, const bool *taken) {
    const Note *latest = NULL;
    for (size_t i = 0; i < reference->notes.count; i++) {
        const Note *note = &reference->notes.at[i];
        if (note->visit || note->is_lookup || !string_equal(note->name, load->name))
            continue;
        if (have_same_result(note, load))
            return NULL;
        if (taken[i] && note->owner >= 0)
            latest = note;
    }
    return latest;
}

static void find_wrong_note(Explainer *explainer) {
    const Journey *reference = explainer->reference;
    bool *taken = NEW_ARRAY(explainer->arena, bool, reference->notes.count);
    size_t from = 0;
    EACH (note, explainer->bundle->notes) {
        if (!note->is_load && notes_find(reference, note, taken, &from)) {
            taken[from - 1] = true;
            continue;
        }
        explainer->right = note->is_load ? contradict_load(reference, note, taken)
                                         : notes_find_subject(reference, note, taken);
        if (explainer->right || (!note->is_load && note->visit < (int)reference->visits.count)) {
            explainer->wrong = note;
            return;
        }
    }
}

static const char *result_of(const Explainer *explainer, const Note *note) {
    if (note->is_lookup)
        return string_format(explainer->arena, "matches %s", note->entry);
    Text text = {.arena = explainer->arena};
    text_append(&text, "is 0x");
    for (int i = 0; i < (note->value.bits + 7) / 8; i++)
        text_printf(&text, "%02x", note->value.bytes[i]);
    return text_string(&text);
}

static void show_wrong_note(const Explainer *explainer) {
    const Note *wrong = explainer->wrong, *right = explainer->right;
    ADD_LINE(explainer, "    first wrong value: %s %s, at %s", wrong->name,
             result_of(explainer, wrong), place_name(explainer->arena, wrong->place));
    if (right)
        ADD_LINE(explainer, "    in the original it %s, at %s", result_of(explainer, right),
                 place_name(explainer->arena, right->place));
    else
        ADD_LINE(explainer, "    the original does not do that for this packet");
}

static void show_bytes(const Explainer *explainer, P4Packet frame) {
    size_t shown = MIN(frame.length, MOST_BYTES);
    for (size_t start = 0; start < shown; start += BYTES_PER_LINE) {
        Text line = {.arena = explainer->arena};
        for (size_t i = start; i < MIN(shown, start + BYTES_PER_LINE); i++)
            text_printf(&line, "%s%02x", i % 2 ? "" : " ", frame.bytes[i]);
        ADD_LINE(explainer, " %s%s", text_string(&line),
                 start + BYTES_PER_LINE >= shown && shown < frame.length ? " ..." : "");
    }
}

static void show_visit(const Explainer *explainer, Side side, const Visit *visit) {
    const Lab *lab = explainer->lab;
    Text line = {.arena = explainer->arena};
    text_printf(&line, "  %s", lab_name(lab, visit->node));
    if (side == BUNDLE)
        text_printf(&line, " (%s)", lab->setup_of[visit->node]->images[side]->outline->name);
    text_printf(&line, ": in on port %d", visit->in.port);
    EACH_BIT (index, visit->ran)
        text_printf(&line, ", segment %d", lab->network->segments->at[index].id);
    EACH (frame, visit->out)
        text_printf(&line, ", %zu bytes out on port %d", frame->length, frame->port);
    ADD_LINE(explainer, "%s%s", text_string(&line), visit->out.count ? "" : ", dropped");
}

static void show_journey(const Explainer *explainer, Side side, const Journey *journey) {
    for (int index = 0; index < MIN((int)journey->visits.count, MOST_VISITS); index++) {
        show_visit(explainer, side, &journey->visits.at[index]);
        if (side == BUNDLE && explainer->wrong && explainer->wrong->visit == index)
            show_wrong_note(explainer);
    }
}

static void show_frames(const Explainer *explainer) {
    if (!explainer->reference->deliveries.count || !explainer->bundle->deliveries.count)
        return;
    P4Packet expected = explainer->reference->deliveries.at[0].frame;
    P4Packet actual = explainer->bundle->deliveries.at[0].frame;
    if (frames_equal(expected, actual))
        return;
    size_t same = 0;
    while (same < MIN(expected.length, actual.length) && expected.bytes[same] == actual.bytes[same])
        same++;
    ADD_LINE(explainer, "Expected:");
    show_bytes(explainer, expected);
    ADD_LINE(explainer, "Delivered, different from offset %zu%s:", same,
             frame_has_service_type(actual) ? " and still under p4span's header" : "");
    show_bytes(explainer, actual);
}

void explain_failure(Lab *lab, const Departure *departure, const Journey journeys[SIDES]) {
    Explainer explainer = {lab, lab->arena, &journeys[REFERENCE], &journeys[BUNDLE], NULL, NULL};
    if (explainer.reference->visits.count)
        find_wrong_note(&explainer);
    const Course *course = departure->course;
    ADD_LINE(&explainer, "Packet of %zu bytes, %s %s:", departure->packet.length,
             course->last_port == UNSTEERED ? "forwarded from" : "steered along",
             lab_path_name(lab, &course->nodes));
    show_bytes(&explainer, departure->packet);
    EACH (preset, lab->presets)
        ADD_LINE(&explainer, "  with %s set to give %llu%s", preset->name,
                 (unsigned long long)preset->value, preset->word ? " in a later field" : "");
    ADD_LINE(&explainer, "In the bundle:");
    show_journey(&explainer, BUNDLE, explainer.bundle);
    if (explainer.reference->visits.count) {
        ADD_LINE(&explainer, "Under the original program:");
        show_journey(&explainer, REFERENCE, explainer.reference);
    }
    show_frames(&explainer);
}
