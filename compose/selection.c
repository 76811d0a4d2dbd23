// Decides which of the service's statements stay under a base: marked code, and what it depends on.
#include "compose/merge.h"

enum { NO_PARENT = -1, LINES_IN_A_NOTE = 8 };

typedef enum {
    ITEM_PLAIN,
    ITEM_MARKED,
    ITEM_JUMP,
    ITEM_HOLDER, // a block, a choice or the application of a control with regions; others lie in it
} ItemKind;

typedef struct {
    ItemKind kind;
    Kept code;
    P4Range own; // its tokens, without those of the items in it
    int parent;
    bool is_bare; // the body of a choice, so it cannot simply vanish
    bool is_kept;
    Access needed_by; // for one that stays for its result, a read of that
} Item;

typedef struct {
    Merge *merge;
    Tracer *tracer;
    VEC(Item) items;
    int *covered; // by region: how many of its tokens are whole statements
    BlockRole role;
    PathSet written, written_so_far; // by marked code
    PathSet steering;                // the variables that the statements which choose a port use
} Selector;

// Listing the items, in order of execution.

// The first region that ends at or after the token, or NULL.
static const Region *region_from(const Regions *regions, int token) {
    size_t low = 0, high = regions->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions->at[middle].range.last < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low < regions->count ? &regions->at[low] : NULL;
}

static const Region *region_around(const Merge *merge, const P4Stmt *statement) {
    const Region *region = region_from(&merge->regions, statement->range.first);
    return region && region->range.first <= statement->range.first &&
                   statement->range.last <= region->range.last
               ? region
               : NULL;
}

// Whether the control, or one that it may apply, has a region among its statements.
static bool has_regions(Selector *selector, const P4Decl *control, const P4Range *within) {
    const Region *region = region_from(&selector->merge->regions, control->body->range.first);
    if (region && range_holds(control->body->range, region->range.first))
        return true;
    const P4Token *tokens = selector->merge->service.outline.program->tokens.at;
    for (int i = within->first; i <= within->last && selector->tracer->steps++ < P4_MAX_TOKENS;
         i++) {
        const P4Decl *used = tokens[i].refers;
        const P4Decl *inner = used && used->kind == P4_DECL_INSTANCE ? used->type->decl : used;
        if (inner && inner != control && inner->kind == P4_DECL_CONTROL && inner->body &&
            has_regions(selector, inner, &inner->body->range))
            return true;
    }
    return false;
}

static int add_item(Selector *selector, ItemKind kind, const P4Stmt *statement, int parent) {
    const Item *holder = parent == NO_PARENT ? NULL : &selector->items.at[parent];
    PUSH(selector->merge->arena, &selector->items,
         (Item){.kind = kind,
                .code = {selector->role, statement, region_around(selector->merge, statement), {0}},
                .own = statement->range,
                .parent = parent,
                .is_bare = holder && holder->code.statement->kind != P4_STMT_BLOCK});
    return (int)selector->items.count - 1;
}

static void list_statement(Selector *selector, const P4Stmts *block, size_t index, int parent,
                           const Alias *aliases);

static void list_lone(Selector *selector, P4Stmt *statement, int parent, const Alias *aliases) {
    if (statement && !selector->merge->diagnostics->error)
        list_statement(selector, &(P4Stmts){&statement, 1, 1}, 0, parent, aliases);
}

static void list_holder(Selector *selector, const P4Stmt *statement, int parent,
                        const Alias *aliases) {
    int self = add_item(selector, ITEM_HOLDER, statement, parent);
    Item *item = &LAST(selector->items);
    if (statement->kind == P4_STMT_BLOCK) {
        item->own.last = item->own.first;
        for (size_t i = 0; i < statement->block.count; i++)
            list_statement(selector, &statement->block, i, self, aliases);
    } else if (statement->kind == P4_STMT_IF) {
        item->own = statement->branch.condition->range;
        trace_expression(selector->tracer, statement->branch.condition, aliases,
                         &item->code.effects);
        list_lone(selector, statement->branch.then, self, aliases);
        list_lone(selector, statement->branch.otherwise, self, aliases);
    } else if (statement->kind == P4_STMT_SWITCH) {
        item->own = statement->choice.subject->range;
        trace_expression(selector->tracer, statement->choice.subject, aliases, &item->code.effects);
        EACH (choice, statement->choice.cases)
            list_lone(selector, choice->body, self, aliases);
    } else {
        const P4Decl *control = statement->call->decl;
        aliases = aliases_of_call(selector->tracer, statement->call, aliases, &item->code.effects);
        trace_locals(selector->tracer, control, aliases, &item->code.effects);
        list_lone(selector, control->body, self, aliases);
    }
}

