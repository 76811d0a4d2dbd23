// Models, options and rows that are refused, and rows as people save them.
#include <stdio.h>

#include "tests/models/compiling.h"

static const Model *from_bytes(const char *bytes, size_t length) {
    return model_read(test_arena, (File){"model", bytes, length}, test_diagnostics);
}

TEST(unsupported_models_are_refused_by_name) {
    assert_refused(try_fixture("categorical.json"), "categorical splits");
    assert_refused(try_fixture("categorical.txt"), "categorical splits");
    static const char pandas[] = "tree\nversion=v4\nend of trees\npandas_categorical:[[9, 5]]\n";
    assert_refused(from_bytes(pandas, strlen(pandas)), "category columns");
    assert_refused(try_fixture("bayes.onnx"), "operator 'ArrayFeatureExtractor'");
    assert_refused(from_bytes("\x80\x04\x95", 3), "pickle");
    assert_refused(from_bytes("{L\0\0", 4), "UBJSON");
    assert_refused(from_bytes("[{}]", 4), "save_model");
    assert_refused(try_fixture("absent.json"), "cannot read");
}

#define ONE_TREE(left, feature)                                                                    \
    "'type': 'trees', 'features': 1, 'classes': [0, 1], 'trees': [{'left': " left                  \
    ", 'right': [2, -1, -1], 'feature': " feature                                                  \
    ", 'threshold': [1, 0, 0], 'value': [[0, 0], [1, 0], [0, 1]]}]"

