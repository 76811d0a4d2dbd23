// The readers of topology files. Each is one file here, and one row of the table in load.c or, for
// a kind of JSON, of that in json_file.c.
#pragma once

#include "topologies/topology.h"

// Is given the text from its first visible character.
typedef bool FormatTest(const char *text);
// The topology lives in `arena`; `scratch` is destroyed once the reader returns.
typedef Topology *FormatReader(Arena *arena, Arena *scratch, const Source *source,
                               Diagnostics *diagnostics);

FormatTest containerlab_is, dot_is, gml_is, graphml_is, json_file_is, link_list_is, repetita_is;
FormatReader containerlab_read, dot_read, gml_read, graphml_read, json_file_read, link_list_read,
    repetita_read;

typedef bool JsonTest(const json_t *value);
typedef Topology *JsonReader(Arena *arena, Arena *scratch, const JsonDocument *document,
                             const json_t *value, Diagnostics *diagnostics);

JsonTest mininet_is, onos_is, onos_is_whole, opendaylight_is;
JsonReader mininet_read, node_link_read, onos_read, opendaylight_read;

// Objects that follow one another, as replies saved to one file do, are read as one.
MUST_CHECK const JsonDocument *json_file_parse(Arena *arena, const Source *source,
                                               Diagnostics *diagnostics);
