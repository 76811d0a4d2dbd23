# These run real servers, and check each reply against the OpenAPI document.
p4span_script_tests(py ${PYTHON} -B)
