#include "codegen/entries.h"

static bool is_kept(const P4Command *command, const bool *is_removed) {
    return !command->target || !is_removed[command->target->name_token];
}

const char *entries_kept(Arena *arena, const P4Commands *commands, const bool *is_removed) {
    Text out = {.arena = arena};
    EACH (command, *commands) {
        if (is_kept(command, is_removed)) {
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
