// The statements of the two parsers, on one way through them.
#include "compose/joint.h"

enum { ADDRESS_BITS = 96, ETHERNET_BITS = 112 };

static const P4Stmt *next_statement(Cursor cursor) {
    return cursor.next < statement_count(cursor.state) ? cursor.state->body->block.at[cursor.next]
                                                       : NULL;
}

static Effects effects_of(Side *side, const P4Stmt *statement, const Alias *aliases) {
    Effects effects = {0};
    trace_statement(&side->tracer, statement, aliases, &effects);
    return effects;
}

// The header, if the statement just extracts one of fixed size.
static const P4Expr *plain_extract(const P4Stmt *statement) {
    if (statement->kind != P4_STMT_CALL || !calls_packet(statement->call, "extract") ||
        statement->call->arguments.count != 1)
        return NULL;
    const P4Expr *header = statement->call->arguments.at[0];
    return header->type && header->type->kind == P4_TYPE_HEADER ? header : NULL;
}

static void add_line(Text *body, const char *line) {
    text_printf(body, "        %s\n", line);
}

// The base.

static int count_taken(const Way *way, const char *stack) {
    int count = 0;
    for (const Taken *taken = way->taken; taken; taken = taken->earlier)
        count += string_starts_with(taken->header, stack) && taken->header[strlen(stack)] == '[';
    return count;
}

// How the base's headers spell the expression on this way, as in ".vlan[1]"; NULL if they do not.
static const char *spell_header(const Joint *joint, const Way *way, const P4Expr *expr) {
    Arena *arena = joint->merge->arena;
    if (expr->kind == P4_EXPR_NAME)
        return expr->decl == joint->merge->base.outline.blocks[BLOCK_PARSER].headers ? "" : NULL;
    if (expr->kind != P4_EXPR_MEMBER && expr->kind != P4_EXPR_INDEX)
        return NULL;
    const P4Expr *object = expr->operands.at[0];
    const char *outer = spell_header(joint, way, object);
    if (!outer || object->type->kind != P4_TYPE_STACK)
        return outer ? string_format(arena, "%s.%s", outer, expr->name) : NULL;
    int64_t index = -1;
    if (expr->kind == P4_EXPR_MEMBER)
        index = count_taken(way, outer) - string_equal(expr->name, "last");
    else if (!p4_constant(expr->operands.at[1], &index))
        return NULL;
    return index < object->type->size ? string_format(arena, "%s[%d]", outer, (int)index) : NULL;
}

static void take(Joint *joint, Way *way, Taken taken) {
    taken.earlier = way->taken;
    way->taken = arena_copy(joint->merge->arena, &taken, sizeof taken);
}

static void refuse_overlap(Joint *joint, const Way *way, P4Range base, const char *problem) {
    Merge *merge = joint->merge;
    const P4Stmt *waiting = next_statement(way->service);
    if (!merge->diagnostics->error)
        (void)(REFUSE(merge, service, waiting ? waiting->range : way->service.state->range,
                      "p4span cannot match this with the base's parser: %s", problem) ||
               EXPLAIN(merge, base, base, "the base takes the same bytes here"));
}

static bool is_ethernet(const P4Expr *header) {
    return p4_type_bits(header->type) == ADDRESS_BITS ||
           p4_type_bits(header->type) == ETHERNET_BITS;
}

