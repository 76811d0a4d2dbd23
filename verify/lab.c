#include "verify/lab.h"

#include "verify/setups.h"

static RealProgram real_program(Arena *arena, const Outline *outline, Bits skipped) {
    return (RealProgram){outline->name, outline_text_without(arena, outline, skipped)};
}

// Those that any comparison needs. Switches of one kind have the same.
static bool prepare_real_programs(Lab *lab) {
    Arena *arena = lab->episode;
    RealPrograms programs = {0};
    int kinds = 0;
    EACH (at, lab->setups) {
        const Setup *setup = *at;
        if (setup->kind < kinds)
            continue;
        kinds++;
        const Outline *original = setup->images[REFERENCE]->outline;
        PUSH(arena, &programs, real_program(arena, setup->images[BUNDLE]->outline, 0));
        PUSH(arena, &programs, real_program(arena, original, lab->all_segments));
        if (setup->is_ingress)
            PUSH(arena, &programs, real_program(arena, original, lab_waived(lab, setup->node)));
    }
    return lab->emulator->prepare(lab->emulator, &programs);
}

bool lab_open(Lab *lab) {
    const NetworkUnderTest *network = lab->network;
    lab->routes = routes_create(lab->arena, network->topology, network->traffic);
    lab->wiring = wiring_create(lab->arena, network->topology);
    lab->all_segments = bits_below((int)network->segments->count);
    lab_reset(lab);
    return setups_read(lab) && (!lab->emulator || prepare_real_programs(lab));
}

void lab_reset(Lab *lab) {
    arena_destroy(lab->episode);
    lab->episode = arena_child(lab->arena);
    memset(&lab->devices, 0, sizeof lab->devices);
    lab->device_index = (Map){0};
    lab->has_loss = false;
    memset(lab->state_holder, -1, sizeof lab->state_holder);
}

// Real switches can be steered only by an entry.
static bool add_steering(Lab *lab, const Outline *outline, int port, P4Commands *commands) {
    Arena *arena = lab->episode;
    const char *text =
        lab->emulator->steering_commands(arena, outline->program, outline->marked, port);
    return !text || p4_read_commands(arena, outline->program,
                                     source_create(arena, "steering", text, strlen(text)), commands,
                                     lab->diagnostics);
}

static bool start_device(Lab *lab, const Stop *stop, Device *device) {
    Arena *arena = lab->episode;
    const Image *image = lab->setup_of[stop->node]->images[stop->side];
    device->interpreted = p4_switch_copy(arena, stop->is_unloaded ? image->blank : image->loaded);
    if (!lab->emulator)
        return true;
    P4Commands *steering = NEW(arena, P4Commands), commands = {0};
    if (stop->steered_port != UNSTEERED &&
        !(add_steering(lab, image->outline, stop->steered_port, steering) &&
          p4_switch_load(device->interpreted, steering, lab->diagnostics)))
        return false;
    if (!stop->is_unloaded) {
        EACH (command, image->common->commands)
            PUSH(arena, &commands, *command);
        EACH (command, image->commands)
            PUSH(arena, &commands, *command);
    }
    EACH (command, *steering)
        PUSH(arena, &commands, *command);
    RealSetup setup = {real_program(arena, image->outline, stop->skipped), &commands,
                       stop->side == REFERENCE};
    device->real = lab->emulator->acquire(lab->emulator, arena, &setup);
    return device->real;
}

bool lab_device(Lab *lab, const Stop *stop, Device *device) {
    Bits key[] = {stop->node, stop->side, stop->is_unloaded, stop->skipped, stop->steered_port};
    // The interpreter takes the last two anew with each packet.
    size_t key_size = lab->emulator ? sizeof key : sizeof key - 2 * sizeof *key;
    int next = (int)lab->devices.count;
    int index = map_intern(lab->episode, &lab->device_index, key, key_size, next);
    if (index == next) {
        PUSH(lab->episode, &lab->devices, (Device){0});
        if (!start_device(lab, stop, &LAST(lab->devices)))
            return false;
    }
    *device = lab->devices.at[index];
    return true;
}

const bool *lab_tokens_of(Lab *lab, const Outline *outline, Bits segments) {
    Bits key[] = {(uintptr_t)outline, segments};
    int next = (int)lab->choices.count;
    int index = map_intern(lab->arena, &lab->choice_index, key, sizeof key, next);
    if (index == next)
        PUSH(lab->arena, &lab->choices, outline_tokens_of(lab->arena, outline, segments));
    return lab->choices.at[index];
}

bool lab_fail(Lab *lab, Verdict verdict, const char *format, ...) {
    Text text = {.arena = lab->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    lab->result.verdict = verdict;
    lab->result.failure = text_string(&text);
    return false;
}

const char *lab_name(const Lab *lab, int node) {
    return lab->network->topology->nodes.at[node].id;
}

const char *lab_path_name(const Lab *lab, const Ints *nodes) {
    Text text = {.arena = lab->arena};
    EACH (node, *nodes)
        text_printf(&text, "%s%s", node > nodes->at ? " > " : "", lab_name(lab, *node));
    return text_string(&text);
}

int lab_host_port(const Lab *lab, int node, int wanted) {
    const Ints *fabric_ports = wiring_fabric_ports(lab->wiring, node);
    while (wanted == lab->network->cpu_port || ints_contain(fabric_ports, wanted))
        wanted++;
    return wanted;
}

Bits lab_finished(const Lab *lab, int node, Bits before) {
    Bits held = lab->setup_of[node]->images[BUNDLE]->outline->held;
    return segments_run(lab->network->segments, held | lab->empty_segments, before);
}
