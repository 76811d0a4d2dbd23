#include "slicer/routers.h"

#include "slicer/ip.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Trace *trace;
    const Location *ethernet;
    int type_leaf;
    Ints read, written; // by a router
} Finder;

#define REFUSE(finder, range, reason)                                                              \
    FAIL((finder)->diagnostics, p4_place((finder)->trace->program, range),                         \
         "a router lies inside a path, so p4span's header must travel in IP, but %s", reason)

// 1 or 0, or NONE if that is known only at run time.
static int key_matches(const P4Expr *key, int64_t type) {
    int64_t first, second;
    if (key->kind == P4_EXPR_DONT_CARE)
        return 1;
    if (p4_constant(key, &first))
        return first == type;
    if (key->kind != P4_EXPR_BINARY || !p4_constant(key->operands.at[0], &first) ||
        !p4_constant(key->operands.at[1], &second))
        return NONE;
    return key->op == P4_OP_RANGE ? first <= type && type <= second : !((first ^ type) & second);
}

// Sets `next` to where the parser goes with that EtherType, or to NULL where it ends.
static bool step_on(const Finder *finder, const PacketUse *use, int64_t type,
                    const PacketUse **next) {
    const PacketUse *nodes = finder->trace->parse.at;
    *next = use->next.count ? &nodes[use->next.at[0]] : NULL;
    if (!use->select)
        return use->next.count <= 1;
    if (use->selects_on != finder->type_leaf)
        return false;
    *next = NULL;
    for (size_t i = 0; i < use->select->cases.count && !*next; i++) {
        int matches = key_matches(use->select->cases.at[i].keys.at[0], type);
        if (matches == NONE)
            return false;
        *next = matches ? &nodes[use->next.at[i]] : NULL;
    }
    return true;
}

// Sets `header` to what the parser takes after the Ethernet header, or to NULL.
static bool follow_type(Finder *finder, const PacketUse *from, int64_t type,
                        const Location **header) {
    const PacketUse *use = from;
    for (size_t hops = 0; hops < finder->trace->parse.count && step_on(finder, use, type, &use);
         hops++) {
        *header = use ? use->header : NULL;
        if (!use || use->kind == PARSE_EXTRACT)
            return true;
        if (use->kind != PARSE_JOIN)
            break;
    }
    return REFUSE(
        finder, from->call->range,
        "it cannot tell which header is IP: after this one, select on the EtherType alone");
}

static bool has_whole_header(const Location *header, const IpVersion *version) {
    if (header->type->kind != P4_TYPE_HEADER || header->parent->type->kind != P4_TYPE_STRUCT)
        return false;
    int bits = 0;
    for (size_t i = 0;
         i < header->type->fields.count && header->type->fields.at[i].type->kind != P4_TYPE_VARBIT;
         i++)
        bits += p4_type_bits(header->type->fields.at[i].type);
    return bits >= version->bytes * 8 &&
           location_field_at(header, version->ttl.offset, version->ttl.bits) &&
           (!version->checksum.bits ||
            location_field_at(header, version->checksum.offset, version->checksum.bits));
}

static bool overlaps(IpField field, int offset, int bits) {
    return offset < field.offset + field.bits && field.offset < offset + bits;
}

static void note_router_uses(Finder *finder, const Location *header, const IpVersion *version) {
    int offset = 0;
    for (size_t i = 0; offset < version->bytes * 8; i++) {
        const Location *field = header->children.at[i];
        int bits = p4_type_bits(field->type);
        if (overlaps(version->ttl, offset, bits) || overlaps(version->checksum, offset, bits))
            PUSH(finder->arena, &finder->written, field->first_leaf);
        if (overlaps(version->length, offset, bits) || overlaps(version->source, offset, bits) ||
            overlaps(version->destination, offset, bits))
            PUSH(finder->arena, &finder->read, field->first_leaf);
        offset += bits;
    }
}

static bool writes_field(const Trace *trace, const Location *header, IpField wanted) {
    int offset = 0;
    for (size_t i = 0; offset < wanted.offset + wanted.bits; i++) {
        const Location *field = header->children.at[i];
        int bits = p4_type_bits(field->type);
        EACH (step, trace->steps)
            if (overlaps(wanted, offset, bits) && ints_contain(&step->writes, field->first_leaf))
                return true;
        offset += bits;
    }
    return false;
}

// The switch brings the TTL up to date after its parser, and wraps the packet as it arrived.
static bool check_steps(Finder *finder, const Location *header) {
    EACH (step, finder->trace->steps) {
        if (ints_contain(&step->writes, finder->type_leaf) ||
            (header && ints_contain(&step->writes, LAST(header->children)->first_leaf)))
            return REFUSE(finder, step->range, "this may change what kind of packet it is");
        EACH (leaf, finder->written)
            if (step->stage == STAGE_PARSER && ints_contain(&step->reads, *leaf))
                return REFUSE(finder, step->range,
                              "the parser then sees an old TTL: read it in ingress");
    }
    return true;
}

static bool describe_version(Finder *finder, const IpVersion *version, IpHeader *described) {
    const Location *header = NULL;
    const PacketUse *first = NULL;
    EACH (use, finder->trace->parse) {
        const Location *found;
        if (use->header != finder->ethernet)
            continue;
        if (!follow_type(finder, use, version->ether_type, &found))
            return false;
        if (first && found != header)
            return REFUSE(finder, use->call->range, "the parser reads IP in two ways");
        if (found && !has_whole_header(found, version))
            return REFUSE(finder, use->call->range,
                          "the IP header that follows this one must be one whole header, with a "
                          "field for the TTL and one for any checksum");
        header = found;
        first = use;
    }
    if (header) {
        *described =
            (IpHeader){location_path(finder->arena, header, finder->trace->headers), header->type,
                       writes_field(finder->trace, header, version->protocol)};
        note_router_uses(finder, header, version);
    }
    return check_steps(finder, header);
}

static bool check_ethernet(Finder *finder, const Wire *wire) {
    const Trace *trace = finder->trace;
    if (trace->architecture->kind != ARCHITECTURE_V1MODEL)
        return REFUSE(finder, trace->program->main->range, "it can do so only on v1model");
    EACH (extract, wire->ethernet.extracts)
        if (!wire->ethernet.type || !extract->metadata)
            return REFUSE(finder, extract->statement->range,
                          "this header must then end with the EtherType, and its parser must take "
                          "the whole metadata");
    return true;
}

const IpHeaders *routers_describe(Arena *arena, Trace *trace, const Wire *wire,
                                  Diagnostics *diagnostics) {
    Finder finder = {.arena = arena,
                     .diagnostics = diagnostics,
                     .trace = trace,
                     .ethernet = wire->ethernet_header};
    if (!check_ethernet(&finder, wire))
        return NULL;
    finder.type_leaf = location_field(finder.ethernet, wire->ethernet.type->name)->first_leaf;
    IpHeaders *headers = NEW(arena, IpHeaders);
    for (size_t i = 0; i < COUNT_OF(IP_VERSIONS); i++)
        if (!describe_version(&finder, &IP_VERSIONS[i], &headers->by_version[i]))
            return NULL;
    for (int address = finder.ethernet->first_leaf; address < finder.type_leaf; address++)
        PUSH(arena, &finder.written, address);
    Step *routers =
        trace_add_unmarked(arena, trace, wire->ethernet.extracts.at[0].statement->range);
    routers->reads = finder.read;
    routers->writes = finder.written;
    routers->is_router = true;
    return headers;
}
