// Applies each of the service's controls from the base's control of the same role.
#include "compose/merge.h"

// A place between two statements of the base.
typedef struct {
    const P4Marker *mark; // NULL for the end of the apply block
    Effects following;
    bool is_followed;
} Spot;

static void follow_with(Merge *merge, const P4Stmts *block, size_t first, BlockRole role,
                        Spot *spot) {
    const Alias *aliases = aliases_of_block(&merge->base.tracer, role);
    spot->is_followed |= first < block->count;
    for (size_t i = first; i < block->count; i++)
        trace_in_block(&merge->base.tracer, block, i, aliases, &spot->following);
}

// Whether the spot's mark stands between statements in this one. Collects what runs after it.
static bool find_spot(Merge *merge, const P4Stmt *statement, BlockRole role, Spot *spot) {
    int token = spot->mark->next_token;
    if (!statement || token <= statement->range.first || token > statement->range.last)
        return false;
    if (statement->kind == P4_STMT_IF)
        return find_spot(merge, statement->branch.then, role, spot) ||
               find_spot(merge, statement->branch.otherwise, role, spot);
    for (size_t i = 0; statement->kind == P4_STMT_SWITCH && i < statement->choice.cases.count; i++)
        if (find_spot(merge, statement->choice.cases.at[i].body, role, spot))
            return true;
    for (size_t i = 0; statement->kind == P4_STMT_BLOCK && i < statement->block.count; i++) {
        bool is_before = statement->block.at[i]->range.first == token;
        if (is_before || find_spot(merge, statement->block.at[i], role, spot)) {
            follow_with(merge, &statement->block, i + !is_before, role, spot);
            return true;
        }
    }
    return statement->kind == P4_STMT_BLOCK && token == statement->range.last;
}

static bool marks(Merge *merge, const P4Marker *mark, BlockRole role, Spot *spot) {
    const P4Decl *control = merge->base.outline.blocks[role].decl;
    *spot = (Spot){.mark = mark};
    return control && find_spot(merge, control->body, role, spot);
}

static bool check_marks(Merge *merge) {
    bool has_ingress = merge->base_is_a_service;
    EACH (mark, merge->spots) {
        Spot spot;
        bool is_in_ingress = marks(merge, mark, BLOCK_INGRESS, &spot);
        has_ingress |= is_in_ingress;
        if (!is_in_ingress && !marks(merge, mark, BLOCK_EGRESS, &spot))
            return FAIL(
                merge->diagnostics, mark->place,
                "@!service!@ belongs between two statements in the apply block of ingress%s",
                merge->base.outline.blocks[BLOCK_EGRESS].decl ? " or egress" : "");
    }
    return has_ingress ||
           REFUSE(merge, base, merge->base.outline.blocks[BLOCK_INGRESS].decl->body->range,
                  "a base must say where services run: put // @!service!@ in this apply block");
}

static const Access *find_write(const Effects *effects, const char *const *paths) {
    const Access *write = NULL;
    for (; *paths && !write; paths++)
        write = effects_find(effects, ACCESS_WRITE, *paths);
    return write;
}

static const Access *find_undoing(const Merge *merge, BlockRole role, const Spot *spot) {
    return effects_find(&merge->kept_effects[role], ACCESS_DROP, "")
               ? effects_find_use(&spot->following, merge->base.outline.architecture->undo_drop)
               : NULL;
}

// With `reports`, it says why not.
static bool suits(Merge *merge, BlockRole role, const Spot *spot, bool reports) {
    const Architecture *architecture = merge->base.outline.architecture;
    const Access *own = effects_find_use(&merge->kept_effects[role], architecture->steering);
    const Access *base = find_write(&spot->following, architecture->steering);
    const char *problem = "this uses the egress port, but the base chooses that after the service";
    if (!own || !base) {
        own = find_remote_drop(merge, role);
        base = find_undoing(merge, role, spot);
        problem = "the base could undo this drop: put an exit right after it";
    }
    return !own || !base ||
           (reports &&
            (REFUSE(merge, service, own->range, "%s", problem) ||
             EXPLAIN(merge, base, base->range, "or put a @!service!@ marker after this")));
}

// The end of an apply block is a spot only if every packet that goes on gets there.
static bool check_end_is_reached(Merge *merge, BlockRole role) {
    P4Range body = merge->base.outline.blocks[role].decl->body->range, jump = {0, -1};
    Effects effects = trace_block(&merge->base.tracer, role);
    EACH (access, effects)
        if (access->kind == ACCESS_EXIT && access->after_drop < 0)
            jump = access->range;
    for (int token = body.first; token <= body.last; token++)
        if (merge->base.outline.program->tokens.at[token].kind == P4_TOKEN_RETURN)
            jump = (P4Range){token, token};
    return jump.first > jump.last ||
           REFUSE(merge, base, jump,
                  "this would skip a service that runs at the end of this control: put "
                  "// @!service!@ where services should run");
}

