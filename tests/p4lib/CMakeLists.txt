p4span_tests(p4lib)
