#pragma once
#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/import/import.h"
#include "core/import/ply/header.h"

namespace rasterd {

// Consecutive records of one element.
struct PlyBlock {
  size_t first;  // record
  size_t count;
  std::string_view bytes;
};

// One property's values in a block. The lists of all records stand end to end.
struct PlyColumn {
  Buffer<double> values;
  Buffer<uint32_t> lengths;  // for a list
};

// Reads the elements of a PLY file, in the order of the header.
class PlyBody {
 public:
  using Consumer = std::function<void(size_t block, std::span<const PlyColumn> columns)>;

  // Both must outlive this.
  PlyBody(const ModelFile& file, const PlyHeader& header)
      : file_(file), encoding_(header.encoding), rest_(header.body) {}

  [[nodiscard]] bool IsText() const { return encoding_ == PlyEncoding::kAscii; }

  // Reads the next element if it is only triangles, as nearly every program writes them, and all
  // their indices are below `vertex_count`. Otherwise it reads nothing.
  std::optional<Buffer<uint32_t>> TakeUsualTriangles(const PlyElement& element,
                                                     size_t vertex_count);

  // Steps over the next element, and throws if the file is too short for it.
  std::vector<PlyBlock> Cut(const PlyElement& element);

  // Decodes blocks in parallel. There is a column for each property; only `wanted` ones are sure
  // to be filled. `wanted` may hold kAbsent.
  void Decode(const PlyElement& element, std::span<const PlyBlock> blocks,
              std::span<const size_t> wanted, const Consumer& consume) const;

  // What follows the elements that have been read.
  [[nodiscard]] std::string_view Rest() const { return rest_; }
  // Whether a line of text has ended before some of its values, none of which was wanted.
  [[nodiscard]] bool HasShortLines() const { return has_short_lines_; }

 private:
  const ModelFile& file_;
  PlyEncoding encoding_;
  std::string_view rest_;
  mutable std::atomic<bool> has_short_lines_ = false;
};

}  // namespace rasterd
