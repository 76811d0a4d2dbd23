# Each test_*.js drives the page in Chromium, against a server of its own.
find_program(NODE node)
if(NOT NODE)
  message(STATUS "Node.js is not installed, so the web page is not tested")
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.js)
foreach(file ${tests})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test" page name ${name})
  add_test(NAME ${name} COMMAND ${NODE} ${file})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT P4SPAN=$<TARGET_FILE:p4span>)
endforeach()
