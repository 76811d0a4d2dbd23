#include "verify/journey.h"

#include "p4lib/control_plane/names.h"
#include "verify/frames.h"

enum { MOST_EXTRA_VISITS = 300, MOST_NOTES = 200000, V1MODEL_DROP_PORT = 511 };

// Packets are far enough apart to keep meters green, and no two hops have the same time.
static const uint64_t PACKET_MICROSECONDS = 1000003, HOP_MICROSECONDS = 1237;

const char *const COUNTER_NAMES[] = {[COUNTER_FORGED] = "p4span_forged",
                                     [COUNTER_MISMATCHED] = "p4span_mismatched",
                                     [COUNTER_EARLY] = "p4span_early",
                                     [COUNTER_UNFINISHED] = "p4span_unfinished"};

typedef struct {
    Arena *arena;
    Lab *lab;
    Side side;
    const Departure *departure;
    Journey *journey;
    // Of the current visit.
    int index;
    const Outline *outline;
    bool is_steered, skips_some;
    bool is_dropped_by_segment; // kept only where it skips some
    int segment;                // the last that was seen to start
    bool is_loading;            // none of its own statements has been seen yet
    bool is_dropped;            // by unmarked code, for good
    bool is_for_the_cpu;        // unmarked code said so
} Traveller;

static int owner_of(const Traveller *traveller, const P4Stmt *statement) {
    return statement ? traveller->outline->owner[statement->range.first] : OWNER_UNMARKED;
}

static void follow_segments(Traveller *traveller, const P4Event *event) {
    int segment = owner_of(traveller, event->caller);
    if (traveller->side == BUNDLE) {
        if (event->kind != P4_EVENT_BRANCH || event->arm != 0 ||
            !traveller->outline->is_guard[event->statement->range.first])
            return;
        segment = owner_of(traveller, event->statement);
        traveller->is_loading = true;
    }
    if (segment < 0)
        return;
    traveller->segment = segment;
    traveller->journey->visits.at[traveller->index].ran |= bit(segment);
}

static bool drops_for_good(const Traveller *traveller, const P4Stmt *statement) {
    return statement && traveller->outline->drops_for_good[statement->range.first];
}

static void watch_unmarked_forwarding(Traveller *traveller, const P4Event *event) {
    if (event->kind == P4_EVENT_DROP)
        traveller->is_dropped |=
            drops_for_good(traveller, event->statement) || drops_for_good(traveller, event->caller);
    if (event->kind == P4_EVENT_WRITE && port_in(event->value) >= 0 &&
        strstr(event->name, "egress"))
        traveller->is_for_the_cpu = port_in(event->value) == traveller->lab->network->cpu_port;
}

static const char *entry_name(Arena *arena, const P4Event *event) {
    if (event->command)
        return event->command->text;
    return event->arm < 0 ? "no entry" : string_format(arena, "its entry %d", event->arm + 1);
}

static void take_note(Traveller *traveller, const P4Event *event) {
    Arena *arena = traveller->arena;
    const P4Stmt *statement = event->statement ? event->statement : event->caller;
    Note note = {.visit = traveller->index,
                 .owner = event->is_marked ? traveller->segment : OWNER_UNMARKED,
                 .is_lookup = event->kind == P4_EVENT_LOOKUP,
                 .is_in_condition =
                     statement->kind == P4_STMT_IF || statement->kind == P4_STMT_SWITCH,
                 .name = event->name,
                 .place = p4_place(traveller->outline->program, statement->range)};
    if (owner_of(traveller, event->caller) == OWNER_ADDED) {
        if (!traveller->is_loading || strstr(event->name, "p4span"))
            return;
        note.is_load = true;
    } else {
        traveller->is_loading = false;
    }
    if (note.is_lookup)
        note.entry = entry_name(arena, event);
    else
        note.value = (P4Value){event->value.bits,
                               arena_copy(arena, event->value.bytes, (event->value.bits + 7) / 8)};
    PUSH(arena, &traveller->journey->notes, note);
}

static bool cancels_drop(const P4Event *event) {
    const char *field = event->kind == P4_EVENT_WRITE ? strrchr(event->name, '.') : NULL;
    if (field && string_equal(field, ".egress_spec"))
        return port_in(event->value) != V1MODEL_DROP_PORT;
    return field && string_equal(field, ".drop_ctl") && !(event->value.bytes[0] & 1);
}

