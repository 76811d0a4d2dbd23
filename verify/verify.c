// Decides which packets go along which paths.
#include "verify/verify.h"

#include "verify/compare.h"
#include "verify/frames.h"
#include "verify/paths.h"
#include "verify/stock.h"
#include "verify/treatments.h"

// Roughly how many packets each round sends, beyond those on paths that get the whole stock.
enum { INTERPRETED_PACKETS = 30000, EMULATED_PACKETS = 1000 };
enum { FEWEST_PER_PATH = 4, VARIED_PACKETS = 32, VARIED_BYTES = 60 };

typedef struct {
    Lab *lab;
    Routes *routes; // of the lab's current program
    Paths paths;    // of the last program that had any
    Bits due;       // the segments of the programs that had any
    bool is_generated;
    Stock stock;
    P4Packets survivors;     // those that the first path to deliver any did deliver
    size_t turn, route_turn; // paths that get a share of the packets take them in turn
    Map situations;
} Campaign;

static size_t share_among(const Campaign *campaign, size_t count) {
    size_t budget = campaign->lab->emulator ? EMULATED_PACKETS : INTERPRETED_PACKETS;
    return MAX(budget / count, FEWEST_PER_PATH);
}

// Appends the packet to `delivered`, if it is.
static bool send(Campaign *campaign, const Course *course, P4Packet packet, P4Packets *delivered) {
    Lab *lab = campaign->lab;
    bool is_delivered;
    if (!compare_packet(lab, course, stock_from_host(lab, course->nodes.at[0], packet),
                        &is_delivered))
        return false;
    if (is_delivered && delivered)
        PUSH(lab->arena, delivered, packet);
    return true;
}

static bool send_share(Campaign *campaign, const Course *course, size_t share,
                       P4Packets *delivered) {
    const P4Packets *from = share >= campaign->stock.packets.count || !campaign->survivors.count ||
                                    !campaign->is_generated
                                ? &campaign->stock.packets
                                : &campaign->survivors;
    for (size_t i = 0; i < MIN(share, from->count); i++) {
        size_t index = share >= from->count ? i : campaign->turn++ % from->count;
        if (!send(campaign, course, from->at[index], delivered))
            return false;
    }
    return true;
}

// Each has an episode to itself. Real switches cannot be primed.
static bool send_primed(Campaign *campaign, const Course *course) {
    Lab *lab = campaign->lab;
    for (size_t i = 0; !lab->emulator && i < campaign->stock.primed.count; i++) {
        lab_reset(lab);
        lab->presets = campaign->stock.primed.at[i].presets;
        if (!send(campaign, course, campaign->stock.primed.at[i].packet, NULL))
            return false;
        lab->presets = (P4Presets){0};
        lab_reset(lab);
    }
    return true;
}

static bool some_segment_is_cut_off(const Lab *lab) {
    return lab->segments_run[REFERENCE] & ~lab->segments_run[BUNDLE] & lab->program->segments;
}

// Packets are made for the first switch, so all that reach a segment may be lost further on, as
// for their TTL. This tries them with one byte changed.
static bool send_variants(Campaign *campaign, const Course *course, P4Packets *delivered) {
    Lab *lab = campaign->lab;
    size_t count = campaign->stock.packets.count, tries = MIN(count, VARIED_PACKETS);
    for (size_t i = 0; i < tries * VARIED_BYTES && some_segment_is_cut_off(lab); i++) {
        P4Packet packet = campaign->stock.packets.at[count - 1 - i % tries * count / tries];
        uint8_t *bytes = arena_copy(lab->arena, packet.bytes, packet.length);
        bytes[i / tries % packet.length] += 1 + random_mix(i) % UINT8_MAX;
        packet.bytes = bytes;
        if (lab->network->is_inside_ip)
            packet = frame_made_valid_ip(lab->arena, packet);
        Bits before = lab->segments_run[BUNDLE];
        if (!send(campaign, course, packet, NULL))
            return false;
        if (lab->segments_run[BUNDLE] == before)
            continue;
        PUSH(lab->arena, &campaign->stock.packets, packet);
        if (!send(campaign, course, packet, delivered))
            return false;
    }
    return true;
}

// A packet that is lost ends an episode, so state builds up only in a run without those.
static bool build_up_state(Campaign *campaign, const Course *course, const P4Packets *delivered) {
    EACH (packet, *delivered)
        if (!send(campaign, course, *packet, NULL))
            return false;
    // Another packet comes between each and its answer, which must not be confused with it.
    for (size_t i = 0; campaign->is_generated && i < delivered->count; i++)
        if (!send(campaign, course, delivered->at[i], NULL) ||
            !send(campaign, course, delivered->at[(i + 1) % delivered->count], NULL) ||
            !send(campaign, course, frame_answer(campaign->lab->arena, delivered->at[i]), NULL))
            return false;
    return true;
}

