#include "slicer/wire.h"

#include "slicer/regions.h"

enum { ADDRESS_BITS = 96, ETHER_TYPE_BITS = 16 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Trace *trace;
    Wire *wire;
    const Location *ethernet;
    int *emit_order; // by leaf, from 1; 0 if it is not emitted
    int *visited;    // by parse node: the search that last reached it
    int search;
} Reader;

#define REFUSE(reader, range, ...)                                                                 \
    FAIL((reader)->diagnostics, p4_place((reader)->trace->program, range), __VA_ARGS__)

// The nodes that follow `from` before any more bytes are taken, those that take them included.
static Ints nodes_after(Reader *reader, int from) {
    const PacketUse *parse = reader->trace->parse.at;
    Ints found = {0};
    reader->search++;
    PUSH(reader->arena, &found, from);
    for (size_t i = 0; i < found.count; i++) {
        const PacketUse *use = &parse[found.at[i]];
        if (i && (use->kind == PARSE_EXTRACT || use->kind == PARSE_DISCARD))
            continue;
        EACH (next, use->next) {
            if (reader->visited[*next] != reader->search)
                PUSH(reader->arena, &found, *next);
            reader->visited[*next] = reader->search;
        }
    }
    return (Ints){found.at + 1, found.count - 1, 0};
}

static bool looks_like_ethernet(const Location *header) {
    if (!header || header->type->kind != P4_TYPE_HEADER ||
        header->parent->type->kind != P4_TYPE_STRUCT)
        return false;
    int bits = p4_type_bits(header->type);
    return bits == ADDRESS_BITS ||
           (bits == ADDRESS_BITS + ETHER_TYPE_BITS &&
            p4_type_bits(LAST(header->type->fields).type) == ETHER_TYPE_BITS);
}

static bool describe_use(Reader *reader, const PacketUse *use, EthernetUse *described) {
    const P4Expr *packet = use->call->operands.at[0]->operands.at[0];
    const Locations *standard = &reader->trace->standard;
    *described = (EthernetUse){
        .statement = use->statement,
        .packet = packet->name,
        .headers = location_spell(reader->arena, reader->ethernet->parent, use->scope, false),
        .metadata = location_spell(reader->arena, reader->trace->metadata, use->scope, true),
        .standard = location_spell(reader->arena, standard->count ? standard->at[0] : NULL,
                                   use->scope, true)};
    if (!described->statement || !described->headers)
        return REFUSE(reader, use->call->range,
                      "p4span's header goes right after this one, so this must run "
                      "unconditionally, where the whole struct of headers is in scope");
    return true;
}

// The state is split after the extract, and its variables do not reach the second half.
static bool check_state_splits(Reader *reader, const PacketUse *use) {
    for (const Binding *binding = use->scope; binding->location; binding = binding->outer) {
        const P4Decl *owner = binding->decl->parent;
        if (owner && owner->kind == P4_DECL_STATE &&
            is_used_after(reader->trace->program, binding->decl, use->call->range,
                          owner->range.last))
            return REFUSE(reader, binding->decl->range,
                          "declare '%s' after the Ethernet header is extracted, or outside the "
                          "state",
                          binding->decl->name);
    }
    return true;
}

static bool add_first_extract(Reader *reader, const PacketUse *use) {
    if (!looks_like_ethernet(use->header) || (reader->ethernet && reader->ethernet != use->header))
        return REFUSE(reader, use->call->range,
                      "the parser must start every packet with one Ethernet header: two addresses "
                      "and, optionally, a 16-bit type");
    reader->ethernet = use->header;
    EthernetUse described;
    if (!describe_use(reader, use, &described) || !check_state_splits(reader, use))
        return false;
    PUSH(reader->arena, &reader->wire->ethernet.extracts, described);
    return true;
}

