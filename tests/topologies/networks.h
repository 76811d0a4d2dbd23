// Reading and describing the small networks of these tests.
#pragma once

#include "tests/support/test.h"
#include "topologies/topology.h"

// The text with a double quote for each `.
const char *with_quotes(const char *text);
// These two fail the test unless the network loads.
Topology *generated(const char *name);
// The text is a file called "net". Each ` in it stands for a double quote.
Topology *network(const char *text);
Topology *network_if_valid(const char *text);
void assert_refused(const char *text, const char *message);
// As in "a:1-b:2* b:1-c:1=2.5", where * marks an assigned port and = a cost other than 1.
void assert_links(const Topology *topology, const char *expected);
// `ids` has a space between each two.
void assert_selects(const Topology *topology, const char *selector, const char *ids);
// Damaged and cut copies of the text are either read, or refused with an error.
void assert_survives_damage(const char *clean);
