// Direct trees: a table for each level picks the next node, and compares its feature with its
// threshold. This takes a stage a level, but two entries a split however wide the features are.
#include "models/mappings/forest.h"

enum { TREES_SIDE_BY_SIDE = 8 };

typedef VEC(const Branch *) Branches;

// A tree on its way down.
typedef struct {
    const char *name;
    const Branch *root;
    int depth;
    Variable node;  // the index in `level` of where the packet is
    Variable room;  // how far that node's feature is below the values that go right, or 0
    Branches level; // leaves stay in it until the last level
} Walk;

static void key_on_walk(Pipeline *p, Table *table, const Walk *walk, int level) {
    PUSH(p->arena, &table->keys, walk->node);
    PUSH(p->arena, &table->keys, walk->room);
    table->is_ternary = true;
    table->bound = (size_t)1 << MIN(level, MAX_BOUND_DEPTH);
}

typedef struct {
    Match keys[2];
    const Branch *to;
} Step;

typedef VEC(Step) Steps;

static Steps steps_down(const Pipeline *p, const Walk *walk) {
    Steps steps = {0};
    for (size_t i = 0; i < walk->level.count; i++) {
        const Branch *branch = walk->level.at[i];
        Match node = {i, ~(Wide)0};
        if (!branch->values)
            PUSH(p->arena, &steps, (Step){{node, {0, ~(Wide)0}}, branch->right});
        PUSH(p->arena, &steps, (Step){{node}, branch->values ? branch : branch->left});
    }
    return steps;
}

static Action *new_test(Pipeline *p, Table *table, const Walk *walk, int feature) {
    Action *action = table_action(p, table, NAME(p, "test_%d", feature));
    Variable value = p->features[feature];
    bool is_narrow = value.bits < walk->room.bits && !p->target->is_hardware;
    const char *cast = is_narrow ? NAME(p, "(bit<%d>) ", walk->room.bits) : "";
    action_set(p, action, walk->node);
    // Tofino can subtract from a parameter, but cannot subtract one.
    const char *least_right = action_parameter(p, action, walk->room.bits);
    PUSH(p->arena, &action->body,
         NAME(p, "%s = %s |-| %s%s;", walk->room.name, least_right, cast, value.name));
    return action;
}

static void add_level(Pipeline *p, Walk *walk, int level) {
    Table *table = pipeline_table(p, NAME(p, "%s_level_%d", walk->name, level));
    Action *stay = table_action(p, table, "stay");
    action_set(p, stay, walk->node);
    PUSH(p->arena, &stay->body, NAME(p, "%s = 0;", walk->room.name));
    Action **tests = NEW_ARRAY(p->arena, Action *, p->model->feature_count);
    for (int i = 0; table->has_versions && i < p->model->feature_count; i++)
        tests[i] = new_test(p, table, walk, i);
    Steps steps = steps_down(p, walk);
    if (level)
        key_on_walk(p, table, walk, level);
    else
        PUSH(p->arena, &steps, (Step){.to = walk->root});
    walk->level = (Branches){0};
    EACH (step, steps) {
        const Branch *to = step->to;
        if (!to->values && !tests[to->feature])
            tests[to->feature] = new_test(p, table, walk, to->feature);
        table_add(p, table, to->values ? stay : tests[to->feature], step->keys,
                  (Wide[]){walk->level.count, (Wide)to->most + 1});
        PUSH(p->arena, &walk->level, to);
    }
}

static void add_leaves(Batch *batch, const Walk *walk) {
    Pipeline *p = batch->p;
    const bool *touches = tree_touches(p, batch->sums, walk->root);
    Table *table = batch_table(batch, walk->name, touches);
    key_on_walk(p, table, walk, walk->depth);
    Steps steps = steps_down(p, walk);
    EACH (step, steps)
        batch_add(batch, table, touches, step->keys, step->to->values);
}

static Walk start_walk(Pipeline *p, const Forest *forest, size_t index) {
    int widest = container_bits(p->features, p->model->feature_count);
    Walk walk = {NAME(p, "tree_%zu", index), .root = forest->trees.at[index]};
    walk.depth = forest->bounds.are_declared ? forest->bounds.depth : walk.root->depth;
    walk.node = pipeline_variable(p, walk.depth > 16 ? 32 : 16, NAME(p, "meta.%s_node", walk.name));
    walk.room = pipeline_variable(p, widest, NAME(p, "meta.%s_room", walk.name));
    return walk;
}

bool map_trees_by_depth(Pipeline *p, Sums *sums) {
    Forest forest;
    if (!forest_prepare(p, &forest, sums))
        return false;
    pipeline_step(p);
    sums_start(p, sums, forest.base);
    Strings copies = widen_features(p, container_bits(p->features, p->model->feature_count));
    EACH (copy, copies)
        pipeline_line(p, "%s", *copy);
    const bool *touches = forest.trees.count ? tree_touches(p, sums, forest.trees.at[0]) : NULL;
    size_t most = MIN(batch_capacity(p, sums, touches, p->options->stages - 1), TREES_SIDE_BY_SIDE);
    for (size_t first = 0; first < forest.trees.count && !pipeline_is_full(p); first += most) {
        VEC(Walk) walks = {0};
        int depth = 0;
        for (size_t i = first; i < MIN(first + most, forest.trees.count); i++) {
            PUSH(p->arena, &walks, start_walk(p, &forest, i));
            depth = MAX(depth, LAST(walks).depth);
        }
        for (int level = 0; level < depth && !pipeline_is_full(p); level++) {
            if (first || level || copies.count)
                pipeline_step(p);
            EACH (walk, walks)
                if (level < walk->depth)
                    add_level(p, walk, level);
        }
        pipeline_reserve(p, 1 + batch_stages(walks.count));
        pipeline_stage(p);
        Batch batch = batch_start(p, sums);
        for (size_t i = 0; i < walks.count && !pipeline_is_full(p); i++)
            add_leaves(&batch, &walks.at[i]);
        batch_finish(&batch);
    }
    forest_finish(p, &forest, sums);
    return true;
}
