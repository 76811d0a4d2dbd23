// The interpreter's interface, apart from exploring.
#include "p4lib/interpret/lower/lower.h"
#include "p4lib/interpret/machine.h"

P4Switch *p4_switch_copy(Arena *arena, const P4Switch *original) {
    P4Switch *device = NEW(arena, P4Switch);
    *device = (P4Switch){arena, original->code, .settings = original->settings};
    return device;
}

P4Switch *p4_switch_create(Arena *arena, const P4Program *program, Diagnostics *diagnostics) {
    P4Switch device = {arena, .code = lower_program(arena, program, diagnostics)};
    return device.code && p4_switch_load(&device, &(P4Commands){0}, diagnostics)
               ? p4_switch_copy(arena, &device)
               : NULL;
}

bool p4_switch_load(P4Switch *device, const P4Commands *commands, Diagnostics *diagnostics) {
    const Settings *settings =
        settings_build(device->arena, device->code, device->settings, commands, diagnostics);
    if (settings)
        *device = (P4Switch){device->arena, device->code, .settings = settings};
    return settings;
}

static void make_memory(P4Switch *device) {
    const Code *code = device->code;
    int key_words = 0;
    EACH (object, code->objects)
        key_words = MAX(key_words, (*object)->table ? (*object)->table->key_words : 0);
    device->memory = arena_copy(device->arena, code->image.at, code->image.count * sizeof(Word));
    device->key = NEW_ARRAY(device->arena, Word, key_words);
    device->cells = NEW_ARRAY(device->arena, Cells, code->objects.count);
}

bool switch_process(Arena *arena, P4Switch *device, P4Packet packet, const P4Run *run, Trace *trace,
                    P4Packets *out, Diagnostics *diagnostics) {
    if (!device->memory)
        make_memory(device);
    device->saved.count = 0;
    Machine machine = {arena, diagnostics, device, device->code,
                       run,   out,         trace,  .memory = device->memory};
    device->code->architecture->process(&machine, packet);
    return !machine.has_failed;
}

bool p4_switch_process(Arena *arena, P4Switch *device, P4Packet packet, const P4Run *run,
                       P4Packets *out, Diagnostics *diagnostics) {
    return switch_process(arena, device, packet, run, NULL, out, diagnostics);
}

// Events that differ only in the call that led to them are listed once.
static void list_once(Arena *arena, P4Events *events, Map *seen, P4Event event) {
    const void *what = event.decl ? (const void *)event.decl : event.statement;
    intptr_t key[] = {(intptr_t)what, (intptr_t)event.name, (intptr_t)event.command, event.arm};
    int index = map_intern(arena, seen, key, sizeof key, (int)events->count);
    if (index == (int)events->count)
        PUSH(arena, events, event);
    else if (events->at)
        events->at[index].is_marked |= event.is_marked;
}

P4Events p4_switch_coverable(Arena *arena, const P4Switch *device, const P4Run *run) {
    P4Events events = {0};
    Map seen = {0};
    EACH (step, device->code->instructions) {
        if (step->opcode == OP_EVENT && step->event->kind != P4_EVENT_STEP)
            list_once(arena, &events, &seen, vm_locate(run, step->site, *step->event));
        if (step->opcode != OP_LOOKUP || step->object->decl->kind != P4_DECL_TABLE)
            continue;
        const Contents *contents = &device->settings->contents[step->object->index];
        for (int entry = -1; entry < (int)contents->entries.count; entry++)
            list_once(arena, &events, &seen,
                      vm_locate(run, step->site, vm_lookup_event(step->object, contents, entry)));
    }
    return events;
}
