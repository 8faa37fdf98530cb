#include "core/scene/framed_scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/scene/extent.h"
#include "core/scene/face_marks.h"
#include "core/scene/shown_parts.h"
#include "core/scene/strays.h"

namespace rasterd {
namespace {

using MeshPointer = std::shared_ptr<const Mesh>;
using Kind = LeftOut::Kind;

class Framer {
 public:
  Framer(const Scene& scene, Framed framed) : scene_(scene), frames_all_(framed == Framed::kAll) {}

  FramedScene Find() {
    bool is_whole = true;
    bodies_.reserve(scene_.items.size());
    for (const Item& item : scene_.items) {
      ThrowIfStopped();
      bodies_.push_back(BodyOf(item));
      is_whole = is_whole && bodies_.back() == &item.mesh;
    }
    if (!frames_all_ && TrimByAlpha()) is_whole = false;
    if (is_whole) return {};
    Scene framed = {.upright = scene_.upright};
    for (size_t i = 0; i < bodies_.size(); ++i) {
      ThrowIfStopped();
      const Item& item = scene_.items[i];
      if (bodies_[i] != nullptr)
        framed.items.push_back({*bodies_[i], item.material, item.transform});
    }
    if (framed.items.empty()) return {};
    return {std::move(framed), {left_out_.begin(), left_out_.end()}, std::move(warnings_)};
  }

 private:
  // What is found for one item holds for its instances.
  using Key = std::tuple<const Mesh*, const Material*, const FaceMarks*>;
  static Key KeyOf(const Item& item) {
    return {item.mesh.get(), item.material.get(), item.marks.get()};
  }

  static const MeshPointer* UnlessEmpty(const MeshPointer& mesh) {
    return mesh->bounds.IsEmpty() ? nullptr : &mesh;
  }

  // Null if nothing of the item is framed.
  const MeshPointer* BodyOf(const Item& item) {
    if (!HasExtent(item)) return nullptr;
    if (frames_all_) {
      return item.mesh->topology == Topology::kTriangles ? Trimmed(item) : &item.mesh;
    }
    if (IsTooFaint(*item.material)) {
      left_out_.insert({item.object_id, Kind::kTransparent});
      return nullptr;
    }
    if (!AnyHas(item.marks.get(), FaceMarks::kBackdrop)) return Trimmed(item);
    left_out_.insert({item.object_id, Kind::kBackdrop});
    if (AllHave(item.marks.get(), FaceMarks::kBackdrop)) return nullptr;
    MeshPointer& body = without_backdrop_[KeyOf(item)];
    if (!body) body = WithoutBackdrop(*item.mesh, *item.marks);
    return UnlessEmpty(body);
  }

  const MeshPointer* Trimmed(const Item& item) {
    const auto [entry, is_new] = trimmed_.try_emplace(item.mesh.get());
    TrimmedMesh& trimmed = entry->second;
    if (is_new) trimmed = WithoutStrays(item.mesh);
    if (trimmed.invalid_points > 0) left_out_.insert({item.object_id, Kind::kInvalidPoints});
    if (trimmed.outliers > 0) left_out_.insert({item.object_id, Kind::kOutliers});
    if (trimmed.outliers > 0 && is_new) {
      warnings_.Add(
          {"outliers",
           fmt::format("The framing leaves out {} of a cloud's {} points, as far from the "
                       R"(rest. To see them, set camera.frame to "all".)",
                       trimmed.outliers, item.mesh->positions.size())});
    }
    return trimmed.mesh == item.mesh ? &item.mesh : UnlessEmpty(trimmed.mesh);
  }

  // Calls visit(item, body) for each framed item that alpha may hide a part of, until it is false.
  template <class Visit>
  void ForEachWithAlpha(const Visit& visit) {
    for (size_t i = 0; i < bodies_.size(); ++i) {
      const Item& item = scene_.items[i];
      if (bodies_[i] == nullptr || !HasVaryingAlpha(item)) continue;
      ThrowIfStopped();
      if (!visit(item, bodies_[i])) return;
    }
  }

  // Only if that makes the subject clearly smaller, and so most foliage needs just a sample of its
  // texels. Returns whether it did.
  bool TrimByAlpha() {
    constexpr double kClearlySmaller = 0.8;
    if (std::ranges::none_of(scene_.items, HasVaryingAlpha)) return false;
    Bounds whole;
    Bounds shown;
    for (size_t i = 0; i < bodies_.size(); ++i) {
      if (bodies_[i] == nullptr) continue;
      ThrowIfStopped();
      const Bounds box = TransformBox(scene_.items[i].transform, (*bodies_[i])->bounds);
      whole.Add(box);
      if (!HasVaryingAlpha(scene_.items[i])) shown.Add(box);
    }
    const auto is_smaller = [&] { return Diagonal(shown) < kClearlySmaller * Diagonal(whole); };

    std::map<Key, Bounds> sampled;
    ForEachWithAlpha([&](const Item& item, const MeshPointer* body) {
      const auto [box, is_new] = sampled.try_emplace(KeyOf(item));
      if (is_new && body == &item.mesh) box->second = SampleShownBox(item);
      shown.Add(TransformBox(item.transform, box->second));
      return is_smaller();
    });
    if (!is_smaller()) return false;

    ShownPartFinder finder;
    ForEachWithAlpha([&](const Item& item, const MeshPointer* /*body*/) {
      MeshPointer& part = shown_parts_[KeyOf(item)];
      if (!part) part = finder.Find(item);
      shown.Add(TransformBox(item.transform, part->bounds));
      return is_smaller();
    });
    if (!is_smaller()) return false;

    ForEachWithAlpha([&](const Item& item, const MeshPointer*& body) {
      const MeshPointer& part = shown_parts_.at(KeyOf(item));
      if (Diagonal(part->bounds) < Diagonal((*body)->bounds)) {
        left_out_.insert({item.object_id, Kind::kTransparent});
        body = UnlessEmpty(part);
      }
      return true;
    });
    return true;
  }

  const Scene& scene_;
  const bool frames_all_;
  std::vector<const MeshPointer*> bodies_;  // for each item: its own mesh, or one of these
  std::map<const Mesh*, TrimmedMesh> trimmed_;
  std::map<Key, MeshPointer> without_backdrop_;
  std::map<Key, MeshPointer> shown_parts_;
  std::set<LeftOut> left_out_;
  Warnings warnings_;
};

}  // namespace

FramedScene FindFramed(const Scene& scene, Framed framed) { return Framer(scene, framed).Find(); }

}  // namespace rasterd
