#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"
#include "job/disk.h"
#include "job/model/report.h"
#include "job/read/model.h"
#include "job/to_json.h"

enum {
    OUTPUT,
    PREDICT,
    CHECK,
    UPDATE,
    SET,
    BITS,
    TARGET,
    MAPPING,
    FEATURES,
    RESULT,
    DROP,
    MISSING,
    THRESHOLD
};

#define PROGRAM_FILE "program.p4"
#define ENTRIES_FILE "entries.txt"
#define REPORT_FILE "report.json"

static const Files DISK = {.folder = "."};

typedef struct {
    Invocation *call;
    const Model *model;
    json_t *stated; // the options, as a job's "model" would have them
    ModelOptions options;
    const CompiledModel *compiled;
    const Slicing *slicing;
    const char *program; // with its needs
} Conversion;

static const Source *read_file(Invocation *call, const char *folder, const char *name) {
    return files_read(call->arena, &DISK, path_join(call->arena, folder, name), (Place){0},
                      call->diagnostics);
}

// Starts from the options of the folder's model, with the next version.
static bool take_earlier_options(Conversion *c, const char *folder) {
    Invocation *call = c->call;
    const Source *source = read_file(call, folder, REPORT_FILE);
    const JsonDocument *report =
        source ? json_document_parse(call->arena, source, call->diagnostics) : NULL;
    if (!report)
        return false;
    json_object_update(c->stated, json_object_get(report->root, "options"));
    json_object_del(c->stated, "standby");
    double version = json_number_value(json_object_get(report->root, "version"));
    json_object_set_new(c->stated, "version", number_to_json(version + 1));
    return json_object_get(c->stated, "bounds") ||
           FAIL(call->diagnostics, (Place){source, WHOLE_FILE},
                "this model was compiled without \"bounds\", so its program fits no other");
}

// What is not JSON, or a number such as .8, is a string.
static json_t *value_of(Arena *arena, const char *word) {
    json_t *value = json_loads(string_format(arena, "%s%s", *word == '.' ? "0" : "", word),
                               JSON_DECODE_ANY, NULL);
    return value ? value : text_to_json(word);
}

static json_t *list_of(Arena *arena, const Strings *words) {
    json_t *list = json_array();
    EACH (word, *words) {
        char *rest = arena_copy(arena, *word, strlen(*word) + 1);
        for (const char *item; (item = strsep(&rest, ","));)
            json_array_append_new(list, text_to_json(item + strspn(item, " ")));
    }
    return list;
}

static bool gather_options(Conversion *c) {
    Invocation *call = c->call;
    c->stated = json_owned_by(call->arena, json_object());
    if (option_value(call, UPDATE) && !take_earlier_options(c, option_value(call, UPDATE)))
        return false;
    for (int index = BITS; index <= THRESHOLD; index++)
        if (option_value(call, index))
            json_object_set_new(c->stated, call->command->options[index].name,
                                index == FEATURES || index == DROP
                                    ? list_of(call->arena, &call->values[index])
                                    : value_of(call->arena, option_value(call, index)));
    EACH (setting, call->values[SET]) {
        size_t length = strcspn(*setting, "=");
        if (!(*setting)[length] ||
            json_object_setn_new(c->stated, *setting, length,
                                 value_of(call->arena, *setting + length + 1)) != 0)
            return FAIL(call->diagnostics, (Place){0}, "--set takes KEY=VALUE, not '%s'", *setting);
    }
    return true;
}

// The job's reader checks them, and its places mean nothing on a command line.
static bool read_options(Conversion *c) {
    Invocation *call = c->call;
    Text text = {.arena = call->arena};
    text_append_json(&text, json_incref(c->stated), 0);
    const Source *source = source_create(call->arena, "options", text.bytes, text.length);
    Reader reader = {call->arena, call->diagnostics,
                     .job = &(Job){.document = &(JsonDocument){source, c->stated}}};
    c->options = model_default_options();
    if (read_model_options(&reader, (Field){.value = c->stated}, c->model, &c->options))
        return true;
    call->diagnostics->error->place = (Place){0};
    return false;
}

