#include "core/import/off/off.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/import/bad_model.h"
#include "core/import/colors.h"
#include "core/import/limits.h"
#include "core/import/recentre.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/polygons.h"

namespace rasterd {
namespace {

// The letters before "OFF" say what follows each vertex's position.
struct Keyword {
  bool has_colors = false;
  bool has_normals = false;
  bool has_other_dimensions = false;
};

void SkipComments(Scanner& scanner) {
  for (scanner.SkipSpace(); scanner.Peek() == '#'; scanner.SkipSpace()) scanner.SkipRestOfLine();
}

std::optional<Keyword> TakeKeyword(Scanner& scanner) {
  SkipComments(scanner);
  Scanner ahead = scanner;
  ahead.Take("ST");
  Keyword keyword;
  keyword.has_colors = ahead.Take('C');
  keyword.has_normals = ahead.Take('N');
  keyword.has_colors |= ahead.Take('C');
  keyword.has_other_dimensions = ahead.Take('4');
  keyword.has_other_dimensions |= ahead.Take('n');
  // In ModelNet's files, the counts follow with no space.
  if (!ahead.Take("OFF") || !(IsDigit(ahead.Peek()) || IsSpace(ahead.Peek()))) return {};
  scanner = ahead;
  return keyword;
}

// The points, lines or triangles that faces of one, two or more corners give.
struct Primitives {
  Buffer<uint32_t> indices;
  Buffer<uint32_t> places;  // of each one's face
};

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), scanner_(text) {}

  Model Read() && {
    const Keyword keyword = TakeKeyword(scanner_).value_or(Keyword{});
    if (keyword.has_other_dimensions) Fail("Only an OFF file of three dimensions can be drawn.");
    if (Scanner(scanner_).ReadWord() == "BINARY") Fail("Binary OFF is not read. Save it as text.");
    const size_t vertices = ReadCount("the number of vertices");
    const size_t faces = ReadCount("the number of faces");
    scanner_.SkipRestOfLine();
    CheckLimit(vertices, kModelVertices);
    CheckLimit(faces, kModelPrimitives);
    ReadVertices(keyword, vertices);
    for (size_t place = 0; place < faces; ++place) {
      StartRecord("faces", place, faces);
      ReadFace(static_cast<uint32_t>(place));
    }
    SkipComments(scanner_);
    if (double number = 0; scanner_.ReadNumber(number)) {
      warnings_.Add({"size_mismatch",
                     "The file has more data than its header counts, and the rest is left out."});
    }
    if (faces == 0) {
      ForEachIndex(vertices, [&](size_t i) { lists_[0].indices.push_back(i); });
    }
    std::vector<Part> parts = MakeAllParts();
    return MakeModel(std::move(parts), origin_, std::move(warnings_));
  }

 private:
  [[noreturn]] void Fail(std::string_view detail) const {
    throw BadModelAt(text_, scanner_.Place(), detail);
  }

  size_t ReadCount(std::string_view what) {
    SkipComments(scanner_);
    int64_t count = 0;
    if (!scanner_.ReadInteger(count) || count < 0 || !EndsWord()) {
      Fail(fmt::format("Expected {}.", what));
    }
    return count;
  }

  [[nodiscard]] bool EndsWord() const { return IsSpace(scanner_.Peek()) || scanner_.Peek() == '#'; }

  void StartRecord(std::string_view kind, size_t done, size_t count) {
    check_.Step();
    SkipComments(scanner_);
    if (scanner_.AtEnd()) {
      Fail(fmt::format("The file ends after {} of its {} {}.", done, count, kind));
    }
  }

  std::optional<Vec3> ReadThree() {
    Vec3 v;
    if (scanner_.ReadNumber(v.x) && scanner_.ReadNumber(v.y) && scanner_.ReadNumber(v.z)) return v;
    return {};
  }

  // One number alone is a place in a palette that the file does not hold.
  Vec3f ReadColor() {
    const std::optional<Vec3> color = ReadThree();
    return color ? Narrow(*color) : kUncolored;
  }

