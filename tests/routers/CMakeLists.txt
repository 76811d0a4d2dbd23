find_program(ROUTERS_TEST_PYTHON python3 HINTS /usr/bin)
if(NOT ROUTERS_TEST_PYTHON)
  return()
endif()
foreach(name routers linux)
  add_test(NAME routers_${name}
    COMMAND ${ROUTERS_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(routers_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "P4SPAN=$<TARGET_FILE:p4span>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/verify")
endforeach()
