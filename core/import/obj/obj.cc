#include "core/import/obj/obj.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/colors.h"
#include "core/import/number_faces.h"
#include "core/import/obj/ending.h"
#include "core/import/obj/mtl.h"
#include "core/import/obj/parse.h"
#include "core/import/pieces.h"
#include "core/import/recentre.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// The first line end that no backslash joins to the next line.
size_t FindCut(std::string_view text, size_t from) {
  StopCheck check;
  const auto line_end = [&](size_t at) {
    for (; at < text.size() && !IsLineEnd(text[at]); ++at) check.Step();
    return at < text.size() ? at : std::string_view::npos;
  };
  for (size_t cut = line_end(from); cut != std::string_view::npos; cut = line_end(cut + 1)) {
    check.Step();
    if (IsLineEnd(text[cut - 1])) continue;
    const size_t last = text.find_last_not_of(" \t", cut - 1);
    if (last == std::string_view::npos || text[last] != '\\') return cut;
  }
  return std::string_view::npos;
}

std::vector<ObjPiece> ParsePieces(const ModelFile& file) {
  const std::string_view text = TextOfFile(file.bytes.view);
  const auto texts = SplitText(text, [&](size_t from) { return FindCut(text, from); });
  std::vector<ObjPiece> pieces(texts.size());
  const auto parse = [&](size_t i, const std::optional<ObjContext>& context) {
    pieces[i] = ParseObjPiece(text, texts[i], context);
    file.bytes.EvictIfLarge(AsBytes(texts[i]));
  };
  ParallelFor(pieces.size(), [&](size_t i) { parse(i, std::nullopt); });

  // The few pieces with relative or wrong indices are read again, now that the counts are known.
  std::vector<std::pair<size_t, ObjCounts>> starts;
  ObjCounts total{};
  for (const ObjPiece& piece : pieces) {
    starts.emplace_back(starts.size(), total);
    total[kObjPositions] += piece.positions.size();
    total[kObjUvs] += piece.uvs.size();
    total[kObjNormals] += piece.normals.size();
  }
  std::erase_if(starts, [&](const auto& start) {
    return std::ranges::equal(pieces[start.first].needed, total, std::less_equal());
  });
  ParallelFor(starts.size(), [&](size_t i) {
    parse(starts[i].first, ObjContext{starts[i].second, total});
  });
  return pieces;
}

void WarnOfSkips(const std::vector<ObjPiece>& pieces, Warnings& warnings) {
  if (std::ranges::any_of(pieces, &ObjPiece::has_short_faces)) {
    warnings.Add(ShortFacesWarning());
  }
  if (std::ranges::any_of(pieces, &ObjPiece::has_bad_attributes)) {
    warnings.Add({"bad_index", "Indices past the last vt or vn line were ignored."});
  }
  if (std::ranges::any_of(pieces, &ObjPiece::has_unreadable_uvs)) {
    warnings.Add({"bad_value", "Texture coordinates that are no numbers were taken as 0."});
  }
  if (std::ranges::any_of(pieces, &ObjPiece::has_free_forms)) {
    warnings.Add({"unsupported_feature",
                  "Free-form curves and surfaces were skipped. Export them as polygons."});
  }
}

Buffer<Color> JoinColors(std::vector<ObjPiece>& pieces) {
  const auto starts = StartsOf(pieces, [](const ObjPiece& p) { return p.positions.size(); });
  Buffer<Vec3f> colors = JoinPadded(pieces, &ObjPiece::colors, starts, kUncolored);
  if (colors.empty()) colors = Join(pieces, &ObjPiece::polypaint);
  if (colors.empty()) return {};
  colors.insert(colors.end(), starts.back() - std::min(starts.back(), colors.size()), kUncolored);
  return LinearColors(QuantizeColors(std::span(colors).first(starts.back())));
}

class Assembler {
 public:
  Assembler(const ModelFile& file, std::vector<ObjPiece> pieces)
      : text_(TextOfFile(file.bytes.view)),
        pieces_(std::move(pieces)),
        library_(file, warnings_),
        colors_(JoinColors(pieces_)),
        placed_(Recentre(Join(pieces_, &ObjPiece::positions))),
        uvs_(Join(pieces_, &ObjPiece::uvs)),
        normals_(Join(pieces_, &ObjPiece::normals)) {}

  Model Run() {
    WarnOfSkips(pieces_, warnings_);
    for (const ObjPiece& piece : pieces_) {
      for (const std::string_view line : piece.libraries) library_.Load(line);
    }
    std::vector<RawSurface> surfaces;
    for (const Topology topology : {Topology::kTriangles, Topology::kLines, Topology::kPoints}) {
      RawSurface surface = JoinPrimitives(topology);
      if (!surface.mesh.indices.empty()) surfaces.push_back(std::move(surface));
    }
    WarnIfTruncated(!surfaces.empty());
    if (surfaces.empty() && std::ranges::none_of(pieces_, &ObjPiece::has_free_forms)) {
      surfaces.push_back(CloudOfAllPositions());
    }
    std::vector<Part> parts;
    for (RawSurface& surface : surfaces) {
      const bool last = &surface == &surfaces.back();
      surface.mesh.positions = last ? std::move(placed_.positions) : placed_.positions;
      surface.mesh.colors = last ? std::move(colors_) : colors_;
      for (Part& part : MakeParts(std::move(surface), materials_)) parts.push_back(std::move(part));
    }
    return MakeModel(std::move(parts), placed_.origin, warnings_);
  }

