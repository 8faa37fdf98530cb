#include "core/import/ply/body.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/found_instead.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kBlockRecords = 2048;

Error Truncated(const PlyElement& element, size_t record) {
  return BadModel(
      fmt::format("The file is truncated: it ends at {} {} of {}. Export or download it again.",
                  Quote(element.name), record + 1, element.count));
}

// `rows` of `length` adjacent values, `stride` bytes apart.
struct Grid {
  const char* first;
  size_t rows;
  size_t stride;
  size_t length;
};

template <class T, bool kSwap>
void LoadInOrder(Grid grid, double* out) {
  for (size_t row = 0; row < grid.rows; ++row, grid.first += grid.stride) {
    for (size_t i = 0; i < grid.length; ++i) {
      std::array<char, sizeof(T)> bytes{};
      std::memcpy(bytes.data(), grid.first + i * sizeof(T), sizeof(T));
      if constexpr (kSwap) std::ranges::reverse(bytes);
      *out++ = static_cast<double>(std::bit_cast<T>(bytes));
    }
  }
}

template <class T>
void LoadAs(const Grid& grid, bool swap, double* out) {
  swap ? LoadInOrder<T, true>(grid, out) : LoadInOrder<T, false>(grid, out);
}

void LoadGrid(PlyType type, const Grid& grid, bool swap, double* out) {
  // In the order of PlyType.
  static constexpr std::array kLoaders = {
      &LoadAs<int8_t>,   &LoadAs<uint8_t>, &LoadAs<int16_t>,  &LoadAs<uint16_t>, &LoadAs<int32_t>,
      &LoadAs<uint32_t>, &LoadAs<int64_t>, &LoadAs<uint64_t>, &LoadAs<float>,    &LoadAs<double>};
  kLoaders[static_cast<size_t>(type)](grid, swap, out);
}

// Where the properties of one binary record lie.
class RecordLayout {
 public:
  struct Field {
    size_t offset;  // of the values; a list's length stands just before them
    size_t length;
  };

  RecordLayout(const PlyElement& element, PlyEncoding encoding)
      : element_(element),
        swap_(encoding == PlyEncoding::kBigEndian),
        fields_(element.properties.size()) {}

  // Measures the record with which `bytes` start, and then how many of the first `most` records
  // are laid out like it.
  size_t MeasureRun(std::string_view bytes, size_t record, size_t most) {
    size_ = 0;
    marks_.clear();
    for (size_t i = 0; i < fields_.size(); ++i) {
      const PlyProperty& property = element_.properties[i];
      const size_t length =
          property.count_type ? ReadLength(*property.count_type, bytes, record) : 1;
      fields_[i] = {size_, length};
      size_ += length * SizeOf(property.type);
      if (size_ > bytes.size()) throw Truncated(element_, record);
    }
    size_t run = std::min(most, bytes.size() / size_);
    for (const size_t mark : marks_) {
      size_t alike = 1;
      while (alike < run && bytes[alike * size_ + mark] == bytes[mark]) ++alike;
      run = alike;
    }
    return run;
  }

  [[nodiscard]] size_t RecordSize() const { return size_; }

  void Append(size_t property, const char* first, size_t run, PlyColumn& column) const {
    const Field field = fields_[property];
    const size_t before = column.values.size();
    column.values.resize(before + run * field.length);
    LoadGrid(element_.properties[property].type, {first + field.offset, run, size_, field.length},
             swap_, column.values.data() + before);
    if (element_.properties[property].count_type) {
      column.lengths.insert(column.lengths.end(), run, static_cast<uint32_t>(field.length));
    }
  }

 private:
  size_t ReadLength(PlyType type, std::string_view bytes, size_t record) {
    if (size_ + SizeOf(type) > bytes.size()) throw Truncated(element_, record);
    double length = 0;
    LoadGrid(type, {&bytes[size_], 1, 0, 1}, swap_, &length);
    if (!(length >= 0 && length <= static_cast<double>(bytes.size()))) {
      throw Truncated(element_, record);
    }
    for (size_t i = 0; i < SizeOf(type); ++i) marks_.push_back(size_++);
    return static_cast<size_t>(length);
  }

  const PlyElement& element_;
  bool swap_;
  std::vector<Field> fields_;
  std::vector<size_t> marks_;  // the offsets of the bytes that hold lengths
  size_t size_ = 0;
};

// Calls visit(first byte, records) for each run of like records, and returns the bytes they take.
template <class Visit>
size_t ForEachRun(RecordLayout& layout, const PlyBlock& block, const Visit& visit) {
  // A run is checked one byte at a time, so a limit keeps short ones cheap.
  constexpr size_t kLongestRun = 256;
  size_t offset = 0;
  StopCheck check;
  for (size_t done = 0; done < block.count;) {
    const size_t run = layout.MeasureRun(block.bytes.substr(offset), block.first + done,
                                         std::min(kLongestRun, block.count - done));
    visit(&block.bytes[offset], run);
    check.Step();
    offset += run * layout.RecordSize();
    done += run;
  }
  return offset;
}

