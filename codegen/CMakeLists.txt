p4span_library(codegen USES slicer)
p4span_embed(codegen codegen_types_template v1model/types.p4.in)
p4span_embed(codegen codegen_parser_template v1model/parser.p4.in)
p4span_embed(codegen codegen_controls_template v1model/controls.p4.in)
