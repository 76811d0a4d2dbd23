// Finds the subcommand, parses its options, runs it and shows what it has to say.
#include <errno.h>
#include <getopt.h>
#include <stdio.h>

#include "cli/help.h"

// What getopt returns for the option at index 0, if that has no letter.
enum { FIRST_OPTION_CODE = 256 };

const char *option_value(const Invocation *call, int index) {
    return call->values[index].count ? LAST(call->values[index]) : NULL;
}

ExitStatus failure_status(const Invocation *call) {
    return call->diagnostics->is_fault ? EXIT_FAULT : EXIT_BAD_INPUT;
}

const Source *read_named_file(Invocation *call, const char *name) {
    return files_read(call->arena, &(Files){.folder = "."}, name, (Place){0}, call->diagnostics);
}

const Source *read_operand(Invocation *call) {
    return read_named_file(call, call->operand);
}

static bool fail_usage(Invocation *call, const char *problem, const char *word) {
    report_error(call->diagnostics, (Place){0}, "%s '%s'", problem, word);
    report_note(call->diagnostics, (Place){0}, "usage: %s", synopsis(call->arena, call->command));
    return false;
}

static bool take_operands(Invocation *call, int count, char **words) {
    const char *names[] = {call->command->operand, call->command->second_operand};
    int wanted = (names[0] != NULL) + (names[1] != NULL);
    if (count > wanted)
        return fail_usage(call, "unexpected argument", words[wanted]);
    if (count < wanted)
        return fail_usage(call, "missing argument", names[count > 0]);
    call->operand = count > 0 ? words[0] : NULL;
    call->second_operand = count > 1 ? words[1] : NULL;
    return true;
}

// getopt also names a known option in `optopt`, if that takes no value but was given one.
static bool refuse_option(Invocation *call, const struct option *forms, const char *word) {
    for (; forms->name; forms++)
        if (forms->val == optopt)
            return fail_usage(call, "unexpected value in", word);
    return fail_usage(call, "unknown option",
                      optopt ? string_format(call->arena, "-%c", optopt) : word);
}

// Stops early, setting `wants_help`, at --help.
static bool parse_arguments(Invocation *call, int count, char **words, bool *wants_help) {
    const Option *options = call->command->options;
    struct option forms[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    Text letters = {.arena = call->arena};
    text_append(&letters, ":h");
    for (int i = 0; options[i].name; i++) {
        forms[i + 1] =
            (struct option){options[i].name, options[i].value != NULL, NULL,
                            options[i].letter ? options[i].letter : FIRST_OPTION_CODE + i};
        if (options[i].letter)
            text_printf(&letters, "%c%s", options[i].letter, options[i].value ? ":" : "");
    }
    for (int code; (code = getopt_long(count, words, text_string(&letters), forms, NULL)) != -1;) {
        *wants_help = code == 'h';
        if (*wants_help)
            return true;
        if (code == ':')
            return fail_usage(call, "a value must follow", words[optind - 1]);
        if (code == '?')
            return refuse_option(call, forms, words[optind - 1]);
        for (int i = 0; options[i].name; i++)
            if (forms[i + 1].val == code)
                PUSH(call->arena, &call->values[i], optarg ? optarg : "");
    }
    return take_operands(call, count - optind, words + optind);
}

static const Command *find_command(Invocation *call, const char *name) {
    Strings names = {0};
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (string_equal(COMMANDS[i]->name, name))
            return COMMANDS[i];
        if (COMMANDS[i]->summary)
            PUSH(call->arena, &names, COMMANDS[i]->name);
    }
    const char *nearest = string_nearest(name, names.at, names.count);
    if (nearest)
        report_error(call->diagnostics, (Place){0}, "unknown command '%s'; did you mean '%s'?",
                     name, nearest);
    else
        report_error(call->diagnostics, (Place){0}, "unknown command '%s'; the commands are %s",
                     name, listed(call->arena, &names, names.count));
    return NULL;
}

static ExitStatus dispatch(Invocation *call, int count, char **words) {
    if (count > 0 && string_equal(words[0], "--version")) {
        say(call, "p4span %s", P4SPAN_VERSION);
        return EXIT_DONE;
    }
    bool wants_help = count > 0 && (string_equal(words[0], "--help") ||
                                    string_equal(words[0], "-h") || string_equal(words[0], "help"));
    if (count == wants_help) {
        say_overview(call);
        return wants_help ? EXIT_DONE : EXIT_BAD_INPUT;
    }
    call->command = find_command(call, words[wants_help]);
    if (!call->command || (!wants_help && !parse_arguments(call, count, words, &wants_help)))
        return EXIT_BAD_INPUT;
    if (!wants_help)
        return call->command->run(call);
    say_help(call);
    return EXIT_DONE;
}

static void show_diagnostic(const Invocation *call, const Diagnostic *diagnostic) {
    fprintf(stderr, "%s%s",
            diagnostic->place.source ? "" : "p4span: ", diagnostic_render(call->arena, diagnostic));
}

typedef struct {
    Arena *arena;
    int count;
    char **words;
    ExitStatus status;
} Process;

static void run_and_show(void *context) {
    Process *process = context;
    Arena *arena = process->arena;
    Invocation call = {
        .arena = arena, .diagnostics = diagnostics_create(arena), .out.arena = arena};
    process->status = dispatch(&call, process->count, process->words);
    EACH (warning, call.diagnostics->warnings)
        show_diagnostic(&call, *warning);
    FILE *stream = process->status == EXIT_BAD_INPUT ? stderr : stdout;
    if (fputs(text_string(&call.out), stream) == EOF || fflush(stream) == EOF) {
        report_fault(call.diagnostics, "cannot write the output: %s", strerror(errno));
        process->status = EXIT_FAULT;
    }
    if (call.diagnostics->error)
        show_diagnostic(&call, call.diagnostics->error);
}

int main(int argc, char **argv) {
    Process process = {arena_create(), argc - 1, argv + 1, EXIT_FAULT};
    if (!arena_guard(run_and_show, &process)) {
        fputs("p4span: error: out of memory\n", stderr);
        process.status = EXIT_FAULT;
    }
    arena_destroy(process.arena);
    return process.status;
}
