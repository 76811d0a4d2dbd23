// Fills in the types and controls that p4span adds to a v1model program.
#include "codegen/v1model/v1model.h"

extern const char codegen_v1model_types[], codegen_v1model_controls[];

static const char *state_fields(const Rewrite *rewrite) {
    Code code = code_start(rewrite->arena);
    if (rewrite->cut->ip)
        code_block(&code,
                   "bool is_link_control;\nbool can_be_wrapped; // routers would forward it");
    EACH_BIT (index, rewrite->held)
        code_line(&code, "bool run_%d;", rewrite->slicing->segments.at[index].id);
    write_value_fields(rewrite, &code);
    return code_string(&code);
}

const char *v1model_types(const Rewrite *rewrite) {
    int metadata_bits = rewrite->layout->header.metadata_words * WORD_BITS;
    bool has_type = rewrite->cut->ethernet.type;
    const Blank blanks[] = {
        {"ether_type", SERVICE_ETHER_TYPE},
        {"leading_type", has_type ? "" : "bit<16> ether_type;"},
        {"trailing_type", has_type ? "bit<16> ether_type; // the packet's own" : ""},
        {"bitmap_bits", decimal(rewrite->arena, rewrite->layout->bitmap_words * WORD_BITS)},
        {"metadata_field",
         metadata_bits ? string_format(rewrite->arena, "bit<%d> values;", metadata_bits) : ""},
        {"state_fields", state_fields(rewrite)},
    };
    return template_fill(rewrite->arena, codegen_v1model_types, blanks);
}

static const char *liveness_test(const Rewrite *rewrite, const CarriedValue *value) {
    const char *readers = hexadecimal(rewrite->arena, value->readers);
    const char *is_wanted =
        string_format(rewrite->arena, "(p4span.finished & %s) != %s", readers, readers);
    if (value->from_first_switch)
        return is_wanted;
    return string_format(rewrite->arena, "(p4span.finished & %s) != 0 && %s",
                         hexadecimal(rewrite->arena, value->writers), is_wanted);
}

static const char *copy_values(const Rewrite *rewrite, bool into_header) {
    int top = rewrite->layout->header.metadata_words * WORD_BITS - 1;
    Code code = code_start(rewrite->arena);
    if (into_header && top > 0)
        code_line(&code, "p4span_header.values = 0;");
    for (int index = 0; index < (int)rewrite->cut->values.count; index++) {
        const CarriedValue *value = &rewrite->cut->values.at[index];
        const Slot *slot = &rewrite->layout->slots[index];
        if (slot->offset == NONE)
            continue;
        const char *sides[] = {
            string_format(rewrite->arena, "p4span.%s", value_field(rewrite, index)),
            string_format(rewrite->arena, "p4span_header.values[%d:%d]", top - slot->offset,
                          top - slot->offset - value->bits + 1)};
        if (slot->shares_bits)
            code_line(&code, "if (%s) {", liveness_test(rewrite, value));
        code_line(&code, "%s = %s;", sides[into_header], sides[!into_header]);
        if (slot->shares_bits)
            code_line(&code, "}");
    }
    return code_string(&code);
}

// A segment counts as finished once it is picked, whether or not the packet reaches its code.
static void write_pick(const Rewrite *rewrite, Code *code, int index) {
    const Segment *segment = &rewrite->slicing->segments.at[index];
    code_line(code, "if (p4span.%s && (p4span.finished & %s) == %s) {",
              segment->first_switch_only ? "is_first" : "in_service",
              hexadecimal(rewrite->arena, segment->after | bit(index)),
              hexadecimal(rewrite->arena, segment->after));
    code_line(code, "p4span.run_%d = true;", segment->id);
    code_line(code, "p4span.finished = p4span.finished | %s;",
              hexadecimal(rewrite->arena, bit(index)));
    code_line(code, "}");
}

// Each segment comes after its predecessors, which may be picked here too.
static const char *schedule(const Rewrite *rewrite) {
    const Segments *segments = &rewrite->slicing->segments;
    Code code = code_start(rewrite->arena);
    for (Bits left = rewrite->held; left;) {
        EACH_BIT (index, left) {
            if (segments->at[index].after & left)
                continue;
            write_pick(rewrite, &code, index);
            left &= ~bit(index);
        }
    }
    return code_string(&code);
}

// From V1MODEL_VERSION 20200408 on, a counter takes the type of its index.
static const char *counter_type(const P4Program *program) {
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_EXTERN && string_equal((*decl)->name, "counter") &&
            (*decl)->type_parameters.count)
            return "counter<bit<32>>";
    return "counter";
}

static const char *admission(const Rewrite *rewrite) {
    if (!rewrite->is_ingress)
        return "// The job's traffic does not enter at this switch.";
    const char *admits = rewrite->cut->ip ? "!p4span.is_link_control" : "true";
    Code code = code_start(rewrite->arena);
    code_line(&code, "p4span.in_service = %s;", admits);
    code_line(&code, "p4span.is_first = %s;", admits);
    code_line(&code, "p4span.program_id = %d;", rewrite->admission.ids);
    if (rewrite->admission.waived)
        code_line(&code, "p4span.finished = %s; // the programs whose traffic does not enter here",
                  hexadecimal(rewrite->arena, rewrite->admission.waived));
    return code_string(&code);
}

const char *v1model_controls(const Rewrite *rewrite) {
    const Blank blanks[] = {
        {"counter", counter_type(rewrite->slicing->program)},
        {"version", decimal(rewrite->arena, rewrite->layout->header.version)},
        {"unknown_ids", hexadecimal(rewrite->arena, UINT8_MAX & ~rewrite->deployed_ids)},
        {"metadata_words", decimal(rewrite->arena, rewrite->layout->header.metadata_words)},
        {"bitmap_words", decimal(rewrite->arena, rewrite->layout->bitmap_words)},
        {"all_segments",
         hexadecimal(rewrite->arena, bits_below((int)rewrite->slicing->segments.count))},
        {"admit", admission(rewrite)},
        {"unpack", copy_values(rewrite, false)},
        {"pack", copy_values(rewrite, true)},
        {"schedule", schedule(rewrite)},
        {"drop_unfinished",
         drop_if_required(rewrite, "p4span.finished", "mark_to_drop(p4span_standard);")},
    };
    return template_fill(rewrite->arena, codegen_v1model_controls, blanks);
}
