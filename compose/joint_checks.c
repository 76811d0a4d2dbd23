// What keeps the merged parser from changing how the base treats a packet.
#include "compose/joint.h"

bool check_shared_headers_stay(Merge *merge) {
    EACH (access, merge->kept_effects[BLOCK_PARSER]) {
        const Instance *instance =
            access->kind == ACCESS_WRITE ? instance_at(merge, access->path) : NULL;
        for (size_t i = 0; instance && i < instance->placements.count; i++)
            if (!instance->placements.at[i]->is_own)
                return REFUSE(merge, service, access->range,
                              "the parser would change this header for the base too: do it in a "
                              "segment") ||
                       EXPLAIN(merge, base, instance->placements.at[i]->extracted_at,
                               "the base takes those bytes here");
    }
    return true;
}

bool check_service_starts(const Joint *joint) {
    Merge *merge = joint->merge;
    const P4Decl *parser = merge->service.outline.blocks[BLOCK_PARSER].decl;
    for (int token = parser->range.first; token <= parser->range.last; token++)
        if (string_equal(merge->service.outline.program->tokens.at[token].text,
                         "port_metadata_unpack"))
            return REFUSE(merge, service, ((P4Range){token, token}),
                          "the port's metadata belongs to the base: look the port up in a table");
    EACH (end, joint->ends)
        if (end->taken)
            return true;
    return REFUSE(merge, base, merge->base.outline.blocks[BLOCK_PARSER].decl->range,
                  "a base's parser must extract an Ethernet header");
}

bool base_changes_fields(Merge *merge) {
    Effects effects = trace_block(&merge->base.tracer, BLOCK_PARSER);
    EACH (access, effects)
        if (access->kind == ACCESS_WRITE && paths_overlap(access->path, "hdr") &&
            !strstr(access->path, "$valid"))
            return true;
    return false;
}

Effects list_error_uses(Merge *merge) {
    Effects uses = {0};
    for (BlockRole role = BLOCK_VERIFY; role < BLOCK_COUNT; role++) {
        Effects effects = trace_block(&merge->base.tracer, role);
        EACH (access, effects)
            if (access->kind == ACCESS_READ &&
                paths_overlap(access->path, merge->base.outline.architecture->parser_error))
                PUSH(merge->arena, &uses, *access);
    }
    return uses;
}

// The base's metadata, if the range just names the parser's error in one of the base's own blocks.
static const P4Decl *metadata_at(const Merge *merge, const Access *use) {
    for (BlockRole role = BLOCK_VERIFY; role < BLOCK_COUNT; role++) {
        const Block *block = &merge->base.outline.blocks[role];
        if (block->decl && range_holds(block->decl->range, use->range.first) &&
            string_equal(use->path, merge->base.outline.architecture->parser_error))
            return block->metadata;
    }
    return NULL;
}

bool hide_service_errors(Joint *joint) {
    Merge *merge = joint->merge;
    if (!joint->may_fail_at || !joint->error_uses.count)
        return true;
    joint->accepted_flag = fresh_name(merge, "base_has_accepted");
    PUSH(merge->arena, &merge->flags, joint->accepted_flag);
    Printer *printer = &merge->base.printer;
    EACH (use, joint->error_uses) {
        const P4Decl *metadata = metadata_at(merge, use);
        if (!metadata)
            return REFUSE(merge, service, *joint->may_fail_at,
                          "this can fail on a packet that the base parses well") ||
                   EXPLAIN(
                       merge, base, use->range,
                       "the base would see that error here; read it in ingress or egress itself");
        printer_replace(printer, use->range,
                        string_format(merge->arena, "(%s.%s.%s ? %s : %s)", metadata->name,
                                      merge->metadata_field, joint->accepted_flag,
                                      merge->base.outline.architecture->no_error,
                                      printer_plain(printer, use->range)));
    }
    return true;
}