// The first marker that suits the service. Those before it are spent, so that services keep their
// order.
static bool choose_spot(Merge *merge, BlockRole role, Spot *chosen) {
    *chosen = (Spot){0};
    EACH (mark, merge->spots) {
        Spot spot;
        if (!marks(merge, mark, role, &spot))
            continue;
        *chosen = spot;
        remove_marker(&merge->base.printer, mark);
        if (suits(merge, role, chosen, false))
            return true;
    }
    return chosen->mark ? suits(merge, role, chosen, true) : check_end_is_reached(merge, role);
}

// Declares an instance of the service's control, and returns the statement that applies it.
static const char *instantiate(Merge *merge, BlockRole role) {
    const Block *own = &merge->service.outline.blocks[role],
                *base = &merge->base.outline.blocks[role];
    const char *name = fresh_name(merge, merge->prefix);
    Text call = {.arena = merge->arena};
    EACH (parameter, own->decl->parameters) {
        const P4Decl *twin = block_twin(base, own, *parameter);
        if (!twin) {
            (void)(REFUSE(merge, service, (*parameter)->range,
                          "the base cannot pass this to the service") ||
                   EXPLAIN(merge, base, base->decl->range,
                           "give this control such a parameter too"));
            return "";
        }
        text_printf(&call, "%s%s", call.length ? ", " : "", twin->name);
    }
    int keyword = base->decl->body->range.first;
    while (merge->base.outline.program->tokens.at[keyword].kind != P4_TOKEN_APPLY)
        keyword--;
    // A name that starts with a dot keeps the base's out of the service's control-plane names.
    printer_insert_lines(&merge->base.printer, keyword,
                         string_format(merge->arena, "@name(\".%s\") %s %s;", own->name,
                                       printer_text(&merge->service.printer, own->made->range),
                                       name));
    return string_format(merge->arena, "%s.apply(%s);\n", name, text_string(&call));
}

static void insert_at(Merge *merge, BlockRole role, const Spot *spot, const char *lines) {
    Printer *printer = &merge->base.printer;
    if (!spot->mark) {
        printer_insert_lines(printer, merge->base.outline.blocks[role].decl->body->range.last,
                             lines);
        return;
    }
    int next = spot->mark->next_token, comment = spot->mark->comment;
    bool closes = printer->program->tokens.at[next].kind == P4_TOKEN_CLOSE_BRACE;
    lines = string_format(merge->arena, "%s\n%s%s", printer_comment(printer, comment), lines,
                          merge->is_last ? "" : "// @!service!@");
    printer->comments[comment] = printer_indented(printer, closes ? next - 1 : next, lines);
}

static bool call_in_main_control(Merge *merge, BlockRole role) {
    const Architecture *architecture = merge->base.outline.architecture;
    const char *pins = role == BLOCK_INGRESS
                           ? pin_statements(merge, merge->base.outline.blocks[role].headers->name)
                           : "";
    Spot spot;
    if (!merge->runs[role] && !*pins)
        return true;
    if (!choose_spot(merge, role, &spot) ||
        !confine_exits(merge, role, spot.is_followed || !merge->is_last))
        return false;
    const Access *override = find_write(&merge->kept_effects[role], architecture->undo_drop);
    if (override && merge->earlier_drop.source) {
        (void)REFUSE(merge, service, override->range,
                     "this would undo an earlier service's drop: list this service first");
        report_note(merge->diagnostics, merge->earlier_drop, "the packet is dropped here");
        return false;
    }
    if (find_undoing(merge, role, &spot))
        make_drops_final(merge, role);
    insert_at(merge, role, &spot,
              string_format(merge->arena, "%s%s", pins,
                            merge->runs[role] ? instantiate(merge, role) : ""));
    return true;
}

// These come first, so that the base's checksums have the last word.
static bool call_in_side_control(Merge *merge, BlockRole role) {
    if (!merge->runs[role])
        return true;
    const Access *verdict =
        effects_find(&merge->kept_effects[role], ACCESS_WRITE, "std.checksum_error");
    Effects base = verdict ? trace_block(&merge->base.tracer, BLOCK_INGRESS) : (Effects){0};
    const Access *asks = effects_find(&base, ACCESS_READ, "std.checksum_error");
    if (verdict && asks)
        return REFUSE(merge, service, verdict->range,
                      "the base would act on this checksum too: leave checksums to the base") ||
               EXPLAIN(merge, base, asks->range, "the base reads the result here");
    int brace = merge->base.outline.blocks[role].decl->body->range.first;
    Printer *printer = &merge->base.printer;
    printer_wrap(printer, (P4Range){brace, brace}, "",
                 string_format(merge->arena, "\n%s    %s", printer_indent(printer, brace),
                               instantiate(merge, role)));
    return true;
}

bool call_service(Merge *merge) {
    if (!check_marks(merge))
        return false;
    for (BlockRole role = BLOCK_VERIFY; role < BLOCK_COUNT; role++)
        if (!(role == BLOCK_INGRESS || role == BLOCK_EGRESS ? call_in_main_control
                                                            : call_in_side_control)(merge, role))
            return false;
    for (size_t i = 0; merge->is_last && i < merge->spots.count; i++)
        remove_marker(&merge->base.printer, &merge->spots.at[i]);
    return !merge->diagnostics->error;
}
