// Loads programs with their entries. What switches have in common is read and kept once, so a large
// table costs no more for being on many switches.
#pragma once

#include "verify/lab.h"

// By node and side; NULL for a node that runs no P4. Switches with the same program and entries get
// the same image. Also sets the lab's goals and its empty segments.
typedef const Image *ImagePair[SIDES];
MUST_CHECK ImagePair *images_read(Arena *scratch, Lab *lab);
