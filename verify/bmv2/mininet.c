// The tooling wants hosts named h1, h2, ... and switches s1, s2, ...
#include "verify/bmv2/mininet.h"

#include <ctype.h>

#include "verify/bmv2/hosts.h"

extern const char mininet_makefile[], mininet_runner[];

typedef struct {
    Arena *arena;
    const NetworkUnderTest *network;
    Wiring *wiring;
    FileList *files;
    int *number; // by node, from 1
    Map program_by_source, program_by_stem;
    Strings stems; // of the programs' files
    json_t *switches, *links, *hosts;

} Exporter;

static void add_file(Exporter *exporter, const char *name, const char *text) {
    PUSH(exporter->arena, exporter->files, (File){name, text, strlen(text)});
}

// Make hands the name to a shell as it is.
static const char *safe_stem(Arena *arena, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    Text stem = {.arena = arena};
    for (const char *at = name; *at && *at != '.'; at++)
        text_append_bytes(&stem,
                          isalnum((unsigned char)*at) || (at > name && *at == '-') ? at : "_", 1);
    return stem.length ? text_string(&stem) : "_";
}

static const char *add_program(Exporter *exporter, const Source *program) {
    Arena *arena = exporter->arena;
    int next = (int)exporter->stems.count;
    uintptr_t key = (uintptr_t)program;
    int index = map_intern(arena, &exporter->program_by_source, &key, sizeof key, next);
    if (index < next)
        return exporter->stems.at[index];
    const char *stem = safe_stem(arena, program->name);
    while (map_intern_name(arena, &exporter->program_by_stem, stem, next) != next)
        stem = string_format(arena, "%s_%d", stem, next);
    PUSH(arena, &exporter->stems, stem);
    add_file(exporter, string_format(arena, "%s.p4", stem), program->text);
    return stem;
}

static void add_switch(Exporter *exporter, int node) {
    Arena *arena = exporter->arena;
    const SwitchUnderTest *input = &exporter->network->switches[node];
    exporter->number[node] = (int)json_object_size(exporter->switches) + 1;
    const char *name = string_format(arena, "s%d", exporter->number[node]);
    const char *commands = string_format(arena, "%s-commands.txt", name);
    const char *compiled =
        string_format(arena, "build/%s.json", add_program(exporter, input->program));
    add_file(exporter, commands, input->commands->text);
    json_object_set_new(exporter->switches, name,
                        json_pack("{so* ss ss}", "id",
                                  json_string(exporter->network->topology->nodes.at[node].id),
                                  "program", compiled, "cli_input", commands));
}

static json_t *port_name(const Exporter *exporter, int node, int port) {
    return json_sprintf("s%d-p%d", exporter->number[node], port);
}

static bool add_links(Exporter *exporter, int node, Diagnostics *diagnostics) {
    const Crossings *crossings = wiring_crossings(exporter->wiring, node);
    EACH (crossing, *crossings) {
        if (crossing > crossings->at && crossing[-1].port == crossing->port)
            return FAIL(diagnostics, (Place){0},
                        "port %d of '%s' reaches several switches through nodes that run no P4, "
                        "and the tutorials' tooling has no such nodes",
                        crossing->port, exporter->network->topology->nodes.at[node].id);

        if (node < crossing->peer ||
            (node == crossing->peer && crossing->port < crossing->peer_port))
            json_array_append_new(
                exporter->links,
                json_pack("[oo]", port_name(exporter, node, crossing->port),
                          port_name(exporter, crossing->peer, crossing->peer_port)));
    }
    return true;
}

static const char *ip_text(Arena *arena, uint32_t ip) {
    return string_format(arena, "%u.%u.%u.%u", ip >> 24, ip >> 16 & 255, ip >> 8 & 255, ip & 255);
}

static const char *mac_text(Arena *arena, uint64_t mac) {
    Text text = {.arena = arena};
    for (int shift = 40; shift >= 0; shift -= 8)
        text_printf(&text, "%02x%s", (unsigned)(mac >> shift & 255), shift ? ":" : "");
    return text_string(&text);
}

// Programs seldom forward ARP, so each host is told the others' addresses.
static void add_host(Exporter *exporter, const Hosts *hosts, const Host *host) {
    Arena *arena = exporter->arena;
    json_t *commands = json_pack("[s]", "ip route add default dev eth0");
    EACH (other, *hosts)
        if (other != host)
            json_array_append_new(commands, json_sprintf("ip neigh replace %s lladdr %s dev eth0",
                                                         ip_text(arena, other->ip),
                                                         mac_text(arena, other->mac)));

    const char *name = string_format(arena, "h%td", host - hosts->at + 1);
    json_object_set_new(exporter->hosts, name,
                        json_pack("{ss+ ss so}", "ip", ip_text(arena, host->ip), "/24", "mac",
                                  mac_text(arena, host->mac), "commands", commands));
    json_array_append_new(exporter->links,
                          json_pack("[so]", name, port_name(exporter, host->node, host->port)));
}

static void add_topology(Exporter *exporter) {
    json_t *root =
        json_owned_by(exporter->arena, json_pack("{si sO sO sO}", "fabric_mtu",
                                                 HOST_MTU + exporter->network->header_bytes,
                                                 "hosts", exporter->hosts, "switches",
                                                 exporter->switches, "links", exporter->links));
    size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII, length = json_dumpb(root, NULL, 0, flags);
    char *text = arena_allocate(exporter->arena, length + 2, 1);
    json_dumpb(root, text, length, flags);
    text[length] = '\n';
    add_file(exporter, "topology.json", text);
}

bool mininet_export(Arena *arena, const NetworkUnderTest *network, FileList *files,
                    Diagnostics *diagnostics) {
    int count = (int)network->topology->nodes.count;
    Exporter exporter = {.arena = arena,
                         .network = network,
                         .wiring = wiring_create(arena, network->topology),
                         .files = files,
                         .number = NEW_ARRAY(arena, int, count),
                         .switches = json_owned_by(arena, json_object()),
                         .links = json_owned_by(arena, json_array()),
                         .hosts = json_owned_by(arena, json_object())};
    Hosts hosts = hosts_infer(arena, network, exporter.wiring);
    if (count > MAX_MININET_SWITCHES || hosts.count > MAX_MININET_HOSTS)
        return FAIL(diagnostics, (Place){0},
                    "a network for Mininet can have %d switches and %d hosts, not %d and %zu",
                    MAX_MININET_SWITCHES, MAX_MININET_HOSTS, count, hosts.count);
    add_file(&exporter, "Makefile", mininet_makefile);
    add_file(&exporter, "run.py", mininet_runner);
    for (int node = 0; node < count; node++)
        if (network->switches[node].original)
            add_switch(&exporter, node);
    for (int node = 0; node < count; node++)
        if (network->switches[node].original && !add_links(&exporter, node, diagnostics))
            return false;
    EACH (host, hosts)
        add_host(&exporter, &hosts, host);
    add_topology(&exporter);
    return true;
}
