// Where values and their parts lie in memory.
#include "p4lib/control_plane/fields.h"
#include "p4lib/interpret/lower/lower.h"

enum {
    INTEGER_BITS = 1024,
    MAX_BITS = 65536,
    MAX_WORDS = 4000000,
};

const P4Type *type_of_bits(Lowering *lowering, int bits) {
    int fresh = (int)lowering->types.count;
    int index = map_intern(lowering->scratch, &lowering->bit_types, &bits, sizeof bits, fresh);
    if (index == fresh) {
        P4Type type = {P4_TYPE_BIT, .size = bits};
        PUSH(lowering->scratch, &lowering->types, arena_copy(lowering->arena, &type, sizeof type));
    }
    return lowering->types.at[index];
}

int type_width(const P4Type *type) {
    type = p4_representation(type);
    switch (type->kind) {
    case P4_TYPE_BOOL:
        return 1;
    case P4_TYPE_BIT:
    case P4_TYPE_SIGNED:
        return type->size;
    case P4_TYPE_INTEGER:
        return INTEGER_BITS;
    case P4_TYPE_ENUM:
    case P4_TYPE_ERROR:
    case P4_TYPE_ACTION_RUN:
        return P4_SYMBOLIC_BITS;
    default:
        return -1;
    }
}

bool type_is_signed(const P4Type *type) {
    P4TypeKind kind = p4_representation(type)->kind;
    return kind == P4_TYPE_SIGNED || kind == P4_TYPE_INTEGER;
}

size_t type_part_count(const P4Type *type) {
    return type->kind == P4_TYPE_STACK   ? (size_t)type->size
           : type->kind == P4_TYPE_TUPLE ? type->arguments.count
                                         : type->fields.count;
}

static const P4Type *part_type(const P4Type *type, size_t index) {
    return type->kind == P4_TYPE_STACK   ? type->element
           : type->kind == P4_TYPE_TUPLE ? type->arguments.at[index]
                                         : type->fields.at[index].type;
}

static int head_words(const P4Type *type) {
    return type->kind == P4_TYPE_HEADER || type->kind == P4_TYPE_STACK;
}

static int within_limit(Lowering *lowering, int64_t words) {
    if (words > MAX_WORDS)
        lower_lacks(lowering, "room for more than %d values", MAX_WORDS);
    return (int)words;
}

// The words before a part, or of the whole if `index` is the number of parts.
static int words_before(Lowering *lowering, const P4Type *type, size_t index) {
    int64_t words = head_words(type);
    if (type->kind == P4_TYPE_STACK)
        words += (int64_t)index * MAX(1, type_words(lowering, type->element));
    else
        for (size_t i = 0; i < index; i++)
            words += type_words(lowering, part_type(type, i));
    return within_limit(lowering, words);
}

int type_words(Lowering *lowering, const P4Type *type) {
    int bits = type->kind == P4_TYPE_VARBIT ? type->size : type_width(type);
    if (bits > MAX_BITS)
        lower_lacks(lowering, "numbers of more than %d bits", MAX_BITS);
    if (bits >= 0)
        return words_for(bits) + (type->kind == P4_TYPE_VARBIT);
    if (type->kind == P4_TYPE_TABLE_RESULT)
        return 2;
    int words = map_get(&lowering->sizes, &type, sizeof type);
    if (words < 0) {
        words = words_before(lowering, type, type_part_count(type));
        map_set(lowering->scratch, &lowering->sizes, &type, sizeof type, words);
    }
    return words;
}

Operand lower_temporary(Lowering *lowering, const P4Type *type) {
    Code *code = lowering->code;
    Operand operand = {type, .at = (int)code->image.count};
    int end = within_limit(lowering, (int64_t)operand.at + MAX(1, type_words(lowering, type)));
    while ((int)code->image.count < end) {
        PUSH(lowering->arena, &code->image, 0);
        PUSH(lowering->arena, &code->labels, (Label){0});
    }
    return operand;
}

