p4span_tests(topologies)
