// Merges one service into one base. The service's controls become sub-controls of the base's, its
// metadata a field of the base's, and the two parsers one.
#include "compose/merge.h"

#include <ctype.h>

#include "compose/fields.h"

// From this version of v1model on, registers, counters and meters take the type of their index.
enum { INDEXED_VERSION = 20200408 };

static bool (*const STEPS[])(Merge *) = {
    read_markers,
    choose_names,
    select_service_code,
    merge_parsers,
    remove_unused_declarations,
    rewrite_declarations,
    add_headers,
    call_service,
};

static bool open_side(Merge *merge, Side *side, const P4Program *program, const Side *earlier) {
    side->tracer = (Tracer){merge->arena, &side->outline, merge->diagnostics, 0};
    side->printer = printer_create(merge->arena, program, earlier ? &earlier->printer : NULL);
    return outline_program(program, &side->outline, merge->diagnostics);
}

static const char *as_identifier(Arena *arena, const char *name) {
    Text text = {.arena = arena};
    for (; *name; name++)
        if (isalnum((unsigned char)*name))
            text_printf(&text, "%c", tolower((unsigned char)*name));
        else if (text.length && text.bytes[text.length - 1] != '_')
            text_append(&text, "_");
    // The ending keeps it from being a keyword, and the start from being generated code's.
    const char *word = text_string(&text);
    bool starts_well = isalpha((unsigned char)*word) && !string_starts_with(word, "p4span");
    return starts_well && !string_equal(word, "service")
               ? string_format(arena, "%.24s_service", word)
               : "service";
}

// The architecture's files.

static int v1model_version(const P4Program *program) {
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_CONSTANT && string_equal((*decl)->name, "__v1model_version"))
            return (int)(*decl)->value->constant;
    return 0;
}

static const P4Token *find_use_of_version(const Side *side) {
    static const char *const changed[] = {"register", "counter", "meter", "PortId_t"};
    const P4Program *program = side->outline.program;
    EACH (token, program->tokens)
        for (size_t i = 0;
             !token->in_library && is_library_decl(program, token->refers) && i < COUNT_OF(changed);
             i++)
            if (string_equal(token->text, changed[i]) &&
                !side->printer.tokens[token - program->tokens.at].is_removed)
                return token;
    return NULL;
}

static bool append_includes(Merge *merge, Text *text) {
    int base = v1model_version(merge->base.outline.program),
        own = v1model_version(merge->service.outline.program);
    const P4Token *base_use = find_use_of_version(&merge->base),
                  *own_use = find_use_of_version(&merge->service);
    if (base_use && own_use && (base >= INDEXED_VERSION) != (own >= INDEXED_VERSION)) {
        report_error(merge->diagnostics, own_use->place,
                     "this is written for V1MODEL_VERSION %d, but the base for %d", own, base);
        report_note(merge->diagnostics, base_use->place, "the base depends on its version here");
        return false;
    }
    int version = own_use ? own : base;
    if (version >= INDEXED_VERSION)
        text_printf(text, "#define V1MODEL_VERSION %d\n", version);
    text_printf(text, "#include <core.p4>\n#include <%s.p4>\n",
                merge->base.outline.architecture->name);
    return true;
}

// The service's declarations.

// Those that the base's structs may need, and that cannot need those structs themselves.
static bool is_data(const Merge *merge, const P4Decl *decl) {
    switch (decl->kind) {
    case P4_DECL_TYPEDEF:
    case P4_DECL_STRUCT:
        return decl->type->decl != merge->service.outline.headers->decl;
    case P4_DECL_CONSTANT:
    case P4_DECL_NEW_TYPE:
    case P4_DECL_HEADER:
    case P4_DECL_UNION:
    case P4_DECL_ENUM:
    case P4_DECL_ERRORS:
        return true;
    default:
        return false;
    }
}

static bool base_has_error(const Merge *merge, const char *name) {
    EACH (decl, merge->base.outline.program->declarations)
        for (size_t i = 0; (*decl)->kind == P4_DECL_ERRORS && i < (*decl)->members.count; i++)
            if (string_equal((*decl)->members.at[i]->name, name))
                return true;
    return false;
}

static void leave_only_new_errors(Merge *merge, const P4Decl *errors) {
    Text names = {.arena = merge->arena};
    EACH (member, errors->members)
        if (!base_has_error(merge, (*member)->name))
            text_printf(&names, "%s%s", names.length ? ", " : "", (*member)->name);
    printer_replace(&merge->service.printer, errors->range,
                    names.length ? string_format(merge->arena, "error { %s }", text_string(&names))
                                 : "");
}

