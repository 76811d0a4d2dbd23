// Writes down a finished analysis for people and for code generators.
#pragma once

#include "slicer/analysis.h"

void facts_collect(Analysis *analysis);
