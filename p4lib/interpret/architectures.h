// The architectures that the interpreter runs, one file each. lower/program.c lists them.
#pragma once

#include "p4lib/interpret/code.h"

extern const Architecture v1model_architecture, tna_architecture;
