#include "core/import/threemf/face_order.h"

#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {

void FaceOrder::AddPart(const ModelPart& part) {
  if (!parts_.insert(&part).second || part.Objects().empty()) return;
  // The part keeps its objects by id, which need not be the file's order.
  const pugi::xml_node resources = part.Objects().begin()->second.parent();
  for (const pugi::xml_node object : Children(resources, "object")) {
    ThrowIfStopped();
    earlier_[object] = count_;
    // A broken list matters only if the object is drawn, and is reported then.
    DefectOf([&] { count_ += part.ListOf(MeshOf(object), "triangles").indices.size() / 3; });
  }
}

}  // namespace rasterd
