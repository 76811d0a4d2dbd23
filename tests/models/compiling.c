#include "tests/models/compiling.h"

#include "job/read/model.h"

static const Files FIXTURES = {.folder = "fixtures"};

static Source *json_source(const char *json) {
    char *text = arena_copy(test_arena, json, strlen(json) + 1);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    return source_create(test_arena, "model.json", text, strlen(text));
}

const Model *try_fixture(const char *name) {
    return model_load(test_arena, &FIXTURES, name, test_diagnostics);
}

const Model *try_model_text(const char *json) {
    const Source *source = json_source(string_format(test_arena, "{'p4span_model': 1, %s}", json));
    return model_read(test_arena, (File){source->name, source->text, source->length},
                      test_diagnostics);
}

const Model *fixture(const char *name) {
    const Model *model = try_fixture(name);
    assert_succeeds(model);
    return model;
}

const Model *model_text(const char *json) {
    const Model *model = try_model_text(json);
    assert_succeeds(model);
    return model;
}

static bool read_options(const Model *model, const char *json, ModelOptions *options) {
    Job job = {.document = json_document_parse(test_arena,
                                               json_source(string_format(test_arena, "{%s}", json)),
                                               test_diagnostics)};
    assert_succeeds(job.document);
    *options = model_default_options();
    return job.document && read_model_options(&(Reader){test_arena, test_diagnostics, .job = &job},
                                              (Field){.value = job.document->root}, model, options);
}

ModelOptions options_of(const Model *model, const char *json) {
    ModelOptions options;
    assert_succeeds(read_options(model, json, &options));
    return options;
}

const CompiledModel *try_compile(const Model *model, const char *options) {
    ModelOptions read;
    return read_options(model, options, &read)
               ? model_compile(test_arena, model, &read, test_diagnostics)
               : NULL;
}

const CompiledModel *compile(const Model *model, const char *options) {
    const CompiledModel *compiled = try_compile(model, options);
    assert_succeeds(compiled);
    return compiled;
}

const Answer *answers_to(const Model *model, const char *options, const ModelRows *rows) {
    const Answer *answers =
        model_answer_rows(test_arena, model, options_of(model, options), rows, test_diagnostics);
    assert_succeeds(answers);
    return answers;
}

ModelRows fixture_rows(const char *name, const Model *model, const char *options) {
    const Source *source =
        files_read(test_arena, &FIXTURES, string_format(test_arena, "%s.csv", name), (Place){0},
                   test_diagnostics);
    ModelRows rows = {0};
    assert_succeeds(source &&
                    model_rows_read(test_arena, source, model, compile(model, options)->bits, &rows,
                                    test_diagnostics));
    return rows;
}

ModelRows all_rows(int features, int bits) {
    ModelRows rows = {0};
    for (uint32_t all = 0; all < 1U << features * bits; all++) {
        PUSH(test_arena, &rows, (ModelRow){.features = NEW_ARRAY(test_arena, uint32_t, features)});
        for (int i = 0; i < features; i++)
            LAST(rows).features[i] = all >> i * bits & ((1U << bits) - 1);
    }
    return rows;
}

const double *scores_of(const Model *model, const ModelRow *row, int bits) {
    double *scores = NEW_ARRAY(test_arena, double, model->base.count);
    model_score(test_arena, model, row->features,
                ints_filled(test_arena, model->feature_count, bits), scores);
    return scores;
}

void assert_refused(const void *result, const char *reason) {
    assert_null(result);
    assert_error_says(reason);
    test_diagnostics = diagnostics_create(test_arena);
}

void load_entries(const P4Program *program, P4Switch *device, const char *entries) {
    P4Commands *commands = NEW(test_arena, P4Commands);
    assert_succeeds(p4_read_commands(test_arena, program,
                                     source_create(test_arena, "entries", entries, strlen(entries)),
                                     commands, test_diagnostics) &&
                    p4_switch_load(device, commands, test_diagnostics));
}