  void ReadVertices(const Keyword& keyword, size_t count) {
    Buffer<Vec3> positions;
    Buffer<Vec3f> colors;
    for (size_t i = 0; i < count; ++i) {
      StartRecord("vertices", i, count);
      const std::optional<Vec3> position = ReadThree();
      if (!position) Fail("Expected the three numbers of a vertex.");
      positions.push_back(*position);
      if (keyword.has_normals) vertices_.normals.push_back(Narrow(ReadThree().value_or(Vec3{})));
      if (keyword.has_colors) colors.push_back(ReadColor());
      scanner_.SkipRestOfLine();
    }
    Recentred placed = Recentre(positions);
    vertices_.positions = std::move(placed.positions);
    vertices_.colors = LinearColors(QuantizeColors(colors));
    origin_ = placed.origin;
  }

  void ReadFace(uint32_t place) {
    corners_.clear();
    for (size_t left = ReadCount("a face's number of corners"); left > 0; --left) {
      check_.Step();
      const size_t vertex = ReadCount("the number of a face's vertex");
      if (vertex >= vertices_.positions.size()) {
        Fail(fmt::format("A face names vertex {}, but there are {}, and they count from 0.", vertex,
                         vertices_.positions.size()));
      }
      corners_.push_back(static_cast<uint32_t>(vertex));
    }
    const std::optional<Vec3> color = scanner_.AtLineEnd() ? std::nullopt : ReadThree();
    scanner_.SkipRestOfLine();
    if (corners_.empty()) return;
    const size_t width = std::min<size_t>(corners_.size(), 3);
    auto& [indices, places] = lists_[width - 1];
    const size_t earlier = places.size();
    places.resize(earlier + corners_.size() - width + 1, place);
    if (width < 3) {
      for (const uint32_t corner : corners_) indices.push_back(corner);
      return;
    }
    if (corners_.size() > 3) polygons_.push_back({indices.size(), corners_.size()});
    AppendFan(corners_, indices);
    if (color) {
      face_colors_.resize(earlier, kUncolored);
      face_colors_.resize(places.size(), Narrow(*color));
    }
  }

  // Of the faces that have no colour of their own.
  void KeepVertexColors(RawSurface& surface, Buffer<Color>& palette) const {
    const auto first = static_cast<uint32_t>(palette.size());
    for (const Color color : surface.mesh.colors) palette.push_back(color);
    surface.colors.values = palette;
    ForEachIndex(surface.mesh.indices.size(), [&](size_t i) {
      if (std::isnan(face_colors_[i / 3].x))
        surface.colors.ids[i] = first + surface.mesh.indices[i];
    });
  }

  std::vector<Part> MakeAllParts() {
    std::vector<Part> parts;
    for (const Topology topology : {Topology::kTriangles, Topology::kLines, Topology::kPoints}) {
      auto& [indices, places] = lists_[static_cast<size_t>(topology) - 1];
      if (indices.empty()) continue;
      RawSurface surface = {.mesh = vertices_};
      Mesh& mesh = surface.mesh;
      mesh.topology = topology;
      mesh.indices = std::move(indices);
      if (!places.empty()) mesh.faces = ListedFaces(places);
      if (topology == Topology::kLines) mesh.normals.clear();
      Buffer<Color> palette;
      if (topology == Topology::kTriangles) {
        RecutFans(polygons_, 0, mesh.positions, mesh.indices, {});
        if (!face_colors_.empty()) {
          face_colors_.resize(places.size(), kUncolored);
          surface.SetFaceColors(QuantizeColors(face_colors_), palette);
          if (!mesh.colors.empty()) KeepVertexColors(surface, palette);
        }
      }
      for (Part& part : MakeParts(std::move(surface))) parts.push_back(std::move(part));
    }
    return parts;
  }

  std::string_view text_;
  Scanner scanner_;
  StopCheck check_;
  Mesh vertices_;
  Vec3 origin_;
  std::array<Primitives, 3> lists_;
  std::vector<FacePolygon> polygons_;
  Buffer<Vec3f> face_colors_;  // for each triangle, up to the last that has one
  std::vector<uint32_t> corners_;
  Warnings warnings_;
};

}  // namespace

bool IsOff(ByteView bytes) {
  constexpr size_t kSearched = 4096;
  Scanner scanner(TextOfFile(bytes).substr(0, kSearched));
  return TakeKeyword(scanner).has_value();
}

Model ReadOff(const ModelFile& file) { return Reader(TextOfFile(file.bytes.view)).Read(); }

}  // namespace rasterd
