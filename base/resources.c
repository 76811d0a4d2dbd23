#include "base/resources.h"

#include "base/text.h"

Resource *resources_find(const Resources *resources, const char *name) {
    EACH (resource, *resources)
        if (string_equal(resource->name, name))
            return resource;
    return NULL;
}

double resources_amount(const Resources *resources, const char *name) {
    const Resource *resource = resources_find(resources, name);
    return resource ? resource->amount : 0;
}

void resources_add(Arena *arena, Resources *resources, const char *name, double amount) {
    Resource *resource = resources_find(resources, name);
    if (resource)
        resource->amount += amount;
    else
        PUSH(arena, resources, (Resource){name, amount});
}
