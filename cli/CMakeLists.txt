file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
add_executable(p4span ${sources})
target_link_libraries(p4span PRIVATE batch job web)
set_target_properties(p4span PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
p4span_embed(p4span manual_head manual_head.roff)
p4span_embed(p4span manual_tail manual_tail.roff)
install(TARGETS p4span)

# Linking every object makes two functions of one name an error, where the first would silently win.
get_property(libraries GLOBAL PROPERTY P4SPAN_LIBRARY_FILES)
target_link_options(p4span PRIVATE -Wl,--whole-archive ${libraries} -Wl,--no-whole-archive)

# The table of subcommands: a row for each `const Command NAME` in commands/.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${commands})
foreach(file ${commands})
  file(STRINGS ${file} definitions REGEX "^const Command [A-Z_]+ =")
  list(TRANSFORM definitions REPLACE "^const Command ([A-Z_]+).*" "COMMAND(\\1)\n")
  string(APPEND rows ${definitions})
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${rows}")
target_include_directories(p4span PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
