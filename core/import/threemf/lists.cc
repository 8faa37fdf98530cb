#include "core/import/threemf/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/pieces.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"
#include "core/import/threemf/slicer.h"
#include "core/import/threemf/xml.h"

namespace rasterd {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr TriangleProperties kNoProperties = {kNoId, {kNoId, kNoId, kNoId}};

// Looks for the last character first, since that of an end tag is rare and its '<' is not.
size_t Search(std::string_view text, std::string_view wanted, size_t from) {
  StopCheck check;
  size_t last = text.find(wanted.back(), from);
  while (last != kNowhere && !text.substr(0, last + 1).ends_with(wanted)) {
    check.Step();
    last = text.find(wanted.back(), last + 1);
  }
  return last == kNowhere ? kNowhere : last + 1 - wanted.size();
}

// Passes a comment or CDATA section if one starts here, just after its '<'.
bool SkipRemark(Scanner& scanner) {
  if (scanner.Peek() != '!') return false;
  ThrowIfStopped();
  const std::string_view rest = scanner.Rest();
  scanner.Skip(std::min(rest.size(), Search(rest, rest.starts_with("![") ? "]]>" : "-->", 0)));
  return true;
}

// Moves past the '<' of the next tag.
[[gnu::always_inline]] inline bool FindTag(Scanner& scanner) {
  do {
    scanner.SkipSpace();
    if (scanner.Take('<')) continue;
    const size_t start = scanner.Rest().find('<');
    if (start == kNowhere) return false;
    scanner.Skip(start + 1);
  } while (SkipRemark(scanner));
  return true;
}

std::string_view ReadName(Scanner& scanner) {
  const char* start = scanner.Place();
  // Of what can follow a name, spaces, '/', '=' and '>' all come before the letters.
  for (char c = scanner.Peek(); c > '>' || (c >= '-' && c <= ':' && c != '/'); c = scanner.Peek()) {
    scanner.Skip(1);
  }
  return {start, scanner.Place()};
}

struct Piece {
  std::vector<Vec3> vertices;
  std::vector<uint32_t> indices;
  std::vector<TriangleProperties> properties;
  std::vector<uint8_t> painted_filaments;
};

class PieceParser {
 public:
  PieceParser(std::string_view text, std::string_view piece) : text_(text), scanner_(piece) {}

  Piece Run() {
    for (; FindTag(scanner_); check_.Step()) {
      if (ReadUsualTriangle() || ReadUsualVertex()) continue;
      const std::string_view name = LocalName(ReadName(scanner_));
      if (name == "triangle") ReadTriangle();
      if (name == "vertex") ReadVertex();
    }
    return std::move(piece_);
  }

 private:
  // These two take an element as nearly every program writes it, or nothing.

  bool ReadUsualTriangle() {
    Scanner s = scanner_;
    std::array<int64_t, 3> v{};
    const bool usual = s.Take("triangle v1=\"") && s.ReadInteger(v[0]) && s.Take("\" v2=\"") &&
                       s.ReadInteger(v[1]) && s.Take("\" v3=\"") && s.ReadInteger(v[2]) &&
                       (s.Take("\"/>") || s.Take("\" />"));
    if (!usual || static_cast<uint64_t>(v[0] | v[1] | v[2]) > UINT32_MAX) return false;
    for (const int64_t index : v) piece_.indices.push_back(static_cast<uint32_t>(index));
    scanner_ = s;
    return true;
  }

  bool ReadUsualVertex() {
    Scanner s = scanner_;
    Vec3 v{};
    const bool usual = s.Take("vertex x=\"") && s.ReadDecimal(v.x) && s.Take("\" y=\"") &&
                       s.ReadDecimal(v.y) && s.Take("\" z=\"") && s.ReadDecimal(v.z) && s.Take('"');
    if (!usual) return false;
    if (!s.Take("/>")) s.Take(" />");
    piece_.vertices.push_back(v);
    scanner_ = s;
    return true;
  }

  // Reads up to the start of the next attribute's value. Empty at the end of the tag.
  std::string_view NextAttribute() {
    check_.Step();
    scanner_.SkipSpace();
    const std::string_view name = ReadName(scanner_);
    quote_ = '"';
    if (name.empty() || scanner_.Take("=\"")) return name;
    scanner_.SkipSpace();
    const bool equals = scanner_.Take('=');
    scanner_.SkipSpace();
    quote_ = scanner_.Peek();
    if (!equals || (quote_ != '"' && quote_ != '\'')) Fail("An attribute needs a value in quotes.");
    scanner_.Skip(1);
    return name;
  }

