#include "compose/outline.h"

static const Architecture ARCHITECTURES[] = {
    {
        .name = "v1model",
        .package = "V1Switch",
        .arguments = {0, 1, 2, 3, 4, 5},
        .arrival_port = "std.ingress_port",
        .parser_error = "std.parser_error",
        .no_error = "error.NoError",
        .steering = {"std.egress_spec", "std.mcast_grp"},
        .undo_drop = {"std.egress_spec", "std.mcast_grp"},
        .drop_field = "std.egress_spec",
        .drop_value = 511,
        .drop_holder = "standard_metadata_t",
        .drop_call = {"mark_to_drop(", ");"},
        .goes_on_after_reject = true,
    },
    {
        .name = "tna",
        .package = "Pipeline",
        .arguments = {0, -1, 1, -1, -1, 2},
        .arrival_port = "std.ingress_port",
        .parser_error = "std.parser_err",
        .no_error = "16w0",
        .steering = {"std.ucast_egress_port", "std.mcast_grp_a", "std.mcast_grp_b"},
        .undo_drop = {"std.drop_ctl"},
        .drop_field = "std.drop_ctl",
        .drop_value = 1,
        .drop_holder = "ingress_intrinsic_metadata_for_deparser_t",
        .drop_call = {"", ".drop_ctl = 1;"},
    },
};

// The construction that an argument is, or that made the instance that it names.
static const P4Expr *construction_of(const P4Expr *argument) {
    if (argument && argument->kind == P4_EXPR_NAME && argument->decl->kind == P4_DECL_INSTANCE)
        return argument->decl->value;
    return argument && argument->kind == P4_EXPR_CONSTRUCT ? argument : NULL;
}

// TNA's `main` is a Switch around the pipeline.
static const P4Expr *find_pipeline(const P4Program *program) {
    const P4Expr *made = program->main ? program->main->value : NULL;
    if (made && string_equal(made->decl->name, "Switch") && made->arguments.count)
        return construction_of(made->arguments.at[0]);
    return made;
}

static const Architecture *architecture_of(const P4Program *program) {
    const P4Expr *pipeline = find_pipeline(program);
    for (size_t i = 0; pipeline && i < COUNT_OF(ARCHITECTURES); i++)
        if (string_equal(pipeline->decl->name, ARCHITECTURES[i].package))
            return &ARCHITECTURES[i];
    return NULL;
}

static bool describe_block(const P4Expr *argument, BlockRole role, Block *block) {
    const P4Decl *decl = p4_block_of(argument);
    size_t first = role == BLOCK_PARSER || role == BLOCK_DEPARSER; // after the packet
    size_t fewest = role == BLOCK_DEPARSER ? 2 : first + 2;
    if (!decl || !decl->has_body || decl->parameters.count < fewest || !construction_of(argument) ||
        (decl->kind == P4_DECL_PARSER) != (role == BLOCK_PARSER))
        return false;
    *block = (Block){
        .decl = decl,
        .made = construction_of(argument),
        .name = argument->decl->name,
        .headers = decl->parameters.at[first],
        .metadata = first + 1 < decl->parameters.count ? decl->parameters.at[first + 1] : NULL,
    };
    return true;
}

bool outline_program(const P4Program *program, Outline *outline, Diagnostics *diagnostics) {
    *outline = (Outline){program, architecture_of(program), {{0}}, NULL, NULL};
    Place place = program->main ? p4_place(program, program->main->range)
                                : (Place){LAST(program->tokens).place.source, WHOLE_FILE};
    if (!outline->architecture)
        return FAIL(diagnostics, place, "a base or a service needs a 'main' for v1model or TNA");
    const P4Expr *pipeline = find_pipeline(program), *main = program->main->value;
    if (pipeline != main && main->operands.count > 1)
        return FAIL(diagnostics, place, "p4span merges programs that have one pipeline");
    for (BlockRole role = 0; role < BLOCK_COUNT; role++) {
        int index = outline->architecture->arguments[role];
        if (index >= 0 &&
            ((size_t)index >= pipeline->arguments.count ||
             !describe_block(pipeline->arguments.at[index], role, &outline->blocks[role])))
            return FAIL(diagnostics, p4_place(program, pipeline->range),
                        "argument %d does not fit %s", index + 1, pipeline->decl->name);
    }
    outline->headers = outline->blocks[BLOCK_INGRESS].headers->type;
    outline->metadata = outline->blocks[BLOCK_INGRESS].metadata->type;
    if (outline->headers->kind != P4_TYPE_STRUCT || outline->metadata->kind != P4_TYPE_STRUCT ||
        outline->headers->decl == outline->metadata->decl)
        return FAIL(diagnostics, p4_place(program, outline->blocks[BLOCK_INGRESS].decl->range),
                    "headers and metadata must be two different structs");
    return true;
}

const P4Decl *block_parameter(const Block *block, const char *type_name) {
    EACH (parameter, block->decl->parameters)
        if ((*parameter)->type->decl && string_equal((*parameter)->type->decl->name, type_name))
            return *parameter;
    return NULL;
}

const P4Decl *block_twin(const Block *block, const Block *other, const P4Decl *parameter) {
    if (parameter == other->headers || parameter == other->metadata)
        return parameter == other->headers ? block->headers : block->metadata;
    return parameter->type->decl ? block_parameter(block, parameter->type->decl->name) : NULL;
}

int block_opening(const P4Program *program, const P4Decl *decl) {
    int token = decl->parameters_end;
    while (program->tokens.at[token].kind != P4_TOKEN_OPEN_BRACE)
        token++;
    return token;
}