// Whether the path is the first to bring packets in some state to some kind of switch.
static bool has_new_situation(Campaign *campaign, const Ints *path) {
    Lab *lab = campaign->lab;
    size_t known = campaign->situations.count;
    Bits finished = lab_waived(lab, path->at[0]);
    EACH (node, *path) {
        bool is_first = node == path->at;
        bool is_routed = !is_first && wiring_between(lab->wiring, node[-1], *node)->routers;
        Bits key[] = {lab->setup_of[*node]->kind, finished, is_first, is_routed};
        map_intern(lab->arena, &campaign->situations, key, sizeof key, 0);
        finished = lab_finished(lab, *node, finished);
    }
    return campaign->situations.count > known;
}

static bool check_finishes(Lab *lab, const Ints *path) {
    Bits finished = lab_waived(lab, path->at[0]);
    EACH (node, *path)
        finished = lab_finished(lab, *node, finished);
    int left = bits_next(lab->program->segments & ~finished, 0);
    return left < 0 || lab_fail(lab, VERDICT_WRONG,
                                "segment %d never runs on the path %s: no program there has it, "
                                "under its guard, after the segments that it follows",
                                lab->network->segments->at[left].id, lab_path_name(lab, path));
}

static bool steer_along(Campaign *campaign, const Ints *path) {
    Lab *lab = campaign->lab;
    if (!check_finishes(lab, path))
        return false;
    Course course = course_to_host(lab, *path);
    lab_reset(lab);
    if (!has_new_situation(campaign, path))
        return send_share(campaign, &course, share_among(campaign, campaign->paths.count), NULL);
    P4Packets delivered = {0};
    if (!send_share(campaign, &course, SIZE_MAX, &delivered) || !send_primed(campaign, &course))
        return false;
    if (path == campaign->paths.at && campaign->is_generated && !lab->emulator &&
        !send_variants(campaign, &course, &delivered))
        return false;
    if (!campaign->survivors.count)
        campaign->survivors = delivered;
    return !lab->network->stateful || build_up_state(campaign, &course, &delivered);
}

static bool steer_along_paths(Campaign *campaign) {
    const Lab *lab = campaign->lab;
    const NetworkUnderTest *network = lab->network;
    EACH (path, campaign->paths) {
        bool is_owed =
            !network->is_owed || network->is_owed(network->context, lab->program->id, path);
        if (is_owed && !steer_along(campaign, path))
            return false;
    }
    return true;
}

// A share of a large stock may have no packet for any route.
static bool send_addressed(Campaign *campaign, const Course *course, size_t share,
                           P4Packets *routed) {
    const P4Packets *addressed = &campaign->stock.addressed;
    for (size_t i = 0; share < campaign->stock.packets.count && i < MIN(share, addressed->count);
         i++)
        if (!send(campaign, course, addressed->at[campaign->route_turn++ % addressed->count],
                  routed))
            return false;
    return true;
}

// Tries the other's MAC address alone, and then its IP address too.
static bool send_addressed_like(Campaign *campaign, const Course *course, P4Packet packet,
                                P4Packet other, P4Packets *routed) {
    Arena *arena = campaign->lab->arena;
    size_t before = routed->count;
    P4Packet by_mac = frame_addressed_like(arena, packet, other, false);
    P4Packet by_ip = frame_addressed_like(arena, packet, other, true);
    return send(campaign, course, by_mac, routed) &&
           (routed->count > before || frames_equal(by_mac, by_ip) ||
            send(campaign, course, by_ip, routed));
}

// A packet made to reach a route may be dropped by a segment, and one made to reach a branch
// seldom has a route. So they borrow from each other.
static bool send_crossbred(Campaign *campaign, const Course *course, size_t share,
                           P4Packets *routed) {
    const P4Packets *stock = &campaign->stock.packets, *survivors = &campaign->survivors;
    const P4Packets *addressed = &campaign->stock.addressed;
    for (size_t i = 0; i < MIN(share, stock->count); i++) {
        P4Packet packet = stock->at[campaign->turn++ % stock->count];
        P4Packet donor = share < stock->count && i < addressed->count
                             ? addressed->at[campaign->route_turn++ % addressed->count]
                             : packet;
        if (survivors->count &&
            !send_addressed_like(campaign, course, survivors->at[i % survivors->count], donor,
                                 routed))
            return false;
        if (routed->count &&
            !send_addressed_like(campaign, course, packet, routed->at[i % routed->count], routed))
            return false;
    }
    return true;
}

