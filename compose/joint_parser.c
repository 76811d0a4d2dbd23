// The states of the merged parser: see joint.h.
#include "compose/joint.h"

enum { MAX_DEPTH = 256, MAX_STEPS = 100000 };

typedef VEC(const P4Decl *) States;

static const char *follow(Joint *joint, Way way);
static const char *intern_state(Joint *joint, const Way *way, bool is_service, const char *body);

static bool is_final(const P4Decl *state) {
    return string_equal(state->name, "accept") || string_equal(state->name, "reject");
}

// The state and those that can follow it.
static States states_from(Arena *arena, const P4Decl *first) {
    States states = {0};
    Map seen = {0};
    PUSH(arena, &states, first);
    map_intern(arena, &seen, &first, sizeof first, 0);
    for (size_t i = 0; i < states.count; i++)
        for (size_t j = 0; states.at[i]->transition && j < states.at[i]->transition->cases.count;
             j++) {
            const P4Decl *next = states.at[i]->transition->cases.at[j].state;
            int count = (int)states.count;
            if (!is_final(next) && map_intern(arena, &seen, &next, sizeof next, count) == count)
                PUSH(arena, &states, next);
        }
    return states;
}

static Effects effects_from(Side *side, const P4Decl *first, const Alias *aliases) {
    Effects effects = {0};
    States states = states_from(side->tracer.arena, first);
    EACH (state, states)
        trace_statement(&side->tracer, (*state)->body, aliases, &effects);
    return effects;
}

// Using a parser's own states.

static bool starts_to_take(Side *side, Cursor cursor, const Alias *aliases) {
    Effects effects = {0};
    if (!cursor.next)
        trace_statement(&side->tracer, cursor.state->body, aliases, &effects);
    return effects_find(&effects, ACCESS_EXTRACT, "");
}

static const char *keep_from(Side *side, const P4Decl *first, bool *keeps) {
    States states = states_from(side->tracer.arena, first);
    EACH (state, states)
        keeps[(*state)->name_token] = true;
    return printer_name(&side->printer, first);
}

// Whether no new state is needed, and then where the way goes on.
static bool hands_over(Joint *joint, Way *way, const char **target) {
    Merge *merge = joint->merge;
    if (!way->base.state && (!way->service.state || !way->taken)) {
        *target = way->ending;
    } else if (!way->service.state &&
               starts_to_take(&merge->base, way->base, joint->base_aliases)) {
        *target = keep_from(&merge->base, way->base.state, joint->base_keeps);
    } else if (service_has_caught_up(way) && way->is_past_prologue &&
               starts_to_take(&merge->service, way->service, joint->service_aliases)) {
        Effects effects = effects_from(&merge->service, way->service.state, joint->service_aliases);
        graft(joint, way, &effects);
        *target = keep_from(&merge->service, way->service.state, joint->service_keeps);
    } else {
        return false;
    }
    if (!joint->is_printing)
        PUSH(merge->arena, &joint->ends, *way);
    return true;
}

// Transitions.

// The service's rejections are not the base's, so they stay only for a service that asks for them.
static void end_service(Joint *joint, Way *way, const char *ending) {
    Merge *merge = joint->merge;
    const Access *asks =
        find_kept(merge, ACCESS_READ, merge->service.outline.architecture->parser_error);
    if (asks && (!ending || !string_equal(ending, "accept"))) {
        if (way->base.state)
            (void)(REFUSE(merge, service, way->service.state->range,
                          "this rejects packets that the base goes on to parse") ||
                   EXPLAIN(merge, service, asks->range, "so this would not see the error"));
        joint->may_fail_at = &way->service.state->range;
        way->ending = ending;
    }
    way->service.state = NULL;
}

// Whether the service's parser does, when the base's rejects a packet.
static bool goes_on_after_reject(const Joint *joint) {
    return !joint->error_uses.count &&
           joint->merge->base.outline.architecture->goes_on_after_reject;
}

