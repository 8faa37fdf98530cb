// rasterd-gpu: draws for rasterd through EGL, as server/gpu/protocol.h describes.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/base/descriptor.h"
#include "core/raster/samples.h"
#include "server/gpu/worker/context.h"
#include "server/gpu/worker/gl.h"
#include "server/gpu/worker/pass.h"

namespace rasterd {
namespace {

// The socket closes when rasterd ends, and nothing here is worth saving.
void Receive(std::span<uint8_t> place) {
  if (ReadAll(STDIN_FILENO, place) != std::ssize(place)) std::_Exit(0);
}

void Send(ByteView bytes) {
  if (!WriteAll(STDIN_FILENO, bytes)) std::_Exit(0);
}

template <class T>
T Receive() {
  T value;
  Receive(RawBytesOf(value));
  return value;
}

void SendStatus(std::string_view failure) {
  GpuStatus status{};
  failure.copy(status.failure.data(), status.failure.size() - 1);
  Send(RawBytesOf(status));
}

class Worker {
 public:
  void Obey(GpuCommand command) {
    switch (command) {
      case GpuCommand::kOpen:
        return Open();
      case GpuCommand::kTexture:
        return AddTexture();
      case GpuCommand::kBegin:
        return Begin();
      case GpuCommand::kDraw:
        return Draw();
      case GpuCommand::kFinish:
        return Finish();
    }
  }

 private:
  void Open() {
    if (!limits_) limits_ = StartContext();
    pass_.reset();
    textures_.clear();
    SendStatus("");
    Send(RawBytesOf(*limits_));
  }

  void AddTexture() {
    const auto header = Receive<TextureHeader>();
    textures_.push_back({header, Buffer<uint32_t>(header.texel_count)});
    Receive(RawBytes(std::span(textures_.back().texels)));
  }

  void Begin() {
    settings_ = Receive<GpuPass>();
    const bool by_hand = settings_.rasterizer == GpuRasterizer::kShader;
    pass_ = (by_hand ? BeginShaderPass : BeginHardwarePass)(settings_, textures_);
  }

  void Draw() {
    const auto header = Receive<DrawHeader>();
    Buffer<GpuCorner> corners(header.corner_count);
    Receive(RawBytes(std::span(corners)));
    pass_->Draw(header.material, corners);
  }

  void Finish() {
    Buffer<GpuSample> samples(size_t{1} * settings_.window.Width() * settings_.window.Height());
    for (int sample = 0; sample < LayoutOf(settings_.pipeline.antialias).count; ++sample) {
      pass_->Read(sample, samples);
      ThrowIfGlFailed();
      SendStatus("");
      Send(RawBytes(std::span(samples)));
    }
    pass_.reset();
  }

  std::optional<GpuLimits> limits_;
  std::vector<ReceivedTexture> textures_;
  GpuPass settings_{};
  std::unique_ptr<GlPass> pass_;
};

}  // namespace
}  // namespace rasterd

int main(int argc, char** argv) {
  using namespace rasterd;
  if (argc != 2 || !std::string_view(argv[1]).starts_with("protocol-")) {
    std::fputs("rasterd starts this program itself, to draw gpu.png and diff.png.\n", stderr);
    return 2;
  }
  // Ctrl-C is for rasterd, which may still finish its requests.
  std::signal(SIGINT, SIG_IGN);
  try {
    Worker worker;
    for (;;) {
      const auto command = Receive<GpuCommand>();
      if (std::string_view(argv[1]) != kGpuProtocol) {
        throw std::runtime_error("the two programs are of different releases");
      }
      worker.Obey(command);
    }
  } catch (const std::exception& error) {
    SendStatus(error.what());
    return 1;
  }
}
