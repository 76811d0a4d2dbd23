#include "tests/equivalence/random_program.h"

#include "base/code.h"

extern const char random_types[], random_v1model[], random_tna[];

enum { MAX_NESTING = 3, MOST_SEGMENTS = 6 };

// How an architecture spells what the programs use.
typedef struct {
    const char *frame;
    const char *parameter, *argument; // what a sub-control needs to drop a packet
    const char *drop, *is_dropped;
    const char *port, *length; // values that differ by hop
    bool marks_egress;
} Dialect;

static const Dialect DIALECTS[] = {
    [ARCHITECTURE_V1MODEL] = {random_v1model, "inout standard_metadata_t std", "std",
                              "mark_to_drop(std);", "std.egress_spec == 511",
                              "std.ingress_port[7:0]", "std.packet_length[7:0]", true},
    [ARCHITECTURE_TNA] = {random_tna, "inout ingress_intrinsic_metadata_for_deparser_t fate",
                          "fate", "fate.drop_ctl = 1;", "fate.drop_ctl == 1", "meta.port",
                          "hdr.ethernet.src[7:0]", false},
};

// The control that is being written.
typedef struct {
    Code locals, body;
    Strings variables; // its own, of eight bits, that are in scope
    const char *shared_register;
    bool in_egress, is_sub_control;
    bool has_metadata; // a sub-control may get only one field of it
} Control;

typedef struct {
    Arena *arena;
    Random *random;
    const Dialect *dialect;
    bool is_tna;
    Code sub_controls;
    Text entries;
    Control control;
    int names, segments, nesting;
    bool is_marked;
    int mixing; // the percentage of accesses that cross between marked and unmarked variables
} Writer;

static bool chance(Writer *writer, int percent) {
    return random_below(writer->random, 100) < percent;
}

