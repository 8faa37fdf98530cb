#include "proto/report/manifest.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "core/output/outputs.h"
#include "proto/json/text.h"
#include "proto/keys/declarations.h"

namespace rasterd {
namespace {

std::string StatsJson(const ViewRecord& view, double load_ms) {
  JsonObject ms;
  const auto add_time = [&](std::string_view stage, double time) {
    ms.AddNumber(stage, std::round(time * 1000) / 1000);
  };
  add_time("load", load_ms);
  for (const StageTime& time : view.times) add_time(time.stage, time.ms);
  add_time("encode", view.encode_ms);

  const GeometryStats& stats = view.stats;
  return JsonObject()
      .AddCount("triangles", stats.triangles)
      .AddCount("non_finite", stats.non_finite)
      .AddCount("outside_view", stats.clipped)
      .AddCount("faced_away", stats.culled)
      .AddCount("covered_no_sample", stats.no_sample)
      .AddCount("kept", stats.kept)
      .AddCount("cut", stats.cut)
      .AddCount("lines", stats.lines)
      .AddCount("points", stats.points)
      .Add("ms", ms.Text())
      .Text();
}

std::string DiffJson(const DiffCounts& diff) {
  JsonObject by_cause;
  for (size_t i = 0; i < kCauseNames.size(); ++i)
    by_cause.AddCount(kCauseNames[i], diff.by_cause[i]);
  return JsonObject()
      .AddCount("pixels", diff.pixels)
      .AddCount("max", diff.max)
      .AddString("renderer", diff.renderer)
      .Add("by_cause", by_cause.Text())
      .Text();
}

// The members "stats", "camera" and perhaps "diff", each on a line that starts with `indent`.
std::string ViewMembers(const ViewRecord& view, double load_ms, std::string_view indent) {
  return fmt::format("\n{0}\"stats\": {1},\n{0}\"camera\": {2}", indent, StatsJson(view, load_ms),
                     CameraKinds().WriteAs(view.camera.index(), view.camera)) +
         (view.diff ? fmt::format(",\n{}\"diff\": {}", indent, DiffJson(*view.diff)) : "");
}

std::string OutputJson(const OutputRecord& output, const OutputData& data) {
  JsonObject json;
  json.AddString("name", output.name).AddCount("bytes", output.bytes);
  json.AddString("sha256", output.sha256);
  if (data) json.AddString("data", data(output));
  return json.Text();
}

}  // namespace

// Written in place: with many views, copies of this text would be a render's peak of memory.
std::string ManifestJson(const Manifest& manifest, const OutputData& data) {
  std::string text = "{\n  \"outputs\": [";
  text.reserve(200 * manifest.outputs.size() + 1000 * manifest.views.size());
  const auto out = std::back_inserter(text);
  for (size_t i = 0; i < manifest.outputs.size(); ++i) {
    text += i > 0 ? ",\n    " : "\n    ";
    text += OutputJson(manifest.outputs[i], data);
  }
  fmt::format_to(out, "\n  ],\n  \"warnings\": {},", WarningsJson(manifest.warnings));
  if (manifest.views.size() == 1 && manifest.views[0].name.empty()) {
    text += ViewMembers(manifest.views[0], manifest.load_ms, "  ");
  } else {
    text += "\n  \"views\": {";
    for (size_t i = 0; i < manifest.views.size(); ++i) {
      // Models load once, before the first view.
      const ViewRecord& view = manifest.views[i];
      fmt::format_to(out, "{}\n    {}: {{{}\n    }}", i > 0 ? "," : "", JsonString(view.name),
                     ViewMembers(view, i == 0 ? manifest.load_ms : 0, "      "));
    }
    text += "\n  }";
  }
  fmt::format_to(out, ",\n  \"depth_scale\": {},\n  \"image_revision\": {}\n}}",
                 manifest.depth_scale ? JsonNumber(*manifest.depth_scale) : "null", kImageRevision);
  return text;
}

std::string WarningsJson(const Warnings& warnings) {
  std::vector<std::string> list;
  for (const auto& [code, message] : warnings.List()) {
    list.push_back(
        JsonObject().AddString("code", code).Add("message", JsonAsciiString(message)).Text());
  }
  return JsonList(list);
}

std::string ErrorJson(const Error& error) {
  JsonObject json;
  json.AddString("code", error.code).AddString("detail", error.what());
  if (!error.pointer.empty()) json.AddString("pointer", error.pointer);
  return json.Text();
}

}  // namespace rasterd