  std::string_view ReadValue() {
    const std::string_view value = scanner_.Rest().substr(0, scanner_.Rest().find(quote_));
    scanner_.Skip(value.size());
    if (!scanner_.Take(quote_)) Fail("An attribute's value does not end.");
    return value;
  }

  uint32_t ReadId() { return ParseId(ReadValue()); }

  void ReadVertex() {
    Vec3 vertex = {0, 0, 0};
    for (std::string_view name = NextAttribute(); !name.empty(); name = NextAttribute()) {
      const std::string_view value = ReadValue();
      const int axis = name[0] - 'x';
      if (name.size() != 1 || axis < 0 || axis > 2) continue;
      if (!Scanner(value).ReadNumber(vertex[axis])) {
        Fail(fmt::format("The {} of a vertex must be a number, but is {}.", name, Quote(value)));
      }
    }
    piece_.vertices.push_back(vertex);
  }

  void ReadTriangle() {
    const size_t number = piece_.indices.size() / 3;
    std::array<uint32_t, 3> corners = {kNoId, kNoId, kNoId};
    const auto properties = [&]() -> TriangleProperties& {
      piece_.properties.resize(number + 1, kNoProperties);
      return piece_.properties.back();
    };
    for (std::string_view name = NextAttribute(); !name.empty(); name = NextAttribute()) {
      const bool of_corner = name.size() == 2 && name[1] >= '1' && name[1] <= '3';
      if (of_corner && name[0] == 'v') {
        corners[name[1] - '1'] = ReadId();
      } else if (of_corner && name[0] == 'p') {
        properties().entries[name[1] - '1'] = ReadId();
      } else if (name == "pid") {
        properties().group = ReadId();
      } else if (name == "paint_color" || LocalName(name) == "mmu_segmentation") {
        piece_.painted_filaments.resize(number + 1);
        piece_.painted_filaments.back() = PrevailingFilament(ReadValue());
      } else {
        ReadValue();
      }
    }
    for (const uint32_t corner : corners) {
      if (corner == kNoId) Fail("A triangle needs whole numbers as v1, v2 and v3.");
      piece_.indices.push_back(corner);
    }
  }

  [[noreturn]] void Fail(std::string_view detail) const {
    throw BadModelAt(text_, scanner_.Place(), detail);
  }

  std::string_view text_;
  Scanner scanner_;
  char quote_ = '"';
  Piece piece_;
  StopCheck check_;
};

// The content of each list element, found without reading it.
std::vector<std::string_view> FindLists(std::string_view text) {
  std::vector<std::string_view> lists;
  for (Scanner scanner(text); FindTag(scanner);) {
    ThrowIfStopped();
    const std::string_view name = ReadName(scanner);
    if (LocalName(name) != "vertices" && LocalName(name) != "triangles") continue;
    const std::string_view rest = scanner.Rest();
    const size_t tag_end = rest.find('>');
    if (tag_end == kNowhere) break;
    if (rest.substr(0, tag_end).ends_with('/')) continue;
    const size_t end = Search(rest, fmt::format("</{}", name), tag_end);
    if (end == kNowhere) {
      throw BadModelAt(text, rest.data(), fmt::format("This list of {} never ends.", Quote(name)));
    }
    lists.push_back(rest.substr(tag_end + 1, end - tag_end - 1));
    scanner.Skip(end);
  }
  return lists;
}

MeshList ParseList(std::string_view text, std::string_view list) {
  // A comment may hold a '<' that starts no tag.
  const bool divisible = list.find('!') == kNowhere;
  const auto texts =
      SplitText(list, [&](size_t from) { return divisible ? list.find('<', from) : kNowhere; });
  std::vector<Piece> pieces(texts.size());
  ParallelFor(pieces.size(), [&](size_t i) { pieces[i] = PieceParser(text, texts[i]).Run(); });
  const auto starts = StartsOf(pieces, [](const Piece& piece) { return piece.indices.size() / 3; });
  return {Join(pieces, &Piece::vertices), Join(pieces, &Piece::indices),
          JoinPadded(pieces, &Piece::properties, starts, kNoProperties),
          JoinPadded(pieces, &Piece::painted_filaments, starts, uint8_t{0})};
}

}  // namespace

SplitPart ExtractLists(std::string_view text) {
  const std::vector<std::string_view> lists = FindLists(text);
  SplitPart part;
  const char* copied = text.data();
  for (size_t i = 0; i < lists.size(); ++i) {
    part.outline.append(copied, lists[i].data()).append(std::to_string(i));
    copied = lists[i].data() + lists[i].size();
  }
  part.outline.append(copied, text.data() + text.size());
  part.lists.resize(lists.size());
  ParallelFor(lists.size(), [&](size_t i) { part.lists[i] = ParseList(text, lists[i]); });
  return part;
}

}  // namespace rasterd
