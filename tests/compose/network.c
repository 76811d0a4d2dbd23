#include "tests/compose/network.h"

#include "job/bundle.h"
#include "job/verification.h"

const Outcome *planned(const char *job) {
    const Outcome *outcome = run_job(job);
    assert_succeeds(!test_diagnostics->error);
    assert_non_null(outcome->generated);
    return outcome;
}

const Outcome *planned_example(const char *name) {
    const char *folder = path_join(test_arena, EXAMPLES, name),
               *job = read_file(folder, "job.json");
    JobRequest request = {.source = source_create(test_arena, "job.json", job, strlen(job)),
                          .folder = folder,
                          .started = clock_seconds()};
    const Outcome *outcome = job_run(test_arena, &request, test_diagnostics);
    assert_succeeds(!test_diagnostics->error);
    return outcome;
}

void assert_verifies(const Outcome *outcome, const Emulator *emulator) {
    const Verification *verification =
        verify_bundle(test_arena, outcome->job, &outcome->bundle,
                      &(VerifyOptions){.emulator = emulator}, test_diagnostics);
    assert_succeeds(verification);
    EACH (line, verification->details)
        print_message("%s\n", *line);
    if (verification->verdict != VERDICT_PASSED)
        fail_msg("%s", verification->failure);
}

Network network_of(const Outcome *outcome, const Emulator *emulator) {
    size_t count = outcome->job->topology->nodes.count;
    Network network = {outcome, emulator, NEW_ARRAY(test_arena, void *, count)};
    for (size_t node = 0; node < count; node++) {
        const SwitchCode *code = &outcome->generated->switches[node];
        const SwitchProgram *source = &outcome->generated->programs.at[code->program];
        const P4Program *program = program_of(source->name, source->text);
        P4Commands *commands = NEW(test_arena, P4Commands);
        *commands = commands_of(program, code->entries);
        RealSetup setup = {{source->name, source->text}, commands, false};
        network.devices[node] = emulator ? (void *)emulator->acquire(emulator, test_arena, &setup)
                                         : switch_of(program, commands);
        assert_succeeds(network.devices[node]);
    }
    return network;
}

