// Connects p4span's header and state to a TNA program's parsers, controls and deparsers.
#include "codegen/tna/tna.h"
#include "p4lib/tokens.h"

extern const char codegen_tna_parser[];

// A guard tests the bitmap in one gateway, which compares four bytes.
enum { MAX_TNA_SEGMENTS = 32, ADDRESS_BITS = 96 };

// The block's name for a part of the architecture's metadata.
static const char *intrinsic(const Rewrite *rewrite, const P4Decl *block, const char *type) {
    EACH (parameter, block->parameters)
        if ((*parameter)->type->decl && string_equal((*parameter)->type->decl->name, type))
            return (*parameter)->name;
    report_error(rewrite->editor.diagnostics, p4_place(rewrite->slicing->program, block->range),
                 "p4span's code needs the %s here: add that parameter to '%s'", type, block->name);
    return "";
}

// Of a parser or deparser, which takes the packet first.
static const char *packet_name(const P4Decl *block) {
    return block->parameters.at[0]->name;
}

static const char *state_beside_packet(const Rewrite *rewrite, const P4Decl *block) {
    return state_name(rewrite, block->parameters.at[2]->name);
}

// Copies between the address fields of the user's Ethernet header and slices of `bits`.
static void copy_addresses(const Rewrite *rewrite, Code *code, const Ethernet *wire,
                           const char *ethernet, const char *bits, bool into_ethernet) {
    Arena *arena = rewrite->arena;
    int left = ADDRESS_BITS;
    for (const P4Field *field = wire->field->type->fields.at; left > 0; field++) {
        int width = p4_type_bits(field->type);
        const char *own = string_format(arena, "%s.%s", ethernet, field->name);
        const char *slice = string_format(arena, "%s[%d:%d]", bits, left - 1, left - width);
        if (into_ethernet)
            code_line(code, "%s = %s;", own, cast_from_bits(arena, slice, field->type));
        else
            code_line(code, "%s = %s;", slice, cast_to_bits(arena, own, field->type));
        left -= width;
    }
}

static void parse_header(Rewrite *rewrite, const EthernetUse *use) {
    Arena *arena = rewrite->arena;
    const Ethernet *wire = &rewrite->cut->ethernet;
    if (!use->metadata) {
        report_error(rewrite->editor.diagnostics,
                     p4_place(rewrite->slicing->program, use->statement->range),
                     "p4span's header follows this one, so pass the whole metadata to this parser");
        return;
    }
    const char *ethernet = string_format(arena, "%s.%s", use->headers, wire->field->name);
    const char *state = state_name(rewrite, use->metadata);
    Code addresses = code_start(arena), type = code_start(arena);
    copy_addresses(rewrite, &addresses, wire, ethernet,
                   string_format(arena, "%s.lookahead<bit<96>>()", use->packet), true);
    if (wire->type) {
        code_line(&type, "%s.extract(%s.own_type);", use->packet, state);
        code_block(&type, write_ether_type(arena, wire, ethernet,
                                           string_format(arena, "%s.own_type.value", state)));
    }
    const Blank blanks[] = {
        {"ether_type", SERVICE_ETHER_TYPE},
        {"number", decimal(arena, (int)(use - wire->extracts.at))},
        {"packet", use->packet},
        {"ethernet", ethernet},
        {"state", state},
        {"copy_addresses", code_string(&addresses)},
        {"preamble", string_format(arena, "0x%02x00%02x01", rewrite->layout->header.version,
                                   rewrite->layout->header.metadata_words)},
        {"preamble_mask", string_format(arena, "0xff%02xffff", UINT8_MAX & ~rewrite->deployed_ids)},
        {"restore_type", code_string(&type)},
    };
    editor_replace(&rewrite->editor, use->statement->range,
                   "// Tofino's parser can write a field only once, so it looks ahead first.");
    editor_break_block(&rewrite->editor, use->statement->range.last,
                       template_fill(arena, codegen_tna_parser, blanks));
}

