#include "compose/fields.h"

// A use of one of the service's headers.
typedef struct {
    Instance *instance; // NULL if the expression is none
    const char *headers;
    VEC(const Placement *) placements; // where it may lie
    bool is_known;                     // it lies in the only one
} Use;

// Finding uses.

// "hdr.outer.ipv4" for fields of fields of a struct of the service's headers; otherwise NULL.
static const char *struct_path(const Merge *merge, const P4Expr *expr, const P4Expr **root) {
    if (!expr->type)
        return NULL;
    if (expr->type->kind == P4_TYPE_STRUCT && expr->kind == P4_EXPR_NAME) {
        *root = expr;
        return expr->type->decl == merge->service.outline.headers->decl ? "hdr" : NULL;
    }
    if (expr->kind != P4_EXPR_MEMBER || !expr->operands.at[0]->type ||
        expr->operands.at[0]->type->kind != P4_TYPE_STRUCT)
        return NULL;
    const char *path = struct_path(merge, expr->operands.at[0], root);
    return path ? string_format(merge->arena, "%s.%s", path, expr->name) : NULL;
}

const Loan *find_loan(const Merge *merge, const P4Decl *parameter) {
    EACH (loan, merge->loans)
        if (loan->parameter == parameter)
            return loan;
    return NULL;
}

static Use find_use(const Rewriter *rewriter, const P4Expr *expr) {
    Merge *merge = rewriter->merge;
    const Loan *loan = expr->kind == P4_EXPR_NAME ? find_loan(merge, expr->decl) : NULL;
    if (loan && loan->instance) {
        Use lent = {loan->instance, .headers = expr->decl->name};
        PUSH(merge->arena, &lent.placements, loan->placement);
        return lent;
    }
    const P4Expr *root;
    const char *path = rewriter->only_looks ? NULL : struct_path(merge, expr, &root);
    Use use = {.instance = path ? instance_at(merge, path) : NULL};
    if (!use.instance)
        return use;
    use.headers = printer_name(&merge->service.printer, root->decl);
    for (const Found *found = rewriter->found; found && !use.is_known; found = found->earlier) {
        use.is_known = found->instance == use.instance;
        if (use.is_known)
            PUSH(merge->arena, &use.placements, found->placement);
    }
    if (!use.instance->placements.count)
        own_placement(merge, use.instance);
    for (size_t i = 0; !use.is_known && i < use.instance->placements.count; i++)
        PUSH(merge->arena, &use.placements, use.instance->placements.at[i]);
    return use;
}

static bool is_own(const Use *use) {
    return use->placements.count == 1 && use->placements.at[0]->is_own;
}

static void refuse_use(const Rewriter *rewriter, const Use *use, const P4Expr *expr,
                       const char *problem) {
    Merge *merge = rewriter->merge;
    if (merge->diagnostics->error || !use->placements.at)
        return;
    const Placement *shared = use->placements.at[use->placements.at[0]->is_own];
    (void)(REFUSE(merge, service, expr->range, "the base parses this header in its own way, so %s",
                  problem) ||
           EXPLAIN(merge, base, shared->extracted_at, "the base takes those bytes here"));
}

static const char *presence(const Rewriter *rewriter, const Use *use, const Placement *placement,
                            const P4Expr *expr) {
    Arena *arena = rewriter->merge->arena;
    const char *validity = string_format(arena, "%s%s.isValid()", use->headers, placement->witness);
    if (!placement->flag || use->is_known)
        return validity;
    if (!rewriter->metadata)
        refuse_use(rewriter, use, expr, "this needs the metadata: pass that to this code too");
    return string_format(arena, "(%s.%s && %s)", rewriter->metadata ? rewriter->metadata : "",
                         placement->flag, validity);
}

// Rewriting uses.

static void replace(const Rewriter *rewriter, const P4Expr *expr, const char *text) {
    Printer *printer = &rewriter->merge->service.printer;
    bool is_renamed = false;
    for (int token = expr->range.first; token <= expr->range.last; token++) {
        const P4Decl *decl = printer->program->tokens.at[token].refers;
        is_renamed |= decl && !string_equal(printer_name(printer, decl), decl->name);
    }
    if (is_renamed || !string_equal(text, printer_plain(printer, expr->range)))
        printer_replace(printer, expr->range, text);
}

static const char *read_field(const Rewriter *rewriter, const Use *use, const P4Expr *field) {
    Merge *merge = rewriter->merge;
    int start = field_start(use->instance->type, field->name);
    const char *text = bits_to_read(merge, LAST(use->placements), use->headers, start, field->type);
    for (size_t i = use->placements.count - 1; i-- > 0;)
        text = string_format(
            merge->arena, "(%s ? %s : %s)", presence(rewriter, use, use->placements.at[i], field),
            bits_to_read(merge, use->placements.at[i], use->headers, start, field->type), text);
    return text;
}

