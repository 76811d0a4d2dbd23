#include "job/bundle.h"

#include <ctype.h>

#include "job/rollout/release.h"

enum { LONGEST_STEM = 64 };

// Windows takes these for devices, whatever their extension.
static bool is_device_name(const char *name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul"};
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (length == 3 && strncasecmp(name, devices[i], 3) == 0)
            return true;
    return length == 4 && isdigit((unsigned char)name[3]) &&
           (strncasecmp(name, "com", 3) == 0 || strncasecmp(name, "lpt", 3) == 0);
}

static const char *safe_stem(Arena *arena, const char *id) {
    Text stem = {.arena = arena};
    if (!*id || is_device_name(id))
        text_append(&stem, "_");
    for (const char *at = id; *at && stem.length < LONGEST_STEM; at++) {
        // A leading dot would hide the file, and a leading dash would look like an option.
        bool is_safe = isalnum((unsigned char)*at) || (at > id && strchr(".-", *at));
        if (starts_character(*at) || at == id)
            text_append_bytes(&stem, is_safe ? at : "_", 1);
    }
    return text_string(&stem);
}

static bool claim_name(Arena *arena, Map *taken, const char *name, int node) {
    return map_intern_name(arena, taken, string_lower(arena, name), node) == node;
}

const char **switch_file_names(Arena *arena, const Topology *topology) {
    int count = (int)topology->nodes.count;
    const char **names = NEW_ARRAY(arena, const char *, count);
    Map taken = {0};
    Ints renamed = {0};
    for (int node = 0; node < count; node++) {
        names[node] = safe_stem(arena, topology->nodes.at[node].id);
        if (!string_equal(names[node], topology->nodes.at[node].id) ||
            !claim_name(arena, &taken, names[node], node))
            PUSH(arena, &renamed, node);
    }
    int suffix = 1;
    EACH (node, renamed) {
        const char *stem = names[*node];
        while (!claim_name(arena, &taken, names[*node], *node))
            names[*node] = string_format(arena, "%s-%d", stem, ++suffix);
    }
    return names;
}

static void add_file(Arena *arena, FileList *bundle, const char *name, const char *text) {
    PUSH(arena, bundle, (File){name, text, strlen(text)});
}

static const SwitchFiles *add_code(Arena *arena, FileList *bundle, const Outcome *outcome,
                                   const RuntimeEntries *runtime) {
    const Generated *generated = outcome->generated;
    const Topology *topology = outcome->job->topology;
    size_t first_program = bundle->count;
    EACH (program, generated->programs)
        add_file(arena, bundle, string_format(arena, "programs/%s.p4", program->name),
                 program->text);
    const char **names = switch_file_names(arena, topology);
    Digest *digests = NEW_ARRAY(arena, Digest, topology->nodes.count);
    SwitchFiles *files = NEW_ARRAY(arena, SwitchFiles, topology->nodes.count);
    for (size_t node = 0; node < topology->nodes.count; node++) {
        const SwitchCode *code = &generated->switches[node];
        if (!code->entries)
            continue;
        files[node].program = bundle->at[first_program + code->program].name;
        files[node].entries = string_format(arena, "switches/%s.txt", names[node]);
        add_file(arena, bundle, files[node].entries, code->entries);
        if (!runtime->key)
            continue;
        files[node].runtime_key = runtime->key;
        files[node].runtime_entries =
            string_format(arena, "switches/%s%s", names[node], runtime->extension);
        add_file(arena, bundle, files[node].runtime_entries, runtime->texts[node]);
        if ((size_t)code->twin == node)
            digests[node] = digest_text(0, runtime->texts[node]);
        release_record_file(outcome, topology->nodes.at[node].id, runtime->key,
                            digests[code->twin]);
    }
    if (outcome->job->slicing->architecture == ARCHITECTURE_TNA)
        add_file(arena, bundle, BFRT_LOADER_FILE, bfrt_loader_text);
    return files;
}

bool bundle_assemble(Arena *arena, Outcome *outcome, Diagnostics *diagnostics) {
    FileList bundle = {0};
    add_file(arena, &bundle, PLAN_FILE, "");
    const SwitchFiles *files = NULL;
    if (outcome->generated) {
        RuntimeEntries runtime;
        if (!runtime_entries_write(arena, outcome, &runtime, diagnostics))
            return false;
        files = add_code(arena, &bundle, outcome, &runtime);
    }
    Text plan = plan_file_text(arena, outcome, files);
    bundle.at[0] = (File){PLAN_FILE, text_string(&plan), plan.length};
    outcome->bundle = bundle;
    return true;
}
