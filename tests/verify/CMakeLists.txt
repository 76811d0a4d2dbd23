# These plan a job, damage its bundle as a file edit would, and run the real command.
p4span_script_tests(py ${PYTHON} -B)