static bool check_same_program(const Conversion *c, const char *folder) {
    const Source *earlier = read_file(c->call, folder, PROGRAM_FILE);
    if (!earlier)
        return false;
    size_t same = 0;
    while (earlier->text[same] && earlier->text[same] == c->program[same])
        same++;
    return earlier->text[same] == c->program[same] ||
           FAIL(c->call->diagnostics, (Place){earlier, same},
                "the new model needs a program that differs here; it must have the same features, "
                "classes, \"threshold\" and \"sum_bits\", and \"bounds\" must state the trees and "
                "their depth");
}

static bool replace_file(Invocation *call, const char *folder, const char *name, const char *text) {
    const char *path = path_join(call->arena, folder, name);
    const char *draft = string_format(call->arena, "%s.%d", path, (int)getpid());
    if (disk_make_folders(call->arena, folder) && disk_create_file(draft, text, strlen(text)) &&
        rename(draft, path) == 0)
        return true;
    report_error(call->diagnostics, (Place){0}, "cannot write '%s': %s", path, strerror(errno));
    remove(draft);
    return false;
}

// A program.p4 or entries.txt is replaced only if an earlier run wrote it.
static bool check_folder(Invocation *call, const char *folder) {
    static const char *const names[] = {PROGRAM_FILE, ENTRIES_FILE, REPORT_FILE};
    json_t *report = json_owned_by(
        call->arena, json_load_file(path_join(call->arena, folder, REPORT_FILE), 0, NULL));
    for (size_t i = 0; !json_object_get(report, "mapping") && i < COUNT_OF(names); i++)
        if (files_have(call->arena, &DISK, path_join(call->arena, folder, names[i])))
            return FAIL(call->diagnostics, (Place){0},
                        "'%s' has a %s that 'p4span model' did not write; choose another folder",
                        folder, names[i]);
    return true;
}

static bool write_files(const Conversion *c, const char *folder, const Agreement *agreement) {
    Text report = {.arena = c->call->arena};
    text_append_json(
        &report, model_report(c->model, &c->options, c->stated, c->compiled, c->slicing, agreement),
        JSON_INDENT(2));
    text_append(&report, "\n");
    return check_folder(c->call, folder) &&
           replace_file(c->call, folder, REPORT_FILE, text_string(&report)) &&
           replace_file(c->call, folder, PROGRAM_FILE, c->program) &&
           replace_file(c->call, folder, ENTRIES_FILE, c->compiled->entries);
}

static const Answer *run_file(const Conversion *c, const char *name, ModelRows *rows) {
    Invocation *call = c->call;
    const Source *source = read_file(call, ".", name);
    if (!source ||
        !model_rows_read(call->arena, source, c->model, c->compiled->bits, rows, call->diagnostics))
        return NULL;
    return model_answer_rows(call->arena, c->model, c->options, rows, call->diagnostics);
}

static void say_answer(const Conversion *c, const Answer *answer) {
    if (!answer->values) {
        say(c->call, "%s",
            answer->class_index < 0 ? "?" : c->model->labels.at[answer->class_index]);
        return;
    }
    for (size_t i = 0; i < c->model->base.count; i++)
        text_printf(&c->call->out, "%s%.15g", i ? "," : "", answer->values[i]);
    say_blank_line(c->call);
}

static void say_share(Invocation *call, const char *label, size_t part, size_t whole) {
    if (whole)
        say_row(call, label, "%.2f%% (%zu of %s)", 100 * (double)part / (double)whole, part,
                counted(call->arena, (double)whole, "row", "rows"));
}

static void say_summary(const Conversion *c, const char *folder, const Agreement *agreement) {
    Invocation *call = c->call;
    const CompiledModel *compiled = c->compiled;
    Estimate total = model_total_needs(c->slicing);
    say(call, "%s, mapped by '%s' for %s, in %s", c->model->name, compiled->mapping,
        c->options.target, folder);
    say_row(call, "features", "%s", listed(call->arena, &compiled->fields, 8));
    say_row(call, "result", "%s", compiled->result);
    say_row(call, "tables", "%zu, with %s", compiled->tables.count,
            counted(call->arena, (double)compiled->entry_count, "entry", "entries"));
    say_row(call, "needs", "stage %d, memory %.15g, in %s", total.stages, total.memory,
            counted(call->arena, (double)c->slicing->segments.count, "segment", "segments"));
    if (compiled->sum_bits)
        say_row(call, "sums", "%d bits, within %.2g", compiled->sum_bits, compiled->error);
    if (compiled->decided_space >= 0)
        say_row(call, "cells cover", "%.2f%% of the space", 100 * compiled->decided_space);
    if (c->options.bounds.are_declared)
        say_row(call, "version", "%d", c->options.version);
    say_share(call, "decided", agreement->decided, agreement->rows);
    say_share(call, "agreement", agreement->agreeing, agreement->decided);
    say_share(call, "accuracy", agreement->right, agreement->has_labels ? agreement->decided : 0);
}