static bool check_length_is_read_late(Reader *reader, const Ints *early_nodes) {
    const Trace *trace = reader->trace;
    int length = trace_standard_leaf(trace, "packet_length");
    bool can_correct = true;
    EACH (extract, reader->wire->ethernet.extracts)
        can_correct &= extract->standard != NULL;
    EACH (step, trace->steps) {
        bool is_early =
            step->parse_node == 0 || (ints_contain(early_nodes, step->parse_node) &&
                                      trace->parse.at[step->parse_node].kind != PARSE_EXTRACT);
        if (ints_contain(&step->reads, length) && (is_early || !can_correct))
            return REFUSE(reader, step->range,
                          "packet_length counts p4span's header here: read it after a parser that "
                          "has the standard metadata has extracted the Ethernet header");
    }
    return true;
}

static bool find_ethernet(Reader *reader) {
    const Trace *trace = reader->trace;
    Ints first = nodes_after(reader, 0);
    EACH (node, first) {
        const PacketUse *use = &trace->parse.at[*node];
        if (use->kind == PARSE_LOOKAHEAD && use->bits > ADDRESS_BITS)
            return REFUSE(reader, use->call->range,
                          "this would see p4span's header: extract the Ethernet header first");
        if ((use->kind == PARSE_EXTRACT || use->kind == PARSE_DISCARD) &&
            !add_first_extract(reader, use))
            return false;
    }
    if (!reader->ethernet)
        return REFUSE(reader, trace->blocks.at[STAGE_PARSER]->range,
                      "the parser must extract an Ethernet header, as p4span's follows it");
    reader->wire->ethernet_header = reader->ethernet;
    Ethernet *ethernet = &reader->wire->ethernet;
    const Location *holder = reader->ethernet->parent;
    ethernet->holder = holder->type->decl;
    ethernet->holder_path = location_path(reader->arena, holder, trace->headers);
    EACH (field, holder->type->fields)
        if (location_field(holder, field->name) == reader->ethernet)
            ethernet->field = field;
    if (p4_type_bits(reader->ethernet->type) > ADDRESS_BITS)
        ethernet->type = &LAST(reader->ethernet->type->fields);
    return check_length_is_read_late(reader, &first);
}

static void note_mismatch(Reader *reader, const PacketUse *use) {
    if (!reader->wire->mismatch)
        reader->wire->mismatch = use->call;
}

static void note_emitted(Reader *reader, const PacketUse *use, int *count) {
    const Trace *trace = reader->trace;
    for (int i = 0; i < use->header->leaf_count; i++) {
        int leaf = use->header->first_leaf + i;
        const Location *location = trace->leaves.at[leaf];
        if (reader->emit_order[leaf])
            note_mismatch(reader, use);
        reader->emit_order[leaf] = ++*count;
        reader->wire->is_sent[leaf] = reader->emit_order[reader->ethernet->first_leaf] > 0;
        if (location->is_validity && !reader->wire->is_sent[leaf])
            PUSH(reader->arena, &reader->wire->ethernet.emitted_before,
                 location_path(reader->arena, location->parent, trace->headers));
    }
}

static bool read_deparser(Reader *reader) {
    const Trace *trace = reader->trace;
    int count = 0;
    EACH (use, trace->emits) {
        bool is_header = use->header && use->header->storage == STORAGE_PACKET;
        bool has_ethernet = location_contains(use->header, reader->ethernet);
        if (!is_header || !use->statement ||
            (has_ethernet && reader->wire->is_sent[reader->ethernet->first_leaf]))
            return REFUSE(reader, use->call->range,
                          "the deparser must emit the program's own headers, each once and "
                          "unconditionally");
        note_emitted(reader, use, &count);
        EthernetUse described;
        if (use->header != reader->ethernet)
            continue;
        if (!describe_use(reader, use, &described))
            return false;
        PUSH(reader->arena, &reader->wire->ethernet.emits, described);
    }
    if (!reader->wire->is_sent[reader->ethernet->first_leaf])
        return REFUSE(reader, trace->blocks.at[STAGE_DEPARSER]->range,
                      "the deparser must emit the Ethernet header, as p4span's follows it");
    return true;
}

