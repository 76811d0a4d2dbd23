// The header's version byte, which identifies its layout.
#pragma once

#include "codegen/codegen.h"

// Of all that a layout means apart from its fields: the bitmap, the programs, how it travels, and
// which segments hand values to which.
Digest version_form(const Slicing *slicing, const Deployment *deployment);
// The version of a layout that is new. It is never the previous one.
int version_choose(const Slicing *slicing, const HeaderLayout *header,
                   const HeaderLayout *previous);
