// Shortest-path entries for the built-in bases. docs/bases.md has the address plan.
#include "job/read/software.h"

enum {
    HOSTS_PER_SWITCH = 2,
    BUCKETS = 256,      // of the router's hash
    TABLE_SIZE = 4096,  // of each of the bases' tables
    MAX_NUMBER = 65535, // of a switch
    MAX_ENTRIES = 1000000,
};

typedef enum { FORWARDS_OWN_WAY, FORWARDS_BY_MAC, FORWARDS_BY_IP } Forwarder;

typedef struct {
    int port, peer;
} Hop;

typedef VEC(Hop) Hops;

typedef struct {
    Forwarder forwarder;
    Text commands;
    Map groups; // from a group's next hops to its number
    int destinations, next_hops;
} LabSwitch;

typedef struct {
    Arena *arena;
    const Job *job;
    LabSwitch *switches; // by node
    Map cheapest_link;   // from a pair of nodes
    size_t entries;
} Lab;

// Host 0 is the switch itself.
static const char *mac_address(Arena *arena, int node, int host) {
    return string_format(arena, "02:00:00:%02x:%02x:%02x", (node + 1) >> 8, (node + 1) & 0xff,
                         host);
}

static const char *ip_address(Arena *arena, int node, int host) {
    return string_format(arena, "10.%d.%d.%d", (node + 1) >> 8, (node + 1) & 0xff, host);
}

// The lowest ports from 1 that have no link and do not lead to the CPU.
static int host_port(const Job *job, int node, int host) {
    for (int port = 1;; port++)
        if (!ports_have(&job->ports[node], port) && !ports_have(&job->gateways[node], port) &&
            port != job->cpu_port && !--host)
            return port;
}

static void index_links(Lab *lab) {
    const Links *links = &lab->job->topology->links;
    EACH (link, *links)
        for (int end = 0; end < 2; end++) {
            Pair ends = {link->ends[end], link->ends[!end]};
            int index = map_get(&lab->cheapest_link, &ends, sizeof ends);
            const Link *known = index < 0 ? NULL : &links->at[index];
            if (!known ||
                link_cost_from(link, end) < link_cost_from(known, known->ends[0] != ends.from))
                map_set(lab->arena, &lab->cheapest_link, &ends, sizeof ends,
                        (int)(link - links->at));
        }
}

static Hop hop_to(const Lab *lab, int node, int peer) {
    Pair ends = {node, peer};
    const Link *link =
        &lab->job->topology->links.at[map_get(&lab->cheapest_link, &ends, sizeof ends)];
    return (Hop){link->ports[link->ends[0] != node], peer};
}

// A router addresses the next router. Anything else gets the frame under its host's address.
static bool leads_to_router(const Lab *lab, int node, Hop hop) {
    return hop.peer != node && lab->switches[hop.peer].forwarder == FORWARDS_BY_IP;
}

// Hosts that take the same next hops under the same addresses share a group.
static int group_of(Lab *lab, int node, const Hops *hops, int destination, int host) {
    LabSwitch *own = &lab->switches[node];
    int count = (int)MIN(hops->count, BUCKETS), key[BUCKETS + 1] = {0};
    for (int i = 0; i < count; i++) {
        key[i + 1] = hops->at[i].port;
        if (!leads_to_router(lab, node, hops->at[i]))
            key[0] = destination * HOSTS_PER_SWITCH + host;
    }
    int fresh = (int)own->groups.count + 1;
    int group = map_intern(lab->arena, &own->groups, key, (count + 1) * sizeof *key, fresh);
    for (int i = 0; group == fresh && i < count; i++, own->next_hops++, lab->entries++) {
        Hop hop = hops->at[i];
        text_printf(&own->commands, "table_add ipv4_next_hops ipv4_send %d %d->%d => %d %s %s 1\n",
                    group, i * BUCKETS / count, (i + 1) * BUCKETS / count - 1, hop.port,
                    mac_address(lab->arena, node, 0),
                    leads_to_router(lab, node, hop) ? mac_address(lab->arena, hop.peer, 0)
                                                    : mac_address(lab->arena, destination, host));
    }
    return group;
}

// `hops` is empty on the host's own switch.
static void add_host(Lab *lab, int node, Hops hops, int destination, int host) {
    LabSwitch *own = &lab->switches[node];
    Hop last = {hops.count ? 0 : host_port(lab->job, node, host), node};
    hops = hops.count ? hops : (Hops){&last, 1, 1};
    if (own->forwarder == FORWARDS_BY_MAC) {
        // Hosts take turns among the equal paths.
        size_t turn = (size_t)(destination * HOSTS_PER_SWITCH + host) % hops.count;
        text_printf(&own->commands, "table_add l2_stations l2_forward %s => %d\n",
                    mac_address(lab->arena, destination, host), hops.at[turn].port);
    } else {
        int group = group_of(lab, node, &hops, destination, host);
        text_printf(&own->commands, "table_add ipv4_routes ipv4_use_group %s/32 => %d\n",
                    ip_address(lab->arena, destination, host), group);
    }
    own->destinations++;
    lab->entries++;
}

