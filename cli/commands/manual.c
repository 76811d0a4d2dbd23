// Writes the man page from the commands' own help. The build runs it.
#include "cli/help.h"

extern const char manual_head[], manual_tail[];

// Appends the text as lines of roff.
static void put_text(Text *out, const char *text) {
    text_append(out, "\\&");
    for (const char *at = text; *at; at++) {
        if (*at == '\\' || *at == '-')
            text_append(out, *at == '-' ? "\\-" : "\\e");
        else if (*at == '\n')
            text_append(out, "\n\\&");
        else
            text_append_bytes(out, at, 1);
    }
    text_append(out, "\n");
}

static void put_block(Text *out, const char *text) {
    text_append(out, ".PP\n.nf\n");
    put_text(out, text);
    text_append(out, ".fi\n");
}

static void put_command(Text *out, const Command *command) {
    Arena *arena = out->arena;
    text_printf(out, ".SS %s\n.B\n", command->name);
    put_text(out, synopsis(arena, command));
    put_block(out, command->details);
    for (const Option *option = command->options; option->name; option++) {
        const char *letter = option->letter ? string_format(arena, "-%c, ", option->letter) : "";
        text_append(out, ".TP\n.B\n");
        put_text(out, string_format(arena, "%s--%s %s", letter, option->name,
                                    option->value ? option->value : ""));
        put_text(out, option->help);
    }
    text_append(out, ".PP\nExample:\n");
    put_text(out, command->example);
}

static ExitStatus run_manual(Invocation *call) {
    text_printf(&call->out, ".TH P4SPAN 1 \"\" \"p4span %s\"\n%s", P4SPAN_VERSION, manual_head);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (COMMANDS[i]->summary)
            put_command(&call->out, COMMANDS[i]);
    text_append(&call->out, manual_tail);
    return EXIT_DONE;
}

const Command MANUAL_COMMAND = {
    .name = "manual",
    .details = "Prints the man page, as roff.",
    .example = "p4span manual | man -l -",
    .run = run_manual,
};
