// Runs rows through a compiled model, in the interpreter.
#include <math.h>
#include <stdlib.h>

#include "job/model/rows.h"
#include "p4lib/interpreter.h"

enum { MAC_BYTES = 12, CLASS_BYTES = 2, HOST_PORT = 1 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Model *model;
    const CompiledModel *compiled;
    P4Switch *device;
} Runner;

const P4Program *model_read_program(Arena *arena, const CompiledModel *compiled,
                                    Diagnostics *diagnostics) {
    const char *text = compiled->program;
    return p4_read(arena, source_create(arena, "program.p4", text, strlen(text)),
                   &(P4Options){.files = NEW(arena, Files)}, diagnostics);
}

static bool start_switch(Runner *r) {
    const char *entries = r->compiled->entries;
    const P4Program *program = model_read_program(r->arena, r->compiled, r->diagnostics);
    P4Commands *commands = NEW(r->arena, P4Commands);
    r->device = program ? p4_switch_create(r->arena, program, r->diagnostics) : NULL;
    return r->device &&
           p4_read_commands(r->arena, program,
                            source_create(r->arena, "entries.txt", entries, strlen(entries)),
                            commands, r->diagnostics) &&
           p4_switch_load(r->device, commands, r->diagnostics);
}

static void append_number(Text *packet, uint32_t value, size_t bytes) {
    while (bytes-- > 0)
        text_append_bytes(packet, &(char){(char)(bytes < sizeof value ? value >> 8 * bytes : 0)},
                          1);
}

static double signed_number(const uint8_t *bytes, int count) {
    long double value = bytes[0] - (bytes[0] & 0x80 ? 256 : 0);
    for (int i = 1; i < count; i++)
        value = value * 256 + bytes[i];
    return (double)value;
}

static Answer read_answer(const Runner *r, const uint8_t *bytes) {
    Answer answer = {.class_index = -1};
    if (r->model->decision == DECIDE_VALUES) {
        int size = r->compiled->sum_bits / 8;
        answer.values = NEW_ARRAY(r->arena, double, r->model->base.count);
        for (size_t i = 0; i < r->model->base.count; i++)
            answer.values[i] =
                ldexp(signed_number(bytes + i * size, size), -r->compiled->fraction_bits);
        return answer;
    }
    int verdict = bytes[0] << 8 | bytes[1];
    answer.class_index = verdict == r->compiled->undecided ? -1 : verdict;
    answer.confidence = bytes[2] << 8 | bytes[3];
    return answer;
}

static bool run_row(const Runner *r, const ModelRow *row, Answer *answer) {
    Arena *scratch = arena_child(r->arena);
    Text packet = {.arena = scratch};
    append_number(&packet, 0, MAC_BYTES);
    append_number(&packet, FEATURE_ETHER_TYPE, 2);
    for (int i = 0; i < r->model->feature_count; i++)
        append_number(&packet, row->features[i], (r->compiled->bits[i] + 7) / 8);
    size_t start = packet.length;
    append_number(&packet, 0,
                  r->model->decision == DECIDE_VALUES
                      ? r->model->base.count * r->compiled->sum_bits / 8
                      : (size_t)2 * CLASS_BYTES);
    P4Packets out = {0};
    bool ran = p4_switch_process(
        scratch, r->device, (P4Packet){HOST_PORT, (const uint8_t *)packet.bytes, packet.length},
        &(P4Run){.is_steered = true, .steered_port = HOST_PORT}, &out, r->diagnostics);
    bool came_back = ran && out.count == 1 && out.at[0].length == packet.length;
    if (came_back)
        *answer = read_answer(r, out.at[0].bytes + start);
    else if (ran)
        report_fault(r->diagnostics, "the model's program lost a packet");
    arena_destroy(scratch);
    return came_back;
}

const Answer *model_answer_rows(Arena *arena, const Model *model, ModelOptions options,
                                const ModelRows *rows, Diagnostics *diagnostics) {
    options.is_fed_by_header = true;
    options.result = NULL;
    options.drop.count = 0;
    options.undecided = -1;
    options.version = 0;
    options.is_standby = false;
    memset(&options.values, 0, sizeof options.values);
    for (size_t i = 0; i < model->labels.count; i++)
        PUSH(arena, &options.values, (ClassValue){model->labels.at[i], (int)i});
    size_t warned = diagnostics->warnings.count; // the user's own compilation gives the same
    Runner runner = {arena, diagnostics, model,
                     .compiled = model_compile(arena, model, &options, diagnostics)};
    diagnostics->warnings.count = warned;
    if (!runner.compiled || !start_switch(&runner))
        return NULL;
    Answer *answers = NEW_ARRAY(arena, Answer, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        if (!run_row(&runner, &rows->at[i], &answers[i]))
            return NULL;
    return answers;
}

// "1.0" is the class "1".
static bool is_same_label(const char *a, const char *b) {
    char *a_end, *b_end;
    return string_equal(a, b) ||
           (strtod(a, &a_end) == strtod(b, &b_end) && *a && *b && !*a_end && !*b_end);
}

static void compare_values(const Model *model, const CompiledModel *compiled, const double *scores,
                           const Answer *answer, Agreement *agreement) {
    bool agrees = true;
    for (size_t i = 0; i < model->base.count; i++) {
        double error = fabs(answer->values[i] - scores[i]);
        agreement->largest_error = fmax(agreement->largest_error, error);
        agrees &= error <= compiled->error + 1e-12 * fabs(scores[i]);
    }
    agreement->decided++;
    agreement->agreeing += agrees;
}

Agreement model_agreement(Arena *arena, const CompiledModel *compiled, const ModelRows *rows,
                          const Answer *answers) {
    const Model *model = compiled->model;
    Agreement agreement = {.rows = rows->count};
    for (size_t i = 0; i < rows->count; i++) {
        const ModelRow *row = &rows->at[i];
        double scores[MAX_SCORES];
        Arena *scratch = arena_child(arena);
        model_score(scratch, model, row->features, compiled->bits, scores);
        arena_destroy(scratch);
        int class_index = answers[i].class_index;
        if (model->decision == DECIDE_VALUES)
            compare_values(model, compiled, scores, &answers[i], &agreement);
        if (class_index < 0)
            continue;
        agreement.decided++;
        agreement.agreeing += class_index == model_decide(model, scores);
        agreement.has_labels = row->label;
        agreement.right += row->label && is_same_label(row->label, model->labels.at[class_index]);
    }
    return agreement;
}