 private:
  void WarnIfTruncated(bool has_faces) {
    const bool lacks_faces = !has_faces && !uvs_.empty();
    if (!lacks_faces && !EndsWithinStatement(text_, has_faces)) return;
    warnings_.Add(
        {"truncated",
         fmt::format("The file {}, so it may be truncated. If parts are missing, export "
                     "or download it again.",
                     lacks_faces ? "has texture coordinates but no faces" : "ends within a line")});
  }

  RawSurface JoinPrimitives(Topology topology) {
    const size_t kind = static_cast<size_t>(topology) - 1;
    const auto starts = StartsOf(pieces_, [&](const ObjPiece& piece) {
      return piece.primitives[kind].ids[kObjPositions].size();
    });
    const auto join = [&](ObjList list, size_t values) {
      const auto ids_of = [&](ObjPiece & p) -> auto& { return p.primitives[kind].ids[list]; };
      return values == 0 ? Buffer<uint32_t>() : JoinPadded(pieces_, ids_of, starts, kNoId);
    };
    RawSurface surface;
    surface.mesh.topology = topology;
    surface.mesh.indices = join(kObjPositions, placed_.positions.size());
    surface.uvs = {uvs_, join(kObjUvs, uvs_.size())};
    surface.normals = {normals_, join(kObjNormals, normals_.size())};
    surface.material_ids = MaterialIds(topology, starts);
    if (topology == Topology::kTriangles) {
      ParallelFor(pieces_.size(), [&](size_t i) {
        RecutFans(pieces_[i].polygons, starts[i], placed_.positions, surface.mesh.indices,
                  {surface.uvs.ids, surface.normals.ids});
      });
      surface.mesh.faces = NumberFaces(pieces_, &ObjPiece::polygons, starts);
    } else if (topology == Topology::kLines) {
      surface.mesh.faces = NumberFaces(pieces_, &ObjPiece::polylines, starts, topology);
    } else {
      surface.mesh.faces = ListedFaces(surface.mesh.indices);
    }
    return surface;
  }

  Buffer<uint32_t> MaterialIds(Topology topology, const std::vector<size_t>& starts) {
    const auto corners = static_cast<size_t>(topology);
    Buffer<uint32_t> ids;
    std::optional<std::string_view> current;
    const auto fill_up_to = [&](size_t index) {
      const size_t count = index / corners - ids.size();
      if (count > 0) ids.insert(ids.end(), count, current ? IdOf(*current) : 0);
    };
    for (size_t i = 0; i < pieces_.size(); ++i) {
      for (const ObjPrimitives::MaterialUse& use : pieces_[i].primitives[corners - 1].materials) {
        ThrowIfStopped();
        fill_up_to(starts[i] + use.first_index);
        current = use.name;
      }
    }
    if (current) fill_up_to(starts.back());
    // Some scanners name a library with one material, and never say to use it.
    if (!current && starts.back() > 0 && materials_.size() == 1)
      materials_[0] = library_.SoleTextured();
    return ids;
  }

  uint32_t IdOf(std::string_view name) {
    const auto [entry, added] = material_ids_.try_emplace(name, 0);
    if (added) {
      if (std::shared_ptr<const Material> material = library_.Find(name)) {
        entry->second = static_cast<uint32_t>(materials_.size());
        materials_.push_back(std::move(material));
      }
    }
    return entry->second;
  }

  RawSurface CloudOfAllPositions() {
    RawSurface cloud;
    cloud.mesh.topology = Topology::kPoints;
    cloud.mesh.indices = IndicesInOrder(placed_.positions.size());
    if (normals_.size() == placed_.positions.size()) cloud.mesh.normals = std::move(normals_);
    return cloud;
  }

  std::string_view text_;
  std::vector<ObjPiece> pieces_;
  Warnings warnings_;
  MtlLibrary library_;
  Buffer<Color> colors_;
  Recentred placed_;
  Buffer<Vec2f> uvs_;
  Buffer<Vec3f> normals_;
  std::map<std::string_view, uint32_t> material_ids_;
  std::vector<std::shared_ptr<const Material>> materials_ = {nullptr};
};

}  // namespace

bool IsObj(ByteView bytes) {
  constexpr size_t kSearched = size_t{64} << 10;
  Scanner scanner(TextOfFile(bytes).substr(0, kSearched));
  for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
    double number = 0;
    if (IsKeyword(scanner.ReadWord(), "v") && scanner.ReadNumber(number) &&
        scanner.ReadNumber(number) && scanner.ReadNumber(number)) {
      return true;
    }
    scanner.SkipRestOfLine();
  }
  return false;
}

Model ReadObj(const ModelFile& file) { return Assembler(file, ParsePieces(file)).Run(); }

}  // namespace rasterd
