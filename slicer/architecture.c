#include "slicer/architecture.h"

// Where an argument of a package goes, and the fewest and most parameters that it may have.
typedef struct {
    Stage stage;
    size_t fewest, most;
} Slot;

static bool take_blocks(const P4Program *program, const P4Expr *package, size_t first,
                        const Slot *slots, size_t count, Blocks *blocks, Diagnostics *diagnostics) {
    for (size_t i = 0; i < count; i++) {
        size_t at = first + i;
        const P4Decl *block =
            at < package->arguments.count ? p4_block_of(package->arguments.at[at]) : NULL;
        if (!block || !block->has_body || block->parameters.count < slots[i].fewest ||
            block->parameters.count > slots[i].most ||
            (block->kind == P4_DECL_PARSER) != (slots[i].stage == STAGE_PARSER))
            return FAIL(diagnostics, p4_place(program, package->range),
                        "argument %zu does not fit %s", at + 1, package->decl->name);
        blocks->at[slots[i].stage] = block;
    }
    return true;
}

static bool find_v1model_blocks(const P4Program *program, Blocks *first,
                                Blocks *second __attribute__((unused)), Diagnostics *diagnostics) {
    static const Slot slots[] = {{STAGE_PARSER, 4, 4},   {STAGE_VERIFY, 2, 2},
                                 {STAGE_INGRESS, 3, 3},  {STAGE_EGRESS, 3, 3},
                                 {STAGE_CHECKSUM, 2, 2}, {STAGE_DEPARSER, 2, 2}};
    return take_blocks(program, program->main->value, 0, slots, COUNT_OF(slots), first,
                       diagnostics);
}

static bool find_tna_blocks(const P4Program *program, Blocks *first, Blocks *second,
                            Diagnostics *diagnostics) {
    static const Slot ingress[] = {
        {STAGE_PARSER, 3, 6}, {STAGE_INGRESS, 2, 6}, {STAGE_DEPARSER, 3, 5}};
    static const Slot egress[] = {
        {STAGE_PARSER, 3, 6}, {STAGE_EGRESS, 2, 6}, {STAGE_DEPARSER, 3, 6}};
    const P4Expr *main = program->main->value;
    const P4Expr *pipe = main->arguments.count ? main->arguments.at[0] : NULL;
    if (pipe && pipe->kind == P4_EXPR_NAME)
        pipe = pipe->decl->value;
    if (main->operands.count != 1 || !pipe || pipe->kind != P4_EXPR_CONSTRUCT)
        return FAIL(diagnostics, p4_place(program, main->range),
                    "p4span distributes a Switch that has one Pipeline, for all its pipes");
    return take_blocks(program, pipe, 0, ingress, COUNT_OF(ingress), first, diagnostics) &&
           take_blocks(program, pipe, COUNT_OF(ingress), egress, COUNT_OF(egress), second,
                       diagnostics);
}

static bool is_drop_port(int64_t value) {
    return value == 511;
}

static bool has_drop_bit(int64_t value) {
    return value & 1;
}

static const Architecture ARCHITECTURES[] = {
    {.kind = ARCHITECTURE_V1MODEL,
     .package = "V1Switch",
     .find_blocks = find_v1model_blocks,
     .chosen_port = "egress_spec",
     .drop_field = "egress_spec",
     .drops = is_drop_port,
     .ports = {"ingress_port", "egress_spec", "egress_port"},
     .group_fields = {"mcast_grp"},
     .groups_override_drops = true},
    {.kind = ARCHITECTURE_TNA,
     .package = "Switch",
     .find_blocks = find_tna_blocks,
     .chosen_port = "ucast_egress_port",
     .drop_field = "drop_ctl",
     .drops = has_drop_bit,
     .ports = {"ingress_port", "ucast_egress_port"},
     .group_fields = {"mcast_grp_a", "mcast_grp_b"},
     .bypass_field = "bypass_egress",
     .resubmit_field = "resubmit_flag",
     .port_metadata_bits = 64},
};

const Architecture *architecture_of(const P4Program *program, Place fallback,
                                    Diagnostics *diagnostics) {
    if (!program->main) {
        report_error(diagnostics, fallback, "this program has segments but no 'main'");
        return NULL;
    }
    const P4Decl *package = program->main->value->decl;
    for (size_t i = 0; i < COUNT_OF(ARCHITECTURES); i++)
        if (string_equal(package->name, ARCHITECTURES[i].package) &&
            program->tokens.at[package->name_token].in_library)
            return &ARCHITECTURES[i];
    report_error(diagnostics, p4_place(program, program->main->range),
                 "p4span distributes programs whose main is v1model's V1Switch or TNA's Switch, "
                 "not this %s",
                 package->name);
    return NULL;
}
