# These plan a job, damage its bundle as a file edit would, and run the real command.
find_program(VERIFY_TEST_PYTHON python3 HINTS /usr/bin)
if(NOT VERIFY_TEST_PYTHON)
  message(STATUS "Python is not installed, so the tests of verify and emulate are left out")
  return()
endif()

foreach(name verify damage programs rollout emulate export veth)
  add_test(NAME verify_${name}
    COMMAND ${VERIFY_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(verify_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "P4SPAN=$<TARGET_FILE:p4span>")
endforeach()
