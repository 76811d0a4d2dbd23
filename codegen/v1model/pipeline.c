// Connects p4span's header and state to a v1model program's parser, controls and deparser.
#include "codegen/v1model/v1model.h"

static const Carriage *carriage_of(const Rewrite *rewrite) {
    return rewrite->cut->ip ? &IN_IP : &IN_ETHERNET;
}

static Names names_in(const Rewrite *rewrite, const P4Decl *control) {
    Arena *arena = rewrite->arena;
    const Ethernet *wire = &rewrite->cut->ethernet;
    const P4Decls *parameters = &control->parameters;
    const char *holder = string_format(arena, "%s%s", parameters->at[0]->name, wire->holder_path);
    return (Names){.headers = parameters->at[0]->name,
                   .holder = holder,
                   .ethernet = ethernet_name(arena, wire, control),
                   .header = string_format(arena, "%s.p4span", holder),
                   .state = state_name(rewrite, parameters->at[1]->name),
                   .standard = parameters->at[2]->name};
}

static const char *leaving_code(const Rewrite *rewrite) {
    Names names = names_in(rewrite, rewrite->cut->egress);
    Text has_room = {.arena = rewrite->arena};
    text_printf(&has_room, "%s.isValid()", names.ethernet);
    EACH (path, rewrite->cut->ethernet.emitted_before)
        text_printf(&has_room, " && !%s%s.isValid()", names.headers, *path);
    if (rewrite->cut->ip)
        text_printf(&has_room, " && %s.can_be_wrapped", names.state);
    Code code = code_start(rewrite->arena);
    code_line(&code, "p4span_leave.apply(%s, %s, %s, %s);", names.header, text_string(&has_room),
              names.state, names.standard);
    code_line(&code, "if (%s.isValid()) {", names.header);
    code_block(&code, carriage_of(rewrite)->announce(rewrite, &names));
    code_line(&code, "}");
    code_block(&code, carriage_of(rewrite)->drop_disguised(rewrite, &names));
    return code_string(&code);
}

static void rewrite_exits(Rewrite *rewrite) {
    insert_before_exits(rewrite, &rewrite->cut->exits, leaving_code(rewrite));
}

static void declare_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    const Carriage *carriage = carriage_of(rewrite);
    Arena *arena = rewrite->arena;
    declare_state(rewrite, cut->ethernet.holder,
                  string_format(arena, "%s%s", carriage->types, v1model_types(rewrite)));
    editor_insert_before(
        &rewrite->editor, MIN(cut->ingress->range.first, cut->egress->range.first),
        string_format(arena, "%s%s", carriage->controls, v1model_controls(rewrite)));
}

// They go right after Ethernet, where a deparser that emits the whole struct must put them.
static void add_headers(Rewrite *rewrite) {
    const Ethernet *wire = &rewrite->cut->ethernet;
    const Carriage *carriage = carriage_of(rewrite);
    for (size_t i = 0; i < MOST_ADDED_HEADERS && carriage->headers[i].name; i++) {
        const char *name = carriage->headers[i].name;
        editor_insert_after(
            &rewrite->editor, wire->field->decl->range.last,
            string_format(rewrite->arena, "\n%s %s;", carriage->headers[i].type, name));
        EACH (emit, wire->emits)
            editor_insert_after(&rewrite->editor, emit->statement->range.last,
                                string_format(rewrite->arena, "\n%s.emit(%s.%s);", emit->packet,
                                              emit->headers, name));
    }
}

// Splits the state in two, with a detour between the halves.
static void parse_header(Rewrite *rewrite, const EthernetUse *use) {
    const char *ethernet =
        string_format(rewrite->arena, "%s.%s", use->headers, rewrite->cut->ethernet.field->name);
    editor_break_block(&rewrite->editor, use->statement->range.last,
                       carriage_of(rewrite)->detour(rewrite, use, ethernet));
}

static void call_support(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    Editor *editor = &rewrite->editor;
    Names in = names_in(rewrite, cut->ingress), out = names_in(rewrite, rewrite->cut->egress);
    editor_prepend_to_block(editor, cut->ingress->body->range,
                            carriage_of(rewrite)->arrive(rewrite, &in));
    editor_insert_before(editor, cut->egress->body->range.first - 1,
                         "P4spanLeave() p4span_leave;\n");
    editor_prepend_to_block(
        editor, cut->egress->body->range,
        string_format(rewrite->arena, "P4spanSortPort.apply(%s, %s);", out.state, out.standard));
    editor_append_to_block(editor, cut->egress->body->range, leaving_code(rewrite));
}

static void rewrite_pipeline(Rewrite *rewrite) {
    declare_support(rewrite);
    add_headers(rewrite);
    EACH (extract, rewrite->cut->ethernet.extracts)
        parse_header(rewrite, extract);
    call_support(rewrite);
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
