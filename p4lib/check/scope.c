// Each symbol keeps a stack of its declarations, so a look-up does not depend on the scopes' sizes.
#include "p4lib/check/check.h"

typedef struct P4Binding {
    const P4Decl *decl;
    size_t scope;
    struct P4Binding *hidden;
} P4Binding;

typedef struct {
    const void *space;
    const char *name;
} MemberKey;

enum { MAX_OVERLOADS = 100 };

void p4_open_scope(P4Parser *parser) {
    PUSH(parser->reader->scratch, &parser->scope_starts, (int)parser->bound.count);
}

void p4_close_scope(P4Parser *parser) {
    size_t start = parser->scope_starts.at[--parser->scope_starts.count];
    for (; parser->bound.count > start; parser->bound.count--) {
        P4Symbol *symbol = &parser->reader->symbols.at[LAST(parser->bound)];
        symbol->binding = symbol->binding->hidden;
    }
}

static bool can_be_overloaded(const P4Decl *decl) {
    return !p4_declares_type(decl)
               ? decl->kind == P4_DECL_METHOD || decl->kind == P4_DECL_FUNCTION
               : decl->kind == P4_DECL_PACKAGE || decl->constructor_parameters.count;
}

// Two declarations can share a name only if calls can tell them apart.
static void overload(P4Parser *parser, P4Decl *decl, const P4Decl *earlier) {
    decl->overload = earlier;
    for (int count = 1; earlier; earlier = earlier->overload) {
        if (++count > MAX_OVERLOADS)
            P4_FAIL_AT(parser, decl->name_token, "'%s' has more overloads than the limit of %d",
                       decl->name, MAX_OVERLOADS);
        if (can_be_overloaded(decl) && can_be_overloaded(earlier) &&
            p4_declares_type(decl) == p4_declares_type(earlier))
            continue;
        Diagnostics *diagnostics = parser->reader->diagnostics;
        report_error(diagnostics, parser->tokens[decl->name_token].place, "'%s' is declared twice",
                     decl->name);
        report_note(diagnostics, parser->tokens[earlier->name_token].place, "the first is here");
        p4_give_up(parser->reader);
    }
}

void p4_declare(P4Parser *parser, P4Decl *decl) {
    int index = parser->tokens[decl->name_token].symbol;
    P4Symbol *symbol = &parser->reader->symbols.at[index];
    if (symbol->binding && symbol->binding->scope == parser->scope_starts.count) {
        overload(parser, decl, symbol->binding->decl);
        symbol->binding->decl = decl;
        return;
    }
    P4Binding *binding = NEW(parser->reader->scratch, P4Binding);
    *binding = (P4Binding){decl, parser->scope_starts.count, symbol->binding};
    symbol->binding = binding;
    PUSH(parser->reader->scratch, &parser->bound, index);
}

const P4Decl *p4_lookup(const P4Parser *parser, int token, bool is_global) {
    const P4Binding *binding = parser->reader->symbols.at[parser->tokens[token].symbol].binding;
    while (is_global && binding && binding->scope)
        binding = binding->hidden;
    return binding ? binding->decl : NULL;
}

static _Noreturn void fail_suggesting(P4Parser *parser, int token, const char *message,
                                      Strings candidates) {
    const char *nearest =
        string_nearest(parser->tokens[token].text, candidates.at, candidates.count);
    if (nearest)
        P4_FAIL_AT(parser, token, "%s; did you mean '%s'?", message, nearest);
    P4_FAIL_AT(parser, token, "%s", message);
}

static _Noreturn void fail_unknown(P4Parser *parser, int token, const char *what) {
    const char *name = parser->tokens[token].text;
    for (const P4Decl *owner = parser->owner; owner; owner = owner->parent)
        if (owner->name == name)
            P4_FAIL_AT(parser, token, "'%s' is used inside itself, and P4 has no recursion", name);
    Strings visible = {0};
    for (size_t i = parser->bound.count; i-- > 0;) { // the innermost wins a tie
        const P4Symbol *symbol = &parser->reader->symbols.at[parser->bound.at[i]];
        if (!string_equal(what, "type") || p4_declares_type(symbol->binding->decl))
            PUSH(parser->reader->scratch, &visible, symbol->text);
    }
    fail_suggesting(parser, token, string_format(parser->arena, "unknown %s '%s'", what, name),
                    visible);
}

const P4Decl *p4_resolve(P4Parser *parser, int token, bool is_global, const char *what) {
    const P4Decl *decl = p4_lookup(parser, token, is_global);
    if (!decl)
        decl =
            p4_find_member(parser, p4_plain_type(P4_TYPE_MATCH_KIND), parser->tokens[token].text);
    if (!decl)
        fail_unknown(parser, token, what);
    return parser->tokens[token].refers = decl;
}

bool p4_declares_type(const P4Decl *decl) {
    switch (decl->kind) {
    case P4_DECL_TYPE_PARAMETER:
    case P4_DECL_TYPEDEF:
    case P4_DECL_NEW_TYPE:
    case P4_DECL_HEADER:
    case P4_DECL_UNION:
    case P4_DECL_STRUCT:
    case P4_DECL_ENUM:
    case P4_DECL_EXTERN:
    case P4_DECL_PARSER:
    case P4_DECL_CONTROL:
    case P4_DECL_PACKAGE:
        return true;
    default:
        return false;
    }
}

void p4_add_member(P4Parser *parser, const void *space, P4Decl *member) {
    MemberKey key = {space, member->name};
    overload(parser, member, p4_find_member(parser, space, member->name));
    map_set(parser->reader->scratch, &parser->member_indices, &key, sizeof key,
            (int)parser->members.count);
    PUSH(parser->reader->scratch, &parser->members, member);
}

const P4Decl *p4_find_member(const P4Parser *parser, const void *space, const char *name) {
    MemberKey key = {space, name};
    int index = map_get(&parser->member_indices, &key, sizeof key);
    return index < 0 ? NULL : parser->members.at[index];
}

void p4_fail_no_member(P4Parser *parser, const void *space, int token, const char *owner,
                       const char *what) {
    Strings names = {0};
    EACH (member, parser->members)
        if (p4_find_member(parser, space, (*member)->name) == *member)
            PUSH(parser->reader->scratch, &names, (*member)->name);
    fail_suggesting(
        parser, token,
        string_format(parser->arena, "%s has no %s '%s'", owner, what, parser->tokens[token].text),
        names);
}
