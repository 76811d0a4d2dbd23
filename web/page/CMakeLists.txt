# Embeds the page, and the examples that it offers, under the paths at which they are served.
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.html *.css *.js *.mjs *.svg *.txt)
list(REMOVE_ITEM names CMakeLists.txt)
foreach(name ${names})
  list(APPEND files /${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name})
endforeach()

# examples/index.json maps each example to the names of its files.
set(index "{}")
file(GLOB jobs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/job.json)
foreach(job ${jobs})
  cmake_path(GET job PARENT_PATH folder)
  cmake_path(GET folder FILENAME example)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  foreach(name ${names})
    list(APPEND files /examples/${example}/${name} ${folder}/${name})
  endforeach()
  list(JOIN names "\", \"" names)
  string(JSON index SET "${index}" ${example} "[\"${names}\"]")
endforeach()
file(CONFIGURE OUTPUT examples.json CONTENT "${index}\n" @ONLY)
list(APPEND files /examples/index.json ${CMAKE_CURRENT_BINARY_DIR}/examples.json)

add_library(page_files STATIC)
p4span_embed_list(page_files PAGE_FILES ${files})
target_link_libraries(page_files PRIVATE base)
target_link_libraries(web PRIVATE page_files)