static const char *why_too_many(const Lab *lab, size_t entries) {
    return entries > MAX_ENTRIES
               ? string_format(lab->arena, "there would be more than %d", MAX_ENTRIES)
               : NULL;
}

// Returns why the lab is too large, or NULL.
static const char *add_destination(Lab *lab, Router *router, int destination) {
    const PathGraph *graph = router_search(router, destination);
    Hops hops = {0};
    for (int step = 0; step < graph->count; step++) {
        int node = graph->order[step];
        if (lab->switches[node].forwarder == FORWARDS_OWN_WAY)
            continue;
        hops.count = 0;
        for (int i = graph->first_before[step]; i < graph->first_before[step + 1]; i++)
            PUSH(lab->arena, &hops, hop_to(lab, node, graph->order[graph->before[i]]));
        for (int host = 1; host <= HOSTS_PER_SWITCH; host++)
            add_host(lab, node, hops, destination, host);
        if (MAX(lab->switches[node].destinations, lab->switches[node].next_hops) > TABLE_SIZE)
            return string_format(lab->arena, "'%s' would need more than %d in one table",
                                 lab->job->topology->nodes.at[node].id, TABLE_SIZE);
    }
    return why_too_many(lab, lab->entries);
}

// Returns how many switches need entries.
static size_t find_forwarders(Lab *lab, const Bases *bases) {
    size_t count = 0;
    for (size_t node = 0; node < lab->job->topology->nodes.count; node++) {
        const char *name = lab->job->software[node] ? bases->names.at[bases->by_node[node]] : "";
        LabSwitch *own = &lab->switches[node];
        own->commands.arena = lab->arena;
        if (string_equal(name, BUILTIN_PREFIX "l2"))
            own->forwarder = FORWARDS_BY_MAC;
        else if (string_equal(name, BUILTIN_PREFIX "ipv4"))
            own->forwarder = FORWARDS_BY_IP;
        count += own->forwarder != FORWARDS_OWN_WAY;
    }
    return count;
}

static bool refuse(const Reader *reader, const char *why) {
    return FIELD_FAIL(reader, field_top(reader, "base"),
                      "p4span cannot make the built-in base's forwarding entries, as %s; give "
                      "your own in \"forwarding\", or \"forwarding\": {} for none",
                      why);
}

static void list_hosts(Arena *arena, Job *job, const Ints *ends) {
    job->hosts = NEW_ARRAY(arena, LabHosts, job->topology->nodes.count);
    EACH (node, *ends)
        for (int host = 1; host <= HOSTS_PER_SWITCH; host++)
            PUSH(arena, &job->hosts[*node],
                 (LabHost){host_port(job, *node, host), mac_address(arena, *node, host),
                           ip_address(arena, *node, host)});
}

static bool generate(const Reader *reader, Lab *lab, size_t forwarders) {
    Job *job = reader->job;
    Ints ends = traffic_ends(lab->arena, &job->traffic);
    if (!routing_is_plain_ecmp(&job->traffic.routing))
        return refuse(reader, "the job's paths are not the cheapest ones");
    if (job->topology->nodes.count > MAX_NUMBER)
        return refuse(
            reader, string_format(lab->arena, "the network has more than %d switches", MAX_NUMBER));
    const char *why = why_too_many(lab, forwarders * ends.count * HOSTS_PER_SWITCH);
    index_links(lab);
    Router *router = router_create_backward(lab->arena, job->topology);
    for (size_t i = 0; !why && i < ends.count; i++)
        why = add_destination(lab, router, ends.at[i]);
    if (why)
        return refuse(reader, why);
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        const Text *commands = &lab->switches[node].commands;
        const char *name =
            string_format(reader->arena, "<lab entries of %s>", job->topology->nodes.at[node].id);
        if (commands->length &&
            !p4_read_commands(reader->arena, job->software[node]->slicing->program,
                              source_create(reader->arena, name, commands->bytes, commands->length),
                              &job->forwarding[node], reader->diagnostics))
            return false;
    }
    list_hosts(reader->arena, job, &ends);
    add_note(reader,
             "The built-in base has shortest-path entries for a lab: each switch in the "
             "traffic has two hosts, whose ports and addresses plan.json lists as \"hosts\".");
    return true;
}

bool add_lab_entries(const Reader *reader, const Bases *bases) {
    if (!bases->programs.count || field_top(reader, "forwarding").value)
        return true;
    Lab lab = {arena_child(reader->arena), .job = reader->job};
    lab.switches = NEW_ARRAY(lab.arena, LabSwitch, reader->job->topology->nodes.count);
    size_t forwarders = find_forwarders(&lab, bases);
    bool is_done = !forwarders || generate(reader, &lab, forwarders);
    arena_destroy(lab.arena);
    return is_done;
}