#define PICK(writer, ...)                                                                          \
    pick(writer, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static const char *pick(Writer *writer, const char *const *choices, size_t count) {
    return choices[random_below(writer->random, (int)count)];
}

static const char *new_name(Writer *writer, const char *prefix) {
    return string_format(writer->arena, "%s%d", prefix, writer->names++);
}

static const char *variable(Writer *writer, bool of_segments) {
    const Control *control = &writer->control;
    if (control->variables.count && chance(writer, of_segments ? 25 : writer->mixing))
        return pick(writer, control->variables.at, control->variables.count);
    if (!control->has_metadata || chance(writer, 45))
        return of_segments ? PICK(writer, "hdr.data.a", "hdr.data.b", "hdr.data.c", "hdr.data.d")
                           : PICK(writer, "hdr.data.ttl", "hdr.data.hops");
    return of_segments ? PICK(writer, "meta.m0", "meta.m1", "meta.m2")
                       : PICK(writer, "meta.u0", "meta.u1");
}

// Unmarked code may set a segment's metadata before any segment runs without tying one.
static const char *target(Writer *writer) {
    if (!writer->is_marked && !writer->segments && writer->control.has_metadata &&
        chance(writer, 30))
        return PICK(writer, "meta.m0", "meta.m1");
    return variable(writer, writer->is_marked != chance(writer, writer->mixing));
}

static const char *operand(Writer *writer, bool sees_results) {
    int kind = random_below(writer->random, 20);
    if (kind == 0 && (writer->control.has_metadata || !writer->is_tna))
        return writer->control.in_egress ? "std.egress_port[7:0]" : writer->dialect->port;
    if (kind == 1)
        return writer->dialect->length;
    if (kind < 5)
        return writer->control.has_metadata ? PICK(writer, "hdr.data.e", "meta.parsed")
                                            : "hdr.data.e";
    if (kind < 7 && sees_results && writer->control.has_metadata)
        return PICK(writer, "meta.wide[64:57]", "((bit<12>)meta.offset)[11:4]");
    return variable(writer, chance(writer, sees_results ? 70 : writer->mixing));
}

static const char *expression(Writer *writer) {
    const char *left = operand(writer, writer->is_marked);
    const char *op = PICK(writer, "+", "-", "^");
    const char *right = chance(writer, 50)
                            ? operand(writer, writer->is_marked)
                            : string_format(writer->arena, "%d", random_below(writer->random, 256));
    return string_format(writer->arena, "%s %s %s", left, op, right);
}

static const char *condition(Writer *writer, bool sees_results) {
    if (chance(writer, 10))
        return "hdr.tag.isValid()";
    if (sees_results && writer->control.has_metadata && chance(writer, 20))
        return PICK(writer, "meta.flag", "meta.colour == Colour.blue", "meta.offset < 0");
    const char *value = operand(writer, sees_results);
    int bit = 1 << random_below(writer->random, 3);
    return chance(writer, 70) ? string_format(writer->arena, "(%s & %d) == 0", value, bit)
                              : string_format(writer->arena, "%s > 100", value);
}

static void write_statements(Writer *writer, int count);

static void write_assignment(Writer *writer) {
    const char *value = expression(writer);
    code_line(&writer->control.body, "%s = %s;", target(writer), value);
}

static void write_typed_assignment(Writer *writer) {
    Code *body = &writer->control.body;
    if (!writer->control.has_metadata) {
        write_assignment(writer);
        return;
    }
    const char *value = expression(writer), *test = condition(writer, true);
    int kind = random_below(writer->random, 4);
    if (kind == 0)
        code_line(body, "meta.wide = (%s) ++ meta.wide[64:8];", value);
    else if (kind == 1)
        code_line(body, "meta.offset = (int<12>)((%s) ++ 4w5);", value);
    else if (kind == 2)
        code_line(body, "meta.flag = %s;", test);
    else
        code_line(body, "if (%s) meta.colour = Colour.blue;", test);
}

static void write_declaration(Writer *writer) {
    const char *name = new_name(writer, "local");
    code_line(&writer->control.body, "bit<8> %s = %s;", name, expression(writer));
    PUSH(writer->arena, &writer->control.variables, name);
}

static void write_hash(Writer *writer) {
    Control *control = &writer->control;
    const char *data = expression(writer), *result = target(writer);
    if (!writer->is_tna) {
        code_line(&control->body, "hash(%s, HashAlgorithm.crc16, 8w0, {%s}, 9w256);", result, data);
        return;
    }
    const char *name = new_name(writer, "hash");
    code_line(&control->locals, "Hash<bit<8>>(HashAlgorithm_t.CRC16) %s;", name);
    code_line(&control->body, "%s = %s.get({%s});", result, name, data);
}

static void write_block(Writer *writer, void (*write)(Writer *, int)) {
    size_t variables = writer->control.variables.count;
    writer->nesting++;
    write(writer, 1 + random_below(writer->random, 2));
    writer->nesting--;
    writer->control.variables.count = variables;
}

static void write_branches(Writer *writer, const char *test, void (*write)(Writer *, int)) {
    code_line(&writer->control.body, "if (%s) {", test);
    write_block(writer, write);
    if (chance(writer, 40)) {
        code_line(&writer->control.body, "} else {");
        write_block(writer, write);
    }
    code_line(&writer->control.body, "}");
}

static void write_if(Writer *writer) {
    write_branches(writer, condition(writer, writer->is_marked), write_statements);
}

// Declares a table whose actions are NAME_set and NAME_other, and returns NAME.
static const char *declare_table(Writer *writer) {
    Code *locals = &writer->control.locals;
    const char *name = new_name(writer, "table");
    Strings variables = writer->control.variables;
    writer->control.variables.count = 0;
    code_line(locals, "action %s_set(bit<8> v) { %s = v; }", name, target(writer));
    const char *value = expression(writer);
    if (writer->is_marked && chance(writer, 25))
        code_line(locals, "action %s_other() { %s %s}", name, writer->dialect->drop,
                  PICK(writer, "", "exit; "));
    else
        code_line(locals, "action %s_other() { %s = %s; }", name, target(writer), value);
    code_line(locals,
              "table %s { key = { %s: ternary @name(\"k\"); } actions = { %s_set; %s_other; } }",
              name, operand(writer, writer->is_marked), name, name);
    writer->control.variables = variables;
    text_printf(&writer->entries, "table_add %s %s_set 1&&&1 => %d 1\n", name, name,
                random_below(writer->random, 256));
    text_printf(&writer->entries, "table_add %s %s_other 2&&&6 => 2\n", name, name);
    return name;
}

static void write_table(Writer *writer) {
    Code *body = &writer->control.body;
    const char *name = declare_table(writer);
    if (writer->nesting == MAX_NESTING || chance(writer, 60)) {
        code_line(body, "%s.apply();", name);
    } else if (chance(writer, 50)) {
        write_branches(writer, string_format(writer->arena, "%s.apply().hit", name),
                       write_statements);
    } else {
        code_line(body, "switch (%s.apply().action_run) {", name);
        code_line(body, "%s_set: {", name);
        write_block(writer, write_statements);
        code_line(body, "}");
        code_line(body, "}");
    }
}

static void write_jump(Writer *writer) {
    const Control *control = &writer->control;
    const char *test = condition(writer, writer->is_marked);
    bool can_exit = !(control->in_egress || writer->is_tna) || !control->is_sub_control;
    bool drops = chance(writer, 50);
    code_line(&writer->control.body, "if (%s && (hdr.data.e & 48) == 0) { %s %s }", test,
              drops ? writer->dialect->drop : "",
              drops ? PICK(writer, "", "exit;")
                    : PICK(writer, "return;", can_exit ? "exit;" : "return;"));
}

static void write_register(Writer *writer) {
    Control *control = &writer->control;
    if (!control->shared_register || chance(writer, 70)) {
        control->shared_register = new_name(writer, "cells");
        code_line(&control->locals, "%s(4) %s;",
                  writer->is_tna ? "Register<bit<8>, bit<8>>" : "register<bit<8>>",
                  control->shared_register);
    }
    const char *cells = control->shared_register, *value = target(writer);
    if (!writer->is_tna) {
        code_line(&control->body, "%s.read(%s, (bit<32>)hdr.data.e & 3);", cells, value);
        code_line(&control->body, "%s.write((bit<32>)hdr.data.e & 3, %s + 1);", cells, value);
        return;
    }
    const char *name = new_name(writer, "add");
    code_line(&control->locals, "RegisterAction<bit<8>, bit<8>, bit<8>>(%s) %s = {", cells, name);
    code_line(&control->locals,
              "void apply(inout bit<8> cell, out bit<8> old) { old = cell; cell = cell + %s; }",
              PICK(writer, "1", "hdr.data.a", "hdr.data.ttl"));
    code_line(&control->locals, "};");
    code_line(&control->body, "%s = %s.execute(hdr.data.e & 3);", value, name);
}

static void write_tag_change(Writer *writer) {
    code_line(&writer->control.body, "%s",
              PICK(writer, "if (hdr.tag.isValid()) { hdr.tag.setInvalid(); hdr.data.kind = 1; }",
                   "if (!hdr.tag.isValid()) { hdr.tag.setValid(); hdr.tag.mark = 7; hdr.data.kind "
                   "= 0; }"));
}

static Control start_control(Writer *writer, bool in_egress, bool has_metadata) {
    Control control = {.locals = code_start(writer->arena),
                       .body = code_start(writer->arena),
                       .in_egress = in_egress,
                       .has_metadata = has_metadata};
    if (chance(writer, 40)) {
        const char *name = new_name(writer, "own");
        code_line(&control.locals, "bit<8> %s = 3;", name);
        PUSH(writer->arena, &control.variables, name);
    }
    return control;
}

static void write_sub_control(Writer *writer) {
    const char *name = new_name(writer, "Sub");
    bool has_metadata = writer->control.has_metadata && chance(writer, 50);
    const char *argument = has_metadata                   ? "meta"
                           : writer->control.has_metadata ? PICK(writer, "meta.m0", "meta.m1")
                                                          : "value";
    Control caller = writer->control;
    writer->control = start_control(writer, caller.in_egress, has_metadata);
    writer->control.is_sub_control = true;
    if (!has_metadata)
        PUSH(writer->arena, &writer->control.variables, "value");
    write_block(writer, write_statements);
    Code *out = &writer->sub_controls;
    code_line(out, "control %s(inout headers_t hdr, inout %s, %s) {", name,
              has_metadata ? "metadata_t meta" : "bit<8> value", writer->dialect->parameter);
    code_block(out, code_string(&writer->control.locals));
    code_line(out, "apply %s", in_braces(writer->arena, code_string(&writer->control.body)));
    code_line(out, "}");
    writer->control = caller;
    code_line(&writer->control.body, "%s.apply(hdr, %s, %s);", name, argument,
              writer->dialect->argument);
}

static void write_region(Writer *writer) {
    bool is_new = !writer->segments || (writer->segments < MOST_SEGMENTS && chance(writer, 85));
    writer->segments += is_new;
    code_line(&writer->control.body, "// @!slice, %d!@%s", writer->segments - 1,
              is_new ? " @!stage, 1!@" : "");
    writer->is_marked = true;
    write_statements(writer, 1 + random_below(writer->random, 3));
    writer->is_marked = false;
    code_line(&writer->control.body, "// @!end, %d!@", writer->segments - 1);
}

static void write_choice_of_regions(Writer *writer);

static void write_regions(Writer *writer, int count) {
    while (count--)
        (writer->nesting < MAX_NESTING && chance(writer, 15) ? write_choice_of_regions
                                                             : write_region)(writer);
}

static void write_choice_of_regions(Writer *writer) {
    write_branches(writer, condition(writer, true), write_regions);
}

// How often each kind of statement comes up.
static const struct {
    void (*write)(Writer *);
    int unmarked, marked;
    bool nests;
} KINDS[] = {
    {write_assignment, 40, 80, false}, {write_typed_assignment, 0, 24, false},
    {write_declaration, 6, 12, false}, {write_hash, 2, 4, false},
    {write_table, 12, 24, false},      {write_jump, 3, 12, false},
    {write_register, 1, 4, false},     {write_tag_change, 1, 1, false},
    {write_if, 20, 16, true},          {write_sub_control, 10, 4, true},
    {write_region, 60, 0, false},      {write_choice_of_regions, 14, 0, true},
};

static void write_statements(Writer *writer, int count) {
    while (count) {
        size_t kind = (size_t)random_below(writer->random, COUNT_OF(KINDS));
        if (!chance(writer, writer->is_marked ? KINDS[kind].marked : KINDS[kind].unmarked) ||
            (KINDS[kind].nests && writer->nesting >= MAX_NESTING))
            continue;
        KINDS[kind].write(writer);
        count--;
    }
}

// Puts the segments' metadata where hosts see it.
static void write_last_region(Writer *writer) {
    Code *body = &writer->control.body;
    code_line(body, "// @!slice, %d!@ @!stage, 1!@", writer->segments++);
    code_line(body, "hdr.data.d = hdr.data.d + meta.m0 + (meta.m1 << 1) + (meta.m2 << 2);");
    code_line(body, "// @!end!@");
}

RandomProgram random_program(Arena *arena, Random *random, ArchitectureKind architecture) {
    Writer writer = {.arena = arena,
                     .random = random,
                     .dialect = &DIALECTS[architecture],
                     .is_tna = architecture == ARCHITECTURE_TNA,
                     .sub_controls = code_start(arena),
                     .entries.arena = arena};
    writer.mixing = chance(&writer, 60) ? 0 : 8;
    bool uses_egress = chance(&writer, 40) && writer.dialect->marks_egress,
         parses_again = chance(&writer, 40), tests_drop = chance(&writer, 10);
    writer.control = start_control(&writer, false, true);
    write_statements(&writer, 3 + random_below(random, 5));
    if (!uses_egress)
        write_last_region(&writer);
    Control ingress = writer.control;
    writer.control = start_control(&writer, true, true);
    if (uses_egress) {
        write_statements(&writer, 1 + random_below(random, 3));
        write_last_region(&writer);
    }
    const Blank blanks[] = {
        {"types", random_types},
        {"egress_parser", parses_again ? "packet.extract(hdr.ethernet);" : ""},
        {"plain_egress",
         parses_again && chance(&writer, 30) ? "hdr.ethernet.src = hdr.ethernet.src + 1;" : ""},
        {"parsed", PICK(&writer, "e", "e", "ttl", "a")},
        {"sub_controls", code_string(&writer.sub_controls)},
        {"ingress_locals", code_string(&ingress.locals)},
        {"ingress", code_string(&ingress.body)},
        {"drop_test", tests_drop ? string_format(arena, "if (%s) { hdr.ethernet.src = 1; }",
                                                 writer.dialect->is_dropped)
                                 : ""},
        {"egress_locals", code_string(&writer.control.locals)},
        {"egress", code_string(&writer.control.body)},
    };
    return (RandomProgram){template_fill(arena, writer.dialect->frame, blanks),
                           text_string(&writer.entries)};
}
