#include "proto/report/manifest.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "core/output/outputs.h"
#include "proto/json/text.h"
#include "proto/keys/declarations.h"
#include "proto/report/plate_json.h"

namespace rasterd {
namespace {

Json StatsJson(const ViewRecord& view, double load_ms) {
  Json ms;
  const auto add_time = [&](std::string_view stage, double time) {
    ms[stage] = std::round(time * 1000) / 1000;
  };
  add_time("load", load_ms);
  for (const StageTime& time : view.times) add_time(time.stage, time.ms);
  add_time("encode", view.encode_ms);

  const GeometryStats& stats = view.stats;
  return {{"triangles", stats.triangles},
          {"non_finite", stats.non_finite},
          {"outside_view", stats.clipped},
          {"faced_away", stats.culled},
          {"covered_no_sample", stats.no_sample},
          {"kept", stats.kept},
          {"cut", stats.cut},
          {"lines", stats.lines},
          {"points", stats.points},
          {"ms", std::move(ms)}};
}

Json DiffJson(const DiffCounts& diff) {
  Json by_cause;
  for (size_t i = 0; i < kCauseNames.size(); ++i) by_cause[kCauseNames[i]] = diff.by_cause[i];
  return {{"pixels", diff.pixels},
          {"max", diff.max},
          {"renderer", diff.renderer},
          {"by_cause", std::move(by_cause)}};
}

// Each follows a comma, on a line that starts with `indent`.
std::string MoreMembers(const Json& object, std::string_view indent) {
  std::string text;
  for (const auto& member : object.items()) {
    text += fmt::format(",\n{}\"{}\": {}", indent, member.key(), JsonText(member.value()));
  }
  return text;
}

Json ViewResults(const ViewRecord& view) {
  Json json = {{"camera", CameraKinds().WriteAs(view.camera.index(), view.camera)}};
  if (view.diff) json["diff"] = DiffJson(*view.diff);
  return json;
}

Json WarningList(const Warnings& warnings) {
  Json list = Json::array();
  for (const auto& [code, message] : warnings.List()) {
    list.push_back({{"code", code}, {"message", message}});
  }
  return list;
}

Json EncodingFacts(const Manifest& manifest) {
  return {{"depth_scale", manifest.depth_scale ? JsonNumber(*manifest.depth_scale) : Json()},
          {"image_revision", kImageRevision}};
}

// If so, each view's members stand under its name in "views"; if not, in the manifest itself.
bool HasNamedViews(const Manifest& manifest) {
  return manifest.views.size() != 1 || !manifest.views[0].name.empty();
}

std::string ViewMembers(const ViewRecord& view, double load_ms, std::string_view indent) {
  return fmt::format("\n{}\"stats\": {}{}", indent, JsonText(StatsJson(view, load_ms)),
                     MoreMembers(ViewResults(view), indent));
}

void AppendOutput(const OutputRecord& output, const OutputData& data, std::string& text) {
  const Json hash = output.sha256.empty() ? Json() : Json(output.sha256);
  text += JsonText({{"name", output.name}, {"bytes", output.bytes}, {"sha256", hash}});
  if (!data) return;
  // It may be a gigabyte, and needs no escaping.
  text.pop_back();
  text.append(R"(, "data": ")").append(data(output)).append(R"("})");
}

// It follows a comma, and is empty unless the scene has a slicer project.
std::string FramingMember(const std::vector<LeftOut>& framing) {
  constexpr std::array kKinds = {"backdrop", "transparent", "invalid_points", "outliers"};
  const auto entry = [&](size_t i) -> Json {
    return {{"left_out", kKinds[static_cast<size_t>(framing[i].kind)]},
            {"object_id", framing[i].object_id}};
  };
  return MoreMembers({{"framing", LongList(framing.size(), entry)}}, "  ");
}

std::string PlatesMember(const std::vector<ShownPlate>& plates) {
  if (plates.empty()) return "";
  const auto entry = [&](size_t i) -> Json {
    return {{"object", plates[i].object},
            {"plate", PlateJson(plates[i].plate)},
            {"count", plates[i].count}};
  };
  return MoreMembers({{"plates", LongList(plates.size(), entry)}}, "  ");
}

}  // namespace

// Written in place: with many views, copies of this text would be a render's peak of memory.
std::string ManifestJson(const Manifest& manifest, const OutputData& data) {
  std::string text = "{\n  \"outputs\": [";
  text.reserve(200 * manifest.outputs.size() + 1000 * manifest.views.size());
  const auto out = std::back_inserter(text);
  for (size_t i = 0; i < manifest.outputs.size(); ++i) {
    ThrowIfStopped();
    text += i > 0 ? ",\n    " : "\n    ";
    AppendOutput(manifest.outputs[i], data, text);
  }
  fmt::format_to(out, "\n  ],\n  \"warnings\": {},", WarningsJson(manifest.warnings));
  if (!HasNamedViews(manifest)) {
    text += ViewMembers(manifest.views[0], manifest.load_ms, "  ");
  } else {
    text += "\n  \"views\": {";
    for (size_t i = 0; i < manifest.views.size(); ++i) {
      ThrowIfStopped();
      // Models load once, before the first view.
      const ViewRecord& view = manifest.views[i];
      fmt::format_to(out, "{}\n    {}: {{{}\n    }}", i > 0 ? "," : "", JsonString(view.name),
                     ViewMembers(view, i == 0 ? manifest.load_ms : 0, "      "));
    }
    text += "\n  }";
  }
  text += FramingMember(manifest.framing);
  text += PlatesMember(manifest.plates);
  text.append(MoreMembers(EncodingFacts(manifest), "  ")).append("\n}");
  return text;
}

std::string SteadyManifestJson(const Manifest& manifest) {
  nlohmann::json tree = EncodingFacts(manifest);
  tree["warnings"] = WarningList(manifest.warnings);
  if (HasNamedViews(manifest)) {
    for (const ViewRecord& view : manifest.views) tree["views"][view.name] = ViewResults(view);
  } else {
    tree.update(ViewResults(manifest.views[0]));
  }
  return tree.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string WarningsJson(const Warnings& warnings) {
  return JsonText(WarningList(warnings), Layout::kAsciiLine);
}

std::string ErrorJson(const Error& error) {
  Json json = {{"code", error.code}, {"detail", error.what()}};
  if (!error.pointer.empty()) json["pointer"] = error.pointer;
  return JsonText(json);
}

}  // namespace rasterd