void step_base(Joint *joint, Way *way, Text *body) {
    Merge *merge = joint->merge;
    const P4Stmt *statement = next_statement(way->base);
    const P4Expr *header = plain_extract(statement);
    const char *spelled = header ? spell_header(joint, way, header) : NULL;
    Effects effects = effects_of(&merge->base, statement, joint->base_aliases);
    way->base.next++;
    add_line(body, printer_text(&merge->base.printer, statement->range));
    if (!effects_find(&effects, ACCESS_EXTRACT, ""))
        return;
    if (!way->taken && !(spelled && is_ethernet(header))) {
        if (!header && effects_find(&effects, ACCESS_EXTRACT, "hdr"))
            (void)REFUSE(merge, base, statement->range,
                         "a base must extract the Ethernet header in a state of its own parser");
    } else if (spelled && way->base_offset != UNKNOWN_OFFSET) {
        take(joint, way, (Taken){spelled, header->type, way->base_offset, statement->range, NULL});
        way->base_offset += p4_type_bits(header->type);
    } else if (header && header->kind == P4_EXPR_MEMBER && string_equal(header->name, "next")) {
        way->base.state = way->service.state = NULL; // the stack is full, which ends parsing
    } else if (way->service.state) {
        refuse_overlap(joint, way, statement->range,
                       "the base does not extract a header of fixed size there");
    } else {
        way->base_offset = UNKNOWN_OFFSET;
        EACH (access, effects)
            if (access->kind == ACCESS_EXTRACT && string_starts_with(access->path, "hdr."))
                take(joint, way,
                     (Taken){access->path + strlen("hdr"), NULL, UNKNOWN_OFFSET, statement->range,
                             NULL});
    }
}

// Windows.

// What a lookahead, or a field of one, reads at that offset.
static Window lookahead_window(const P4Expr *expr, int offset) {
    const P4Expr *call = expr->kind == P4_EXPR_MEMBER ? expr->operands.at[0] : expr;
    if (offset == UNKNOWN_OFFSET || !calls_packet(call, "lookahead"))
        return (Window){0};
    return (Window){offset + (call == expr ? 0 : field_start(call->type, expr->name)),
                    p4_type_bits(expr->type)};
}

static Window field_window(const P4Expr *field, int header_start) {
    return header_start == UNKNOWN_OFFSET || !field->decl
               ? (Window){0}
               : (Window){header_start + field_start(field->operands.at[0]->type, field->name),
                          p4_type_bits(field->type)};
}

static bool takes_part(const P4Expr *subject) {
    return subject->kind == P4_EXPR_SLICE || subject->kind == P4_EXPR_CAST;
}

// What a slice or a cast leaves of its operand. A window that is narrower than its expression has
// zeros above it.
static Window part_window(Window whole, const P4Expr *part) {
    const P4Type *from = part->operands.at[0]->type;
    while (from->element)
        from = from->element;
    int low = part->kind == P4_EXPR_SLICE ? (int)part->operands.at[2]->constant : 0;
    int end = low + p4_type_bits(part->type);
    if (from->kind == P4_TYPE_SIGNED && end > from->size)
        return (Window){0};
    end = MIN(end, whole.bits);
    return end > low ? (Window){whole.start + whole.bits - end, end - low} : (Window){0};
}

Window base_window(const Joint *joint, const Way *way, const P4Expr *subject) {
    if (!joint->trusts_facts || !way->taken)
        return (Window){0};
    if (takes_part(subject))
        return part_window(base_window(joint, way, subject->operands.at[0]), subject);
    const char *header =
        subject->kind == P4_EXPR_MEMBER ? spell_header(joint, way, subject->operands.at[0]) : NULL;
    for (const Taken *taken = way->taken; header && taken; taken = taken->earlier)
        if (string_equal(taken->header, header))
            return field_window(subject, taken->start);
    return lookahead_window(subject, way->base_offset);
}

static Instance *instance_named(Joint *joint, const P4Expr *header) {
    Merge *merge = joint->merge;
    const char *path =
        path_of(&merge->service.tracer, header, joint->service_aliases, &(Effects){0});
    Instance *instance = path ? instance_at(merge, path) : NULL;
    return instance && string_equal(instance->path, path) ? instance : NULL;
}

Window service_window(Joint *joint, const Way *way, const P4Expr *subject) {
    if (!joint->trusts_facts)
        return (Window){0};
    if (takes_part(subject))
        return part_window(service_window(joint, way, subject->operands.at[0]), subject);
    const Instance *instance =
        subject->kind == P4_EXPR_MEMBER ? instance_named(joint, subject->operands.at[0]) : NULL;
    for (const Found *found = way->found; instance && found; found = found->earlier)
        if (found->instance == instance)
            return field_window(subject, found->start);
    return lookahead_window(subject, way->service_offset);
}

