// Generates code for a line of switches, of which the first is the ingress.
#pragma once

#include "codegen/codegen.h"
#include "tests/slicer/sample.h"

// Each switch holds one segment, except that the first also holds the tied ones. The last holds
// none.
Deployment chain_deployment(const Slicing *slicing);
// Gives every switch the software.
void chain_install(Deployment *deployment, Software software);
const Generated *chain_generate(const Deployment *deployment);
const char *chain_program(const Generated *generated, size_t position);
