// Connects p4span's header and state to the user's parser, controls and deparser.
#include "codegen/rewrite.h"

extern const char codegen_parser_template[];

// The names that a pipeline control has for the things that p4span uses.
typedef struct {
    const char *headers, *ethernet, *header, *state, *standard;
} Names;

static Names names_in(const Rewrite *rewrite, const P4Decl *control) {
    const Cut *cut = rewrite->cut;
    const P4Decls *parameters = &control->parameters;
    const char *headers = parameters->at[0]->name, *path = cut->ethernet.holder_path;
    return (Names){.headers = headers,
                   .ethernet = string_format(rewrite->arena, "%s%s.%s", headers, path,
                                             cut->ethernet.field->name),
                   .header = string_format(rewrite->arena, "%s%s.p4span", headers, path),
                   .state = state_name(rewrite, parameters->at[1]->name),
                   .standard = parameters->at[2]->name};
}

static const char *read_ether_type(const Rewrite *rewrite, const char *ethernet) {
    const P4Field *type = rewrite->cut->ethernet.type;
    return cast_to_bits(rewrite->arena,
                        string_format(rewrite->arena, "%s.%s", ethernet, type->name), type->type);
}

static const char *write_ether_type(const Rewrite *rewrite, const char *ethernet,
                                    const char *value) {
    const P4Field *type = rewrite->cut->ethernet.type;
    return string_format(rewrite->arena, "%s.%s = %s;", ethernet, type->name,
                         cast_from_bits(rewrite->arena, value, type->type));
}

static const char *leaving_code(const Rewrite *rewrite) {
    Names names = names_in(rewrite, rewrite->cut->egress);
    Text is_ethernet = {.arena = rewrite->arena};
    text_printf(&is_ethernet, "%s.isValid()", names.ethernet);
    EACH (path, rewrite->cut->ethernet.emitted_before)
        text_printf(&is_ethernet, " && !%s%s.isValid()", names.headers, *path);
    Code code = code_start(rewrite->arena);
    code_line(&code, "p4span_leave.apply(%s, %s, %s, %s);", names.header, text_string(&is_ethernet),
              names.state, names.standard);
    code_line(&code, "if (%s.isValid()) {", names.header);
    if (rewrite->cut->ethernet.type) {
        code_line(&code, "%s.ether_type = %s;", names.header,
                  read_ether_type(rewrite, names.ethernet));
        code_block(&code, write_ether_type(rewrite, names.ethernet, "16w" SERVICE_ETHER_TYPE));
    } else {
        code_line(&code, "%s.ether_type = " SERVICE_ETHER_TYPE ";", names.header);
    }
    code_line(&code, "}");
    return code_string(&code);
}

static void pass_state_down(Rewrite *rewrite, const Descent *descent) {
    const P4Expr *call = descent->call;
    bool has_arguments = call->operands.count > 1;
    bool is_named = has_arguments && call->operands.at[1]->label;
    bool takes_default = call->operands.count - 1 < call->decl->parameters.count;
    if (takes_default && !is_named)
        report_error(rewrite->editor.diagnostics, p4_place(rewrite->slicing->program, call->range),
                     "this control has segments, so give it all its arguments, or name them");
    editor_insert_before(&rewrite->editor, call->range.last,
                         string_format(rewrite->arena, "%s%s%s", has_arguments ? ", " : "",
                                       is_named ? "p4span = " : "",
                                       state_name(rewrite, descent->metadata)));
    editor_insert_before(&rewrite->editor, call->decl->parameters_end,
                         call->decl->parameters.count ? ", inout p4span_state_t p4span"
                                                      : "inout p4span_state_t p4span");
}

void rewrite_calls_and_exits(Rewrite *rewrite) {
    EACH (descent, rewrite->cut->descents)
        pass_state_down(rewrite, descent);
    EACH (jump, rewrite->cut->egress_exits) {
        const char *lines = string_format(rewrite->arena, "%s\n%s", leaving_code(rewrite),
                                          editor_take(&rewrite->editor, (*jump)->range));
        editor_replace(&rewrite->editor, (*jump)->range, in_braces(rewrite->arena, lines));
    }
}