// The service.

// The base's headers that hold some of the window, with their cells counted from its start.
static Placement cover(Joint *joint, const Taken *taken, Window window) {
    if (!taken)
        return (Placement){.key = ""};
    Placement placement = cover(joint, taken->earlier, window);
    if (taken->start >= window.start + window.bits ||
        taken->start + p4_type_bits(taken->type) <= window.start)
        return placement;
    add_cells(joint->merge, &placement, taken->header, taken->type, taken->start - window.start);
    placement.extracted_at = taken->at;
    placement.key = string_format(joint->merge->arena, "%s%s@%d", placement.key, taken->header,
                                  taken->start - window.start);
    return placement;
}

static void note_found(Joint *joint, Way *way, Found found) {
    found.earlier = way->found;
    way->found = arena_copy(joint->merge->arena, &found, sizeof found);
}

static void note_parsed_after(Joint *joint, const Way *way, Instance *instance) {
    for (const Taken *taken = way->taken; taken; taken = taken->earlier) {
        bool is_noted = false;
        EACH (header, instance->parsed_after)
            is_noted |= string_equal(*header, taken->header);
        if (!is_noted)
            PUSH(joint->merge->arena, &instance->parsed_after, taken->header);
    }
}

void graft(Joint *joint, Way *way, const Effects *effects) {
    Merge *merge = joint->merge;
    EACH (access, *effects) {
        if (access->kind != ACCESS_EXTRACT)
            continue;
        Instance *instance = instance_at(merge, access->path);
        if (!instance) {
            (void)REFUSE(merge, service, access->range,
                         "this takes bytes out of the packet for good: under a base, extract them "
                         "into one of the headers");
            return;
        }
        joint->may_fail_at = &access->range;
        note_parsed_after(joint, way, instance);
        note_found(joint, way,
                   (Found){instance, own_placement(merge, instance), UNKNOWN_OFFSET, NULL});
        way->base_offset = way->service_offset = UNKNOWN_OFFSET;
    }
}

// The service's header lies, at least in part, in headers that the base has extracted.
static void share_header(Joint *joint, Way *way, Instance *instance, Text *body) {
    Merge *merge = joint->merge;
    Window window = {way->service_offset, p4_type_bits(instance->type)};
    Placement wanted = cover(joint, way->taken, window), *placement = NULL;
    int held = way->base_offset - window.start;
    EACH (known, instance->placements)
        if (string_equal((*known)->key, wanted.key))
            placement = *known;
    if (!placement) {
        placement = arena_copy(merge->arena, &wanted, sizeof wanted);
        if (held < window.bits)
            add_remainder(merge, instance, placement, held);
        PUSH(merge->arena, &instance->placements, placement);
    }
    const Block *parser = &merge->base.outline.blocks[BLOCK_PARSER];
    way->service_offset += window.bits;
    if (held < window.bits) {
        add_line(body, string_format(merge->arena, "%s.extract(%s%s);",
                                     parser->decl->parameters.at[0]->name, parser->headers->name,
                                     placement->witness));
        note_parsed_after(joint, way, instance);
        joint->may_fail_at = &next_statement(way->service)->range;
        way->base_offset = way->service_offset;
    }
    if (way->may_have_stopped)
        require_flag(merge, instance, placement);
    if (placement->flag)
        add_line(body, string_format(merge->arena, "%s.%s = true;",
                                     parser_rewriter(merge, NULL).metadata, placement->flag));
    note_found(joint, way, (Found){instance, placement, window.start, NULL});
}

