// `p4span model`, and jobs that name a model.
#include "tests/cli/command.h"

#define EXAMPLE PROJECT_FOLDER "/examples/forest"
#define FIXTURES PROJECT_FOLDER "/tests/models/fixtures"

static json_t *json_file(const char *folder, const char *name) {
    json_t *value = json_load_file(path_join(test_arena, folder, name), 0, NULL);
    assert_non_null(value);
    return json_owned_by(test_arena, value);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(the_report_and_summary_give_entries_stages_and_agreement) {
    const char *folder = scratch_folder();
    Ending ending =
        p4span(folder, 0, "model " EXAMPLE "/forest.json -o out --check " EXAMPLE "/rows.csv");
    assert_contains(ending.out, "agreement       100.00% (200 of 200 rows)");
    assert_string_equal(list_folder(folder), "out out/entries.txt out/program.p4 out/report.json");
    json_t *report = json_file(folder, "out/report.json");
    assert_int_equal(json_integer_value(json_at(report, "entries")),
                     count_of(read_file(folder, "out/entries.txt"), "\n"));
    assert_json(report, "check/accuracy", "1");
    assert_json(report, "segments/1/needs/stage", "5");
    assert_contains(read_file(folder, "out/program.p4"), "@!stage, 5!@ @!memory, 0.5!@");
    assert_contains(p4span(folder, 0, "slice out/program.p4").out, "meta.sum_0");
}

TEST(predict_prints_a_class_for_each_row_and_nothing_else) {
    const char *folder = scratch_folder();
    write_file(folder, "rows.csv", "1400,6,40000,443\n200,17,40000,5004\n");
    Ending ending = p4span(folder, 0, "model " EXAMPLE "/forest.json -o out --predict rows.csv");
    assert_string_equal(ending.out, "bulk\nvoice\n");
    ending = p4span(folder, 0,
                    "model " EXAMPLE "/forest.json -o out --predict rows.csv --threshold .999");
    assert_contains(ending.out, "?\n");
}

TEST(other_peoples_files_are_not_replaced) {
    const char *folder = scratch_folder();
    write_file(folder, "program.p4", "mine");
    assert_contains(p4span(folder, 2, "model " EXAMPLE "/forest.json -o .").err, "did not write");
    assert_string_equal(read_file(folder, "program.p4"), "mine");
}

TEST(an_update_keeps_the_options_and_the_program) {
    const char *folder = scratch_folder();
    p4span(folder, 0,
           "model " FIXTURES
           "/xgboost3-8.json --bits 8 -o old --set bounds={\"trees\":9,\"depth\":3}");
    p4span(folder, 0, "model " FIXTURES "/lightgbm3-8.txt --update old -o new");
    assert_string_equal(read_file(folder, "new/program.p4"), read_file(folder, "old/program.p4"));
    assert_contains(read_file(folder, "new/entries.txt"), "table_clear tree_8_odd\n");
    assert_contains(p4span(folder, 2, "model " FIXTURES "/xgboost2-8.json --update old -o new").err,
                    "needs a program that differs");
}

TEST(the_example_spreads_over_the_path_and_passes_verify) {
    const char *folder = scratch_folder();
    p4span(folder, 0, "plan " EXAMPLE "/job.json -o bundle");
    json_t *plan = json_file(folder, "bundle/plan.json");
    assert_json(plan, "status", "'optimal'");
    assert_json(plan, "metrics/mean_hops", "3.0");
    p4span(folder, 0, "verify " EXAMPLE "/job.json bundle");
}

TEST(a_job_takes_a_binary_model_and_cuts_it_to_fit) {
    const char *folder = scratch_folder();
    write_file(folder, "job.json",
               "{\"model\": \"" FIXTURES "/onnx-forest2-8.onnx\", \"topology\": \"clos:1,1,1\", "
               "\"capacity\": {\"stage\": 5, \"memory\": 1}, \"unfinished\": \"forward\", "
               "\"traffic\": [{\"from\": \"role:edge\", \"to\": \"role:core\"}]}");
    p4span(folder, 0, "plan job.json -o bundle");
    p4span(folder, 0, "verify job.json bundle");
}

static void write_line_job(const char *folder, const char *options, const char *base, int stages) {
    write_file(folder, "job.json",
               string_format(test_arena,
                             "{\"model\": {\"file\": \"" EXAMPLE "/forest.json\"%s}, %s"
                             "\"topology\": \"clos:1,1,1\", \"capacity\": {\"stage\": %d}, "
                             "\"unfinished\": \"forward\", "
                             "\"traffic\": [{\"from\": \"role:edge\", \"to\": \"role:core\"}]}",
                             options, base, stages));
}

#define ON_ROUTER "\"base\": \"builtin:ipv4\", "
#define WITH_TTL                                                                                   \
    ", \"features\": [\"ipv4.length\", \"ipv4.ttl\", \"ports.source\", \"ports.destination\"]"

TEST(the_first_switchs_ttl_costs_stages_only_once) {
    const char *folder = scratch_folder();
    write_line_job(folder, WITH_TTL ", \"stages\": 6", ON_ROUTER, 7);
    const char *summary = p4span(folder, 0, "plan job.json -o bundle").out;
    assert_null(strstr(summary, "left out"));
    assert_json(json_file(folder, "bundle/plan.json"), "segments/1/needs/stage", "6");
    p4span(folder, 0, "verify job.json bundle");
}

TEST(a_job_finds_the_cut_that_fits_and_its_plan_keeps_it) {
    const char *folder = scratch_folder();
    write_line_job(folder, WITH_TTL ", \"stages\": 5", ON_ROUTER, 8);
    assert_contains(p4span(folder, 3, "plan job.json -o stated").out,
                    "The model's \"stages\" sets");
    write_line_job(folder, WITH_TTL, ON_ROUTER, 8);
    p4span(folder, 0, "plan job.json -o bundle");
    assert_json(json_file(folder, "bundle/plan.json"), "programs/0/model_stages", "6");
    write_line_job(folder, WITH_TTL, ON_ROUTER, 20);
    p4span(folder, 0, "check job.json bundle/plan.json");
    p4span(folder, 0, "verify job.json bundle");
}

TEST(a_model_that_fits_in_no_cut_is_not_told_to_split_a_segment) {
    const char *folder = scratch_folder();
    write_line_job(folder, "", "", 3);
    const char *summary = p4span(folder, 3, "plan job.json -o bundle").out;
    assert_contains(summary, "No other \"stages\" of the model gives a plan");
    assert_null(strstr(summary, "Splitting"));
}

TEST(a_tna_model_marks_packets_on_the_built_in_router) {
    const char *folder = scratch_folder();
    write_file(folder, "job.json",
               "{\"model\": {\"file\": \"" EXAMPLE "/forest.json\", \"target\": \"tna\"}, "
               "\"base\": \"builtin:ipv4\", \"topology\": \"clos:1,1,1\", "
               "\"capacity\": {\"stage\": 9, \"memory\": 4}, \"unfinished\": \"forward\", "
               "\"traffic\": [{\"from\": \"role:edge\", \"to\": \"role:core\"}]}");
    p4span(folder, 0, "plan job.json -o bundle");
    p4span(folder, 0, "verify job.json bundle");
}

TEST(a_whole_tna_program_keeps_its_codes_apart_and_can_still_be_planned) {
    const char *folder = scratch_folder();
    p4span(folder, 0, "model " EXAMPLE "/forest.json -o . --target tna");
    assert_contains(read_file(folder, "program.p4"),
                    "@pa_solitary(\"ingress\", \"meta.tree_0_code_0\")");
    write_file(folder, "job.json",
               "{\"program\": \"program.p4\", \"topology\": \"clos:1,1,1\", "
               "\"capacity\": {\"stage\": 9, \"memory\": 4}, \"unfinished\": \"forward\", "
               "\"traffic\": [{\"from\": \"role:edge\", \"to\": \"role:core\"}]}");
    p4span(folder, 0, "plan job.json -o bundle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_report_and_summary_give_entries_stages_and_agreement),
        CASE(predict_prints_a_class_for_each_row_and_nothing_else),
        CASE(other_peoples_files_are_not_replaced),
        CASE(an_update_keeps_the_options_and_the_program),
        CASE(the_example_spreads_over_the_path_and_passes_verify),
        CASE(a_job_takes_a_binary_model_and_cuts_it_to_fit),
        CASE(a_whole_tna_program_keeps_its_codes_apart_and_can_still_be_planned),
        CASE(the_first_switchs_ttl_costs_stages_only_once),
        CASE(a_job_finds_the_cut_that_fits_and_its_plan_keeps_it),
        CASE(a_model_that_fits_in_no_cut_is_not_told_to_split_a_segment),
        CASE(a_tna_model_marks_packets_on_the_built_in_router),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
