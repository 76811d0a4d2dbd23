// The frame of the lowering: the architecture, the list of instructions and the jumps in it.
#include "p4lib/interpret/architectures.h"
#include "p4lib/interpret/lower/lower.h"

enum { MAX_INSTRUCTIONS = 2000000 };

static const Architecture *const architectures[] = {&v1model_architecture, &tna_architecture};

void lower_lacks(Lowering *lowering, const char *format, ...) {
    Text feature = {.arena = lowering->scratch};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&feature, format, arguments);
    va_end(arguments);
    report_error(lowering->diagnostics, lowering->code->program->tokens.at[lowering->token].place,
                 "the interpreter lacks %s", text_string(&feature));
    longjmp(lowering->escape, 1);
}

void lower_emit(Lowering *lowering, Instruction instruction) {
    if (lowering->code->instructions.count >= MAX_INSTRUCTIONS)
        lower_lacks(lowering, "room for more than %d steps, with every call written out",
                    MAX_INSTRUCTIONS);
    instruction.site = lowering->site;
    PUSH(lowering->arena, &lowering->code->instructions, instruction);
}

int lower_mark(Lowering *lowering) {
    PUSH(lowering->scratch, &lowering->marks, 0);
    return (int)lowering->marks.count - 1;
}

void lower_place_mark(Lowering *lowering, int mark) {
    lowering->marks.at[mark] = (int)lowering->code->instructions.count;
}

void lower_jump(Lowering *lowering, int mark) {
    lower_emit(lowering, (Instruction){OP_JUMP, .target = mark});
}

void lower_jump_if(Lowering *lowering, Operand condition, bool when, int mark, bool is_choice) {
    if (condition.is_constant) {
        if (*operand_words(lowering, condition) == when)
            lower_jump(lowering, mark);
        return;
    }
    lower_emit(lowering, (Instruction){OP_BRANCH, .a = condition.at, .target = mark, .when = when,
                                       .is_choice = is_choice});
}

void lower_event(Lowering *lowering, P4Event event) {
    lower_emit(lowering,
               (Instruction){OP_EVENT, .event = arena_copy(lowering->arena, &event, sizeof event)});
}

static bool lower_main(Lowering *lowering) {
    if (setjmp(lowering->escape))
        return false;
    Code *code = lowering->code;
    const P4Decl *main = code->program->main;
    lowering->token = main->name_token;
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (string_equal(architectures[i]->package, main->value->decl->name))
            code->architecture = architectures[i];
    if (!code->architecture)
        lower_lacks(lowering, "the architecture of '%s'; it runs v1model and TNA",
                    main->value->decl->name);
    for (int at = ZERO_AT; at <= LENGTH_AT; at++)
        lower_temporary(lowering, type_of_bits(lowering, WORD_BITS));
    code->image.at[ONE_AT] = 1;
    lower_mark(lowering);
    code->layout = code->architecture->lower(lowering, main->value);
    EACH (instruction, code->instructions)
        instruction->target = lowering->marks.at[instruction->target];
    return true;
}

const Code *lower_program(Arena *arena, const P4Program *program, Diagnostics *diagnostics) {
    if (!program->main) {
        report_error(diagnostics, LAST(program->tokens).place,
                     "the program has no 'main', so there is nothing to run");
        return NULL;
    }
    Code *code = NEW(arena, Code);
    code->program = program;
    EACH (decl, program->declarations)
        if ((*decl)->kind == P4_DECL_ERRORS)
            EACH (member, (*decl)->members)
                PUSH(arena, &code->errors, (*member)->name);
    Object top = {0};
    Frame frame = {.instance = &top};
    Lowering lowering = {arena, arena_child(arena), diagnostics,
                         code,  .frame = &frame,    .top = &top};
    bool is_lowered = lower_main(&lowering);
    arena_destroy(lowering.scratch);
    return is_lowered ? code : NULL;
}
