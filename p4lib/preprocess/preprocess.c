// Follows the directives, turns lexemes into tokens and flattens the user's files into one text.
// p4c runs the C preprocessor in its assembler mode, and this does as that does.
#include "p4lib/preprocess/macros.h"

extern const FileList p4_libraries; // the files in p4lib/include

// What each compiler defines before it reads a program.
static const char BMV2_MACROS[] = "#define __TARGET_BMV2__ 1\n";
static const char TOFINO_MACROS[] = "#define __TARGET_TOFINO__ 1\n#define __p4c__ 1\n";

typedef struct {
    P4Reader *reader;
    const P4Options *options;
    P4Expander expander;
    Text text;
    Map read_once; // the files that said "#pragma once"
    size_t bytes_read;
    int include_depth, include_count;
} Preprocessor;

// An #if that has not reached its #endif.
typedef struct {
    Place place;
    bool is_active, was_taken, has_else;
} Branch;

typedef struct {
    Preprocessor *shared;
    P4Reader *reader;
    P4Lexer lexer;
    bool in_library, in_pragma;
    size_t copied; // how much of the file the flattened text has dealt with
    VEC(Branch) branches;
} OpenFile;

typedef struct {
    const char *name;
    Place place;
    P4Lexemes operands;
    bool is_removed; // from the flattened text
} Directive;

static void read_file(Preprocessor *shared, const Source *source, bool in_library);

static bool is_active(const OpenFile *file) {
    return !file->branches.count || LAST(file->branches).is_active;
}

// Where a part of the file that is not yet copied will be in the flattened text.
static P4Span span_of(const OpenFile *file, size_t start, size_t end) {
    size_t length = file->shared->text.length;
    return file->in_library ? (P4Span){length, length}
                            : (P4Span){length + start - file->copied, length + end - file->copied};
}

static void copy_up_to(OpenFile *file, size_t offset) {
    if (!file->in_library)
        text_append_bytes(&file->shared->text, file->lexer.source->text + file->copied,
                          offset - file->copied);
    file->copied = offset;
}

static void remove_directive(OpenFile *file, Directive *directive) {
    copy_up_to(file, directive->place.offset);
    file->copied = file->lexer.offset;
    directive->is_removed = true;
}

static void emit(OpenFile *file, int symbol, size_t start, size_t end) {
    P4Reader *reader = file->reader;
    Place place = {file->lexer.source, start};
    if (reader->program->tokens.count >= P4_MAX_TOKENS)
        P4_FAIL(reader, place, "the program is longer than the limit of %d tokens", P4_MAX_TOKENS);
    file->in_pragma |= symbol == P4_TOKEN_PRAGMA;
    PUSH(reader->arena, &reader->program->tokens,
         (P4Token){.kind = reader->symbols.at[symbol].kind,
                   .symbol = symbol,
                   .text = reader->symbols.at[symbol].text,
                   .place = place,
                   .span = span_of(file, start, end),
                   .in_library = file->in_library});
}

// Comments do not survive a macro, so a marker in one would be lost without a word. This checks
// from `start` up to `end`, or to the end of the line if that is 0.
static void refuse_markers(const OpenFile *file, size_t start, size_t end, const char *where) {
    P4Lexer lexer = {file->reader, file->lexer.source, start, .is_mid_line = true};
    for (P4Lexeme next = p4_lex(&lexer); end ? next.start < end : !next.starts_line;
         next = p4_lex(&lexer)) {
        const char *text = lexer.source->text, *last = text + next.end;
        const char *open =
            next.is_comment ? memmem(text + next.start, next.end - next.start, "@!", 2) : NULL;
        if (open && memmem(open + 2, last - open - 2, "!@", 2))
            P4_FAIL(file->reader, (Place){lexer.source, open - text},
                    "a marker cannot be inside a macro's %s; put it around the macro's use", where);
    }
}

// Conditionals.

static int macro_operand(OpenFile *file, const Directive *directive) {
    if (!directive->operands.count || !p4_is_word(directive->operands.at[0].kind))
        P4_FAIL(file->reader, directive->place, "expected a macro name after #%s", directive->name);
    return directive->operands.at[0].symbol;
}

// Taking these as undefined would read other code than Tofino's compiler does.
static void refuse_version_macros(const OpenFile *file, const Directive *directive) {
    EACH (operand, directive->operands) {
        const P4Symbol *symbol = &file->reader->symbols.at[operand->symbol];
        if (!symbol->macro && string_starts_with(symbol->text, "__p4c_"))
            P4_FAIL(file->reader, ((Place){file->lexer.source, operand->start}),
                    "p4span cannot know your compiler's '%s'; give its value in the job's "
                    "\"defines\", or with -D",
                    symbol->text);
    }
}