static void put_16(uint8_t *at, int value) {
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static P4Packet tcp_packet(TcpSegment segment) {
    static const uint8_t frame[60] = {2,         [6] = 2, [12] = 8,  [14] = 0x45, [17] = 46,
                                      [22] = 64, 6,       [26] = 10, [30] = 10,   [46] = 0x50};
    uint8_t *bytes = arena_copy(test_arena, frame, sizeof frame);
    put_16(bytes + 4, segment.to);
    put_16(bytes + 10, segment.from);
    put_16(bytes + 28, segment.from);
    put_16(bytes + 32, segment.to);
    put_16(bytes + 34, segment.from_port);
    put_16(bytes + 36, segment.to_port);
    bytes[47] = segment.flags;
    return (P4Packet){0, bytes, sizeof frame};
}

static P4Packet cross(const Network *network, int node, P4Packet packet) {
    if (!network->emulator)
        return pass(network->devices[node], packet);
    P4Packets out = {0};
    assert_succeeds(network->emulator->process(test_arena, network->devices[node], packet, &out));
    return out.count ? out.at[0] : (P4Packet){0};
}

static const FabricPort *fabric_port(const Job *job, int node, int port) {
    EACH (fabric, job->ports[node])
        if (fabric->port == port)
            return fabric;
    return NULL;
}

Trip send_tcp(const Network *network, TcpSegment segment) {
    const Job *job = network->outcome->job;
    int node = (segment.from >> 8) - 1;
    Trip trip = {"", tcp_packet(segment)};
    while (fabric_port(job, node, ++trip.packet.port))
        continue;
    for (size_t hops = 0; hops < job->topology->nodes.count; hops++) {
        trip.way = string_format(test_arena, "%s%s ", trip.way, job->topology->nodes.at[node].id);
        trip.packet = cross(network, node, trip.packet);
        const FabricPort *link =
            trip.packet.bytes ? fabric_port(job, node, trip.packet.port) : NULL;
        if (!link)
            return trip;
        node = link->peer;
        trip.packet.port = link->peer_port;
    }
    fail_msg("the packet goes round: %s", trip.way);
    return trip;
}

static void assert_routed(Trip trip, TcpSegment segment) {
    enum { TTL = 22, IP = 14, IP_END = 34 };
    P4Packet sent = tcp_packet(segment);
    assert_int_equal(trip.packet.length, sent.length);
    assert_memory_equal(trip.packet.bytes, sent.bytes, 6);
    assert_memory_equal(trip.packet.bytes + 26, sent.bytes + 26, sent.length - 26);
    assert_int_equal(trip.packet.bytes[TTL], sent.bytes[TTL] - 3);
    unsigned sum = 0;
    for (int i = IP; i < IP_END; i += 2)
        sum += trip.packet.bytes[i] << 8 | trip.packet.bytes[i + 1];
    assert_int_equal(sum % 0xFFFF, 0);
}

void check_firewall(const Emulator *emulator) {
    enum { INSIDE = 0x0101, OUTSIDE = 0x0301, BLOCKED = 0x0302, CONNECTIONS = 8 };
    Network network = network_of(planned_example("router-firewall"), emulator);
    int over_another_spine = 0;
    for (int port = 40000; port < 40000 + CONNECTIONS; port++) {
        assert_null(
            send_tcp(&network, (TcpSegment){OUTSIDE, INSIDE, 80, port, TCP_SYN}).packet.bytes);
        TcpSegment opening = {INSIDE, OUTSIDE, port, 80, TCP_SYN},
                   reply = {OUTSIDE, INSIDE, 80, port, TCP_SYN | TCP_ACK};
        assert_null(send_tcp(&network, reply).packet.bytes);
        Trip out = send_tcp(&network, opening), back = send_tcp(&network, reply);
        assert_routed(out, opening);
        assert_routed(back, reply);
        over_another_spine += !strstr(out.way, "spine0") != !strstr(back.way, "spine0");
    }
    assert_in_range(over_another_spine, 1, CONNECTIONS);
    assert_non_null(send_tcp(&network, (TcpSegment){INSIDE, BLOCKED, 1, 80, TCP_SYN}).packet.bytes);
    assert_null(send_tcp(&network, (TcpSegment){BLOCKED, INSIDE, 80, 1, TCP_ACK}).packet.bytes);
}

static const char *const FOLDERS[] = {EXAMPLES "/classifier", EXAMPLES "/router-firewall"};

static Service example_service(size_t index) {
    const char *name = index ? "firewall" : "classifier",
               *file = string_format(test_arena, "%s.p4", name);
    return (Service){name, .program = program_of(file, read_file(FOLDERS[index], file))};
}

static const Composition *compose_examples(const char *builtin, Service services[2]) {
    for (size_t i = 0; i < 2; i++)
        services[i] = example_service(i);
    const P4Program *base =
        builtin ? compose_builtin_base(test_arena, builtin, services[0].program, test_diagnostics)
                : NULL;
    const Composition *composition = compose(test_arena, &(Programs){&base, base != NULL, 1},
                                             &(Services){services, 2, 2}, test_diagnostics);
    assert_succeeds(composition);
    return composition;
}

const Composition *two_services(const char *builtin) {
    return compose_examples(builtin, (Service[2]){0});
}

const char *two_services_job(const char *builtin) {
    Service services[2];
    const Composition *composition = compose_examples(builtin, services);
    P4Commands commands = {0};
    for (size_t i = 0; i < 2; i++) {
        P4Commands own = commands_of(services[i].program, read_file(FOLDERS[i], "entries.txt"));
        compose_commands(test_arena, &composition->services[i], &own, &commands);
    }
    Text entries = {.arena = test_arena};
    EACH (command, commands)
        text_printf(&entries, "%s\n", command->text);
    return job_with("'program': 'both.p4', 'entries': 'both.txt', 'capacity': {'stage': 5, "
                    "'memory': 7}, 'unfinished': 'drop'",
                    (const char *[]){"both.p4", composition->program->text, "both.txt",
                                     text_string(&entries), NULL});
}
