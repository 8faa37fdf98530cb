// The library's floats differ between CPUs, so it hands over integers, which are scaled here.
#include "core/import/gltf/draco.h"

#include <draco/attributes/attribute_octahedron_transform.h>
#include <draco/attributes/attribute_quantization_transform.h>
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <array>
#include <cmath>

#include "core/base/stopping.h"
#include "core/base/work_limits.h"
#include "core/import/gltf/octahedron.h"

namespace rasterd::gltf {
namespace {

// The decoder owns objects, so it cannot be jumped out of. But each of its stages begins by
// allocating, and it survives a refusal: so stopped work is refused memory.
class RefusingWhenStopped : public MemoryAccount {
 public:
  void Charge(uint64_t bytes, uint64_t overdraft) override {
    const bool may_refuse = overdraft != UINT64_MAX;
    if (may_refuse && outer_.stop.stop_requested()) throw MemoryShortage(bytes, 0, "stopped work");
    if (outer_.memory != nullptr) outer_.memory->Charge(bytes, overdraft);
  }
  void Credit(uint64_t bytes) noexcept override {
    if (outer_.memory != nullptr) outer_.memory->Credit(bytes);
  }
  void Check() const override {
    if (outer_.memory != nullptr) outer_.memory->Check();
  }
  [[nodiscard]] uint64_t Room() const override {
    return outer_.memory != nullptr ? outer_.memory->Room() : UINT64_MAX;
  }

 private:
  const WorkLimits& outer_ = CurrentLimits();
};

}  // namespace

DracoCounts MeasureDraco(const Field& extension, ByteView packed) {
  const auto require = [&](bool sound) {
    if (!sound) extension.Fail("holds damaged Draco data");
  };
  draco::DecoderBuffer buffer;
  buffer.Init(AsText(packed).data(), packed.size());
  draco::DracoHeader header{};
  require(draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok());
  if (header.version_major != 2 || header.version_minor < 2) {
    extension.Fail("holds Draco data of another version than the extension's 2.2");
  }
  draco::GeometryMetadata metadata;
  require((header.flags & METADATA_FLAG_MASK) == 0 ||
          draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata));
  DracoCounts counts;
  const auto read = [&](uint32_t& count) { return draco::DecodeVarint(&count, &buffer); };
  if (header.encoder_type == draco::POINT_CLOUD) {
    require(buffer.Decode(&counts.points));
  } else if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
    require(read(counts.faces) && read(counts.points));
  } else {
    uint8_t traversal = 0;
    require(buffer.Decode(&traversal) && read(counts.points) && read(counts.faces));
  }
  return counts;
}

DracoGeometry::DracoGeometry(const Field& extension, ByteView packed) {
  draco::DecoderBuffer buffer;
  buffer.Init(AsText(packed).data(), packed.size());
  draco::Decoder decoder;
  for (int type = 0; type < draco::GeometryAttribute::NAMED_ATTRIBUTES_COUNT; ++type) {
    decoder.SetSkipAttributeTransform(static_cast<draco::GeometryAttribute::Type>(type));
  }
  try {
    RefusingWhenStopped account;
    const WorkScope scope({CurrentLimits().stop, &account});
    auto decoded = decoder.DecodePointCloudFromBuffer(&buffer);
    if (decoded.ok()) points_ = std::move(decoded).value();
  } catch (const MemoryShortage&) {
    ThrowIfStopped(CurrentLimits().stop);
    throw;
  } catch (const std::exception&) {
    extension.Fail("asks for more memory than there is");
  }
  ThrowIfStopped();
  if (!points_) extension.Fail("holds damaged Draco data");
}

Accessor DracoGeometry::Attribute(const Field& id, const Accessor& layout) const {
  const draco::PointAttribute* attribute = points_->GetAttributeByUniqueId(id.IndexBelow(1 << 16));
  if (attribute == nullptr || attribute->num_components() > 4) id.Fail("is no Draco attribute");
  draco::AttributeQuantizationTransform grid;
  draco::AttributeOctahedronTransform octahedron;
  const bool on_grid = grid.InitFromAttribute(*attribute);
  const bool on_octahedron = octahedron.InitFromAttribute(*attribute);
  const double steps =
      std::ldexp(1.0, on_grid ? grid.quantization_bits() : octahedron.quantization_bits()) - 1;
  const double unit = layout.normalized && attribute->data_type() != draco::DT_FLOAT32
                          ? LargestOf(layout.component)
                          : 1;

  Accessor result{.count = points_->num_points()};
  result.width = on_octahedron ? 3 : attribute->num_components();
  result.stride = result.width * sizeof(float);
  Bytes bytes(result.count * result.stride);
  auto* out = reinterpret_cast<float*>(bytes.data());
  StopCheck check;
  for (draco::PointIndex point(0); point < points_->num_points(); ++point) {
    check.Step();
    const draco::AttributeValueIndex index = attribute->mapped_index(point);
    std::array<double, 4> value{};
    if (index.value() >= attribute->size() || !attribute->ConvertValue(index, 4, value.data())) {
      id.Fail("is a damaged Draco attribute");
    }
    if (on_octahedron) {
      // Draco's map lies around +X.
      const double half = (steps - 1) / 2;
      const Vec3 normal = UnfoldOctahedron(value[0] / half - 1, value[1] / half - 1);
      value = {normal.z, normal.x, normal.y};
    }
    for (size_t c = 0; c < result.width; ++c) {
      *out++ = static_cast<float>(on_grid ? grid.min_value(static_cast<int>(c)) +
                                                value[c] * grid.range() / steps
                                          : value[c] / (on_octahedron ? 1 : unit));
    }
  }
  result.bytes = SharedBytes::Own(std::move(bytes));
  return result;
}

Buffer<uint32_t> DracoGeometry::Indices() const {
  Buffer<uint32_t> indices;
  const auto* mesh = dynamic_cast<const draco::Mesh*>(points_.get());
  if (mesh == nullptr) return indices;
  indices.reserve(size_t{3} * mesh->num_faces());
  StopCheck check;
  for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
    check.Step();
    for (const auto& corner : mesh->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

}  // namespace rasterd::gltf