// Returns the address after the value.
static int label_parts(Lowering *lowering, const P4Type *type, int at, const char *name,
                       const P4Decl *field) {
    Arena *arena = lowering->arena;
    Label *labels = lowering->code->labels.at;
    if (type->kind == P4_TYPE_VARBIT)
        labels[at + 1] = (Label){name, field, type->size};
    else if (type_width(type) >= 0)
        labels[at] = (Label){name, field, type_width(type)};
    else if (type->kind == P4_TYPE_HEADER)
        labels[at] = (Label){string_format(arena, "%s.isValid()", name), NULL, 1};
    int next = at + head_words(type);
    for (size_t i = 0; i < type_part_count(type); i++) {
        const P4Field *part = type->fields.count ? &type->fields.at[i] : NULL;
        next = label_parts(lowering, part_type(type, i), next,
                           part ? string_format(arena, "%s.%s", name, part->name)
                                : string_format(arena, "%s[%zu]", name, i),
                           part ? part->decl : NULL);
    }
    return at + type_words(lowering, type);
}

Operand lower_variable(Lowering *lowering, const P4Type *type, const char *name) {
    Operand variable = lower_temporary(lowering, type);
    label_parts(lowering, type, variable.at, name, NULL);
    return variable;
}

Operand lower_number(Lowering *lowering, const P4Type *type, P4Integer value) {
    int bits = type_width(type);
    if (bits < 0)
        lower_lacks(lowering, "numbers as %s", p4_type_name(lowering->scratch, type));
    Word parts[] = {(Word)value & word_mask(bits), (Word)(value >> WORD_BITS)};
    int at = bits <= WORD_BITS ? map_get(&lowering->constants, parts, sizeof(Word)) : -1;
    if (at < 0) {
        at = lower_temporary(lowering, type).at;
        Word *words = &lowering->code->image.at[at];
        words_move(words, 0, parts, 0, MIN(bits, 2 * WORD_BITS));
        if (value < 0)
            words_fill(words, 2 * WORD_BITS, bits);
        if (bits <= WORD_BITS)
            map_set(lowering->scratch, &lowering->constants, parts, sizeof(Word), at);
    }
    return (Operand){type, at, .is_constant = true};
}

Operand operand_part(Lowering *lowering, Operand whole, size_t index) {
    const P4Type *type = whole.type;
    Operand part = {part_type(type, index), whole.at + words_before(lowering, type, index),
                    whole.offset_at, .is_constant = whole.is_constant};
    if (!whole.offset_at)
        part.valid_at = type->kind == P4_TYPE_HEADER ? whole.at : whole.valid_at;
    if (type->kind == P4_TYPE_UNION) {
        part.union_type = type;
        part.union_at = whole.at;
    }
    return part;
}

Operand operand_field(Lowering *lowering, Operand whole, const char *name) {
    for (size_t i = 0; i < whole.type->fields.count; i++)
        if (string_equal(whole.type->fields.at[i].name, name))
            return operand_part(lowering, whole, i);
    lower_lacks(lowering, "'%s' of %s", name, p4_type_name(lowering->scratch, whole.type));
}

Operand operand_head(Lowering *lowering, Operand whole) {
    const P4Type *type = type_of_bits(lowering, whole.type->kind == P4_TYPE_STACK ? 32 : 1);
    return (Operand){type, whole.at, whole.offset_at, .is_constant = whole.is_constant};
}

Slot operand_slot(Lowering *lowering, Operand value) {
    return (Slot){value.at, type_words(lowering, value.type),
                  .bits = MAX(0, type_width(value.type))};
}

const Word *operand_words(Lowering *lowering, Operand value) {
    if (!value.is_constant)
        lower_lacks(lowering, "values here that are not known at compile time");
    return &lowering->code->image.at[value.at];
}

void operand_flatten(Lowering *lowering, Operand value, Pieces *pieces) {
    bool is_varbit = value.type->kind == P4_TYPE_VARBIT;
    int bits = is_varbit ? value.type->size : type_width(value.type);
    if (bits >= 0)
        PUSH(lowering->arena, pieces,
             (Piece){value.at, bits, value.valid_at ? value.valid_at : ONE_AT, is_varbit});
    for (size_t i = 0; i < type_part_count(value.type); i++)
        operand_flatten(lowering, operand_part(lowering, value, i), pieces);
}
