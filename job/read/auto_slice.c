#include "job/read/auto_slice.h"

#include <math.h>

#include "job/read/estimates.h"
#include "job/read/previous.h"
#include "job/read/software.h"
#include "job/search.h"
#include "slicer/auto/auto.h"

enum { MAX_TRIALS = 200, MAX_ROOMS = 16, TRIALS_IN_TIME = 4 };

// Lower is better, field by field.
typedef struct {
    double cost; // INFINITY without a plan
    int carried_bits;
} Score;

typedef struct {
    const Reader *reader;
    Cutter *cutter;
    double deadline;
    int trials;
    Map tried;
    Cuts best; // empty until some cuts can be sliced
    Score score;
} Chooser;

static Score score_of(Arena *arena, const Chooser *chooser, const Slicing *slicing) {
    Job job = *chooser->reader->job;
    // Cuts are judged by the one program's plan for all its traffic, from scratch.
    job.traffic = chooser->reader->program->traffic;
    job.programs.count = 0;
    job.previous = NULL;
    job.is_best_effort = false;
    job.slicing = slicing;
    job.segments = slicing->segments;
    apply_estimates(arena, &job);
    job.time_limit = fmin(chooser->deadline - clock_seconds(), job.time_limit / 2 / TRIALS_IN_TIME);
    JobRequest request = {.started = clock_seconds()};
    const Plan *plan = job_search(arena, &job, &request, diagnostics_create(arena));
    Score score = {plan && plan_has_placement(plan) ? plan->cost : INFINITY, 0};
    EACH (value, slicing->carried)
        score.carried_bits += value->bits;
    return score;
}

static bool is_better(Score a, Score b) {
    bool costs_alike = fabs(a.cost - b.cost) <= 1e-9 * fabs(a.cost);
    return isfinite(a.cost) && (costs_alike ? a.carried_bits < b.carried_bits : a.cost < b.cost);
}

static bool is_spent(const Chooser *chooser) {
    return chooser->best.count &&
           (chooser->trials >= MAX_TRIALS || clock_seconds() > chooser->deadline);
}

// Returns whether they are the best so far.
static bool try_cuts(Chooser *chooser, const Cuts *cuts) {
    Arena *arena = chooser->reader->arena;
    if (is_spent(chooser) || map_intern(arena, &chooser->tried, cuts->at, cuts->count * sizeof(int),
                                        chooser->trials) != chooser->trials)
        return false;
    chooser->trials++;
    Arena *scratch = arena_child(arena);
    const Slicing *slicing =
        cutter_slice(scratch, chooser->cutter, cuts, diagnostics_create(scratch));
    Score score = slicing ? score_of(scratch, chooser, slicing) : (Score){INFINITY, 0};
    arena_destroy(scratch);
    if (!slicing || (chooser->best.count && !is_better(score, chooser->score)))
        return false;
    chooser->best =
        (Cuts){arena_copy(arena, cuts->at, cuts->count * sizeof(int)), cuts->count, cuts->count};
    chooser->score = score;
    return true;
}

static Estimate largest_room(const Job *job) {
    Estimate room = {job_states(job, "stage") ? 1 : INT32_MAX,
                     job_states(job, "memory") ? 0 : INFINITY};
    for (size_t node = 0; node < job->topology->nodes.count; node++) {
        double stages = resources_amount(&job->capacity[node], "stage") - HEADER_HANDLING.stages;
        room.stages = (int)fmin(fmax(room.stages, stages), INT32_MAX);
        room.memory = fmax(room.memory, resources_amount(&job->capacity[node], "memory") -
                                            HEADER_HANDLING.memory);
    }
    return room;
}

// Smaller rooms suit smaller switches, and leave stages for the values that segments copy.
static void try_proposals(Chooser *chooser) {
    Estimate largest = largest_room(chooser->reader->job), room = largest;
    for (int i = 0; i < MAX_ROOMS && room.stages > 0 && !is_spent(chooser); i++) {
        CutsList proposals = cutter_propose(chooser->reader->arena, chooser->cutter, room);
        EACH (cuts, proposals)
            try_cuts(chooser, cuts);
        if (largest.stages == INT32_MAX)
            room.memory *= 0.75;
        else
            room.stages = MIN(room.stages - 1, MAX_ROOMS - 1 - i);
    }
}

