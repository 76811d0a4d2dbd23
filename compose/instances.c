// The service's headers, and where their bits lie among the merged program's.
#include "compose/merge.h"

static void list_in_struct(Merge *merge, const P4Type *type, const char *path) {
    EACH (field, type->fields) {
        const char *inner = string_format(merge->arena, "%s.%s", path, field->name);
        if (field->type->kind == P4_TYPE_STRUCT)
            list_in_struct(merge, field->type, inner);
        else
            PUSH(merge->arena, &merge->instances,
                 (Instance){.path = inner, .type = field->type, .declared_at = field->decl->range});
    }
}

void list_instances(Merge *merge) {
    list_in_struct(merge, merge->service.outline.headers, "hdr");
}

Instance *instance_at(const Merge *merge, const char *path) {
    EACH (instance, merge->instances)
        if (string_starts_with(path, instance->path) && paths_overlap(path, instance->path))
            return instance;
    return NULL;
}

const char *header_path(Arena *arena, const char *header) {
    return string_format(arena, "hdr%.*s", (int)strcspn(header, "["), header);
}

void add_cells(Merge *merge, Placement *placement, const char *header, const P4Type *type,
               int start) {
    EACH (field, type->fields) {
        int bits = p4_type_bits(field->type);
        PUSH(merge->arena, &placement->cells,
             (Cell){header, field->name, field->type, start, bits});
        start += bits;
    }
    placement->witness = header;
    placement->witness_type = type;
}

// Returns how the merged headers spell the new field: ".tcp".
static const char *add_field(Merge *merge, Instance *instance, const char *type, const char *name) {
    bool is_taken = false;
    EACH (field, merge->base.outline.headers->fields)
        is_taken |= string_equal(field->name, name);
    EACH (other, merge->instances)
        EACH (added, other->added_names)
            is_taken |= string_equal(*added, name);
    name = is_taken ? prefixed_name(merge, name) : name;
    PUSH(merge->arena, &instance->added_names, name);
    PUSH(merge->arena, &instance->added_fields, string_format(merge->arena, "%s %s;", type, name));
    return string_format(merge->arena, ".%s", name);
}

static const char *own_name(const Instance *instance) {
    return strrchr(instance->path, '.') + 1;
}

Placement *own_placement(Merge *merge, Instance *instance) {
    EACH (placement, instance->placements)
        if ((*placement)->is_own)
            return *placement;
    Placement *placement = NEW(merge->arena, Placement);
    const char *header = add_field(
        merge, instance, type_text(merge, &merge->service, instance->type), own_name(instance));
    *placement = (Placement){.key = "", .witness = header, .is_own = true};
    if (instance->type->kind == P4_TYPE_HEADER)
        add_cells(merge, placement, header, instance->type, 0);
    PUSH(merge->arena, &instance->placements, placement);
    return placement;
}

void add_remainder(Merge *merge, Instance *instance, Placement *placement, int start) {
    Arena *arena = merge->arena;
    const char *name = string_format(arena, "%s_rest", own_name(instance));
    const char *type = prefixed_name(merge, string_format(arena, "%s_t", name));
    placement->witness = add_field(merge, instance, type, name);
    Text text = {.arena = arena};
    text_printf(&text, "header %s {\n", type);
    int end = 0;
    EACH (field, instance->type->fields) {
        end += p4_type_bits(field->type);
        if (end <= start)
            continue;
        P4Type *bits = NEW(arena, P4Type);
        *bits = (P4Type){P4_TYPE_BIT, .size = end - start};
        text_printf(&text, "    bit<%d> %s;\n", bits->size, field->name);
        PUSH(arena, &placement->cells,
             (Cell){placement->witness, field->name, bits, start, bits->size});
        start = end;
    }
    text_append(&text, "}");
    PUSH(arena, &merge->added_types, text_string(&text));
}

void require_flag(Merge *merge, const Instance *instance, Placement *placement) {
    if (placement->flag)
        return;
    placement->flag = fresh_name(merge, string_format(merge->arena, "has_%s", own_name(instance)));
    PUSH(merge->arena, &merge->flags, placement->flag);
}