static const char *tna_drop_if_disguised(const Rewrite *rewrite, const Ethernet *wire,
                                         const P4Decl *control, const char *fate_type) {
    Arena *arena = rewrite->arena;
    return drop_if_disguised(
        rewrite, wire, control,
        string_format(arena, "%s.bridge.in_service == 0",
                      state_name(rewrite, control->parameters.at[1]->name)),
        string_format(arena, "%s.drop_ctl = 1;", intrinsic(rewrite, control, fate_type)));
}

static const char *ending_ingress(const Rewrite *rewrite) {
    const P4Decl *ingress = rewrite->cut->ingress;
    Code code = code_start(rewrite->arena);
    code_block(&code, tna_pack(rewrite, ingress->parameters.at[1]->name));
    code_block(&code, tna_drop_if_disguised(rewrite, &rewrite->cut->ethernet, ingress,
                                            "ingress_intrinsic_metadata_for_deparser_t"));
    if (rewrite->cut->second->is_bypassed)
        code_line(&code, "%s.bypass_egress = 0; // egress takes p4span's header off",
                  intrinsic(rewrite, ingress, "ingress_intrinsic_metadata_for_tm_t"));
    return code_string(&code);
}

// Where egress has parsed the Ethernet header, a copy in two parts takes its place.
static void split_ethernet(const Rewrite *rewrite, Code *code, const char *state) {
    Arena *arena = rewrite->arena;
    const SecondPass *second = rewrite->cut->second;
    const Ethernet *wire = &second->ethernet;
    const char *ethernet = ethernet_name(arena, wire, second->control);
    code_line(code, "if (%s.tag.isValid()) {", state);
    code_line(code, "%s.addresses.setValid();", state);
    copy_addresses(rewrite, code, wire, ethernet, string_format(arena, "%s.addresses.bits", state),
                   false);
    if (wire->type) {
        code_line(code, "%s.own_type.setValid();", state);
        code_line(code, "%s.own_type.value = %s;", state, read_ether_type(arena, wire, ethernet));
    }
    code_line(code, "%s.setInvalid();", ethernet);
    code_line(code, "}");
}

static const char *ending_egress(const Rewrite *rewrite) {
    const P4Decl *egress = rewrite->cut->second->control;
    const char *state = state_name(rewrite, egress->parameters.at[1]->name);
    Code code = code_start(rewrite->arena);
    code_line(&code, "p4span_leave.apply(%s, %s, %s);", state,
              intrinsic(rewrite, egress, "egress_intrinsic_metadata_t"),
              intrinsic(rewrite, egress, "egress_intrinsic_metadata_for_deparser_t"));
    code_block(&code, tna_drop_if_disguised(rewrite, &rewrite->cut->second->ethernet, egress,
                                            "egress_intrinsic_metadata_for_deparser_t"));
    if (rewrite->cut->second->ethernet.field)
        split_ethernet(rewrite, &code, state);
    return code_string(&code);
}

static void rewrite_exits(Rewrite *rewrite) {
    insert_before_exits(rewrite, &rewrite->cut->exits, ending_ingress(rewrite));
    insert_before_exits(rewrite, &rewrite->cut->second->exits, ending_egress(rewrite));
}

static void declare_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    const SecondPass *second = cut->second;
    declare_state(rewrite, second->metadata, tna_types(rewrite));
    if (second->metadata != cut->metadata)
        add_state_field(rewrite, second->metadata);
    editor_insert_before(&rewrite->editor, cut->ingress->range.first, tna_ingress_control(rewrite));
    editor_insert_before(&rewrite->editor, second->control->range.first,
                         tna_egress_control(rewrite));
}

