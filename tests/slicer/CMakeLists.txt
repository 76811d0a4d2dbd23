p4span_tests(slicer)
p4span_embed(slicer_helpers sample_tna_frame tna_frame.p4)
p4span_embed(slicer_helpers sample_frame frame.p4)
