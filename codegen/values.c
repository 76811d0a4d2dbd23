// Copies between the user's variables and the bits that stand for them in p4span's state.
#include <ctype.h>

#include "codegen/rewrite.h"

const char *state_name(const Rewrite *rewrite, const char *metadata) {
    return metadata ? string_format(rewrite->arena, "%s.p4span", metadata) : "p4span";
}

const char *value_field(const Rewrite *rewrite, int value) {
    const char *name = rewrite->cut->values.at[value].name, *dot = strchr(name, '.');
    Text field = {.arena = rewrite->arena};
    text_printf(&field, "v%d_", value);
    for (const char *at = dot ? dot + 1 : name; *at; at++)
        if (isalnum((unsigned char)*at) || isalnum((unsigned char)at[1]))
            text_append_bytes(&field, isalnum((unsigned char)*at) ? at : "_", 1);
    return text_string(&field);
}

const Resident *value_resident(const Rewrite *rewrite, int value) {
    return rewrite->target->keeps_values_apart ? cut_resident(rewrite->cut, value) : NULL;
}

void write_value_fields(const Rewrite *rewrite, Code *code) {
    for (int value = 0; value < (int)rewrite->cut->values.count; value++)
        if (!value_resident(rewrite, value))
            code_line(code, "bit<%d> %s;", rewrite->cut->values.at[value].bits,
                      value_field(rewrite, value));
}

// Whether a variable has to pass through the state, as opposed to simply keeping its value.
static bool value_is_needed(const Rewrite *rewrite, int value) {
    return !value_resident(rewrite, value) && (rewrite->layout->slots[value].offset != NONE ||
                                               rewrite->cut->values.at[value].from_first_switch);
}

const char *cast_to_bits(Arena *arena, const char *expression, const P4Type *type) {
    if (type->kind == P4_TYPE_BIT)
        return expression;
    if (!type->element)
        return string_format(arena, "(bit<%d>)%s", p4_type_bits(type), expression);
    return cast_to_bits(
        arena, string_format(arena, "(%s)%s", p4_type_name(arena, type->element), expression),
        type->element);
}

const char *cast_from_bits(Arena *arena, const char *expression, const P4Type *type) {
    if (type->kind == P4_TYPE_BIT)
        return expression;
    return string_format(arena, "(%s)%s", p4_type_name(arena, type),
                         type->element ? cast_from_bits(arena, expression, type->element)
                                       : expression);
}

static const char *field_in(const Rewrite *rewrite, const Transfer *transfer,
                            const char *metadata) {
    return string_format(rewrite->arena, "%s.%s", state_name(rewrite, metadata),
                         value_field(rewrite, transfer->value));
}

void write_copies_to_state(const Rewrite *rewrite, Code *code, const Transfers *transfers,
                           const char *metadata) {
    EACH (transfer, *transfers) {
        if (!value_is_needed(rewrite, transfer->value))
            continue;
        const Variable *variable = &transfer->variable;
        const char *field = field_in(rewrite, transfer, metadata);
        Strings names = cut_named_values(rewrite->arena, rewrite->slicing->program, variable->type);
        for (size_t i = 0; i < names.count; i++)
            code_line(code, "if (%s == %s) { %s = %zu; }", variable->name, names.at[i], field, i);
        if (variable->is_validity)
            code_line(code, "%s = (bit<1>)%s.isValid();", field, variable->name);
        else if (!names.count)
            code_line(code, "%s = %s;", field,
                      cast_to_bits(rewrite->arena, variable->name, variable->type));
    }
}

static void write_validity(Code *code, const char *header, const char *condition) {
    code_line(code, "if (%s) { %s.setValid(); } else { %s.setInvalid(); }", condition, header,
              header);
}

static void write_field_load(const Rewrite *rewrite, Code *code, const Variable *variable,
                             const char *field) {
    Strings names = cut_named_values(rewrite->arena, rewrite->slicing->program, variable->type);
    for (size_t i = 0; i < names.count; i++)
        code_line(code, "if (%s == %zu) { %s = %s; }", field, i, variable->name, names.at[i]);
    if (!names.count)
        code_line(code, "%s = %s;", variable->name,
                  cast_from_bits(rewrite->arena, field, variable->type));
}

void write_loads(const Rewrite *rewrite, Code *code, const Part *part) {
    EACH (saved, part->saved)
        code_line(code, "%s p4span_saved_%td = %s;", p4_type_name(rewrite->arena, saved->type),
                  saved - part->saved.at, saved->name);
    // Making a header valid may clear its fields, so that comes first.
    EACH (load, part->loads)
        if (load->variable.is_validity && value_is_needed(rewrite, load->value))
            write_validity(code, load->variable.name,
                           string_format(rewrite->arena, "%s == 1",
                                         field_in(rewrite, load, part->stretch.metadata)));
    EACH (load, part->loads)
        if (!load->variable.is_validity && value_is_needed(rewrite, load->value))
            write_field_load(rewrite, code, &load->variable,
                             field_in(rewrite, load, part->stretch.metadata));
}

void write_restores(Code *code, const Part *part) {
    EACH (saved, part->saved) {
        const char *copy =
            string_format(code->text.arena, "p4span_saved_%td", saved - part->saved.at);
        // BMv2 keeps the packet's length right through setValid, but not through an assignment.
        if (saved->is_validity)
            write_validity(code, saved->name,
                           string_format(code->text.arena, "%s.isValid()", copy));
        code_line(code, "%s = %s;", saved->name, copy);
    }
}
