#include "core/import/stl/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/number_faces.h"
#include "core/import/pieces.h"
#include "core/import/recentre.h"
#include "core/import/scanner.h"
#include "core/import/stl/binary.h"
#include "core/import/surface.h"
#include "core/mesh/polygons.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

struct Piece {
  std::vector<Vec3> corners;
  std::vector<FacePolygon> polygons;
  const char* after_vertices = nullptr;
  bool has_short_faces = false;
};

size_t FindEndOfLoop(std::string_view text, size_t from) {
  Scanner scanner(text.substr(from));
  for (StopCheck check; !scanner.AtEnd(); check.Step()) {
    scanner.SkipSpace();
    const std::string_view word = scanner.ReadWord();
    if (IsKeyword(word, "endloop") || IsKeyword(word, "endfacet")) break;
  }
  return scanner.Place() - text.data();
}

// A solid's name may hold keywords. But some files are all on one line.
void SkipName(Scanner& scanner) {
  constexpr size_t kLongestName = 256;
  const std::string_view line = Scanner(scanner.Rest().substr(0, kLongestName)).ReadRestOfLine();
  if (LowerCase(line).find("outer loop") == std::string::npos) scanner.SkipRestOfLine();
}

Vec3 ReadVertex(std::string_view text, Scanner& scanner) {
  Vec3 vertex{};
  for (int axis = 0; axis < 3; ++axis) {
    scanner.SkipSpace();
    if (scanner.ReadNumber(vertex[axis])) continue;
    if (scanner.AtEnd()) {
      throw BadModelAt(text, scanner.Place(), "The file is truncated within a vertex.");
    }
    const char* place = scanner.Place();
    throw BadModelAt(
        text, place,
        fmt::format("A vertex needs three numbers, and {} is none.", Quote(scanner.ReadWord())));
  }
  return vertex;
}

// Reads a facet as nearly every program writes it, or nothing.
bool ReadUsualFacet(Scanner& scanner, Piece& piece) {
  constexpr size_t kLongestLine = 128;
  Scanner s = scanner;
  const auto take_word = [&](std::string_view word) __attribute__((always_inline)) {
    s.SkipSpace();
    return s.Take(word) && IsSpace(s.Peek());
  };
  if (!take_word("facet normal")) return false;
  const size_t line_end = s.Rest().substr(0, kLongestLine).find('\n');
  if (line_end == std::string_view::npos) return false;
  s.Skip(line_end);
  if (!take_word("outer loop")) return false;
  std::array<Vec3, 3> corners;
  for (Vec3& v : corners) {
    if (!take_word("vertex") || !s.ReadNumber(v.x) || !s.ReadNumber(v.y) || !s.ReadNumber(v.z)) {
      return false;
    }
  }
  const char* after_vertices = s.Place();
  if (!take_word("endloop")) return false;
  take_word("endfacet");
  piece.corners.insert(piece.corners.end(), corners.begin(), corners.end());
  piece.after_vertices = after_vertices;
  scanner = s;
  return true;
}

Piece ParsePiece(std::string_view text, std::string_view piece_text) {
  Piece piece;
  std::vector<Vec3> loop;
  Scanner scanner(piece_text);
  StopCheck check;
  for (scanner.SkipSpace(); !scanner.AtEnd() || !loop.empty(); scanner.SkipSpace()) {
    check.Step();
    if (loop.empty() && ReadUsualFacet(scanner, piece)) continue;
    const std::string_view word = scanner.ReadWord();
    if (IsKeyword(word, "vertex")) {
      loop.push_back(ReadVertex(text, scanner));
      piece.after_vertices = scanner.Place();
    } else if (!loop.empty()) {
      if (loop.size() < 3) {
        if (!IsKeyword(word, "endloop") && !IsKeyword(word, "endfacet")) {
          throw BadModelAt(text, word.data(),
                           word.empty() ? "The file is truncated within a facet."
                                        : "This facet has fewer than three vertices.");
        }
        piece.has_short_faces = true;
      }
      if (loop.size() != 3) piece.polygons.push_back({piece.corners.size(), loop.size()});
      AppendFan(loop, piece.corners);
      loop.clear();
    } else if (IsKeyword(word, "endloop")) {
      piece.polygons.push_back({piece.corners.size(), 0});
    } else if (IsKeyword(word, "solid") || IsKeyword(word, "endsolid")) {
      SkipName(scanner);
    }
  }
  return piece;
}

// The format has no count of facets, so only its closing words show that a file is whole.
Warnings CheckEnding(std::string_view text, const std::vector<Piece>& pieces) {
  const auto last = std::find_if(pieces.rbegin(), pieces.rend(),
                                 [](const Piece& piece) { return !piece.corners.empty(); });
  if (last == pieces.rend()) return {};
  const std::string_view rest = text.substr(last->after_vertices - text.data());
  std::string ending;
  ForEachIndex(rest.size(), [&](size_t i) {
    if (!IsSpace(rest[i])) ending += LowerCase(rest[i]);
  });
  const size_t end = ending.rfind("endsolid");
  if (end != std::string::npos && ending.find("facetnormal", end) == std::string::npos) return {};
  if (!ending.ends_with("endfacet")) {
    throw BadModelAt(text, &text.back(),
                     "The file is truncated: it ends within a facet, with no \"endsolid\". Export "
                     "or download it again.");
  }
  Warnings warnings;
  warnings.Add({"truncated",
                "The file has no closing \"endsolid\", so it may be truncated. If facets are "
                "missing, export or download it again."});
  return warnings;
}

}  // namespace

bool IsTextStl(ByteView bytes) {
  constexpr size_t kSearched = 1024;
  constexpr size_t kBinaryTitle = 80;
  const std::string start = LowerCase(Trim(TextOfFile(bytes).substr(0, kSearched)));
  if (start.find("outer loop") != std::string::npos)
    return start.find("facet") != std::string::npos;
  const bool has_zero =
      AsText(bytes).substr(0, kSearched).find('\0', kBinaryTitle) != std::string::npos;
  return start.starts_with("solid") && !has_zero && !IsBinaryStl(bytes);
}

Model ReadTextStl(const ModelFile& file) {
  const std::string_view text = TextOfFile(file.bytes.view);
  const auto texts = SplitText(text, [&](size_t from) { return FindEndOfLoop(text, from); });
  std::vector<Piece> pieces(texts.size());
  ParallelFor(pieces.size(), [&](size_t i) {
    pieces[i] = ParsePiece(text, texts[i]);
    file.bytes.EvictIfLarge(AsBytes(texts[i]));
  });
  Warnings warnings = CheckEnding(text, pieces);
  if (std::ranges::any_of(pieces, &Piece::has_short_faces)) warnings.Add(ShortFacesWarning());
  const auto starts = StartsOf(pieces, [](const Piece& piece) { return piece.corners.size(); });
  const Recentred placed = Recentre(Join(pieces, &Piece::corners));
  Welded<Vec3f> corners = WeldPositions(placed.positions);
  ParallelFor(pieces.size(), [&](size_t i) {
    RecutFans(pieces[i].polygons, starts[i], corners.keys, corners.ids, {});
  });
  RawSurface surface = {.welded = true};
  surface.mesh.positions = std::move(corners.keys);
  surface.mesh.indices = std::move(corners.ids);
  surface.mesh.faces = NumberFaces(pieces, &Piece::polygons, starts);
  return MakeModel(MakeParts(std::move(surface)), placed.origin, std::move(warnings));
}

}  // namespace rasterd
