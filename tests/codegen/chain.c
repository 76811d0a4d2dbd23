#include "tests/codegen/chain.h"

void chain_install(Deployment *deployment, Software software) {
    const Software *shared = arena_copy(test_arena, &software, sizeof software);
    EACH (setup, deployment->switches)
        setup->software = shared;
}

Deployment chain_deployment(const Slicing *slicing) {
    Deployment deployment = {.cpu_port = NO_CPU_PORT};
    PUSH(test_arena, &deployment.switches, (SwitchSetup){.held = bit(0), .is_ingress = true});
    for (int index = 1; index < (int)slicing->segments.count; index++) {
        if (slicing->segments.at[index].first_switch_only)
            deployment.switches.at[0].held |= bit(index);
        else
            PUSH(test_arena, &deployment.switches, (SwitchSetup){.held = bit(index)});
    }
    PUSH(test_arena, &deployment.switches, (SwitchSetup){0});
    chain_install(&deployment, (Software){.slicing = slicing});
    return deployment;
}

const Generated *chain_generate(const Deployment *deployment) {
    const Generated *generated = codegen_generate(test_arena, deployment, test_diagnostics);
    assert_succeeds(generated);
    return generated;
}

const char *chain_program(const Generated *generated, size_t position) {
    return generated->programs.at[generated->switches[position].program].text;
}
