p4span_library(codegen USES slicer)

# tna/types.p4.in becomes codegen_tna_types.
file(GLOB templates RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.p4.in)
foreach(template ${templates})
  string(REGEX REPLACE "(.*)/(.*)\\.p4\\.in" "codegen_\\1_\\2" symbol ${template})
  p4span_embed(codegen ${symbol} ${template})
endforeach()
