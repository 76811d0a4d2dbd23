// The generated P4, executed, against what scikit-learn, XGBoost and LightGBM predicted.
#include <glob.h>
#include <math.h>
#include <stdlib.h>

#include "tests/models/compiling.h"

static void check_values(const char *name, const Model *model, const char *expected,
                         const Answer *answer) {
    for (size_t i = 0; i < model->base.count; i++) {
        char *end;
        if (!(fabs(strtod(expected, &end) - answer->values[i]) <= 1e-4))
            fail_msg("%s: expected %s, found %g", name, expected, answer->values[i]);
        expected = end;
    }
}

static void check_fixture(const char *name, const char *more_options) {
    const Model *model = fixture(name);
    const char *missing = strstr(name, "-missing=");
    if (missing)
        more_options = string_format(test_arena, "%s, 'missing': %ld", more_options,
                                     strtol(missing + strlen("-missing="), NULL, 10));
    const char *options = string_format(test_arena, "'bits': %ld%s",
                                        strtol(strrchr(name, '-') + 1, NULL, 10), more_options);
    ModelRows rows = fixture_rows(name, model, options);
    const Answer *answers = answers_to(model, options, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        int found = answers[i].class_index;
        if (answers[i].values)
            check_values(name, model, rows.at[i].label, &answers[i]);
        else if (found < 0 || !string_equal(model->labels.at[found], rows.at[i].label))
            fail_msg("%s with %s, row %zu: expected %s", name, options, i + 1, rows.at[i].label);
    }
    Agreement agreement = model_agreement(test_arena, compile(model, options), &rows, answers);
    assert_int_equal(agreement.agreeing, rows.count);
}

static void check_fixtures(bool wants_trees, const char *more_options) {
    glob_t found;
    assert_int_equal(glob("fixtures/*.csv", 0, NULL, &found), 0);
    Strings names = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strchr(found.gl_pathv[i], '/') + 1;
        PUSH(test_arena, &names, string_copy(test_arena, name, strlen(name) - strlen(".csv")));
    }
    globfree(&found);
    int checked = 0;
    EACH (name, names)
        if ((fixture(*name)->trees.count > 0) == wants_trees) {
            check_fixture(*name, more_options);
            checked++;
        }
    assert_true(checked > 15);
}

TEST(encoded_trees_agree_on_every_row_and_boundary) {
    check_fixtures(true, "");
}

TEST(direct_trees_do_too) {
    check_fixtures(true, ", 'mapping': 'direct'");
}

TEST(so_do_direct_trees_on_tna_with_features_of_mixed_widths) {
    const Model *model = fixture("forest3-8.json");
    const char *options = "'target': 'tna', 'mapping': 'direct', 'features': ['ipv4.ttl', "
                          "'vlan.id', 'ipv4.source', 'ipv4.id']";
    ModelRows rows = fixture_rows("forest3-8.json", model, options);
    const CompiledModel *compiled = compile(model, options);
    Agreement agreement =
        model_agreement(test_arena, compiled, &rows, answers_to(model, options, &rows));
    assert_int_equal(agreement.right, rows.count);
    // Tofino's compiler refuses a cast inside arithmetic, and subtracting a parameter.
    assert_null(strstr(compiled->program, "|-| (bit"));
    assert_null(strstr(compiled->program, "|-| value"));
    // It also folds an assignment that is in no action into the test that follows.
    assert_null(strstr(strstr(compiled->program, "route.apply()"), "meta.lead_0 ="));
}

TEST(so_do_trees_within_bounds) {
    check_fixtures(true, ", 'bounds': {'trees': 13, 'depth': 8}, 'stages': 4");
}

TEST(lookup_models_and_knn_agree) {
    check_fixtures(false, "");
    check_fixture("bayes-16.json", ", 'target': 'tna'");
    check_fixture("svm-pairs-8.json", ", 'target': 'tna'");
}

TEST(rounding_decides_some_of_the_fixtures_ties) {
    assert_contains(compile(fixture("forest-thirds2-8.json"), "'bits': 8")->entries, "ties");
    assert_contains(compile(fixture("onnx-forest-thirds2-8.onnx"), "'bits': 8")->entries, "ties");
}

TEST(entries_are_far_fewer_than_planters) {
    static const struct {
        const char *name;
        double planter;
    } models[] = {
        {"tree-6", 140575}, {"forest-6x4", 2042}, {"forest-9x5", 55269}, {"xgboost-6x4", 697454}};
    double product = 1;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const Model *model = fixture(
            string_format(test_arena, PROJECT_FOLDER "/bench/models/%s.json", models[i].name));
        double share = (double)compile(model, "'bits': 8")->entry_count / models[i].planter;
        assert_true(share <= 0.2);
        product *= share;
    }
    assert_true(pow(product, 0.25) <= 0.01);
}

TEST(a_looser_error_bound_gives_narrower_sums_that_keep_it) {
    const Model *model = fixture("pca-8.json");
    const char *options = "'bits': 8, 'error': 0.05";
    const CompiledModel *compiled = compile(model, options);
    assert_int_equal(compiled->sum_bits, 16);
    ModelRows rows = fixture_rows("pca-8.json", model, options);
    Agreement agreement =
        model_agreement(test_arena, compiled, &rows, answers_to(model, options, &rows));
    assert_true(agreement.largest_error > 1e-3 && agreement.largest_error <= 0.05);
}

TEST(hybrid_mode_defers_the_rows_below_the_threshold) {
    static const char *const names[] = {
        "tree3-8.json",    "forest2-8.json", "forest3-8.json",       "xgboost2-8.json",
        "lightgbm3-8.txt", "bayes-8.json",   "onnx-logistic-8.onnx", "onnx-forest2-8.onnx"};
    const char *options = "'bits': 8, 'threshold': 0.8";
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        const Model *model = fixture(names[n]);
        ModelRows rows = fixture_rows(names[n], model, options);
        const Answer *answers = answers_to(model, options, &rows);
        size_t deferred = 0;
        for (size_t i = 0; i < rows.count; i++) {
            const double *scores = scores_of(model, &rows.at[i], 8);
            assert_float_equal(answers[i].confidence, 100 * model_confidence(model, scores), 1.5);
            assert_int_equal(answers[i].class_index,
                             answers[i].confidence < 80 ? -1 : model_decide(model, scores));
            deferred += answers[i].class_index < 0;
        }
        assert_in_range(deferred, 1, rows.count - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(encoded_trees_agree_on_every_row_and_boundary),
        CASE(direct_trees_do_too),
        CASE(so_do_direct_trees_on_tna_with_features_of_mixed_widths),
        CASE(so_do_trees_within_bounds),
        CASE(lookup_models_and_knn_agree),
        CASE(rounding_decides_some_of_the_fixtures_ties),
        CASE(entries_are_far_fewer_than_planters),
        CASE(a_looser_error_bound_gives_narrower_sums_that_keep_it),
        CASE(hybrid_mode_defers_the_rows_below_the_threshold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
