#include "verify/compare.h"

#include "verify/explain.h"
#include "verify/frames.h"

typedef struct {
    Arena *arena;
    Lab *lab;
    Departure departure;
    Journey journeys[SIDES];
} Trial;

static Trial start_trial(Lab *lab, const Course *course, P4Packet packet) {
    if (lab->emulator && lab->devices.count > lab->emulator->most_switches)
        lab_reset(lab);
    Bits skipped = course->is_admitted ? lab_waived(lab, course->nodes.at[0]) : lab->all_segments;
    return (Trial){.arena = arena_child(lab->arena),
                   .lab = lab,
                   .departure = {course, packet, ++lab->result.sent, skipped}};
}

static bool travel(Trial *trial, Side side) {
    return journey_make(trial->arena, trial->lab, side, &trial->departure, &trial->journeys[side]);
}

static bool travel_afresh(Trial *trial) {
    lab_reset(trial->lab);
    return travel(trial, REFERENCE) && travel(trial, BUNDLE);
}

static const Visit *last_visit(const Trial *trial, Side side, const Delivery *delivery) {
    return &trial->journeys[side].visits.at[delivery->visit];
}

static int segment_id(const Trial *trial, Bits set) {
    return trial->lab->network->segments->at[bits_next(set, 0)].id;
}

// State that is not global has several instances, where the reference's first switch has one.
static bool meets_other_instance(Trial *trial) {
    Lab *lab = trial->lab;
    bool is_other = false;
    EACH (visit, trial->journeys[BUNDLE].visits)
        EACH_BIT (index, visit->ran & lab->network->stateful) {
            is_other |= lab->state_holder[index] >= 0 && lab->state_holder[index] != visit->node;
            lab->state_holder[index] = visit->node;
        }
    return is_other;
}

static Bits ran_before(const Journey *journey, const Visit *visit) {
    Bits ran = 0;
    for (int index = visit->parent; index >= 0; index = journey->visits.at[index].parent)
        ran |= journey->visits.at[index].ran;
    return ran;
}

static bool check_runs(const Trial *trial) {
    Lab *lab = trial->lab;
    const Journey *bundle = &trial->journeys[BUNDLE];
    Bits reached = 0;
    EACH (visit, trial->journeys[REFERENCE].visits)
        reached |= visit->ran;
    lab->segments_run[REFERENCE] |= reached;
    EACH (visit, bundle->visits) {
        Bits again = visit->ran ? visit->ran & ran_before(bundle, visit) : 0;
        if (again)
            return lab_fail(lab, VERDICT_WRONG, "segment %d runs a second time, on %s",
                            segment_id(trial, again), lab_name(lab, visit->node));
        if (visit->ran && !trial->departure.course->is_admitted)
            return lab_fail(lab, VERDICT_WRONG,
                            "segment %d runs on %s for a packet that no host sent to an ingress "
                            "switch",
                            segment_id(trial, visit->ran), lab_name(lab, visit->node));
        Bits unasked = visit->ran & trial->departure.skipped;
        if (unasked)
            return lab_fail(lab, VERDICT_WRONG,
                            "segment %d runs on %s for a packet from a switch that is not an "
                            "ingress of its program",
                            segment_id(trial, unasked), lab_name(lab, visit->node));
        // A guard may hold the conditions around its segment too, so passing it shows nothing.
        lab->segments_run[BUNDLE] |= visit->ran & reached;
    }
    return true;
}

typedef enum { FOUND_NOTHING, FOUND_OTHER_BYTES, FOUND_SAME } Found;