static void list_statement(Selector *selector, const P4Stmts *block, size_t index, int parent,
                           const Alias *aliases) {
    const P4Stmt *statement = block->at[index];
    P4StmtKind kind = statement->kind;
    const Region *region = region_around(selector->merge, statement);
    const P4Decl *called = kind == P4_STMT_CALL ? statement->call->decl : NULL;
    if (!region && (kind == P4_STMT_BLOCK || kind == P4_STMT_IF || kind == P4_STMT_SWITCH ||
                    (called && called->kind == P4_DECL_CONTROL && called->body &&
                     has_regions(selector, called, &called->body->range)))) {
        list_holder(selector, statement, parent, aliases);
        return;
    }
    bool jumps = kind == P4_STMT_EXIT || kind == P4_STMT_RETURN;
    add_item(selector, region ? ITEM_MARKED : jumps ? ITEM_JUMP : ITEM_PLAIN, statement, parent);
    trace_in_block(selector->tracer, block, index, aliases, &LAST(selector->items).code.effects);
    if (region)
        selector->covered[region - selector->merge->regions.at] +=
            statement->range.last - statement->range.first + 1;
}

static void list_items(Selector *selector) {
    for (BlockRole role = BLOCK_VERIFY; role < BLOCK_COUNT; role++) {
        const P4Decl *control = selector->merge->service.outline.blocks[role].decl;
        if (!control)
            continue;
        selector->role = role;
        const Alias *aliases = aliases_of_block(selector->tracer, role);
        size_t first = selector->items.count;
        list_holder(selector, control->body, NO_PARENT, aliases);
        trace_locals(selector->tracer, control, aliases, &selector->items.at[first].code.effects);
    }
}

static bool is_among_statements(const P4Decls *declarations, int token) {
    EACH (decl, *declarations)
        if (range_holds((*decl)->range, token))
            return ((*decl)->body && (*decl)->body->range.first < token &&
                    token <= (*decl)->body->range.last) ||
                   is_among_statements(&(*decl)->members, token);
    return false;
}

// A region that the listing missed would be left out without a word.
static bool check_regions_are_listed(const Selector *selector) {
    const Merge *merge = selector->merge;
    EACH (region, merge->regions)
        if (selector->covered[region - merge->regions.at] <=
                region->range.last - region->range.first &&
            is_among_statements(&merge->service.outline.program->declarations, region->range.first))
            return FAIL(merge->diagnostics, region->place,
                        "under a base, a region must hold whole statements of one block, in "
                        "ingress%s or in a control that is applied there",
                        merge->service.outline.blocks[BLOCK_EGRESS].decl ? ", in egress" : "");
    return true;
}

// Choosing.

