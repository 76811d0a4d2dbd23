#include "job/rollout/standby.h"

#include "topologies/names.h"

static const char *tables_of(int version) {
    return version % 2 ? "_odd" : "_even";
}

Bits standby_segments(const StoredPlan *plan) {
    Bits segments = 0;
    for (int index = 0; index < MAX_PROGRAMS; index++)
        segments |= plan->models[index].is_standby ? plan->program_segments[index] : 0;
    return segments;
}

// One that is deployed already has nothing to load.
static bool is_arriving(const Release *old, const Release *new, int index) {
    return new->plan->models[index].is_standby &&
           (releases_edited(old, new) & new->plan->program_segments[index]);
}

const char *standby_obstacle(Arena *arena, const Release *old, const Release *new) {
    Bits segments = standby_segments(new->plan);
    EACH (stored, new->plan->switches)
        if ((stored->held & segments) && release_change(old, new, stored->id) > CHANGE_ENTRIES)
            return string_format(arena,
                                 "%s needs another program, and would start without the model that "
                                 "is in use; plan without \"standby\"",
                                 labelled_name(arena, stored->id, stored->label));
    for (int index = 0; index < MAX_PROGRAMS; index++) {
        const ModelVersion *was = &old->plan->models[index], *is = &new->plan->models[index];
        if (is_arriving(old, new, index) && was->number % 2 == is->number % 2)
            return string_format(arena,
                                 "version %d would overwrite the %s tables, which version %d is "
                                 "using; give it the next \"version\"",
                                 is->number, tables_of(is->number), was->number);
    }
    return NULL;
}

const char *standby_steps(Arena *arena, const Release *old, const Release *new) {
    Text steps = {.arena = arena};
    for (int index = 0; index < MAX_PROGRAMS; index++) {
        const ModelVersion *model = &new->plan->models[index];
        if (is_arriving(old, new, index))
            text_printf(&steps,
                        "Version %d of the model is on standby: leave its %s tables as they are, "
                        "load the lines that name its %s tables on every switch, and then set "
                        "active_version to %d. ",
                        model->number, tables_of(model->number % 2 + 1), tables_of(model->number),
                        model->number % 2);
    }
    return steps.length ? string_format(arena,
                                        "%sdocs/models.md has the commands, under "
                                        "\"Retraining\".",
                                        text_string(&steps))
                        : NULL;
}
