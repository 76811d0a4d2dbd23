#include "verify/bmv2/steering.h"

#include "p4lib/control_plane/names.h"
#include "verify/statements.h"

// Leaves in `*context` the parameter that the statement makes the egress port.
static bool find_port_parameter(void *context, const P4Stmt *statement) {
    if (statement->kind != P4_STMT_ASSIGN)
        return true;
    const P4Expr *target = statement->assign.target, *value = statement->assign.value;
    while (value->kind == P4_EXPR_CAST)
        value = value->operands.at[0];
    if (target->kind == P4_EXPR_MEMBER && string_equal(target->name, "egress_spec") &&
        value->kind == P4_EXPR_NAME && value->decl->kind == P4_DECL_PARAMETER &&
        value->decl->direction == P4_DIRECTIONLESS)
        *(const P4Decl **)context = value->decl;
    return true;
}

static bool can_steer(const P4Program *program, const bool *marked, const P4Object *table) {
    if (table->kind != P4_OBJECT_TABLE || table->profile || table->decl->table->default_is_const)
        return false;
    for (size_t token = 0; token < program->tokens.count; token++)
        if (program->tokens.at[token].refers == table->decl && marked[token])
            return false;
    return true;
}

static void add_command(Text *commands, const P4Object *table, int port) {
    EACH (action, table->actions) {
        const P4Decl *port_parameter = NULL;
        visit_statement((*action)->decl->body, find_port_parameter, &port_parameter);
        if (!port_parameter)
            continue;
        text_printf(commands, "table_set_default %s %s", table->name, (*action)->name);
        EACH (parameter, (*action)->decl->parameters)
            if ((*parameter)->direction == P4_DIRECTIONLESS)
                text_printf(commands, " %d", *parameter == port_parameter ? port : 0);
        text_append(commands, "\n");
        return;
    }
}

const char *steering_commands(Arena *arena, const P4Program *program, const bool *marked,
                              int port) {
    P4Objects objects = {0};
    Text commands = {.arena = arena};
    if (!p4_list_objects(arena, program, &objects, diagnostics_create(arena)))
        return NULL;
    EACH (object, objects)
        if (can_steer(program, marked, *object))
            add_command(&commands, *object, port);
    return commands.length ? text_string(&commands) : NULL;
}
