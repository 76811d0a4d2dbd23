// Shared libraries that are loaded on first use, since each one that is linked slows every start.
// Include the library's header, do not link it, and call it through a table:
//
//     #define ZLIB_FUNCTIONS(X) X(inflate) X(inflateEnd)
//     LAZY_LIBRARY(Zlib, zlib_load, "libz.so.1", ZLIB_FUNCTIONS)
//
//     Zlib zlib;
//     const char *failure = zlib_load(arena, &zlib);
//     if (!failure)
//         zlib.inflate(&stream, Z_FINISH);
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;
    void *slot; // the function pointer to fill in
} LazyFunction;

// Returns NULL, or why the library cannot be used. It stays loaded, so a second call is cheap.
MUST_CHECK const char *lazy_library_load(Arena *arena, const char *file,
                                         const LazyFunction *functions, size_t count);

#define LAZY_POINTER(name) __typeof__(name) *(name);
#define LAZY_ROW(name) {#name, &table->name},

// NOLINTBEGIN(bugprone-macro-parentheses): `Table` is a type, which cannot be in parentheses
#define LAZY_LIBRARY(Table, load, file, FUNCTIONS)                                                 \
    typedef struct {                                                                               \
        FUNCTIONS(LAZY_POINTER)                                                                    \
    } Table;                                                                                       \
    MUST_CHECK static inline const char *load(Arena *arena, Table *table) {                        \
        const LazyFunction functions[] = {FUNCTIONS(LAZY_ROW)};                                    \
        return lazy_library_load(arena, file, functions, COUNT_OF(functions));                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
