#include "core/import/dae/sources.h"

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/import/dae/numbers.h"
#include "core/import/surface.h"
#include "core/mesh/vertices.h"

namespace rasterd::dae {
namespace {

Element AccessorOf(Element source) { return Descend(source, {"technique_common", "accessor"}); }

size_t CountIn(Element element, std::string_view attribute, size_t absent) {
  const uint32_t count = ParseId(Attribute(element, attribute));
  return count == kNoId ? absent : count;
}

// "float" has one number, "float3" three and "float4x4" sixteen.
size_t NumbersInType(std::string_view type) {
  size_t count = 1;
  for (const char c : type.substr(type.size() - std::min<size_t>(3, type.size()))) {
    if (c >= '2' && c <= '4') count *= c - '0';
  }
  return count;
}

Layout LayoutOf(Element accessor, size_t numbers, size_t usual_width) {
  Layout layout = {.offset = CountIn(accessor, "offset", 0)};
  size_t listed = 0;
  for (const Element param : Children(accessor, "param")) {
    const bool named = !Attribute(param, "name").empty();
    for (size_t left = NumbersInType(Attribute(param, "type")); left > 0; --left, ++listed) {
      if (named) layout.columns.push_back(listed);
    }
  }
  layout.stride = std::max(listed, CountIn(accessor, "stride", 0));
  if (layout.stride == 0) layout.stride = usual_width;
  // A param without a name is skipped, but exporters also name none, or list one for a whole row.
  if (layout.columns.empty() || (listed == 1 && usual_width > 1)) {
    const size_t width = listed > 1 ? listed : usual_width > 1 ? layout.stride : 1;
    layout.columns.resize(std::clamp<size_t>(numbers, 1, width));
    std::iota(layout.columns.begin(), layout.columns.end(), 0);
  }
  const size_t first_end = layout.offset + layout.columns.back() + 1;
  const size_t present = numbers < first_end ? 0 : (numbers - first_end) / layout.stride + 1;
  layout.rows = std::min(present, CountIn(accessor, "count", present));
  return layout;
}

}  // namespace

Table::Table(const Document& document, Element source, size_t usual_width)
    : numbers_(ReadNumbers(document, ArrayOf(document, source))),
      layout_(LayoutOf(AccessorOf(source), numbers_.size(), usual_width)) {
  document.Spend(Width());
}

Buffer<double> Table::Flat() const {
  return MakeBuffer(Rows() * Width(), [&](size_t i) { return At(i / Width(), i % Width()); });
}

Element ArrayOf(const Document& document, Element source) {
  const Element own =
      source.find_child([](Element child) { return KindOf(child).ends_with("_array"); });
  if (own) return own;
  for (const char* kind : {"float_array", "int_array", "Name_array", "IDREF_array"}) {
    if (const Element shared = document.Find(kind, Attribute(AccessorOf(source), "source"))) {
      return shared;
    }
  }
  return {};
}

Element InputOf(Element element, std::string_view semantic) {
  return element.find_child([&](Element child) {
    return Attribute(child, "semantic") == semantic && KindOf(child) == "input";
  });
}

Element SourceOf(const Document& document, Element input) {
  return document.Find("source", Attribute(input, "source"), input.parent().parent());
}

size_t OffsetOf(const Document& document, Element input) {
  constexpr size_t kHighest = 255;
  const size_t offset = CountIn(input, "offset", 0);
  if (offset > kHighest) throw document.Fault(input, "has an offset above 255.");
  return offset;
}

size_t IndexStride(const Document& document, Element element) {
  size_t stride = 1;
  for (const Element input : Children(element, "input")) {
    stride = std::max(stride, OffsetOf(document, input) + 1);
  }
  return stride;
}

Mat4 MatrixOf(const double* numbers) {
  Mat4 matrix;
  for (size_t row = 0; row < 3; ++row) std::copy_n(numbers + 4 * row, 4, matrix[row].begin());
  return matrix;
}

}  // namespace rasterd::dae
