#include "p4lib/control_plane/fields.h"

#include <ctype.h>

#include "p4lib/control_plane/names.h"

int p4_field_bits(const P4Type *type) {
    int bits = p4_type_bits(type);
    return bits < 0 ? P4_SYMBOLIC_BITS : bits;
}

bool p4_key_is_matched(const P4Key *key) {
    return !string_equal(key->match_kind, "selector");
}

P4MatchKind p4_match_kind(const P4Key *key) {
    if (string_equal(key->match_kind, "ternary") || string_equal(key->match_kind, "optional"))
        return P4_MATCH_TERNARY;
    if (string_equal(key->match_kind, "range"))
        return P4_MATCH_RANGE;
    return string_equal(key->match_kind, "lpm") ? P4_MATCH_LPM : P4_MATCH_EXACT;
}

// p4c folds a constant before it names the key, and keeps the base of its first literal.
static int base_of(const P4Expr *constant) {
    while (constant && constant->kind != P4_EXPR_NUMBER)
        constant = constant->operands.count ? constant->operands.at[0]
                   : constant->decl         ? constant->decl->value
                                            : NULL;
    const char *digits = constant ? constant->name : "", *after_width = strpbrk(digits, "ws");
    digits = after_width ? after_width + 1 : digits;
    int prefix = digits[0] == '0' ? tolower((unsigned char)digits[1]) : 0;
    return prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
}

static const char *constant_name(Arena *arena, const P4Expr *constant) {
    int base = base_of(constant);
    char digits[8 * sizeof(P4Integer) + 1] = "", *first = digits + sizeof digits - 1;
    for (Bits rest = constant->constant; rest || !*first; rest /= base)
        *--first = "0123456789abcdef"[rest % base];
    return string_format(arena, "%s%s",
                         base == 16  ? "0x"
                         : base == 8 ? "0o"
                         : base == 2 ? "0b"
                                     : "",
                         first);
}

static const char *key_name(const P4FieldCache *cache, const P4Expr *key);

static const char *member_name(const P4FieldCache *cache, const P4Expr *member) {
    const char *name = member->name;
    if (member->decl)
        name = p4_local_name(cache->arena, cache->program, &member->decl->annotations, name);
    else if (string_equal(name, "isValid"))
        name = "$valid$";
    if (name[0] == '.')
        return name + 1;
    return string_format(cache->arena, "%s.%s", key_name(cache, member->operands.at[0]), name);
}

// p4c refuses a key of any other form unless it has a @name.
static const char *key_name(const P4FieldCache *cache, const P4Expr *key) {
    Arena *arena = cache->arena;
    P4Expr *const *parts = key->operands.at;
    if (key->is_constant)
        return constant_name(arena, key);
    switch (key->kind) {
    case P4_EXPR_MEMBER:
        return member_name(cache, key);
    case P4_EXPR_INDEX:
        return string_format(arena, "%s[%s]", key_name(cache, parts[0]), key_name(cache, parts[1]));
    case P4_EXPR_SLICE:
        return string_format(arena, "%s[%s:%s]", key_name(cache, parts[0]),
                             key_name(cache, parts[1]), key_name(cache, parts[2]));
    case P4_EXPR_BINARY:
        return string_format(arena, "%s & %s", key_name(cache, parts[0]),
                             key_name(cache, parts[1]));
    default:
        return key->operands.count ? key_name(cache, parts[0]) : key->name ? key->name : "";
    }
}

static P4EntryFields list_keys(const P4FieldCache *cache, const P4Table *table) {
    P4EntryFields fields = {0};
    EACH (key, table->keys) {
        if (!p4_key_is_matched(key))
            continue;
        const char *name = p4_local_name(cache->arena, cache->program, &key->annotations, NULL);
        PUSH(cache->arena, &fields,
             (P4EntryField){name ? name : key_name(cache, key->value),
                            p4_field_bits(key->value->type), p4_match_kind(key),
                            string_equal(key->match_kind, "optional")});
    }
    return fields;
}

static P4EntryFields list_parameters(const P4FieldCache *cache, const P4Decl *action) {
    P4EntryFields fields = {0};
    EACH (each, action->parameters) {
        const P4Decl *parameter = *each;
        if (parameter->direction == P4_DIRECTIONLESS)
            PUSH(cache->arena, &fields,
                 (P4EntryField){.name = p4_local_name(cache->arena, cache->program,
                                                      &parameter->annotations, parameter->name),
                                .bits = p4_field_bits(parameter->type)});
    }
    return fields;
}

P4EntryFields p4_entry_fields(P4FieldCache *cache, const P4Decl *decl) {
    int next = (int)cache->lists.count;
    int index =
        map_intern(cache->arena, &cache->index, &decl->name_token, sizeof decl->name_token, next);
    if (index == next)
        PUSH(cache->arena, &cache->lists,
             decl->table ? list_keys(cache, decl->table) : list_parameters(cache, decl));
    return cache->lists.at[index];
}
