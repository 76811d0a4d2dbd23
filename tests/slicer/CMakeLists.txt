p4span_tests(slicer)
p4span_embed(slicer_helpers sample_frame frame.p4)
