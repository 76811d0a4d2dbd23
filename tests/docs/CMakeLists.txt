p4span_script_tests(py ${PYTHON} -B)
