#pragma once
#include <string_view>
#include <vector>

#include "core/import/dae/document.h"

namespace rasterd::dae {

// Where an <accessor> finds its rows in an array.
struct Layout {
  size_t offset = 0;
  size_t stride = 1;
  size_t rows = 0;
  std::vector<size_t> columns;  // within a row; never empty
};

// The numbers of a <source>.
class Table {
 public:
  // `usual_width` serves a source that does not list its columns. A null source has no rows.
  Table(const Document& document, Element source, size_t usual_width);

  [[nodiscard]] size_t Rows() const { return layout_.rows; }
  [[nodiscard]] size_t Width() const { return layout_.columns.size(); }
  // Zero past the last column.
  [[nodiscard]] double At(size_t row, size_t column) const {
    if (column >= Width()) return 0;
    return numbers_[layout_.offset + row * layout_.stride + layout_.columns[column]];
  }
  [[nodiscard]] Vec3 VectorAt(size_t row) const { return {At(row, 0), At(row, 1), At(row, 2)}; }
  // Row after row.
  [[nodiscard]] Buffer<double> Flat() const;

 private:
  Buffer<double> numbers_;
  Layout layout_;
};

// The array that a <source> reads; null if there is none.
Element ArrayOf(const Document& document, Element source);

// The first <input> of `element` with this semantic.
Element InputOf(Element element, std::string_view semantic);
// The <source> of an <input>; null if there is none.
Element SourceOf(const Document& document, Element input);
inline Element SourceOf(const Document& document, Element element, std::string_view semantic) {
  return SourceOf(document, InputOf(element, semantic));
}

// The place of an <input>'s index among those of one corner or weight.
size_t OffsetOf(const Document& document, Element input);
// How many indices the <input>s of `element` take for each corner or weight.
size_t IndexStride(const Document& document, Element element);

// From 16 numbers, by rows. The last row is ignored.
Mat4 MatrixOf(const double* numbers);

}  // namespace rasterd::dae
