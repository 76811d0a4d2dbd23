p4span_library(codegen USES slicer)
foreach(template v1model/types v1model/controls v1model/parser
                 tna/types tna/ingress tna/egress tna/parser)
  string(REPLACE / _ symbol codegen_${template})
  p4span_embed(codegen ${symbol} ${template}.p4.in)
endforeach()
