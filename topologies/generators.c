#include "topologies/generators.h"

#include <stdlib.h>
#include <strings.h>

#include "topologies/ports.h"

enum { MAX_SIZES = 3 };

typedef struct {
    Arena *arena;
    Topology *topology;
    const char *refusal; // why the sizes give no network
} Site;

// Switches of one role, which are consecutive nodes.
typedef struct {
    int first, count;
} Tier;

// Called before anything is built. The counts are doubles so that they cannot overflow.
static bool fits(Site *site, double switches, double links) {
    if (switches > MAX_SWITCHES || links > MAX_LINKS)
        site->refusal = string_format(site->arena, PAST_THE_LIMIT);
    return !site->refusal;
}

static Tier add_tier(Site *site, const char *role, int count) {
    Topology *topology = site->topology;
    Tier tier = {(int)topology->nodes.count, count};
    for (int i = 0; i < count; i++) {
        const char *id = string_format(site->arena, "%s%d", role, i);
        map_intern_name(site->arena, &topology->node_by_id, id, tier.first + i);
        PUSH(site->arena, &topology->nodes, (Node){.id = id, .role = role});
    }
    return tier;
}

static void add_link(Site *site, int from, int to) {
    PUSH(site->arena, &site->topology->links,
         (Link){.ends = {from, to}, .ports = {NO_PORT, NO_PORT}, .cost = 1});
}

static void link_all(Site *site, Tier upper, Tier lower) {
    for (int i = 0; i < upper.count; i++)
        for (int j = 0; j < lower.count; j++)
            add_link(site, upper.first + i, lower.first + j);
}

static void build_clos(Site *site, const int *sizes) {
    double outer = (double)sizes[0] + sizes[2];
    if (!fits(site, outer + sizes[1], outer * sizes[1]))
        return;
    Tier core = add_tier(site, "core", sizes[0]);
    Tier agg = add_tier(site, "agg", sizes[1]);
    Tier edge = add_tier(site, "edge", sizes[2]);
    link_all(site, core, agg);
    link_all(site, agg, edge);
}

static void build_fat_tree(Site *site, const int *sizes) {
    int pods = sizes[0], half = pods / 2;
    if (pods % 2)
        site->refusal = "K must be even";
    if (!fits(site, 5.0 * half * half, 4.0 * half * half * half))
        return;
    Tier core = add_tier(site, "core", half * half);
    Tier agg = add_tier(site, "agg", pods * half);
    Tier edge = add_tier(site, "edge", pods * half);
    for (int a = 0; a < agg.count; a++)
        for (int i = 0, pod = a / half; i < half; i++) {
            add_link(site, core.first + a % half * half + i, agg.first + a);
            add_link(site, agg.first + a, edge.first + pod * half + i);
        }
}

static void build_leaf_spine(Site *site, const int *sizes) {
    if (!fits(site, (double)sizes[0] + sizes[1], (double)sizes[0] * sizes[1]))
        return;
    Tier spine = add_tier(site, "spine", sizes[0]);
    Tier leaf = add_tier(site, "leaf", sizes[1]);
    link_all(site, spine, leaf);
}

static void build_tree(Site *site, const int *sizes) {
    int depth = sizes[0], branches = sizes[1];
    double switches = 1, leaves = 1;
    for (int level = 1; level < depth && switches <= MAX_SWITCHES; level++) {
        leaves *= branches;
        switches += leaves;
    }
    if (!fits(site, switches, switches - 1))
        return;
    Tier core = add_tier(site, "core", depth > 1);
    add_tier(site, "agg", (int)(switches - leaves) - core.count);
    add_tier(site, "edge", (int)leaves);
    for (int child = 1; child < (int)switches; child++)
        add_link(site, (child - 1) / branches, child);
}

// Links a node to `count` different switches of a tier.
static void link_at_random(Site *site, Random *random, int node, Tier tier, int count) {
    for (int linked = 0; linked < count;) {
        int home = tier.first + random_below(random, tier.count);
        bool is_new = true;
        for (int back = 1; back <= linked; back++)
            is_new &= site->topology->links.at[site->topology->links.count - back].ends[1] != home;
        if (is_new)
            add_link(site, node, home);
        linked += is_new;
    }
}

// Scale 1 has the tier sizes of the backbone in the DINC paper. The wiring is random, but fixed.
static void build_isp(Site *site, const int *sizes) {
    int scale = sizes[0];
    if (!fits(site, 8 + 1000.0 * scale, 28 + 2973.0 * scale))
        return;
    Tier core = add_tier(site, "core", 8);
    Tier outer = add_tier(site, "outer", 12 * scale);
    Tier metro = add_tier(site, "metro", 63 * scale);
    Tier edge = add_tier(site, "edge", 925 * scale);
    Tier backbone = {core.first, core.count + outer.count};
    Random random = {0};
    for (int i = 0; i < core.count; i++)
        link_all(site, (Tier){core.first + i, 1}, (Tier){core.first + i + 1, core.count - i - 1});
    for (int i = 0; i < outer.count; i++)
        link_at_random(site, &random, outer.first + i, core, 6);
    for (int i = 0; i < metro.count; i++)
        link_at_random(site, &random, metro.first + i, backbone, 2);
    for (int i = 0; i < edge.count; i++) {
        int backbone_homes = random_below(&random, 10) == 0;
        link_at_random(site, &random, edge.first + i, backbone, backbone_homes);
        link_at_random(site, &random, edge.first + i, metro, 3 - backbone_homes);
    }
}

typedef struct {
    const char *usage;
    int size_count;
    void (*build)(Site *site, const int *sizes);
} Generator;

static const Generator GENERATORS[] = {
    {"clos:CORE,AGG,EDGE", 3, build_clos},
    {"fat-tree:K", 1, build_fat_tree},
    {"leaf-spine:SPINES,LEAVES", 2, build_leaf_spine},
    {"tree:DEPTH,BRANCHES", 2, build_tree},
    {"isp:SCALE", 1, build_isp},
};

static const Generator *find_generator(const char *source) {
    for (size_t i = 0; i < COUNT_OF(GENERATORS); i++)
        if (!strncasecmp(source, GENERATORS[i].usage, strcspn(GENERATORS[i].usage, ":") + 1))
            return &GENERATORS[i];
    return NULL;
}

bool generator_is_named(const char *source) {
    return find_generator(source) != NULL;
}

const char *generator_list(Arena *arena) {
    Text list = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(GENERATORS); i++)
        text_printf(&list, "%s%s", i ? ", " : "", GENERATORS[i].usage);
    return text_string(&list);
}

static bool parse_sizes(const char *text, int count, int *sizes) {
    for (int i = 0; i < count; i++) {
        char *end;
        long size = strtol(text, &end, 10);
        end += strspn(end, " ");
        if (size < 1 || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        sizes[i] = (int)MIN(size, 2 * MAX_LINKS); // still past every limit
        text = end + 1;
    }
    return true;
}

Topology *generator_run(Arena *arena, const char *source, Place named_at,
                        Diagnostics *diagnostics) {
    const Generator *generator = find_generator(source);
    Site site = {arena, NEW(arena, Topology), NULL};
    int sizes[MAX_SIZES];
    if (parse_sizes(strchr(source, ':') + 1, generator->size_count, sizes))
        generator->build(&site, sizes);
    else
        site.refusal =
            string_format(arena, "write %s, with whole numbers from 1", generator->usage);
    if (site.refusal) {
        report_error(diagnostics, named_at, "cannot generate '%s': %s", source, site.refusal);
        return NULL;
    }
    ports_assign(arena, site.topology, &(Map){0});
    return site.topology;
}
