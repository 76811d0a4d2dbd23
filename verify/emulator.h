// Real software switches, whose packets count in place of the interpreter's.
#pragma once

#include "p4lib/interpreter.h"

typedef struct RealSwitch RealSwitch;

typedef struct {
    const char *name, *text;
} RealProgram;

typedef VEC(RealProgram) RealPrograms;

typedef struct {
    RealProgram program;
    const P4Commands *commands;
    bool is_reference;
} RealSetup;

// Each function that can fail reports to the diagnostics that the emulator was made with.
typedef struct Emulator {
    // Compiles programs ahead of their use, side by side.
    bool (*prepare)(const struct Emulator *emulator, const RealPrograms *programs);
    // A switch in its initial state, which is the caller's until `lease` is destroyed.
    RealSwitch *(*acquire)(const struct Emulator *emulator, Arena *lease, const RealSetup *setup);
    bool (*process)(Arena *arena, RealSwitch *device, P4Packet packet, P4Packets *out);
    // Commands that send packets to `port` unless an entry says otherwise, or NULL if the
    // program has no table for that. `marked` is by token.
    const char *(*steering_commands)(Arena *arena, const P4Program *program, const bool *marked,
                                     int port);
    size_t most_switches; // at one time, after which the comparison starts afresh
} Emulator;
