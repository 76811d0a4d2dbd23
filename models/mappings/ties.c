#include "models/mappings/ties.h"

#include <math.h>

enum {
    MOST_CORRECTIONS = 1 << 16,
    BOUND_CORRECTIONS = 4096,
    // Steps of the search: before its end is forecast, and in all if ties seem rare or likely.
    GLANCE = 1 << 20,
    FEW_STEPS = 1 << 23,
    MANY_STEPS = 1 << 28,
    SMALL_DENOMINATORS = 3 * 4 * 5 * 7,
};

bool ties_are_possible(const Pipeline *p, const Sums *sums) {
    if (p->model->link != LINK_IDENTITY || sums->kind == SUMS_OF_ANSWER)
        return false;
    bool has_fractions = p->options->bounds.are_declared; // a later model may have them
    EACH (tree, p->model->trees)
        EACH (node, tree->nodes)
            for (int i = 0; node->values && i < tree->score_count; i++)
                has_fractions |= fmod(node->values[i] * (double)sums->scale, 1) != 0;
    return has_fractions;
}

// Equal leaves of one tree sign alike, so that they can still be merged.
void ties_sign_leaf(const Model *model, const Tree *tree, const TreeNode *leaf, Wide *signature) {
    uint64_t hash = random_mix((uint64_t)(tree - model->trees.at) + 1);
    for (int i = 0; i < tree->score_count; i++) {
        uint64_t bits;
        memcpy(&bits, &leaf->values[i], sizeof bits);
        hash = random_mix(hash ^ bits);
    }
    for (int word = 0; word < SIGNATURE_WORDS; word++)
        signature[word] = (uint32_t)(hash >> SIGNATURE_BITS * word);
}

typedef struct {
    Pipeline *p;
    const Sums *sums;
    Forest *forest;
    size_t classes;
    Box box;
    double *scores;  // before each tree, by class, added up in the library's order
    double *can_add; // from each tree on, the most that one class can gain on another
    const Branch **leaves;
    Wide totals[MAX_SUMS], nudges[MAX_SUMS]; // at a tie
    Map signatures;
    double window; // leads larger than this survive every rounding
    size_t steps, most_corrections;
    double progress; // an estimate of the share that is done
    bool are_ties_likely, has_given_up;
} Search;

static double lead_of(const double *scores, size_t classes) {
    double best = -INFINITY, second = -INFINITY;
    for (size_t i = 0; i < classes; i++) {
        second = MAX(second, MIN(best, scores[i]));
        best = MAX(best, scores[i]);
    }
    return best - second;
}

// Sets `nudges` to what makes `winner` win, and returns whether that is anything.
static bool find_nudges(const Sums *sums, const Wide *totals, size_t winner, Wide *nudges) {
    int sign = sums->variables.at[0].bits - 1;
    if (sums->kind == SUMS_OF_DIFFERENCE) {
        nudges[0] = -totals[0] - winner;
        return (totals[0] >> sign & 1) != winner;
    }
    for (size_t i = 0; i < sums->variables.count - SIGNATURE_WORDS; i++) {
        Wide lead = totals[winner] + nudges[winner] - totals[i] - (i < winner);
        if (i != winner && lead >> sign & 1)
            nudges[winner] -= lead;
    }
    return nudges[winner];
}

static void check_tie(Search *s, const double *scores) {
    size_t count = s->sums->variables.count, first_word = count - SIGNATURE_WORDS;
    Wide *totals = s->totals, *values = s->nudges;
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        totals[i] = s->forest->base[i];
        for (size_t tree = 0; tree < s->forest->trees.count; tree++)
            totals[i] += s->leaves[tree]->values[i];
    }
    s->steps += s->forest->trees.count;
    if (!find_nudges(s->sums, totals, (size_t)model_decide(s->p->model, scores), values))
        return;
    s->are_ties_likely = true;
    for (size_t i = first_word; i < count; i++)
        values[i] = totals[i] & low_ones(SIGNATURE_BITS);
    int next = (int)s->forest->corrections.count;
    if (map_intern(s->p->arena, &s->signatures, &values[first_word],
                   SIGNATURE_WORDS * sizeof *values, next) == next)
        PUSH(s->p->arena, &s->forest->corrections,
             arena_copy(s->p->arena, values, count * sizeof *values));
    s->has_given_up |= s->forest->corrections.count > s->most_corrections;
}

static void visit(Search *s, size_t tree, const Branch *branch, double share);

