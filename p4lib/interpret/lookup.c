// Table entries and their index. Entries that have the same mask share a hash table, so a look-up
// costs one probe for an exact table and one for each prefix length in an lpm table. A range is
// indexed by the prefix that its ends share.
#include <stdlib.h>

#include "p4lib/interpret/settings.h"

enum { SHORT_CHAIN = 4 }; // so few entries are quicker to try than to hash

int table_action_number(const Table *table, const P4Decl *action) {
    size_t number = 0;
    while (number < table->actions.count && table->actions.at[number] != action)
        number++;
    return (int)number;
}

Entry entry_create(Arena *arena, const Table *table) {
    Word *words = NEW_ARRAY(arena, Word, 2 * table->key_words);
    return (Entry){words, words + table->key_words, .member = -1, .group = -1};
}

static void match_range(Arena *arena, const Table *table, Entry *entry, Key key, const Word *low,
                        const Word *high) {
    if (!entry->low) {
        entry->low = NEW_ARRAY(arena, Word, 2 * table->key_words);
        entry->high = entry->low + table->key_words;
        EACH (each, table->keys)
            words_fill(entry->high + each->offset, 0, each->bits);
    }
    int differing = 0;
    for (int i = 0; i < words_for(key.bits); i++) {
        entry->low[key.offset + i] = low[i];
        entry->high[key.offset + i] = high[i];
        if (low[i] != high[i])
            differing = (i + 1) * WORD_BITS - __builtin_clzll(low[i] ^ high[i]);
    }
    words_fill(entry->mask + key.offset, differing, key.bits);
}

void entry_match(Arena *arena, const Table *table, Entry *entry, Key key, const Word *value,
                 const Word *other, bool is_range) {
    if (is_range)
        match_range(arena, table, entry, key, value, other);
    else
        words_move(entry->mask + key.offset, 0, other, 0, key.bits);
    for (int i = 0; i < words_for(key.bits); i++)
        entry->value[key.offset + i] = value[i] & entry->mask[key.offset + i];
}

int64_t entry_prefix_rank(const Table *table, const Entry *entry) {
    int64_t rank = 0;
    for (int i = 0; i < table->key_words; i++)
        rank -= __builtin_popcountll(entry->mask[i]);
    return rank;
}

static bool beats(const Entry *entries, int a, int b) {
    return b < 0 || entries[a].rank < entries[b].rank ||
           (entries[a].rank == entries[b].rank && a < b);
}

static int compare_entries(const void *a, const void *b, void *entries) {
    return beats(entries, *(const int *)a, *(const int *)b) ? -1 : 1;
}

void contents_index(Arena *arena, const Table *table, Contents *contents) {
    size_t count = contents->entries.count, size = table->key_words * sizeof(Word);
    Arena *scratch = arena_child(arena);
    int *order = NEW_ARRAY(scratch, int, count), *group_of = NEW_ARRAY(scratch, int, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (int)i;
    qsort_r(order, count, sizeof(int), compare_entries, contents->entries.at);
    Map masks = {0};
    for (size_t i = 0; i < count; i++) {
        const Word *mask = contents->entries.at[order[i]].mask;
        int fresh = (int)contents->masks.count;
        group_of[i] = map_intern(scratch, &masks, mask, size, fresh);
        if (group_of[i] == fresh)
            PUSH(arena, &contents->masks, (MaskGroup){mask, .best = -1});
        contents->masks.at[group_of[i]].count++;
    }
    contents->next = NEW_ARRAY(arena, int, count);
    for (size_t i = count; i-- > 0;) {
        MaskGroup *group = &contents->masks.at[group_of[i]];
        const Word *value = contents->entries.at[order[i]].value;
        bool is_hashed = group->count > SHORT_CHAIN;
        contents->next[order[i]] = is_hashed ? map_get(&group->chains, value, size) : group->best;
        if (is_hashed)
            map_set(arena, &group->chains, value, size, order[i]);
        group->best = order[i];
    }
    arena_destroy(scratch);
}

static bool matches(const Table *table, const Entry *entry, const Word *key) {
    for (int i = 0; i < table->key_words; i++)
        if ((key[i] & entry->mask[i]) != entry->value[i])
            return false;
    if (entry->low)
        EACH (part, table->keys) {
            int at = part->offset;
            if (words_compare(key + at, entry->low + at, part->bits) < 0 ||
                words_compare(key + at, entry->high + at, part->bits) > 0)
                return false;
        }
    return true;
}

int contents_find(const Table *table, const Contents *contents, const Word *key, Word *scratch) {
    const Entry *entries = contents->entries.at;
    int found = -1;
    EACH (group, contents->masks) {
        int index = group->best;
        if (!beats(entries, index, found))
            break;
        if (group->count > SHORT_CHAIN) {
            for (int i = 0; i < table->key_words; i++)
                scratch[i] = key[i] & group->mask[i];
            index = map_get(&group->chains, scratch, table->key_words * sizeof(Word));
        }
        while (index >= 0 && !matches(table, &entries[index], key))
            index = contents->next[index];
        if (index >= 0 && beats(entries, index, found))
            found = index;
    }
    return found;
}
