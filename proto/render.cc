#include "proto/render.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/base/stopwatch.h"
#include "core/frame/pass.h"
#include "proto/load/gpu_setup.h"
#include "proto/load/lens_limits.h"
#include "proto/load/views.h"
#include "proto/report/depth_scale.h"
#include "proto/report/frame_warnings.h"
#include "proto/scene_spec.h"
#include "proto/sha256.h"
#include "proto/view_drawer.h"

namespace rasterd {
namespace {

// A small frame has too few tiles to share out, so many of them go to one thread each. Returns how
// many to draw before their outputs are handed on; 1 if all threads work on each.
size_t ViewsAtOnce(const Request& request, const Views& views, bool keeps_outputs) {
  constexpr uint64_t kMostPixels = 1 << 19;
  constexpr uint64_t kMostPrimitives = 1 << 20;    // each thread holds the bins of a whole frame
  constexpr uint64_t kMostWaitingBytes = 4 << 20;  // for each thread
  constexpr uint64_t kDrawnForEachBent = 10;       // pixels, under a lens
  constexpr uint64_t kLeastEach = 2;
  constexpr uint64_t kMostEach = 64;
  const size_t threads = WorkerCount();
  if (threads == 1 || request.Spec().ViewCount() < 2 * kLeastEach * threads) return 1;
  const FrameSizes frames = request.Frames();
  const uint64_t pixels = frames.most_pixels * (HasLens(request.Spec()) ? kDrawnForEachBent : 1);
  if (pixels > kMostPixels || views.MostPrimitives() > kMostPrimitives ||
      request.DependsOnDriver() || request.Spec().IsTraced()) {
    return 1;
  }
  if (keeps_outputs) return frames.count;
  return threads * std::clamp(kMostWaitingBytes / (frames.most_bytes + 1), kLeastEach, kMostEach);
}

class Rendering {
 public:
  using Take = std::function<void(const OutputRecord& record, OutputValue value)>;

  // With `lasting` memory, arrays are taken from the frames.
  Rendering(const Request& request, const Source& source, GpuDriver* gpu, Hashing hashing,
            FrameMemory* lasting)
      : request_(request),
        spec_(request.Spec()),
        gpu_(gpu),
        hashing_(hashing),
        lasting_(lasting),
        limits_(LimitsOfDriver(request, gpu)),
        assets_(LoadAssets(spec_, source)),
        views_(spec_, assets_, limits_) {}

  Manifest Run(const Take& take) {
    StartManifest();
    const size_t count = spec_.ViewCount();
    const size_t at_once = ViewsAtOnce(request_, views_, lasting_ != nullptr);
    std::vector<std::optional<Lane>> lanes(at_once == 1 ? 1 : WorkerCount());
    for (size_t first = 0; first < count; first += at_once) {
      std::vector<Finished> batch(std::min(at_once, count - first));
      const auto make = [&](size_t i, size_t worker) {
        std::optional<Lane>& lane = lanes[worker];
        if (!lane) lane.emplace(*this);
        batch[i] = Make(first + i, *lane);
      };
      if (at_once == 1) {
        make(0, 0);
      } else {
        ParallelForWorkers(batch.size(), [&](size_t i, size_t worker) {
          RunWithThreads(1, [&] { make(i, worker); });
        });
      }
      for (Finished& finished : batch) HandOn(finished, take);
    }
    MakeSpanningOutputs(take);
    return std::move(manifest_);
  }

 private:
  // What one thread draws its views with.
  struct Lane {
    explicit Lane(const Rendering& rendering)
        : workspace(rendering.lasting_ != nullptr ? rendering.lasting_->BorrowWorkspace()
                                                  : std::make_shared<Workspace>()),
          drawer(rendering.spec_, *workspace, rendering.gpu_, rendering.limits_) {}

    std::shared_ptr<Workspace> workspace;
    ViewDrawer drawer;
  };

  struct Finished {
    std::vector<OutputRecord> records;
    std::vector<OutputValue> outputs;
    Warnings warnings;
    std::vector<LeftOut> left_out;
  };

  struct Animated {
    const Output* output;
    std::vector<Bytes> frames;  // by view
  };

  void StartManifest() {
    manifest_.warnings = views_.SharedWarnings();
    manifest_.load_ms = loading_.Milliseconds();
    manifest_.plates = views_.Shared().plates;
    manifest_.framing = views_.SharedLeftOut();
    if (spec_.HasOutput("depth.png")) {
      manifest_.depth_scale =
          spec_.depth_scale ? *spec_.depth_scale : FittingDepthScale(views_.FarthestDepth());
    }
    std::vector<std::string> names = spec_.ViewNames();
    manifest_.views.resize(names.size());
    for (size_t i = 0; i < names.size(); ++i) manifest_.views[i].name = std::move(names[i]);
    manifest_.outputs.reserve(names.size() * spec_.outputs.size() + spec_.spanning_outputs.size());
    if (!spec_.spanning_outputs.empty()) drawn_.resize(names.size());
    for (const Output* output : spec_.spanning_outputs) {
      if (output->encode_frame) animations_.push_back({output, std::vector<Bytes>(names.size())});
    }
  }