// To the interpreter, only the segments that it skips are marked, so steering overrules the others.
static P4Event with_other_segments_marked(Traveller *traveller, P4Event event) {
    event.is_marked |=
        event.caller && traveller->outline->serves_segment[event.caller->range.first];
    if (event.kind == P4_EVENT_DROP && event.is_marked)
        traveller->is_dropped_by_segment = traveller->is_steered;
    else if (cancels_drop(&event))
        traveller->is_dropped_by_segment = false;
    return event;
}

static void note_count(Traveller *traveller, const P4Event *event) {
    for (Counter counter = 0; counter < COUNTERS; counter++)
        traveller->journey->visits.at[traveller->index].is_counted[counter] |=
            !event->arm && p4_name_ends_with(event->name, COUNTER_NAMES[counter]);
}

static void observe(void *context, const P4Event *seen) {
    Traveller *traveller = context;
    if (seen->kind == P4_EVENT_COUNT) {
        note_count(traveller, seen);
        return;
    }
    P4Event marked = traveller->skips_some ? with_other_segments_marked(traveller, *seen) : *seen;
    const P4Event *event = &marked;
    if (traveller->side == REFERENCE)
        goals_note(&traveller->lab->goals, event);
    follow_segments(traveller, event);
    if (traveller->is_steered && !event->is_marked)
        watch_unmarked_forwarding(traveller, event);
    // Unmarked calls include those that recompute checksums, which differ until segments have run.
    bool is_write =
        event->kind == P4_EVENT_WRITE && traveller->journey->notes.count < MOST_NOTES &&
        (event->is_marked || (event->statement && event->statement->kind != P4_STMT_CALL));
    if (event->caller && (is_write || event->kind == P4_EVENT_LOOKUP))
        take_note(traveller, event);
}

// The crossing that the course takes after the visit, or NULL.
static const Crossing *crossing_ahead(const Traveller *traveller, const Visit *visit) {
    const Course *course = traveller->departure->course;
    const Ints *nodes = &course->nodes;
    if (visit->step < 0 || visit->step + 1 == (int)nodes->count)
        return NULL;
    if (visit->step + 2 == (int)nodes->count && course->last_crossing)
        return course->last_crossing;
    return wiring_between(traveller->lab->wiring, visit->node, nodes->at[visit->step + 1]);
}

static Stop stop_for(const Traveller *traveller, const Visit *visit) {
    const Departure *departure = traveller->departure;
    const Crossing *ahead = crossing_ahead(traveller, visit);
    Stop stop = {.side = traveller->side, .node = visit->node, .steered_port = UNSTEERED};
    if (visit->step >= 0)
        stop.steered_port = ahead ? ahead->port : departure->course->last_port;
    if (traveller->side == REFERENCE)
        stop.skipped = visit->parent < 0 ? departure->skipped : traveller->lab->all_segments;
    else
        stop.is_unloaded = visit->parent < 0 && departure->course->is_unloaded;
    return stop;
}

static bool run_switch(Traveller *traveller, Visit *visit) {
    Lab *lab = traveller->lab;
    Stop stop = stop_for(traveller, visit);
    Device device;
    if (!lab_device(lab, &stop, &device))
        return false;
    const Outline *outline = lab->setup_of[visit->node]->images[stop.side]->outline;
    bool skips_some = stop.skipped && stop.skipped != lab->all_segments;
    uint64_t serial = traveller->departure->serial;
    P4Run run = {
        .marked = skips_some ? lab_tokens_of(lab, outline, stop.skipped) : outline->marked,
        .skips_marked = stop.skipped != 0,
        .is_steered = stop.steered_port != UNSTEERED && !device.real,
        .steered_port = stop.steered_port,
        .timestamp = serial * PACKET_MICROSECONDS + traveller->index * HOP_MICROSECONDS,
        .seed = serial,
        .presets = lab->presets,
        .observe = observe,
        .context = traveller,
    };

    traveller->outline = outline;
    traveller->is_steered = run.is_steered;
    traveller->skips_some = skips_some;
    traveller->is_dropped_by_segment = false;
    traveller->is_loading = traveller->is_dropped = traveller->is_for_the_cpu = false;
    if (!p4_switch_process(traveller->arena, device.interpreted, visit->in, &run, &visit->out,
                           lab->diagnostics))
        return false;
    traveller->journey->is_void |=
        traveller->is_for_the_cpu && stop.steered_port != lab->network->cpu_port;
    if (traveller->is_dropped || traveller->is_dropped_by_segment || device.real)
        visit->out.count = 0;
    return !device.real ||
           lab->emulator->process(traveller->arena, device.real, visit->in, &visit->out);
}

