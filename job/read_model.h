// The job's "model": a trained model, compiled to a marked program and its entries.
#pragma once

#include "job/reader.h"

MUST_CHECK bool read_model(const Reader *reader, const Source **program, const Source **entries);