static const char *plain_transition(Arena *arena, const char *target) {
    return string_format(arena, "        transition %s;\n", target ? target : "reject");
}

static const char *follow_acceptance(Joint *joint, Way way) {
    Arena *arena = joint->merge->arena;
    way.depth++;
    return intern_state(joint, &way, true,
                        string_format(arena, "        %s.%s = true;\n%s",
                                      parser_rewriter(joint->merge, NULL).metadata,
                                      joint->accepted_flag,
                                      plain_transition(arena, follow(joint, way))));
}

// `state` is NULL where a select matches nothing.
static const char *go_to(Joint *joint, Way way, bool is_service, const P4Decl *state) {
    const char *ending = state ? state->name : NULL;
    if (state && !is_final(state)) {
        if (way.is_verbatim)
            return printer_name(&joint->merge->service.printer, state);
        *(is_service ? &way.service : &way.base) = (Cursor){state, 0};
    } else if (is_service) {
        end_service(joint, &way, ending);
    } else {
        way.base.state = NULL;
        way.ending = ending;
        if (!(ending && string_equal(ending, "accept")) && !goes_on_after_reject(joint))
            way.service.state = NULL;
        if (way.service.state && way.taken && joint->accepted_flag)
            return follow_acceptance(joint, way);
    }
    way.depth++;
    return way.is_verbatim ? way.ending : follow(joint, way);
}

static const char *joined(Printer *printer, const P4Exprs *exprs, const char *format) {
    Text text = {.arena = printer->arena};
    EACH (expr, *exprs)
        text_printf(&text, "%s%s", text.length ? ", " : "", printer_text(printer, (*expr)->range));
    return string_format(printer->arena, format, text_string(&text));
}

static const char *subjects_text(Joint *joint, const Way *way, bool is_service,
                                 const P4Exprs *subjects) {
    Merge *merge = joint->merge;
    if (!is_service)
        return joined(&merge->base.printer, subjects, "%s");
    Rewriter rewriter = parser_rewriter(merge, way->found);
    rewriter.only_looks = !joint->is_printing;
    EACH (subject, *subjects) {
        printer_reset(&merge->service.printer, (*subject)->range);
        rewrite_expression(&rewriter, *subject);
    }
    redirect_lookaheads(joint, way, &rewriter);
    return joined(&merge->service.printer, subjects, "%s");
}

static const char *keys_text(Printer *printer, const P4SelectCase *item) {
    EACH (key, item->keys)
        printer_reset(printer, (*key)->range);
    return joined(printer, &item->keys, item->keys.count > 1 ? "(%s)" : "%s");
}

// Before the Ethernet header, the service's choices are about how the packet arrived. The usual
// way is the last that leads to its headers.
static const P4Decl *usual_case(Joint *joint, const P4Transition *transition) {
    const P4Decl *usual = LAST(transition->cases).state;
    EACH (item, transition->cases) {
        Effects effects = effects_from(&joint->merge->service, item->state, joint->service_aliases);
        if (effects_find(&effects, ACCESS_EXTRACT, "hdr"))
            usual = item->state;
    }
    return usual;
}

