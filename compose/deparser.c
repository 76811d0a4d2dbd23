// Adds the headers that only the service has to the base's, and emits them.
//
// The base sees what it has not parsed as payload, so those headers go after all of the base's. The
// exception is a header that the service itself adds in front of one of the base's.
#include "compose/merge.h"

// A header, stack or union that the base's deparser emits.
typedef struct {
    const char *path, *spelled;
    const P4Stmt *statement;
    Text followers; // the statements that emit the service's headers after it
} Slot;

typedef struct {
    Merge *merge;
    VEC(Slot) slots;
    Text tail;
} Deparser;

typedef VEC(Instance *) Order;

static void add_slots(Deparser *deparser, Slot slot, const P4Type *type) {
    Arena *arena = deparser->merge->arena;
    if (!type || type->kind != P4_TYPE_STRUCT) {
        PUSH(arena, &deparser->slots, slot);
        return;
    }
    EACH (field, type->fields)
        add_slots(deparser,
                  (Slot){string_format(arena, "%s.%s", slot.path, field->name),
                         string_format(arena, "%s.%s", slot.spelled, field->name), slot.statement,
                         slot.followers},
                  field->type);
}

static bool list_slots(Deparser *deparser) {
    Merge *merge = deparser->merge;
    const Alias *aliases = aliases_of_block(&merge->base.tracer, BLOCK_DEPARSER);
    EACH (statement, merge->base.outline.blocks[BLOCK_DEPARSER].decl->body->block) {
        Effects effects = {0};
        trace_statement(&merge->base.tracer, *statement, aliases, &effects);
        bool is_plain =
            (*statement)->kind == P4_STMT_CALL && calls_packet((*statement)->call, "emit");
        const P4Expr *emitted = is_plain ? (*statement)->call->arguments.at[0] : NULL;
        EACH (access, effects) {
            if (access->kind != ACCESS_EMIT)
                continue;
            if (!emitted && string_equal(access->path, "hdr"))
                return REFUSE(merge, base, access->range,
                              "this would emit the service's headers too: do it in the deparser's "
                              "own apply block, or name the headers");
            add_slots(deparser,
                      (Slot){access->path,
                             emitted ? printer_text(&merge->base.printer, emitted->range) : NULL,
                             *statement,
                             {.arena = merge->arena}},
                      emitted ? emitted->type : NULL);
        }
    }
    return true;
}

// -1 if the base does not emit it.
static int slot_of(const Deparser *deparser, const char *header) {
    const char *path = header_path(deparser->merge->arena, header);
    int index = (int)deparser->slots.count - 1;
    while (index >= 0 && !paths_overlap(deparser->slots.at[index].path, path))
        index--;
    return index;
}

static bool list_order(Merge *merge, Order *order) {
    Effects effects = trace_block(&merge->service.tracer, BLOCK_DEPARSER);
    bool *is_listed = NEW_ARRAY(merge->arena, bool, merge->instances.count);
    EACH (access, effects)
        for (size_t i = 0; access->kind == ACCESS_EMIT && i < merge->instances.count; i++)
            if (!is_listed[i] &&
                (is_listed[i] = paths_overlap(access->path, merge->instances.at[i].path)))
                PUSH(merge->arena, order, &merge->instances.at[i]);
    EACH (instance, merge->instances)
        if (instance->parsed_after.count && !is_listed[instance - merge->instances.at])
            return REFUSE(merge, service, instance->declared_at,
                          "the parser takes this header and the deparser does not put it back, "
                          "which would change what the base forwards");
    return true;
}

// Where the service's code may make the header valid, or NULL.
static const Access *find_adding(const Merge *merge, const Instance *instance) {
    const char *path = instance->type->kind == P4_TYPE_HEADER
                           ? string_format(merge->arena, "%s.$valid", instance->path)
                           : instance->path;
    return instance->added_fields.count ? find_kept(merge, ACCESS_WRITE, path) : NULL;
}

static void emit(Merge *merge, const Instance *instance, Text *text) {
    const Block *block = &merge->base.outline.blocks[BLOCK_DEPARSER];
    EACH (name, instance->added_names)
        text_printf(text, "%s.emit(%s.%s);\n", block->decl->parameters.at[0]->name,
                    block->headers->name, *name);
}

static bool refuse_adding(Merge *merge, const Access *adding, P4Range base, const char *why) {
    return REFUSE(merge, service, adding->range,
                  "this adds a header that has no place among the base's") ||
           EXPLAIN(merge, base, base, "%s", why);
}

