#pragma once
#include "core/import/import.h"

// assimp may crash or hang, so it runs in a child program. That answers with a GLB, which the glTF
// reader checks like any other, and whose textures that reader finds.
namespace rasterd {

inline constexpr std::string_view kAssimpProgram = "rasterd-assimp";

bool Is3ds(ByteView bytes);

// Reads the child's answer: a GLB with the up axis and warnings in its `extras`.
Model ReadAssimpReply(const ModelFile& reply);

}  // namespace rasterd
