// Tables and value sets: what the text says of them, and their look-ups.
#include <stdlib.h>

#include "p4lib/control_plane/fields.h"
#include "p4lib/control_plane/room.h"
#include "p4lib/interpret/lower/lower.h"

static int reserve(Lowering *lowering, int words) {
    int at = (int)lowering->code->image.count;
    for (int i = 0; i < MAX(1, words); i++)
        lower_temporary(lowering, type_of_bits(lowering, WORD_BITS));
    return at;
}

static void add_key(Lowering *lowering, Table *table, int bits) {
    PUSH(lowering->arena, &table->keys, (Key){table->key_words, bits});
    table->key_words += words_for(bits);
}

static void describe_key(Lowering *lowering, Table *table, const P4Key *key) {
    const char *kind = key->match_kind;
    const P4Type *type = lower_type(lowering, key->value->type);
    lowering->token = key->value->range.first;
    if (p4_kind_needs_priority(p4_match_kind(key)))
        table->has_priorities = true;
    else if (!string_equal(kind, "exact") && !string_equal(kind, "lpm"))
        lower_lacks(lowering, "the match kind '%s'", kind);
    if (type_width(type) < 0)
        lower_lacks(lowering, "keys of type %s", p4_type_name(lowering->scratch, type));
    add_key(lowering, table, type_width(type));
}

static Choice choice_of(Lowering *lowering, const P4Expr *call) {
    Choice choice = {.action = call->decl};
    for (size_t i = 0; i < call->arguments.count; i++) {
        const P4Decl *parameter = call->decl->parameters.at[i];
        if (parameter->direction != P4_DIRECTIONLESS)
            continue;
        const P4Expr *argument = call->arguments.at[i];
        Operand value = argument ? lower_value(lowering, argument, parameter->type)
                                 : lower_number(lowering, parameter->type, 0);
        for (int j = 0; j < type_words(lowering, parameter->type); j++)
            PUSH(lowering->arena, &choice.data, operand_words(lowering, value)[j]);
    }
    return choice;
}

static void match_key(Lowering *lowering, Table *table, Entry *entry, Key key, const P4Expr *set) {
    if (set->kind == P4_EXPR_LIST && set->operands.count == 1)
        set = set->operands.at[0];
    if (set->kind == P4_EXPR_DONT_CARE)
        return;
    const P4Type *type = type_of_bits(lowering, key.bits);
    bool is_pair = set->kind == P4_EXPR_BINARY && set->type->kind == P4_TYPE_SET;
    Operand value = lower_value(lowering, is_pair ? set->operands.at[0] : set, type);
    Operand other = is_pair ? lower_value(lowering, set->operands.at[1], type)
                            : lower_number(lowering, type, -1);
    entry_match(lowering->arena, table, entry, key, operand_words(lowering, value),
                operand_words(lowering, other), is_pair && set->op == P4_OP_RANGE);
}

// Earlier entries win, unless they say otherwise. `previous` is the rank of the one before.
static int64_t rank_of(Lowering *lowering, const P4Table *text, const P4TableEntry *entry,
                       int64_t previous) {
    const P4Annotation *annotation = p4_annotation(&entry->action.annotations, "priority");
    const P4Expr *largest_wins = p4_table_property(text, "largest_priority_wins");
    const P4Expr *delta = p4_table_property(text, "priority_delta");
    if (annotation && annotation->body.first <= annotation->body.last)
        return strtol(lowering->code->program->tokens.at[annotation->body.first].text, NULL, 0);
    if (entry->priority)
        return (int64_t)entry->priority->constant *
               (largest_wins && !largest_wins->constant ? 1 : -1);
    if (text->entries_are_const)
        return entry - text->entries.at + 1;
    return previous + (delta ? (int64_t)delta->constant : 1);
}

static void add_entries(Lowering *lowering, Table *table, const P4Table *text) {
    EACH (written, text->entries) {
        Entry entry = entry_create(lowering->arena, table);
        for (size_t i = 0; i < MIN(table->keys.count, written->keys.count); i++)
            match_key(lowering, table, &entry, table->keys.at[i], written->keys.at[i]);
        entry.choice = choice_of(lowering, written->action.call);
        int64_t previous = table->entries.count ? LAST(table->entries).rank : 0;
        entry.rank = table->has_priorities ? rank_of(lowering, text, written, previous)
                                           : entry_prefix_rank(table, &entry);
        PUSH(lowering->arena, &table->entries, entry);
    }
}

static const Object *attached(Lowering *lowering, const P4Table *text, const char *name) {
    const P4Expr *value = p4_table_property(text, name);
    return value ? lower_value(lowering, value, NULL).object : NULL;
}