// Looks among the reference's deliveries that are not `taken`, and takes the one that is the same.
static Found take_expected(const Trial *trial, const Delivery *delivery, bool *taken) {
    const Journey *reference = &trial->journeys[REFERENCE];
    Found found = FOUND_NOTHING;
    for (size_t i = 0; i < reference->deliveries.count; i++) {
        const Delivery *expected = &reference->deliveries.at[i];
        if (taken[i] || expected->frame.port != delivery->frame.port ||
            last_visit(trial, REFERENCE, expected)->node !=
                last_visit(trial, BUNDLE, delivery)->node)
            continue;
        found = FOUND_OTHER_BYTES;
        taken[i] = frames_equal(expected->frame, delivery->frame);
        if (taken[i])
            return FOUND_SAME;
    }
    return found;
}

static bool fail_delivery(const Trial *trial, Side side, const Delivery *delivery,
                          const char *what) {
    return lab_fail(trial->lab, VERDICT_WRONG, "port %d of %s %s", delivery->frame.port,
                    lab_name(trial->lab, last_visit(trial, side, delivery)->node), what);
}

static bool must_be_dropped(const Trial *trial, Side side, const Delivery *delivery) {
    const Lab *lab = trial->lab;
    const Visit *last = last_visit(trial, side, delivery);
    return !bits_include(last->finished, lab->network->switches[last->node].required) &&
           delivery->frame.port != lab->network->cpu_port;
}

// Compares the frames that leave with just these segments finished.
static bool check_deliveries(const Trial *trial, Bits finished) {
    const Journey *reference = &trial->journeys[REFERENCE];
    bool *taken = NEW_ARRAY(trial->arena, bool, reference->deliveries.count);
    EACH (delivery, trial->journeys[BUNDLE].deliveries) {
        if (must_be_dropped(trial, BUNDLE, delivery))
            return fail_delivery(trial, BUNDLE, delivery,
                                 "sends an unfinished packet, which should be dropped");
        if (last_visit(trial, BUNDLE, delivery)->finished != finished)
            continue;
        Found found = take_expected(trial, delivery, taken);
        if (found != FOUND_SAME)
            return fail_delivery(trial, BUNDLE, delivery,
                                 found == FOUND_NOTHING
                                     ? "sends a packet that the original program does not"
                                     : "sends other bytes than under the original program");
    }
    EACH (delivery, reference->deliveries)
        if (!taken[delivery - reference->deliveries.at] &&
            last_visit(trial, REFERENCE, delivery)->finished == finished &&
            !must_be_dropped(trial, REFERENCE, delivery))
            return fail_delivery(trial, REFERENCE, delivery,
                                 "misses a packet that the original program delivers there");
    return true;
}

static bool fail_lookup(Lab *lab, const Note *note) {
    return lab_fail(lab, VERDICT_WRONG, "table %s does not match as under the original program",
                    note->name);
}

// A segment's work counts even where hosts cannot see it, as when it only updates counters.
static bool check_work(const Trial *trial, const Delivery *delivery) {
    Lab *lab = trial->lab;
    const Journey *bundle = &trial->journeys[BUNDLE], *reference = &trial->journeys[REFERENCE];
    const Visit *last = last_visit(trial, BUNDLE, delivery);
    Bits missed = reference->visits.at[0].ran & ~(last->ran | ran_before(bundle, last));
    if (missed)
        return lab_fail(lab, VERDICT_WRONG, "segment %d does not run for a packet that reaches it",
                        segment_id(trial, missed));
    size_t from = 0;
    // An unmarked condition that tests a segment's result moves into a segment.
    EACH (note, reference->notes)
        if (note->is_lookup && (note->owner >= 0 || !(note->is_in_condition || lab->has_loss)) &&
            !notes_find(bundle, note, NULL, &from))
            return fail_lookup(lab, note);
    return true;
}

// Each network may lose a packet before some segments, but those that run in both must agree.
static bool check_work_before_loss(const Trial *trial) {
    const Journey *reference = &trial->journeys[REFERENCE];
    size_t from = 0;
    EACH (note, trial->journeys[BUNDLE].notes)
        if (note->is_lookup && note->owner >= 0 && !notes_find(reference, note, NULL, &from) &&
            notes_find_subject(reference, note, NULL))
            return fail_lookup(trial->lab, note);
    return true;
}

