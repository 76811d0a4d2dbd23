#include "job/deployment.h"

#include "job/rollout/release.h"

// NULL if the job has no previous plan with code.
static const HeaderLayout *previous_header(Arena *arena, const Job *job) {
    const StoredPlan *plan = job->previous;
    if (!plan || !plan->has_code)
        return NULL;
    const Release *release = release_read(arena, plan);
    HeaderLayout *header = NEW(arena, HeaderLayout);
    *header = (HeaderLayout){.version = release->version,
                             .form = release->form,
                             .metadata_words = plan->header.metadata_words};
    // The header is kept only if its form is, and then segments have the same indices.
    EACH (field, plan->header.fields)
        PUSH(arena, &header->fields,
             (HeaderField){{field->name, field->bits, field->from_first_switch, field->writers,
                            field->readers},
                           field->offset});
    return header;
}

Deployment job_deployment(Arena *arena, const Job *job, const Plan *plan, Bits required) {
    Deployment deployment = {.cpu_port = job->cpu_port,
                             .required = required,
                             .previous = previous_header(arena, job),
                             .max_header_bytes = job->max_header_bytes};
    EACH (program, job->programs)
        PUSH(arena, &deployment.program_ids, program->id);
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        SwitchSetup setup = {
            .software = job->software[node],
            .held = plan->held[node],
            .is_ingress = plan->is_ingress[node],
            .left_out = (ProgramSet)~plan->ingress_of[node],
            .forwarding = job->forwarding[node],
        };
        EACH (port, job->ports[node])
            PUSH(arena, &setup.fabric_ports, port->port);
        PUSH(arena, &deployment.switches, setup);
    }
    return deployment;
}
