// Encode-based trees. A table for each feature gives each tree a code with one bit for each of its
// thresholds: whether the value is above it. A leaf is then one ternary entry on those codes.
#include <stdlib.h>

#include "models/mappings/forest.h"
#include "models/mappings/prefixes.h"

// The codes that are alive at once. A stage can match about 500 bits in its TCAM.
enum { GROUP_CODE_BITS = 400 };

typedef struct {
    int feature;
    uint32_t most;
    bool is_above;
    int bit; // of the feature's code, once the test belongs to a part
} Test;

typedef VEC(Test) Tests;

typedef struct {
    Tests tests;
    const Wide *values;
} Leaf;

typedef struct {
    int feature;
    VEC(uint32_t) thresholds; // by bit
    Variable variable;
} FeatureCode;

// The leaves of one table: a tree, or as much of a large one as MAX_SPLITS thresholds cover.
typedef struct {
    const char *name;
    const bool *touches;
    VEC(Leaf) leaves;
    VEC(FeatureCode) codes;
    int bits;
} Part;

typedef struct {
    Pipeline *p;
    const Sums *sums;
    Forest forest;
    VEC(Part) parts;
    Tests path;
    int part_number; // within the tree
} Encoder;

static FeatureCode *find_code(const Part *part, int feature) {
    EACH (code, part->codes)
        if (code->feature == feature)
            return code;
    return NULL;
}

static int find_bit(const FeatureCode *code, uint32_t most) {
    for (size_t i = 0; code && i < code->thresholds.count; i++)
        if (code->thresholds.at[i] == most)
            return (int)i;
    return -1;
}

// Of the path's tests on one side of a feature, the last implies the others.
static Tests tightest_tests(const Encoder *e) {
    Tests tests = {0};
    for (size_t i = e->path.count; i-- > 0;) {
        bool is_implied = false;
        EACH (later, tests)
            is_implied |= later->feature == e->path.at[i].feature &&
                          later->is_above == e->path.at[i].is_above;
        if (!is_implied)
            PUSH(e->p->arena, &tests, e->path.at[i]);
    }
    return tests;
}

static void add_leaf(Encoder *e, Leaf leaf) {
    Arena *arena = e->p->arena;
    Part *part = &LAST(e->parts);
    int bits = part->bits;
    EACH (test, leaf.tests)
        bits += find_bit(find_code(part, test->feature), test->most) < 0;
    if (bits > MAX_SPLITS && part->leaves.count && !e->forest.bounds.are_declared) {
        const char *name = (part - e->part_number)->name;
        PUSH(arena, &e->parts,
             (Part){NAME(e->p, "%s_%d", name, ++e->part_number), .touches = part->touches});
        part = &LAST(e->parts);
    }
    EACH (test, leaf.tests) {
        if (!find_code(part, test->feature))
            PUSH(arena, &part->codes, (FeatureCode){.feature = test->feature});
        FeatureCode *code = find_code(part, test->feature);
        test->bit = find_bit(code, test->most);
        if (test->bit < 0) {
            test->bit = (int)code->thresholds.count;
            PUSH(arena, &code->thresholds, test->most);
            part->bits++;
        }
    }
    PUSH(arena, &part->leaves, leaf);
}

static void collect_leaves(Encoder *e, const Branch *branch) {
    if (branch->values) {
        if (!adds_nothing(e->sums, branch->values))
            add_leaf(e, (Leaf){tightest_tests(e), branch->values});
        return;
    }
    PUSH(e->p->arena, &e->path, (Test){branch->feature, branch->most, .is_above = false});
    collect_leaves(e, branch->left);
    LAST(e->path).is_above = true;
    collect_leaves(e, branch->right);
    e->path.count--;
}

// Under bounds, every code has the width that any tree could need.
static bool declare_codes(const Encoder *e, Part *part) {
    Pipeline *p = e->p;
    part->bits = 0;
    EACH (code, part->codes) {
        int bits = (int)code->thresholds.count;
        if (e->forest.bounds.are_declared) {
            int most =
                (int)MIN((Wide)e->forest.bounds.splits, low_ones(p->features[code->feature].bits));
            if (bits > most)
                return PIPELINE_FAIL(p,
                                     "%s has %d thresholds on feature %d, but the bounds allow %d",
                                     part->name, bits, code->feature, most);
            bits = most;
        }
        code->variable =
            pipeline_variable(p, bits, NAME(p, "meta.%s_code_%d", part->name, code->feature));
        part->bits += bits;
    }
    return true;
}

static bool make_parts(Encoder *e) {
    Pipeline *p = e->p;
    EACH (tree, e->forest.trees) {
        Part part = {NAME(p, "tree_%td", tree - e->forest.trees.at),
                     .touches = tree_touches(p, e->sums, *tree)};
        for (int i = 0; e->forest.bounds.are_declared && i < p->model->feature_count; i++)
            PUSH(p->arena, &part.codes, (FeatureCode){.feature = i});
        PUSH(p->arena, &e->parts, part);
        e->part_number = 0;
        collect_leaves(e, *tree);
    }
    for (size_t i = 0; i < e->parts.count && !pipeline_is_full(p); i++)
        if (!declare_codes(e, &e->parts.at[i]))
            return false;
    return true;
}

