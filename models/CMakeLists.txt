# The archive, since every run would pay to load one more shared library.
find_library(PROTOBUF_C_LIBRARY NAMES libprotobuf-c.a protobuf-c REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(OUTPUT onnx.pb-c.c onnx.pb-c.h DEPENDS formats/onnx.proto
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/formats --c_out=. onnx.proto)

p4span_library(models USES base ${PROTOBUF_C_LIBRARY} m)
target_sources(models PRIVATE onnx.pb-c.c)
target_include_directories(models SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Scalers must round as NumPy's do, after each operation.
target_compile_options(models PRIVATE -ffp-contract=off)

# p4/tna/flow.p4.in becomes model_tna_flow_template, and so on.
file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} p4/*.p4.in)
foreach(template ${templates})
  string(REGEX REPLACE "^p4/(.*)\\.p4\\.in$" "model_\\1_template" symbol ${template})
  string(REPLACE "/" "_" symbol ${symbol})
  p4span_embed(models ${symbol} ${template})
endforeach()

install(PROGRAMS export_sklearn.py DESTINATION ${CMAKE_INSTALL_DATADIR}/p4span)