static bool holds(OpenFile *file, const Directive *directive) {
    if (file->reader->is_for_tofino && !file->in_library)
        refuse_version_macros(file, directive);
    if (!strstr(directive->name, "def"))
        return p4_evaluate_condition(&file->shared->expander, directive->operands);
    bool is_defined = file->reader->symbols.at[macro_operand(file, directive)].macro;
    return strstr(directive->name, "ndef") ? !is_defined : is_defined;
}

static void open_branch(OpenFile *file, Directive *directive) {
    bool is_skipped = !is_active(file), is_taken = !is_skipped && holds(file, directive);
    PUSH(file->reader->scratch, &file->branches,
         (Branch){directive->place, .is_active = is_taken, .was_taken = is_skipped || is_taken});
}

static Branch *innermost_branch(OpenFile *file, const Directive *directive) {
    if (!file->branches.count)
        P4_FAIL(file->reader, directive->place, "#%s has no #if before it", directive->name);
    return &LAST(file->branches);
}

static void next_branch(OpenFile *file, Directive *directive) {
    Branch *branch = innermost_branch(file, directive);
    if (branch->has_else)
        P4_FAIL(file->reader, directive->place, "#%s comes after #else", directive->name);
    branch->has_else = string_equal(directive->name, "else");
    branch->is_active = !branch->was_taken && (branch->has_else || holds(file, directive));
    branch->was_taken |= branch->is_active;
}

static void close_branch(OpenFile *file, Directive *directive) {
    innermost_branch(file, directive);
    file->branches.count--;
}

// Includes.

// The operands' text as the file has it.
static const char *operand_text(const OpenFile *file, const Directive *directive) {
    size_t start = directive->operands.count ? directive->operands.at[0].start : file->lexer.offset;
    return string_copy(file->reader->scratch, file->lexer.source->text + start,
                       file->lexer.offset - start);
}

// The name with its opening quote or bracket, and without the closing one.
static const char *included_name(OpenFile *file, const Directive *directive) {
    const char *text = operand_text(file, directive);
    if (*text != '"' && *text != '<') {
        Text joined = {.arena = file->reader->scratch};
        P4Lexemes expanded = p4_expand_all(&file->shared->expander, directive->operands);
        EACH (lexeme, expanded)
            text_append(&joined, p4_lexeme_text(file->reader, *lexeme));
        text = text_string(&joined);
    }
    const char *end =
        *text == '"' || *text == '<' ? strchr(text + 1, *text == '<' ? '>' : '"') : NULL;
    if (!end || end == text + 1)
        P4_FAIL(file->reader, directive->place, "expected \"file\" or <file> after #include");
    return string_copy(file->reader->arena, text, end - text);
}

// The file's path if the folder has it, or NULL.
static const char *look_in(const OpenFile *file, const char *folder, const char *name) {
    const Files *files = file->shared->options->files;
    const char *path = path_join(file->reader->arena, folder, name);
    return files && files_have(file->reader->scratch, files, path) ? path : NULL;
}

static const Source *described_library(Arena *arena, const char *name) {
    EACH (library, p4_libraries)
        if (string_equal(name, library->name))
            return source_create(arena, string_format(arena, "<%s>", name), library->bytes,
                                 library->length);
    return NULL;
}

static _Noreturn void fail_missing(const OpenFile *file, const Directive *directive,
                                   const char *written) {
    Diagnostics *diagnostics = file->reader->diagnostics;
    const Files *files = file->shared->options->files;
    report_error(diagnostics, directive->place, "cannot find '%s'", written + 1);
    report_note(diagnostics, (Place){0}, "only core.p4, v1model.p4 and tna.p4 are built in; %s",
                *written == '"' ? "other files must be beside this one or in an include folder"
                                : "other files in <> must be in an include folder");
    if (files && !files->folder)
        report_note(
            diagnostics, (Place){0},
            "this job cannot read the disk, so give the file's name and text in its \"files\"");
    if (string_starts_with(written + 1, "tofino/"))
        report_note(diagnostics, (Place){0}, "that file belongs to P4-14, and p4span reads P4-16");
    p4_give_up(file->reader);
}