// A write to a header that the service has not found must leave the base's as they are.
static bool needs_guard(const Use *use, const Placement *placement) {
    return use->placements.count > 1 || placement->flag ||
           !string_equal(placement->cells.at[0].header, placement->witness);
}

static bool is_writable_in_place(const Rewriter *rewriter, const Use *use, const P4Expr *field) {
    Pieces pieces = {0};
    add_pieces(rewriter->merge->arena, use->placements.at[0],
               field_start(use->instance->type, field->name), p4_type_bits(field->type), &pieces);
    return !needs_guard(use, use->placements.at[0]) && pieces.count == 1 &&
           field->type->kind == P4_TYPE_BIT && pieces.at[0].cell->type->kind == P4_TYPE_BIT;
}

static void write_through_copy(Rewriter *rewriter, const Use *use, const P4Expr *field,
                               bool keeps_some) {
    Merge *merge = rewriter->merge;
    if (!rewriter->copies) {
        refuse_use(rewriter, use, field, "only an assignment or a call of its own can write this");
        return;
    }
    const char *copy = prefixed_name(merge, field->name);
    Text *before = &rewriter->copies->before, *after = &rewriter->copies->after;
    text_printf(before, "%s %s", type_text(merge, &merge->service, field->type), copy);
    text_printf(before, keeps_some ? " = %s; " : "; ", read_field(rewriter, use, field));
    EACH (placement, use->placements) {
        bool is_guarded = needs_guard(use, *placement);
        if (is_guarded)
            text_printf(after, " if (%s) {", presence(rewriter, use, *placement, field));
        append_bit_writes(merge, *placement, use->headers,
                          field_start(use->instance->type, field->name), field->type, copy, after);
        text_append(after, is_guarded ? " }" : "");
    }
    replace(rewriter, field, copy);
}

// The use of a header whose field the expression is, unless the header is the service's own.
static Use find_shared_field(const Rewriter *rewriter, const P4Expr *expr) {
    Use use = expr->kind == P4_EXPR_MEMBER && expr->decl ? find_use(rewriter, expr->operands.at[0])
                                                         : (Use){0};
    return use.instance && !is_own(&use) ? use : (Use){0};
}

void rewrite_target(Rewriter *rewriter, const P4Expr *target, bool keeps_some) {
    const P4Expr *field = target;
    while (field->kind == P4_EXPR_SLICE || field->kind == P4_EXPR_PLUS_SLICE)
        field = field->operands.at[0];
    Use use = find_shared_field(rewriter, field);
    if (use.instance && !is_writable_in_place(rewriter, &use, field))
        write_through_copy(rewriter, &use, field, keeps_some || field != target);
    else
        rewrite_expression(rewriter, target);
}

static bool fills_one_header(const Use *use) {
    const Placement *placement = use->placements.at[0];
    const Cell *first = placement->cells.at, *last = &LAST(placement->cells);
    return use->placements.count == 1 && first->start == 0 &&
           string_equal(first->header, last->header) &&
           last->start + last->bits == p4_type_bits(use->instance->type);
}

static void rewrite_header_method(Rewriter *rewriter, const Use *use, const P4Expr *call) {
    Arena *arena = rewriter->merge->arena;
    if (!string_equal(method_name(call), "isValid")) {
        if (!fills_one_header(use) || use->placements.at[0]->flag)
            refuse_use(rewriter, use, call, "the service cannot add or remove it");
        replace(rewriter, method_object(call),
                string_format(arena, "%s%s", use->headers, use->placements.at[0]->witness));
        return;
    }
    Text any = {.arena = arena};
    EACH (placement, use->placements)
        text_printf(&any, "%s%s", any.length ? " || " : "",
                    presence(rewriter, use, *placement, call));
    replace(rewriter, call,
            string_format(arena, use->placements.count > 1 ? "(%s)" : "%s", text_string(&any)));
}

// Targets sum whole fields only, so neighbours that the base has as one are joined again.
static void rewrite_summed_list(Rewriter *rewriter, const P4Expr *list) {
    Arena *arena = rewriter->merge->arena;
    for (size_t first = 0, next; first < list->operands.count; first = next) {
        Pieces pieces = {0};
        Use use = {0};
        for (next = first; next < list->operands.count && !(pieces.count && !LAST(pieces).low);) {
            const P4Expr *field = list->operands.at[next];
            Use found = find_shared_field(rewriter, field);
            if (!found.instance)
                break;
            use = found;
            add_pieces(arena, use.placements.at[0], field_start(use.instance->type, field->name),
                       p4_type_bits(field->type), &pieces);
            next++;
        }
        if (!use.instance) {
            rewrite_expression(rewriter, list->operands.at[next++]);
            continue;
        }
        Text text = {.arena = arena};
        EACH (piece, pieces) {
            if (!piece_is_whole(piece) || use.placements.count > 1)
                refuse_use(rewriter, &use, list->operands.at[first],
                           "this is no list of whole fields, as a checksum needs");
            text_printf(&text, "%s%s", text.length ? ", " : "",
                        cell_text(arena, use.headers, piece->cell));
        }
        printer_replace(&rewriter->merge->service.printer,
                        (P4Range){list->operands.at[first]->range.first,
                                  list->operands.at[next - 1]->range.last},
                        text_string(&text));
    }
}