// Moves each cut to every place between its neighbours, nearest first, while that helps.
static void improve(Chooser *chooser) {
    Arena *arena = chooser->reader->arena;
    int pieces = cutter_piece_count(chooser->cutter);
    for (bool improved = isfinite(chooser->score.cost); improved;) {
        improved = false;
        for (int step = 1; step < pieces && !improved; step++)
            for (size_t move = 2; move < 2 * chooser->best.count && !improved; move++) {
                Cuts cuts = chooser->best;
                size_t i = move / 2;
                int to = cuts.at[i] + (move % 2 ? step : -step);
                if (to <= cuts.at[i - 1] || to >= (i + 1 < cuts.count ? cuts.at[i + 1] : pieces) ||
                    is_spent(chooser))
                    continue;
                cuts.at = arena_copy(arena, cuts.at, cuts.count * sizeof(int));
                cuts.at[i] = to;
                improved = try_cuts(chooser, &cuts);
            }
    }
}

// Other cuts would reload every switch, so a replan keeps the earlier ones if they have a plan.
// Deployed ones are kept in any case.
static bool keep_earlier_cuts(Chooser *chooser, Cuts *cuts) {
    const Reader *reader = chooser->reader;
    const Cuts *earlier = earlier_cuts(reader, cutter_piece_count(chooser->cutter));
    if (!earlier)
        return false;
    *cuts = *earlier;
    if (reader->job->deployed)
        return cutter_slice(reader->arena, chooser->cutter, cuts,
                            diagnostics_create(reader->arena));
    return try_cuts(chooser, cuts) && isfinite(chooser->score.cost);
}

// Those of the cheapest plan or, if none has one, the most promising.
static bool choose_cuts(const Reader *reader, Cutter *cutter, Cuts *cuts) {
    Chooser chooser = {.reader = reader,
                       .cutter = cutter,
                       .deadline = clock_seconds() + reader->job->time_limit / 2};
    if (keep_earlier_cuts(&chooser, cuts))
        return true;
    try_proposals(&chooser);
    // One segment can always be sliced, unless the program itself is at fault.
    Cuts whole = {NEW(reader->arena, int), 1, 1};
    try_cuts(&chooser, &whole);
    improve(&chooser);
    *cuts = chooser.best;
    return cuts->count || cutter_slice(reader->arena, cutter, &whole, reader->diagnostics);
}

// The job's files, with these in place of those of the same names.
static Files with_replaced(Arena *arena, const Files *files, const FileList *replacements) {
    Files result = {.folder = files->folder, .controllers = files->controllers};
    EACH (file, *replacements)
        files_supply(arena, &result, *file);
    EACH (file, files->supplied)
        files_supply(arena, &result, *file);
    return result;
}

static void note_cuts(const Reader *reader, const Cutter *cutter, const Cuts *cuts) {
    Arena *arena = reader->arena;
    add_note(reader, string_format(arena,
                                   "Automatic slicing made %zu segment%s, and the status holds for "
                                   "those; 'p4span slice JOB --write' saves them.",
                                   cuts->count, cuts->count == 1 ? "" : "s"));
    EACH (line, *cutter_forwarding_lines(cutter))
        add_note(reader,
                 string_format(arena, "%s stays unmarked, since it is part of forwarding.", *line));
}

const P4Program *slice_automatically(const Reader *reader, Field field, const P4Program *program,
                                     Between between) {
    Arena *arena = reader->arena;
    Field control = field_top(reader, "auto_slice");
    AutoRequest request = {.program = program, .between = between};
    if (!field_string(reader, control, &request.control))
        return NULL;
    if (control.value)
        request.control_named_at = field_place(reader, control);
    Cutter *cutter;
    Cuts cuts;
    if (!cutter_create(arena, &request, &cutter, reader->diagnostics))
        return NULL;
    if (!cutter)
        return program;
    if (!choose_cuts(reader, cutter, &cuts))
        return NULL;
    note_cuts(reader, cutter, &cuts);
    reader->program->auto_cuts = (AutoCuts){cutter_piece_count(cutter), cuts};
    Job *job = reader->job;
    FileList to_save = cutter_write(arena, cutter, &cuts, MARKERS_ON_OWN_LINES);
    EACH (file, to_save)
        PUSH(arena, &job->auto_marked, *file);
    FileList marked = cutter_write(arena, cutter, &cuts, MARKERS_INLINE);
    Files own = job->files;
    job->files = with_replaced(arena, &own, &marked);
    program = read_p4(reader, field, field_file(reader, field));
    job->files = own;
    return program;
}
