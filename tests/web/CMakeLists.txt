# These run real servers from Python, and check each reply against the OpenAPI document.
find_program(SERVICE_TEST_PYTHON python3 HINTS /usr/bin)
if(NOT SERVICE_TEST_PYTHON)
  message(STATUS "Python is not installed, so the service's tests are left out")
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(file ${tests})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test" web name ${name})
  add_test(NAME ${name} COMMAND ${SERVICE_TEST_PYTHON} -B ${file})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "P4SPAN=$<TARGET_FILE:p4span>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endforeach()