void lower_table(Lowering *lowering, Object *object) {
    const P4Table *text = object->decl->table;
    Table *table = object->table = NEW(lowering->arena, Table);
    EACH (key, text->keys)
        if (p4_key_is_matched(key))
            describe_key(lowering, table, key);
    int data_words = 0;
    EACH (use, text->actions) {
        int words = 0;
        EACH (parameter, use->call->decl->parameters)
            if ((*parameter)->direction == P4_DIRECTIONLESS)
                words += type_words(lowering, (*parameter)->type);
        data_words = MAX(data_words, words);
        PUSH(lowering->arena, &table->actions, use->call->decl);
    }
    table->key_at = reserve(lowering, table->key_words);
    table->data_at = reserve(lowering, data_words);
    const P4Expr *size = p4_table_property(text, "size");
    table->size =
        size ? *operand_words(lowering, lower_value(lowering, size, NULL)) : P4_DEFAULT_TABLE_SIZE;
    add_entries(lowering, table, text);
    if (text->default_action)
        table->otherwise = choice_of(lowering, text->default_action);
    else
        EACH (action, table->actions)
            if (string_equal((*action)->name, "NoAction"))
                table->otherwise.action = *action;
    table->profile = attached(lowering, text, "implementation");
    // In v1model a hit is counted whatever the action does.
    const Object *counter = attached(lowering, text, "counters");
    if (counter && string_equal(counter->type->decl->name, "direct_counter"))
        table->counter = counter;
}

void lower_value_set(Lowering *lowering, Object *object) {
    Table *table = object->table = NEW(lowering->arena, Table);
    const P4Type *element = object->type->element;
    add_key(lowering, table, MAX(type_width(element), p4_type_bits(element)));
    table->key_at = reserve(lowering, table->key_words);
    table->size = SIZE_MAX;
}

static Operand key_place(Lowering *lowering, const Table *table, size_t index) {
    Key key = table->keys.at[index];
    return (Operand){type_of_bits(lowering, key.bits), .at = table->key_at + key.offset};
}

static Operand look_up(Lowering *lowering, const Object *object, const Pieces *selectors) {
    static const P4Type type = {.kind = P4_TYPE_TABLE_RESULT};
    Operand result = lower_temporary(lowering, &type);
    lower_emit(lowering,
               (Instruction){OP_LOOKUP, result.at, .object = object, .selectors = selectors});
    return result;
}

Operand lower_membership(Lowering *lowering, const Object *set, const Operand *subjects,
                         size_t count) {
    Pieces pieces = {0};
    for (size_t i = 0; i < count; i++)
        operand_flatten(lowering, subjects[i], &pieces);
    Operand key = lower_number(lowering, type_of_bits(lowering, 0), 0);
    EACH (piece, pieces)
        key = lower_operation(lowering, P4_OP_CONCATENATE, key,
                              (Operand){type_of_bits(lowering, piece->bits), .at = piece->at});
    lower_store(lowering, key_place(lowering, set->table, 0), key);
    return (Operand){type_of_bits(lowering, 1), .at = look_up(lowering, set, NULL).at};
}

// BMv2 matches the fields of an invalid header as zero.
static void store_key(Lowering *lowering, Operand place, Operand value) {
    lower_store(lowering, place, value);
    if (!value.valid_at)
        return;
    int done = lower_mark(lowering);
    lower_jump_if(lowering, (Operand){.at = value.valid_at}, true, done, false);
    lower_clear(lowering, place);
    lower_place_mark(lowering, done);
}

Operand lower_apply(Lowering *lowering, const Object *object) {
    const P4Table *text = object->decl->table;
    Pieces *selectors = NEW(lowering->arena, Pieces);
    size_t index = 0;
    EACH (key, text->keys) {
        Operand value = lower_value(lowering, key->value, NULL);
        if (!p4_key_is_matched(key))
            operand_flatten(lowering, value, selectors);
        else
            store_key(lowering, key_place(lowering, object->table, index++), value);
    }
    Operand result = look_up(lowering, object, selectors);
    int first = (int)lowering->marks.count, end = first + (int)text->actions.count;
    for (int mark = first; mark <= end; mark++)
        lower_jump(lowering, lower_mark(lowering));
    for (int mark = first; mark < end; mark++) {
        lower_place_mark(lowering, mark);
        lower_invoke(lowering, text->actions.at[mark - first].call, NULL, object->table->data_at);
        lower_jump(lowering, end);
    }
    lower_place_mark(lowering, end);
    return result;
}