static void check_extract(Reader *reader, int node) {
    const PacketUse *use = &reader->trace->parse.at[node];
    for (int i = 0; i < use->header->leaf_count; i++) {
        int leaf = use->header->first_leaf + i;
        reader->wire->is_parsed[leaf] = true;
        if (!reader->wire->is_sent[leaf])
            note_mismatch(reader, use);
    }
    Ints following = nodes_after(reader, node);
    EACH (next, following) {
        const Location *header = reader->trace->parse.at[*next].header;
        bool fills_stack = header == use->header && header->type->kind == P4_TYPE_STACK;
        if (header && !fills_stack &&
            reader->emit_order[header->first_leaf] <= reader->emit_order[use->header->first_leaf])
            note_mismatch(reader, &reader->trace->parse.at[*next]);
    }
}

// Marks the fields in the next `bits` of the packet. `reach` holds, by node, the most bits that
// have been marked from there.
static void mark_peeked(Reader *reader, int node, int bits, int *reach) {
    if (bits <= reach[node])
        return;
    reach[node] = bits;
    Ints following = nodes_after(reader, node);
    EACH (next, following) {
        const Location *header = reader->trace->parse.at[*next].header;
        if (!header)
            continue;
        // Only a plain header of fixed size says where its fields lie.
        bool is_plain = header->type->kind == P4_TYPE_HEADER;
        int left = bits;
        for (int i = 0; i < header->leaf_count && left > 0; i++) {
            const P4Type *type = reader->trace->leaves.at[header->first_leaf + i]->type;
            reader->wire->is_peeked[header->first_leaf + i] = type != NULL;
            if (is_plain && type && type->kind != P4_TYPE_VARBIT)
                left -= p4_type_bits(type);
        }
        mark_peeked(reader, *next, left, reach);
    }
}

static void compare_parser_with_deparser(Reader *reader) {
    const Trace *trace = reader->trace;
    int *reach = NEW_ARRAY(reader->arena, int, trace->parse.count);
    for (int node = 0; node < (int)trace->parse.count; node++) {
        const PacketUse *use = &trace->parse.at[node];
        if (use->kind == PARSE_EXTRACT)
            check_extract(reader, node);
        else if (use->kind == PARSE_LOOKAHEAD)
            mark_peeked(reader, node, use->bits, reach);
        else if (use->kind == PARSE_DISCARD)
            note_mismatch(reader, use);
    }
}

// Generated code adds a field to two structs, and changes the EtherType at the end of egress.
static bool check_additions_go_unseen(Reader *reader) {
    const Trace *trace = reader->trace;
    for (size_t i = 0; i < trace->structs_used.count; i++) {
        const Location *used = trace->structs_used.at[i];
        if (used == trace->metadata || location_contains(used, reader->ethernet))
            return REFUSE(reader, trace->struct_uses.at[i]->range,
                          "p4span adds a field to this struct, so it cannot be used as one value: "
                          "name its fields");
    }
    const P4Field *type = reader->wire->ethernet.type;
    int leaf = type ? location_field(reader->ethernet, type->name)->first_leaf : NONE;
    EACH (step, trace->steps) {
        if (step->stage > STAGE_EGRESS && step_touches(step, leaf))
            return REFUSE(reader, step->range,
                          "the EtherType is p4span's own after egress: keep a copy in metadata");
        reader->wire->ethernet.type_is_copied |=
            step->reads.count && ints_contain(&step->writes, leaf);
    }
    return true;
}

static bool calls_method(const Step *step, const char *name) {
    return step->call && !step->call->decl && string_equal(step->call->operands.at[0]->name, name);
}

