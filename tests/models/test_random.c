// Random models, mostly over spaces small enough to try every row.
#include "models/mappings/prefixes.h"
#include "tests/models/compiling.h"

static Random generator = {1};

static int below(int limit) {
    return random_below(&generator, limit);
}

static ModelRows random_rows(size_t count, int features, int bits) {
    ModelRows rows = {0};
    while (rows.count < count) {
        PUSH(test_arena, &rows, (ModelRow){.features = NEW_ARRAY(test_arena, uint32_t, features)});
        for (int i = 0; i < features; i++)
            LAST(rows).features[i] = (uint32_t)(random_next(&generator) >> (64 - bits));
    }
    return rows;
}

// Returns the share of the rows that the switch decides.
static double check_rows(const Model *model, int bits, const char *more_options,
                         const ModelRows *rows) {
    const char *options = string_format(test_arena, "'bits': %d%s", bits, more_options);
    const Answer *answers = answers_to(model, options, rows);
    double decided = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (answers[i].class_index < 0)
            continue;
        decided++;
        assert_int_equal(answers[i].class_index,
                         model_decide(model, scores_of(model, &rows->at[i], bits)));
    }
    return decided / (double)rows->count;
}

static const char *list_of(int count, int limit, double step) {
    Text text = {.arena = test_arena};
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%.17g", i ? "," : "", below(limit) * step);
    return string_format(test_arena, "[%s]", text_string(&text));
}

static const char *matrix_of(int rows, int columns, int limit, double step) {
    Text text = {.arena = test_arena};
    for (int i = 0; i < rows; i++)
        text_printf(&text, "%s%s", i ? "," : "", list_of(columns, limit, step));
    return string_format(test_arena, "[%s]", text_string(&text));
}

static const char *classes_of(int count) {
    return string_format(test_arena, "'classes': [%.*s]", 2 * count - 1, "0,1,2,3,4,5,6");
}

// Complete, with thresholds that repeat, contradict each other and lie outside the space.
static const char *tree_of(int depth, int features, int top, int classes) {
    int nodes = (2 << depth) - 1;
    Text left = {.arena = test_arena}, right = {.arena = test_arena};
    for (int i = 0; i < nodes; i++) {
        text_printf(&left, "%s%d", i ? "," : "", i < nodes / 2 ? 2 * i + 1 : -1);
        text_printf(&right, "%s%d", i ? "," : "", i < nodes / 2 ? 2 * i + 2 : -1);
    }
    return string_format(
        test_arena, "{'left': [%s], 'right': [%s], 'feature': %s, 'threshold': %s, 'value': %s}",
        text_string(&left), text_string(&right), list_of(nodes, features, 1),
        list_of(nodes, 2 * top + 4, 0.5), matrix_of(nodes, classes, 4, 1.0 / 3));
}

static const Model *forest_of(int trees, int depth, int features, int top, int classes) {
    Text text = {.arena = test_arena};
    for (int i = 0; i < trees; i++)
        text_printf(&text, "%s%s", i ? "," : "", tree_of(depth, features, top, classes));
    return model_text(string_format(
        test_arena, "'type': 'trees', 'probabilities': 'scores', 'features': %d, %s, 'trees': [%s]",
        features, classes_of(classes), text_string(&text)));
}

TEST(forests_full_of_ties_agree_everywhere) {
    static const char *const options[] = {"", ", 'mapping': 'direct'", ", 'stages': 1",
                                          ", 'bounds': {'trees': 12}",
                                          ", 'bounds': {}, 'mapping': 'direct'"};
    ModelRows rows = all_rows(3, 3);
    for (int round = 0; round < 60; round++) {
        int trees = 1 + below(11), depth = below(5);
        const Model *model = forest_of(trees, depth, 3, 7, 2 + below(5));
        assert_true(check_rows(model, 3, options[round % COUNT_OF(options)], &rows) == 1);
    }
}

TEST(a_tree_with_many_thresholds_takes_several_tables) {
    const Model *model = forest_of(2, 11, 12, 127, 3);
    assert_contains(compile(model, "'bits': 7")->program, "table tree_1_1 ");
    ModelRows rows = random_rows(3000, 12, 7);
    assert_true(check_rows(model, 7, "", &rows) == 1);
}

TEST(a_long_model_is_cut_into_no_more_segments_than_a_job_takes) {
    const Model *model = forest_of(150, 2, 2, 15, 2);
    const char *program = compile(model, "'bits': 4, 'stages': 2")->program;
    assert_contains(program, "@!slice, 63!@");
    assert_null(strstr(program, "@!slice, 64!@"));
}

static int fewest_prefixes(const int *ranges, int size, int inherited, int count) {
    if (size == 1)
        return *ranges != inherited;
    int fewest = INT32_MAX;
    for (int range = 0; range <= count; range++) {
        int cost = (range != inherited) + fewest_prefixes(ranges, size / 2, range, count) +
                   fewest_prefixes(ranges + size / 2, size / 2, range, count);
        fewest = MIN(fewest, cost);
    }
    return fewest;
}

TEST(ranges_take_the_fewest_prefixes) {
    enum { BITS = 4, SIZE = 1 << BITS };
    for (int round = 0; round < 200; round++) {
        uint32_t ends[SIZE];
        int ranges[SIZE], count = 0;
        for (uint32_t value = 0; value < SIZE; value++) {
            ranges[value] = count;
            if (value < SIZE - 1 && !below(4))
                ends[count++] = value;
        }
        Prefixes prefixes = cover_ranges(test_arena, ends, count, BITS);
        assert_int_equal(prefixes.count, fewest_prefixes(ranges, SIZE, 0, count));
        for (uint32_t value = 0; value < SIZE; value++) {
            size_t i = 0;
            while (i < prefixes.count && (value & prefixes.at[i].mask) != prefixes.at[i].value)
                i++;
            assert_int_equal(i < prefixes.count ? prefixes.at[i].range : 0, ranges[value]);
        }
    }
}