// Markers stay in their order, with the code.
static void move_markers(Printer *printer, P4Range range, Text *code) {
    printer_append_markers(printer, range, code);
    for (int i = printer->tokens[range.first].first_comment;
         i < printer->tokens[range.last + 1].first_comment; i++)
        if (strstr(printer_comment(printer, i), "@!"))
            printer->comments[i] = "";
}

static void print_service(Merge *merge, Text *data, Text *code) {
    Printer *printer = &merge->service.printer;
    const Outline *service = &merge->service.outline;
    const P4Decl *parser = service->blocks[BLOCK_PARSER].decl;
    EACH (flag, merge->flags)
        printer_insert_lines(printer, service->metadata->decl->range.last,
                             string_format(merge->arena, "bool %s;", *flag));
    EACH (entry, service->program->declarations) {
        const P4Decl *decl = *entry;
        if (is_library_decl(service->program, decl) || decl == parser ||
            decl == service->headers->decl) {
            printer_append_markers(printer, decl->range, code);
            continue;
        }
        if (decl->kind == P4_DECL_ERRORS)
            leave_only_new_errors(merge, decl);
        if (is_data(merge, decl))
            move_markers(printer, decl->range, code);
        printer_append(printer, decl->range, is_data(merge, decl) ? data : code);
    }
    int end = (int)service->program->tokens.count - 1;
    printer_append_markers(printer, (P4Range){end, end}, code);
    EACH (type, merge->added_types)
        text_printf(data, "\n\n%s", *type);
}

static void add_to_base_declarations(Merge *merge) {
    Printer *printer = &merge->base.printer;
    printer_insert_lines(
        printer, merge->base.outline.metadata->decl->range.last,
        string_format(merge->arena, "%s %s;",
                      printer_name(&merge->service.printer, merge->service.outline.metadata->decl),
                      merge->metadata_field));
    Text locals = {.arena = merge->arena};
    EACH (member, merge->service.outline.blocks[BLOCK_PARSER].decl->members)
        if ((*member)->kind != P4_DECL_STATE)
            printer_append(&merge->service.printer, (*member)->range, &locals);
    int brace = block_opening(printer->program, merge->base.outline.blocks[BLOCK_PARSER].decl);
    printer_wrap(printer, (P4Range){brace, brace}, "", text_string(&locals));
}

// The service's types go before the base's two structs, and its code after them.
static void print_merged(Merge *merge, Text *text) {
    Text parts[2] = {{.arena = merge->arena}, {.arena = merge->arena}};
    print_service(merge, &parts[0], &parts[1]);
    add_to_base_declarations(merge);
    const Outline *base = &merge->base.outline;
    int structs_seen = 0, end = (int)base->program->tokens.count - 1;
    EACH (decl, base->program->declarations) {
        bool is_struct = *decl == base->headers->decl || *decl == base->metadata->decl;
        if (is_struct && !structs_seen++)
            text_printf(text, "%s\n", text_string(&parts[0]));
        printer_append(&merge->base.printer, (*decl)->range, text);
        if (is_struct && structs_seen == 2)
            text_printf(text, "%s\n", text_string(&parts[1]));
    }
    printer_append(&merge->base.printer, (P4Range){end, end}, text);
}

const P4Program *merge_run(Merge *merge, const P4Program *base, const Service *service,
                           int *moved[2]) {
    if (!open_side(merge, &merge->base, base, NULL) ||
        !open_side(merge, &merge->service, service->program, &merge->base))
        return NULL;
    if (merge->base.outline.architecture != merge->service.outline.architecture) {
        (void)(REFUSE(merge, service, service->program->main->range, "this service is for %s",
                      merge->service.outline.architecture->name) ||
               EXPLAIN(merge, base, base->main->range, "but its base is for %s",
                       merge->base.outline.architecture->name));
        return NULL;
    }
    merge->is_generated = service->is_generated;
    merge->prefix = as_identifier(merge->arena, service->name);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (!STEPS[i](merge) || merge->diagnostics->error)
            return NULL;
    Text text = {.arena = merge->arena};
    if (!append_includes(merge, &text))
        return NULL;
    print_merged(merge, &text);
    return printer_read(text_string(&text),
                        (const Printer *[]){&merge->base.printer, &merge->service.printer}, moved,
                        merge->diagnostics);
}