static bool is_checksum(const P4Decl *called) {
    return called->kind == P4_DECL_METHOD &&
           strcasestr(called->parent ? called->parent->name : called->name, "checksum");
}

// A statement that computes a checksum: a call in v1model, and an `if` around an assignment in TNA.
typedef struct {
    const P4Expr *condition, *sum; // NULL for any other statement
} Summing;

static Summing find_summing(const P4Stmt *statement) {
    if (statement->kind == P4_STMT_CALL) {
        const P4Expr *call = statement->call;
        bool sums = call->decl && !call->decl->parent && is_checksum(call->decl) &&
                    call->arguments.count >= 3;
        return sums ? (Summing){call->arguments.at[0], call->arguments.at[2]} : (Summing){0};
    }
    if (statement->kind != P4_STMT_IF || statement->branch.otherwise)
        return (Summing){0};
    const P4Stmt *body = statement->branch.then;
    if (body->kind == P4_STMT_BLOCK && body->block.count == 1)
        body = body->block.at[0];
    const P4Expr *value = body->kind == P4_STMT_ASSIGN ? body->assign.value : NULL;
    bool sums = value && value->kind == P4_EXPR_CALL && value->decl && is_checksum(value->decl);
    return sums ? (Summing){statement->branch.condition, body->assign.target} : (Summing){0};
}

// Tofino's deparser can test nothing but a header's validity.
static bool tests_presence(const Rewriter *rewriter, const P4Expr *condition, const Use *use,
                           const Placement *placement) {
    return !placement->flag && condition->kind == P4_EXPR_CALL && !condition->decl &&
           string_equal(method_name(condition), "isValid") &&
           find_use(rewriter, method_object(condition)).instance == use->instance;
}

bool rewrite_checksum_per_placement(Rewriter *rewriter, const P4Stmt *statement) {
    Printer *printer = &rewriter->merge->service.printer;
    Summing summing = find_summing(statement);
    Use use = summing.sum ? find_shared_field(rewriter, summing.sum) : (Use){0};
    if (use.placements.count < 2)
        return false;
    Text calls = {.arena = printer->arena};
    EACH (placement, use.placements) {
        Rewriter inner = *rewriter;
        inner.found = &(Found){use.instance, *placement, -1, NULL};
        rewrite_statement(&inner, statement);
        if (!tests_presence(rewriter, summing.condition, &use, *placement))
            printer_wrap(printer, summing.condition->range,
                         string_format(printer->arena, "%s && (",
                                       presence(rewriter, &use, *placement, summing.sum)),
                         ")");
        text_printf(&calls, "%s\n", printer_text(printer, statement->range));
        printer_reset(printer, statement->range);
    }
    printer_replace(printer, statement->range,
                    printer_indented(printer, statement->range.first, text_string(&calls)));
    return true;
}

// A parameter that gets a shared header takes the base's type for it, so every call must pass the
// same header. Returns whether the argument is one.
static bool lend_header(Rewriter *rewriter, const P4Expr *argument, const P4Decl *parameter) {
    Merge *merge = rewriter->merge;
    Use use = find_use(rewriter, argument);
    bool is_shared = use.instance && !is_own(&use);
    Loan loan = {parameter, is_shared ? use.instance : NULL, NULL};
    const Loan *earlier = find_loan(merge, parameter);
    if (earlier && earlier->instance != loan.instance)
        (void)REFUSE(merge, service, argument->range,
                     "the base has its own type for a header that '%s' is given, so all calls must "
                     "pass that header: pass fields instead",
                     parameter->name);
    if (is_shared && (!fills_one_header(&use) || parameter->direction == P4_OUT))
        return false;
    if (is_shared) {
        Placement *inner = arena_copy(merge->arena, use.placements.at[0], sizeof *inner);
        memset(&inner->cells, 0, sizeof inner->cells);
        add_cells(merge, inner, "", inner->witness_type, 0);
        loan.placement = inner;
        replace(rewriter, argument,
                string_format(merge->arena, "%s%s", use.headers, use.placements.at[0]->witness));
    }
    if (!earlier)
        PUSH(merge->arena, &merge->loans, loan);
    return is_shared;
}