static bool convert(Conversion *c, const char *folder) {
    Invocation *call = c->call;
    const char *earlier = option_value(call, UPDATE), *to_check = option_value(call, CHECK);
    const char *to_predict = option_value(call, PREDICT);
    c->model = model_load(call->arena, &DISK, call->operand, call->diagnostics);
    if (!c->model || !gather_options(c) || !read_options(c))
        return false;
    c->compiled = model_compile(call->arena, c->model, &c->options, call->diagnostics);
    c->slicing = c->compiled ? model_slice(call->arena, c->compiled, call->diagnostics) : NULL;
    if (!c->slicing)
        return false;
    c->program = model_marked_program(call->arena, c->compiled, c->slicing);
    if (earlier && !check_same_program(c, earlier))
        return false;
    Agreement agreement = {0};
    ModelRows checked = {0}, predicted = {0};
    if (to_check) {
        const Answer *answers = run_file(c, to_check, &checked);
        if (!answers)
            return false;
        agreement = model_agreement(call->arena, c->compiled, &checked, answers);
    }
    const Answer *answers = to_predict ? run_file(c, to_predict, &predicted) : NULL;
    if ((to_predict && !answers) || !write_files(c, folder, to_check ? &agreement : NULL))
        return false;
    for (size_t i = 0; i < predicted.count; i++)
        say_answer(c, &answers[i]);
    if (!to_predict)
        say_summary(c, folder, &agreement);
    return true;
}

static ExitStatus run_model(Invocation *call) {
    const char *folder = option_value(call, OUTPUT);
    if (!folder || !*folder) {
        report_error(call->diagnostics, (Place){0}, "say where to write the program, with -o DIR");
        return EXIT_BAD_INPUT;
    }
    return convert(&(Conversion){.call = call}, folder) ? EXIT_DONE : failure_status(call);
}

const Command MODEL_COMMAND = {
    .name = "model",
    .operand = "MODEL",
    .usage = "-o DIR [--predict ROWS.csv] [--check DATA.csv] [OPTION...]",
    .summary = "Compile a trained model to a marked P4 program and its table entries.",
    .details =
        "Reads XGBoost JSON, LightGBM text, ONNX-ML, or the JSON that export_sklearn.py writes,\n"
        "and writes DIR/program.p4, entries.txt and report.json. The package has that script in\n"
        "/usr/share/p4span, and every option in /usr/share/doc/p4span/docs/models.md.",
    .example =
        "p4span model examples/forest/forest.json -o forest --check examples/forest/rows.csv",
    .options =
        {
            [OUTPUT] = {"output", 'o', "DIR", "where the files go"},
            [PREDICT] = {"predict", 0, "ROWS.csv", "run the P4 on each row, and print its class"},
            [CHECK] = {"check", 0, "DATA.csv", "report how often the P4 agrees with the model"},
            [UPDATE] = {"update", 0, "DIR", "write entries for the program that is in DIR"},
            [SET] = {"set", 0, "KEY=VALUE", "set any option of a job's \"model\"; VALUE is JSON"},
            [BITS] = {"bits", 0, "N", "the width of each feature in the header (32)"},
            [TARGET] = {"target", 0, "NAME", "v1model (the default) or tna"},
            [MAPPING] = {"mapping", 0, "NAME", "encode, direct, lookup or quadtree"},
            [FEATURES] = {"features", 0, "FIELD,...", "take features from the packet's own fields"},
            [RESULT] = {"result", 0, "WHERE", "header, reply, none, or a field such as ipv4.dscp"},
            [DROP] = {"drop", 0, "CLASS,...", "drop the packets of these classes"},
            [MISSING] = {"missing", 0, "VALUE", "what XGBoost took as missing: a number, or nan"},
            [THRESHOLD] = {"threshold", 0, "P", "leave answers less sure than P to a back end"},
        },
    .run = run_model,
};