static const Access *find_in_set(const Effects *effects, AccessKind kind, const PathSet *set) {
    EACH (access, *effects) {
        const Access *found = access->kind == kind ? path_set_find(set, access->path) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static void add_to_set(Arena *arena, PathSet *set, const Effects *effects, AccessKind kind,
                       bool (*is_wanted)(const char *path)) {
    EACH (access, *effects)
        if (access->kind == kind && is_wanted(access->path))
            path_set_add(arena, set, access);
}

static bool is_any(const char *path) {
    return *path;
}

static bool is_computed_by_program(const char *path) {
    return path_is_private(path) || string_equal(path, "std.checksum_error");
}

static bool is_state(const char *path) {
    return string_starts_with(path, "state#");
}

static bool is_main_control(BlockRole role) {
    return role == BLOCK_INGRESS || role == BLOCK_EGRESS;
}

// Checksums and digests stay if they cover what marked code writes.
static void keep_marked_code(Selector *selector) {
    EACH (item, selector->items) {
        if (item->kind == ITEM_MARKED)
            add_to_set(selector->merge->arena, &selector->written, &item->code.effects,
                       ACCESS_WRITE, is_any);
        bool follows_up = item->code.role > BLOCK_EGRESS && item->kind == ITEM_PLAIN &&
                          !effects_find(&item->code.effects, ACCESS_EMIT, "");
        for (const Item *part = item; follows_up && !item->is_kept;
             part = &selector->items.at[part->parent]) {
            item->is_kept = find_in_set(&part->code.effects, ACCESS_READ, &selector->written);
            follows_up = part->parent != NO_PARENT;
        }
        item->is_kept |= item->kind == ITEM_MARKED;
    }
}

// One pass backwards. `state` has the registers that kept code reads, wherever it does so, since
// they outlast the packet.
static void keep_what_is_needed(Selector *selector, PathSet *state) {
    Arena *arena = selector->merge->arena;
    const P4Program *program = selector->merge->service.outline.program;
    bool *is_named = NEW_ARRAY(arena, bool, program->tokens.count), has_later[BLOCK_COUNT] = {0};
    PathSet needed = {0};
    for (size_t i = selector->items.count; i-- > 0;) {
        Item *item = &selector->items.at[i];
        const P4Stmt *statement = item->code.statement;
        const Access *reader = find_in_set(&item->code.effects, ACCESS_WRITE, &needed);
        reader = reader ? reader : find_in_set(&item->code.effects, ACCESS_WRITE, state);
        if (reader && !item->is_kept)
            item->needed_by = *reader;
        item->is_kept |= reader || (item->kind == ITEM_JUMP && has_later[item->code.role]) ||
                         (statement->kind == P4_STMT_DECLARATION &&
                          is_named[statement->declaration->name_token]);
        if (!item->is_kept)
            continue;
        has_later[item->code.role] = true;
        if (item->parent != NO_PARENT)
            selector->items.at[item->parent].is_kept = true;
        add_to_set(arena, &needed, &item->code.effects, ACCESS_READ, is_computed_by_program);
        add_to_set(arena, state, &item->code.effects, ACCESS_READ, is_state);
        for (int token = item->own.first; token <= item->own.last; token++)
            if (program->tokens.at[token].refers)
                is_named[program->tokens.at[token].refers->name_token] = true;
    }
}

// Checking.

static const Access *find_forwarding(const Effects *effects) {
    EACH (access, *effects)
        if (access->kind == ACCESS_DROP ||
            (access->kind == ACCESS_WRITE && !path_is_private(access->path)))
            return access;
    return NULL;
}

static bool check_only_computes(Merge *merge, const Item *item) {
    const Access *forwarding = find_forwarding(&item->code.effects);
    if (!forwarding || item->kind == ITEM_MARKED || !is_main_control(item->code.role) ||
        (item->kind == ITEM_HOLDER && item->code.statement->kind == P4_STMT_CALL))
        return true;
    report_error(merge->diagnostics, p4_place(merge->service.outline.program, item->own),
                 "marked code depends on this unmarked statement, but a base must leave it out: "
                 "split it in two, or mark it");
    if (item->needed_by.path)
        (void)EXPLAIN(merge, service, item->needed_by.range, "its result is used here");
    return EXPLAIN(merge, service, forwarding->range,
                   "this changes the packet or its way, which is the base's job");
}

// Leaving out code that acts on a segment's result would disable the service.
static bool check_ignores_results(const Selector *selector, const Item *item,
                                  const PathSet *results) {
    Merge *merge = selector->merge;
    for (const Item *part = item;; part = &selector->items.at[part->parent]) {
        const Access *writer = find_in_set(&part->code.effects, ACCESS_READ, results);
        if (writer)
            return REFUSE(merge, service, item->own,
                          "this acts on a result of marked code, but it is unmarked, so a base "
                          "would leave it out: mark it, or remove it") ||
                   EXPLAIN(merge, service, writer->range, "the result is made here");
        if (part->parent == NO_PARENT)
            return true;
    }
}

static bool steers(const Merge *merge, const Effects *effects) {
    return effects_find_use(effects, merge->service.outline.architecture->steering);
}

// A drop that picks no port is a verdict, not forwarding, even if it depends on a header's field.
static bool only_drops(const Merge *merge, const Effects *effects) {
    return effects_find(effects, ACCESS_DROP, "") && !steers(merge, effects);
}

// Forwarding drops what it cannot route: by a header's absence, the EtherType, the TTL, the
// architecture's metadata or its own variables.
static bool is_forwarding_input(const Selector *selector, const char *path) {
    const Access *ether_type =
        effects_find(&selector->merge->kept_effects[BLOCK_PARSER], ACCESS_READ, "hdr");
    if (!paths_overlap(path, "hdr"))
        return !path_is_private(path) || path_set_find(&selector->steering, path);
    const char *field = strrchr(path, '.');
    return (field && (string_equal(field, ".$valid") || p4_names_ttl(field + 1))) ||
           (ether_type && string_equal(ether_type->path, path));
}

// Leaving out a filter would let its packets through.
static bool check_is_no_filter(const Selector *selector, const Item *item) {
    Merge *merge = selector->merge;
    for (const Item *part = item; part;
         part = part->parent == NO_PARENT ? NULL : &selector->items.at[part->parent]) {
        if (steers(merge, &part->code.effects))
            continue;
        EACH (access, part->code.effects)
            if (access->kind == ACCESS_READ && !is_forwarding_input(selector, access->path))
                return REFUSE(merge, service, item->own,
                              "this filters packets, but it is unmarked, so a base would leave it "
                              "out: mark it, or remove it") ||
                       EXPLAIN(merge, service, access->range, "it drops them according to this");
    }
    return true;
}

// Marked code cannot fill in a header that is never added.
static bool check_adds_no_header(Merge *merge, const Item *item, const PathSet *written) {
    EACH (access, item->code.effects) {
        const char *validity =
            access->kind == ACCESS_WRITE ? strstr(access->path, ".$valid") : NULL;
        const Access *use =
            validity && !path_is_private(access->path)
                ? path_set_find(written, string_copy(merge->arena, access->path,
                                                     (size_t)(validity - access->path)))
                : NULL;
        if (use)
            return REFUSE(merge, service, access->range,
                          "this adds or removes a header for marked code, but it is unmarked, so a "
                          "base would leave it out: mark it") ||
                   EXPLAIN(merge, service, use->range, "the header is written here");
    }
    return true;
}

static bool check_can_be_left_out(const Selector *selector, const Item *item,
                                  const PathSet *results) {
    const Effects *effects = &item->code.effects;
    bool acts = item->kind == ITEM_JUMP || effects_find(effects, ACCESS_WRITE, "") ||
                effects_find(effects, ACCESS_DROP, "");
    if (!acts || !is_main_control(item->code.role))
        return true;
    return check_ignores_results(selector, item, results) &&
           (!only_drops(selector->merge, effects) ||
            (check_ignores_results(selector, item, &selector->written_so_far) &&
             check_is_no_filter(selector, item))) &&
           check_adds_no_header(selector->merge, item, &selector->written);
}

static bool check_items(Selector *selector) {
    EACH (item, selector->items)
        if (steers(selector->merge, &item->code.effects))
            EACH (access, item->code.effects)
                path_set_add(selector->merge->arena, &selector->steering, access);
    PathSet results = {0};
    EACH (item, selector->items) {
        const Effects *effects = &item->code.effects;
        if (!(item->is_kept ? check_only_computes(selector->merge, item)
                            : check_can_be_left_out(selector, item, &results)))
            return false;
        if (item->kind == ITEM_MARKED)
            add_to_set(selector->merge->arena, &selector->written_so_far, effects, ACCESS_WRITE,
                       is_any);
        if (item->kind == ITEM_MARKED ||
            (item->is_kept && find_in_set(effects, ACCESS_READ, &results)))
            add_to_set(selector->merge->arena, &results, effects, ACCESS_WRITE, path_is_private);
    }
    return true;
}

// Applying the choice.

static void note_left_out(const Selector *selector) {
    Merge *merge = selector->merge;
    Text lines = {.arena = merge->arena};
    int count = 0;
    EACH (item, selector->items) {
        if (item->is_kept || !is_main_control(item->code.role) ||
            !(find_forwarding(&item->code.effects) ||
              effects_find(&item->code.effects, ACCESS_WRITE, "")))
            continue;
        if (count++ < LINES_IN_A_NOTE)
            text_printf(
                &lines, "%s%s", lines.length ? ", " : "",
                place_name(merge->arena, p4_place(merge->service.outline.program, item->own)));
    }
    if (count > LINES_IN_A_NOTE)
        text_printf(&lines, " and %d more", count - LINES_IN_A_NOTE);
    if (count)
        PUSH(merge->arena, &merge->notes,
             string_format(merge->arena,
                           "The base forwards, so the service's own unmarked forwarding is left "
                           "out (%s).",
                           text_string(&lines)));
}

static void apply_choice(const Selector *selector) {
    Merge *merge = selector->merge;
    EACH (item, selector->items) {
        P4Range range = item->code.statement->range;
        if (item->is_kept) {
            merge->runs[item->code.role] = true;
            PUSH(merge->arena, &merge->kept, item->code);
            EACH (access, item->code.effects)
                PUSH(merge->arena, &merge->kept_effects[item->code.role], *access);
        } else if (item->parent != NO_PARENT && selector->items.at[item->parent].is_kept) {
            printer_remove(&merge->service.printer, range);
            if (item->is_bare)
                printer_replace(&merge->service.printer, range, "{}");
        }
    }
}

const Access *find_kept(const Merge *merge, AccessKind kind, const char *path) {
    const Access *found = NULL;
    for (BlockRole role = 0; role < BLOCK_COUNT && !found; role++)
        found = effects_find(&merge->kept_effects[role], kind, path);
    return found;
}

bool select_service_code(Merge *merge) {
    Selector selector = {merge, &merge->service.tracer,
                         .covered = NEW_ARRAY(merge->arena, int, merge->regions.count)};
    list_items(&selector);
    merge->kept_effects[BLOCK_PARSER] = trace_block(selector.tracer, BLOCK_PARSER);
    if (merge->diagnostics->error || !check_regions_are_listed(&selector))
        return false;
    keep_marked_code(&selector);
    PathSet state = {0};
    for (size_t known = SIZE_MAX; known != state.accesses.count;) {
        known = state.accesses.count;
        keep_what_is_needed(&selector, &state);
    }
    if (!check_items(&selector))
        return false;
    if (!merge->is_generated)
        note_left_out(&selector);
    apply_choice(&selector);
    return true;
}
