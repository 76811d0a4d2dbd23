// Fills in the types and controls that p4span adds to a TNA program.
#include "codegen/tna/tna.h"

extern const char codegen_tna_types[], codegen_tna_ingress[], codegen_tna_egress[];

// Values lie in the header in their own order.
static const char *header_fields(const Rewrite *rewrite) {
    Code code = code_start(rewrite->arena);
    int end = 0;
    EACH (value, rewrite->cut->values) {
        int index = (int)(value - rewrite->cut->values.at),
            offset = rewrite->layout->slots[index].offset;
        if (offset == NONE)
            continue;
        if (offset > end)
            code_line(&code, "@padding bit<%d> unused_%d;", offset - end, index);
        code_line(&code, "bit<%d> %s;", value->bits, value_field(rewrite, index));
        end = offset + value->bits;
    }
    if (end % WORD_BITS)
        code_line(&code, "@padding bit<%d> unused;", WORD_BITS - end % WORD_BITS);
    return code_string(&code);
}

static const char *in_header(const Rewrite *rewrite, int value, const char *metadata) {
    return string_format(rewrite->arena, "%s.p4span.carried.%s", metadata,
                         value_field(rewrite, value));
}

// The variable that holds the value on this switch.
static Variable at_home(const Rewrite *rewrite, int value, const char *metadata) {
    const Resident *resident = value_resident(rewrite, value);
    if (resident)
        return (Variable){string_format(rewrite->arena, "%s%s", metadata, resident->variable.name),
                          resident->variable.type, false};
    static const P4Type bits = {.kind = P4_TYPE_BIT};
    return (Variable){
        string_format(rewrite->arena, "%s.p4span.%s", metadata, value_field(rewrite, value)), &bits,
        false};
}

static bool travels(const Rewrite *rewrite, int value) {
    return rewrite->layout->slots[value].offset != NONE;
}

static bool is_packed(const Rewrite *rewrite, int value) {
    return travels(rewrite, value) &&
           (rewrite->is_ingress || (rewrite->cut->values.at[value].writers & rewrite->held));
}

static bool is_unpacked(const Rewrite *rewrite, int value) {
    return is_packed(rewrite, value) ||
           (travels(rewrite, value) && (rewrite->cut->values.at[value].readers & rewrite->held));
}

static bool lies_in_header(const Rewrite *rewrite, const char *path) {
    EACH (resident, rewrite->cut->residents)
        if (string_equal(resident->variable.name, path))
            return !resident->is_copied && is_unpacked(rewrite, resident->value);
    return false;
}

// Tables that write one container cannot share a stage, so each value gets its own. A variable that
// lies in the header's container needs no stage to be copied there, but a parser cannot set both.
static const char *pragmas(const Rewrite *rewrite) {
    const char *metadata = rewrite->cut->ingress->parameters.at[1]->name;
    Code code = code_start(rewrite->arena);
    for (int value = 0; value < (int)rewrite->cut->values.count; value++) {
        const Resident *resident = value_resident(rewrite, value);
        if (!is_unpacked(rewrite, value))
            continue;
        const char *field = in_header(rewrite, value, metadata);
        int bits = rewrite->cut->values.at[value].bits;
        // A value such as a MAC address must be cut as the field is that it goes into.
        if (bits <= WORD_BITS || bits % WORD_BITS == 0)
            code_line(&code, "@pa_container_size(\"ingress\", \"%s\", %d)", field,
                      container_bits(bits));
        if (!resident || !resident->is_copied)
            code_line(&code, "@pa_alias(\"ingress\", \"%s\", \"%s\")", field,
                      at_home(rewrite, value, metadata).name);
    }
    EACH (field, rewrite->cut->small_fields)
        if ((field->writers & rewrite->held) && !lies_in_header(rewrite, field->path))
            code_line(&code, "@pa_solitary(\"ingress\", \"%s%s\")", metadata, field->path);
    return code_string(&code);
}

const char *tna_types(const Rewrite *rewrite) {
    Code state = code_start(rewrite->arena);
    write_value_fields(rewrite, &state);
    const Blank blanks[] = {
        {"pragmas", pragmas(rewrite)},
        {"ether_type", SERVICE_ETHER_TYPE},
        {"header_fields", header_fields(rewrite)},
        {"state_fields", code_string(&state)},
    };
    return template_fill(rewrite->arena, codegen_tna_types, blanks);
}

const char *tna_pack(const Rewrite *rewrite, const char *metadata) {
    Code code = code_start(rewrite->arena);
    for (int value = 0; value < (int)rewrite->cut->values.count; value++) {
        Variable home = at_home(rewrite, value, metadata);
        if (is_packed(rewrite, value))
            code_line(&code, "%s = %s;", in_header(rewrite, value, metadata),
                      cast_to_bits(rewrite->arena, home.name, home.type));
    }
    return code_string(&code);
}

const char *tna_ingress_control(const Rewrite *rewrite) {
    const char *metadata = "p4span_meta";
    Code unpack = code_start(rewrite->arena), clear = code_start(rewrite->arena);
    for (int value = 0; value < (int)rewrite->cut->values.count; value++) {
        Variable home = at_home(rewrite, value, metadata);
        if (is_unpacked(rewrite, value))
            code_line(
                &unpack, "%s = %s;", home.name,
                cast_from_bits(rewrite->arena, in_header(rewrite, value, metadata), home.type));
        // Tofino does not clear metadata.
        if (value_resident(rewrite, value))
            continue;
        code_line(&clear, "%s = 0;", home.name);
        if (!is_unpacked(rewrite, value))
            code_line(&unpack, "%s = 0;", home.name);
    }
    const Blank blanks[] = {
        {"metadata_type", rewrite->cut->metadata->name},
        {"admits", rewrite->is_ingress ? "1" : "0"},
        {"program_id", decimal(rewrite->arena, rewrite->admission.ids)},
        {"waived", hexadecimal(rewrite->arena, rewrite->admission.waived)},
        {"version", decimal(rewrite->arena, rewrite->layout->header.version)},
        {"metadata_words", decimal(rewrite->arena, rewrite->layout->header.metadata_words)},
        {"last_header", rewrite->cut->ethernet.type ? "own_type" : "carried"},
        {"unpack", code_string(&unpack)},
        {"clear", code_string(&clear)},
    };
    return template_fill(rewrite->arena, codegen_tna_ingress, blanks);
}

const char *tna_egress_control(const Rewrite *rewrite) {
    Arena *arena = rewrite->arena;
    Code tables = code_start(arena), finish = code_start(arena);
    tna_write_finishing(rewrite, &tables, &finish);
    const Blank blanks[] = {
        {"ether_type", SERVICE_ETHER_TYPE},
        {"finish_tables", code_string(&tables)},
        {"finish", code_string(&finish)},
        {"all_segments", hexadecimal(arena, bits_below((int)rewrite->slicing->segments.count))},
        {"drop_unfinished",
         drop_if_required(rewrite, "p4span.carried.finished", "p4span_deparser.drop_ctl = 1;")},
    };
    return template_fill(arena, codegen_tna_egress, blanks);
}
