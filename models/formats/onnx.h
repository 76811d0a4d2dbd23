// What the readers of ONNX-ML's operators share.
#pragma once

#include "models/formats/formats.h"
#include "onnx.pb-c.h"

// An absent attribute reads as an empty one.
const Onnx__Attribute *onnx_attribute(const Onnx__Node *node, const char *name);
// Gives the model the operator's classes, with a score for each.
MUST_CHECK bool onnx_read_classes(ModelFile *in, const Onnx__Node *node, const char *integers);
// Gives the model as many outputs as the attribute says.
MUST_CHECK bool onnx_read_targets(ModelFile *in, const Onnx__Node *node, const char *attribute);
// Whether the operator's scores go through that function.
bool onnx_transform_is(const Onnx__Node *node, const char *name);

MUST_CHECK bool onnx_read_tree_classifier(ModelFile *in, const Onnx__Node *node);
MUST_CHECK bool onnx_read_tree_regressor(ModelFile *in, const Onnx__Node *node);