  // It changes only what belongs to this view, so that several can run at once.
  Finished Make(size_t index, Lane& lane) {
    Shot shot = views_.At(index);
    const View& view = shot.resolved.view;
    if (lasting_ != nullptr) {
      lasting_->Restock(spec_.NeededChannels(), view.width, view.height, lane.workspace->frame);
    }
    ViewRecord& record = manifest_.views[index];
    record.camera = shot.resolved.camera;
    if (!drawn_.empty()) drawn_[index] = {record.name, view, &record.camera};
    for (const Output* output : spec_.spanning_outputs) {
      if (output->check_view) output->check_view(drawn_[index]);
    }

    const Frame& frame = lane.drawer.Draw(shot);
    record.stats = frame.stats;
    record.times = frame.times;
    if (const auto* diff = frame.findings.Find<DiffCounts>()) {
      record.diff = std::make_shared<DiffCounts>(*diff);
    }
    Finished finished = {.warnings = std::move(shot.warnings),
                         .left_out = std::move(shot.left_out)};
    WarnOfFrame(spec_, shot.posed->scene, frame, record, finished.warnings);
    RefuseWarnings(spec_, finished.warnings);
    if (manifest_.depth_scale) {
      CheckDepthScale(frame.depth, *manifest_.depth_scale, [&] { return views_.FarthestDepth(); });
    }

    const Stopwatch encoding;
    Encode({frame, view, shot.posed->scene, manifest_.depth_scale.value_or(1), &record.camera},
           index, lane.workspace->frame, finished);
    record.encode_ms = encoding.Milliseconds();
    return finished;
  }

  void Encode(const EncodeContext& context, size_t view, Frame& frame, Finished& finished) {
    const std::vector<const Output*>& outputs = spec_.outputs;
    const auto is_taken = [&](size_t i) { return lasting_ != nullptr && outputs[i]->array; };
    std::vector<size_t> encoded;
    for (size_t i = 0; i < outputs.size(); ++i) {
      finished.records.push_back({OutputName(manifest_.views[view].name, *outputs[i])});
      if (!is_taken(i)) encoded.push_back(i);
    }
    finished.outputs.resize(outputs.size());
    ParallelFor(animations_.size() + encoded.size(), [&](size_t position) {
      if (position < animations_.size()) {
        auto& [output, frames] = animations_[position];
        // A copy, as an encoder may leave room for the frame uncompressed.
        AppendBytes(frames[view], output->encode_frame(context));
        return;
      }
      const size_t i = encoded[position - animations_.size()];
      finished.outputs[i] = Recorded(outputs[i]->encode(context), finished.records[i]);
    });
    // Only now, as an encoder may read the same image.
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (is_taken(i)) finished.outputs[i] = lasting_->TakeImage(*outputs[i]->array, frame);
    }
  }

  Bytes Recorded(Bytes file, OutputRecord& record) const {
    record.bytes = file.size();
    if (hashing_ == Hashing::kNow) record.sha256 = Sha256Hex(file);
    return file;
  }

  void HandOn(Finished& finished, const Take& take) {
    ThrowIfStopped();
    manifest_.warnings.Add(finished.warnings);
    for (const LeftOut& part : finished.left_out) {
      const auto is_same = [&](const LeftOut& known) {
        return known.kind == part.kind && known.object_id == part.object_id;
      };
      if (std::ranges::none_of(manifest_.framing, is_same)) manifest_.framing.push_back(part);
    }
    for (size_t i = 0; i < finished.outputs.size(); ++i) {
      take(manifest_.outputs.emplace_back(std::move(finished.records[i])),
           std::move(finished.outputs[i]));
    }
  }

  std::vector<Bytes> TakeFrames(const Output* output) {
    const auto found = std::ranges::find(animations_, output, &Animated::output);
    return found != animations_.end() ? std::move(found->frames) : std::vector<Bytes>();
  }

  void MakeSpanningOutputs(const Take& take) {
    for (const Output* output : spec_.spanning_outputs) {
      OutputRecord& record = manifest_.outputs.emplace_back(OutputRecord{output->name});
      Bytes file = output->encode_all({drawn_, spec_.outputs, manifest_.depth_scale.value_or(1),
                                       TakeFrames(output), spec_.fps});
      take(record, Recorded(std::move(file), record));
    }
  }

  const Request& request_;
  const SceneSpec& spec_;
  GpuDriver* gpu_;
  Hashing hashing_;
  FrameMemory* lasting_;
  const Stopwatch loading_;
  const std::optional<GpuLimits> limits_;
  const Assets assets_;
  const Views views_;
  Manifest manifest_;
  std::vector<ViewsContext::Each> drawn_;  // empty unless an output spans the views
  std::vector<Animated> animations_;
};

}  // namespace

Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                GpuDriver* gpu, Hashing hashing) {
  return Rendering(request, source, gpu, hashing, nullptr)
      .Run([&](const OutputRecord& record, OutputValue file) {
        sink(record.name, std::get<Bytes>(std::move(file)));
      });
}

InMemory RenderInMemory(const Request& request, const Source& source, FrameMemory& memory) {
  InMemory made;
  made.manifest = Rendering(request, source, nullptr, Hashing::kLeftToCaller, &memory)
                      .Run([&](const OutputRecord& /*record*/, OutputValue value) {
                        made.outputs.push_back(std::move(value));
                      });
  return made;
}

}  // namespace rasterd