static bool has_been_at(const Journey *journey, int visit, int node) {
    while (visit >= 0 && journey->visits.at[visit].node != node)
        visit = journey->visits.at[visit].parent;
    return visit >= 0;
}

// Passive nodes have no entries to follow, so each packet draws one of the switches behind them.
static const Crossing *draw_crossing(const Traveller *traveller, int node, int port) {
    const Crossings *crossings = wiring_crossings(traveller->lab->wiring, node);
    const Crossing *drawn = NULL;
    uint64_t highest = 0;
    EACH (crossing, *crossings) {
        if (crossing->port != port)
            continue;
        uint64_t lot = has_been_at(traveller->journey, traveller->index, crossing->peer)
                           ? 0
                           : random_mix(random_mix(traveller->departure->serial) + crossing->peer);
        if (!drawn || lot > highest) {
            drawn = crossing;
            highest = lot;
        }
    }
    return drawn;
}

static void add_visit(Traveller *traveller, Visit visit, Bits finished_before) {
    const Lab *lab = traveller->lab;
    visit.finished = traveller->departure->course->is_admitted
                         ? lab_finished(lab, visit.node, finished_before)
                         : lab->all_segments;
    PUSH(traveller->arena, &traveller->journey->visits, visit);
}

static void pass_on(Traveller *traveller, const Visit *from, P4Packet frame) {
    if (!ints_contain(wiring_fabric_ports(traveller->lab->wiring, from->node), frame.port)) {
        PUSH(traveller->arena, &traveller->journey->deliveries,
             (Delivery){traveller->index, frame});
        return;
    }
    const Crossing *crossing = crossing_ahead(traveller, from);
    bool is_on_course = crossing && crossing->port == frame.port;
    if (!is_on_course)
        crossing = draw_crossing(traveller, from->node, frame.port);
    if (!crossing)
        return;
    // A router checks only the wrapping of a packet that a switch has made unsound.
    if (crossing->routers && traveller->side == REFERENCE && !frame_is_routable(frame))
        traveller->journey->is_void = true;
    for (int router = 0; router < crossing->routers; router++)
        if (!frame_route(traveller->arena, &frame))
            return;
    frame.port = crossing->peer_port;
    add_visit(traveller,
              (Visit){.node = crossing->peer,
                      .parent = traveller->index,
                      .step = is_on_course ? from->step + 1 : -1,
                      .in = frame},
              from->finished);
}

Course course_to_host(const Lab *lab, Ints nodes) {
    return (Course){
        .nodes = nodes, .last_port = lab_usual_port(lab, LAST(nodes)), .is_admitted = true};
}

// Whether the frame has come to this port before, just as it is.
static bool is_repeat(const Journey *journey, const Visit *visit) {
    for (int index = visit->parent; index >= 0; index = journey->visits.at[index].parent) {
        const Visit *earlier = &journey->visits.at[index];
        if (earlier->node == visit->node && earlier->in.port == visit->in.port &&
            frames_equal(earlier->in, visit->in))
            return true;
    }
    return false;
}

bool journey_make(Arena *arena, Lab *lab, Side side, const Departure *departure, Journey *journey) {
    *journey = (Journey){0};
    Traveller traveller = {
        .arena = arena, .lab = lab, .side = side, .departure = departure, .journey = journey};
    const Ints *nodes = &departure->course->nodes;
    add_visit(&traveller, (Visit){.node = nodes->at[0], .parent = -1, .in = departure->packet},
              lab_waived(lab, nodes->at[0]));
    for (; traveller.index < (int)journey->visits.count; traveller.index++) {
        if (traveller.index > (int)nodes->count + MOST_EXTRA_VISITS ||
            (side == REFERENCE && is_repeat(journey, &journey->visits.at[traveller.index]))) {
            journey->visits.count = traveller.index;
            journey->is_void = true;
            break;
        }
        if (!run_switch(&traveller, &journey->visits.at[traveller.index]))
            return false;
        Visit visit = journey->visits.at[traveller.index];
        EACH (frame, visit.out)
            pass_on(&traveller, &visit, *frame);
    }
    return true;
}