static void rewrite_ingress(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    Arena *arena = rewrite->arena;
    Editor *editor = &rewrite->editor;
    EACH (extract, cut->ethernet.extracts)
        parse_header(rewrite, extract);
    editor_prepend_to_block(
        editor, cut->ingress->body->range,
        string_format(
            arena, "P4spanArrive.apply(%s, %s, %s);", cut->ingress->parameters.at[1]->name,
            intrinsic(rewrite, cut->ingress, "ingress_intrinsic_metadata_t"),
            intrinsic(rewrite, cut->ingress, "ingress_intrinsic_metadata_for_deparser_t")));
    editor_append_to_block(editor, cut->ingress->body->range, ending_ingress(rewrite));
    const char *packet = packet_name(cut->deparser),
               *state = state_beside_packet(rewrite, cut->deparser);
    editor_prepend_to_block(editor, cut->deparser->body->range,
                            string_format(arena, "%s.emit(%s.bridge);\n%s.emit(%s.carried);",
                                          packet, state, packet, state));
}

static void parse_bridge(Rewrite *rewrite) {
    const SecondPass *second = rewrite->cut->second;
    const char *packet = packet_name(second->parser),
               *state = state_beside_packet(rewrite, second->parser);
    Code code = code_start(rewrite->arena);
    if (!second->prelude)
        code_line(&code, "%s.extract(%s);", packet,
                  intrinsic(rewrite, second->parser, "egress_intrinsic_metadata_t"));
    code_line(&code, "%s.extract(%s.bridge);", packet, state);
    code_line(&code, "%s.extract(%s.carried);", packet, state);
    if (!second->ethernet.field)
        code_line(&code, "%s.extract(%s.addresses);", packet, state);
    if (second->prelude) {
        editor_insert_after(&rewrite->editor, second->prelude->range.last,
                            string_format(rewrite->arena, "\n%s", code_string(&code)));
        return;
    }
    const P4Decl *start = p4_start_state(second->parser);
    editor_prepend_to_block(&rewrite->editor, (P4Range){start->name_token, start->range.last},
                            code_string(&code));
}

static void rewrite_egress(Rewrite *rewrite) {
    static const char *const emitted[] = {"addresses", "tag", "carried", "own_type"};
    const SecondPass *second = rewrite->cut->second;
    Editor *editor = &rewrite->editor;
    parse_bridge(rewrite);
    editor_insert_before(editor, second->control->body->range.first - 1,
                         "P4spanLeave() p4span_leave;\n");
    editor_append_to_block(editor, second->control->body->range, ending_egress(rewrite));
    Code code = code_start(rewrite->arena);
    for (size_t i = 0; i < COUNT_OF(emitted); i++)
        code_line(&code, "%s.emit(%s.%s);", packet_name(second->deparser),
                  state_beside_packet(rewrite, second->deparser), emitted[i]);
    editor_prepend_to_block(editor, second->deparser->body->range, code_string(&code));
}

// A table's stage in the whole program says nothing of its stage in this part of it.
static void remove_stage_annotations(Rewrite *rewrite, const P4Decls *declarations) {
    EACH (decl, *declarations) {
        remove_stage_annotations(rewrite, &(*decl)->members);
        EACH (annotation, (*decl)->annotations) {
            P4Range body = annotation->body;
            if (!string_equal(annotation->name, "stage") || body.first > body.last)
                continue;
            bool is_pragma =
                rewrite->slicing->program->tokens.at[body.first - 2].kind == P4_TOKEN_PRAGMA;
            editor_remove_declaration(&rewrite->editor,
                                      (P4Range){body.first - (is_pragma ? 2 : 3), body.last + 1});
        }
    }
}

static void rewrite_pipeline(Rewrite *rewrite) {
    const Segments *segments = &rewrite->slicing->segments;
    if (segments->count > MAX_TNA_SEGMENTS) {
        report_error(rewrite->editor.diagnostics, segments->at[MAX_TNA_SEGMENTS].place,
                     "a program for Tofino may have at most %d segments", MAX_TNA_SEGMENTS);
        return;
    }
    declare_support(rewrite);
    rewrite_ingress(rewrite);
    rewrite_egress(rewrite);
    remove_stage_annotations(rewrite, &rewrite->slicing->program->declarations);
}

const Target TNA_TARGET = {
    .rewrite_exits = rewrite_exits,
    .rewrite_pipeline = rewrite_pipeline,
    .guard = tna_guard,
    .is_first = "bridge.is_first == 1",
    .keeps_values_apart = true,
};
