#include "cli/help.h"

#define COMMAND(name) extern const Command name;
#include "commands.inc"
#undef COMMAND

const Command *const COMMANDS[] = {
#define COMMAND(name) &(name),
#include "commands.inc"
#undef COMMAND
};
const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

const char *synopsis(Arena *arena, const Command *command) {
    const char *words[] = {command->name, command->operand, command->second_operand,
                           command->usage};
    Text text = {.arena = arena};
    text_append(&text, "p4span");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i])
            text_printf(&text, " %s", words[i]);
    return text_string(&text);
}

void say_overview(Invocation *call) {
    say(call, "p4span spreads one P4 program over the switches of a network.");
    text_append(&call->out, "\nUsage: p4span COMMAND [OPTION...]\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (COMMANDS[i]->summary)
            text_printf(&call->out, "\n  %-10s%s\n  %-10s$ %s\n", COMMANDS[i]->name,
                        COMMANDS[i]->summary, "", COMMANDS[i]->example);
    text_append(
        &call->out,
        "\n'p4span COMMAND --help' lists a command's options, and 'p4span --version' the "
        "version.\n\nExit status: 0 done, 1 failed check or fault, 2 bad input or usage, 3 proved "
        "infeasible,\n4 no plan within the time limit.\n");
}

void say_help(Invocation *call) {
    const Command *command = call->command;
    text_printf(&call->out, "Usage: %s\n\n%s\n\n", synopsis(call->arena, command),
                command->details);
    for (const Option *option = command->options; option->name; option++) {
        const char *letter =
            option->letter ? string_format(call->arena, "-%c,", option->letter) : "";
        const char *form =
            string_format(call->arena, "--%s %s", option->name, option->value ? option->value : "");
        say(call, "  %3s %-24s%s", letter, form, option->help);
    }
    text_printf(&call->out, "\nExample:\n  %s\n", command->example);
}
