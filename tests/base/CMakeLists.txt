p4span_tests(base)
