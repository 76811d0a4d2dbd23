p4span_tests(job)
p4span_embed(equivalence_helpers random_frame frame.p4.in)
