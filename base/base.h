// What every folder builds on: memory, containers, text, input files and diagnostics.
#pragma once

#include "base/arena.h"
#include "base/bits.h"
#include "base/clock.h"
#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "base/vec.h"
