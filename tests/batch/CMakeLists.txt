p4span_tests(cli_helpers batch)
