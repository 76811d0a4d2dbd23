// Finds the tables whose entries count only on a packet's first switch.
#pragma once

#include "slicer/analysis.h"

void find_entry_tables(Analysis *analysis);
