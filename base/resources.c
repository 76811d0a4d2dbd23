#include "base/resources.h"

#include <math.h>

#include "base/text.h"

// Lists of resources are searched from end to end.
enum { MAX_RESOURCES = 256 };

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

const char *resources_amount_fault(Arena *arena, const char *name, double amount) {
    if (!*name)
        return "a resource needs a name";
    if (!isfinite(amount))
        return string_format(arena, "the amount of '%s' must be a number", name);
    if (amount < 0)
        return string_format(arena, "the amount of '%s' is negative (%g)", name, amount);
    return NULL;
}

bool resources_from_json(Arena *arena, const JsonDocument *document, const json_t *owner,
                         const char *key, Resources *resources, Diagnostics *diagnostics) {
    json_t *amounts = json_object_get(owner, key), *value;
    if (amounts && !json_is_object(amounts))
        return FAIL(diagnostics, json_key_place(document, owner, key),
                    "\"%s\" must give an amount for each resource, such as {\"stage\": 5}", key);
    if (json_object_size(amounts) > MAX_RESOURCES)
        return FAIL(diagnostics, json_key_place(document, owner, key),
                    "\"%s\" has more resources than the limit of %d", key, MAX_RESOURCES);
    const char *name;
    json_object_foreach (amounts, name, value) {
        double amount = json_is_number(value) ? json_number_value(value) : NAN;
        const char *fault = resources_amount_fault(arena, name, amount);
        if (fault)
            return FAIL(diagnostics, json_key_place(document, amounts, name), "in \"%s\", %s", key,
                        fault);
        resources_add(arena, resources, string_copy(arena, name, strlen(name)), amount);
    }
    return true;
}
