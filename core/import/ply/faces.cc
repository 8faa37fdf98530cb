#include "core/import/ply/faces.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/ply/vertices.h"
#include "core/import/surface.h"

namespace rasterd {
namespace {

constexpr size_t kAbsent = PlyElement::kAbsent;

class IndexChecker {
 public:
  IndexChecker(const PlyElement& element, size_t vertex_count)
      : element_(element), vertex_count_(static_cast<double>(vertex_count)) {}

  uint32_t operator()(double index, size_t record) const {
    if (!(index >= 0 && index < vertex_count_)) Fail(index, record);
    return static_cast<uint32_t>(index);
  }

 private:
  [[noreturn]] void Fail(double index, size_t record) const {
    throw BadModel(
        fmt::format("The {} numbered {} uses vertex {}, but there are {}, counted from 0.",
                    element_.name, record, index, vertex_count_));
  }

  const PlyElement& element_;
  double vertex_count_;
};

// A negative index starts a new strip.
void AppendStrips(std::span<const double> list, const IndexChecker& check, size_t record,
                  Buffer<uint32_t>& indices) {
  size_t length = 0;
  StopCheck stop_check;
  for (size_t i = 0; i < list.size(); ++i) {
    stop_check.Step();
    length = list[i] < 0 ? 0 : length + 1;
    if (length < 3) continue;
    const bool turned = length % 2 == 0;
    indices.push_back(check(list[turned ? i - 1 : i - 2], record));
    indices.push_back(check(list[turned ? i - 2 : i - 1], record));
    indices.push_back(check(list[i], record));
  }
}

class FaceReader {
 public:
  FaceReader(const PlyElement& element, size_t vertex_count)
      : check_(element, vertex_count),
        strips_(element.name == "tristrips"),
        indices_(element.List(
            {"vertex_indices", "vertex_index", "vertex_indexes", "vertex_ids", "indices"})),
        uvs_(strips_ ? kAbsent : element.List({"texcoord", "texcoords"})),
        texture_(element.Scalar({"texnumber"})),
        color_(element) {
    if (indices_ == kAbsent) {
      throw BadModel(fmt::format("The {} element has no list named vertex_indices.", element.name));
    }
  }

  [[nodiscard]] std::vector<size_t> Wanted() const {
    std::vector<size_t> wanted = {indices_, uvs_, texture_};
    wanted.insert(wanted.end(), color_.Properties().begin(), color_.Properties().end());
    return wanted;
  }

  void Read(const PlyBlock& block, std::span<const PlyColumn> columns, PlyPiece& piece) const {
    const PlyColumn& lists = columns[indices_];
    piece.indices.reserve(lists.values.size());
    std::vector<uint32_t> corners;
    const double* list = lists.values.data();
    const double* uvs = uvs_ == kAbsent ? nullptr : columns[uvs_].values.data();
    for (size_t i = 0; i < block.count; list += lists.lengths[i++]) {
      const size_t count = lists.lengths[i];
      if (uvs_ != kAbsent) {
        const size_t uv_values = columns[uvs_].lengths[i];
        if (uv_values == 2 * count) AppendUvs({uvs, uv_values}, piece);
        piece.has_odd_uvs |= uv_values != 2 * count && uv_values != 0;
        uvs += uv_values;
      }
      if (strips_) {
        AppendStrips({list, count}, check_, block.first + i, piece.indices);
      } else {
        corners.resize(count);
        for (size_t k = 0; k < count; ++k) corners[k] = check_(list[k], block.first + i);
        piece.has_short_faces |= count < 3;
        if (count != 3) piece.polygons.push_back({piece.indices.size(), count});
        AppendFan(corners, piece.indices);
      }
      AppendFaceValues(columns, i, piece);
    }
  }

 private:
  static void AppendUvs(std::span<const double> pairs, PlyPiece& piece) {
    const auto append = [&](size_t corner) {
      piece.uvs.push_back(Narrow({pairs[2 * corner], 1 - pairs[2 * corner + 1], 0}));
    };
    piece.uvs.resize(piece.indices.size());
    for (size_t corner = 2; corner < pairs.size() / 2; ++corner) {
      for (const size_t of_fan : {size_t{0}, corner - 1, corner}) append(of_fan);
    }
  }

  void AppendFaceValues(std::span<const PlyColumn> columns, size_t record, PlyPiece& piece) const {
    const size_t triangles = piece.indices.size() / 3;
    if (color_.IsPresent()) piece.colors.resize(triangles, color_.At(columns, record));
    if (texture_ != kAbsent) {
      const double number = columns[texture_].values[record];
      piece.texture_numbers.resize(
          triangles, number >= 0 && number < kNoId ? static_cast<uint32_t>(number) : kNoId);
    }
  }

  IndexChecker check_;
  bool strips_;
  size_t indices_;
  size_t uvs_;
  size_t texture_;
  PlyColor color_;
};

}  // namespace

void ReadPlyFaces(PlyBody& body, const PlyElement& element, size_t vertex_count,
                  std::vector<PlyPiece>& pieces) {
  const FaceReader reader(element, vertex_count);
  if (auto indices = body.TakeUsualTriangles(element, vertex_count)) {
    pieces.push_back({std::move(*indices)});
    return;
  }
  const std::vector<PlyBlock> blocks = body.Cut(element);
  const size_t first = pieces.size();
  pieces.resize(first + blocks.size());
  body.Decode(element, blocks, reader.Wanted(), [&](size_t i, std::span<const PlyColumn> columns) {
    reader.Read(blocks[i], columns, pieces[first + i]);
  });
}

bool ReadPlyEdges(PlyBody& body, const PlyElement& element, size_t vertex_count,
                  std::vector<PlyPiece>& pieces) {
  const std::vector<PlyBlock> blocks = body.Cut(element);
  const std::array ends = {element.Scalar({"vertex1", "v1"}), element.Scalar({"vertex2", "v2"})};
  if (ends[0] == kAbsent || ends[1] == kAbsent) return false;
  const IndexChecker check(element, vertex_count);
  const size_t first = pieces.size();
  pieces.resize(first + blocks.size());
  body.Decode(element, blocks, ends, [&](size_t i, std::span<const PlyColumn> columns) {
    for (size_t edge = 0; edge < blocks[i].count; ++edge) {
      for (const size_t end : ends) {
        pieces[first + i].indices.push_back(
            check(columns[end].values[edge], blocks[i].first + edge));
      }
    }
  });
  return true;
}

}  // namespace rasterd