// By leaf: the parser may take its header right after Ethernet.
static const bool *find_followers(Reader *reader) {
    const Trace *trace = reader->trace;
    bool *follows = NEW_ARRAY(reader->arena, bool, trace->leaves.count);
    for (int node = 0; node < (int)trace->parse.count; node++) {
        if (trace->parse.at[node].header != reader->ethernet)
            continue;
        Ints following = nodes_after(reader, node);
        EACH (next, following) {
            const Location *header = trace->parse.at[*next].header;
            for (int i = 0; header && i < header->leaf_count; i++)
                follows[header->first_leaf + i] = true;
        }
    }
    return follows;
}

static bool is_emitted_next(const Reader *reader, const Location *field) {
    const Location *header = location_header(field);
    return header && reader->emit_order[header->first_leaf] ==
                         reader->emit_order[LAST(reader->ethernet->children)->first_leaf] + 1;
}

static bool starts_its_header(const Location *field) {
    int offset = 0;
    for (size_t i = 0; field->parent->children.at[i] != field && offset < ETHER_TYPE_BITS; i++)
        offset += p4_type_bits(field->parent->children.at[i]->type);
    return offset < ETHER_TYPE_BITS;
}

// Generated code drops a frame whose EtherType the program has made p4span's. For that it needs
// the field, unless hosts cannot choose what comes to lie after the addresses.
static bool check_type_is_guarded(Reader *reader) {
    const Trace *trace = reader->trace;
    if (reader->wire->ethernet.type)
        return true;
    const bool *follows = find_followers(reader);
    EACH (step, trace->steps)
        EACH (leaf, step->writes) {
            const Location *field = trace->leaves.at[*leaf];
            if (field->is_validity
                    ? follows[*leaf] && !calls_method(step, "setValid")
                    : step->reads.count && (follows[*leaf] || is_emitted_next(reader, field)) &&
                          starts_its_header(field))
                return REFUSE(
                    reader, step->range,
                    "this changes what follows the MAC addresses, where a host could then "
                    "forge p4span's header: end the Ethernet header with the 16-bit type");
        }
    return true;
}

// A header that comes before Ethernet is harmless only on the way to the CPU.
static void find_unframing(Reader *reader) {
    const Trace *trace = reader->trace;
    Wire *wire = reader->wire;
    if (trace->cpu_port)
        PUSH(reader->arena, &wire->cpu_ports, (P4Expr *)trace->cpu_port);
    EACH (step, trace->steps) {
        EACH (leaf, step->writes) {
            const Location *location = trace->leaves.at[*leaf];
            bool covers = reader->emit_order[*leaf] && !wire->is_sent[*leaf] &&
                          !calls_method(step, "setInvalid");
            bool removes = location->parent == reader->ethernet && !calls_method(step, "setValid");
            if (location->is_validity && covers && step->exit_port)
                PUSH(reader->arena, &wire->cpu_ports, (P4Expr *)step->exit_port);
            else if (location->is_validity && (covers || removes))
                wire->unframing = step;
        }
    }
}

bool wire_describe(Arena *arena, const Trace *trace, Wire *wire, Diagnostics *diagnostics) {
    size_t leaves = trace->leaves.count;
    *wire = (Wire){.is_parsed = NEW_ARRAY(arena, bool, leaves),
                   .is_sent = NEW_ARRAY(arena, bool, leaves),
                   .is_peeked = NEW_ARRAY(arena, bool, leaves)};
    Reader reader = {.arena = arena,
                     .diagnostics = diagnostics,
                     .trace = trace,
                     .wire = wire,
                     .emit_order = NEW_ARRAY(arena, int, leaves),
                     .visited = NEW_ARRAY(arena, int, trace->parse.count)};
    if (!find_ethernet(&reader) || !read_deparser(&reader))
        return false;
    compare_parser_with_deparser(&reader);
    find_unframing(&reader);
    return check_additions_go_unseen(&reader) && check_type_is_guarded(&reader);
}
