// Guards the segments that a switch holds, and removes the others.
#include "codegen/rewrite.h"

static int segment_id(const Rewrite *rewrite, int segment) {
    return rewrite->slicing->segments.at[segment].id;
}

// Where one statement stood, several need braces.
static const char *fit(const Rewrite *rewrite, const Stretch *stretch, const char *lines) {
    return stretch->is_bare ? in_braces(rewrite->arena, lines) : lines;
}

static void remove_stretch(Rewrite *rewrite, const Stretch *stretch, const Code *instead) {
    editor_remove(&rewrite->editor, stretch->range, fit(rewrite, stretch, code_string(instead)));
    for (int token = stretch->range.first; token <= stretch->range.last; token++)
        rewrite->is_removed[token] = true;
}

static void lift_declaration(Rewrite *rewrite, Code *ahead, const P4Decl *decl) {
    Editor *editor = &rewrite->editor;
    if (decl->kind == P4_DECL_CONSTANT) {
        code_block(ahead, editor_take(editor, decl->range));
        editor_replace(editor, decl->range, "");
        return;
    }
    code_line(ahead, "%s %s;", p4_type_name(rewrite->arena, decl->type), decl->name);
    editor_replace(editor, decl->range,
                   decl->value ? string_format(rewrite->arena, "%s = %s;", decl->name,
                                               editor_take(editor, decl->value->range))
                               : "");
}

static void write_epilogue(const Rewrite *rewrite, Code *code, const Part *part) {
    write_copies_to_state(rewrite, code, &part->stores, part->stretch.metadata);
    write_restores(code, part);
}

static void add_epilogue_before(Rewrite *rewrite, const Part *part, const P4Stmt *jump) {
    Code code = code_start(rewrite->arena);
    write_epilogue(rewrite, &code, part);
    if (!code.text.length)
        return;
    code_block(&code, editor_take(&rewrite->editor, jump->range));
    editor_replace(&rewrite->editor, jump->range, in_braces(rewrite->arena, code_string(&code)));
}

static void write_guarded(const Rewrite *rewrite, Code *code, const Part *part, const char *body) {
    const char *state = state_name(rewrite, part->stretch.metadata);
    Text guard = {.arena = rewrite->arena};
    text_append(&guard, rewrite->target->guard(rewrite, part->segment, state));
    if (part->reached != NONE)
        text_printf(&guard, " && %s.%s == 1", state, value_field(rewrite, part->reached));
    EACH (value, part->skipped_by)
        text_printf(&guard, " && %s.%s == 0", state, value_field(rewrite, *value));
    code_line(code, "if (%s) {", text_string(&guard));
    write_loads(rewrite, code, part);
    // Only an exit or return in the body leaves the flag set.
    if (part->leaves_by != NONE)
        code_line(code, "%s.%s = 1;", state, value_field(rewrite, part->leaves_by));
    code_block(code, body);
    if (part->leaves_by != NONE)
        code_line(code, "%s.%s = 0;", state, value_field(rewrite, part->leaves_by));
    write_epilogue(rewrite, code, part);
    code_line(code, "}");
}

static void rewrite_region(Rewrite *rewrite, const Part *part) {
    Editor *editor = &rewrite->editor;
    Code code = code_start(rewrite->arena);
    EACH (decl, part->outliving)
        lift_declaration(rewrite, &code, *decl);
    if (!bits_has(rewrite->held, part->segment)) {
        code_line(&code, "/* Segment %d runs on other switches. */",
                  segment_id(rewrite, part->segment));
        remove_stretch(rewrite, &part->stretch, &code);
        return;
    }
    EACH (jump, part->jumps)
        add_epilogue_before(rewrite, part, *jump);
    write_guarded(rewrite, &code, part, editor_take(editor, part->stretch.range));
    editor_replace(editor, part->stretch.range, fit(rewrite, &part->stretch, code_string(&code)));
}

// The segment tests the condition once, and the `if` goes by the outcome on every switch.
static void rewrite_decision(Rewrite *rewrite, const Part *part) {
    Editor *editor = &rewrite->editor;
    Code code = code_start(rewrite->arena);
    const char *outcome =
        string_format(rewrite->arena, "%s.%s", state_name(rewrite, part->stretch.metadata),
                      value_field(rewrite, part->outcome));
    if (bits_has(rewrite->held, part->segment))
        write_guarded(rewrite, &code, part,
                      string_format(rewrite->arena, "if (%s) { %s = 1; }",
                                    editor_take(editor, part->condition->range), outcome));
    editor_remove(editor, part->condition->range,
                  string_format(rewrite->arena, "%s == 1", outcome));
    code_block(&code, editor_take(editor, part->stretch.range));
    editor_replace(editor, part->stretch.range, fit(rewrite, &part->stretch, code_string(&code)));
}

static void write_captures(const Rewrite *rewrite, Code *code, const Site *site) {
    const char *state = state_name(rewrite, site->stretch.metadata);
    if (!rewrite->is_ingress || (!site->captures.count && site->reached == NONE))
        return;
    code_line(code, "if (%s.%s) {", state, rewrite->target->is_first);
    if (site->reached != NONE)
        code_line(code, "%s.%s = 1;", state, value_field(rewrite, site->reached));
    write_copies_to_state(rewrite, code, &site->captures, site->stretch.metadata);
    code_line(code, "}");
}

// Code that moves is added to `moved`.
static void rewrite_site(Rewrite *rewrite, const Site *site, Code *moved) {
    Editor *editor = &rewrite->editor;
    Code code = code_start(rewrite->arena);
    bool moves = site->moves_after;
    write_captures(rewrite, &code, site);
    if (!code.text.length && !moves)
        return;
    code_block(moves ? moved : &code, editor_take(editor, site->stretch.range));
    if (moves)
        code_line(&code, "/* The code marked here runs after the conditions around it. */");
    editor_replace(editor, site->stretch.range, fit(rewrite, &site->stretch, code_string(&code)));
}

static void place_moved_code(Rewrite *rewrite, const Stretch *after, const Code *moved) {
    if (!moved->text.length)
        return;
    Code code = code_start(rewrite->arena);
    code_block(&code, editor_take(&rewrite->editor, after->range));
    code_block(&code, in_braces(rewrite->arena, code_string(moved)));
    editor_replace(&rewrite->editor, after->range, fit(rewrite, after, code_string(&code)));
}

void rewrite_segments(Rewrite *rewrite) {
    const Cut *cut = rewrite->cut;
    // Backwards, so that a decision takes in the parts under it.
    for (size_t i = cut->parts.count; i-- > 0;) {
        if (cut->parts.at[i].condition)
            rewrite_decision(rewrite, &cut->parts.at[i]);
        else
            rewrite_region(rewrite, &cut->parts.at[i]);
    }
    Code moved = code_start(rewrite->arena);
    EACH (site, cut->sites) {
        rewrite_site(rewrite, site, &moved);
        if (site == &LAST(cut->sites) || site[1].moves_after != site->moves_after) {
            place_moved_code(rewrite, site->moves_after, &moved);
            moved = code_start(rewrite->arena);
        }
    }
}
