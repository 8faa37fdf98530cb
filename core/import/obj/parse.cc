#include "core/import/obj/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/colors.h"
#include "core/import/found_instead.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"

namespace rasterd {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::string_view piece, const std::optional<ObjContext>& context)
      : text_(text), scanner_(piece), context_(context) {}

  ObjPiece Run() {
    for (scanner_.SkipSpace(); !scanner_.AtEnd(); scanner_.SkipSpace()) {
      check_.Step();
      ReadStatement(scanner_.ReadWord());
      scanner_.SkipRestOfLine();
    }
    return std::move(piece_);
  }

 private:
  using Corner = std::array<uint32_t, kObjLists>;

  void ReadStatement(std::string_view keyword) {
    if (IsKeyword(keyword, "v")) {
      ReadPosition();
    } else if (IsKeyword(keyword, "f") || IsKeyword(keyword, "fo")) {
      ReadFace();
    } else if (IsKeyword(keyword, "vt")) {
      piece_.has_unreadable_uvs |= ReadNumbers(0, "") == 0;
      piece_.uvs.push_back({static_cast<float>(numbers_[0]), static_cast<float>(1 - numbers_[1])});
    } else if (IsKeyword(keyword, "vn")) {
      ReadNumbers(0, "");  // an unreadable normal is generated
      piece_.normals.push_back(Narrow({numbers_[0], numbers_[1], numbers_[2]}));
    } else if (IsKeyword(keyword, "l")) {
      ReadPolyline();
    } else if (IsKeyword(keyword, "p")) {
      ReadCorners();
      for (const Corner& corner : corners_)
        Indices(Topology::kPoints).push_back(corner[kObjPositions]);
    } else if (IsKeyword(keyword, "usemtl")) {
      const std::string_view name = scanner_.ReadRestOfLine();
      for (ObjPrimitives& primitives : piece_.primitives) {
        primitives.materials.push_back({primitives.ids[kObjPositions].size(), name});
      }
    } else if (IsKeyword(keyword, "mtllib")) {
      piece_.libraries.push_back(scanner_.ReadRestOfLine());
    } else if (keyword == "#MRGB") {
      ReadPolypaint();
    } else if (keyword == "surf" || keyword == "curv") {
      piece_.has_free_forms = true;
    }
  }

  [[noreturn]] void Fail(std::string_view problem) {
    const char* place = scanner_.Place();
    const std::string_view word = scanner_.ReadWord();
    const std::string found = FoundInstead(text_, word);
    throw BadModelAt(text_, place, fmt::format("{}, but {}.", problem, found));
  }

  size_t ReadNumbers(size_t least, std::string_view problem) {
    numbers_[0] = numbers_[1] = numbers_[2] = 0;
    size_t count = 0;
    while (count < numbers_.size() && !IsLineEnd(scanner_.Peek()) &&
           scanner_.ReadNumber(numbers_[count])) {
      ++count;
    }
    if (count < least) Fail(problem);
    return count;
  }

  // A fourth number is a weight; three more are a colour.
  void ReadPosition() {
    if (ReadNumbers(3, "A vertex needs three numbers") >= 6) {
      const Vec3f color = Narrow({numbers_[3], numbers_[4], numbers_[5]});
      piece_.colors.resize(piece_.positions.size(), kUncolored);
      piece_.colors.push_back(color);
    }
    piece_.positions.push_back({numbers_[0], numbers_[1], numbers_[2]});
  }

  // ZBrush writes eight hexadecimal digits for each vertex: a mask, red, green and blue.
  void ReadPolypaint() {
    constexpr size_t kDigits = 8;
    const std::string_view word = scanner_.ReadWord();
    for (size_t i = 0; i + kDigits <= word.size(); i += kDigits) {
      check_.Step();
      uint32_t bits = 0;
      std::from_chars(&word[i], &word[i] + kDigits, bits, 16);
      const auto channel = [&](int shift) { return static_cast<float>(bits >> shift & 255) / 255; };
      piece_.polypaint.push_back({channel(16), channel(8), channel(0)});
    }
  }

  [[gnu::always_inline]] uint32_t Resolve(ObjList list, int64_t index) {
    if (context_) return ResolveInContext(list, index, *context_);
    piece_.needed[list] = std::max(piece_.needed[list], index > 0 ? index : SIZE_MAX);
    return static_cast<uint32_t>(index - 1);
  }

  uint32_t ResolveInContext(ObjList list, int64_t index, const ObjContext& context) {
    const ObjCounts here = {piece_.positions.size(), piece_.uvs.size(), piece_.normals.size()};
    const auto so_far = static_cast<int64_t>(context.before[list] + here[list]);
    const int64_t id = index < 0 ? so_far + index : index - 1;
    if (id >= 0 && std::cmp_less(id, context.total[list])) return static_cast<uint32_t>(id);
    if (list == kObjPositions) {
      throw BadModelAt(text_, scanner_.Place(),
                       fmt::format("There is no vertex {}: the file has {}, counted from 1.", index,
                                   context.total[list]));
    }
    // Exporters write 0 for none, and ids into lists that they left out.
    piece_.has_bad_attributes |= index != 0 && context.total[list] != 0;
    return kNoId;
  }

  // Scripts that keep their indices in an array of floats write 1.000000.
  void SkipZeroFraction() {
    Scanner ahead = scanner_;
    const std::string_view fraction = ahead.ReadWord();
    if (fraction.find_first_not_of('0', 1) == std::string_view::npos) scanner_ = ahead;
  }

  // Returns which lists they name.
  std::array<bool, kObjLists> ReadCorners() {
    std::array<bool, kObjLists> named = {true, false, false};
    corners_.clear();
    while (!scanner_.AtLineEnd()) {
      int64_t index = 0;
      if (!scanner_.ReadInteger(index)) Fail("A corner must be written as 1, 1/2, 1//3 or 1/2/3");
      check_.Step();
      Corner& corner = corners_.emplace_back();
      corner[kObjPositions] = Resolve(kObjPositions, index);
      const auto read = [&](ObjList list) __attribute__((always_inline)) {
        if (!scanner_.Take('/') || !scanner_.ReadInteger(index)) return kNoId;
        named[list] = true;
        return Resolve(list, index);
      };
      corner[kObjUvs] = read(kObjUvs);
      corner[kObjNormals] = read(kObjNormals);
      if (scanner_.Peek() == '.') [[unlikely]]
        SkipZeroFraction();
    }
    return named;
  }

  std::vector<uint32_t>& Indices(Topology topology, ObjList list = kObjPositions) {
    return piece_.primitives[static_cast<size_t>(topology) - 1].ids[list];
  }

  // The whole of most large files. Reads nothing unless the line is three plain indices.
  bool ReadUsualFace() {
    Scanner s = scanner_;
    std::array<int64_t, 3> v{};
    const bool usual = s.Take(' ') && s.ReadInteger(v[0]) && s.Take(' ') && s.ReadInteger(v[1]) &&
                       s.Take(' ') && s.ReadInteger(v[2]) && IsLineEnd(s.Peek());
    if (!usual) return false;
    for (const int64_t index : v)
      Indices(Topology::kTriangles).push_back(Resolve(kObjPositions, index));
    scanner_ = s;
    return true;
  }

  void ReadFace() {
    if (ReadUsualFace()) return;
    const std::array<bool, kObjLists> named = ReadCorners();
    const size_t count = corners_.size();
    const size_t first_index = Indices(Topology::kTriangles).size();
    piece_.has_short_faces |= count < 3;
    if (count != 3) piece_.polygons.push_back({first_index, count});
    for (const ObjList list : {kObjPositions, kObjUvs, kObjNormals}) {
      if (!named[list]) continue;
      std::vector<uint32_t>& ids = Indices(Topology::kTriangles, list);
      ids.resize(first_index, kNoId);
      AppendFan(corners_, ids, [&](const Corner& corner) { return corner[list]; });
    }
  }

  void ReadPolyline() {
    ReadCorners();
    if (corners_.size() != 2) {
      piece_.polylines.push_back({Indices(Topology::kLines).size(), corners_.size()});
    }
    for (size_t i = 1; i < corners_.size(); ++i) {
      check_.Step();
      Indices(Topology::kLines).push_back(corners_[i - 1][kObjPositions]);
      Indices(Topology::kLines).push_back(corners_[i][kObjPositions]);
    }
  }

  std::string_view text_;
  Scanner scanner_;
  const std::optional<ObjContext>& context_;
  ObjPiece piece_;
  StopCheck check_;
  std::array<double, 6> numbers_{};
  std::vector<Corner> corners_;
};

}  // namespace

ObjPiece ParseObjPiece(std::string_view text, std::string_view piece,
                       const std::optional<ObjContext>& context) {
  return Parser(text, piece, context).Run();
}

}  // namespace rasterd
