// Keeps the service's exits from skipping the base, and the base from undoing the service's drops.
#include "compose/merge.h"

static const Block *service_block(const Merge *merge, BlockRole role) {
    return &merge->service.outline.blocks[role];
}

static bool exits_with_a_drop(const Merge *merge, const Access *exit) {
    return exit->after_drop >= 0 && !merge->service.printer.tokens[exit->after_drop].is_removed;
}

bool confine_exits(Merge *merge, BlockRole role, bool is_followed) {
    EACH (access, merge->kept_effects[role]) {
        if (access->kind != ACCESS_EXIT || exits_with_a_drop(merge, access))
            continue;
        if (range_holds(service_block(merge, role)->decl->body->range, access->range.first))
            printer_replace(&merge->service.printer, access->range, "return;");
        else if (is_followed)
            return REFUSE(merge, service, access->range,
                          "this would skip the code that follows the service too: drop the packet "
                          "just before it, or exit from the apply block of '%s'",
                          service_block(merge, role)->decl->name);
    }
    return true;
}

static bool is_followed_by_exit(const Effects *effects, const Access *drop) {
    EACH (access, *effects)
        if (access->kind == ACCESS_EXIT && access->after_drop == drop->range.first)
            return true;
    return false;
}

const Access *find_remote_drop(const Merge *merge, BlockRole role) {
    const Effects *effects = &merge->kept_effects[role];
    EACH (access, *effects)
        if (access->kind == ACCESS_DROP && !is_followed_by_exit(effects, access) &&
            !range_holds(service_block(merge, role)->decl->range, access->range.first))
            return access;
    return NULL;
}

static bool can_drop(const Merge *merge, const Kept *first, const Kept *end, P4Range control) {
    for (const Kept *kept = first; kept < end; kept++)
        EACH (access, kept->effects)
            if (access->kind == ACCESS_DROP && range_holds(control, access->range.first) &&
                !is_followed_by_exit(&merge->kept_effects[kept->role], access))
                return true;
    return false;
}

// `leave` exits if the flag is set. It runs wherever the region ends.
static void end_region_with(Merge *merge, const Kept *first, const Kept *last, const char *flag,
                            const char *leave) {
    Printer *printer = &merge->service.printer;
    P4Range range = {first->statement->range.first, last->statement->range.last};
    for (int token = range.first; token <= range.last; token++) {
        const char *replacement = printer->tokens[token].replacement;
        if (printer->program->tokens.at[token].kind == P4_TOKEN_RETURN ||
            (replacement && string_equal(replacement, "return;")))
            printer_wrap(printer, (P4Range){token, token + 1},
                         string_format(merge->arena, "{ %s ", leave), " }");
    }
    const char *indent = printer_indent(printer, range.first);
    printer_wrap(printer, range, string_format(merge->arena, "%s = false;\n%s", flag, indent),
                 string_format(merge->arena, "\n%s%s", indent, leave));
    // It may be the whole body of an `if`.
    if (first == last && first->statement->kind != P4_STMT_DECLARATION)
        printer_wrap(printer, range, "{ ", " }");
}

// A drop only sets a flag, so that the rest of its region still runs, as it does without a base.
void make_drops_final(Merge *merge, BlockRole role) {
    const Architecture *architecture = merge->service.outline.architecture;
    const Block *block = service_block(merge, role);
    const Effects *effects = &merge->kept_effects[role];
    const P4Decl *holder = block_parameter(block, architecture->drop_holder);
    if (!holder)
        return;
    Printer *printer = &merge->service.printer;
    const char *flag = fresh_name(merge, "is_dropped");
    const char *drop = string_format(merge->arena, "{ %s%s%s exit; }", architecture->drop_call[0],
                                     holder->name, architecture->drop_call[1]);
    EACH (access, *effects) {
        if (!range_holds(block->decl->range, access->range.first))
            continue;
        if (access->kind == ACCESS_DROP && !is_followed_by_exit(effects, access))
            printer_replace(printer, access->range,
                            string_format(merge->arena, "%s = true;", flag));
        if (access->kind == ACCESS_EXIT && exits_with_a_drop(merge, access))
            printer_replace(printer, access->range, drop);
    }
    for (const Kept *first = merge->kept.at, *end, *stop = first + merge->kept.count; first < stop;
         first = end) {
        for (end = first + 1; end < stop && end->region == first->region;)
            end++;
        if (first->region && first->role == role && can_drop(merge, first, end, block->decl->range))
            end_region_with(merge, first, end - 1, flag,
                            string_format(merge->arena, "if (%s) %s", flag, drop));
    }
    int brace = block_opening(printer->program, block->decl);
    printer_wrap(printer, (P4Range){brace, brace}, "",
                 string_format(merge->arena, "\n    bool %s;", flag));
}
