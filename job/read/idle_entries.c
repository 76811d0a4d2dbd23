// Refuses entries in "forwarding" that are meant for packets which pass their switch, in a table
// that counts only on a packet's first switch. The program would quietly run without them.
#include "job/read/software.h"
#include "topologies/names.h"

typedef struct {
    const EntryTable *table;
    bool is_end; // of the program's traffic
    bool has_entries;
    const P4Command *passing; // an entry that a packet from another switch could meet
    const P4Command *idle;    // one of those that no switch uses for its own hosts
} Holder;

// One table, under one program's traffic.
typedef struct {
    const Reader *reader;
    Arena *arena;
    const char *name;
    Holder *holders; // by node
    Map used;        // the text of the entries that a switch uses for its own hosts
} Survey;

typedef enum { FROM_ANYWHERE, FROM_HOSTS, FROM_FABRIC } Origin;

// Which packets the entry can match, going by their ingress port.
static Origin origin_of(const P4Command *command, const EntryTable *table,
                        const FabricPorts *ports) {
    if (table->port_key < 0 || (size_t)table->port_key >= command->keys.count)
        return FROM_ANYWHERE;
    const P4Match *match = &command->keys.at[table->port_key];
    if (match->kind != P4_MATCH_EXACT)
        return FROM_ANYWHERE;
    unsigned number = 0;
    for (int i = 0; i < (match->value.bits + 7) / 8; i++)
        number = number << 8 | match->value.bytes[i];
    return ports_have(ports, (int)number) ? FROM_FABRIC : FROM_HOSTS;
}

static bool is_of_table(const Survey *survey, const P4Command *command) {
    return command->target && string_equal(command->target_name, survey->name);
}

// NULL unless the command is for one of the switch's entry tables.
static const EntryTable *table_of(const Software *software, const P4Command *command) {
    EACH (table, software->slicing->entry_tables)
        if (table->decl == command->target)
            return table;
    return NULL;
}

static void note_entries(Survey *survey, size_t node) {
    const Job *job = survey->reader->job;
    Holder *holder = &survey->holders[node];
    EACH (command, job->forwarding[node]) {
        if (!is_of_table(survey, command))
            continue;
        holder->has_entries = true;
        holder->table = holder->table ? holder->table : table_of(job->software[node], command);
        if (!holder->table)
            return;
        Origin origin = origin_of(command, holder->table, &job->ports[node]);
        if (origin != FROM_HOSTS && !holder->passing)
            holder->passing = command;
        if (origin != FROM_FABRIC && holder->is_end)
            map_intern_name(survey->arena, &survey->used, command->text, 0);
    }
}

// One file may serve many switches, so an entry is idle only if none of them has a use for it.
static const P4Command *find_idle(const Survey *survey, size_t node) {
    const Job *job = survey->reader->job;
    const Holder *holder = &survey->holders[node];
    EACH (command, job->forwarding[node])
        if (holder->passing && is_of_table(survey, command) &&
            origin_of(command, holder->table, &job->ports[node]) != FROM_HOSTS &&
            map_get_name(&survey->used, command->text) < 0)
            return command;
    return NULL;
}

static bool refuse(const Survey *survey, int source, int node) {
    const Reader *reader = survey->reader;
    const Holder *holder = &survey->holders[node];
    const char *table = holder->table->decl->name;
    const char *first = switch_name(reader->arena, reader->job->topology, source);
    const char *later = switch_name(reader->arena, reader->job->topology, node);
    bool has_entries = survey->holders[source].has_entries;
    report_error(reader->diagnostics, (holder->idle ? holder->idle : holder->passing)->place,
                 "this entry of %s would not apply to the packets that come from %s: only marked "
                 "code uses '%s', so only the entries on a packet's first switch count%s",
                 later, first, table,
                 has_entries ? "" : string_format(reader->arena, ", and %s has none", first));
    report_note(reader->diagnostics, holder->table->place, "'%s' is applied here", table);
    report_note(reader->diagnostics, (Place){0},
                "in \"forwarding\", give each ingress switch the entries for the packets of its "
                "own hosts, or a table_set_default if it needs none, and remove those for packets "
                "that only pass; entries that hold everywhere belong in \"entries\"");
    return false;
}

static bool check_paths(const Survey *survey, const InOutPaths *paths) {
    const PathGraph *graph = &paths->graph;
    Arena *scratch = arena_child(survey->arena);
    bool *is_on_path = arena_copy(scratch, paths->ends, graph->count * sizeof(bool));
    path_graph_mark_earlier(graph, is_on_path);
    int source = graph->order[0];
    for (int step = graph->count - 1; step > 0; step--) {
        if (!is_on_path[step])
            continue;
        const Holder *holder = &survey->holders[graph->order[step]];
        if (holder->idle || (holder->passing && !survey->holders[source].has_entries))
            return refuse(survey, source, graph->order[step]);
    }
    arena_destroy(scratch);
    return true;
}

static bool check_table(Survey *survey, const Traffic *traffic) {
    const Topology *topology = survey->reader->job->topology;
    survey->holders = NEW_ARRAY(survey->arena, Holder, topology->nodes.count);
    Ints ends = traffic_ends(survey->arena, traffic);
    EACH (node, ends)
        survey->holders[*node].is_end = true;
    for (size_t node = 0; node < topology->nodes.count; node++)
        note_entries(survey, node);
    bool any_passing = false, any_idle = false;
    for (size_t node = 0; node < topology->nodes.count; node++) {
        survey->holders[node].idle = find_idle(survey, node);
        any_passing |= survey->holders[node].passing != NULL;
        any_idle |= survey->holders[node].idle != NULL;
    }
    Routes *routes = routes_create(survey->arena, topology, traffic);
    EACH (source, *routes_sources(routes)) {
        if (!any_idle && (!any_passing || survey->holders[*source].has_entries))
            continue;
        const InOutPaths *paths = routes_from(routes, *source);
        if (!paths) // the planner refuses a routing with so many
            break;
        if (!check_paths(survey, paths))
            return false;
    }
    return true;
}

static bool check_programs(const Reader *reader, const EntryTable *table, const char *name) {
    const Job *job = reader->job;
    ProgramSet users = 0;
    EACH_BIT (index, table->segments)
        users |= 1 << job->segments.at[index].program;
    bool is_sound = true;
    EACH_BIT (index, users) {
        Survey survey = {reader, arena_child(reader->arena), .name = name};
        is_sound = is_sound && check_table(&survey, &job->programs.at[index].traffic);
        arena_destroy(survey.arena);
    }
    return is_sound;
}

bool check_no_idle_entries(const Reader *reader) {
    const Job *job = reader->job;
    Map checked = {0};
    for (size_t node = 0; node < job->topology->nodes.count; node++)
        EACH (command, job->forwarding[node]) {
            const EntryTable *table = table_of(job->software[node], command);
            if (table && map_add_name(reader->arena, &checked, command->target_name) &&
                !check_programs(reader, table, command->target_name))
                return false;
        }
    return true;
}
