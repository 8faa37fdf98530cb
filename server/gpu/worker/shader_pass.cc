#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/raster/samples.h"
#include "server/gpu/worker/gl.h"
#include "server/gpu/worker/pass.h"

// Hands a scene to rasterizer.frag, which declares the layouts.
namespace rasterd {
namespace {

constexpr const char* kRasterizer =
#include "embedded/rasterizer.frag.inc"
    ;
constexpr int kCellSide = 8;

struct Triangle {
  std::array<GpuCorner, 3> corners;
  GpuMaterial material;  // whose texture is a place in the images
};
static_assert(sizeof(Triangle) == 128);

// llvmpipe runs both sides of a branch, so the alpha test is left out where nothing needs it.
GLuint Program(bool masks) {
  static std::array<GLuint, 2> programs = {};
  if (programs[masks] == 0) {
    const std::string text = fmt::format("#define MASKS {}\n{}", masks, kRasterizer);
    programs[masks] = LinkWholeTargetProgram(text.c_str());
  }
  return programs[masks];
}

class ShaderPass final : public GlPass {
 public:
  ShaderPass(const GpuPass& pass, std::span<const ReceivedTexture> textures)
      : pass_(pass),
        target_(pass.window.Width(), pass.window.Height(), 1),
        columns_((target_.width + kCellSide - 1) / kCellSide),
        rows_((target_.height + kCellSide - 1) / kCellSide) {
    for (const auto& [header, texels] : textures) {
      const auto start = static_cast<int32_t>(images_.size());
      image_starts_.push_back(start);
      images_.insert(images_.end(), {header.width, header.height, header.levels});
      for (int level = 0; level < header.levels; ++level) {
        images_.push_back(start + 3 + header.levels + header.level_start[level]);
      }
      images_.insert(images_.end(), texels.begin(), texels.end());
    }
  }

  void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) override {
    GpuMaterial placed = material;
    if (material.texture != GpuMaterial::kNoTexture)
      placed.texture = image_starts_[material.texture];
    masks_ |= material.alpha_cutoff > 0;
    for (size_t i = 0; i < corners.size(); i += 3) {
      triangles_.push_back({{corners[i], corners[i + 1], corners[i + 2]}, placed});
    }
  }

  void Read(int sample, std::span<GpuSample> out) override {
    if (buffers_.empty()) SetUp();
    const SamplePoint point = LayoutOf(pass_.pipeline.antialias).points[sample];
    GL(Uniform2i)(3, point.x * kSixteenths, point.y * kSixteenths);
    target_.Use();
    DrawEverywhere();
    target_.Read(out.data());
  }

 private:
  // The cells that a triangle may reach, generously: they only spare the shader hopeless tries.
  [[nodiscard]] Box CellsNear(const Triangle& triangle) const {
    const Box all = {0, 0, columns_ - 1, rows_ - 1};
    const auto is_too_near = [](const GpuCorner& corner) { return corner.clip.z < -corner.clip.w; };
    if (pass_.pipeline.near_clip && std::ranges::all_of(triangle.corners, is_too_near)) {
      return {0, 0, -1, -1};
    }
    Box box = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    for (const GpuCorner& corner : triangle.corners) {
      if (!(corner.clip.w > 0)) return all;
      const auto pixel = [&](float clip, int size, int first) {
        return static_cast<int>(
                   std::clamp((1.0 * clip / corner.clip.w + 1) * size / 2, -8.0, size + 8.0)) -
               first;
      };
      const int x = pixel(corner.clip.x, pass_.viewport.Width(), pass_.window.left);
      const int y = pixel(corner.clip.y, pass_.viewport.Height(), pass_.window.top);
      box = {std::min(box.left, x - 2), std::min(box.top, y - 2), std::max(box.right, x + 2),
             std::max(box.bottom, y + 2)};
    }
    return box.Shifted(std::countr_zero<unsigned>(kCellSide)).Within(all);
  }

  [[nodiscard]] std::vector<int32_t> ListByCell() const {
    const auto for_each_pair = [&](const auto& visit) {
      for (auto number = static_cast<int32_t>(triangles_.size()); number-- > 0;) {
        const Box cells = CellsNear(triangles_[number]);
        for (int y = cells.top; y <= cells.bottom; ++y) {
          for (int x = cells.left; x <= cells.right; ++x) visit(y * columns_ + x, number);
        }
      }
    };
    std::vector<int32_t> lists(columns_ * rows_ + 1);
    for_each_pair([&](int cell, int32_t /*number*/) { ++lists[cell]; });
    auto end = static_cast<int32_t>(lists.size());
    for (int32_t& count : lists) count = end += count;
    CheckRoom(end * sizeof(int32_t));
    // Filled from the back, which turns each list's end into its start.
    lists.resize(end);
    for_each_pair([&](int cell, int32_t number) { lists[--lists[cell]] = number; });
    return lists;
  }

  static void CheckRoom(size_t bytes) {
    GLint64 most = 0;
    GL(GetInteger64v)(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &most);
    if (bytes <= static_cast<size_t>(most)) return;
    throw std::runtime_error(fmt::format(
        "the scene's textures or large triangles pass the driver's {} MiB for a shader's buffer. "
        R"(Set gpu.rasterizer to "hardware")",
        most >> 20));
  }

  template <class T>
  void AddBuffer(const std::vector<T>& values) {
    CheckRoom(values.size() * sizeof(T));
    buffers_.push_back(NewBuffer(RawBytes(std::span(values))));
    GL(BindBufferBase)(GL_SHADER_STORAGE_BUFFER, buffers_.size() - 1, buffers_.back());
  }

  void SetUp() {
    AddBuffer(triangles_);
    AddBuffer(ListByCell());
    AddBuffer(images_);
    const Pipeline& pipeline = pass_.pipeline;
    GL(UseProgram)(Program(masks_));
    GL(Uniform2i)(0, pass_.viewport.Width(), pass_.viewport.Height());
    GL(Uniform2i)(1, pass_.window.left, pass_.window.top);
    GL(Uniform2i)(2, kCellSide, columns_);
    GL(Uniform1i)(4, pipeline.antialias == Antialias::kSsaa4);
    GL(Uniform1i)(5, pipeline.near_clip);
    GL(Uniform1i)(6, pipeline.subpixel_bits);
    GL(Uniform1i)(7, static_cast<int>(pipeline.fill_rule));
    GL(Uniform1i)(8, pipeline.depth_test);
    GL(Uniform1i)(9, pipeline.perspective_correct);
    GL(Uniform1i)(10, pipeline.shading == Shading::kPbr);
  }

  const GpuPass pass_;
  const Target target_;
  const int columns_, rows_;
  std::vector<int32_t> images_, image_starts_;
  std::vector<Triangle> triangles_;
  bool masks_ = false;
  std::vector<GlObject> buffers_;
};

}  // namespace

std::unique_ptr<GlPass> BeginShaderPass(const GpuPass& pass,
                                        std::span<const ReceivedTexture> textures) {
  return std::make_unique<ShaderPass>(pass, textures);
}

}  // namespace rasterd
