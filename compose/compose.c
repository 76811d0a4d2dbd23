// Merges services one after another, and keeps track of what belongs to each.
#include "compose/merge.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Services *services;
    Pins *pins, *found_pins; // by service
} Composer;

static bool trace_base(const Composer *composer, const P4Program *base,
                       Effects blocks[BLOCK_COUNT]) {
    Outline outline;
    if (!outline_program(base, &outline, composer->diagnostics))
        return false;
    Tracer tracer = {composer->arena, &outline, composer->diagnostics, 0};
    for (BlockRole role = 0; role < BLOCK_COUNT; role++)
        blocks[role] = trace_block(&tracer, role);
    return !composer->diagnostics->error;
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

// The objects, by the token of their declaration's name. Those of the library are all under 0.
static P4Objects *index_objects(Arena *arena, const P4Program *program, const P4Objects *objects) {
    P4Objects *index = NEW_ARRAY(arena, P4Objects, program->tokens.count);
    EACH (object, *objects) {
        const P4Decl *decl = (*object)->decl;
        PUSH(arena, &index[is_library_decl(program, decl) ? 0 : decl->name_token], *object);
    }
    return index;
}

// `moved` leads from the service's tokens to the merged program's. A control that has several
// instances makes several objects from one declaration; their names tell them apart.
static const P4Object *find_merged(const P4Program *own, const P4Object *object, const int *moved,
                                   const P4Objects *index) {
    int token = is_library_decl(own, object->decl) ? 0 : moved[object->decl->name_token];
    const P4Object *best = NULL;
    for (size_t i = 0; token >= 0 && i < index[token].count; i++) {
        const P4Object *candidate = index[token].at[i];
        if (candidate->kind == object->kind &&
            (token || string_equal(candidate->name, object->name)) &&
            (!best || common_length(candidate->name, object->name) >
                          common_length(best->name, object->name)))
            best = candidate;
    }
    return best;
}

static bool match_objects(const Composer *composer, Composition *composition, int *const *moved) {
    Arena *arena = composer->arena;
    P4Objects merged = {0};
    if (!p4_list_objects(arena, composition->program, &merged, composer->diagnostics))
        return false;
    const P4Objects *index = index_objects(arena, composition->program, &merged);
    for (size_t i = 0; i < composer->services->count; i++) {
        const P4Program *program = composer->services->at[i].program;
        P4Objects own = {0};
        if (!p4_list_objects(arena, program, &own, composer->diagnostics))
            return false;
        EACH (object, own) {
            const P4Object *twin = find_merged(program, *object, moved[i], index);
            PUSH(arena, &composition->services[i].objects, (MergedObject){*object, twin});
            if (twin && !string_equal(twin->name, (*object)->name))
                PUSH(arena, &composition->notes,
                     string_format(arena,
                                   "The service's '%s' is called '%s', as its name is taken.",
                                   (*object)->name, twin->name));
        }
    }
    return true;
}

static void list_segments(Arena *arena, const Service *service, int offset, MergedService *merged) {
    merged->segment_offset = offset;
    merged->segment_ids = list_segment_ids(arena, service->program);
    EACH (id, merged->segment_ids)
        *id += offset;
}

static void follow_moves(const Services *services, size_t count, int **moved, const int *further) {
    for (size_t i = 0; i < count; i++)
        for (size_t token = 0; token < services->at[i].program->tokens.count; token++)
            moved[i][token] = moved[i][token] < 0 ? -1 : further[moved[i][token]];
}

static Place place_of(const P4Program *program, const Access *access, Place otherwise) {
    return access ? p4_place(program, access->range) : otherwise;
}

static void collect(Arena *arena, Merge *merge, Composition *composition) {
    list_shared_fields(merge);
    EACH (field, merge->shared_fields)
        PUSH(arena, &composition->shared_fields, *field);
    EACH (note, merge->notes)
        PUSH(arena, &composition->notes, string_copy(arena, *note, strlen(*note)));
}

// With no base, the first service is one.
static bool compose_over(const Composer *composer, const P4Program *base,
                         Composition *composition) {
    Arena *arena = composer->arena;
    const Services *services = composer->services;
    *composition = (Composition){base ? base : services->at[0].program,
                                 .services = NEW_ARRAY(arena, MergedService, services->count)};
    int **moved = NEW_ARRAY(arena, int *, services->count);
    Effects base_effects[BLOCK_COUNT];
    if (!trace_base(composer, composition->program, base_effects))
        return false;
    if (base && services->at->has_offset && list_segment_ids(arena, base).count)
        return FAIL(
            composer->diagnostics, (Place){LAST(base->tokens).place.source, WHOLE_FILE},
            "this base has segments of its own; list it as the first of the \"programs\" instead");
    Place earlier_drop = {0};
    if (!base) {
        moved[0] = NEW_ARRAY(arena, int, composition->program->tokens.count);
        for (size_t token = 0; token < composition->program->tokens.count; token++)
            moved[0][token] = (int)token;
        list_segments(arena, services->at, 0, composition->services);
        earlier_drop =
            place_of(composition->program,
                     effects_find(&base_effects[BLOCK_INGRESS], ACCESS_DROP, ""), earlier_drop);
    }
    // Each merge has an arena that lasts until the next is done with its result.
    Arena *earlier = NULL;
    for (size_t i = !base; i < services->count; i++) {
        Merge merge = {arena_child(arena),
                       composer->diagnostics,
                       .is_last = i + 1 == services->count,
                       .base_is_a_service = !base,
                       .earlier_drop = earlier_drop,
                       .segment_offset =
                           services->at[i].has_offset ? services->at[i].segment_offset : -1,
                       .pins = &composer->pins[i]};
        int *moves[2];
        composition->program = merge_run(&merge, composition->program, &services->at[i], moves);
        if (!composition->program)
            return false;
        follow_moves(services, i, moved, moves[0]);
        moved[i] = arena_copy(arena, moves[1], services->at[i].program->tokens.count * sizeof(int));
        Arena *own = merge.arena;
        merge.arena = arena;
        list_segments(arena, &services->at[i], merge.segment_offset, &composition->services[i]);
        find_pins(&merge, base_effects, &composer->found_pins[i]);
        collect(arena, &merge, composition);
        arena_destroy(earlier);
        earlier = own;
        earlier_drop =
            place_of(services->at[i].program, find_kept(&merge, ACCESS_DROP, ""), earlier_drop);
    }
    return match_objects(composer, composition, moved);
}

const Composition *compose(Arena *arena, const Programs *bases, const Services *services,
                           Diagnostics *diagnostics) {
    size_t count = MAX(bases->count, 1);
    Composition *compositions = NEW_ARRAY(arena, Composition, count);
    Composer composer = {arena, diagnostics, services, NULL,
                         NEW_ARRAY(arena, Pins, services->count)};
    // Several bases take two rounds: the first finds the pins, and the second has them.
    for (int rounds = count > 1 ? 2 : 1; rounds > 0; rounds--) {
        composer.pins = composer.found_pins;
        composer.found_pins = NEW_ARRAY(arena, Pins, services->count);
        for (size_t i = 0; i < count; i++)
            if (!compose_over(&composer, bases->count ? bases->at[i] : NULL, &compositions[i]))
                return NULL;
    }
    return compositions;
}

const char *compose_meaning(const Composition *composition, const char *variable) {
    const char *path = strchr(variable, '.');
    EACH (field, composition->shared_fields)
        if (path && string_equal(field->path, path))
            return field->meaning;
    return path ? path : variable;
}

bool compose_check_stands_alone(Arena *arena, const P4Program *program, Diagnostics *diagnostics) {
    Outline outline;
    // The slicer says what is wrong with a program that has no outline.
    Diagnostics *ignored = diagnostics_create(arena);
    if (!outline_program(program, &outline, ignored))
        return true;
    Effects effects = trace_block(&(Tracer){arena, &outline, ignored, 0}, BLOCK_INGRESS);
    const Access *bounce = NULL;
    EACH (access, effects) {
        if (access->kind != ACCESS_WRITE ||
            !effects_find_use(&(Effects){access, 1, 1}, outline.architecture->steering))
            continue;
        if (!string_equal(access->copied_from, outline.architecture->arrival_port))
            return true;
        bounce = access;
    }
    if (!bounce || ignored->error)
        return true;
    report_error(
        diagnostics, p4_place(program, bounce->range),
        "this sends every packet back where it came from, so none would reach a second switch");
    report_note(diagnostics, (Place){0},
                "run the program as a service: add \"base\": \"builtin:l2\", or a base of your "
                "own, to the job");
    return false;
}