static bool check_growth(const Trial *trial) {
    Lab *lab = trial->lab;
    const Journey *bundle = &trial->journeys[BUNDLE], *reference = &trial->journeys[REFERENCE];
    for (size_t i = 1; i < MIN(bundle->visits.count, reference->visits.count); i++) {
        const Visit *visit = &bundle->visits.at[i];
        ptrdiff_t growth = (ptrdiff_t)(visit->in.length - reference->visits.at[i].in.length);
        if (growth > lab->network->header_bytes)
            return lab_fail(lab, VERDICT_WRONG,
                            "a frame reaches %s %td bytes longer, but the plan allows for %d",
                            lab_name(lab, visit->node), growth, lab->network->header_bytes);
        // A frame from which the program took its Ethernet header has no place for p4span's.
        bool is_framed = reference->visits.at[i].in.length == trial->departure.packet.length;
        if (growth <= 0 && is_framed && trial->departure.course->is_admitted)
            return lab_fail(lab, VERDICT_WRONG, "a frame reaches %s without p4span's header",
                            lab_name(lab, visit->node));
    }
    return true;
}

static bool check_counted(Lab *lab, const Visit *visit, Counter counter, bool is_due) {
    return visit->is_counted[counter] == is_due ||
           lab_fail(lab, VERDICT_WRONG, "%s %s the packet in %s", lab_name(lab, visit->node),
                    is_due ? "does not count" : "wrongly counts", COUNTER_NAMES[counter]);
}

// For journeys that go alike. What the whole program delivers gets as far as its last port.
static bool check_unfinished_counted(const Trial *trial) {
    Lab *lab = trial->lab;
    const Journey *reference = &trial->journeys[REFERENCE];
    if (!reference->deliveries.count)
        return true;
    const Visit *last = &LAST(trial->journeys[BUNDLE].visits);
    return check_counted(lab, last, COUNTER_UNFINISHED,
                         last->finished != lab->all_segments &&
                             reference->deliveries.at[0].frame.port != lab->network->cpu_port);
}

// The visit from which a frame may rightly leave before the program has finished, or NULL.
static const Visit *find_early_exit(const Trial *trial) {
    for (Side side = REFERENCE; side < SIDES; side++)
        EACH (delivery, trial->journeys[side].deliveries) {
            const Visit *visit = last_visit(trial, side, delivery);
            if (visit->finished != trial->lab->all_segments &&
                !must_be_dropped(trial, side, delivery))
                return visit;
        }
    return NULL;
}

// Such a frame has the effects of the segments that ran.
static bool check_early_exit(Trial *trial, Bits finished) {
    Lab *lab = trial->lab;
    Bits ran = finished & ~trial->departure.skipped;
    // What is due for the program itself is always compared.
    bool may_pass = lab->emulator && ran && !bits_include(finished, lab->program->segments);
    if (may_pass && !lab->emulated_part)
        lab->emulated_part = ran;
    if (may_pass && ran != lab->emulated_part)
        return true;
    trial->departure.skipped = lab->all_segments & ~ran;
    return travel_afresh(trial) && check_deliveries(trial, finished);
}

// Whether both journeys are one line of switches, and the same one.
static bool go_alike(const Journey *a, const Journey *b) {
    if (a->visits.count != b->visits.count)
        return false;
    for (size_t i = 0; i < a->visits.count; i++)
        if (a->visits.at[i].node != b->visits.at[i].node || a->visits.at[i].out.count > 1)
            return false;
    return true;
}

