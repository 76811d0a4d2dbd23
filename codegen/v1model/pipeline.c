// Connects p4span's header and state to a v1model program's parser, controls and deparser.
#include "codegen/v1model/v1model.h"

extern const char codegen_v1model_parser[];

// The names that a pipeline control has for the things that p4span uses.
typedef struct {
    const char *headers, *ethernet, *header, *state, *standard;
} Names;

static Names names_in(const Rewrite *rewrite, const P4Decl *control) {
    const Cut *cut = rewrite->cut;
    const P4Decls *parameters = &control->parameters;
    const char *headers = parameters->at[0]->name, *path = cut->ethernet.holder_path;
    return (Names){.headers = headers,
                   .ethernet = ethernet_name(rewrite->arena, &cut->ethernet, control),
                   .header = string_format(rewrite->arena, "%s%s.p4span", headers, path),
                   .state = state_name(rewrite, parameters->at[1]->name),
                   .standard = parameters->at[2]->name};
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
                  read_ether_type(rewrite->arena, &rewrite->cut->ethernet, names.ethernet));
        code_block(&code, write_ether_type(rewrite->arena, &rewrite->cut->ethernet, names.ethernet,
                                           "16w" SERVICE_ETHER_TYPE));
    } else {
        code_line(&code, "%s.ether_type = " SERVICE_ETHER_TYPE ";", names.header);
    }
    code_line(&code, "}");
    return code_string(&code);
}

static void rewrite_exits(Rewrite *rewrite) {
    insert_before_exits(rewrite, &rewrite->cut->exits, leaving_code(rewrite));
}

static void declare_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    Editor *editor = &rewrite->editor;
    declare_state(rewrite, cut->ethernet.holder, v1model_types(rewrite));
    editor_insert_before(editor, MIN(cut->ingress->range.first, cut->egress->range.first),
                         v1model_controls(rewrite));
    // Right after Ethernet, where a deparser that emits the whole struct must put it.
    editor_insert_after(editor, cut->ethernet.field->decl->range.last, " p4span_header_t p4span;");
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
        {"type_ahead", wire->type
                           ? read_ether_type(rewrite->arena, &rewrite->cut->ethernet, ethernet)
                           : string_format(arena, "%s.lookahead<bit<16>>()", use->packet)},
        {"restore_type", wire->type ? write_ether_type(rewrite->arena, &rewrite->cut->ethernet,
                                                       ethernet, carried_type)
                                    : ""},
        {"correct_length",
         rewrite->cut->reads_packet_length
             ? string_format(arena, "%s.packet_length = %s.packet_length - %d;", use->standard,
                             use->standard, rewrite->layout->header_bytes)
             : ""},
    };
    editor_break_block(&rewrite->editor, use->statement->range.last,
                       template_fill(arena, codegen_v1model_parser, blanks));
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
                            in.ethernet,
                            read_ether_type(rewrite->arena, &rewrite->cut->ethernet, in.ethernet))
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

static void rewrite_pipeline(Rewrite *rewrite) {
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

static const char *guard(const Rewrite *rewrite, int segment, const char *state) {
    return string_format(rewrite->arena, "%s.run_%d", state,
                         rewrite->slicing->segments.at[segment].id);
}

const Target V1MODEL_TARGET = {
    .rewrite_exits = rewrite_exits,
    .rewrite_pipeline = rewrite_pipeline,
    .guard = guard,
    .is_first = "is_first",
};
