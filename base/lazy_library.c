#include "base/lazy_library.h"

#include <dlfcn.h>

#include "base/text.h"

const char *lazy_library_load(Arena *arena, const char *file, const LazyFunction *functions,
                              size_t count) {
    void *library = dlopen(file, RTLD_LAZY);
    if (!library)
        return string_format(arena, "cannot load %s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return string_format(arena, "%s is too old: it lacks %s", file, functions[i].name);
        memcpy(functions[i].slot, &function, sizeof function);
    }
    return NULL;
}
