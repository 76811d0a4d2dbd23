// Carries the header past IP routers: it and the user's packet become the payload of an IP packet
// with the same addresses, class and TTL.
#include "codegen/v1model/v1model.h"
#include "slicer/ip.h"

extern const char codegen_v1model_ip_types[], codegen_v1model_ip_controls[],
    codegen_v1model_ip_parser[], codegen_v1model_ip_arrive[], codegen_v1model_ip_wrap[];

#define PROTOCOL "253" // kept for experiments by RFC 3692

typedef VEC(Blank) Blanks;

// The bits of the user's header, which may cut them into fields of its own.
static const char *bits_of(Arena *arena, const char *name, const P4Type *type, IpField wanted) {
    Text parts = {.arena = arena};
    int count = 0, end = wanted.offset + wanted.bits;
    const P4Field *field = type->fields.at;
    for (int offset = 0; offset < end; offset += p4_type_bits(field++->type)) {
        int bits = p4_type_bits(field->type);
        if (offset + bits <= wanted.offset)
            continue;
        const char *whole =
            cast_to_bits(arena, string_format(arena, "%s.%s", name, field->name), field->type);
        int high = bits - 1 - MAX(wanted.offset - offset, 0), low = MAX(offset + bits - end, 0);
        text_append(&parts, count++ ? " ++ " : "");
        if (high - low + 1 == bits)
            text_append(&parts, whole);
        else
            text_printf(&parts, "(%s)[%d:%d]", whole, high, low);
    }
    return count > 1 ? string_format(arena, "(%s)", text_string(&parts)) : text_string(&parts);
}

// Adds a blank such as "ipv4.ttl" for each field: the user's, or p4span's where the user has none.
static void add_fields(const Rewrite *rewrite, Blanks *blanks, const Names *names, size_t index) {
    Arena *arena = rewrite->arena;
    const IpVersion *version = &IP_VERSIONS[index];
    const IpHeader *own = &rewrite->cut->ip->by_version[index];
    const struct {
        const char *name;
        IpField place;
    } fields[] = {{"traffic_class", version->traffic_class},
                  {"length", version->length},
                  {"ttl", version->ttl},
                  {"checksum", version->checksum},
                  {"source", version->source},
                  {"destination", version->destination}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *text =
            own->path ? bits_of(arena, string_format(arena, "%s%s", names->headers, own->path),
                                own->type, fields[i].place)
                      : string_format(arena, "%s.p4span_inner_%s.%s", names->holder, version->name,
                                      fields[i].name);
        PUSH(arena, blanks,
             (Blank){string_format(arena, "%s.%s", version->name, fields[i].name), text});
    }
    PUSH(arena, blanks,
         (Blank){string_format(arena, "%s_growth", version->name),
                 decimal(arena, version->bytes + rewrite->layout->header_bytes)});
}

static const char *fill_for_control(const Rewrite *rewrite, const char *template,
                                    const Names *names) {
    Arena *arena = rewrite->arena;
    const Blank common[] = {
        {"holder", names->holder},
        {"state", names->state},
        {"standard", names->standard},
        {"type", read_ether_type(arena, &rewrite->cut->ethernet, names->ethernet)},
        {"has_own_type", v1model_has_own_type(rewrite, names)},
        {"protocol", PROTOCOL},
    };
    Blanks blanks = {0};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        PUSH(arena, &blanks, common[i]);
    for (size_t i = 0; i < COUNT_OF(IP_VERSIONS); i++)
        add_fields(rewrite, &blanks, names, i);
    const char *lines = template_fill(arena, template, blanks.at);
    return string_copy(arena, lines, strlen(lines) - 1);
}

static const char *arrive(const Rewrite *rewrite, const Names *names) {
    return fill_for_control(rewrite, codegen_v1model_ip_arrive, names);
}

static const char *announce(const Rewrite *rewrite, const Names *names) {
    return string_format(rewrite->arena, "%s.ether_type = %s;\n%s", names->header,
                         read_ether_type(rewrite->arena, &rewrite->cut->ethernet, names->ethernet),
                         fill_for_control(rewrite, codegen_v1model_ip_wrap, names));
}

// A host could otherwise hide a header of its own behind a shim that the program takes out.
static const char *drop_disguised(const Rewrite *rewrite, const Names *names) {
    Code code = code_start(rewrite->arena);
    for (size_t i = 0; i < COUNT_OF(IP_VERSIONS); i++) {
        const IpHeader *own = &rewrite->cut->ip->by_version[i];
        if (!own->protocol_is_written)
            continue;
        const char *name = string_format(rewrite->arena, "%s%s", names->headers, own->path);
        code_line(&code,
                  "if (%s.to_fabric && !%s.isValid() && %s.isValid() && %s == " PROTOCOL
                  ") { mark_to_drop(%s); }",
                  names->state, names->header, name,
                  bits_of(rewrite->arena, name, own->type, IP_VERSIONS[i].protocol),
                  names->standard);
    }
    return code_string(&code);
}

static void write_version_states(const Rewrite *rewrite, Code *code, const EthernetUse *use,
                                 size_t index) {
    const IpVersion *version = &IP_VERSIONS[index];
    ptrdiff_t number = use - rewrite->cut->ethernet.extracts.at;
    code_line(code, "state p4span_outer_%s_%td {", version->name, number);
    code_line(code, "%s.extract(%s.p4span_outer_%s);", use->packet, use->headers, version->name);
    code_line(code, "%s.extract(%s.p4span);", use->packet, use->headers);
    code_block(code, v1model_correct_length(rewrite, use, version->bytes));
    code_line(code, "transition p4span_inner_%s_%td;", version->name, number);
    code_line(code, "}");
    code_line(code, "state p4span_inner_%s_%td {", version->name, number);
    if (!rewrite->cut->ip->by_version[index].path)
        code_line(code, "%s.extract(%s.p4span_inner_%s);", use->packet, use->headers,
                  version->name);
    code_line(code, "%s.can_be_wrapped = true;", state_name(rewrite, use->metadata));
    code_line(code, "transition p4span_resume_%td;", number);
    code_line(code, "}");
}

static const char *detour(const Rewrite *rewrite, const EthernetUse *use, const char *ethernet) {
    Arena *arena = rewrite->arena;
    Code states = code_start(arena);
    for (size_t i = 0; i < COUNT_OF(IP_VERSIONS); i++)
        write_version_states(rewrite, &states, use, i);
    const Blank blanks[] = {
        {"type", read_ether_type(arena, &rewrite->cut->ethernet, ethernet)},
        {"number", decimal(arena, (int)(use - rewrite->cut->ethernet.extracts.at))},
        {"packet", use->packet},
        {"state", state_name(rewrite, use->metadata)},
        {"protocol", PROTOCOL},
        {"version_states", code_string(&states)},
    };
    return template_fill(arena, codegen_v1model_ip_parser, blanks);
}

const Carriage IN_IP = {
    .headers = {{"p4span_ipv4_t", "p4span_outer_ipv4"},
                {"p4span_ipv6_t", "p4span_outer_ipv6"},
                {"p4span_header_t", "p4span"},
                {"p4span_ipv4_t", "p4span_inner_ipv4"},
                {"p4span_ipv6_t", "p4span_inner_ipv6"}},
    .types = codegen_v1model_ip_types,
    .controls = codegen_v1model_ip_controls,
    .detour = detour,
    .arrive = arrive,
    .announce = announce,
    .drop_disguised = drop_disguised,
};
