#include "verify/treatments.h"

#include "verify/compare.h"
#include "verify/frames.h"
#include "verify/paths.h"
#include "verify/stock.h"

// Real switches take long to load, so fewer of those that are much alike get their turn.
enum { MOST_SAMPLES = 8, MOST_EMULATED_REPEATS = 100 };

typedef struct {
    Lab *lab;
    P4Packets samples;
    P4Packets forgeries; // frames that only switches may send
    P4Packets strangers; // such frames with another version, program id or size
    size_t amount;       // how many of either to send
    size_t repeats;
    Map seen;
} Checker;

typedef enum { CHECK_ENTRY, CHECK_EXIT, CHECK_LINK, CHECK_ROUTED_LINK } Check;

// Whether this check is yet to be made on such a switch, in that case.
static bool is_due(Checker *checker, Check check, int kind, Bits in_case) {
    Bits key[] = {check, kind, in_case};
    return map_add(checker->lab->arena, &checker->seen, key, sizeof key);
}

// A check that is due gets all the samples, and a repeat on a like switch gets one.
static void set_amount(Checker *checker, bool is_first) {
    checker->repeats += !is_first;
    bool may_repeat = !checker->lab->emulator || checker->repeats <= MOST_EMULATED_REPEATS;
    checker->amount = is_first ? SIZE_MAX : may_repeat;
}

// They enter on `port`, or with -1 on a host port.
static bool send_samples(Checker *checker, const Course *course, int port) {
    lab_reset(checker->lab);
    for (size_t i = 0; i < MIN(checker->samples.count, checker->amount); i++) {
        P4Packet packet =
            stock_from_host(checker->lab, course->nodes.at[0], checker->samples.at[i]);
        packet.port = port < 0 ? packet.port : port;
        bool is_delivered;
        if (!compare_packet(checker->lab, course, packet, &is_delivered))
            return false;
    }
    return true;
}

static bool expect_drops(Checker *checker, const Course *course, const P4Packets *packets,
                         Counter counter) {
    lab_reset(checker->lab);
    for (size_t i = 0; i < MIN(packets->count, checker->amount); i++)
        if (!expect_drop(checker->lab, course,
                         stock_from_host(checker->lab, course->nodes.at[0], packets->at[i]),
                         counter))
            return false;
    return true;
}

// The header starts with the version, the program id and two counts.
static void add_strangers(Checker *checker, P4Packet frame) {
    enum { PROGRAM_ID_AT = 1, FIXED_BYTES = 4 };
    Lab *lab = checker->lab;
    size_t header = frame_header_offset(frame);
    for (size_t i = 0; i < FIXED_BYTES && header + FIXED_BYTES <= frame.length; i++) {
        uint8_t *bytes = arena_copy(lab->arena, frame.bytes, frame.length);
        bytes[header + i] = i == PROGRAM_ID_AT ? 0 : bytes[header + i] + 1;
        PUSH(lab->arena, &checker->strangers, (P4Packet){0, bytes, frame.length});
    }
}

static bool check_strangers(Checker *checker, const Course *course) {
    Lab *lab = checker->lab;
    const Ints *ports = wiring_fabric_ports(lab->wiring, course->nodes.at[0]);
    lab_reset(lab);
    for (size_t i = 0; ports->count && i < MIN(checker->strangers.count, checker->amount); i++) {
        P4Packet packet = checker->strangers.at[i];
        packet.port = ports->at[0];
        if (!expect_drop(lab, course, packet, COUNTER_MISMATCHED))
            return false;
    }
    return true;
}

// Takes frames off the first link of a path, where they have the header.
static bool collect_forgeries(Checker *checker, const Ints *path) {
    Lab *lab = checker->lab;
    Course course = course_to_host(lab, *path);
    EACH (sample, checker->samples) {
        Departure departure = {&course, stock_from_host(lab, path->at[0], *sample), 0, 0};
        Journey plain, tagged;
        lab_reset(lab);
        if (!journey_make(lab->arena, lab, REFERENCE, &departure, &plain) ||
            !journey_make(lab->arena, lab, BUNDLE, &departure, &tagged))
            return false;
        if (plain.visits.count > 1 && tagged.visits.count > 1 &&
            tagged.visits.at[1].in.length > plain.visits.at[1].in.length) {
            PUSH(lab->arena, &checker->forgeries, tagged.visits.at[1].in);
            if (!checker->strangers.count)
                add_strangers(checker, tagged.visits.at[1].in);
        }
    }
    return true;
}