static void pass_leaf(Search *s, size_t tree, const Branch *leaf, double share) {
    const Tree *source = &s->p->model->trees.at[tree];
    double *scores = &s->scores[(tree + 1) * s->classes];
    for (size_t i = 0; i < s->classes; i++)
        scores[i] = s->scores[tree * s->classes + i];
    for (int i = 0; i < source->score_count; i++)
        scores[source->first_score + i] += leaf->scores[i];
    s->leaves[tree] = leaf;
    bool may_tie = lead_of(scores, s->classes) <= s->can_add[tree + 1] + s->window;
    if (may_tie && tree + 1 < s->forest->trees.count) {
        visit(s, tree + 1, s->forest->trees.at[tree + 1], share);
        return;
    }
    if (may_tie)
        check_tie(s, scores);
    s->progress += share;
    double allowed = (s->are_ties_likely ? MANY_STEPS : FEW_STEPS) * MIN(64 * s->progress, 1);
    s->has_given_up |= s->steps > GLANCE && (double)s->steps > allowed;
}

// Goes through every combination of leaves that some row reaches.
static void visit(Search *s, size_t tree, const Branch *branch, double share) {
    for (; !s->has_given_up; s->steps++) {
        if (branch->values) {
            pass_leaf(s, tree, branch, share);
            return;
        }
        uint32_t *low = &s->box.low[branch->feature], *high = &s->box.high[branch->feature];
        uint32_t old_low = *low, old_high = *high;
        if (old_high <= branch->most || old_low > branch->most) {
            branch = old_low > branch->most ? branch->right : branch->left;
            continue;
        }
        *high = branch->most;
        visit(s, tree, branch->left, share / 2);
        *high = old_high;
        *low = branch->most + 1;
        visit(s, tree, branch->right, share / 2);
        *low = old_low;
        s->steps++;
        return;
    }
}

static double widest_leaf(const Tree *tree, size_t classes) {
    double widest = 0;
    EACH (node, tree->nodes) {
        double least = (size_t)tree->score_count < classes ? 0 : INFINITY, most = -least;
        for (int i = 0; node->values && i < tree->score_count; i++) {
            least = fmin(least, node->values[i]);
            most = fmax(most, node->values[i]);
        }
        widest = fmax(widest, most - least);
    }
    return widest;
}

// Thirds, fifths and sevenths come from leaves of few samples, and often add up to whole numbers.
static bool has_many_small_fractions(const Model *model) {
    size_t all = 0, small = 0;
    EACH (tree, model->trees)
        EACH (node, tree->nodes)
            for (int i = 0; node->values && i < tree->score_count; i++, all++)
                small += fabs(remainder(node->values[i] * SMALL_DENOMINATORS, 1)) < 1e-9 &&
                         remainder(node->values[i] * 4, 1) != 0;
    return small > all / 20;
}

void ties_find(Pipeline *p, const Sums *sums, Forest *forest) {
    const Model *model = p->model;
    size_t trees = model->trees.count, classes = model->base.count;
    if (trees > MAX_BOUND_TREES)
        return;
    Search s = {p,
                sums,
                forest,
                classes,
                whole_space(p),
                .scores = NEW_ARRAY(p->arena, double, (trees + 1) * classes),
                .can_add = NEW_ARRAY(p->arena, double, trees + 1),
                .leaves = NEW_ARRAY(p->arena, const Branch *, trees),
                .window = (double)(classes + 1) * (p->out->error + model->tie_margin),
                .are_ties_likely = has_many_small_fractions(model),
                .most_corrections =
                    forest->bounds.are_declared ? BOUND_CORRECTIONS : MOST_CORRECTIONS};
    memcpy(s.scores, model->base.at, classes * sizeof *s.scores);
    for (size_t i = trees; i-- > 0;)
        s.can_add[i] = s.can_add[i + 1] + widest_leaf(&model->trees.at[i], classes);
    visit(&s, 0, forest->trees.at[0], 1);
    if (s.has_given_up)
        forest->corrections.count = 0;
    if (s.has_given_up && s.are_ties_likely)
        report_warning(p->diagnostics, model->place,
                       "this forest's classes can tie exactly, in too many ways to list; a tie "
                       "goes to the first class, where the library's rounding may pick another");
}

void ties_correct(Pipeline *p, Sums *sums, const Forest *forest) {
    size_t first_word = sums->variables.count -= SIGNATURE_WORDS;
    pipeline_step(p);
    Batch batch = batch_start(p, sums);
    Table *table = batch_table(&batch, "ties", NULL);
    table->bound = BOUND_CORRECTIONS;
    for (size_t word = 0; word < SIGNATURE_WORDS; word++)
        PUSH(p->arena, &table->keys, sums->variables.at[first_word + word]);
    EACH (correction, forest->corrections) {
        Match keys[SIGNATURE_WORDS];
        for (size_t word = 0; word < SIGNATURE_WORDS; word++)
            keys[word] = (Match){.value = (*correction)[first_word + word]};
        batch_add(&batch, table, NULL, keys, *correction);
    }
}
