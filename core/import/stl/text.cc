#include "core/import/stl/text.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "core/import/pieces.h"
#include "core/import/polygons.h"
#include "core/import/recentre.h"
#include "core/import/scanner.h"
#include "core/import/stl/binary.h"
#include "core/import/surface.h"
#include "core/scene/weld.h"

namespace rasterd {
namespace {

struct Piece {
  std::vector<Vec3> corners;
  std::vector<Polygon> polygons;
};

size_t FindEndOfLoop(std::string_view text, size_t from) {
  Scanner scanner(text.substr(from));
  while (!scanner.AtEnd()) {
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

Piece ParsePiece(std::string_view text, std::string_view piece_text) {
  Piece piece;
  std::vector<Vec3> loop;
  Scanner scanner(piece_text);
  for (scanner.SkipSpace(); !scanner.AtEnd() || !loop.empty(); scanner.SkipSpace()) {
    const std::string_view word = scanner.ReadWord();
    if (IsKeyword(word, "vertex")) {
      loop.push_back(ReadVertex(text, scanner));
    } else if (!loop.empty()) {
      if (loop.size() < 3) {
        throw BadModelAt(text, word.data(),
                         word.empty() ? "The file is truncated within a facet."
                                      : "This facet has fewer than three vertices.");
      }
      if (loop.size() > 3) piece.polygons.push_back({piece.corners.size(), loop.size()});
      AppendFan(loop, piece.corners);
      loop.clear();
    } else if (IsKeyword(word, "solid") || IsKeyword(word, "endsolid")) {
      SkipName(scanner);
    }
  }
  return piece;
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
    ThrowIfStopped(file.stop);
    pieces[i] = ParsePiece(text, texts[i]);
    file.bytes.Evict(AsBytes(texts[i]));
  });
  const auto starts = StartsOf(pieces, [](const Piece& piece) { return piece.corners.size(); });
  const Recentred placed = Recentre(Join(pieces, &Piece::corners));
  Welded<Vec3f> corners = WeldPositions(placed.positions);
  ParallelFor(pieces.size(), [&](size_t i) {
    RecutFans(pieces[i].polygons, starts[i], corners.keys, corners.ids, {});
  });
  Surface surface = {.welded = true};
  surface.mesh.positions = std::move(corners.keys);
  surface.mesh.indices = std::move(corners.ids);
  return MakeModel(MakeParts(std::move(surface)), placed.origin, {});
}

}  // namespace rasterd