// Fields that the service and the base share.

typedef struct {
    const char *own_path; // of the service's field
    const Cell *cell;     // a field of the merged headers that holds some of it
    const char *meaning;  // the bits that the cell holds, in the service's terms
} Overlap;

typedef VEC(Overlap) Overlaps;

static void add_overlaps(Merge *merge, const Instance *instance, const Placement *placement,
                         Overlaps *overlaps) {
    int start = 0;
    EACH (field, instance->type->fields) {
        int end = start + p4_type_bits(field->type);
        EACH (cell, placement->cells)
            if (cell->start < end && start < cell->start + cell->bits)
                PUSH(merge->arena, overlaps,
                     (Overlap){string_format(merge->arena, "%s.%s", instance->path, field->name),
                               cell,
                               string_format(merge->arena, "%s %s %d", merge->prefix,
                                             instance->path, cell->start)});
        start = end;
    }
}

static Overlaps list_overlaps(Merge *merge) {
    Overlaps overlaps = {0};
    EACH (instance, merge->instances)
        EACH (placement, instance->placements)
            add_overlaps(merge, instance, *placement, &overlaps);
    return overlaps;
}

static const char *cell_path(Arena *arena, const Cell *cell) {
    return string_format(arena, "%s.%s", header_path(arena, cell->header),
                         strchr(cell->header, '[') ? "[]" : cell->field);
}

static bool occurs(const Effects *blocks, BlockRole first, BlockRole last, AccessKind kind,
                   const char *path) {
    for (BlockRole role = first; role <= last; role++)
        if (effects_find(&blocks[role], kind, path))
            return true;
    return false;
}

void find_pins(Merge *merge, const Effects *base, Pins *pins) {
    const Effects *own = merge->kept_effects;
    Overlaps overlaps = list_overlaps(merge);
    EACH (overlap, overlaps) {
        const char *path = cell_path(merge->arena, overlap->cell);
        Access field = {.path = overlap->own_path};
        bool is_written = occurs(own, BLOCK_PARSER, BLOCK_EGRESS, ACCESS_WRITE, field.path);
        bool is_used =
            is_written || occurs(own, BLOCK_PARSER, BLOCK_EGRESS, ACCESS_READ, field.path);
        bool base_reads = effects_find(&base[BLOCK_PARSER], ACCESS_READ, path) ||
                          occurs(base, BLOCK_INGRESS, BLOCK_EGRESS, ACCESS_READ, path);
        bool is_summed = occurs(base, BLOCK_CHECKSUM, BLOCK_DEPARSER, ACCESS_READ, path) ||
                         occurs(own, BLOCK_CHECKSUM, BLOCK_DEPARSER, ACCESS_READ, field.path);
        if ((is_used && occurs(base, BLOCK_PARSER, BLOCK_DEPARSER, ACCESS_WRITE, path)) ||
            (is_written && base_reads))
            path_set_add(merge->arena, &pins->used, &field);
        if (is_written)
            path_set_add(merge->arena, is_summed ? &pins->summed : &pins->unsummed, &field);
    }
}

static bool is_pinned(const Pins *pins, const char *path) {
    return path_set_find(&pins->used, path) ||
           (path_set_find(&pins->summed, path) && path_set_find(&pins->unsummed, path));
}

const char *pin_statements(Merge *merge, const char *headers) {
    Text text = {.arena = merge->arena};
    Overlaps overlaps = list_overlaps(merge);
    EACH (overlap, overlaps) {
        const char *field = string_format(merge->arena, "%s%s.%s", headers, overlap->cell->header,
                                          overlap->cell->field);
        if (is_pinned(merge->pins, overlap->own_path))
            text_printf(&text, "%s = %s; // the bases differ in what they do with it\n", field,
                        field);
    }
    return text_string(&text);
}

void list_shared_fields(Merge *merge) {
    Overlaps overlaps = list_overlaps(merge);
    EACH (overlap, overlaps)
        PUSH(merge->arena, &merge->shared_fields,
             (SharedField){
                 string_format(merge->arena, "%s.%s", overlap->cell->header, overlap->cell->field),
                 overlap->meaning});
}