// Leaves out the cases that the packets on this way cannot take. `only_target` gets the target if
// no choice is left.
static const char *follow_select(Joint *joint, Way way, bool is_service, const char **only_target) {
    Merge *merge = joint->merge;
    Printer *printer = is_service ? &merge->service.printer : &merge->base.printer;
    const P4Transition *transition = (is_service ? way.service : way.base).state->transition;
    size_t count = transition->subjects.count;
    Window *windows = NEW_ARRAY(merge->arena, Window, count);
    for (size_t i = 0; i < count; i++)
        windows[i] = is_service ? service_window(joint, &way, transition->subjects.at[i])
                                : base_window(joint, &way, transition->subjects.at[i]);
    Text cases = {.arena = merge->arena};
    const P4Decl *otherwise = NULL;
    EACH (item, transition->cases) {
        const Pattern *pattern = pattern_of_case(merge->arena, windows, count, item);
        Verdict verdict = facts_judge(way.facts, pattern);
        otherwise = verdict == MATCH_ALWAYS ? item->state : NULL;
        if (otherwise)
            break;
        if (verdict == MATCH_NEVER)
            continue;
        Way matching = way;
        matching.facts = facts_add(merge->arena, way.facts, pattern, true);
        const char *target = go_to(joint, matching, is_service, item->state);
        text_printf(&cases, "            %s: %s;\n", keys_text(printer, item),
                    target ? target : "reject");
        way.facts = facts_add(merge->arena, way.facts, pattern, false);
    }
    const char *target = go_to(joint, way, is_service, otherwise);
    if (!cases.length && (target || otherwise || !transition->cases.count)) {
        *only_target = target;
        return plain_transition(merge->arena, target);
    }
    if (target)
        text_printf(&cases, "            default: %s;\n", target);
    else if (!cases.length) // no packet matches this either, which raises the parser's own error
        text_printf(&cases, "            %s: accept;\n", keys_text(printer, transition->cases.at));
    return string_format(merge->arena, "        transition select(%s) {\n%s        }\n",
                         subjects_text(joint, &way, is_service, &transition->subjects),
                         text_string(&cases));
}

static const char *follow_transition(Joint *joint, Way way, bool is_service,
                                     const char **only_target) {
    const P4Transition *transition = (is_service ? way.service : way.base).state->transition;
    if (transition && transition->subjects.count && (!is_service || way.is_past_prologue))
        return follow_select(joint, way, is_service, only_target);
    *only_target = go_to(joint, way, is_service,
                         !transition  ? NULL
                         : is_service ? usual_case(joint, transition)
                                      : transition->cases.at[0].state);
    return plain_transition(joint->merge->arena, *only_target);
}

// New states.

// The other parser's transition cuts this one's state in two.
static void check_can_be_cut(Merge *merge, const Side *side, Cursor cursor) {
    for (size_t i = 0; cursor.state && i < cursor.next; i++) {
        const P4Stmt *statement = cursor.state->body->block.at[i];
        if (statement->kind == P4_STMT_DECLARATION)
            report_error(merge->diagnostics, p4_place(side->outline.program, statement->range),
                         "merging the parsers cuts this state in two: declare '%s' outside it",
                         statement->declaration->name);
    }
}

static void add_state(Joint *joint, const char *name, const char *body) {
    PUSH(joint->merge->arena, &joint->state_names, name);
    PUSH(joint->merge->arena, &joint->states,
         string_format(joint->merge->arena, "\n    state %s {\n%s    }", name, body));
}

// A state is named after the one that it starts with, if that name is free.
static const char *intern_state(Joint *joint, const Way *way, bool is_service, const char *body) {
    Merge *merge = joint->merge;
    int known = map_get_name(&joint->state_by_text, body);
    if (!joint->is_printing)
        return "a_state";
    if (known >= 0 && way->depth)
        return joint->state_names.at[known];
    Cursor cursor = is_service ? way->service : way->base;
    const char *name =
        printer_name(is_service ? &merge->service.printer : &merge->base.printer, cursor.state);
    if ((is_service ? joint->service_keeps : joint->base_keeps)[cursor.state->name_token] ||
        map_get_name(&joint->used_names, name) >= 0)
        name = fresh_name(merge, name);
    name = way->depth ? name : "start";
    map_intern_name(merge->arena, &joint->used_names, name, 0);
    map_intern_name(merge->arena, &joint->state_by_text, body, (int)joint->states.count);
    add_state(joint, name, body);
    return name;
}

// The condition, if the base is at a `verify` whose failure must not stop the service's parser too.
static const P4Expr *base_verifies(const Joint *joint, const Way *way) {
    const P4Stmt *statement = way->base.state->body->block.at[way->base.next];
    bool goes_on = way->service.state && way->taken && goes_on_after_reject(joint);
    return goes_on && statement->kind == P4_STMT_CALL && statement->call->decl &&
                   !statement->call->decl->parent &&
                   string_equal(statement->call->decl->name, "verify")
               ? statement->call->arguments.at[0]
               : NULL;
}