// A source sends its share up to four times over, to meet many routes. Where no route can differ,
// the usual size of a round will do, as long as each packet still has its turn.
static size_t forwarding_share(const Campaign *campaign, size_t sources) {
    enum { TIMES_OVER = 4 };
    size_t share = share_among(campaign, sources);
    size_t to_send_all = campaign->stock.packets.count / sources + 1;
    // Each frame of a capture goes from one switch at least.
    if (!campaign->is_generated)
        return MAX(share, to_send_all);
    if (share >= campaign->stock.packets.count)
        return share;
    EACH (setup, campaign->lab->setups)
        if (!(*setup)->has_exact_lab_routes)
            return share;
    return MIN(share, MAX(share_among(campaign, TIMES_OVER * sources), to_send_all));
}

static bool follow_forwarding(Campaign *campaign) {
    Lab *lab = campaign->lab;
    const Ints *sources = routes_sources(campaign->routes);
    size_t share = forwarding_share(campaign, sources->count);
    EACH (source, *sources) {
        Course course = {.nodes = {source, 1, 1}, .last_port = UNSTEERED, .is_admitted = true};
        P4Packets routed = {0};
        lab_reset(lab);
        if (!send_share(campaign, &course, share, &routed) ||
            !send_addressed(campaign, &course, share, &routed) ||
            (campaign->is_generated && !send_crossbred(campaign, &course, share, &routed)))
            return false;
        lab->result.forwarded += routed.count;
    }
    return true;
}

static bool check_tested(const Campaign *campaign) {
    Lab *lab = campaign->lab;
    if (!campaign->survivors.count && !lab->result.forwarded)
        return lab_fail(lab, VERDICT_UNTESTED, "no packet was delivered, so nothing was compared");
    if (lab->result.has_forwarding && !lab->result.forwarded)
        return lab_fail(lab, VERDICT_UNTESTED,
                        "the forwarding entries delivered no packet with the program finished");
    int idle = bits_next(campaign->due & ~(lab->segments_run[BUNDLE] | lab->empty_segments), 0);
    if (idle < 0)
        return true;
    const Segment *segment = &lab->network->segments->at[idle];
    return lab_fail(lab, VERDICT_UNTESTED, "segment %d (%s) never ran: %s", segment->id,
                    place_name(lab->arena, segment->place),
                    bits_has(lab->segments_run[REFERENCE], idle)
                        ? "the packets that reach it were lost before its switch"
                        : "no packet reached it");
}

// Sends one program's traffic. What leaves the job's paths is promised nothing in mid-rollout.
static bool run_campaign(Campaign *campaign, const ProgramUnderTest *program) {
    Lab *lab = campaign->lab;
    lab->program = program;
    lab->emulated_part = 0;
    campaign->routes = routes_create(lab->arena, lab->network->topology, program->traffic);
    Paths paths = {0};
    if (!paths_for_sequences(lab, campaign->routes, &paths))
        return false;
    // Best effort may leave a program without traffic.
    if (!paths.count)
        return true;
    campaign->paths = paths;
    campaign->due |= program->segments;
    lab->result.sequences += paths.count;
    if (!steer_along_paths(campaign))
        return false;
    return lab->network->is_owed ||
           ((!lab->result.has_forwarding || follow_forwarding(campaign)) &&
            treatments_check_exits(lab, &campaign->paths, &campaign->survivors));
}

static bool run_campaigns(Lab *lab, const VerifyOptions *options) {
    Campaign campaign = {.lab = lab, .is_generated = !options->packets};
    if (!lab_open(lab) || !stock_gather(lab, options->packets, &campaign.stock))
        return false;
    EACH (program, lab->network->programs)
        if (!run_campaign(&campaign, program))
            return false;
    if (!lab->result.sequences)
        return FAIL(lab->diagnostics, (Place){0}, "the job's traffic has no path");
    return lab->network->is_owed ||
           (treatments_check_ports(lab, &campaign.paths, &campaign.survivors) &&
            check_tested(&campaign));
}

const Verification *verify_network(Arena *arena, const NetworkUnderTest *network,
                                   const VerifyOptions *options, Diagnostics *diagnostics) {
    Lab *lab = NEW(arena, Lab);
    *lab = (Lab){.arena = arena,
                 .diagnostics = diagnostics,
                 .network = network,
                 .emulator = options->emulator};
    bool has_result = run_campaigns(lab, options) || lab->result.failure;
    arena_destroy(lab->episode);
    for (GoalKind kind = 0; kind < GOAL_KINDS; kind++)
        lab->result.coverage[kind] = goals_coverage(arena, &lab->goals, kind);
    return has_result ? &lab->result : NULL;
}
