#include "core/import/threemf/threemf.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/colors.h"
#include "core/import/threemf/beds.h"
#include "core/import/threemf/build.h"
#include "core/import/threemf/package.h"

namespace rasterd {
namespace {

// What all the beams of a model may take. Very many take more, as each has at least three sides.
constexpr double kLatticeTriangles = 4e6;

// For a painted file that names no filaments: grey, and then hues that are easy to tell apart.
std::vector<Rgba8> StandInColors() {
  constexpr std::array<Rgba8, 8> kHues = {{{214, 69, 65, 255},
                                           {65, 131, 215, 255},
                                           {243, 190, 50, 255},
                                           {63, 165, 95, 255},
                                           {150, 90, 190, 255},
                                           {240, 130, 40, 255},
                                           {60, 190, 200, 255},
                                           {70, 70, 70, 255}}};
  std::vector<Rgba8> colors = {kPlainColor};
  while (colors.size() < UINT8_MAX) colors.push_back(kHues[(colors.size() - 1) % kHues.size()]);
  return colors;
}

FaceOrder FaceOrderOf(const Build& build, const ModelPart& root) {
  FaceOrder order;
  order.AddPart(root);
  for (const Assembly* assembly : build.in_order) {
    if (assembly->mesh) order.AddPart(assembly->mesh->part);
  }
  return order;
}

class Reader {
 public:
  explicit Reader(const ModelFile& file)
      : archive_(file.bytes),
        package_{std::string(BaseNameOf(file.path)), {}, archive_},
        files_(package_, model_.warnings),
        parts_(files_, model_.warnings),
        slicer_(ReadSlicerProject(archive_, PackageFolder(archive_), model_.warnings)) {}

  Model Run() {
    ModelPart& root = parts_.Open(RootPath());
    const Build build(root, parts_, slicer_, model_.warnings);
    const std::vector<Rgba8> colors = FilamentColors(build);
    const auto beams = static_cast<double>(std::max<uint64_t>(1, build.whole.beams));
    LayerPainter painter(model_.warnings);
    FaceOrder faces = FaceOrderOf(build, root);
    for (Assembly* assembly : build.in_order) {
      ThrowIfStopped();
      assembly->Build({parts_, colors, kLatticeTriangles / beams, faces, painter, model_.warnings});
    }
    CheckSize(build.whole);
    const std::vector<uint32_t> plates = PlatesOf(build, root);
    for (size_t i = 0; i < plates.size(); ++i) {
      PlaceItem(build.whole.components[i], plates[i], model_.nodes);
    }
    const auto is_empty = [](const Node& node) { return node.parts.empty(); };
    if (build.first_defect && std::ranges::all_of(model_.nodes, is_empty)) {
      throw WithExtensionsNamed(*build.first_defect);
    }
    model_.up = {0, 0, 1};
    model_.unit = root.unit;
    model_.meters = root.millimetres / 1000;
    return std::move(model_);
  }

 private:
  std::string RootPath() {
    const std::optional<std::string> named = NamedRoot(archive_);
    if (named && files_.Find(*named)) return *named;
    const std::optional<std::string> usual = UsualRoot(archive_);
    if (named && usual) {
      model_.warnings.Add(
          {"missing_root", fmt::format("The root part {} is not there, so {} is read.",
                                       Quote(*named), Quote(*usual))});
    }
    return usual.value_or(named.value_or("/3D/3dmodel.model"));
  }

  // A part that seems broken may be encrypted, for one.
  [[nodiscard]] Error WithExtensionsNamed(const Error& error) const {
    std::string detail = error.what();
    for (const Warning& warning : model_.warnings.List()) {
      if (warning.code == "unsupported_extension") detail += " " + warning.message;
    }
    return {error.kind, error.code, detail};
  }

  // None for a single filament, whose colour says nothing of the model and is often black or white.
  std::vector<Rgba8> FilamentColors(const Build& build) {
    std::bitset<256> used;
    bool painted = false;
    for (const Assembly* assembly : build.in_order) {
      ThrowIfStopped();
      if (!assembly->mesh) continue;
      used |= FilamentsUsedBy(*assembly->mesh);
      painted |= !assembly->mesh->Triangles().paint.empty();
    }
    if (used.count() < 2) return {};
    if (!painted || !slicer_.filament_colors.empty()) return slicer_.filament_colors;
    model_.warnings.Add({"missing_colors",
                         "The model is painted, but the file does not give the "
                         "colours of its filaments. Others stand in for them."});
    return StandInColors();
  }

  // The plate of each item. Sets the model's count of them.
  std::vector<uint32_t> PlatesOf(const Build& build, const ModelPart& root) {
    const std::optional<BedGrid> beds =
        BedGrid::Of(root.Metadata("Application"), slicer_.bed_shape);
    std::vector<uint32_t> plates(build.instances.size(), Node::kNoPlate);
    uint32_t last = 0;
    for (size_t i = 0; i < plates.size(); ++i) {
      const auto listed = slicer_.plates.find(build.instances[i]);
      if (listed != slicer_.plates.end()) plates[i] = listed->second;
      if (beds) plates[i] = beds->BedUnder(BoxOf(build.whole.components[i]));
      last = std::max(last, plates[i]);
    }
    // PrusaSlicer shows a second bed only while it holds anything.
    if (last > (beds ? 1 : 0)) model_.plate_count = std::max(last, slicer_.plate_count);
    return plates;
  }

  Model model_;
  Archive archive_;
  ModelFile package_;
  SideFiles files_;
  ModelParts parts_;
  SlicerProject slicer_;
};

}  // namespace

bool IsThreeMf(ByteView bytes) {
  if (!IsZip(bytes)) return false;
  try {
    const Archive archive({bytes});
    return UsualRoot(archive) || NamedRoot(archive);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::kStopped) throw;
    return false;  // ReadZip reports it
  }
}

Model ReadThreeMf(const ModelFile& file) { return Reader(file).Run(); }

}  // namespace rasterd
