#include "server/gpu/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <mutex>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "core/base/work_limits.h"
#include "core/raster/samples.h"
#include "server/gpu/channel.h"
#include "server/gpu/protocol.h"

namespace rasterd {
namespace {

std::chrono::milliseconds Patience() {
  const char* text = std::getenv("RASTERD_GPU_TIMEOUT");
  if (text == nullptr || *text == '\0') return std::chrono::seconds(30);
  if (const std::optional<double> seconds = ParseNumber(TrimSpaces(text), 1e-3, 1e6)) {
    return std::chrono::milliseconds(static_cast<int64_t>(*seconds * 1000));
  }
  throw Error(ErrorKind::kSystem, "bad_setting",
              "RASTERD_GPU_TIMEOUT must be a number of seconds, such as 120.");
}

Error NoWorker(std::string_view cause) {
  const char* demand = std::getenv("RASTERD_GPU");
  const bool takes_software = demand == nullptr || LowerCase(demand) != "yes";
  return {ErrorKind::kSystem, "no_gpu_worker",
          fmt::format("A GPU comparison needs rasterd-gpu, beside rasterd, and an EGL driver: {}. "
                      "Install libegl1 and {}. To build rasterd-gpu, also install libegl-dev and "
                      "build again.",
                      cause,
                      takes_software ? "either a GPU's driver or libegl-mesa0 and libgl1-mesa-dri"
                                     : "a GPU's driver")};
}

// The right to use the worker, which passes from session to session.
class Turns {
 public:
  // The worker, if one is running.
  std::unique_ptr<GpuChannel> Take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, stop, [&] { return !taken_; });
    ThrowIfStopped(stop);
    taken_ = true;
    return std::move(idle_);
  }

  void Give(std::unique_ptr<GpuChannel> channel) {
    const std::scoped_lock lock(mutex_);
    idle_ = std::move(channel);
    taken_ = false;
    freed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  bool taken_ = false;
  std::unique_ptr<GpuChannel> idle_;
};

class Session final : public GpuSession {
 public:
  Session(Turns& turns, const std::stop_token& stop)
      : turns_(turns), wait_{Patience(), stop}, channel_(turns.Take(stop)) {}
  ~Session() override {
    // An idle worker is nobody's work, so it must fit in what a limit leaves over.
    const MemoryAccount* account = CurrentLimits().memory;
    const WorkScope unlimited({});
    const bool is_too_large = channel_ && account != nullptr &&
                              channel_->ResidentBytes() > (account->Room() + paid_) / 16;
    if (!in_step_ || is_too_large) channel_.reset();
    turns_.Give(std::move(channel_));
  }

  // A worker that was lost while idle costs no request.
  void Connect() {
    PayFor(0);
    if (channel_) {
      try {
        Greet();
        return;
      } catch (const Error& error) {
        if (error.kind == ErrorKind::kStopped) throw;
      }
    }
    try {
      channel_.reset();
      channel_ = std::make_unique<GpuChannel>();
      Greet();
    } catch (const Error& error) {
      if (error.code == "child_failed") throw NoWorker("the program is missing or cannot be run");
      if (error.code != "gpu_failed") throw;
      throw NoWorker(status_.failure[0] != '\0' ? status_.failure.data()
                                                : "the program ends as soon as it starts");
    }
  }

  [[nodiscard]] const GpuLimits& Limits() const override { return limits_; }

  void AddTexture(const Texture& texture) override {
    const TextureHeader header = {texture.width, texture.height, texture.levels,
                                  texture.level_start,
                                  static_cast<uint32_t>(texture.texels.size())};
    // As it is received, and as the driver keeps it.
    texture_bytes_ += 2 * texture.texels.size() * sizeof(Rgba8);
    PayFor(0);
    Tell(GpuCommand::kTexture, RawBytesOf(header), RawBytes(std::span(texture.texels)));
  }

  void Begin(const GpuPass& pass) override {
    sample_count_ = LayoutOf(pass.pipeline.antialias).count;
    PayFor(uint64_t{1} * pass.window.Width() * pass.window.Height() * (sample_count_ + 1));
    Tell(GpuCommand::kBegin, RawBytesOf(pass));
  }

  void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) override {
    const DrawHeader header = {material, static_cast<uint32_t>(corners.size())};
    PayFor(0);
    Tell(GpuCommand::kDraw, RawBytesOf(header), RawBytes(corners));
  }

  void Finish(std::span<GpuSample> samples) override {
    Ask(GpuCommand::kFinish, RawBytes(samples), sample_count_);
  }

 private:
  // Charges for the worker before it grows, and for any more that it turns out to have.
  void PayFor(uint64_t samples) {
    constexpr uint64_t kDriver = uint64_t{128} << 20;
    constexpr uint64_t kPerSample = 40;
    if (CurrentLimits().memory == nullptr) return;
    const uint64_t bytes = std::max(kDriver + texture_bytes_ + kPerSample * samples,
                                    channel_ ? channel_->ResidentBytes() : 0);
    if (bytes <= paid_) return;
    charges_.emplace_back(bytes - paid_);
    paid_ = bytes;
  }

  void Greet() {
    Ask(GpuCommand::kOpen, RawBytesOf(limits_), 1);
    limits_.renderer.back() = '\0';
  }

  void Tell(GpuCommand command, ByteView header = {}, ByteView data = {}) {
    ThrowIfStopped(wait_.stop);
    in_step_ = false;
    for (const ByteView part : {ByteView(RawBytesOf(command)), header, data}) {
      channel_->Send(part, wait_);
    }
    in_step_ = true;
  }

  void Ask(GpuCommand command, std::span<uint8_t> answer, size_t parts) {
    status_ = {};
    Tell(command);
    in_step_ = false;
    const size_t size = answer.size() / parts;
    for (size_t part = 0; part < parts; ++part) {
      channel_->Receive(RawBytesOf(status_), wait_);
      status_.failure.back() = '\0';
      if (status_.failure[0] != '\0') {
        throw Error(ErrorKind::kSystem, "gpu_failed",
                    fmt::format("The GPU worker failed: {}.", status_.failure.data()));
      }
      channel_->Receive(answer.subspan(part * size, size), wait_);
    }
    in_step_ = true;
  }

  Turns& turns_;
  const GpuChannel::Wait wait_;
  std::unique_ptr<GpuChannel> channel_;
  bool in_step_ = true;  // no exchange was broken off, so the worker can be kept
  size_t sample_count_ = 1;
  GpuStatus status_{};
  GpuLimits limits_{};
  uint64_t texture_bytes_ = 0;
  uint64_t paid_ = 0;
  std::list<ForeignMemory> charges_;
};

class WorkerDriver final : public GpuDriver {
 public:
  std::unique_ptr<GpuSession> Open() override {
    auto session = std::make_unique<Session>(turns_, CurrentLimits().stop);
    session->Connect();
    return session;
  }

 private:
  Turns turns_;
};

}  // namespace

GpuDriver* GpuWorker() {
  static WorkerDriver driver;
  return &driver;
}

}  // namespace rasterd
