// The edits to a pipeline that are the same for every architecture.
#include "codegen/rewrite.h"

const char *ethernet_name(Arena *arena, const Ethernet *wire, const P4Decl *control) {
    return string_format(arena, "%s%s.%s", control->parameters.at[0]->name, wire->holder_path,
                         wire->field->name);
}

const char *read_ether_type(Arena *arena, const Ethernet *wire, const char *ethernet) {
    return cast_to_bits(arena, string_format(arena, "%s.%s", ethernet, wire->type->name),
                        wire->type->type);
}

const char *write_ether_type(Arena *arena, const Ethernet *wire, const char *ethernet,
                             const char *value) {
    return string_format(arena, "%s.%s = %s;", ethernet, wire->type->name,
                         cast_from_bits(arena, value, wire->type->type));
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

void rewrite_calls(Rewrite *rewrite) {
    EACH (descent, rewrite->cut->descents)
        pass_state_down(rewrite, descent);
}

void insert_before_exits(Rewrite *rewrite, const P4Stmts *exits, const char *lines) {
    EACH (jump, *exits) {
        Code code = code_start(rewrite->arena);
        code_block(&code, lines);
        code_block(&code, editor_take(&rewrite->editor, (*jump)->range));
        editor_replace(&rewrite->editor, (*jump)->range,
                       in_braces(rewrite->arena, code_string(&code)));
    }
}

const char *drop_if_required(const Rewrite *rewrite, const char *finished, const char *drop) {
    if (!rewrite->required)
        return "";
    if (bits_include(rewrite->required, bits_below((int)rewrite->slicing->segments.count)))
        return drop;
    const char *required = hexadecimal(rewrite->arena, rewrite->required);
    return string_format(rewrite->arena, "if ((%s & %s) != %s) { %s }", finished, required,
                         required, drop);
}

const char *drop_if_disguised(const Rewrite *rewrite, const Ethernet *wire, const P4Decl *control,
                              const char *is_outside, const char *drop) {
    Arena *arena = rewrite->arena;
    if (!wire->type_is_copied)
        return "";
    const char *ethernet = ethernet_name(arena, wire, control);
    return string_format(arena, "if (%s && %s.isValid() && %s == " SERVICE_ETHER_TYPE ") { %s }",
                         is_outside, ethernet, read_ether_type(arena, wire, ethernet), drop);
}

void add_state_field(Rewrite *rewrite, const P4Decl *metadata) {
    editor_insert_before(&rewrite->editor, metadata->range.last, "p4span_state_t p4span; ");
}

void declare_state(Rewrite *rewrite, const P4Decl *other_user, const char *types) {
    const Cut *cut = rewrite->cut;
    int types_at = MIN(cut->metadata->range.first, other_user->range.first);
    EACH (descent, cut->descents)
        types_at = MIN(types_at, descent->call->decl->range.first);
    editor_insert_before(&rewrite->editor, types_at, types);
    add_state_field(rewrite, cut->metadata);
}
