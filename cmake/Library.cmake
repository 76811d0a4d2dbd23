# p4span_library(NAME [USES library...]) builds the current folder's C files as a library.
function(p4span_library name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  set_property(GLOBAL APPEND PROPERTY P4SPAN_LIBRARY_FILES $<TARGET_FILE:${name}>)
endfunction()

# p4span_embed(TARGET SYMBOL FILE) defines `const char SYMBOL[]`: the file's bytes and a NUL.
function(p4span_embed target symbol file)
  set(input ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol} -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

# p4span_embed_list(TARGET SYMBOL NAME PATH [NAME PATH]...) defines `const FileList SYMBOL`.
function(p4span_embed_list target symbol)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.txt)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${list} CONTENT "${lines}\n" @ONLY)
  while(ARGN)
    list(POP_FRONT ARGN name path)
    list(APPEND inputs ${path})
  endwhile()
  add_custom_command(OUTPUT ${output} DEPENDS ${inputs} ${list} ${script}
    COMMAND ${CMAKE_COMMAND} -DLIST=${list} -DOUTPUT=${output} -DSYMBOL=${symbol} -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()

# p4span_embed_folder(TARGET SYMBOL FOLDER) does the same for every file below FOLDER.
function(p4span_embed_folder target symbol folder)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE names RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*)
  foreach(name ${names})
    list(APPEND files ${name} ${folder}/${name})
  endforeach()
  p4span_embed_list(${target} ${symbol} ${files})
endfunction()
