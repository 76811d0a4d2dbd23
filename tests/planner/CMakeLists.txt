p4span_tests(planner)
