// What the two files behind find_carried_values share. The cut's parts and sites match the
// analysis's units and sites by index.
#pragma once

#include "slicer/analysis.h"

int add_value(Analysis *analysis, CarriedValue value);
void carry_variables(Analysis *analysis);
