// Clustreams: halves the space until a cell has one answer throughout, and makes it an entry.
// Halving one feature at a time decides the same points as a quadtree, with fewer cells.
#include <math.h>

#include "models/mappings/neighbours.h"

// These end the search in many dimensions, where it can go on for long without deciding a cell.
enum { CELLS_TRIED_PER_ENTRY = 16, MOST_WORK = 1 << 29, MOST_STORED_WORDS = 1 << 26 };

typedef struct {
    Box box;
    Ints candidates;
} Cell;

typedef struct {
    Pipeline *p;
    Neighbours neighbours;
    VEC(Box) zones;
    Map hot_cells;
    Match *keys;
} Quadtree;

static Box copy_box(Arena *arena, Box box, int features) {
    size_t bytes = features * sizeof *box.low;
    uint32_t *both = arena_allocate(arena, 2, bytes);
    return (Box){memcpy(both, box.low, bytes), memcpy(both + features, box.high, bytes)};
}

static bool touches_zone(const Quadtree *q, Box box) {
    EACH (zone, q->zones) {
        int i = 0;
        while (i < q->p->model->feature_count && box.low[i] <= zone->high[i] &&
               box.high[i] >= zone->low[i])
            i++;
        if (i == q->p->model->feature_count)
            return true;
    }
    return false;
}

static void add_entry(Quadtree *q, Table *table, Box box, int class_index, bool is_hot) {
    Pipeline *p = q->p;
    size_t bytes = 2 * sizeof *box.low * p->model->feature_count;
    if (map_get(&q->hot_cells, box.low, bytes) >= 0)
        return;
    if (is_hot)
        map_set(p->arena, &q->hot_cells, box.low, bytes, class_index);
    double share = 1;
    for (int i = 0; i < p->model->feature_count; i++) {
        q->keys[i] = (Match){box.low[i], ~(box.high[i] - box.low[i])};
        share *= ldexp((double)(box.high[i] - box.low[i]) + 1, -p->features[i].bits);
    }
    p->out->decided_space += share;
    table_add(p, table, table->actions.at[1], q->keys, &(Wide){class_index});
}

// The first of the widest features, or -1 if none is more than `backoff` bits wide.
static int feature_to_halve(const Quadtree *q, Box box, int backoff) {
    int chosen = -1;
    Wide widest = low_ones(backoff);
    for (int i = 0; i < q->p->model->feature_count; i++)
        if (box.high[i] - box.low[i] > widest) {
            chosen = i;
            widest = box.high[i] - box.low[i];
        }
    return chosen;
}

// Goes breadth first, so that the entries go to the largest cells.
static void fill_table(Quadtree *q, Table *table, bool is_hot) {
    Arena *scratch = arena_child(q->p->arena);
    int features = q->p->model->feature_count;
    VEC(Cell) queue = {0};
    PUSH(scratch, &queue,
         (Cell){copy_box(scratch, whole_space(q->p), features), q->neighbours.all});
    size_t work = 0, stored = 0;
    for (size_t next = 0; next < queue.count && table->entry_count < table->bound; next++) {
        Cell cell = queue.at[next];
        work += cell.candidates.count * features * (1 + q->p->model->neighbours / 8);
        if (work > MOST_WORK || next > CELLS_TRIED_PER_ENTRY * (table->bound + UINT16_MAX))
            break;
        if (is_hot && !touches_zone(q, cell.box))
            continue;
        int class_index = neighbours_decide(scratch, &q->neighbours, cell.box, &cell.candidates);
        int feature = feature_to_halve(q, cell.box, is_hot ? 0 : q->p->options->backoff);
        if (class_index >= 0)
            add_entry(q, table, cell.box, class_index, is_hot);
        if (class_index >= 0 || feature < 0 || stored > MOST_STORED_WORDS)
            continue;
        bool has_own_candidates = cell.candidates.at != queue.at[next].candidates.at;
        stored += 4 * (size_t)features + sizeof cell / 2;
        stored += has_own_candidates ? cell.candidates.count : 0;
        Cell upper = {copy_box(scratch, cell.box, features), cell.candidates};
        cell.box.high[feature] -= (cell.box.high[feature] - cell.box.low[feature]) / 2 + 1;
        upper.box.low[feature] = cell.box.high[feature] + 1;
        PUSH(scratch, &queue, cell);
        PUSH(scratch, &queue, upper);
    }
    arena_destroy(scratch);
}

static Box cube_around(const Quadtree *q, const Point *point, int64_t radius) {
    Box box = whole_space(q->p);
    for (int i = 0; i < q->p->model->feature_count; i++) {
        int64_t centre = last_at_most(q->p->model, i, point->position[i], 1, box.high[i]);
        box.low[i] = (uint32_t)MAX(centre - radius, 0);
        box.high[i] = (uint32_t)MIN(centre + radius, box.high[i]);
    }
    return box;
}

// The largest cube around the centre that is all its own.
static Box zone_around(Quadtree *q, const Point *point) {
    int64_t radius = 0;
    for (int64_t step = (int64_t)1 << MAX_FEATURE_BITS; step; step /= 2) {
        Ints candidates = q->neighbours.all;
        if (neighbours_decide(q->p->arena, &q->neighbours, cube_around(q, point, radius + step),
                              &candidates) >= 0)
            radius += step;
    }
    return cube_around(q, point, radius);
}

static void add_table(Quadtree *q, const char *name, size_t bound, bool is_hot) {
    Pipeline *p = q->p;
    Table *table = pipeline_table(p, name);
    for (int i = 0; i < p->model->feature_count; i++)
        PUSH(p->arena, &table->keys, p->features[i]);
    table->is_ternary = true;
    table->bound = bound;
    Action *miss = table_action(p, table, "miss");
    PUSH(p->arena, &miss->body, NAME(p, "meta.verdict = %d;", UNDECIDED));
    action_set(p, table_action(p, table, "set"), verdict_variable(p));
    fill_table(q, table, is_hot);
}

bool map_quadtree(Pipeline *p, Sums *sums) {
    const ModelOptions *options = p->options;
    Quadtree q = {p, neighbours_create(p->arena, p->model),
                  .keys = NEW_ARRAY(p->arena, Match, p->model->feature_count)};
    if (options->has_hot_centres && !p->model->terms.count)
        return PIPELINE_FAIL(p, "only k-means has centres; give \"hot_zones\" as boxes");
    EACH (zone, options->hot_zones)
        PUSH(p->arena, &q.zones, *zone);
    for (size_t i = 0; options->has_hot_centres && i < p->model->points.count; i++)
        PUSH(p->arena, &q.zones, zone_around(&q, &p->model->points.at[i]));
    sums->kind = SUMS_OF_ANSWER;
    p->out->decided_space = 0;
    size_t hot = q.zones.count ? (size_t)options->cells / 2 : 0;
    pipeline_reserve(p, hot ? 2 : 1);
    if (hot) {
        pipeline_stage(p);
        add_table(&q, "hot_cells", hot, true);
        hot = options->bounds.are_declared ? hot : LAST(p->tables)->entry_count;
    }
    pipeline_stage(p);
    add_table(&q, "cells", (size_t)options->cells - hot, false);
    if (q.zones.count) {
        const char **line = &LAST(*pipeline_current_stage(p));
        *line = NAME(p, "if (meta.verdict == %d) { %s }", UNDECIDED, *line);
    }
    return true;
}
