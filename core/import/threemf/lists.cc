#include "core/import/threemf/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/pieces.h"
#include "core/import/scanner.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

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

// 0 for the name that is `stem` and "1", and so on below `count`; otherwise negative.
[[gnu::always_inline]] inline int NumberIn(std::string_view name, std::string_view stem,
                                           int count) {
  if (name.size() != stem.size() + 1 || !name.starts_with(stem)) return -1;
  return name.back() - '1' < count ? name.back() - '1' : -1;
}

struct Piece {
  std::vector<Vec3> vertices;
  std::vector<uint32_t> indices;
  std::vector<Beam> beams;
  std::vector<TriangleProperties> properties;
  std::vector<PaintCode> paint;
  size_t count = 0;  // of the elements that may have properties
};

class PieceParser {
 public:
  PieceParser(std::string_view text, std::string_view piece) : text_(text), scanner_(piece) {}

  // Elements of other names are passed over.
  Piece Run(std::string_view entry) {
    const bool of_triangles = entry == "triangle";
    const bool of_vertices = entry == "vertex";
    for (; FindTag(scanner_); check_.Step()) {
      if (of_triangles ? ReadUsualTriangle() : of_vertices && ReadUsualVertex()) continue;
      const std::string_view name = LocalName(ReadName(scanner_));
      if (name != entry) continue;
      if (name == "triangle") ReadTriangle();
      if (name == "vertex") ReadVertex();
      if (name == "segment") ReadSegment();
      if (name == "beam" || name == "ball") ReadBeam();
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
    ++piece_.count;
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

  // Reads the value of an attribute that is not the element's own.
  void ReadProperty(std::string_view name) {
    const std::string_view value = ReadValue();
    const int corner = name == "p" ? 0 : NumberIn(name, "p", 3);
    if (corner < 0 && name != "pid") return;
    piece_.properties.resize(piece_.count + 1, kNoProperties);
    TriangleProperties& properties = piece_.properties.back();
    (corner < 0 ? properties.group : properties.entries[corner]) = ParseId(value);
  }

  void ReadTriangle() {
    std::array<uint32_t, 3> corners = {kNoId, kNoId, kNoId};
    for (std::string_view name = NextAttribute(); !name.empty(); name = NextAttribute()) {
      if (const int corner = NumberIn(name, "v", 3); corner >= 0) {
        corners[corner] = ReadId();
      } else if (name == "paint_color" || name.ends_with("mmu_segmentation")) {
        const std::string_view digits = Trim(ReadValue());
        if (digits.empty()) continue;
        piece_.paint.resize(piece_.count + 1);
        piece_.paint.back() = {digits.data(), static_cast<uint32_t>(digits.size()),
                               name != "paint_color"};
      } else {
        ReadProperty(name);
      }
    }
    for (const uint32_t corner : corners) {
      if (corner == kNoId) Fail("A triangle needs whole numbers as v1, v2 and v3.");
      piece_.indices.push_back(corner);
    }
    ++piece_.count;
  }

  void ReadSegment() {
    uint32_t end = kNoId;
    for (std::string_view name = NextAttribute(); !name.empty(); name = NextAttribute()) {
      if (name == "v2") {
        end = ReadId();
      } else {
        ReadProperty(name);
      }
    }
    piece_.indices.push_back(end);
    ++piece_.count;
  }

  void ReadBeam() {
    Beam beam = {{kNoId, kNoId}, {kNoRadius, kNoRadius}, {Cap::kUnstated, Cap::kUnstated}};
    for (std::string_view name = NextAttribute(); !name.empty(); name = NextAttribute()) {
      if (int end = name == "vindex" ? 0 : NumberIn(name, "v", 2); end >= 0) {
        beam.vertices[end] = ReadId();
      } else if (end = name == "r" ? 0 : NumberIn(name, "r", 2); end >= 0) {
        double radius = 0;
        beam.radii[end] = Scanner(ReadValue()).ReadNumber(radius) ? static_cast<float>(radius) : -1;
      } else if (end = NumberIn(name, "cap", 2); end >= 0) {
        beam.caps[end] = ParseCap(ReadValue()).value_or(Cap::kUnstated);
      } else {
        ReadProperty(name);
      }
    }
    piece_.beams.push_back(beam);
    ++piece_.count;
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

// The offset of the '>' that ends the tag in which `rest` starts.
size_t EndOfTag(std::string_view rest) {
  size_t at = rest.find_first_of("\"'>");
  while (at != kNowhere && rest[at] != '>') {
    ThrowIfStopped();
    at = rest.find(rest[at], at + 1);
    if (at != kNowhere) at = rest.find_first_of("\"'>", at + 1);
  }
  return at;
}

// The name of the elements in a list of this name; empty if it is no list.
std::string_view EntryOf(std::string_view list) {
  if (list == "vertices") return "vertex";
  if (list == "polygon") return "segment";
  const bool plural = list == "triangles" || list == "beams" || list == "balls";
  return plural ? list.substr(0, list.size() - 1) : "";
}

// What stays out of the outline.
struct Omission {
  std::string_view content;
  std::string_view entry;  // the name of a list's elements; empty if it is no list
};

// Finds the content of each list element without reading it. Metadata with tags in it is omitted
// too, as descriptions in unescaped HTML would break the XML.
std::vector<Omission> FindOmissions(std::string_view text) {
  std::vector<Omission> omissions;
  for (Scanner scanner(text); FindTag(scanner);) {
    ThrowIfStopped();
    const std::string_view name = ReadName(scanner);
    const std::string_view entry = EntryOf(LocalName(name));
    if (entry.empty() && name != "metadata") continue;
    const std::string_view rest = scanner.Rest();
    const size_t tag_end = EndOfTag(rest);
    if (tag_end == kNowhere) break;
    scanner.Skip(tag_end);
    if (rest.substr(0, tag_end).ends_with('/')) continue;
    const size_t end = Search(rest, fmt::format("</{}", name), tag_end);
    if (end == kNowhere) {
      throw BadModelAt(text, rest.data(), fmt::format("This element {} never ends.", Quote(name)));
    }
    const std::string_view content = rest.substr(tag_end + 1, end - tag_end - 1);
    if (!entry.empty() || content.find('<') != kNowhere) omissions.push_back({content, entry});
    scanner.Skip(end - tag_end);
  }
  return omissions;
}

MeshList ParseList(std::string_view text, const Omission& omission) {
  const std::string_view list = omission.content;
  // A comment may hold a '<' that starts no tag.
  const bool divisible = list.find('!') == kNowhere;
  const auto texts =
      SplitText(list, [&](size_t from) { return divisible ? list.find('<', from) : kNowhere; });
  std::vector<Piece> pieces(texts.size());
  ParallelFor(pieces.size(),
              [&](size_t i) { pieces[i] = PieceParser(text, texts[i]).Run(omission.entry); });
  const auto starts = StartsOf(pieces, [](const Piece& piece) { return piece.count; });
  return {Join(pieces, &Piece::vertices), Join(pieces, &Piece::indices),
          Join(pieces, &Piece::beams),
          JoinPadded(pieces, &Piece::properties, starts, kNoProperties),
          JoinPadded(pieces, &Piece::paint, starts, PaintCode{})};
}

}  // namespace

std::optional<Cap> ParseCap(std::string_view text) {
  if (text == "sphere") return Cap::kSphere;
  if (text == "hemisphere") return Cap::kHemisphere;
  return text == "butt" ? std::optional(Cap::kButt) : std::nullopt;
}

SplitPart ExtractLists(std::string_view text) {
  std::vector<Omission> lists;
  SplitPart part;
  const char* copied = text.data();
  for (const Omission& omission : FindOmissions(text)) {
    part.outline.append(copied, omission.content.data());
    copied = omission.content.data() + omission.content.size();
    if (omission.entry.empty()) continue;
    part.outline.append(std::to_string(lists.size()));
    lists.push_back(omission);
  }
  part.outline.append(copied, text.data() + text.size());
  part.lists.resize(lists.size());
  ParallelFor(lists.size(), [&](size_t i) { part.lists[i] = ParseList(text, lists[i]); });
  return part;
}

}  // namespace rasterd
