p4span_tests(job)
foreach(part types v1model tna)
  p4span_embed(equivalence_helpers random_${part} ${part}.p4.in)
endforeach()
