// The order of a rollout, against a search of every set of new switches on every path.
//
//   rollout_order [COUNT [FIRST_SEED]]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "job/bundle.h"
#include "job/rollout/rollout.h"
#include "tests/job/fixtures.h"

enum { MOST_SWITCHES = 8, STATES = 1 << MOST_SWITCHES };
enum { BEFORE, AFTER };

static long count = 1500, first_seed = 1;

typedef struct {
    const Job *job;
    Paths paths;
    int switches;
    Bits held[2][MOST_SWITCHES];
    bool changes_layout;
    int changed; // a set of switches, as is a state: those that are new
    bool is_safe[STATES];
} Case;

static const char *random_job(Random *random) {
    Text job = {.arena = test_arena};
    int switches = 4 + random_below(random, MOST_SWITCHES - 3);
    text_append(&job, "{\"capacity\": {\"stage\": 9}, \"segments\": [");
    for (int id = 0, segments = 1 + random_below(random, 4); id < segments; id++) {
        text_printf(&job, "%s{\"id\": %d, \"needs\": {\"stage\": 1}, \"after\": [", id ? "," : "",
                    id);
        if (id && random_below(random, 5))
            text_printf(&job, "%d", random_below(random, 3) ? id - 1 : random_below(random, id));
        text_append(&job, "]}");
    }
    text_append(&job, "], \"topology\": {\"nodes\": [");
    for (int node = 0; node < switches; node++)
        text_printf(&job, "%s{\"id\": \"%d\"}", node ? "," : "", node);
    text_append(&job, "], \"links\": [");
    for (int node = 1; node < switches; node++) {
        int parent = node - 1 - (node > 1 && !random_below(random, 3));
        text_printf(&job, "%s{\"source\": \"%d\", \"target\": \"%d\"}", node > 1 ? "," : "", node,
                    parent);
        if (parent && !random_below(random, 3))
            text_printf(&job, ",{\"source\": \"%d\", \"target\": \"%d\"}", node,
                        random_below(random, parent));
    }
    text_append(&job, "]}, \"traffic\": [");
    for (int flow = 0, flows = 1 + random_below(random, 5); flow < flows; flow++)
        text_printf(&job, "%s{\"from\": \"%d\", \"to\": \"%d\"}", flow ? "," : "",
                    random_below(random, switches), random_below(random, switches));
    text_append(&job, "]}");
    return text_string(&job);
}

static Paths list_paths(const Job *job) {
    Routes *routes = routes_create(test_arena, job->topology, &job->traffic);
    Paths all = {0};
    EACH (source, *routes_sources(routes)) {
        const InOutPaths *paths = routes_from(routes, *source);
        for (int step = 0; step < paths->graph.count; step++) {
            Paths some =
                path_graph_list(test_arena, &paths->graph, step, paths->ends[step] ? 999 : 0);
            EACH (path, some)
                PUSH(test_arena, &all, *path);
        }
    }
    return all;
}

static bool is_served(const Case *sample, const Ints *path, int state) {
    Bits finished = 0;
    EACH (node, *path) {
        if (sample->changes_layout && (state >> *node & 1) != (state >> path->at[0] & 1))
            return false;
        finished =
            segments_run(&sample->job->segments, sample->held[state >> *node & 1][*node], finished);
    }
    return finished == bits_below((int)sample->job->segments.count);
}

static bool is_harmed(const Case *sample, const Ints *path, int state) {
    return is_served(sample, path, 0) && !is_served(sample, path, state);
}

static bool serves_all(const Case *sample, int state) {
    EACH (path, sample->paths)
        if (!is_served(sample, path, state))
            return false;
    return true;
}

// Starts with everything everywhere, and takes copies away while the paths allow.
static void place_randomly(Case *sample, Random *random, int age) {
    int segments = (int)sample->job->segments.count;
    for (int node = 0; node < sample->switches; node++)
        sample->held[age][node] = bits_below(segments);
    for (int tries = 0; tries < 3 * segments * sample->switches; tries++) {
        Bits *held = &sample->held[age][random_below(random, sample->switches)], before = *held;
        *held &= ~bit(random_below(random, segments));
        if (!serves_all(sample, age == AFTER ? STATES - 1 : 0))
            *held = before;
    }
}

static Outcome outcome_with(const Outcome *planned, const Job *job, Bits *held) {
    Plan *plan = arena_copy(test_arena, planned->plan, sizeof(Plan));
    plan->held = held;
    return (Outcome){.job = job, .plan = plan, .members = planned->members};
}

static json_t *plan_rollout(Case *sample, const Outcome *planned) {
    Job old_job = *sample->job, new_job = *sample->job;
    old_job.segments.at =
        arena_copy(test_arena, old_job.segments.at, old_job.segments.count * sizeof(Segment));
    LAST(old_job.segments).id += sample->changes_layout;
    Outcome old = outcome_with(planned, &old_job, sample->held[BEFORE]);
    Text text = plan_file_text(test_arena, &old, NULL);
    new_job.previous = stored_plan_read(
        test_arena, source_create(test_arena, "old.json", text_string(&text), text.length),
        test_diagnostics);
    assert_succeeds(new_job.previous);
    Outcome new = outcome_with(planned, &new_job, sample->held[AFTER]);
    json_t *rollout = rollout_plan(test_arena, &new, INFINITY, test_diagnostics);
    assert_succeeds(rollout);
    return rollout;
}