static const char *follow_verify(Joint *joint, Way way, const P4Expr *condition) {
    Merge *merge = joint->merge;
    check_can_be_cut(merge, &merge->base, way.base);
    check_can_be_cut(merge, &merge->service, way.service);
    way.base.next++;
    way.depth++;
    const char *holds = follow(joint, way), *fails = go_to(joint, way, false, NULL);
    return string_format(merge->arena,
                         "        transition select((bit<1>)(%s)) {\n            1: %s;\n          "
                         "  default: %s;\n        }\n",
                         printer_text(&merge->base.printer, condition->range),
                         holds ? holds : "reject", fails ? fails : "reject");
}

// Runs statements up to the next transition. `only_target` is set if that is all that there is.
static const char *state_body(Joint *joint, Way way, Text *body, const char **only_target) {
    Merge *merge = joint->merge;
    while (!merge->diagnostics->error) {
        bool is_service = service_is_ready(joint, &way);
        Cursor cursor = is_service ? way.service : way.base;
        if (!cursor.state)
            return string_format(merge->arena, "%s%s", text_string(body),
                                 plain_transition(merge->arena, "accept"));
        if (cursor.next < statement_count(cursor.state)) {
            const P4Expr *condition = is_service ? NULL : base_verifies(joint, &way);
            if (condition)
                return string_format(merge->arena, "%s%s", text_string(body),
                                     follow_verify(joint, way, condition));
            (is_service ? step_service : step_base)(joint, &way, body);
            continue;
        }
        check_can_be_cut(merge, is_service ? &merge->base : &merge->service,
                         is_service ? way.base : way.service);
        const char *target = NULL, *transition = follow_transition(joint, way, is_service, &target);
        *only_target = body->length ? NULL : target;
        return string_format(merge->arena, "%s%s", text_string(body), transition);
    }
    return "";
}

static const char *follow(Joint *joint, Way way) {
    Merge *merge = joint->merge;
    const char *target = NULL;
    if (way.depth > MAX_DEPTH || joint->steps++ > MAX_STEPS)
        (void)(merge->diagnostics->error ||
               REFUSE(merge, service, merge->service.outline.blocks[BLOCK_PARSER].decl->range,
                      "merging this parser with the base's takes more than %d transitions %s",
                      way.depth > MAX_DEPTH ? MAX_DEPTH : MAX_STEPS,
                      way.depth > MAX_DEPTH ? "on one way" : "in all") ||
               EXPLAIN(merge, base, merge->base.outline.blocks[BLOCK_PARSER].decl->range,
                       "this is the base's"));
    if (merge->diagnostics->error || hands_over(joint, &way, &target))
        return target;
    Text opening = {.arena = merge->arena};
    for (size_t i = 0; !way.depth && i < merge->flags.count; i++)
        text_printf(&opening, "        %s.%s = false;\n", parser_rewriter(merge, NULL).metadata,
                    merge->flags.at[i]);
    const char *body = state_body(joint, way, &opening, &target);
    return target && way.depth ? target
                               : intern_state(joint, &way, service_is_ready(joint, &way), body);
}

static void walk(Joint *joint) {
    Merge *merge = joint->merge;
    joint->steps = 0;
    follow(joint,
           (Way){.base = {p4_start_state(merge->base.outline.blocks[BLOCK_PARSER].decl), 0},
                 .service = {p4_start_state(merge->service.outline.blocks[BLOCK_PARSER].decl), 0}});
}

// Validity.

static bool has_placement(const Way *end, const Placement *placement) {
    for (const Found *found = end->found; found; found = found->earlier)
        if (found->placement == placement)
            return true;
    return false;
}

