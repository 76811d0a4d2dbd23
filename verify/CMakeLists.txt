p4span_library(verify USES slicer topologies)
p4span_embed(verify mininet_makefile bmv2/Makefile.in)
p4span_embed(verify mininet_runner bmv2/run_lab.py)

# libpcap is loaded on first use, by the name that it has at run time, which Debian changes.
find_library(PCAP_LIBRARY pcap REQUIRED)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${PCAP_LIBRARY} OUTPUT_VARIABLE pcap_headers)
string(REGEX MATCH "SONAME +([^\n]+)" pcap_name "${pcap_headers}")
set_property(SOURCE capture.c PROPERTY COMPILE_DEFINITIONS PCAP_LIBRARY="${CMAKE_MATCH_1}")
