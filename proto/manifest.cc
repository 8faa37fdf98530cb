#include "proto/manifest.h"

#include <cmath>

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

void AddView(JsonObject& json, const ViewRecord& view, double load_ms) {
  json.Add("stats", StatsJson(view, load_ms));
  json.Add("camera", CameraKinds().WriteAs(view.camera.index(), view.camera));
}

std::string ViewsJson(const Manifest& manifest) {
  JsonObject views;
  for (const ViewRecord& view : manifest.views) {
    // Models load once, before the first view.
    const bool first = &view == manifest.views.data();
    JsonObject json;
    AddView(json, view, first ? manifest.load_ms : 0);
    views.Add(view.name, json.Text(Layout::kIndented));
  }
  return views.Text(Layout::kIndented);
}

std::string OutputsJson(const Manifest& manifest, const OutputData& data) {
  std::vector<std::string> outputs;
  for (const OutputRecord& output : manifest.outputs) {
    JsonObject json;
    json.AddString("name", output.name).AddCount("bytes", output.bytes);
    json.AddString("sha256", output.sha256);
    if (data) json.AddString("data", data(output));
    outputs.push_back(json.Text());
  }
  return JsonList(outputs, Layout::kIndented);
}

}  // namespace

std::string ManifestJson(const Manifest& manifest, const OutputData& data) {
  JsonObject json;
  json.Add("outputs", OutputsJson(manifest, data));
  json.Add("warnings", WarningsJson(manifest.warnings));
  if (manifest.views.size() == 1 && manifest.views[0].name.empty()) {
    AddView(json, manifest.views[0], manifest.load_ms);
  } else {
    json.Add("views", ViewsJson(manifest));
  }
  json.Add("depth_scale", manifest.depth_scale ? JsonNumber(*manifest.depth_scale) : "null");
  return json.AddCount("image_revision", kImageRevision).Text(Layout::kIndented);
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