static bool may_take(Arena *arena, const Way *end, const Effects *later, const char *header) {
    const char *path = header_path(arena, header);
    for (const Taken *taken = end->taken; taken; taken = taken->earlier)
        if (taken->type ? string_equal(taken->header, header)
                        : paths_overlap(string_format(arena, "hdr%s", taken->header), path))
            return true;
    return effects_find(later, ACCESS_EXTRACT, path);
}

// A placement needs a flag if the base can have its header on a way where the service has not.
static void choose_flags(Joint *joint) {
    Merge *merge = joint->merge;
    EACH (end, joint->ends) {
        Effects later = end->base.state
                            ? effects_from(&merge->base, end->base.state, joint->base_aliases)
                            : (Effects){0};
        EACH (instance, merge->instances)
            EACH (placement, instance->placements)
                if (!has_placement(end, *placement) &&
                    may_take(merge->arena, end, &later, (*placement)->witness))
                    require_flag(merge, instance, *placement);
    }
}

// Printing.

static void remove_states(Side *side, const bool *keeps) {
    EACH (member, side->outline.blocks[BLOCK_PARSER].decl->members)
        if ((*member)->kind == P4_DECL_STATE && !is_final(*member) &&
            !(keeps && keeps[(*member)->name_token]))
            printer_remove(&side->printer, (*member)->range);
}

static const char *print_states(Joint *joint) {
    Merge *merge = joint->merge;
    const P4Decl *start = p4_start_state(merge->base.outline.blocks[BLOCK_PARSER].decl);
    if (joint->base_keeps[start->name_token])
        printer_rename(&merge->base.printer, start, fresh_name(merge, "start"));
    map_intern_name(merge->arena, &joint->used_names, "start", 0);
    remove_states(&merge->service, NULL);
    joint->is_printing = true;
    walk(joint);
    Text text = {.arena = merge->arena};
    for (size_t i = joint->states.count; i-- > 0;)
        text_append(&text, joint->states.at[i]);
    joint->states.count = 0;
    EACH (member, merge->service.outline.blocks[BLOCK_PARSER].decl->members) {
        if ((*member)->kind != P4_DECL_STATE || is_final(*member) ||
            !joint->service_keeps[(*member)->name_token])
            continue;
        Way way = {.service = {*member, 0},
                   .base_offset = UNKNOWN_OFFSET,
                   .service_offset = UNKNOWN_OFFSET,
                   .is_past_prologue = true,
                   .is_verbatim = true,
                   .ending = "accept"};
        const char *only_target;
        add_state(joint, printer_name(&merge->service.printer, *member),
                  state_body(joint, way, &(Text){.arena = merge->arena}, &only_target));
        text_append(&text, LAST(joint->states));
    }
    return text_string(&text);
}

bool merge_parsers(Merge *merge) {
    Joint joint = {
        .merge = merge,
        .base_aliases = aliases_of_block(&merge->base.tracer, BLOCK_PARSER),
        .service_aliases = aliases_of_block(&merge->service.tracer, BLOCK_PARSER),
        .error_uses = list_error_uses(merge),
        .trusts_facts = !base_changes_fields(merge),
        .base_keeps = NEW_ARRAY(merge->arena, bool, merge->base.outline.program->tokens.count),
        .service_keeps =
            NEW_ARRAY(merge->arena, bool, merge->service.outline.program->tokens.count),
    };
    list_instances(merge);
    walk(&joint);
    if (merge->diagnostics->error || !check_service_starts(&joint) || !hide_service_errors(&joint))
        return false;
    choose_flags(&joint);
    const char *states = print_states(&joint);
    remove_states(&merge->base, joint.base_keeps);
    P4Range parser = merge->base.outline.blocks[BLOCK_PARSER].decl->range;
    printer_wrap(&merge->base.printer, (P4Range){parser.last, parser.last},
                 string_format(merge->arena, "%s\n", states + (*states != 0)), "");
    return !merge->diagnostics->error && check_shared_headers_stay(merge);
}
