#pragma once
#include "proto/json/value.h"

namespace rasterd {

// The JSON Schema of a scene, of which SceneSchema gives the text.
Json SceneSchemaTree();

}  // namespace rasterd
