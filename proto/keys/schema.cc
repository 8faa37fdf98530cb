#include "proto/keys/schema.h"

#include "proto/keys/declarations.h"

namespace rasterd {

Json SceneSchemaTree() {
  Json schema = kSceneType.Schema();
  schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  schema["title"] = "A rasterd scene";
  return schema;
}

}  // namespace rasterd
