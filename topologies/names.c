#include "topologies/names.h"

const char *labelled_name(Arena *arena, const char *id, const char *label) {
    bool is_number = !id[strspn(id, "0123456789")];
    if (!is_number || !label || !*label || string_equal(label, id))
        return id;
    return string_format(arena, "%s (%s)", label, id);
}

const char *switch_name(Arena *arena, const Topology *topology, int node) {
    return labelled_name(arena, topology->nodes.at[node].id, topology->nodes.at[node].label);
}

const char *path_name(Arena *arena, const Topology *topology, const Ints *path) {
    Text text = {.arena = arena};
    EACH (node, *path)
        text_printf(&text, "%s%s", node > path->at ? " > " : "",
                    switch_name(arena, topology, *node));
    return text_string(&text);
}

const char *pair_name(Arena *arena, const Topology *topology, int from, int to) {
    return path_name(arena, topology, &(Ints){(int[]){from, to}, 2, 2});
}