// Parts that share their feature tables, and so a switch. Only sums leave a group.
typedef struct {
    Part *at;
    size_t count;
} Group;

static int by_value(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static Wide code_of(const FeatureCode *code, uint32_t value) {
    Wide bits = 0;
    for (size_t i = code->thresholds.count; i-- > 0;)
        bits = bits << 1 | (value > code->thresholds.at[i]);
    return bits;
}

typedef VEC(const FeatureCode *) Codes;

static void fill_feature_table(Pipeline *p, Table *table, const Codes *codes) {
    Arena *scratch = arena_child(p->arena);
    VEC(uint32_t) ends = {0};
    EACH (code, *codes)
        EACH (threshold, (*code)->thresholds)
            PUSH(scratch, &ends, *threshold);
    if (ends.count)
        qsort(ends.at, ends.count, sizeof *ends.at, by_value);
    size_t count = 0;
    EACH (end, ends)
        if (!count || *end != ends.at[count - 1])
            ends.at[count++] = *end;
    Wide *values = NEW_ARRAY(scratch, Wide, (count + 1) * codes->count);
    for (size_t range = 1; range <= count; range++)
        for (size_t i = 0; i < codes->count; i++)
            values[range * codes->count + i] = code_of(codes->at[i], ends.at[range - 1] + 1);
    Prefixes prefixes = cover_ranges(scratch, ends.at, (int)count, table->keys.at[0].bits);
    EACH (prefix, prefixes)
        table_add(p, table, table->actions.at[0], &(Match){prefix->value, prefix->mask},
                  &values[prefix->range * codes->count]);
    arena_destroy(scratch);
}

static void add_feature_table(Pipeline *p, Group group, int number, int feature) {
    Codes codes = {0};
    EACH (part, group)
        if (find_code(part, feature))
            PUSH(p->arena, &codes, find_code(part, feature));
    if (!codes.count)
        return;
    Variable key = p->features[feature];
    Table *table = pipeline_table(p, NAME(p, "feature_%d_%d", feature, number));
    PUSH(p->arena, &table->keys, key);
    table->is_ternary = true;
    Action *action = table_action(p, table, "set");
    EACH (code, codes) {
        action_set(p, action, (*code)->variable);
        // A threshold takes at most one prefix for every second bit, and one more.
        table->bound += (size_t)(*code)->variable.bits * (key.bits / 2 + 1);
    }
    table->bound = MIN(table->bound + 1, (size_t)1 << key.bits);
    fill_feature_table(p, table, &codes);
}

static void add_tree_table(const Encoder *e, Batch *batch, const Part *part) {
    Table *table = batch_table(batch, part->name, part->touches);
    table->is_ternary = true;
    table->bound = (size_t)1 << e->forest.bounds.depth;
    EACH (code, part->codes)
        PUSH(e->p->arena, &table->keys, code->variable);
    Match *keys = NEW_ARRAY(e->p->arena, Match, part->codes.count);
    EACH (leaf, part->leaves) {
        memset(keys, 0, part->codes.count * sizeof *keys);
        EACH (test, leaf->tests) {
            const FeatureCode *code = find_code(part, test->feature);
            Wide flag = (Wide)1 << test->bit;
            keys[code - part->codes.at].mask |= flag;
            keys[code - part->codes.at].value |= test->is_above ? flag : 0;
        }
        batch_add(batch, table, part->touches, keys, leaf->values);
    }
}

static Group next_group(const Encoder *e, size_t first) {
    Group group = {&e->parts.at[first], 0};
    size_t most = MIN(batch_capacity(e->p, e->sums, group.at->touches, e->p->options->stages - 2),
                      e->parts.count - first);
    int bits = 0;
    EACH (part, ((Group){group.at, most})) {
        if ((bits += part->bits) > GROUP_CODE_BITS && group.count)
            break;
        group.count++;
    }
    return group;
}

bool map_trees_by_codes(Pipeline *p, Sums *sums) {
    Encoder e = {p, .sums = sums};
    if (!forest_prepare(p, &e.forest, sums) || !make_parts(&e))
        return false;
    if (!e.parts.count) {
        pipeline_step(p);
        sums_start(p, sums, e.forest.base);
    }
    int number = 0;
    for (size_t done = 0; done < e.parts.count && !pipeline_is_full(p); number++) {
        Group group = next_group(&e, done);
        pipeline_reserve(p, 2 + batch_stages(group.count));
        pipeline_stage(p);
        if (!done)
            sums_start(p, sums, e.forest.base);
        for (int feature = 0; feature < p->model->feature_count; feature++)
            add_feature_table(p, group, number, feature);
        pipeline_stage(p);
        Batch batch = batch_start(p, sums);
        EACH (part, group)
            add_tree_table(&e, &batch, part);
        batch_finish(&batch);
        done += group.count;
    }
    forest_finish(p, &e.forest, sums);
    return true;
}
