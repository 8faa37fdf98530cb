#include "core/import/gltf/document.h"

#include <fmt/core.h>

#include <cstring>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/bad_model.h"
#include "core/import/gltf/json_text.h"
#include "core/import/gltf/meshopt.h"
#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

uint32_t WordAt(ByteView bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

// A GLB's first chunk of this type.
std::optional<SharedBytes> FindChunk(const SharedBytes& file, std::string_view type) {
  constexpr size_t kFileHeader = 12;
  constexpr size_t kChunkHeader = 8;
  const ByteView bytes = file.view;
  if (bytes.size() >= kFileHeader && WordAt(bytes, 4) != 2) {
    throw BadModel(
        fmt::format("This is GLB version {}. Convert it to glTF 2.0.", WordAt(bytes, 4)));
  }
  for (size_t at = kFileHeader + kChunkHeader; at <= bytes.size();) {
    ThrowIfStopped();
    const size_t size = WordAt(bytes, at - kChunkHeader);
    if (AsText(bytes.subspan(at - 4)).starts_with(type)) {
      // Some writers count the padding at the end of the file, and then do not write it.
      constexpr size_t kMostPadding = 3;
      if (size > bytes.size() - at + kMostPadding) break;
      return file.Slice(at, std::min(size, bytes.size() - at));
    }
    at += size + kChunkHeader;
  }
  return std::nullopt;
}

Error CutShort() { return BadModel("The GLB file is cut short. Copy or export it again."); }

// The file's JSON. A GLB may have a binary chunk too.
SharedBytes TextOf(const SharedBytes& file, std::optional<SharedBytes>& binary_chunk) {
  if (!AsText(file.view).starts_with("glTF")) return file;
  const std::optional<SharedBytes> text = FindChunk(file, "JSON");
  binary_chunk = FindChunk(file, "BIN");
  if (!text || (!binary_chunk && WordAt(file.view, 8) > file.view.size())) throw CutShort();
  return *text;
}

Component ComponentOf(const Field& holder) {
  const auto component = static_cast<Component>(holder["componentType"].IndexBelow(INT32_MAX));
  if (SizeOf(component) == 0) holder["componentType"].Fail("is no component type");
  return component;
}

template <class T, class Make>
const T& Cached(std::map<size_t, T>& cache, const Field& index, const Make& make) {
  const auto found = cache.find(index.Count());
  return found != cache.end() ? found->second : cache.emplace(index.Count(), make()).first->second;
}

}  // namespace

