#include "slicer/locations.h"

static Location *grow(Arena *arena, Locations *leaves, Location seed);

static Location *add_child(Arena *arena, Locations *leaves, Location *parent, const char *step,
                           const P4Type *type) {
    Location seed = {.step = step, .type = type, .storage = parent->storage, .parent = parent};
    Location *child = grow(arena, leaves, seed);
    PUSH(arena, &parent->children, child);
    return child;
}

static void add_children(Arena *arena, Locations *leaves, Location *parent) {
    const P4Type *type = parent->type;
    if (type->kind == P4_TYPE_STACK)
        for (int i = 0; i < type->size && leaves->count <= MAX_LEAVES; i++)
            add_child(arena, leaves, parent, string_format(arena, "[%d]", i), type->element);
    EACH (field, type->fields)
        add_child(arena, leaves, parent, string_format(arena, ".%s", field->name), field->type);
    if (type->kind == P4_TYPE_HEADER)
        add_child(arena, leaves, parent, ".isValid()", NULL)->is_validity = true;
}

static Location *grow(Arena *arena, Locations *leaves, Location seed) {
    Location *location = arena_copy(arena, &seed, sizeof seed);
    location->first_leaf = (int)leaves->count;
    if (location->type && leaves->count <= MAX_LEAVES)
        add_children(arena, leaves, location);
    if (!location->children.count)
        PUSH(arena, leaves, location);
    location->leaf_count = (int)leaves->count - location->first_leaf;
    return location;
}

Location *location_create(Arena *arena, Locations *leaves, const char *name, const P4Type *type,
                          Storage storage) {
    return grow(arena, leaves, (Location){.step = name, .type = type, .storage = storage});
}

Location *location_field(const Location *location, const char *name) {
    EACH (child, location->children)
        if (string_equal((*child)->step + 1, name))
            return *child;
    return NULL;
}

const Location *location_field_at(const Location *header, int offset, int bits) {
    EACH (field, header->children) {
        const P4Type *type = (*field)->type;
        if (!type || type->kind == P4_TYPE_VARBIT)
            break;
        if (!offset && type->kind == P4_TYPE_BIT && type->size == bits)
            return *field;
        offset -= p4_type_bits(type);
    }
    return NULL;
}

const Location *location_header(const Location *location) {
    while (location && !(location->type && location->type->kind == P4_TYPE_HEADER))
        location = location->parent;
    return location;
}

bool location_contains(const Location *outer, const Location *inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

const char *location_path(Arena *arena, const Location *location, const Location *ancestor) {
    if (!location || location == ancestor)
        return "";
    return string_format(arena, "%s%s", location_path(arena, location->parent, ancestor),
                         location->step);
}

static bool is_hidden(const Binding *binding, const Binding *scope) {
    for (; scope != binding; scope = scope->outer)
        if (string_equal(scope->decl->name, binding->decl->name))
            return true;
    return false;
}

const char *location_spell(Arena *arena, const Location *location, const Binding *scope,
                           bool to_write) {
    for (const Binding *binding = scope; binding && binding->location; binding = binding->outer)
        if (location_contains(binding->location, location) && (binding->is_writable || !to_write) &&
            !is_hidden(binding, scope))
            return string_format(arena, "%s%s", binding->decl->name,
                                 location_path(arena, location, binding->location));
    return NULL;
}

bool scope_has_name(const Binding *scope, const char *name) {
    for (; scope->location; scope = scope->outer)
        if (string_equal(scope->decl->name, name))
            return true;
    return false;
}
