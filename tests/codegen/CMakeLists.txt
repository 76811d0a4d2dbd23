p4span_tests(codegen slicer_helpers)
