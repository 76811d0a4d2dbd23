#include "tests/codegen/chain.h"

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
    return deployment;
}

const Generated *chain_generate(const Slicing *slicing, const Deployment *deployment) {
    const Generated *generated =
        codegen_generate(test_arena, slicing, deployment, test_diagnostics);
    assert_succeeds(generated);
    return generated;
}

const char *chain_program(const Generated *generated, size_t position) {
    return generated->programs.at[generated->switches[position].program].text;
}