static bool check_way(const Trial *trial, bool is_delivered) {
    Lab *lab = trial->lab;
    const Journey *bundle = &trial->journeys[BUNDLE], *reference = &trial->journeys[REFERENCE];
    // Beside real switches, the interpreter has other clocks and random numbers than they do.
    bool sees_inside = !lab->emulator;
    if (sees_inside && !bundle->deliveries.count && !check_work_before_loss(trial))
        return false;
    if (go_alike(bundle, reference))
        return check_growth(trial) &&
               (!sees_inside || !is_delivered || check_work(trial, bundle->deliveries.at)) &&
               (!sees_inside || check_unfinished_counted(trial));
    // Where an unfinished packet is to be dropped anyway, that hides a loss on the way.
    bool is_lost = reference->deliveries.count == 1 && !bundle->deliveries.count &&
                   LAST(bundle->visits).node != LAST(reference->visits).node &&
                   reference->deliveries.at[0].visit + 1 == (int)reference->visits.count;
    return !is_lost ||
           lab_fail(lab, VERDICT_WRONG, "%s drops a packet that the original program passes on",
                    lab_name(lab, LAST(bundle->visits).node));
}

static bool judge(Trial *trial, bool *is_delivered) {
    Lab *lab = trial->lab;
    const Journey *bundle = &trial->journeys[BUNDLE], *reference = &trial->journeys[REFERENCE];
    if (!travel(trial, REFERENCE) || (!reference->is_void && !travel(trial, BUNDLE)))
        return false;
    bool is_clean = !meets_other_instance(trial);
    if (!is_clean && !travel_afresh(trial))
        return false;
    if (reference->is_void) {
        lab_reset(lab);
        return true;
    }
    if (!check_runs(trial) || !check_deliveries(trial, lab->all_segments))
        return false;
    bool is_finished = false;
    EACH (delivery, bundle->deliveries) {
        Bits finished = last_visit(trial, BUNDLE, delivery)->finished;
        is_finished |= finished == lab->all_segments;
        *is_delivered |= bits_include(finished, lab->program->segments);
    }
    if (!check_way(trial, is_finished))
        return false;
    const Visit *early = find_early_exit(trial);
    if (early && !check_early_exit(trial, early->finished))
        return false;
    lab->has_loss |= !*is_delivered;
    // A packet that does not get to a segment's switch leaves its state alone in the bundle only.
    if (early || (lab->network->stateful && !(is_clean && *is_delivered)))
        lab_reset(lab);
    return true;
}

static bool end_trial(Trial *trial, bool has_passed) {
    if (trial->lab->result.failure)
        explain_failure(trial->lab, &trial->departure, trial->journeys);
    arena_destroy(trial->arena);
    return has_passed;
}

static bool check_refusal(Lab *lab, const Visit *visit, Counter counter) {
    static const char *const refused[] = {
        [COUNTER_FORGED] = "a host's frame that claims to have p4span's header",
        [COUNTER_MISMATCHED] = "a header with another version, program id or size",
        [COUNTER_EARLY] = "a packet before its entries are loaded"};
    if (visit->out.count)
        return lab_fail(lab, VERDICT_WRONG, "%s lets through %s", lab_name(lab, visit->node),
                        refused[counter]);
    return check_counted(lab, visit, counter, true);
}

bool expect_drop(Lab *lab, const Course *course, P4Packet packet, Counter counter) {
    Trial trial = start_trial(lab, course, packet);
    bool has_passed = travel(&trial, BUNDLE);
    EACH (visit, trial.journeys[BUNDLE].visits)
        has_passed = has_passed && check_refusal(lab, visit, counter);
    return end_trial(&trial, has_passed);
}

bool compare_packet(Lab *lab, const Course *course, P4Packet packet, bool *is_delivered) {
    *is_delivered = false;
    bool is_inside_ip = lab->network->is_inside_ip;
    if (is_inside_ip && !frame_is_routable(packet))
        return true;
    if (is_inside_ip ? frame_has_service_protocol(packet) : frame_has_service_type(packet))
        return expect_drop(lab, course, packet, COUNTER_FORGED);
    Trial trial = start_trial(lab, course, packet);
    bool has_passed = judge(&trial, is_delivered);
    lab->result.delivered += *is_delivered;
    return end_trial(&trial, has_passed);
}
