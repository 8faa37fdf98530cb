#include "core/import/ply/header.h"

#include <fmt/core.h>

#include <array>

#include "core/base/error.h"
#include "core/import/bad_model.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

struct TypeName {
  std::string_view traditional;
  std::string_view sized;
  size_t bytes;
};

// In the order of PlyType.
constexpr std::array<TypeName, 10> kTypes = {{{"char", "int8", 1},
                                              {"uchar", "uint8", 1},
                                              {"short", "int16", 2},
                                              {"ushort", "uint16", 2},
                                              {"int", "int32", 4},
                                              {"uint", "uint32", 4},
                                              {"long", "int64", 8},
                                              {"ulong", "uint64", 8},
                                              {"float", "float32", 4},
                                              {"double", "float64", 8}}};

// A splat with all its harmonics has 62.
constexpr size_t kMostDeclarations = 1000;

size_t Find(const PlyElement& element, std::initializer_list<std::string_view> names, bool list) {
  for (const std::string_view name : names) {
    for (size_t i = 0; i < element.properties.size(); ++i) {
      const PlyProperty& property = element.properties[i];
      if (property.name == name && property.count_type.has_value() == list) return i;
    }
  }
  return PlyElement::kAbsent;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), scanner_(text) {}

  PlyHeader Run() {
    scanner_.SkipSpace();
    if (!IsKeyword(scanner_.ReadWord(), "ply")) Fail("A PLY file must start with \"ply\".");
    while (true) {
      ThrowIfStopped();
      scanner_.SkipRestOfLine();
      scanner_.SkipSpace();
      if (scanner_.AtEnd()) Fail("The file is truncated: its header has no end_header line.");
      const std::string keyword = LowerCase(scanner_.ReadWord());
      if (keyword == "end_header") break;
      ReadStatement(keyword);
    }
    // Any further byte of a binary file is data, even if it looks like a line end.
    while (scanner_.Take(' ') || scanner_.Take('\t')) continue;
    scanner_.Take('\r');
    scanner_.Take('\n');
    header_.body = scanner_.Rest();
    return header_;
  }

 private:
  [[noreturn]] void Fail(std::string_view detail) const {
    throw BadModelAt(text_, scanner_.Place(), detail);
  }

  void ReadStatement(std::string_view keyword) {
    if (keyword == "format") {
      ReadFormat();
    } else if (keyword == "element") {
      ReadElement();
    } else if (keyword == "property") {
      ReadProperty();
    } else if (keyword == "comment" && IsKeyword(scanner_.ReadWord(), "texturefile")) {
      header_.textures.push_back(Unquote(scanner_.ReadRestOfLine()));
    }
    if (declarations_ > kMostDeclarations) {
      Fail(fmt::format("The header declares over {} elements and properties.", kMostDeclarations));
    }
  }

  void ReadFormat() {
    const std::string format = LowerCase(scanner_.ReadWord());
    if (format == "binary_little_endian") {
      header_.encoding = PlyEncoding::kLittleEndian;
    } else if (format == "binary_big_endian") {
      header_.encoding = PlyEncoding::kBigEndian;
    } else if (format != "ascii") {
      Fail(
          fmt::format("The format is {}, but must be ascii, binary_little_endian or "
                      "binary_big_endian.",
                      Quote(format)));
    }
  }

  void ReadElement() {
    const std::string name = LowerCase(scanner_.ReadWord());
    int64_t count = 0;
    scanner_.SkipBlanks();
    if (!scanner_.ReadInteger(count) || count < 0) Fail("An element needs a name and a count.");
    header_.elements.push_back({name, static_cast<size_t>(count)});
    ++declarations_;
  }

  [[nodiscard]] PlyType TypeNamed(std::string_view word) const {
    for (size_t i = 0; i < kTypes.size(); ++i) {
      if (IsKeyword(word, kTypes[i].traditional) || IsKeyword(word, kTypes[i].sized)) {
        return static_cast<PlyType>(i);
      }
    }
    Fail(fmt::format("{} is no PLY type, such as uchar, int or float.", Quote(word)));
  }

  void ReadProperty() {
    if (header_.elements.empty()) Fail("A property must follow an element.");
    PlyProperty property{};
    std::string_view word = scanner_.ReadWord();
    if (IsKeyword(word, "list")) {
      property.count_type = TypeNamed(scanner_.ReadWord());
      word = scanner_.ReadWord();
    }
    property.type = TypeNamed(word);
    property.name = LowerCase(scanner_.ReadWord());
    header_.elements.back().properties.push_back(property);
    ++declarations_;
  }

  std::string_view text_;
  Scanner scanner_;
  PlyHeader header_;
  size_t declarations_ = 0;
};

}  // namespace

size_t SizeOf(PlyType type) { return kTypes[static_cast<size_t>(type)].bytes; }

size_t PlyElement::Scalar(std::initializer_list<std::string_view> names) const {
  return Find(*this, names, false);
}

size_t PlyElement::List(std::initializer_list<std::string_view> names) const {
  return Find(*this, names, true);
}

PlyHeader ParsePlyHeader(std::string_view text) { return Parser(text).Run(); }

}  // namespace rasterd