// A header of the service that is emitted early must not overtake one that the base adds.
static bool check_base_adds_none_after(Deparser *deparser, int position, const Access *adding) {
    Merge *merge = deparser->merge;
    for (BlockRole role = BLOCK_INGRESS; role <= BLOCK_EGRESS; role++) {
        Effects effects = trace_block(&merge->base.tracer, role);
        for (size_t i = (size_t)position + 1; i < deparser->slots.count; i++) {
            const char *validity =
                string_format(merge->arena, "%s.$valid", deparser->slots.at[i].path);
            const Access *change = effects_find(&effects, ACCESS_WRITE, validity);
            if (change)
                return refuse_adding(merge, adding, change->range,
                                     "the base adds or removes a later header here");
        }
    }
    return true;
}

static bool place_headers(Deparser *deparser, const Order *order) {
    Merge *merge = deparser->merge;
    size_t early = 0; // how many are emitted among the base's
    for (size_t i = 0; i < order->count; i++)
        early = find_adding(merge, order->at[i]) ? i + 1 : early;
    const Access *adding = early ? find_adding(merge, order->at[early - 1]) : NULL;
    int position = 0, used = -1;
    const Placement *ends_inside = NULL; // the last shared header, if the base's is longer
    for (size_t i = 0; i < order->count; i++) {
        const Instance *instance = order->at[i];
        for (size_t j = 0; adding && j < instance->placements.count; j++) {
            const Placement *placement = instance->placements.at[j];
            int first = placement->is_own ? -1 : slot_of(deparser, placement->cells.at[0].header);
            if (first < 0)
                continue;
            if (first <= used)
                return refuse_adding(merge, adding, placement->extracted_at,
                                     "this would have to come both before and after it");
            position = MAX(position, MAX(first, slot_of(deparser, placement->witness)));
            bool is_longer = LAST(placement->cells).start + LAST(placement->cells).bits >
                             p4_type_bits(instance->type);
            ends_inside = is_longer ? placement : NULL;
        }
        if (!adding || i >= early || !deparser->slots.count) {
            emit(merge, instance, &deparser->tail);
        } else if (instance->added_names.count) {
            if (ends_inside && find_adding(merge, instance))
                return refuse_adding(merge, adding, ends_inside->extracted_at,
                                     "it would lie inside this one");
            EACH (header, instance->parsed_after)
                position = MAX(position, slot_of(deparser, *header));
            if (instance->parsed_after.count &&
                !check_base_adds_none_after(deparser, position, adding))
                return false;
            emit(merge, instance, &deparser->slots.at[position].followers);
            used = position;
        }
    }
    return true;
}

// Structs are emitted header by header, since the base's now has the service's in it.
static void print_emits(Deparser *deparser) {
    Merge *merge = deparser->merge;
    Printer *printer = &merge->base.printer;
    const P4Decl *block = merge->base.outline.blocks[BLOCK_DEPARSER].decl;
    for (size_t first = 0, next; first < deparser->slots.count; first = next) {
        const Slot *slot = &deparser->slots.at[first];
        P4Range range = slot->statement->range;
        Text lines = {.arena = merge->arena};
        if (!slot->spelled)
            text_printf(&lines, "%s\n", printer_text(printer, range));
        for (next = first;
             next < deparser->slots.count && deparser->slots.at[next].statement == slot->statement;
             next++) {
            if (slot->spelled)
                text_printf(&lines, "%s.emit(%s);\n", block->parameters.at[0]->name,
                            deparser->slots.at[next].spelled);
            text_append(&lines, text_string(&deparser->slots.at[next].followers));
        }
        printer_replace(printer, range,
                        printer_indented(printer, range.first, text_string(&lines)));
    }
    printer_insert_lines(printer, block->body->range.last, text_string(&deparser->tail));
}

bool add_headers(Merge *merge) {
    Deparser deparser = {merge, .tail = {.arena = merge->arena}};
    Order order = {0};
    if (!list_slots(&deparser) || !list_order(merge, &order) || !place_headers(&deparser, &order))
        return false;
    print_emits(&deparser);
    EACH (instance, merge->instances)
        EACH (field, instance->added_fields)
            printer_insert_lines(&merge->base.printer,
                                 merge->base.outline.headers->decl->range.last, *field);
    return true;
}
