#include "job/pareto.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "cli/service_options.h"
#include "job/destination.h"

enum { OUTPUT, PLOT, POINTS, JSON };
enum { BAR_COLUMNS = 36 };

static const char *bundle_folder(Invocation *call, const Plan *plan) {
    return path_join(call->arena, option_value(call, OUTPUT),
                     string_format(call->arena, "units-%.15g", plan->resource_units));
}

static bool write_bundle(Invocation *call, JobRequest request, const Pareto *pareto,
                         const Plan *plan) {
    Arena *arena = call->arena;
    request.source = pareto_job_for(arena, pareto, plan);
    request.started = clock_seconds();
    const Destination *destination =
        destination_open(arena, bundle_folder(call, plan), call->diagnostics);
    const Outcome *outcome = destination ? job_run(arena, &request, call->diagnostics) : NULL;
    if (!outcome)
        return false;
    if (!plan_has_placement(outcome->plan))
        report_warning(call->diagnostics, (Place){0}, "%s has no placement: %s",
                       bundle_folder(call, plan), outcome->plan->reason);
    Strings inputs = job_input_paths(arena, pareto->job);
    return destination_write(arena, destination, &outcome->bundle, &inputs, call->diagnostics);
}

static bool write_plot(Invocation *call, const Frontier *frontier) {
    const char *name = option_value(call, PLOT);
    Text svg = pareto_to_svg(call->arena, frontier);
    FILE *file = fopen(name, "w");
    bool is_written = file && fwrite(svg.bytes, 1, svg.length, file) == svg.length;
    return (file && fclose(file) == 0 && is_written) ||
           FAIL(call->diagnostics, (Place){0}, "cannot write '%s': %s", name, strerror(errno));
}

static bool write_files(Invocation *call, const JobRequest *request, const Pareto *pareto) {
    EACH (plan, pareto->frontier->plans)
        if (option_value(call, OUTPUT) && !write_bundle(call, *request, pareto, *plan))
            return false;
    return !option_value(call, PLOT) || write_plot(call, pareto->frontier);
}

static void say_frontier(Invocation *call, const Frontier *frontier) {
    const char *bar = "####################################";
    say(call, "%14s %8s %8s %9s", "resource units", "copies", "switches", "mean hops");
    EACH (each, frontier->plans) {
        const Plan *plan = *each;
        int columns = (int)round(BAR_COLUMNS * plan->mean_hops / frontier->plans.at[0]->mean_hops);
        say(call, "%14.12g %8d %8d %9.4f  %.*s", plan->resource_units, plan->copies,
            plan->switches_used, plan->mean_hops, columns, bar);
    }
    say_blank_line(call);
    say(call, "%s. %s", counted(call->arena, (double)frontier->plans.count, "plan", "plans"),
        frontier->is_complete
            ? "That is the whole frontier."
            : "There may be more, or better ones: raise --points or \"time_limit\".");
}

static ExitStatus run_pareto(Invocation *call) {
    int most_points = DEFAULT_POINTS;
    if (!read_whole_number(call, POINTS, 2, MAX_POINTS, &most_points))
        return EXIT_BAD_INPUT;
    JobRequest request = {.source = read_operand(call),
                          .folder = path_folder(call->arena, call->operand),
                          .started = clock_seconds()};
    const Pareto *pareto =
        request.source ? pareto_run(call->arena, &request, most_points, call->diagnostics) : NULL;
    if (!pareto || (pareto->frontier->plans.count && !write_files(call, &request, pareto)))
        return failure_status(call);
    const Frontier *frontier = pareto->frontier;
    if (option_value(call, JSON))
        say_json(call, pareto_to_json(pareto));
    else if (frontier->plans.count)
        say_frontier(call, frontier);
    else
        say(call, "There is no plan. %s", frontier->first->reason);
    if (frontier->plans.count)
        return EXIT_DONE;
    return frontier->first->status == PLAN_INFEASIBLE ? EXIT_INFEASIBLE : EXIT_NO_PLAN;
}

const Command PARETO_COMMAND = {
    .name = "pareto",
    .operand = "JOB.json",
    .usage = "[-o DIR] [--plot FILE.svg] [--points N] [--json]",
    .summary = "Show the plans that trade resources against hops.",
    .details = "Finds the plans that no other beats in both resource units and mean hops,\n"
               "whatever the job's weights. The job's \"time_limit\" is for the whole search.",
    .example = "p4span pareto examples/classifier/job.json --plot frontier.svg",
    .options = {[OUTPUT] = {"output", 'o', "DIR", "write each plan's bundle, as DIR/units-N"},
                [PLOT] = {"plot", 0, "FILE.svg", "draw the frontier"},
                [POINTS] = {"points", 0, "N", "stop at this many plans (24)"},
                [JSON] = {"json", 0, NULL, "print the frontier as JSON"}},
    .run = run_pareto,
};
