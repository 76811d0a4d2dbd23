// Memory that lives as long as a job and is freed at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// One thread at a time may use an arena.
typedef struct Arena Arena;

Arena *arena_create(void) __attribute__((returns_nonnull));
// Accepts NULL. Runs the deferred clean-ups, newest first.
void arena_destroy(Arena *arena);
// An arena for scratch work. It may be destroyed early, and otherwise goes with its parent.
Arena *arena_child(Arena *parent) __attribute__((returns_nonnull));
// Ties something that a library allocated to the arena's lifetime.
void arena_defer(Arena *arena, void (*clean_up)(void *), void *object);

// Zeroed memory. Never returns NULL: see arena_guard.
void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
#define NEW(arena, Type) ((Type *)arena_allocate(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

// Where libraries that allow it allocate on this thread; NULL is malloc. See json_scratch_create.
extern _Thread_local Arena *library_arena;

// Runs `work`, and returns false if memory ran out under it on this thread. The work is then
// abandoned where it stood. With no guard in place, running out of memory aborts.
MUST_CHECK bool arena_guard(void (*work)(void *), void *context);