void redirect_lookaheads(Joint *joint, const Way *way, const Rewriter *rewriter) {
    Merge *merge = joint->merge;
    EACH (entry, rewriter->lookaheads) {
        const P4Expr *expr = *entry;
        Window window = lookahead_window(expr, way->service_offset);
        if (service_has_caught_up(way)) {
            joint->may_fail_at = &expr->range;
        } else if (expr->type->fields.count || window.start + window.bits > way->base_offset) {
            refuse_overlap(joint, way, way->taken->at,
                           "look ahead at one field, within one of the base's headers");
        } else {
            Placement bits = cover(joint, way->taken, window);
            printer_replace(&merge->service.printer, expr->range,
                            bits_to_read(merge, &bits,
                                         merge->base.outline.blocks[BLOCK_PARSER].headers->name, 0,
                                         expr->type));
        }
    }
}

static bool calls_verify(const Merge *merge, P4Range range) {
    const P4Program *program = merge->service.outline.program;
    for (int token = range.first; token <= range.last; token++)
        if (is_library_decl(program, program->tokens.at[token].refers) &&
            string_equal(program->tokens.at[token].text, "verify"))
            return true;
    return false;
}

// What could end the parse must wait until the base has finished.
bool service_is_ready(Joint *joint, const Way *way) {
    Merge *merge = joint->merge;
    if (!way->service.state || (!way->taken && !way->is_verbatim))
        return false;
    if (!way->base.state)
        return true;
    const P4Stmt *statement = next_statement(way->service);
    Rewriter looker = parser_rewriter(merge, NULL);
    looker.only_looks = true;
    if (statement) {
        Effects effects = effects_of(&merge->service, statement, joint->service_aliases);
        const P4Expr *header = plain_extract(statement);
        if (effects_find(&effects, ACCESS_EXTRACT, way->is_past_prologue ? "" : "hdr"))
            return header && instance_named(joint, header) &&
                   way->service_offset + p4_type_bits(header->type) <= way->base_offset;
        if (calls_verify(merge, statement->range))
            return false;
        rewrite_statement(&looker, statement);
    } else {
        EACH (subject, way->service.state->transition->subjects)
            rewrite_expression(&looker, *subject);
    }
    EACH (expr, looker.lookaheads) {
        Window window = lookahead_window(*expr, way->service_offset);
        if (window.start + window.bits > way->base_offset)
            return false;
    }
    return true;
}

static void print_service_statement(Joint *joint, Way *way, const P4Stmt *statement, Text *body) {
    Merge *merge = joint->merge;
    Rewriter rewriter = parser_rewriter(merge, way->found);
    rewriter.only_looks = !joint->is_printing;
    printer_reset(&merge->service.printer, statement->range);
    rewrite_statement(&rewriter, statement);
    redirect_lookaheads(joint, way, &rewriter);
    add_line(body, printer_text(&merge->service.printer, statement->range));
    if (calls_verify(merge, statement->range)) {
        way->may_have_stopped = true;
        joint->may_fail_at = &statement->range;
    }
}

// What the service takes before its Ethernet header is the architecture's, and the base has it.
void step_service(Joint *joint, Way *way, Text *body) {
    Merge *merge = joint->merge;
    const P4Stmt *statement = next_statement(way->service);
    Effects effects = effects_of(&merge->service, statement, joint->service_aliases);
    const P4Expr *header = plain_extract(statement);
    Instance *instance = header ? instance_named(joint, header) : NULL;
    way->is_past_prologue |= effects_find(&effects, ACCESS_EXTRACT, "hdr") != NULL;
    if (!effects_find(&effects, ACCESS_EXTRACT, "")) {
        print_service_statement(joint, way, statement, body);
    } else if (way->is_past_prologue && service_has_caught_up(way)) {
        graft(joint, way, &effects);
        print_service_statement(joint, way, statement, body);
    } else if (instance) {
        share_header(joint, way, instance, body);
    } else if (way->is_past_prologue) {
        refuse_overlap(joint, way, way->taken->at,
                       "extract a single header of fixed size there, in the parser's own state");
    }
    way->service.next++;
}