TEST(malformed_models_are_refused) {
    static const char *const cases[][2] = {
        {ONE_TREE("[0, -1, -1]", "[0, 0, 0]"), "tree 0 reaches a node twice"},
        {ONE_TREE("[9, -1, -1]", "[0, 0, 0]"), "child that does not exist"},
        {ONE_TREE("[1, -1, -1]", "[1, 0, 0]"), "no such feature"},
        {ONE_TREE("[1, -1, -1]", "[0, 0]"), "\"feature\" must have 3 items"},
        {"'type': 'tree'", "must be one of \"trees\""},
        {"'type': 'linear', 'features': 2, 'classes': [0, 1], 'weights': [[1, 2], [3]]",
         "item 1 of \"weights\""},
        {"'type': 'linear', 'features': 1, 'classes': [0, 1], 'weights': [[1], [3]], "
         "'scalers': [{'divide': [0]}]",
         "positive, finite factor"},
        {"'type': 'linear', 'features': 1, 'classes': [0, 0], 'weights': [[1], [3]]",
         "two classes are called '0'"},
        {"'type': 'linear', 'features': 1, 'classes': [0, 1], 'weights': [[1], [3]], 'bias': [0, "
         "1]",
         "unknown key \"bias\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(try_model_text(cases[i][0]), cases[i][1]);
}

TEST(options_that_cannot_be_met_are_refused) {
    static const char *const cases[][3] = {
        {"forest3-8.json", "'treshold': 0.5", "did you mean \"threshold\""},
        {"forest3-8.json", "'mapping': 'lookup'", "is \"encode\" or \"direct\""},
        {"forest3-8.json", "'features': ['ipv4.ttl']", "has 4 features"},
        {"forest3-8.json", "'features': ['a', 'b', 'c', 'd']", "cannot come from 'a'"},
        {"forest3-8.json", "'result': 'ipv4.dscp'", "name the packet's fields"},
        {"forest3-8.json", "'drop': 7", "its classes are 0, 1, 2"},
        {"forest3-8.json", "'threshold': 0.5, 'undecided': 2", "would both be marked 2"},
        {"forest3-8.json", "'bounds': {'trees': 3}", "the bounds allow 3 trees"},
        {"forest3-8.json", "'bounds': {'splits': 1}", "but the bounds allow 1"},
        {"forest3-8.json", "'version': 1", "need \"bounds\""},
        {"svm-8.json", "'threshold': 0.5", "gives probabilities"},
        {"bayes-8.json", "'sum_bits': 16", "cannot hold them"},
        {"pca-8.json", "'drop': 0", "gives values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(try_compile(fixture(cases[i][0]), cases[i][1]), cases[i][2]);
}

TEST(a_file_that_hides_its_missing_value_needs_the_option) {
    static const char *const names[] = {"xgboost-missing=0-8.json", "xgboost-missing=99-8.json",
                                        "xgboost-flags-missing=0-8.json",
                                        "onnx-lightgbm-missing=0-8.onnx"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Model *model = fixture(names[i]);
        assert_refused(try_compile(model, ""), "Set the option \"missing\"");
        assert_string_equal(compile(model, "'missing': 'NaN'")->entries,
                            compile(model, "'missing': -999")->entries);
    }
    compile(fixture("lightgbm-zeros-8.txt"), "'missing': 0");
    assert_refused(try_compile(fixture("lightgbm2-8.txt"), "'missing': 0"), "says otherwise");
    assert_refused(try_compile(fixture(names[0]), "'missing': 'zero'"), "or a number below");
}

static const Model *stumps(int count, int features) {
    Text trees = {.arena = test_arena};
    for (int i = 0; i < count; i++)
        text_printf(&trees,
                    "%s{'left':[1,-1,-1],'right':[2,-1,-1],'feature':[0,0,0],"
                    "'threshold':[1,0,0],'value':[[0],[1],[2]]}",
                    i ? "," : "");
    return try_model_text(string_format(
        test_arena, "'type': 'trees', 'features': %d, 'classes': [0, 1], 'trees': [%s]", features,
        text_string(&trees)));
}

TEST(a_model_past_a_limit_is_told_the_limit) {
    assert_refused(stumps(1, MAX_FEATURES + 1), "1 to 1024");
    assert_refused(stumps(MAX_TREES + 1, 1), "more than 16384 trees");
    assert_refused(try_compile(stumps(1, MAX_FEATURES), "'bounds': {'trees': 300}"),
                   "262144 variables");
}

// Each damaged file is refused with a reason, or compiles.
TEST(damage_does_no_harm) {
    static const char *const names[] = {"xgboost3-8.json",      "lightgbm-zeros-8.txt",
                                        "onnx-forest2-8.onnx",  "onnx-logistic-8.onnx",
                                        "forest-scaled-8.json", "bayes-8.json"};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = path_join(test_arena, "fixtures", names[i]);
        FILE *stream = fopen(path, "rb");
        assert_non_null(stream);
        char original[1 << 14];
        size_t length = fread(original, 1, sizeof original, stream);
        fclose(stream);
        for (int round = 0; round < 300; round++) {
            Arena *arena = arena_child(test_arena);
            Diagnostics *diagnostics = diagnostics_create(arena);
            char *bytes = arena_copy(arena, original, length);
            bytes[random_below(&random, (int)length)] = "019-e\x01\x7f"[random_below(&random, 7)];
            size_t kept = round % 10 ? length : (size_t)random_below(&random, (int)length);
            const Model *model = model_read(arena, (File){path, bytes, kept}, diagnostics);
            ModelOptions options = model_default_options();
            options.bits = 8;
            bool compiles = model && model_compile(arena, model, &options, diagnostics);
            assert_true(compiles == !diagnostics->error && !diagnostics->is_fault);
            arena_destroy(arena);
        }
    }
}

// The rows, as "1 2;3 4;", or NULL.
static const char *rows_in(const char *csv) {
    const Model *model = model_text(
        "'type': 'linear', 'features': ['a', 'b'], 'classes': [0, 1], 'weights': [[1, 2], [3, 4]]");
    ModelRows rows = {0};
    if (!model_rows_read(test_arena, source_create(test_arena, "rows.csv", csv, strlen(csv)), model,
                         (int[]){8, 8}, &rows, test_diagnostics))
        return NULL;
    Text text = {.arena = test_arena};
    EACH (row, rows)
        text_printf(&text, "%u %u;", row->features[0], row->features[1]);
    return text_string(&text);
}

TEST(rows_are_read_as_people_save_them) {
    static const char *const files[] = {"5,5\n3,4",
                                        "5;5\r\n\r\n3;4\r\n",
                                        "5.0e+00\t5\n3\t4.0\n",
                                        "x,y\n5,5\n3,4\n",
                                        "B,note,A\n5,,5\n4,x,3\n",
                                        ",x,y\n0,5,5\n1,3,4\n",
                                        "5,5,web\n3,4,dns\n",
                                        "Monday\na,b\n5,5\n3,4\n",
                                        "5,5,\n3,4,\n",
                                        "Label,x,y\n1,5,5\n0,3,4\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *rows = rows_in(files[i]);
        assert_succeeds(rows);
        assert_string_equal(rows, "5 5;3 4;");
    }
    assert_refused(rows_in("1,2\n3,256\n"), "rows.csv:2:1: error: column 2 has '256'");
    assert_refused(rows_in("a,b\n1,2.5\n"), "whole number from 0 to 255");
    assert_refused(rows_in("a,c\n1,2\n"), "no column has the model's feature 'b'");
    assert_refused(rows_in("n/a,2\n3,4\n"), "neither a header nor a row");
    assert_refused(rows_in("1,2,3,4\n"), "the rows have 4 columns");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(unsupported_models_are_refused_by_name),
        CASE(malformed_models_are_refused),
        CASE(options_that_cannot_be_met_are_refused),
        CASE(damage_does_no_harm),
        CASE(a_file_that_hides_its_missing_value_needs_the_option),
        CASE(a_model_past_a_limit_is_told_the_limit),
        CASE(rows_are_read_as_people_save_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
