# Each fuzz_*.c is a libFuzzer target. To run one:
#   CC=clang cmake -S . -B build-fuzz -DP4SPAN_FUZZ=ON -DP4SPAN_SANITIZE=ON \
#       -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link
#   cmake --build build-fuzz --target fuzz_p4 && build-fuzz/tests/fuzz/fuzz_p4 CORPUS
# Other builds compile them without linking, so that they do not rot.
option(P4SPAN_FUZZ "Link the fuzz targets with libFuzzer" OFF)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(file ${targets})
  get_filename_component(name ${file} NAME_WE)
  if(P4SPAN_FUZZ)
    add_executable(${name} ${file})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${file})
  endif()
  target_link_libraries(${name} PRIVATE codegen topologies)
endforeach()