static void include(OpenFile *file, Directive *directive) {
    Preprocessor *shared = file->shared;
    P4Reader *reader = file->reader;
    if (shared->include_depth >= P4_MAX_INCLUDE_DEPTH)
        P4_FAIL(reader, directive->place,
                "includes nest deeper than the limit of %d; does a file include itself?",
                P4_MAX_INCLUDE_DEPTH);
    if (++shared->include_count > P4_MAX_INCLUDES)
        P4_FAIL(reader, directive->place, "more includes than the limit of %d", P4_MAX_INCLUDES);
    const char *written = included_name(file, directive), *name = written + 1;
    if (!reader->is_for_tofino && (string_equal(name, "tna.p4") || string_equal(name, "t2na.p4"))) {
        reader->is_for_tofino = true;
        p4_give_up(reader);
    }
    const char *here = path_folder(reader->scratch, file->lexer.source->name);
    const char *path = *written == '"' ? look_in(file, here, name) : NULL;
    const Source *source = path ? NULL : described_library(reader->arena, name);
    bool in_library = source || file->in_library;
    EACH (folder, shared->options->include_folders)
        path = path ? path : look_in(file, *folder, name);
    if (path)
        source = files_read(reader->arena, shared->options->files, path, directive->place,
                            reader->diagnostics);
    if (!source)
        fail_missing(file, directive, written);
    if (in_library)
        copy_up_to(file, directive->place.offset);
    else
        remove_directive(file, directive);
    if (map_get_name(&shared->read_once, path_simplify(reader->scratch, source->name)) < 0)
        read_file(shared, source, in_library);
}

// The other directives.

static void define(OpenFile *file, Directive *directive) {
    refuse_markers(file, directive->place.offset, 0, "definition");
    p4_define_macro(&file->shared->expander, directive->operands);
}

static void undefine(OpenFile *file, Directive *directive) {
    file->reader->symbols.at[macro_operand(file, directive)].macro = NULL;
}

static void raise_error(OpenFile *file, Directive *directive) {
    P4_FAIL(file->reader, directive->place, "#error %s", operand_text(file, directive));
}

static void warn(OpenFile *file, Directive *directive) {
    report_warning(file->reader->diagnostics, directive->place, "#warning %s",
                   operand_text(file, directive));
}

static void pragma(OpenFile *file, Directive *directive) {
    Arena *scratch = file->reader->scratch;
    if (!string_equal(operand_text(file, directive), "once"))
        return;
    map_intern_name(scratch, &file->shared->read_once,
                    path_simplify(scratch, file->lexer.source->name), 0);
    remove_directive(file, directive);
}

typedef struct {
    const char *name;
    void (*follow)(OpenFile *, Directive *);
    bool is_conditional; // followed even in a branch that is left out
} DirectiveRule;

static const DirectiveRule *find_rule(const char *name) {
    static const DirectiveRule rules[] = {
        {"if", open_branch, true},      {"ifdef", open_branch, true},
        {"ifndef", open_branch, true},  {"elif", next_branch, true},
        {"elifdef", next_branch, true}, {"elifndef", next_branch, true},
        {"else", next_branch, true},    {"endif", close_branch, true},
        {"include", include, false},    {"define", define, false},
        {"undef", undefine, false},     {"error", raise_error, false},
        {"warning", warn, false},       {"pragma", pragma, false}};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (string_equal(rules[i].name, name))
            return &rules[i];
    return NULL;
}

static const DirectiveRule *read_rule(OpenFile *file, P4Lexeme hash) {
    P4Lexer ahead = file->lexer;
    P4Lexeme name = p4_lex_code(&ahead);
    if (hash.kind != P4_TOKEN_HASH || name.starts_line)
        return NULL;
    const DirectiveRule *rule = find_rule(p4_lexeme_text(file->reader, name));
    if (rule)
        file->lexer = ahead;
    return rule;
}

// p4c ignores a line that starts with '#' and is no directive, unless it opens a comment or is
// spliced. Such a line becomes a comment.
static void skip_banner(OpenFile *file, Directive *banner) {
    p4_skip_line(&file->lexer);
    const char *line = file->lexer.source->text + banner->place.offset;
    size_t length = file->lexer.offset - banner->place.offset;
    if (file->in_library || !(memmem(line, length, "/*", 2) || memchr(line, '\n', length)))
        return;
    copy_up_to(file, banner->place.offset);
    text_append(&file->shared->text, "// ");
    banner->is_removed = true;
}

static void read_directive(OpenFile *file, P4Lexeme hash) {
    Directive directive = {.place = {file->lexer.source, hash.start}};
    const DirectiveRule *rule = read_rule(file, hash);
    if (rule) {
        directive.name = rule->name;
        directive.operands = p4_lex_line(&file->lexer);
        file->shared->expander.place = directive.place;
        if (rule->is_conditional || is_active(file))
            rule->follow(file, &directive);
    } else {
        skip_banner(file, &directive);
    }
    if (!directive.is_removed && !file->in_library)
        PUSH(file->reader->arena, &file->reader->program->directives,
             span_of(file, hash.start, file->lexer.offset));
}

// Files.

