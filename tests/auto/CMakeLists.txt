find_program(AUTO_TEST_PYTHON python3 HINTS /usr/bin)
if(NOT AUTO_TEST_PYTHON)
  return()
endif()
add_test(NAME auto_jobs COMMAND ${AUTO_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_jobs.py)
set_tests_properties(auto_jobs PROPERTIES TIMEOUT 600
  ENVIRONMENT "P4SPAN=$<TARGET_FILE:p4span>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/verify")