Accessor LayoutOf(const Field& accessor) {
  static const std::map<std::string_view, size_t> kWidths = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const auto width = kWidths.find(accessor["type"].Text());
  if (width == kWidths.end()) accessor["type"].Fail("must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
  const Component component = ComponentOf(accessor);
  return {.count = accessor["count"].Count(),
          .stride = width->second * SizeOf(component),
          .width = width->second,
          .component = component,
          .normalized = accessor["normalized"].Flag()};
}

Document::Document(const ModelFile& file, Warnings& warnings)
    : warnings_(warnings),
      side_files_(file, warnings),
      json_(ParseDocument(TextOfFile(TextOf(file.bytes, binary_chunk_).view), warnings)),
      defects_(*json_),
      root_(*json_, defects_),
      loaded_bytes_(file.bytes.view.size()) {}

void Document::Read(const std::function<void()>& read) {
  try {
    read();
  } catch (const Defect& defect) {
    throw defects_.Refusal(defect);
  }
  defects_.WriteTo(warnings_);
}

void Document::Spend(uint64_t bytes) {
  // Hundreds of sparse morph targets, or of skinned instances, stay below this.
  constexpr uint64_t kMostTimes = 2000;
  CheckExpansion(spent_bytes_ += bytes, loaded_bytes_, kMostTimes);
}

std::string Document::FileNameOf(std::string_view uri) {
  const std::string decoded = PercentDecode(uri);
  const bool literal = decoded != uri && !side_files_.Find(decoded) && side_files_.Find(uri);
  return literal ? std::string(uri) : decoded;
}

const SharedBytes& Document::BufferAt(const Field& index) {
  return Cached(buffers_, index, [&] {
    const Field uri = Root()["buffers"].At(index)["uri"];
    if (!uri && !binary_chunk_) uri.Fail("is missing");
    if (!uri) return *binary_chunk_;
    if (std::optional<SharedBytes> data = DataOfUri(uri.Text())) return *data;
    const SideFile file = side_files_.Require("buffer", FileNameOf(uri.Text()));
    loaded_bytes_ += file.bytes.view.size();
    return file.bytes;
  });
}

SharedBytes Document::Range(const Field& range) {
  const SharedBytes& buffer = BufferAt(range["buffer"]);
  const size_t offset = range["byteOffset"].Count(0);
  const size_t size = range["byteLength"].Count();
  const size_t there = buffer.view.size();
  if (offset + size <= there) return buffer.Slice(offset, size);
  // A file that has lost its end should be fetched again, whatever part was there.
  if (Root()["buffers"].At(range["buffer"])["byteLength"].Count(SIZE_MAX) > there) {
    range.Refuse(
        fmt::format("ends at byte {}, but its buffer is cut short at {}", offset + size, there));
  }
  std::string problem = fmt::format("ends at byte {} of a buffer of {}", offset + size, there);
  if (offset >= there) range.Fail(std::move(problem));
  range.Warn(std::move(problem), {"bad_value", "{} is shortened"});
  return buffer.Slice(offset, there - offset);
}

const SharedBytes& Document::View(const Field& index) {
  return Cached(views_, index, [&] {
    const Field view = Root()["bufferViews"].At(index);
    Field packed = view.Extension("KHR_meshopt_compression");
    if (!packed) packed = view.Extension("EXT_meshopt_compression");
    if (!packed) return Range(view);
    const SharedBytes stream = Range(packed);
    Spend(packed["count"].Count() * packed["byteStride"].IndexBelow(kMaxStride + 1));
    return SharedBytes::Own(DecodeMeshopt(packed, stream.view));
  });
}

Accessor Document::Locate(const Field& source, Accessor layout) {
  if (layout.count == 0) return layout;
  const SharedBytes& view = View(source["bufferView"]);
  const Field stride = Root()["bufferViews"].At(source["bufferView"])["byteStride"];
  const size_t element = layout.stride;
  // Far past the format's 252, and still small enough to be multiplied by a count.
  constexpr size_t kStrides = 1 << 16;
  if (stride.Count(0) != 0) layout.stride = stride.IndexBelow(kStrides);
  if (layout.stride < element) {
    stride.Warn("is less than the size of an element", kIgnored);
    layout.stride = element;
  }
  const size_t offset = source["byteOffset"].Count(0);
  const size_t size = (layout.count - 1) * layout.stride + element;
  if (offset + size > view.view.size()) {
    source.Fail(fmt::format("needs {} bytes for its {} elements, but its buffer view has {}",
                            offset + size, layout.count, view.view.size()));
  }
  layout.bytes = view.Slice(offset, size);
  return layout;
}

Accessor Document::FillSparse(const Field& accessor, const Accessor& base) {
  // Zeros take no room in the file, but the vertices that they belong to do.
  constexpr size_t kMostElementsPerByte = 64;
  if (base.count > loaded_bytes_ * kMostElementsPerByte) {
    accessor["count"].Fail("is far more than the file holds");
  }
  Accessor dense = LayoutOf(accessor);
  const size_t element = dense.stride;
  Spend(dense.count * element);
  Bytes bytes(dense.count * element);
  ForEachStretch(dense.count, [&](size_t begin, size_t end) {
    std::memset(&bytes[begin * element], 0, (end - begin) * element);
    for (size_t i = begin; i < end && !base.bytes.view.empty(); ++i) {
      std::memcpy(&bytes[i * element], &base.bytes.view[i * base.stride], element);
    }
  });
  if (const Field sparse = accessor["sparse"]) {
    Accessor values = dense;
    values.count = sparse["count"].Count();
    values = Locate(sparse["values"], values);
    const Component type = ComponentOf(sparse["indices"]);
    const Buffer<uint32_t> places =
        Locate(sparse["indices"],
               {.count = values.count, .stride = SizeOf(type), .component = type})
            .ReadIndices();
    ForEachIndex(places.size(), [&](size_t i) {
      if (places[i] >= dense.count) sparse["indices"].Fail("points past the accessor's end");
      std::memcpy(&bytes[places[i] * element], &values.bytes.view[i * values.stride], element);
    });
  }
  dense.bytes = SharedBytes::Own(std::move(bytes));
  return dense;
}

Accessor Document::Access(const Field& index) {
  if (!index) return {};
  return Cached(accessors_, index, [&] {
    const Field accessor = Root()["accessors"].At(index);
    if (!accessor["bufferView"]) return FillSparse(accessor, LayoutOf(accessor));
    const Accessor base = Locate(accessor, LayoutOf(accessor));
    return accessor["sparse"] ? FillSparse(accessor, base) : base;
  });
}

std::shared_ptr<const EncodedImage> Document::ImageAt(const Field& index) {
  return Cached(images_, index, [&] {
    const Field image = Root()["images"].At(index);
    const std::string_view uri = image["uri"].Text();
    const std::optional<SharedBytes> data =
        uri.empty() ? View(image["bufferView"]) : DataOfUri(uri);
    if (!data) return side_files_.FindImage(FileNameOf(uri));
    std::string name(image["name"].Text());
    if (name.empty()) name = fmt::format("image {}", index.Count());
    return std::make_shared<const EncodedImage>(EncodedImage{name, *data});
  });
}

}  // namespace rasterd::gltf