static void rewrite_argument(Rewriter *rewriter, const P4Expr *call, size_t index) {
    const P4Expr *argument = call->arguments.at[index];
    P4Direction direction = call->decl->parameters.at[index]->direction;
    if (!argument || !range_holds(call->range, argument->range.first))
        return;
    if (call->decl->kind != P4_DECL_METHOD && argument->type->kind == P4_TYPE_HEADER &&
        !rewriter->only_looks && lend_header(rewriter, argument, call->decl->parameters.at[index]))
        return;
    if (direction == P4_OUT &&
        argument->type->decl == rewriter->merge->service.outline.headers->decl)
        (void)REFUSE(rewriter->merge, service, argument->range,
                     "this would clear the base's headers too: pass them as inout");
    else if (is_checksum(call->decl) && argument->kind == P4_EXPR_LIST)
        rewrite_summed_list(rewriter, argument);
    else if (is_checksum(call->decl) || (direction != P4_OUT && direction != P4_INOUT))
        rewrite_expression(rewriter, argument);
    else
        rewrite_target(rewriter, argument, direction == P4_INOUT);
}

static void rewrite_call(Rewriter *rewriter, const P4Expr *call) {
    Merge *merge = rewriter->merge;
    Use use =
        !call->decl && *method_name(call) ? find_use(rewriter, method_object(call)) : (Use){0};
    if (calls_packet(call, "lookahead")) {
        PUSH(merge->arena, &rewriter->lookaheads, call);
    } else if (use.instance && call->is_constant) {
        replace(rewriter, call, string_format(merge->arena, "%d", (int)call->constant));
    } else if (use.instance && !is_own(&use)) {
        rewrite_header_method(rewriter, &use, call);
    } else if (calls_packet(call, "extract") &&
               (use = find_use(rewriter, call->arguments.at[0])).instance) {
        replace(rewriter, call->arguments.at[0],
                string_format(merge->arena, "%s%s", use.headers,
                              own_placement(merge, use.instance)->witness));
        for (size_t i = 1; i < call->arguments.count; i++)
            rewrite_expression(rewriter, call->arguments.at[i]);
    } else if (call->decl && call->arguments.count) {
        rewrite_expression(rewriter, call->operands.at[0]);
        for (size_t i = 0; i < call->arguments.count; i++)
            rewrite_argument(rewriter, call, i);
    } else {
        EACH (operand, call->operands)
            rewrite_expression(rewriter, *operand);
    }
}

bool is_metadata_parameter(const Merge *merge, const P4Decl *decl) {
    for (BlockRole role = 0; decl && role < BLOCK_COUNT; role++)
        if (decl == merge->service.outline.blocks[role].metadata)
            return true;
    return false;
}

const char *metadata_text(const Merge *merge, const P4Decl *parameter) {
    const char *name = printer_name(&merge->service.printer, parameter);
    return is_metadata_parameter(merge, parameter)
               ? string_format(merge->arena, "%s.%s", name, merge->metadata_field)
               : name;
}

void rewrite_expression(Rewriter *rewriter, const P4Expr *expr) {
    Merge *merge = rewriter->merge;
    if (!expr)
        return;
    const P4Expr *root;
    Use field = find_shared_field(rewriter, expr), header = find_use(rewriter, expr);
    if (field.instance) {
        replace(rewriter, expr, read_field(rewriter, &field, expr));
    } else if (header.instance && !is_own(&header)) {
        refuse_use(rewriter, &header, expr, "it cannot be used as one value: name its fields");
    } else if (header.instance) {
        replace(
            rewriter, expr,
            string_format(merge->arena, "%s%s", header.headers, header.placements.at[0]->witness));
    } else if (expr->kind == P4_EXPR_MEMBER && expr->type->kind == P4_TYPE_STRUCT &&
               struct_path(merge, expr, &root) && !rewriter->only_looks) {
        (void)REFUSE(merge, service, expr->range,
                     "under a base, a struct of headers cannot be used as one value: name them");
    } else if (expr->kind == P4_EXPR_NAME && is_metadata_parameter(merge, expr->decl) &&
               !rewriter->only_looks) {
        replace(rewriter, expr, metadata_text(merge, expr->decl));
    } else if (expr->kind == P4_EXPR_MEMBER && calls_packet(expr->operands.at[0], "lookahead")) {
        PUSH(merge->arena, &rewriter->lookaheads, expr);
    } else if (expr->kind == P4_EXPR_CALL) {
        rewrite_call(rewriter, expr);
    } else if (expr->kind != P4_EXPR_MEMBER || !struct_path(merge, expr, &root)) {
        EACH (operand, expr->operands)
            rewrite_expression(rewriter, *operand);
    }
}