static const Model *centres_of(int count, int features, int top) {
    return model_text(
        string_format(test_arena, "'type': 'centres', 'features': %d, %s, 'centres': %s", features,
                      classes_of(count), matrix_of(count, features, 2 * top, 0.5)));
}

static const Model *neighbours_of(int points, int features, int top) {
    int k = 1 + below(6);
    const char *classes = list_of(points, 3, 1);
    return model_text(string_format(
        test_arena,
        "'type': 'neighbours', 'features': %d, %s, 'k': %d, 'point_classes': %s, 'points': %s",
        features, classes_of(3), k, classes, matrix_of(points, features, top, 1)));
}

TEST(a_decided_cell_is_never_wrong_and_the_report_counts_them) {
    static const char *const options[] = {
        ", 'mapping': 'quadtree'", ", 'mapping': 'quadtree', 'backoff': 2",
        ", 'mapping': 'quadtree', 'cells': 9",
        ", 'mapping': 'quadtree', 'backoff': 3, 'hot_zones': [[[3, 20], [9, 14]]], 'bounds': {}"};
    ModelRows rows = all_rows(2, 5);
    for (int round = 0; round < 40; round++) {
        const Model *model =
            round < 20 ? centres_of(2 + below(5), 2, 32) : neighbours_of(25, 2, 32);
        const char *more = options[round % COUNT_OF(options)];
        double decided = check_rows(model, 5, more, &rows);
        const CompiledModel *compiled =
            compile(model, string_format(test_arena, "'bits': 5%s", more));
        assert_float_equal(decided, compiled->decided_space, 1e-9);
        assert_true(round % 4 != 0 || decided > 0.85);
        assert_true(round % 4 != 2 || compiled->tables.at[0].entries == 9);
    }
}

TEST(hot_zones_are_decided_whatever_the_back_off) {
    const Model *model = model_text("'type': 'centres', 'features': 2, 'classes': [0, 1], "
                                    "'centres': [[10, 11], [21, 19]]");
    ModelRows rows = {&(ModelRow){.features = (uint32_t[]){13, 14}}, 1, 1};
    const char *options = ", 'mapping': 'quadtree', 'backoff': 5";
    assert_true(check_rows(model, 5, options, &rows) == 0);
    assert_true(check_rows(model, 5,
                           string_format(test_arena, "%s, 'hot_zones': 'centres'", options),
                           &rows) == 1);
}

static const char *layer_of(int neurons, int inputs) {
    Text weights = {.arena = test_arena}, biases = {.arena = test_arena};
    for (int i = 0; i < neurons; i++) {
        text_append(&weights, i ? ",'" : "'");
        for (int j = 0; j < inputs; j++)
            text_printf(&weights, "%d", below(2));
        text_append(&weights, "'");
        text_printf(&biases, "%s%d", i ? "," : "", below(5) - 2);
    }
    return string_format(test_arena, "{'weights': [%s], 'biases': [%s]}", text_string(&weights),
                         text_string(&biases));
}

TEST(binary_networks_agree) {
    static const int widths[] = {1, 5, 8, 11, 16, 32};
    for (int round = 0; round < 12; round++) {
        int bits = widths[round % COUNT_OF(widths)], hidden = 1 + below(20), classes = 2 + below(4);
        const char *first = layer_of(hidden, 3 * bits), *second = layer_of(9, hidden);
        const Model *model = model_text(string_format(
            test_arena, "'type': 'binary-network', 'features': 3, %s, 'layers': [%s, %s, %s]",
            classes_of(classes), first, second, layer_of(classes, 9)));
        ModelRows rows = random_rows(200, 3, bits);
        assert_true(check_rows(model, bits, "", &rows) == 1);
        assert_true(check_rows(model, bits, ", 'target': 'tna'", &rows) == 1);
    }
}

TEST(a_neuron_fires_when_its_sum_is_not_negative) {
    const Model *model = model_text("'type': 'binary-network', 'features': 1, 'classes': [0, 1], "
                                    "'layers': [{'weights': ['1100']}, {'weights': ['0', '1']}]");
    ModelRows rows = all_rows(1, 4);
    const Answer *answers = answers_to(model, "'bits': 4", &rows);
    for (unsigned x = 0; x < 16; x++)
        assert_int_equal(answers[x].class_index, __builtin_popcount(x ^ 0xC) <= 2);
}

// Narrow classes far from 0 make each table's values huge beside the scores that matter.
TEST(squares_of_wide_features_keep_their_precision) {
    const Model *model = model_text(
        "'type': 'gaussian', 'probabilities': 'softmax', 'features': 1, 'classes': [0, 1],"
        "'means': [[16777200], [16777240]], 'variances': [[30], [200]]");
    ModelRows rows = all_rows(1, 8);
    EACH (row, rows)
        row->features[0] += 16777100;
    assert_true(check_rows(model, 32, "", &rows) == 1);
    assert_true(check_rows(model, 25, "", &rows) == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(forests_full_of_ties_agree_everywhere),
        CASE(a_tree_with_many_thresholds_takes_several_tables),
        CASE(a_long_model_is_cut_into_no_more_segments_than_a_job_takes),
        CASE(ranges_take_the_fewest_prefixes),
        CASE(a_decided_cell_is_never_wrong_and_the_report_counts_them),
        CASE(hot_zones_are_decided_whatever_the_back_off),
        CASE(binary_networks_agree),
        CASE(a_neuron_fires_when_its_sum_is_not_negative),
        CASE(squares_of_wide_features_keep_their_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