// `nodes` is the switch and, if it has one, a neighbour.
static bool check_entry(Checker *checker, Ints nodes, bool is_ingress) {
    Lab *lab = checker->lab;
    Course course = course_to_host(lab, nodes);
    course.is_admitted = false;
    int cpu_port = lab->network->cpu_port;
    if (!expect_drops(checker, &course, &checker->forgeries, COUNTER_FORGED) ||
        !check_strangers(checker, &course) ||
        (cpu_port >= 0 && !send_samples(checker, &course, cpu_port)))
        return false;
    course.is_admitted = is_ingress;
    if (!send_samples(checker, &course, -1))
        return false;
    course.is_unloaded = true;
    return expect_drops(checker, &course, is_ingress ? &checker->samples : &checker->forgeries,
                        COUNTER_EARLY);
}

static bool check_entries(Checker *checker) {
    Lab *lab = checker->lab;
    EACH (at, lab->setups) {
        const Setup *setup = *at;
        set_amount(checker, is_due(checker, CHECK_ENTRY, setup->kind, 0));
        const Crossings *crossings = wiring_crossings(lab->wiring, setup->node);
        int nodes[] = {setup->node, crossings->count ? crossings->at[0].peer : setup->node};
        if (!check_entry(checker, (Ints){nodes, 1 + (nodes[1] != nodes[0]), 2}, setup->is_ingress))
            return false;
    }
    return true;
}

static bool check_ports(Checker *checker) {
    Lab *lab = checker->lab;
    Walks walks = paths_for_ports(lab);
    EACH (walk, walks) {
        int from = walk->nodes.at[walk->nodes.count - 2], to = LAST(walk->nodes);
        set_amount(checker,
                   is_due(checker, walk->last_crossing->routers ? CHECK_ROUTED_LINK : CHECK_LINK,
                          lab->setup_of[from]->kind, lab->setup_of[to]->kind));
        Course course = course_to_host(lab, walk->nodes);
        course.last_crossing = walk->last_crossing;
        if (!send_samples(checker, &course, -1))
            return false;
    }
    return true;
}

// Packets leave each switch of the path for the CPU, and for a host before they have finished.
static bool check_exits(Checker *checker, const Ints *path) {
    Lab *lab = checker->lab;
    Bits finished = lab_waived(lab, path->at[0]);
    for (size_t count = 1; count <= path->count; count++) {
        int node = path->at[count - 1];
        finished = lab_finished(lab, node, finished);
        if (!is_due(checker, CHECK_EXIT, lab->setup_of[node]->kind, finished))
            continue;
        Course course = course_to_host(lab, (Ints){path->at, count, count});
        if (finished != lab->all_segments && !send_samples(checker, &course, -1))
            return false;
        course.last_port = lab->network->cpu_port;
        if (course.last_port >= 0 && !send_samples(checker, &course, -1))
            return false;
    }
    return true;
}

static Checker start_checker(Lab *lab, const P4Packets *samples) {
    Checker checker = {.lab = lab, .amount = SIZE_MAX};
    size_t count = MIN(samples->count, MOST_SAMPLES);
    for (size_t i = 0; i < count; i++)
        PUSH(lab->arena, &checker.samples, samples->at[i * samples->count / count]);
    return checker;
}

bool treatments_check_exits(Lab *lab, const Paths *paths, const P4Packets *samples) {
    Checker checker = start_checker(lab, samples);
    EACH (path, *paths)
        if (!check_exits(&checker, path))
            return false;
    return true;
}

bool treatments_check_ports(Lab *lab, const Paths *paths, const P4Packets *samples) {
    Checker checker = start_checker(lab, samples);
    if (samples->count)
        PUSH(lab->arena, &checker.forgeries, frame_with_service_type(lab->arena, samples->at[0]));
    const Ints *longest = paths->at;
    EACH (path, *paths)
        longest = path->count > longest->count ? path : longest;
    return collect_forgeries(&checker, longest) && check_entries(&checker) && check_ports(&checker);
}