static void make_case(Case *sample, Random *random) {
    sample->paths = list_paths(sample->job);
    sample->switches = (int)sample->job->topology->nodes.count;
    sample->changes_layout = !random_below(random, 10);
    place_randomly(sample, random, BEFORE);
    place_randomly(sample, random, AFTER);
    if (!random_below(random, 5))
        sample->held[BEFORE][random_below(random, sample->switches)] = 0;
    for (int node = 0; node < sample->switches; node++)
        if (sample->changes_layout || sample->held[BEFORE][node] != sample->held[AFTER][node])
            sample->changed |= 1 << node;
    for (int state = 0; state < STATES; state++) {
        sample->is_safe[state] = true;
        EACH (path, sample->paths)
            sample->is_safe[state] &= !is_harmed(sample, path, state);
    }
}

// The fewest switches that must change at once, in the one step that need not be safe; 0 if there
// is a safe order.
static int least_jump(const Case *sample) {
    bool from_start[STATES] = {true}, to_end[STATES] = {true}; // the latter by the old switches
    for (int set = 1; set < STATES; set++)
        EACH_BIT (node, set & ~sample->changed ? 0 : set) {
            from_start[set] |= sample->is_safe[set] && from_start[set ^ 1 << node];
            to_end[set] |= sample->is_safe[sample->changed ^ set] && to_end[set ^ 1 << node];
        }
    int least = MOST_SWITCHES;
    for (int early = 0; early < STATES; early++)
        for (int late = 0; from_start[early] && late < STATES; late++)
            if (to_end[late] && !(early & late))
                least = MIN(least, bits_count(sample->changed ^ early ^ late));
    return least;
}

static int node_named(const json_t *id) {
    return (int)strtol(json_string_value(id), NULL, 10);
}

static void check_disrupted(const Case *sample, json_t *rollout, int done, int wave) {
    uint64_t expected = 0, listed = 0;
    for (int part = wave; part; part = (part - 1) & wave)
        EACH (path, sample->paths)
            if (is_harmed(sample, path, done | part))
                expected |= (uint64_t)1 << (path->at[0] * MOST_SWITCHES + LAST(*path));
    json_t *pair;
    size_t i;
    json_array_foreach (json_at(rollout, "disrupted"), i, pair)
        listed |= (uint64_t)1 << (node_named(json_at(pair, "from")) * MOST_SWITCHES +
                                  node_named(json_at(pair, "to")));
    assert_int_equal(listed, expected);
    assert_int_equal(json_integer_value(json_at(rollout, "disrupted_count")), bits_count(expected));
}

static void check_waves(const Case *sample, json_t *rollout, int jump) {
    int done = 0;
    json_t *ids, *id;
    size_t number, i;
    json_array_foreach (json_at(rollout, "waves"), number, ids) {
        int wave = 0;
        json_array_foreach (ids, i, id)
            wave |= 1 << node_named(id);
        assert_int_equal(wave & done, 0);
        if (jump && (json_int_t)number == json_integer_value(json_at(rollout, "disruptive_wave"))) {
            assert_int_equal(bits_count(wave), jump);
            check_disrupted(sample, rollout, done, wave);
        } else {
            for (int part = wave; part; part = (part - 1) & wave)
                assert_true(sample->is_safe[done | part]);
        }
        done |= wave;
        assert_true(sample->is_safe[done]);
    }
    assert_int_equal(done, sample->changed);
}

TEST(the_order_agrees_with_exhaustive_search) {
    long none = 0, ordered = 0;
    for (long seed = first_seed; seed < first_seed + count; seed++) {
        Random random = {(uint64_t)seed};
        const Outcome *planned = run_job(random_job(&random));
        assert_succeeds(planned);
        Case sample = {.job = planned->job};
        make_case(&sample, &random);
        json_t *rollout = plan_rollout(&sample, planned);
        int jump = least_jump(&sample);
        assert_string_equal(json_string_value(json_at(rollout, "status")), jump ? "none" : "safe");
        check_waves(&sample, rollout, jump);
        none += jump > 0;
        ordered += !jump && json_array_size(json_at(rollout, "waves")) > 1;
    }
    printf("%ld jobs: %ld with no safe order, %ld that need several waves\n", count, none, ordered);
    assert_true(none > count / 20 && ordered > count / 20);
}

int main(int argc, char **argv) {
    count = argc > 1 ? strtol(argv[1], NULL, 10) : count;
    first_seed = argc > 2 ? strtol(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {CASE(the_order_agrees_with_exhaustive_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