static void read_code(OpenFile *file, P4Lexeme lexeme) {
    P4Program *program = file->reader->program;
    if (lexeme.is_comment) {
        if (!file->in_library)
            PUSH(file->reader->arena, &program->comments,
                 (P4Comment){{file->lexer.source, lexeme.start},
                             span_of(file, lexeme.start, lexeme.end),
                             (int)program->tokens.count});
    } else if (file->reader->symbols.at[lexeme.symbol].macro) {
        P4Lexemes expanded = p4_expand_use(&file->shared->expander, &file->lexer, lexeme);
        if (file->lexer.offset > lexeme.end)
            refuse_markers(file, lexeme.end, file->lexer.offset, "arguments");
        EACH (part, expanded)
            emit(file, part->symbol, lexeme.start, file->lexer.offset);
    } else {
        if (lexeme.kind == P4_TOKEN_STRAY)
            p4_continue_string(&file->lexer, &lexeme);
        emit(file, lexeme.symbol, lexeme.start, lexeme.end);
    }
}

// Keeps the file's last line from running on into the text that follows it.
static void end_text(Text *text) {
    size_t end = text->length;
    if (end && text->bytes[end - 1] != '\n')
        text_append(text, "\n");
    else if (end)
        end--;
    while (end && (text->bytes[end - 1] == ' ' || text->bytes[end - 1] == '\t'))
        end--;
    if (end && text->bytes[end - 1] == '\\')
        text_append(text, "\n");
}

static void read_file(Preprocessor *shared, const Source *source, bool in_library) {
    P4Reader *reader = shared->reader;
    OpenFile file = {
        shared, reader, {.reader = reader, .source = source}, .in_library = in_library};
    shared->bytes_read += source->length;
    if (shared->bytes_read > P4_MAX_TEXT_BYTES)
        P4_FAIL(reader, (Place){source, WHOLE_FILE},
                "the program is larger than the limit of %d MiB", P4_MAX_TEXT_BYTES >> 20);
    shared->include_depth++;
    for (;;) {
        size_t previous_end = file.lexer.offset;
        P4Lexeme lexeme = p4_lex(&file.lexer);
        if (file.in_pragma && lexeme.starts_line) {
            emit(&file, P4_TOKEN_PRAGMA_END, previous_end, previous_end);
            file.in_pragma = false;
        }
        if (lexeme.kind == P4_TOKEN_END && !lexeme.is_comment)
            break;
        if (lexeme.starts_line && (lexeme.kind == P4_TOKEN_HASH || lexeme.kind == P4_TOKEN_PASTE))
            read_directive(&file, lexeme);
        else if (is_active(&file))
            read_code(&file, lexeme);
    }
    if (file.branches.count)
        P4_FAIL(reader, LAST(file.branches).place, "this conditional has no #endif");
    shared->include_depth--;
    copy_up_to(&file, source->length);
    if (!in_library)
        end_text(&shared->text);
}

static const Source *defines_as_source(P4Reader *reader, const Strings *defines) {
    Text text = {.arena = reader->scratch};
    EACH (entry, *defines) {
        const char *definition = *entry;
        size_t name_length = strcspn(definition, "="), length = strlen(definition);
        if (!name_length || strpbrk(definition, "\r\n") || definition[length - 1] == '\\')
            P4_FAIL(reader, (Place){0}, "the define '%s' is not NAME or NAME=VALUE on one line",
                    definition);
        text_printf(&text, "#define %.*s %s\n", (int)name_length, definition,
                    name_length < length ? definition + name_length + 1 : "1");
    }
    return source_create(reader->arena, "<defines>", text_string(&text), text.length);
}

void p4_preprocess(P4Reader *reader, const Source *source, const P4Options *options) {
    Preprocessor shared = {reader, options, {.reader = reader}, .text = {.arena = reader->arena}};
    P4Program *program = reader->program;
    // Room for a typical program's tokens saves copying them as they grow.
    program->tokens.capacity = MIN(source->length / 3, P4_MAX_TOKENS) + 2048;
    program->tokens.at = NEW_ARRAY(reader->arena, P4Token, program->tokens.capacity);
    const char *predefined = reader->is_for_tofino ? TOFINO_MACROS : BMV2_MACROS;
    read_file(&shared, source_create(reader->arena, "<target>", predefined, strlen(predefined)),
              true);
    read_file(&shared, defines_as_source(reader, &options->defines), false);
    read_file(&shared, source, false);
    program->text = text_string(&shared.text);
    program->length = shared.text.length;
    PUSH(reader->arena, &program->tokens,
         (P4Token){.text = "",
                   .place = {source, source->length},
                   .span = {program->length, program->length}});
}
