#include "codegen/entries.h"

#include "p4lib/control_plane/names.h"

bool entries_list_targets(Arena *arena, SwitchProgram *generated, Map *targets,
                          Diagnostics *diagnostics) {
    Arena *scratch = arena_child(arena);
    Diagnostics *own = diagnostics_create(scratch);
    const Source *source =
        source_create(scratch, generated->name, generated->text, strlen(generated->text));
    P4Options options = {.files = NEW(scratch, Files)};
    const P4Program *program = p4_read(scratch, source, &options, own);
    P4Objects objects = {0};
    bool is_valid = program && p4_list_objects(scratch, program, &objects, own);
    if (!is_valid)
        report_fault(diagnostics, "p4span generated a program that is not valid: %s: %s",
                     own->error->message,
                     own->error->place.source ? place_line(scratch, own->error->place) : "");
    EACH (object, objects) {
        const char *name = (*object)->name;
        if ((*object)->kind != P4_OBJECT_ACTION)
            map_intern_name(arena, targets, name, 0);
        if ((*object)->kind == P4_OBJECT_REGISTER)
            PUSH(arena, &generated->registers, string_copy(arena, name, strlen(name)));
    }
    arena_destroy(scratch);
    return is_valid;
}

const char *entries_kept(Arena *arena, const P4Commands *commands, const Map *targets) {
    Text out = {.arena = arena};
    EACH (command, *commands) {
        if (!command->target || map_get_name(targets, command->target_name) >= 0) {
            text_append(&out, command->text);
            text_append(&out, "\n");
        }
    }
    return text_string(&out);
}

static void add_ports(Text *out, const char *command, const Ints *fabric_ports, int cpu_port) {
    EACH (port, *fabric_ports)
        text_printf(out, "%s_fabric %d =>\n", command, *port);
    if (cpu_port != NO_CPU_PORT)
        text_printf(out, "%s_cpu %d =>\n", command, cpu_port);
}

// A port's ingress entry lets its packets in, so all the egress entries come before those.
const char *entries_for_ports(Arena *arena, const Ints *fabric_ports, int cpu_port) {
    Text out = {.arena = arena};
    add_ports(&out, "table_add p4span_egress_ports p4span_to", fabric_ports, cpu_port);
    add_ports(&out, "table_add p4span_ingress_ports p4span_from", fabric_ports, cpu_port);
    text_append(&out, "table_set_default p4span_ingress_ports p4span_from_host\n");
    return text_string(&out);
}
