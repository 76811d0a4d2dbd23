#include "base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier): Clang's, which GCC lacks
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
// A block for each allocation lets the sanitizer see overruns.
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif

typedef struct Block {
    struct Block *next;
    alignas(max_align_t) char bytes[];
} Block;

typedef struct CleanUp {
    struct CleanUp *next;
    void (*run)(void *);
    void *object;
} CleanUp;

struct Arena {
    Block *blocks;
    char *free_start;
    size_t free_bytes;
    CleanUp *clean_ups;
    Arena *children, *next_sibling, **link_to_self;
};

_Thread_local Arena *library_arena;
static _Thread_local jmp_buf *innermost_guard;

static void *allocate_or_escape(size_t size) {
    void *memory = size < PTRDIFF_MAX ? calloc(1, size) : NULL;
    if (memory)
        return memory;
    if (innermost_guard)
        longjmp(*innermost_guard, 1);
    abort();
}

bool arena_guard(void (*work)(void *), void *context) {
    jmp_buf escape;
    jmp_buf *outer = innermost_guard;
    Arena *outer_library_arena = library_arena;
    if (setjmp(escape)) {
        library_arena = outer_library_arena;
        innermost_guard = outer;
        return false;
    }
    innermost_guard = &escape;
    work(context);
    innermost_guard = outer;
    return true;
}

Arena *arena_create(void) {
    return allocate_or_escape(sizeof(Arena));
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_create();
    child->next_sibling = parent->children;
    child->link_to_self = &parent->children;
    if (parent->children)
        parent->children->link_to_self = &child->next_sibling;
    parent->children = child;
    return child;
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    for (Arena *child = arena->children, *next; child; child = next) {
        next = child->next_sibling;
        arena_destroy(child);
    }
    for (CleanUp *clean_up = arena->clean_ups; clean_up; clean_up = clean_up->next)
        clean_up->run(clean_up->object);
    if (arena->link_to_self)
        *arena->link_to_self = arena->next_sibling;
    if (arena->next_sibling)
        arena->next_sibling->link_to_self = arena->link_to_self;
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(arena);
}

void arena_defer(Arena *arena, void (*clean_up)(void *), void *object) {
    CleanUp *entry = NEW(arena, CleanUp);
    *entry = (CleanUp){arena->clean_ups, clean_up, object};
    arena->clean_ups = entry;
}

static char *add_block(Arena *arena, size_t size) {
    Block *block = allocate_or_escape(sizeof(Block) + size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        bytes = PTRDIFF_MAX;
    if (bytes + 1 > BLOCK_BYTES / 4)
        return add_block(arena, bytes);
    bytes = (MAX(bytes, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > arena->free_bytes) {
        arena->free_start = add_block(arena, BLOCK_BYTES);
        arena->free_bytes = BLOCK_BYTES;
    }
    void *memory = arena->free_start;
    arena->free_start += bytes;
    arena->free_bytes -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}