// The bytes that a block's lines take. Blank lines do not count.
size_t MeasureLines(const PlyElement& element, const PlyBlock& block, char line_end) {
  Scanner scanner(block.bytes);
  for (size_t i = 0; i < block.count; ++i) {
    scanner.SkipSpace();
    if (scanner.AtEnd()) throw Truncated(element, block.first + i);
    scanner.Skip(std::min(scanner.Rest().find(line_end), scanner.Rest().size()));
  }
  return scanner.Place() - block.bytes.data();
}

class TextRecords {
 public:
  TextRecords(std::string_view text, const PlyElement& element, const PlyBlock& block)
      : text_(text), element_(element), scanner_(block.bytes) {}

  // The line may end after `needed` properties. False if it does so before the last.
  bool Read(std::span<PlyColumn> columns, size_t needed) {
    scanner_.SkipSpace();
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i >= needed && scanner_.AtLineEnd()) {
        scanner_.SkipRestOfLine();
        return false;
      }
      const PlyProperty& property = element_.properties[i];
      if (!property.count_type) {
        columns[i].values.push_back(Value(property));
        continue;
      }
      const double length = Value(property);
      uint32_t read = 0;
      for (; read < length; ++read) {
        check_.Step();
        columns[i].values.push_back(Value(property));
      }
      columns[i].lengths.push_back(read);
    }
    scanner_.SkipRestOfLine();
    return true;
  }

 private:
  double Value(const PlyProperty& property) {
    scanner_.SkipBlanks();
    if (property.type < PlyType::kFloat) {
      Scanner ahead = scanner_;
      int64_t integer = 0;
      if (ahead.ReadInteger(integer) && IsSpace(ahead.Peek())) {
        scanner_ = ahead;
        return static_cast<double>(integer);
      }
    }
    double value = 0;
    if (!scanner_.ReadNumber(value)) Fail(property);
    return value;
  }

  [[noreturn]] void Fail(const PlyProperty& property) {
    const char* place = scanner_.Place();
    const std::string_view word = scanner_.ReadWord();
    throw BadModelAt(
        text_, place,
        fmt::format("The property {} of this {} needs a number, but {}.", Quote(property.name),
                    Quote(element_.name), FoundInstead(text_, word)));
  }

  std::string_view text_;
  const PlyElement& element_;
  Scanner scanner_;
  StopCheck check_;
};

}  // namespace

std::vector<PlyBlock> PlyBody::Cut(const PlyElement& element) {
  std::vector<PlyBlock> blocks;
  if (element.properties.empty()) return blocks;
  const bool text = IsText();
  const char line_end = text && rest_.find('\n') == std::string_view::npos ? '\r' : '\n';
  RecordLayout layout(element, encoding_);
  for (size_t first = 0; first < element.count; first += kBlockRecords) {
    ThrowIfStopped();
    PlyBlock block = {first, std::min(kBlockRecords, element.count - first), rest_};
    const size_t size = text ? MeasureLines(element, block, line_end)
                             : ForEachRun(layout, block, [](const char*, size_t) {});
    block.bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    blocks.push_back(block);
  }
  return blocks;
}

void PlyBody::Decode(const PlyElement& element, std::span<const PlyBlock> blocks,
                     std::span<const size_t> wanted, const Consumer& consume) const {
  size_t needed = 1;
  for (const size_t property : wanted) {
    if (property != PlyElement::kAbsent) needed = std::max(needed, property + 1);
  }
  std::vector<std::vector<PlyColumn>> scratch(WorkerCount());
  ParallelForWorkers(blocks.size(), [&](size_t index, size_t worker) {
    const PlyBlock& block = blocks[index];
    std::vector<PlyColumn>& columns = scratch[worker];
    columns.resize(element.properties.size());
    for (PlyColumn& column : columns) {
      column.values.clear();
      column.lengths.clear();
    }
    if (IsText()) {
      TextRecords records(AsText(file_.bytes.view), element, block);
      for (size_t i = 0; i < block.count; ++i) {
        if (!records.Read(columns, needed)) has_short_lines_ = true;
      }
    } else {
      RecordLayout layout(element, encoding_);
      ForEachRun(layout, block, [&](const char* first, size_t run) {
        for (const size_t property : wanted) {
          if (property < columns.size()) layout.Append(property, first, run, columns[property]);
        }
      });
    }
    file_.bytes.EvictIfLarge(AsBytes(block.bytes));
    consume(index, columns);
  });
}

}  // namespace rasterd
