#pragma once
#include "core/import/import.h"

// assimp may crash or hang, so it runs in a child program, rasterd-assimp, which lies beside the
// executable. The child is given the model's bytes and can open no file. It answers with a GLB,
// which the glTF reader checks like any other, and whose textures that reader finds.
namespace rasterd {

bool IsFbx(ByteView bytes);
bool IsDae(ByteView bytes);

Model ReadFbx(const ModelFile& file);
Model ReadDae(const ModelFile& file);

// Reads the child's answer: a GLB with the unit, the up axis and warnings in its `extras`.
Model ReadAssimpReply(const ModelFile& reply);

}  // namespace rasterd
