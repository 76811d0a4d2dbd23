// Carries the header right after the MAC addresses, under an EtherType of its own.
#include "codegen/v1model/v1model.h"

extern const char codegen_v1model_parser[];

const char *v1model_has_own_type(const Rewrite *rewrite, const Names *names) {
    return string_format(rewrite->arena, "(%s.isValid() && %s == " SERVICE_ETHER_TYPE ")",
                         names->ethernet,
                         read_ether_type(rewrite->arena, &rewrite->cut->ethernet, names->ethernet));
}

const char *v1model_correct_length(const Rewrite *rewrite, const EthernetUse *use, int more_bytes) {
    if (!rewrite->cut->reads_packet_length)
        return "";
    return string_format(rewrite->arena, "%s.packet_length = %s.packet_length - %d;", use->standard,
                         use->standard, rewrite->layout->header_bytes + more_bytes);
}

static const char *detour(const Rewrite *rewrite, const EthernetUse *use, const char *ethernet) {
    Arena *arena = rewrite->arena;
    const Ethernet *wire = &rewrite->cut->ethernet;
    const char *carried_type = string_format(arena, "%s.p4span.ether_type", use->headers);
    const Blank blanks[] = {
        {"ether_type", SERVICE_ETHER_TYPE},
        {"number", decimal(arena, (int)(use - wire->extracts.at))},
        {"packet", use->packet},
        {"headers", use->headers},
        {"type_ahead", wire->type ? read_ether_type(arena, wire, ethernet)
                                  : string_format(arena, "%s.lookahead<bit<16>>()", use->packet)},
        {"restore_type", wire->type ? write_ether_type(arena, wire, ethernet, carried_type) : ""},
        {"correct_length", v1model_correct_length(rewrite, use, 0)},
    };
    return template_fill(arena, codegen_v1model_parser, blanks);
}

static const char *arrive(const Rewrite *rewrite, const Names *names) {
    Arena *arena = rewrite->arena;
    // A frame that ends inside the header still has its EtherType.
    const char *cut_short =
        rewrite->cut->ethernet.type
            ? string_format(arena, " ||\n    %s", v1model_has_own_type(rewrite, names))
            : "";
    return string_format(arena, "P4spanArrive.apply(%s, %s.isValid()%s, %s, %s);", names->header,
                         names->header, cut_short, names->state, names->standard);
}

static const char *announce(const Rewrite *rewrite, const Names *names) {
    Arena *arena = rewrite->arena;
    const Ethernet *wire = &rewrite->cut->ethernet;
    if (!wire->type)
        return string_format(arena, "%s.ether_type = " SERVICE_ETHER_TYPE ";", names->header);
    return string_format(arena, "%s.ether_type = %s;\n%s", names->header,
                         read_ether_type(arena, wire, names->ethernet),
                         write_ether_type(arena, wire, names->ethernet, "16w" SERVICE_ETHER_TYPE));
}

static const char *drop_disguised(const Rewrite *rewrite, const Names *names) {
    return drop_if_disguised(rewrite, &rewrite->cut->ethernet, rewrite->cut->egress,
                             string_format(rewrite->arena, "!%s.in_service", names->state),
                             string_format(rewrite->arena, "mark_to_drop(%s);", names->standard));
}

const Carriage IN_ETHERNET = {
    .headers = {{"p4span_header_t", "p4span"}},
    .types = "",
    .controls = "",
    .detour = detour,
    .arrive = arrive,
    .announce = announce,
    .drop_disguised = drop_disguised,
};