static void declare_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    Editor *editor = &rewrite->editor;
    int types_at = MIN(cut->metadata->range.first, cut->ethernet.holder->range.first);
    EACH (descent, cut->descents)
        types_at = MIN(types_at, descent->call->decl->range.first);
    editor_insert_before(editor, types_at, support_types(rewrite));
    editor_insert_before(editor, MIN(cut->ingress->range.first, cut->egress->range.first),
                         support_controls(rewrite));
    // Right after Ethernet, where a deparser that emits the whole struct must put it.
    editor_insert_after(editor, cut->ethernet.field->decl->range.last, " p4span_header_t p4span;");
    editor_insert_before(editor, cut->metadata->range.last, "p4span_state_t p4span; ");
}

// Splits the state in two, with a detour between the halves.
static void parse_header(Rewrite *rewrite, const EthernetUse *use) {
    Arena *arena = rewrite->arena;
    const Ethernet *wire = &rewrite->cut->ethernet;
    const char *ethernet = string_format(arena, "%s.%s", use->headers, wire->field->name);
    const char *carried_type = string_format(arena, "%s.p4span.ether_type", use->headers);
    const Blank blanks[] = {
        {"ether_type", SERVICE_ETHER_TYPE},
        {"number", string_format(arena, "%td", use - wire->extracts.at)},
        {"packet", use->packet},
        {"headers", use->headers},
        {"type_ahead", wire->type ? read_ether_type(rewrite, ethernet)
                                  : string_format(arena, "%s.lookahead<bit<16>>()", use->packet)},
        {"restore_type", wire->type ? write_ether_type(rewrite, ethernet, carried_type) : ""},
        {"correct_length",
         rewrite->cut->reads_packet_length
             ? string_format(arena, "%s.packet_length = %s.packet_length - %d;", use->standard,
                             use->standard, rewrite->layout->header_bytes)
             : ""},
    };
    editor_break_block(&rewrite->editor, use->statement->range.last,
                       template_fill(arena, codegen_parser_template, blanks));
}

static void call_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    Arena *arena = rewrite->arena;
    Editor *editor = &rewrite->editor;
    Names in = names_in(rewrite, cut->ingress), out = names_in(rewrite, rewrite->cut->egress);
    // A frame that ends inside the header still has its EtherType.
    const char *cut_short =
        cut->ethernet.type
            ? string_format(arena, " ||\n    (%s.isValid() && %s == " SERVICE_ETHER_TYPE ")",
                            in.ethernet, read_ether_type(rewrite, in.ethernet))
            : "";
    editor_prepend_to_block(editor, cut->ingress->body->range,
                            string_format(arena, "P4spanArrive.apply(%s, %s.isValid()%s, %s, %s);",
                                          in.header, in.header, cut_short, in.state, in.standard));
    editor_insert_before(editor, cut->egress->body->range.first - 1,
                         "P4spanLeave() p4span_leave;\n");
    editor_prepend_to_block(
        editor, cut->egress->body->range,
        string_format(arena, "P4spanSortPort.apply(%s, %s);", out.state, out.standard));
    editor_append_to_block(editor, cut->egress->body->range, leaving_code(rewrite));
}

void rewrite_pipeline(Rewrite *rewrite) {
    const Ethernet *ethernet = &rewrite->cut->ethernet;
    declare_support(rewrite);
    EACH (extract, ethernet->extracts)
        parse_header(rewrite, extract);
    call_support(rewrite);
    EACH (emit, ethernet->emits)
        editor_insert_after(
            &rewrite->editor, emit->statement->range.last,
            string_format(rewrite->arena, "\n%s.emit(%s.p4span);", emit->packet, emit->headers));
}
